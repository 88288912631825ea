"""The builders' energies against the image formulas, written out pixel by pixel."""

import itertools

import numpy as np
import pytest
from scipy.signal import convolve2d

from lpdg_viz import Deconvolution, InputError, Stereo, deconvolution_problem, example, solve, stereo_problem
from lpdg_viz.problems.examples import EXAMPLES


def distance_to_neighbourhood(value, row, column):
    """From a value to the row's linear interpolation within half a pixel of a column."""
    around = [(row[column] + row[np.clip(column + step, 0, len(row) - 1)]) / 2 for step in (-1, 0, 1)]
    return max(0, value - max(around), min(around) - value)


def stereo_energy(left, right, disparities, settings):
    left, right, energy = left.astype(float), right.astype(float), 0.0
    for (row, column), disparity in np.ndenumerate(disparities):
        match = max(column - disparity, 0)
        costs = [
            abs(one[column] - other[match])
            if settings.data_term == "absolute"
            else min(
                distance_to_neighbourhood(one[column], other, match),
                distance_to_neighbourhood(other[match], one, column),
            )
            for one, other in zip(left[row].T, right[row].T, strict=True)
        ]
        energy += min(np.mean(costs), settings.data_cap)
        for neighbour in ((row + 1, column), (row, column + 1)):
            if neighbour[0] < len(left) and neighbour[1] < left.shape[1]:
                is_small = np.sqrt(np.mean((left[neighbour] - left[row, column]) ** 2)) < settings.contrast_threshold
                cap = 1 if settings.smoothness_term == "potts" else settings.smoothness_cap
                weight = settings.smoothness * (settings.contrast_factor if is_small else 1)
                energy += weight * min(abs(disparity - disparities[neighbour]), cap)
    return energy


@pytest.mark.parametrize(
    ("data", "smoothness", "channels"),
    list(itertools.product(["absolute", "birchfield-tomasi"], ["potts", "linear"], [1, 3])),
)
def test_the_stereo_energy(data, smoothness, channels):
    random = np.random.default_rng(0)
    left, right = random.integers(0, 256, (2, 5, 8, channels), np.uint8)
    settings = Stereo(
        labels=5,
        data_term=data,
        smoothness_term=smoothness,
        data_cap=90,
        contrast_threshold=80,
        smoothness_cap=2.5,
    )
    mrf = stereo_problem(left, right, settings).mrf
    for disparities in random.integers(0, 5, (4, 5, 8)):
        assert mrf.energy(disparities) == pytest.approx(stereo_energy(left, right, disparities, settings))


def test_scaling_averages_the_pair_and_scales_the_truth():
    random = np.random.default_rng(1)
    left, right = random.integers(0, 256, (2, 9, 13, 3))
    settings = Stereo(labels=3, scale=0.5)
    truth = np.full((9, 13), 4.0)
    truth[:2] = np.nan
    problem = stereo_problem(left, right, settings, truth=truth)
    small = [picture[:8, :12].reshape(4, 2, 6, 2, 3).mean(axis=(1, 3)) for picture in (left, right)]
    disparities = random.integers(0, 3, (4, 6))
    assert problem.mrf.energy(disparities) == pytest.approx(stereo_energy(*small, disparities, settings))
    assert problem.error_percent(disparities.ravel()) == pytest.approx(100 * np.mean(disparities[1:] == 0))


def test_a_crop_keeps_the_costs_of_the_whole_pair():
    left, right = np.random.default_rng(2).integers(0, 256, (2, 9, 13))
    whole = stereo_problem(left, right, Stereo(labels=4)).mrf
    part = stereo_problem(left, right, Stereo(labels=4, crop_left=5, crop_top=2, crop_width=6)).mrf
    assert (part.unary.reshape(7, 6, 4) == whole.unary.reshape(9, 13, 4)[2:, 5:11]).all()


def gaussian(side, sigma):
    return np.exp(-((np.indices((side, side)) - side // 2) ** 2).sum(axis=0) / (2 * sigma**2))


KERNELS = {
    "box3": np.ones((3, 3)),
    "box5": np.ones((5, 5)),
    "gauss3": gaussian(3, 0.7),
    "gauss5": gaussian(5, 1),
}


@pytest.mark.parametrize("shape", [(6, 7), (1, 1), (2, 9)])
@pytest.mark.parametrize("name", [*KERNELS, "custom"])
def test_the_deconvolution_energy(name, shape):
    random = np.random.default_rng(3)
    custom = random.normal(1, 1, (3, 5)) if name == "custom" else None
    kernel = KERNELS.get(name, custom)
    sharp = random.random(shape) < 0.5
    settings = Deconvolution(kernel=name if custom is None else "box3", noise=0.2, smoothness=1.5, seed=7)
    mrf = deconvolution_problem(sharp, settings, kernel=custom).mrf

    def blur(picture):
        return convolve2d(picture.astype(float), kernel / kernel.sum(), mode="same")

    observed = blur(sharp) + np.random.default_rng(7).normal(0, 0.2, shape)
    for guess in random.integers(0, 2, (4, *shape)):
        unequal = sum(np.abs(np.diff(guess, axis=axis)).sum() for axis in (0, 1))
        assert mrf.energy(guess) == pytest.approx(81 * ((blur(guess) - observed) ** 2).sum() + 1.5 * unequal)


@pytest.mark.parametrize("kernel", [np.ones((1, 16)), np.zeros((3, 3)), np.full((3, 3), np.nan), np.ones((9, 9))])
def test_a_bad_kernel_is_refused(kernel):
    with pytest.raises(InputError, match="a kernel needs"):
        deconvolution_problem(np.eye(5, dtype=bool), kernel=kernel)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_builds_and_gets_a_sound_bound(name):
    problem = example(name)
    result = solve(problem.mrf, callback=lambda solver: solver.inspect().step == 30)
    truth = problem.truth_labelling(result.labelling)
    assert result.lower_bound <= problem.mrf.energy(result.labelling if truth is None else truth) + 1e-6


def test_the_examples_have_their_stated_sizes():
    assert example("deconv-text").mrf.shape == (20, 50)
    assert example("motorcycle").mrf.shape == (125, 185)


def test_tsukuba_with_the_default_energy_has_few_bad_pixels(shared, lpdg):
    scene = shared / "stereo" / "tsukuba"
    truth = ["--truth", scene / "truedisp.pgm", "--truth-scale", 16, "--mask", scene / "nonocc.png"]
    assert lpdg("stereo", scene / "imL.png", scene / "imR.png", *truth)["error_percent"] < 4

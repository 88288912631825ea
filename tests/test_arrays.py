"""Arrays as users pass them: masked, of another type or shape, or too large."""

import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from lpdg_viz import (
    MRF,
    InputError,
    InputWarning,
    Potts,
    Problem,
    Solver,
    TruncatedLinear,
    deconvolution_problem,
    labelling_for,
    open_run,
    read_uai,
    record,
    solve,
    stereo_problem,
    write_uai,
)
from lpdg_viz.exports.data import labelling_mpe, labelling_npy, labelling_png
from lpdg_viz.formats.files import File

pytestmark = pytest.mark.filterwarnings("error::lpdg_viz.InputWarning")
LABELS = np.array([[0, 1, 2], [2, 2, 0]])
PHOTO = np.random.default_rng(0).integers(0, 256, (8, 20, 3), np.uint8)


def grid(labels=3):
    return MRF.from_cost_volume(np.random.default_rng(0).random((2, 3, labels)), 0.1, 0.2)


@pytest.mark.parametrize(
    "build",
    [
        lambda costs: MRF.from_cost_volume(costs[None], 0.1, 0.1),
        lambda costs: MRF.from_cost_volume([list(costs)], 0.1, 0.1),
        lambda costs: MRF.from_edges(costs, [(0, 1)], 0.1),
        lambda costs: MRF.from_edges([list(row) for row in costs], [(0, 1)], 0.1),
        lambda costs: MRF.from_edges(np.zeros((2, 2)), [(0, 1)], 1, costs + np.array([[0, 0], [9, 9]])),
        lambda costs: MRF.from_factors([2, 2], [((0,), costs[0]), ((1,), costs[1])]),
    ],
)
def test_a_masked_cost_forbids_its_state(build):
    mrf = build(-np.ma.log(np.array([[0, 0.5], [0.5, 0]])))
    assert mrf.energy([0, 0]) == mrf.energy([1, 1]) == np.inf
    assert np.isfinite(mrf.energy(solve(mrf).labelling))


@pytest.mark.parametrize(
    "call",
    [
        lambda hidden: MRF.from_edges(np.zeros((2, 2)), [(0, 1), (1, 0)], hidden),
        lambda hidden: MRF.from_edges(np.zeros((2, 2)), [hidden], 1),
        lambda hidden: MRF.from_factors([2, 2], [Potts(0, 1, hidden[1])]),
        lambda hidden: MRF.from_factors([2, 2], []).energy(hidden),
    ],
)
def test_other_masked_values_are_refused(call):
    with pytest.raises(InputError, match="no masked entries"):
        call(np.ma.masked_array([0, 1], [False, True]))


def test_edges_as_whole_floats_or_a_data_frame():
    edges, unary = [(0, 1), (2, 1)], np.zeros((3, 2))
    for given in (np.array(edges, float), np.array(edges, np.float16), pd.DataFrame(edges, dtype="Int64")):
        assert MRF.from_edges(unary, given, [1, 2]).energy([0, 0, 1]) == 2
    assert MRF.from_factors([2.0, 2.0], [Potts(0.0, 1.0, 3)]).energy([0.0, 1.0]) == 3
    with pytest.raises(InputError, match="none missing"):
        MRF.from_edges(unary, pd.DataFrame([(0, 1), (2, None)], dtype="Int64"), 1)


USES_OF_A_LABELLING = {
    "energy": lambda problem, labels: problem.mrf.energy(labels),
    "gaps": lambda problem, labels: Solver(problem).gaps(labels).total,
    "initial": lambda problem, labels: Solver(problem, initial=labels).energy,
    "solve": lambda problem, labels: solve(problem, initial=labels).energy,
    "error_percent": Problem.error_percent,
    "truth_labelling": lambda problem, labels: problem.truth_labelling(labels).tolist(),
}


@pytest.mark.parametrize("name", USES_OF_A_LABELLING)
def test_every_labelling_passes_one_check(name):
    use, problem = USES_OF_A_LABELLING[name], Problem("", grid(), truth=[0, 1, 1, 2, np.nan, 0])
    for same in (LABELS, LABELS.reshape(-1, 1), LABELS[..., None], LABELS * 1.0, LABELS.tolist()):
        assert use(problem, same) == use(problem, LABELS.ravel())
    for wrong, cause in ((LABELS.T, "transpose"), (LABELS + 1, "holds 3"), (LABELS / 2, "whole"), (1, "shape")):
        with pytest.raises(InputError, match=cause):
            use(problem, wrong)


def test_values_between_disparities_are_scored_in_any_shape():
    problem = stereo_problem(PHOTO, PHOTO, truth=np.full((8, 20), 2))
    assert problem.error_percent(np.full((8, 20), 2.5)) == 0 and problem.error_percent(np.full((160, 1), 3.5)) == 100
    for wrong in (np.full((20, 8), 2.5), np.full(160, np.nan)):
        with pytest.raises(InputError):
            problem.error_percent(wrong)


@pytest.mark.parametrize(
    ("labels", "truth", "read"),
    [
        (3, np.uint8([0, 1, 255, 2, 255, 0]), [0, 1, np.nan, 2, np.nan, 0]),
        (3, [0, 1, -1, 2, 65535, 0], [0, 1, np.nan, 2, np.nan, 0]),
        (2, np.uint8([0, 255, 255, 0, 0, 0]), [0, 1, 1, 0, 0, 0]),
        (2, [0, 255, 1, 0, 0, -1], [0, np.nan, 1, 0, 0, np.nan]),
        (2, np.uint8([[0, 255, 255], [0, 0, 0]])[..., None].repeat(3, 2), [0, 1, 1, 0, 0, 0]),
        (300, [0, 255, 1, 0, 0, -1], [0, 255, 1, 0, 0, np.nan]),
    ],
)
def test_a_perfect_labelling_has_no_errors(labels, truth, read):
    problem = Problem("", grid(labels), truth=truth)
    np.testing.assert_array_equal(problem.truth, read)
    assert problem.error_percent(np.nan_to_num(read)) == 0


def test_a_truth_that_is_not_in_labels_is_told():
    with pytest.warns(InputWarning, match="count from 0"):
        assert Problem("", grid(), truth=LABELS + 1).error_percent(LABELS) == 0
    with pytest.warns(InputWarning, match="not a label at 1 of the nodes"):
        assert Problem("", grid(2), truth=[0, 128, 255, 255, 0, 0]).error_percent([0, 0, 1, 1, 0, 1]) == 20


@pytest.mark.parametrize("convert", [lambda a: (a - a.mean()) / a.std(), lambda a: a / 127.5 - 1, lambda a: a - 1000])
def test_a_normalised_image_is_drawn_as_it_was(convert):
    picture = np.array([[0, 51, 102], [153, 204, 255]])
    assert (Problem("", grid(), convert(picture)).image[..., 0] == picture).all()
    assert (Problem("", grid(), picture // 255).image[..., 0] == 255 * (picture == 255)).all()


def test_a_normalised_pair_is_told():
    with pytest.warns(InputWarning, match="undo its normalisation"):
        stereo_problem(PHOTO / 127.5 - 1, PHOTO / 127.5 - 1)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("convert", [np.uint8, lambda a: a / 255, lambda a: a.astype(np.uint16) * 257])
def test_an_opaque_alpha_channel_is_dropped(channels, convert):
    plain = PHOTO[..., :channels]
    opaque = np.dstack([plain, np.full((8, 20), 255, np.uint8)])
    for build in (deconvolution_problem, lambda picture: stereo_problem(picture, picture)):
        np.testing.assert_allclose(build(convert(opaque)).mrf.unary, build(plain).mrf.unary, atol=1e-9)
    opaque[0, 0, -1] = 0
    with pytest.raises(InputError, match="not an opaque alpha"):
        deconvolution_problem(convert(opaque))


@pytest.mark.parametrize("first", [0, 1])
def test_a_labelling_over_segments_with_holes_reads_back(first):
    mrf = MRF.from_edges(np.tile([2, 0, 1], (2 + first, 1)), [(first, first + 1)], 1)
    segments, labels = np.array([[0, 0, -9], [1, -9, 1]]), np.array([1] * first + [2, 1])
    problem = Problem("", mrf, segments=(segments + first).clip(min=-1), truth=labels)
    for suffix, encode in (("png", labelling_png), ("npy", labelling_npy), ("mpe", labelling_mpe)):
        assert (labelling_for(problem, File(f"a.{suffix}", encode(problem, labels))) == labels).all()
    for hole in (-1, 255, np.nan):
        pixels = np.array([[2, 2, hole], [1, hole, 1]])
        assert (labelling_for(problem, pixels) == labels).all() and problem.error_percent(pixels) == 0
    assert np.asarray(Image.open(io.BytesIO(labelling_png(problem, labels)))).shape == segments.shape


@pytest.mark.parametrize(
    "factors",
    [
        [((0,), [0, 1e30, 1])] * 2,
        [((0, 1), -1e30 * np.arange(9).reshape(3, 3) / 8)] * 3,
        [Potts(0, 1, 1e30)] * 2,
        [((0, 1, 2), 1e30 * (np.arange(27).reshape(3, 3, 3) % 2))] * 2,
        [((), 1e30)] * 2,
        [TruncatedLinear(0, 1, 1e30, 2)],
    ],
)
def test_costs_that_add_up_past_the_limit_of_one_factor_read_back(factors, tmp_path):
    mrf = MRF.from_factors([3, 3, 3], factors)
    record(mrf).save(tmp_path / "a.lpdg")
    write_uai(mrf, tmp_path / "a.uai.LG")
    for again in (open_run(tmp_path / "a.lpdg").problem.mrf, read_uai(tmp_path / "a.uai.LG")):
        for labelling in np.ndindex(3, 3, 3):
            assert again.energy(labelling) == pytest.approx(mrf.energy(labelling))


@pytest.mark.slow
def test_the_edges_that_tie_wide_factors_count_against_the_limit():
    scopes = np.arange(40_000 * 32).reshape(-1, 32)
    lines = "\n".join(f"32 {' '.join(map(str, scope))}" for scope in scopes.tolist())
    text = f"MARKOV {scopes.size} {'1 ' * scopes.size} {len(scopes)} {lines} {'1 1 ' * len(scopes)}"
    with pytest.raises(InputError, match="over the limit of 4 GB"):
        read_uai(File("wide.uai", text.encode()))


@pytest.mark.slow
@pytest.mark.parametrize(
    "build",
    [
        lambda: MRF.from_edges(np.broadcast_to(0.0, (10**8, 2)), [], 1),
        lambda: MRF.from_edges(np.zeros((2, 2)), np.broadcast_to(np.int8([0, 1]), (4 * 10**7, 2)), 1),
        lambda: MRF.from_edges(np.broadcast_to(0.0, (20_000, 4000)), np.arange(99_998).reshape(-1, 2) % 19_997, 1),
        lambda: MRF.from_factors(np.broadcast_to(np.int8(2), 10**8), []),
        lambda: MRF.from_factors([400] * 3, [((0, 1, 2), np.broadcast_to(np.float32(0), (400,) * 3))]),
        lambda: MRF.from_factors([512] * 601, (((n, n + 1), np.broadcast_to(0, (512, 512))) for n in range(600))),
    ],
)
def test_a_model_is_refused_before_its_memory_is_taken(build):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"limit|4,000,000"):
            build()
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()

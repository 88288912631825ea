"""Grey levels, kernels, borders, polarity and the residual."""

import io

import cv2
import numpy as np
import pytest
from headless import Tab
from PIL import Image
from scipy.signal import convolve2d

from lpdg_viz import (
    Deconvolution,
    InputError,
    deconvolution_problem,
    example,
    open_run,
    plot,
    read_image,
    record,
    solve,
)
from lpdg_viz.formats.files import File
from lpdg_viz.model.grid import find_grid
from lpdg_viz.problems.blurs import normalised
from lpdg_viz.problems.examples import DATA

BLURS = {"box3": np.ones((3, 3)) / 9, "motion:9,0": np.ones((1, 9)) / 9}
RINGS = read_image(DATA / "rings.png")[..., 0] > 127


def photograph(ink, kernel, levels, slope=0.15, noise=0.03):
    cover = convolve2d(ink, BLURS[kernel], "same") + np.random.default_rng(4).normal(0, noise, ink.shape)
    light = 1 + slope * np.add.outer(np.linspace(-0.5, 0.5, len(ink)), np.linspace(-1, 1, ink.shape[1]))
    return np.rint((levels[1] + (levels[0] - levels[1]) * cover) * light).clip(0, 255).astype(np.uint8)


def png(pixels):
    Image.fromarray(pixels).save(stream := io.BytesIO(), "png")
    return File("a.png", stream.getvalue())


def scan(grey):
    return cv2.QRCodeDetector().detectAndDecode(grey)[0]


@pytest.mark.slow
@pytest.mark.parametrize("kernel", BLURS)
@pytest.mark.parametrize("levels", [(60, 200), (110, 170)])
def test_a_grey_code_in_uneven_light_is_restored_and_scans(lpdg, tmp_path, kernel, levels):
    ink = np.pad(cv2.QRCodeEncoder.create().encode("room 101") == 0, 2).repeat(3, 0).repeat(3, 1)
    Image.fromarray(photograph(ink, kernel, levels)).save(seen := tmp_path / "seen.png")
    saved = tmp_path / "restored.png"
    flags = ["--blurred", "--kernel", kernel, "--levels", "auto", "--smoothness", 2, "--stop-at-step", 200]
    result = lpdg("deconvolve", seen, *flags, "--save-labelling", saved)
    assert result["warnings"] == [] and np.mean(np.ravel(result["labelling"]) != ink.ravel()) < 0.01
    assert scan(np.asarray(Image.open(saved).convert("L")).repeat(3, 0).repeat(3, 1)) == "room 101"


@pytest.mark.slow
@pytest.mark.parametrize("levels", [(110, 170), (170, 110)])
@pytest.mark.parametrize("is_given", [False, True])
@pytest.mark.parametrize("slope", [0, 0.2])
def test_levels_of_either_polarity_undo_the_light(levels, is_given, slope):
    settings = Deconvolution(blurred=True, levels=levels if is_given else "auto")
    problem = deconvolution_problem(photograph(RINGS, "box3", levels, slope), settings)
    assert (problem.is_ink_dark, problem.warnings) == (levels[0] < levels[1], ())
    assert np.sqrt(np.square(problem.observation.residual(RINGS.ravel())).mean()) < 0.04


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seen", "settings", "fits"),
    [
        ((255, 0), {}, True),
        ((0, 255), {"invert": True}, True),
        ((0, 255), {}, False),
        ((110, 170), {"invert": True}, False),
        ((110, 170), {"levels": "60,200"}, False),
        ((110, 170), {"levels": "170,110"}, False),
    ],
)
def test_levels_that_do_not_fit_are_reported(lpdg, tmp_path, seen, settings, fits):
    Image.fromarray(photograph(np.pad(RINGS, 3), "box3", seen, slope=0)).save(path := tmp_path / "seen.png")
    flags = ["--invert" if name == "invert" else f"--{name}={value}" for name, value in settings.items()]
    told = lpdg("deconvolve", path, "--blurred", "--stop-at-step", 1, *flags)["warnings"]
    assert ["--levels auto" in sentence for sentence in told] == [True] * (not fits)


@pytest.mark.parametrize("border", ["zero", "reflect"])
@pytest.mark.parametrize("sides", [(2, 2), (3, 4), (1, 15), (6, 1)])
def test_the_energy_of_even_and_long_kernels(border, sides):
    random = np.random.default_rng(0)
    kernel, (sharp, guess) = random.random(sides), random.random((2, 9, 17)) < 0.5
    problem = deconvolution_problem(sharp, Deconvolution(kernel=kernel, border=border, noise=0, smoothness=0))
    misfit = convolve2d(1.0 * sharp - guess, kernel / kernel.sum(), "same", "fill" if border == "zero" else "symm")
    assert problem.mrf.energy(guess.astype(int)) == pytest.approx(81 * np.square(misfit).sum())
    assert problem.observation.residual(guess.ravel()) == pytest.approx(misfit.ravel())


def test_kernels_by_formula():
    assert normalised("motion:9,0") == pytest.approx(BLURS["motion:9,0"])
    assert normalised("motion:4,90") == pytest.approx(np.array([[1, 2, 2, 2, 1]]).T / 8)
    assert normalised(f"motion:{3 * 2**0.5},45") == pytest.approx(np.eye(3)[::-1] / 3, abs=0.01)
    assert (normalised("gauss:1") == normalised("gauss5")).all()
    assert normalised("disc:2")[2, 2] == pytest.approx(1 / (4 * np.pi), rel=0.01)


def test_kernels_from_pictures():
    read, streak = Deconvolution.specs()["kernel"].from_file, np.pad(255 * np.eye(15, dtype=np.uint8), 8)
    assert normalised(read(png(streak))) == pytest.approx(np.eye(15) / 15)
    with pytest.raises(InputError, match="bright on black"):
        read(png(255 - streak))


@pytest.mark.parametrize("kernel", ["motion:15,0", "motion:15,90", "motion:15,30", "disc:3"])
def test_a_long_blur_is_still_a_grid(kernel):
    assert find_grid(RINGS.size, example("deconv-rings", kernel=kernel).mrf.edges.ends) == RINGS.shape


def test_impossible_settings_keep_the_run():
    tab = Tab("example=deconv-rings")
    before = tab.block("frame")
    wrong = {
        "levels": {"9,9": "apart", "0,300": "0 to 255", "nan,1": "0 to 255", "7": "INK,PAPER"},
        "kernel": {"motion:16,0": "1 to 15", "motion:9": "DEGREES", "gauss:0": "0.1", "1," * 16 + "1": "at most 15"},
    }
    for name, causes in wrong.items():
        for text, cause in causes.items():
            assert cause in tab.set("setting", name, text).errors()[0]
            assert tab.block("frame") == before


@pytest.mark.slow
def test_the_app_estimates_the_levels_of_a_blurred_upload():
    tab = Tab("example=triangle").open("picture").upload("picture", png(photograph(RINGS, "box3", (110, 170))))
    assert tab.set("setting", "blurred", True).values("problem")["levels"] == "auto"
    assert np.mean(tab.send("end").page.playback.run.solver.frame().labelling != RINGS.ravel()) < 0.01


@pytest.mark.slow
def test_a_saved_run_keeps_the_polarity_and_the_residual(tmp_path):
    problem = deconvolution_problem(~RINGS, Deconvolution(invert=True, noise=0.02))
    assert np.corrcoef(problem.image.ravel(), RINGS.ravel())[0, 1] < -0.8
    record(problem).save(tmp_path / "a.lpdg")
    (run := open_run(tmp_path / "a.lpdg")).save(tmp_path / "a.svg", layers=["residual"])
    assert "Residual" in (tmp_path / "a.svg").read_text()
    drawn = next(plot(run.problem, run.result, layers=["residual"]).select_traces({"type": "heatmap"})).z
    assert run.problem.is_ink_dark and np.ravel(drawn) == pytest.approx(
        problem.observation.residual(RINGS.ravel()), abs=0.002
    )


@pytest.mark.slow
def test_the_residual_shows_a_wrong_kernel():
    sizes = []
    for kernel in ("box3", "motion:3,0"):
        settings = Deconvolution(kernel=kernel, blurred=True, levels="auto")
        problem = deconvolution_problem(photograph(RINGS, "box3", (60, 200)), settings)
        sizes.append(problem.observation.residual(solve(problem).labelling).std())
    assert sizes[0] < 0.035 and sizes[1] > 2 * sizes[0]


def test_the_example_scans_from_the_screen_only_once_restored(app):
    def on_screen(part=".explorer"):
        return scan(np.asarray(Image.open(io.BytesIO(app.page.locator(part).screenshot())).convert("L")))

    app.open("Blurred QR code")
    assert on_screen() == ""
    assert app.finish().read("store.frame.status") == "optimal"
    # The divider cuts the large code in two, whose stray corner would mislead a scanner that took in both panels.
    assert on_screen(".labelling > .panel") == "Mind the gap"
    app.page.get_by_role("slider", name="Before and after").press("Home")
    assert on_screen(".main > .panel") == "Mind the gap"

"""The smoothness that an already blurred picture gets by default, and QR codes restored with no tuning."""

import cv2
import numpy as np
import pytest
from headless import Tab
from PIL import Image
from scipy.signal import convolve2d
from test_browser_share import download
from test_deblurring import RINGS, photograph, png, scan

from lpdg_viz import Deconvolution, InputError, deconvolution_problem, example


def code(text, module):
    """A QR code with a quiet zone of four modules, each of so many pixels."""
    return np.pad(cv2.QRCodeEncoder.create().encode(text) == 0, 2).repeat(module, 0).repeat(module, 1)


def smoothness_in(problem):
    """What one ink pixel in the middle of blank paper costs beyond its misfit, for each of its four neighbours."""
    dot = np.zeros(problem.mrf.shape, int)
    dot[10, 10] = 1
    return (problem.mrf.energy(dot) - 81 * np.square(problem.observation.residual(dot.ravel())).sum()) / 4


@pytest.mark.slow
@pytest.mark.parametrize(("noise", "wanted"), [(0, 0.5), (0.05, 1), (0.1, 4), (0.15, 9)])
@pytest.mark.parametrize("levels", ["auto", "80,170"])
def test_the_smoothness_grows_with_the_variance_of_the_noise(noise, wanted, levels):
    seen = photograph(RINGS, "box3", (80, 170), slope=0, noise=noise)
    problem = deconvolution_problem(seen, Deconvolution(blurred=True, levels=levels))
    assert smoothness_in(problem) == pytest.approx(wanted, rel=0.25)


def test_noise_under_a_long_blur_is_not_taken_for_contrast():
    seen = photograph(RINGS, "motion:9,0", (80, 180), slope=0, noise=0.15)
    problem = deconvolution_problem(seen, Deconvolution(kernel="motion:9,0", blurred=True, levels="auto"))
    assert 100 * np.ptp(problem.observation.values) / np.ptp(seen) == pytest.approx(1, abs=0.1)


def test_black_and_white_levels_get_a_smoothness_from_the_noise_too():
    seen = np.uint8(np.rint(255 * convolve2d(RINGS, np.ones((3, 3)) / 9, "same")))
    assert smoothness_in(deconvolution_problem(seen, Deconvolution(blurred=True))) == pytest.approx(0.5)


def test_a_given_smoothness_and_that_of_a_sharp_picture_stay():
    seen = photograph(RINGS, "box3", (80, 170))
    for given in (0, 4):
        settings = Deconvolution(blurred=True, levels="auto", smoothness=given)
        assert smoothness_in(deconvolution_problem(seen, settings)) == pytest.approx(given, abs=1e-6)
    for problem in (deconvolution_problem(RINGS, Deconvolution(noise=0.02)), example("deconv-rings", noise=0.3)):
        assert smoothness_in(problem) == pytest.approx(4)
    for wrong in (-1, "some", "nan", True, None):
        with pytest.raises(InputError, match="smoothness must be"):
            Deconvolution(smoothness=wrong)


@pytest.mark.slow
def test_a_fine_grey_code_under_a_long_blur_needs_no_smoothness_flag(lpdg, tmp_path):
    ink = code("lecture hall B", 2)
    Image.fromarray(photograph(ink, "motion:9,0", (70, 190))).save(seen := tmp_path / "seen.png")
    flags = ["deconvolve", seen, "--blurred", "--kernel", "motion:9,0", "--levels", "auto", "--stop-at-step", 300]
    result = lpdg(*flags, "--save-labelling", saved := tmp_path / "restored.png")
    assert np.mean(np.ravel(result["labelling"]) != ink.ravel()) < 0.01
    assert scan(np.asarray(Image.open(saved).convert("L")).repeat(4, 0).repeat(4, 1)) == "lecture hall B"
    assert lpdg(*flags, "--smoothness", result["smoothness"])["energy"] == result["energy"]


def test_the_app_tells_the_smoothness_and_takes_another():
    tab = Tab("example=triangle").open("picture").upload("picture", png(photograph(RINGS, "box3", (80, 170))))
    assert tab.set("setting", "blurred", True).values("problem")["smoothness"] == "auto"
    assert any("The smoothness is 0.5, from the noise" in item["label"] for item in tab.items())
    assert smoothness_in(tab.set("setting", "smoothness", 4).page.playback.problem) == pytest.approx(4)
    assert "--smoothness 4" in tab.block("share")["command"]
    assert smoothness_in(tab.set("setting", "smoothness", "auto").page.playback.problem) == pytest.approx(0.5)


def test_an_uploaded_code_scans_from_the_download_with_the_default_settings(app, tmp_path):
    ink = code("room 101", 4)
    Image.fromarray(photograph(ink, "box3", (60, 200))).save(seen := tmp_path / "seen.png")
    assert ink.shape == (116, 116)
    app.pick("Your picture").upload("Picture", seen)
    app.settle("store.scene.title === 'seen.png'").page.get_by_label("Already blurred").check()
    app.settle("!store.scene.arrays.truth")
    # The best labelling comes early, and its certificate a minute later.
    while app.read("!store.frame.status && store.frame.step < 200"):
        app.next_round()
    restored = np.asarray(Image.open(download(app, "labelling.png", tmp_path)).convert("L"))
    assert scan(restored) == "room 101"
    assert np.mean((restored < 128) != ink) < 0.001

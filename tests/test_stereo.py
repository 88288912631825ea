import math

import numpy as np
import pytest
import skimage
from headless import Tab
from PIL import Image

from lpdg_viz import (
    InputError,
    Options,
    Stereo,
    example,
    open_run,
    read_disparity,
    record,
    solve,
    stereo_problem,
)
from lpdg_viz.problems.disparity_range import _correlations, advise

ROWS, COLUMNS = 90, 120
SQUARE = np.s_[25:65, 40:80]


def scene(far, near):
    """A square before a wall: the two views, the truth, and the part of the wall that the square hides."""
    wall, square = np.random.default_rng(0).integers(0, 256, (2, ROWS, COLUMNS, 3), np.uint8)
    inside = np.zeros((ROWS, COLUMNS), bool)
    inside[SQUARE] = True
    left = np.where(inside[..., None], square, wall)
    right = np.where(np.roll(inside, -near, 1)[..., None], np.roll(square, -near, 1), np.roll(wall, -far, 1))
    return left, right, np.where(inside, near, far).astype(float), np.roll(inside, far - near, 1) & ~inside


@pytest.fixture
def files(tmp_path):
    left, right, truth, _ = scene(-3, 4)
    for name, picture in (("left", left), ("right", right)):
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    np.save(tmp_path / "truth.npy", truth)
    return [tmp_path / name for name in ("left.png", "right.png", "truth.npy")]


def test_the_census_term_and_the_cost_outside_by_hand():
    left, right = np.random.default_rng(1).integers(0, 256, (2, 9, 12))
    settings = Stereo.accurate(labels=4, min_disparity=-1, outside_cost=7)
    costs = stereo_problem(left, right, settings).mrf.unary.reshape(9, 12, 4)
    unlike = np.sum((left[2:7, 4:9] < left[4, 6]) != (right[2:7, 2:7] < right[4, 4]))
    colour = abs(left[4, 6] - right[4, 4])
    assert costs[4, 6, 3] == pytest.approx(20 * (2 - math.exp(-colour / 20) - math.exp(-unlike / 6)))
    assert {*costs[:, 0, 2:].flat, *costs[:, -1, 0]} == {7}
    cropped = stereo_problem(left, right, settings.with_values({"crop_top": 3, "crop_left": 5}))
    np.testing.assert_array_equal(cropped.mrf.unary, costs[3:, 5:].ravel())


def test_a_preset_gives_way_to_settings_beside_it():
    wanted = Stereo.accurate(labels=12, smoothness=3)
    assert (wanted.smoothness, wanted.data_term, wanted.preset) == (3, "census", "own")
    tab = Tab("smoothness=3&preset=accurate&example=layers")
    assert tab.page.recipe.settings == wanted
    assert tab.set("setting", "preset", "plain").page.recipe.settings == Stereo(labels=12)
    with pytest.raises(InputError, match="plain, accurate"):
        example("layers", preset="best")


def test_the_preset_bears_a_change_of_exposure():
    left, right, truth, hidden = scene(2, 8)
    problem = stereo_problem(left, right * 0.7, Stereo.accurate(labels=10), truth=truth, mask=~hidden)
    assert problem.error_percent(solve(problem, Options(tolerance=10)).labelling) < 1


def test_negative_disparities_from_the_command_line(lpdg, files, tmp_path):
    flags = ["--preset", "accurate", "--min-disparity", -5, "--labels", 12, "--fill-occlusions", "--tolerance", 10]
    result = lpdg("stereo", *files[:2], "--truth", files[2], *flags, "--save-disparity", tmp_path / "out.pfm")
    assert result["warnings"] == [] and result["refined_error_percent"] <= result["error_percent"] < 2
    assert np.mean(read_disparity(tmp_path / "out.pfm", signed=True) == np.load(files[2])) > 0.98


def test_the_app_suggests_both_ends_and_keeps_its_run_on_an_impossible_range(files):
    advice = advise(*scene(-3, 4)[:2])
    assert advice.warnings == () and "least disparity" in advice.notes(Stereo())[0]
    tab = Tab().open("stereo").upload("left", files[0]).upload("right", files[1])
    values, problem = tab.values("problem"), tab.page.playback.problem
    assert values["preset"] == "accurate" and problem.warnings == ()
    assert -7 <= values["min_disparity"] <= -3 and 4 < values["min_disparity"] + values["labels"] <= 9
    assert tab.block("scene")["firstLabel"] == values["min_disparity"]
    for least in (COLUMNS, -200):
        assert "every match outside" in tab.set("setting", "min_disparity", least).errors()[0]
        assert tab.page.playback.problem is problem


def test_occlusions_are_found_and_filled_from_behind():
    left, right, truth, hidden = scene(2, 8)
    problem = stereo_problem(left, right, Stereo.accurate(labels=10, fill_occlusions=True))
    hidden[:, :2] = True
    np.testing.assert_array_equal(problem.disparities.occluded(problem.mrf, truth.astype(int)), hidden.ravel())
    fattened = truth.astype(int)
    fattened[25:65, 34:40] = 8
    assert np.mean(problem.disparity_map(fattened)[25:65, 34:40] == 2) > 0.9


@pytest.mark.parametrize("shift", [2.3, 3.0, 3.7])
def test_refinement_finds_a_fraction_of_a_pixel(shift):
    y, x = np.indices((30, 60))
    left, right = (128 + 50 * np.sin(0.5 * at + y) + 50 * np.sin(0.23 * at - 2 * y) for at in (x, x + shift))
    problem = stereo_problem(left, right, Stereo.accurate(labels=7, subpixel=True))
    assert np.abs(problem.disparity_map(solve(problem).labelling)[:, 8:] - shift).mean() < 0.17


def test_a_saved_run_exports_disparities_in_pixels_of_the_original(tmp_path):
    left, right, truth, _ = scene(2, 8)
    settings = Stereo.accurate(scale=0.5, labels=5, min_disparity=1, crop_left=11, subpixel=True, fill_occlusions=True)
    record(stereo_problem(left, right, settings)).save(tmp_path / "run.lpdg")
    run = open_run(tmp_path / "run.lpdg")
    for suffix in ("pfm", "png", "npy"):
        run.save(path := tmp_path / f"map.{suffix}", kind="disparity")
        values = read_disparity(path, 256 if suffix == "png" else 1)
        np.testing.assert_allclose(values, run.problem.disparity_map(run.result.labelling), atol=1 / 256)
        assert np.mean(np.abs(values - truth[:, 11:]) < 0.5) > 0.95
    run.save(tmp_path / "figure.svg", layers="occluded")
    figure = (tmp_path / "figure.svg").read_text()
    assert "Occluded" in figure and "is for the labelling before" in figure
    for other, reason in ((example("triangle"), "only a stereo"), (example("layers", min_disparity=-1), "0 to under")):
        with pytest.raises(InputError, match=reason):
            record(other, time_limit=0).save(tmp_path / "no.png", kind="disparity")


def test_patches_are_matched_as_by_scikit_image():
    band = np.random.default_rng(0).random((30, 50)) * 255
    band[:, 30:] = 7  # a flat window is like nothing
    patches = np.stack([band[3:18, 5:20], band[10:25, 20:35].T])
    expected = [skimage.feature.match_template(band, patch) for patch in patches]
    np.testing.assert_allclose(_correlations(band, patches), expected, atol=1e-6)

"""Segmentation: from scribbles or class probabilities as users save them, to a mask at the photograph's size."""

import io
import warnings

import numpy as np
import pytest
from headless import Tab
from PIL import Image, ImageDraw

from lpdg_viz import (
    InputError,
    InputWarning,
    Segmentation,
    example,
    open_run,
    read_scribbles,
    segmentation_problem,
    solve,
)
from lpdg_viz.exports import EXPORTS

ROWS, COLUMNS = np.indices((60, 90))
DISC = np.hypot(ROWS - 30, COLUMNS - 40) < 20
NOISE = np.random.default_rng(0).normal(0, 12, (60, 90, 3))
PHOTO = (np.where(DISC[..., None], [200, 90, 60], [70, 120, 160]) + NOISE).clip(0, 255).astype(np.uint8)
MARKS = np.full(DISC.shape, -1)
MARKS[3:8, 5:80], MARKS[28:33, 30:50] = 0, 1
LIKELY = np.dstack([1 - (inside := (0.2 + 0.6 * DISC + NOISE[..., 0] / 100).clip(0.02, 0.98)), inside])


@pytest.mark.parametrize("settings", [Segmentation(), Segmentation(superpixels=200), Segmentation(most_pixels=1500)])
def test_two_scribbles_find_the_disc_at_the_photographs_size(settings, lpdg, tmp_path):
    Image.fromarray(PHOTO).save(photo := tmp_path / "photo.png")
    np.save(marks := tmp_path / "marks.npy", MARKS)
    flags = ["--superpixels", settings.superpixels, "--most-pixels", settings.most_pixels]
    result = lpdg("segment", photo, "--scribbles", marks, *flags, "--save-mask", mask := tmp_path / "mask.png")
    assert result["status"] == "optimal" and (np.asarray(Image.open(mask)) == 255 * DISC).mean() > 0.98
    assert result["energy"] == pytest.approx(solve(segmentation_problem(PHOTO, settings, scribbles=MARKS)).energy)


@pytest.mark.parametrize(
    ("given", "warning"),
    [
        (np.moveaxis(LIKELY, 2, 0), None),
        (np.moveaxis(LIKELY, 2, 0)[None].astype(np.float16), None),
        (LIKELY[..., 1], None),
        (np.rint(255 * LIKELY).astype(np.uint8), None),
        (100 * LIKELY, None),
        (np.log(LIKELY), "logits"),
        (np.moveaxis(np.log(LIKELY), 2, 0) + 20, "logits"),
        (np.log(LIKELY[..., 1] / LIKELY[..., 0]), "logits"),
        (LIKELY * (0.5 + 0.4 * DISC[..., None]), "do not sum to 1"),
    ],
)
def test_any_usual_output_of_a_network_gives_the_same_model(given, warning):
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        problem = segmentation_problem(PHOTO, probabilities=given)
    assert problem.mrf.unary == pytest.approx(-np.log(LIKELY).ravel(), abs=0.1)
    assert [warning in sentence for sentence in problem.warnings] == [True] * bool(warning)


def test_labels_first_is_recognised_where_the_shape_leaves_it_open():
    likely = np.random.default_rng(1).dirichlet([1] * 4, (4, 4))
    for given in (likely, np.moveaxis(likely, 2, 0)):
        assert segmentation_problem(PHOTO[:4, :4], probabilities=given).mrf.unary == pytest.approx(
            -np.log(likely).ravel(), abs=1e-5
        )


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"scribbles": MARKS[::2, ::2]}, "45x30, but the photograph is 90x60"),
        ({"scribbles": MARKS.T}, "transpose"),
        ({"scribbles": MARKS + 1}, "-1 where nothing is marked"),
        ({"scribbles": MARKS / 3}, "whole|integer"),
        ({"scribbles": PHOTO}, "one label for each pixel"),
        ({"probabilities": LIKELY.swapaxes(0, 1)}, r"needs \(60, 90, labels\)"),
        ({"probabilities": LIKELY * np.nan}, "not finite"),
        ({"probabilities": 3 * DISC.astype(int)}, "looks like a labelling"),
        ({"probabilities": LIKELY, "scribbles": np.where(MARKS > 0, 2, MARKS)}, "have 2 labels"),
    ],
)
def test_what_does_not_fit_is_named(keywords, words):
    with pytest.raises(InputError, match=words):
        segmentation_problem(PHOTO, **keywords)


def painted(background, softly=False):
    """Red strokes for the background and blue ones for the object, as a painting program leaves them."""
    layer = Image.new("RGBA", (360, 240))
    for box, colour in (((20, 12, 319, 31), "red"), ((120, 112, 199, 131), "blue")):
        ImageDraw.Draw(layer).rounded_rectangle(box, 9 * softly, colour)
    layer = layer.resize((90, 60), Image.Resampling.BICUBIC if softly else Image.Resampling.NEAREST)
    return layer if background is None else Image.alpha_composite(background.convert("RGBA"), layer).convert("RGB")


@pytest.mark.parametrize("softly", [False, True])
@pytest.mark.parametrize(
    "background", [None, Image.new("RGB", (90, 60), "white"), Image.new("RGB", (90, 60)), Image.fromarray(PHOTO)]
)
def test_strokes_are_read_from_any_background(background, softly, tmp_path):
    painted(background, softly).save(tmp_path / "marks.png")
    marks = read_scribbles(tmp_path / "marks.png", PHOTO)
    assert (marks[marks >= 0] == MARKS[marks >= 0]).all() and (marks >= 0).sum() > 0.15 * (MARKS >= 0).sum()
    assert marks.max() == 1 and (softly or np.array_equal(marks, MARKS))


@pytest.mark.parametrize("stored", [MARKS + 1, MARKS % 256, (MARKS + 1) * 127])
def test_numbered_scribbles_may_mark_nothing_with_0_or_255(stored, tmp_path):
    Image.fromarray(stored.astype(np.uint8)).save(tmp_path / "marks.png")
    np.save(tmp_path / "marks.npy", stored)
    assert all(np.array_equal(read_scribbles(tmp_path / name, PHOTO), MARKS) for name in ("marks.png", "marks.npy"))


def test_colours_are_learnt_again_unless_a_stroke_is_a_small_addition():
    problem = segmentation_problem(PHOTO, scribbles=MARKS)
    assert problem.with_pins([0, 1], 1).edits.built is problem.edits.built
    wrong = problem.with_pins(stroke := (ROWS > 54), 1)
    assert wrong.edits.built is not problem.edits.built
    assert np.array_equal(wrong.with_pins(stroke, None).mrf.unary, problem.mrf.unary)


@pytest.fixture
def scribbled(tmp_path):
    Image.fromarray(PHOTO).save(tmp_path / "photo.png")
    tab = Tab().open("segmentation").upload("photo", tmp_path / "photo.png")
    for label in (0, 1):
        tab.send("pin", nodes=np.flatnonzero(label == MARKS).tolist(), label=label)
    return tab


def agreement(tab):
    assert tab.errors() == [] and tab.block("frame")["status"] == "optimal"
    return (np.load(io.BytesIO(EXPORTS["mask.npy"].make(tab.page.export_request()))) == DISC).mean()


@pytest.mark.parametrize(
    ("name", "value"),
    [("smoothness", 20), ("superpixels", 200), ("most_pixels", 2000), ("label_names", "sky, ball, bird")],
)
def test_strokes_outlive_any_change_of_the_settings(scribbled, name, value, tmp_path, monkeypatch):
    assert agreement(scribbled.set("setting", name, value).send("end")) > 0.98
    monkeypatch.chdir(tmp_path)
    exec(scribbled.block("share")["python"], names := {})
    assert names["frame"].energy == scribbled.block("frame")["best"]["energy"]


def test_a_saved_segmentation_goes_on_learning(scribbled, tmp_path):
    (path := tmp_path / "run.lpdg").write_bytes(EXPORTS["run.lpdg"].make(scribbled.page.export_request()))
    assert open_run(path).problem.original_shape == DISC.shape
    tabs = scribbled, Tab().open("saved").upload("run", path)
    frames = [tab.send("pin", nodes=[*range(5000, 5400)], label=0).block("frame") for tab in tabs]
    assert frames[0]["best"] == frames[1]["best"] and agreement(tabs[1]) > 0.98


def test_the_coffees_clicks_are_pins_that_can_be_erased():
    problem, tab = example("coffee"), Tab("example=coffee").send("end")
    clicked = np.flatnonzero(problem.edits.pins >= 0)
    assert len(clicked) > 30 and np.array_equal(solve(problem).labelling[clicked], problem.edits.pins[clicked])
    tab.send("pin", nodes=np.flatnonzero(problem.edits.pins == 5).tolist(), label=0)
    assert 5 not in tab.page.playback.shown_problem.edits.pins and tab.block("frame")["status"] == "optimal"

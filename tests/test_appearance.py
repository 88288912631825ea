"""A user's own colours, pictures and mask: in frames, figures, files and the viewer."""

import zipfile
from dataclasses import replace

import numpy as np
import pytest
from driving import App, new_context
from headless import Tab
from PIL import Image
from playwright.sync_api import expect

from lpdg_viz import MRF, InputError, InputWarning, Options, Problem, labelling_for, open_run, record, solve
from lpdg_viz.exports import saved
from lpdg_viz.exports.picture_panel import labelling_caption
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.payloads import frame_payload, without_unseen
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.style import colour_table
from lpdg_viz.figures.view import View
from lpdg_viz.history.packing import pack, unpack

RANDOM = np.random.default_rng(0)
GRID = MRF.from_cost_volume(RANDOM.normal(size=(6, 8, 3)), RANDOM.normal(size=(6, 7)), RANDOM.normal(size=(5, 8)))
COLOURS = np.array([[201, 7, 13], [9, 150, 33], [17, 40, 222]], np.uint8)
SHORT = Options.paper(first_sweeps=4, sweeps_per_round=3)
TRUTH = np.zeros((6, 8))


def doubled(labelling):
    return COLOURS[labelling].repeat(2, axis=0).repeat(2, axis=1)


def caption_of(problem, frame):
    return labelling_caption(DrawLists(scene_payload(problem), View()), frame_payload(problem, frame)[0])


@pytest.mark.parametrize("colours", [COLOURS, [0, 77, 255]])
def test_labels_have_exactly_their_colours_on_screen_and_in_a_png(colours, tmp_path):
    problem = Problem("", GRID, label_colors=colours)
    wanted = np.broadcast_to(np.reshape(colours, (3, -1)), (3, 3))
    assert (colour_table(scene_payload(problem)[0], "label", 1, 2)[:, :3] == wanted).all()
    (run := record(problem)).save(path := tmp_path / "labels.png", kind="labelling")
    assert (np.asarray(Image.open(path).convert("RGB")) == wanted[run.result.labelling.reshape(6, 8)]).all()
    assert (labelling_for(problem, path) == run.result.labelling.ravel()).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"label_colors": [0, 255]}, r"shape \(2,\), but the model's labels need \(3,\)"),
        ({"label_colors": [0, 256, 3]}, "from 0 to 255, but it holds 256"),
        ({"label_colors": [0, np.nan, 3]}, "holds nan"),
        ({"label_colors": COLOURS / 255}, "multiply them by 255"),
        ({"label_colors": ["red", "green", "blue"]}, "real numbers"),
        ({"render": COLOURS}, "must be a function"),
        ({"render": lambda labels: COLOURS[:2][labels]}, "render raised IndexError: index 2"),
        ({"render": lambda _: None}, "returned None"),
        ({"render": lambda _: "picture"}, "real numbers"),
        ({"render": np.ravel}, "grey or RGB"),
        ({"render": np.transpose}, "the picture from render is 6x8, but the problem is 8x6"),
        ({"render": lambda labels: labels + np.nan}, "not finite"),
        ({"render": doubled, "positions": RANDOM.random((48, 2))}, "needs a place for its picture"),
        ({"mask": TRUTH == 0}, "needs a truth"),
        ({"truth": TRUTH, "mask": TRUTH.T == 0}, "the mask has the shape .* transpose"),
        ({"truth": TRUTH, "mask": TRUTH}, "no known value where the mask is true"),
        ({"error_threshold": -1}, "at least 0"),
    ],
)
def test_bad_input_is_refused_with_its_cause(settings, message):
    with pytest.raises(InputError, match=message):
        Problem("", GRID, **settings)


def test_only_errors_over_the_threshold_and_inside_the_mask_count(tmp_path):
    labels = np.tile([0, 1, 2, 2], (2, 1))
    mrf = MRF.from_cost_volume(1.0 * (labels[..., None] != np.arange(3)), 0.1, 0.1)
    mask = np.tile([255, 255, 255, 128], (2, 1))
    record(Problem("", mrf, truth=0 * labels, mask=mask, error_threshold=1, label_colors=COLOURS)).save(
        path := tmp_path / "run.lpdg"
    )
    run = open_run(path)
    assert caption_of(run.problem, run.frame()).lines == ("Optimal labelling: 33.3% off by over 1",)
    assert (run.problem.mask == (mask.ravel() == 255)).all() and (run.problem.label_colors == COLOURS).all()


def test_a_labelling_is_rendered_once_and_sent_only_if_it_is_on_show():
    seen = []
    problem = replace(Problem("", GRID, render=lambda labels: doubled(seen.append(labels) or labels)), title="Copy")
    frame = solve(problem, Options.paper(first_sweeps=1, tighten=False)).frame
    block = [pack(*frame_payload(problem, frame)) for _ in range(3)][-1]
    assert [labels.shape for labels in seen] == [(6, 8)] * (
        1 + len({frame.labelling.tobytes(), frame.decoded.tobytes()})
    )
    for against in ("best", "decoded"):
        arrays = unpack(without_unseen(block, (), against))[1]
        assert [name for name in arrays if name.endswith(".picture")] == [f"{against}.picture"]
        assert (arrays[f"{against}.picture"] == doubled(arrays[f"{against}.labels"].reshape(6, 8)).ravel()).all()
    assert replace(problem, render=None).pictures is None


def test_pictures_are_shrunk_and_share_one_white():
    assert Problem("", GRID, render=lambda _: np.zeros((2100, 2800), np.uint8)).pictures.size == (1400, 1050)
    for render, level in ((lambda labels: labels / 2, 128), (lambda labels: labels**7.0, 1), (lambda x: x > 0, 255)):
        assert (Problem("", GRID, render=render).pictures.of(np.ones(48, int)).pixels == level).all()


@pytest.mark.parametrize(
    ("later", "cause"), [(lambda: 1 / 0, "render raised ZeroDivisionError"), (lambda: TRUTH, "its first was 16x12")]
)
def test_a_render_that_fails_later_costs_only_the_picture(later, cause, tmp_path):
    answers = [np.zeros((12, 16))]
    problem = Problem("", GRID, render=lambda _: answers.pop() if answers else later())
    with pytest.warns(InputWarning, match=cause) as told:
        (run := record(problem, SHORT)).save(tmp_path / "run.lpdg")
    assert len(told) == 1 and cause in caption_of(problem, run.frame()).caveat
    assert open_run(tmp_path / "run.lpdg").result.energy == run.result.energy


@pytest.mark.parametrize("time_limit", [60, 1e-9])
def test_a_saved_run_has_the_pictures_of_its_landmarks_even_without_frames(time_limit, tmp_path, monkeypatch):
    monkeypatch.setattr(saved, "key_steps", lambda *_: None)
    record(Problem("", GRID, render=doubled), SHORT, time_limit=time_limit).save(tmp_path / "first.lpdg")
    open_run(tmp_path / "first.lpdg").save(tmp_path / "again.lpdg")
    run = open_run(tmp_path / "again.lpdg")
    assert run.problem.render is None
    for frame in map(run.frame, (run.record.trace.first_stop, -1)):
        arrays = frame_payload(run.problem, frame)[1]
        for name, labels in (("best", frame.labelling), ("decoded", frame.decoded)):
            assert (arrays[f"{name}.picture"] == doubled(labels.reshape(6, 8)).ravel()).all()
    assert "no picture of this labelling" in run.problem.pictures.of(np.zeros(48, int)).note


def test_the_app_shows_the_pictures_of_an_uploaded_run_at_every_step(tmp_path):
    (run := record(Problem("", GRID, render=doubled), SHORT)).save(tmp_path / "run.lpdg")
    tab = Tab("example=triangle").open("saved").upload("run", tmp_path / "run.lpdg")
    assert tab.block("scene")["sizes"] == {"picture": [16, 12]}
    for step in (run.last_step, 0, 3):
        arrays = unpack(tab.send("seek", step=step).page.blocks["frame"])[1]
        assert (arrays["best.picture"] == doubled(arrays["best.labels"].reshape(6, 8)).ravel()).all()
    assert not tab.errors()


def test_a_picture_of_another_size_in_a_file_is_refused(tmp_path):
    record(Problem("", GRID, render=doubled), SHORT, time_limit=1e-9).save(path := tmp_path / "run.lpdg")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("pictures/9", pack({}, {"best.labels": np.zeros(48), "best.picture": COLOURS}))
    with pytest.raises(InputError, match="a picture does not belong"):
        open_run(path)


def test_a_page_of_a_reopened_run_shows_the_picture_and_no_key_of_labels(browser, tmp_path):
    record(Problem("", GRID, render=lambda labels: COLOURS[0 * labels]), SHORT).save(tmp_path / "run.lpdg")
    open_run(tmp_path / "run.lpdg").save(path := tmp_path / "run.html")
    with new_context(browser, offline=True) as context:
        app = App(browser, path.as_uri(), None, context)
        app.page.wait_for_function("""() => {
          const canvas = document.querySelector(".labelling canvas.picture");
          const pixel = canvas?.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data;
          return `${pixel}` === "201,7,13,255";
        }""")
        expect(app.page.locator(".labelling .key")).to_be_hidden()

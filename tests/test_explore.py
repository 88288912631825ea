"""The Explore page's state, as a person changes their mind."""

import io

import numpy as np
import pytest
from headless import Tab
from PIL import Image

from lpdg_viz.exports import EXPORTS
from lpdg_viz.formats.files import File
from lpdg_viz.problems.examples import DATA
from lpdg_viz.workspace import playback

RINGS = "example=deconv-rings&crop_width=20&crop_height=20&batch=5"
MODEL, OTHER = (File(name, b"MARKOV 2 2 2 1 2 0 1 4 4 1 1 2") for name in ("a.uai", "b.uai"))


def png(pixels, name):
    Image.fromarray(pixels.astype(np.uint8)).save(stream := io.BytesIO(), "png")
    return File(name, stream.getvalue())


def stereo():
    tab = Tab("example=triangle").open("stereo").upload("left", DATA / "layers-left.png")
    return tab.upload("right", DATA / "layers-right.png").upload("truth", DATA / "layers-truth.png")


def test_files_in_use_are_listed_and_removable_and_a_new_model_drops_them():
    tab = Tab("example=triangle").open("model").upload("model", MODEL).upload("evidence", File("e", b"1 0 1"))
    assert tab.send("arrive", query="", isLink=False).values("problem")["evidence"] == "e"
    assert tab.send("end").block("frame")["best"]["energy"] == pytest.approx(-np.log(2))
    for action in (lambda: tab.upload("model", OTHER), lambda: tab.send("undo").upload("evidence", None)):
        assert not action().values("problem")["evidence"]
        assert tab.send("end").block("frame")["best"]["energy"] == pytest.approx(-np.log(4))


def test_an_old_truth_does_not_block_a_pair_of_another_size():
    tab, small = stereo(), np.random.default_rng(0).integers(0, 256, (20, 30))
    assert "same size" in tab.upload("left", png(small, "l.png")).errors()[0]
    assert tab.block("scene")["width"] == 120
    tab.upload("right", png(small, "r.png"))
    assert (tab.errors(), tab.block("scene")["width"], tab.values("problem")["truth"]) == ([], 30, False)


def test_a_bad_upload_and_its_correction_change_nothing():
    tab = stereo().set("setting", "truth_scale", 16).set("setting", "scale", 0.5).send("step", by=1)
    before = tab.values("problem"), tab.block("frame")
    for role, name in (("truth", "layers-truth.png"), ("right", "layers-right.png")):
        assert "unchanged" in tab.upload(role, File("bad.png", b"nonsense")).errors()[0]
        assert tab.block("frame") == before[1]
        assert (tab.upload(role, DATA / name).values("problem"), tab.block("frame")) == before


def test_a_branch_is_undone_and_redone():
    tab = Tab(RINGS).send("end")
    head = tab.block("state")["head"]
    tab.send("seek", step=20).set("option", "batch", 6).set("option", "batch", 5)
    assert (tab.block("state")["head"], tab.send("undo").values("pursuit")["batch"]) == (20, 6)
    assert (tab.send("undo").block("state")["head"], tab.block("state")["position"]) == (head, 20)
    assert tab.send("redo").block("state")["head"] == 20


def test_the_form_shows_the_options_of_the_step_on_show():
    tab = Tab(f"{RINGS}&changes=10:top_k=7&step=15")
    assert tab.values("pursuit")["top_k"] == 7
    shown = tab.send("seek", step=5).set("option", "batch", 9).send("end").values("pursuit")
    assert (shown["batch"], shown["top_k"]) == (9, 300)


def test_play_after_the_end_uses_an_option_that_was_changed_there():
    tab = Tab(RINGS).send("speed", speed=100).send("end").set("option", "batch", 50)
    tab.page.command({"do": "play"})
    assert (tab.send("round").send("step", by=1).page.playback.run.solver.inspect().cluster_count) == 50


def test_an_example_opens_with_its_defaults_after_an_undo():
    tab = Tab(RINGS).open("triangle").send("undo").open("triangle").open("deconv-rings")
    assert (tab.values("problem")["crop_width"], tab.values("pursuit")["batch"]) == (0, 100)


def test_the_same_saved_run_opens_again():
    saved = File("a.lpdg", EXPORTS["run.lpdg"].make((tab := Tab(f"{RINGS}&step=4")).page.export_request()))
    assert tab.open("saved").upload("run", saved).send("end").upload("run", saved).block("frame")["step"] == 4


def test_the_link_keeps_up_with_play():
    tab = Tab(RINGS)
    tab.page.command({"do": "play"})
    while tab.page.playback.position < 3:
        tab.page.take_turn()
    tab.page.announce()
    assert tab.block("share")["query"].endswith(f"step={tab.block('frame')['step']}")


def test_presses_that_come_faster_than_the_solver_all_count():
    def after(*presses):
        for name in presses:
            tab.page.command({"do": name})
        tab.page.settle()
        return tab.page.playback.position

    tab = Tab(RINGS)
    assert after("round", "previous_round") == 0
    third, stops = after("round", "round", "round"), tab.page.playback.record.trace.stops
    assert len(stops) == 3 and third == stops[2]
    assert after("previous_round", "previous_round") == stops[0]
    assert after("round", "round", "previous_round") == stops[1]
    assert after("toggle", "toggle") == after("round", "round", "pause") == stops[1]
    assert after("round") == stops[2]


def test_a_run_that_is_out_of_reach_is_paused_once(monkeypatch):
    monkeypatch.setattr(playback, "_FAIR_TRY_SECONDS", 0)
    monkeypatch.setattr(playback, "_PATIENCE_SECONDS", 0)
    state = (tab := Tab(RINGS).send("end")).block("state")
    assert (state["goOn"], tab.block("frame")["status"]) == ("end", None) and "present pace" in state["notice"]
    assert tab.send(state["goOn"]).block("frame")["status"] == "optimal" and not tab.block("state")["notice"]

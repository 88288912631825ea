"""The explorer keeps what it has found for as long as that is true, and no error for longer."""

from dataclasses import replace

import pytest
from headless import Tab

from lpdg_viz import Options, example
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.explore import Explorer, opening_of


def search(tab):
    return tab.block("state")["search"]


@pytest.fixture
def proved():
    """A run that toulbar2 proved at its fifth step, and that would never end by itself."""
    pytest.importorskip("pytoulbar2")
    tab = Tab("example=triangle&tighten=false&stopping=never&step=5").send("prove")
    assert search(tab)["proof"] == "optimal"
    return tab


def test_a_proof_outlasts_a_step_and_leaves_the_sentence_to_that_step(proved):
    assert search(proved.send("step", by=1)) == {"proof": "optimal", "isReached": True, "isOffered": True}
    assert "proved" in search(proved.send("step", by=-1))["text"]
    assert search(proved.send("step", by=-1)) == {"proof": "optimal", "isReached": False, "isOffered": False}


def test_a_proof_stays_on_show_during_play(proved):
    page = proved.page
    page.command({"do": "play"})
    while page.playback.position < 12:
        page.take_turn()
        page.announce()
        assert search(proved)["proof"] == "optimal"


def test_a_proof_outlasts_changes_that_keep_the_model_and_is_not_lent_to_another(proved):
    proved.set("option", "batch", 3)
    for action in ("undo", "redo"):
        assert search(proved.send(action))["proof"] == "optimal"
    assert "proof" not in search(proved.open("potts-grid").send("step", by=1))
    assert search(proved.send("undo"))["proof"] == "optimal"
    proved.set("option", "stopping", "patient").send("reset").send("end")
    assert proved.block("frame")["status"] == "relaxed" and "proved" in search(proved)["text"]


def test_our_own_certificate_replaces_the_proof(proved):
    proved.set("option", "stopping", "patient").set("option", "tighten", True).send("end")
    assert proved.block("frame")["status"] == "optimal" and search(proved) == {"isOffered": False}


def test_a_better_labelling_and_its_proof_come_back_together():
    pytest.importorskip("pytoulbar2")
    tab = Tab("example=deconv-rings&crop_width=6&crop_height=6&noise=0.3&decoder=independent&schedule=mplp&step=1")
    before = tab.block("frame")["best"]["energy"]
    assert tab.send("prove").block("frame")["best"]["energy"] < before
    assert "proof" not in search(tab.send("undo"))
    assert search(tab.send("redo"))["proof"] == search(tab.send("step", by=1))["proof"] == "optimal"


SQUARES = [0, 1, 20, 21], [2, 3, 22, 23]


def test_each_chosen_cluster_keeps_its_table_through_undo_and_redo():
    tab = Tab("example=potts-grid&step=3&sweeps_per_round=2")
    first, second = (tab.send("add", nodes=nodes).block("state")["trial"] for nodes in SQUARES)
    assert "chosen" in first and "chosen" in second and first != second
    actions = ["undo", "undo", "redo", "redo", "reset", "undo"]
    tables = [tab.send(action).block("state")["trial"] for action in actions]
    assert tables == [first, None, first, second, None, second]
    assert tab.send("select", nodes=SQUARES[0], against="best").block("state")["trial"] == first


def test_a_table_that_was_undone_before_it_was_measured_is_finished_after_redo():
    tab = Tab("example=triangle&step=1")
    tab.page.command({"do": "add", "nodes": [0, 1, 2]})
    assert tab.send("undo").block("state")["trial"] is None
    unbroken = Tab("example=triangle&step=1").send("add", nodes=[0, 1, 2]).block("state")["trial"]
    assert tab.send("redo").block("state")["trial"] == unbroken and unbroken["chosen"] > 0


def with_broken_score():
    problem, record = example("triangle"), RunRecord(Options(score=lambda _: 1 / 0))
    return Tab(page=Explorer(opening_of(Recipe.holding(problem), problem, record)))


def test_a_table_that_cannot_be_measured_is_not_promised():
    tab = with_broken_score().send("step", by=1).send("add", nodes=[0, 1, 2])
    assert "ZeroDivisionError" in tab.page.notice and tab.block("state")["trial"] is None


def test_a_scores_error_goes_when_a_program_replaces_the_score():
    page = with_broken_score().send("end").page
    assert "ZeroDivisionError" in page.notice
    page.retune("the change of options", replace(page.playback.options, score=lambda them: them.lpdg))
    page.playback.go_to(1000)
    page.settle()
    assert (page.notice, page.playback.run.solver.status) == ("", "optimal")

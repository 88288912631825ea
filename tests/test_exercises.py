"""With the default settings, each exercise in docs/teaching.md shows what it means to teach."""

import itertools
import re

import numpy as np
import pytest
from driving import ROOT
from headless import Tab

from lpdg_viz import example
from lpdg_viz.experiments import race
from lpdg_viz.history.packing import decode_gaps, unpack
from lpdg_viz.workspace.compare import Comparison

pytestmark = pytest.mark.slow


def arrays(tab):
    return unpack(tab.page.blocks["frame"])[1]


def raced(source, monkeypatch, **setup):
    """The last state of a race in which each step counts as 10 ms, so that the machine's speed plays no part."""
    monkeypatch.setattr(race, "clock", itertools.count(step=0.01).__next__)
    tab = Tab(page=Comparison()).open(source)
    for name, value in setup.items():
        tab.set("setup", name, value)
    state = tab.send("start").block("state")
    return state, {lane["name"]: lane for lane in state["lanes"]}


def test_every_exercise_has_a_test():
    text = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8").partition("## Exercises")[2]
    assert re.findall(r"^(\d+)\. ", text, re.MULTILINE) == re.findall(r"test_exercise_(\d+)", " ".join(globals()))


def test_exercise_1_the_triangles_local_gaps_sum_to_its_gap():
    tab = Tab("example=triangle").send("round")
    frame, mrf = tab.block("frame"), example("triangle").mrf
    assert min(map(mrf.energy, itertools.product((0, 1), repeat=3))) == frame["best"]["energy"] == 5
    assert frame["bound"] == pytest.approx(3, abs=1e-3)
    for against in ("best", "decoded"):
        regions = ([0], [1], [2], [0, 1], [0, 2], [1, 2])
        found = [tab.send("select", nodes=nodes, against=against).block("inspection") for nodes in regions]
        assert sum(each["equation"]["gap"] for each in found) == pytest.approx(
            frame[against]["energy"] - frame["bound"]
        )


def test_exercise_2_a_labelling_is_nearly_right_long_before_it_is_certified():
    tab = Tab("example=deconv-text").send("round")
    first, early = tab.block("frame"), arrays(tab)
    optimum = arrays(tab.send("end"))["best.labels"]
    best, decoded = (np.mean(early[f"{name}.labels"] != optimum) for name in ("best", "decoded"))
    assert tab.block("frame")["status"] == "optimal" and first["gap"] > 100
    assert best < 0.01 and decoded > 0.05


def test_exercise_3_sontags_score_is_a_bound_on_the_gain_and_lpdg_is_not():
    def added(nodes):
        scores = tab.send("select", nodes=nodes, against="decoded").block("inspection")
        trial = tab.send("add", nodes=nodes).block("state")["trial"]
        tab.send("undo")
        return scores["lpdg"], scores["sontag"], trial["chosen"], trial["sweeps_alone"]

    tab = Tab("example=deconv-text").send("round")
    candidates, scores = arrays(tab)["candidates.nodes"].reshape(-1, 3).tolist(), arrays(tab)["candidates.sontag"]
    lpdg, sontag, gain, alone = added(candidates[0])
    assert sontag <= gain < lpdg / 10
    lpdg, sontag, gain, alone = added(candidates[scores.argmax()])
    assert alone + 0.1 < sontag <= gain
    assert added([0, 1, example("deconv-text").mrf.shape[1]]) == pytest.approx((0, 0, alone, alone), abs=1e-3)


def test_exercise_4_few_squares_have_a_gap_so_random_is_hopeless(monkeypatch):
    frame = Tab("example=motorcycle").send("round").block("frame")
    assert 0 < frame["looseCount"] < 0.01 * frame["openCount"]
    state, lanes = raced("motorcycle", monkeypatch)
    assert [name for name, lane in lanes.items() if not lane["has_gained"]] == ["random"]
    assert state["verdict"].startswith("Won by lpdg, with a proof") and "“Stalled” means" in state["text"]


def test_exercise_5_another_family_closes_what_triplets_leave():
    tab = Tab("example=deconv-text&problem_seed=24").send("end")
    assert tab.block("frame")["status"] != "optimal" and decode_gaps(arrays(tab)["best.share"]).max() > 0.01
    assert tab.set("option", "family", "auto").send("end").block("frame")["status"] == "optimal"


def test_exercise_6_the_model_is_at_fault_for_the_optimums_errors():
    frame, problem = Tab("example=motorcycle").send("end").block("frame"), example("motorcycle")
    assert frame["status"] == "optimal" and frame["best"]["errorPercent"] > 5
    truth = np.nan_to_num(problem.truth).round().clip(0, problem.mrf.label_counts[0] - 1).astype(int)
    assert problem.mrf.energy(truth) > frame["best"]["energy"]


def test_exercise_7_the_lps_bound_on_a_sum_of_squares_is_negative(monkeypatch):
    _, lanes = raced("deconv-wide", monkeypatch, experiment="relaxations", relaxation_seconds=2)
    assert lanes["LP with clusters"]["bound"] < 0 < lanes["Semidefinite"]["bound"]

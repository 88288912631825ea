"""The Compare page with no browser, and how long work shares the cores."""

import itertools
import threading
import time
from unittest.mock import Mock

import pytest
from headless import Tab

from lpdg_viz import Options, Solver, example, sweep_parameter
from lpdg_viz.errors import InputError
from lpdg_viz.experiments import parameters, race
from lpdg_viz.exports import EXPORTS
from lpdg_viz.slices import between_slices
from lpdg_viz.workspace import workspace
from lpdg_viz.workspace.compare import Comparison
from lpdg_viz.workspace.worker import Turns


def compare(source="triangle", **setup):
    tab = Tab(page=Comparison()).open(source)
    for name, value in setup.items():
        tab.set("setup", name, value)
    return tab


def test_identical_runs_tie_and_a_races_table_follows_the_timeline():
    tab = compare()
    assert "'auto'" not in str(tab.items("items")) and "race.csv" not in str(tab.items("items"))
    with pytest.raises(InputError, match="no race"):
        tab.page.csv()
    state = tab.send("start").block("state")
    assert state["verdict"].startswith("A tie: all have a proof") and all(lane["gap"] < 1e-4 for lane in state["lanes"])
    state = tab.send("seek", step=0).block("state")
    assert {(lane["bound"], lane["gap"], lane["seconds"]) for lane in state["lanes"]} == {(3, 2, 0)}
    assert state["verdict"].startswith("Level")


def test_of_lanes_with_the_same_steps_only_a_slower_search_loses():
    lanes = (running := compare().send("start").page.shown.race).lanes
    for lane in lanes.values():
        lane.search_seconds = 0.5
    lanes["lpdg"].passing_seconds, lanes["hybrid"].search_seconds, lanes["sontag"].search_seconds = 9, 0.52, 0.6
    assert race.verdict(running.standings()).startswith("A tie between crisp-sontag, lpdg, hybrid and random, with")


@pytest.mark.slow
@pytest.mark.parametrize("source", ["coffee", "junction", "potts-grid", "deconv-blobs"])
def test_by_default_lpdg_gets_further_than_chance(source, monkeypatch):
    monkeypatch.setattr(race, "clock", itertools.count(step=0.01).__next__)
    bounds = {lane["name"]: lane["bound"] for lane in compare(source).send("start").block("state")["lanes"]}
    assert min(bounds["lpdg"], bounds["hybrid"]) > bounds["random"] + 0.01


def test_a_race_says_when_there_is_no_gap_to_close():
    assert compare("layers").send("start").block("state")["verdict"].startswith("Nothing to race")


def test_without_a_proof_the_highest_bound_leads():
    start = race.relaxed(example("deconv-text").mrf, options := Options.paper())
    running = race.Race(start, {name: race.all_scores(options)[name] for name in ("random", "sontag")}, float("inf"))
    for _ in range(3):
        running.advance()
    assert race.verdict(running.standings()) == "Ahead: sontag, with the highest bound."


def test_a_result_names_its_own_problem():
    tab = compare().send("start")
    for source, is_another in (("k30", True), ("triangle", False)):
        state = tab.open(source).block("state")
        assert (state["problem"], state["isOfAnother"]) == (example("triangle").title, is_another)


def test_k_below_the_batch_is_never_raised_in_silence():
    tab = compare("deconv-text", experiment="sweep", parameter="top_k", values="10, 30, 100").send("start")
    assert "set Batch to 10" in tab.page.notice and not tab.page.results
    tab = compare(experiment="sweep", values="1, 5000", seeds=1).send("start")
    assert "raises K" in tab.block("state")["text"]
    with pytest.warns(UserWarning, match="every K up to 100 gives the same run"):
        list(sweep_parameter(lambda _: example("triangle").mrf, "top_k", [10, 30], [0]))


def test_a_parameter_sweep_solves_one_relaxation_for_each_seed_and_charges_no_run_for_it(monkeypatch):
    monkeypatch.setattr(parameters, "relax", relax := Mock(wraps=race.relax))
    monkeypatch.setattr(race, "clock", itertools.count(step=0.1).__next__)  # so each run has ten steps
    runs = compare("deconv-text", experiment="sweep", values="5, 10, 20", seeds=2).send("start").block("state")["runs"]
    assert (
        relax.call_count == 2
        and [(run["clusters"], run["sweeps"] < 10) for run in runs] == [(5, True), (10, True), (20, True)] * 2
    )


def test_a_cancelled_sweep_says_how_much_of_it_ran():
    page = compare(experiment="sweep", values="1, 2", seeds=3).page
    page.is_interrupted = lambda: True
    page.command({"do": "start"})
    while len(page.shown.report["runs"]) < 3:
        page.take_turn()
    page.command({"do": "cancel"})
    assert page.shown.report["text"] == "Cancelled after 3 of 6 runs."


def test_a_parameter_sweep_says_when_no_run_got_to_a_cluster(monkeypatch):
    monkeypatch.setattr(race, "clock", itertools.count().__next__)
    text = compare(experiment="sweep", values="1, 2", seeds=1).send("start").block("state")["text"]
    assert "2 ran out of time" in text and "None added a cluster" in text


def test_a_parameter_sweep_goes_step_by_step_on_its_own_thread_through_any_command(monkeypatch):
    steps, advance = [], Solver.advance
    monkeypatch.setattr(Solver, "advance", lambda self: (steps.append(threading.current_thread()), advance(self)))
    page = compare(experiment="sweep", values="1, 2", seeds=1).send("start").page
    unbroken, page.is_interrupted = len(steps), lambda: True
    steps.clear()
    page.command({"do": "start"})
    for turn in range(unbroken + 5):
        if page.due() is not None:
            page.take_turn()
            page.command({"do": "arrive"})
        assert len(steps) <= turn + 1
    assert page.due() is None and steps == [threading.current_thread()] * unbroken


def test_a_parameter_sweep_is_charged_cpu_time(monkeypatch):
    def statuses(limit):
        rows = sweep_parameter(lambda _: example("triangle").mrf, "batch", [1], [0], time_limit=limit)
        return [row["status"] for row in rows]

    assert statuses(0) == ["time_limit"]
    monkeypatch.setattr(race.sys, "platform", "linux")
    monkeypatch.setattr(time, "perf_counter", itertools.count(step=1000).__next__)
    assert statuses(100) == ["optimal"]


@pytest.mark.slow
def test_a_movie_breathes_for_each_frame():
    request, breaths = Tab("example=triangle").send("end").page.export_request(), []
    with between_slices(lambda: breaths.append(None)):
        EXPORTS["figure.gif"].make(request)
    assert len(breaths) > 2 * request.run.head


def test_a_figure_that_waits_for_another_holds_no_core(monkeypatch):
    drawing, may_end = threading.Semaphore(0), threading.Event()
    slow = EXPORTS["figure.png"]._replace(make=lambda _: (drawing.release(), may_end.wait(30)))
    monkeypatch.setitem(EXPORTS, "figure.png", slow)
    monkeypatch.setattr(workspace, "TURNS", turns := Turns(2))
    visitor = workspace.Workspace()
    visitor.explore.page = Tab("example=triangle").page
    exports = [threading.Thread(target=visitor.export, args=["figure.png"]) for _ in range(2)]
    for export in exports:
        export.start()
    try:
        assert drawing.acquire(timeout=30) and not drawing.acquire(timeout=0.3)
        assert turns.is_up(threading.Event())
    finally:
        may_end.set()
        for export in exports:
            export.join()
        visitor.close()

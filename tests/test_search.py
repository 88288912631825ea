"""Proofs by toulbar2, against brute force in exact fractions."""

import itertools
import subprocess
import sys
import threading
import time
from fractions import Fraction
from functools import partial

import numpy as np
import psutil
import pytest
from driving import ROOT
from headless import Tab
from oracles import Plain, random_model, random_on_matrix

from lpdg_viz import MRF, InputWarning, Options, example, open_run, record, solve, write_uai
from lpdg_viz.cli import main
from lpdg_viz.exports import EXPORTS
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.run import Run
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.running.toulbar2 import background, beside, child, process, rounding
from lpdg_viz.running.toulbar2.finding import Finding, search
from lpdg_viz.scripting.proving import with_better_labelling
from lpdg_viz.scripting.recorded import RecordedRun
from lpdg_viz.workspace import proving
from lpdg_viz.workspace.explore import Explorer, opening_of
from lpdg_viz.workspace.worker import Worker

pytest.importorskip("pytoulbar2")
LOOSE = Options.paper(tighten=False)  # leaves a gap, and a poor labelling


def glass(spins, seed=0):
    random, pairs = np.random.default_rng(seed), list(itertools.combinations(range(spins), 2))
    return MRF.from_edges(random.normal(0, 0.1, (spins, 2)), pairs, random.normal(size=len(pairs)))


def varied(seed):
    """Tiny or large costs, an offset, or huge costs as constraints."""
    plain = random_model(seed, 5, (1, 3), forbidden=0.15 * (seed % 2))
    kinds = (1, 0, np.inf), (1e-9, 0, 1e12), (1e7, 0, np.inf), (1, 1e12, 1e30), (1e-3, -5, 1e9)
    scale, offset, wall = kinds[seed % 5]
    tables = [(scope, np.where(table < np.inf, scale * table, wall)) for scope, table in plain.tables()]
    return Plain(plain.counts, [*tables, ((), offset)])


def exact_energy(mrf, labelling):
    costs = mrf.costs(np.array(labelling))
    return sum(map(Fraction, costs)) if costs.max() < np.inf and mrf.constant < np.inf else np.inf


def words_of(each):
    """Nothing, once it has ended."""
    try:
        return each.cmdline()
    except psutil.Error:
        return []


def searchers():
    children = psutil.Process().children(recursive=True)
    return [each for each in children if child.__file__ in words_of(each)]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return answer


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_the_search_agrees_with_brute_force(seed):
    plain = varied(seed) if seed < 20 else random_on_matrix(seed, 5) if seed % 2 else random_model(seed, 5, (2, 3))
    mrf = plain.mrf()
    least = min(exact_energy(mrf, labelling) for labelling in np.ndindex(*plain.counts))
    finding = search(mrf, np.zeros(5, np.int64), 60, lambda _: False)
    if least == np.inf:
        assert finding.outcome == "infeasible"
    elif finding.outcome == "coarse":  # only where even the optimum pays for a wall
        assert least - sum(map(Fraction, mrf.least_costs)) > 1e8
    else:
        assert finding.outcome == "optimal" and finding.energy == mrf.energy(finding.labelling)
        assert (
            exact_energy(mrf, finding.labelling) - least
            <= finding.gap
            <= (1e-12 if seed % 5 == 1 and seed < 20 else 1e-4)
        )


def test_costs_that_span_too_many_digits_prove_nothing():
    pairs = itertools.combinations(range(3), 2)
    mrf = MRF.from_factors([2] * 3, [((0,), [0, 0.3]), *((pair, 1e15 * np.eye(2)) for pair in pairs)])
    result = solve(mrf, LOOSE, prove=True)
    assert (result.status, result.proof) == ("relaxed", None) and "digits" in result.search
    assert result.lower_bound == solve(mrf, LOOSE).lower_bound


def test_infeasible_where_the_relaxation_is_not():
    pairs = itertools.combinations(range(4), 2)
    mrf = MRF.from_factors([3] * 4, [(pair, np.where(np.eye(3), np.inf, 1.0)) for pair in pairs])
    result = solve(mrf, LOOSE, prove=True)
    assert (result.status, result.proof, result.lower_bound) == ("infeasible", "search", np.inf)


def test_solve_names_the_proof_and_prints_nothing(capfd):
    plain = Plain([2] * 8, [(pair, np.eye(2) * (1 + sum(pair) / 7)) for pair in itertools.combinations(range(8), 2)])
    result = solve(plain.mrf(), LOOSE, prove=True)
    assert (result.status, result.proof) == ("optimal", "search") and 0 <= result.gap <= 1e-4
    assert result.energy == pytest.approx(plain.optimum()) == plain.energy(result.labelling)
    assert capfd.readouterr() == ("", "")
    own = solve(example("triangle"), prove=True)
    assert (own.status, own.search) == ("optimal", None) and own.proof != "search"
    assert solve(plain.mrf(), LOOSE, callback=lambda _: True, prove=True).search is None


@pytest.mark.parametrize("flags", [["--no-tighten"], ["--stop-at-step", 3]])
def test_files_get_the_labelling_but_not_the_proof(lpdg, capsys, tmp_path, flags):
    write_uai(mrf := glass(14), model := tmp_path / "glass.uai.LG")
    saving = ["--save-run", saved := tmp_path / "run.lpdg", "--save-labelling", tmp_path / "best.npy"]
    alone, result = (lpdg("solve", model, "--paper", *flags, *more) for more in ([], ["--prove", *saving]))
    assert (result["status"], result["proof"]) == ("optimal", "search") and result["energy"] < alone["energy"]
    assert mrf.energy(np.load(tmp_path / "best.npy")) == pytest.approx(result["energy"])
    again = lpdg("replay", saved)
    assert (again["status"], again["proof"], again["search"]) == (alone["status"], None, None)
    assert (again["energy"], again["lower_bound"]) == (result["energy"], pytest.approx(alone["lower_bound"]))
    assert main(["replay", str(saved), "--prove"]) == 0
    report = capsys.readouterr().out
    assert "Proved optimal by toulbar2" in report and "cannot repeat" in report and "Certified" not in report


@pytest.mark.slow
def test_a_better_labelling_is_kept_without_a_proof(tmp_path):
    run = record(mrf := glass(70), Options.paper(stopping="never", tighten=False), time_limit=1.5, prove=True)
    assert (run.result.status, run.result.proof) == ("time_limit", None) and "better labelling but" in run.result.search
    assert run.result.energy == mrf.energy(run.result.labelling) < run.frame(-2).energy
    run.save(tmp_path / "run.lpdg")
    again = open_run(tmp_path / "run.lpdg").result
    assert (again.status, again.energy) == ("time_limit", run.result.energy) and not searchers()


@pytest.fixture(params=["solve", "callback", "record", "command", "command with history"])
def side_by_side(request, monkeypatch, lpdg, tmp_path):
    """Each way to ask for a proof, with no head start and no time limit."""
    monkeypatch.setattr(beside, "_HEAD_START_SECONDS_IF_UNLIMITED", 0)

    def run(mrf, stopping=Options.stopping):
        options, limits = Options(stopping=stopping), {"time_limit": np.inf, "prove": True}
        if request.param == "record":
            return record(mrf, options, **limits).result.to_json()
        if request.param in ("solve", "callback"):
            callback = (lambda _: False) if request.param == "callback" else None
            return solve(mrf, options, callback=callback, **limits).to_json()
        write_uai(mrf, model := tmp_path / "model.uai.LG")
        saving = ["--save-run", tmp_path / "run.lpdg"] if "history" in request.param else []
        return lpdg("solve", model, "--prove", "--time-limit", "inf", "--stopping", stopping, *saving)

    return run


@pytest.mark.parametrize("outcome", ["interrupted", "failed", "optimal"])
def test_the_pursuit_goes_on_to_its_own_proof(monkeypatch, side_by_side, outcome):
    """Beside a search that never ends, that fails at once, or that has a proof only as it is stopped."""
    ended = []

    def stand_in(mrf, labelling, seconds, watch):
        wait_until(lambda: outcome == "failed" or watch(np.inf))
        ended.append(outcome)
        return Finding(labelling, mrf.energy(labelling), outcome, gap=0.0)

    monkeypatch.setattr(background, "search", stand_in)
    alone, result = solve(glass(12)), side_by_side(glass(12))
    assert (result["status"], result["proof"], result["search"]) == ("optimal", alone.proof, None)
    assert result["energy"] == pytest.approx(alone.energy) and ended == [outcome]


@pytest.mark.slow
def test_a_proof_by_search_ends_a_pursuit_that_would_never_stop(side_by_side):
    result = side_by_side(glass(12), "never")
    assert result["status"] == "optimal" and result["energy"] == pytest.approx(solve(glass(12)).energy)
    assert not searchers()


def test_a_labelling_that_the_pursuit_has_overtaken_is_not_taken(monkeypatch):
    monkeypatch.setattr(beside, "_HEAD_START", 0)
    monkeypatch.setattr(background, "search", lambda mrf, first, *_: Finding(first, mrf.energy(first), is_better=True))
    alone, result = solve(glass(14), LOOSE), record(glass(14), LOOSE, prove=True).result
    assert result.energy == alone.energy < result.trace[0][2] and "no better labelling" in result.search


@pytest.mark.slow
@pytest.mark.parametrize("is_stopped", [False, True])
@pytest.mark.parametrize("method", ["semidefinite", "elimination"])
def test_other_methods_take_the_labelling_and_go_on_from_a_file(lpdg, tmp_path, method, is_stopped):
    asked = {"relaxation": method} if method == "semidefinite" else {"relaxation": "local", "elimination": "eager"}
    problem, options = Problem("Glass", mrf := glass(18)), Options(**asked, decoder="independent")
    best, run, taken = solve(mrf, LOOSE, prove=True), Run(mrf, options, partial(packed_frame_of, problem)), 0
    while not run.has_ended and taken < 4:
        run.advance()
        scheduler = run.solver.inspect().scheduler()
        if method not in (scheduler.latest, scheduler.upcoming) or run.solver.energy < best.energy + 1e-9:
            continue
        twin, taken = run.fork(), taken + 1
        if is_stopped:
            twin.stop("time_limit")
        better = RecordedRun(problem, with_better_labelling(problem, twin, best.labelling), View())
        better.save(saved := tmp_path / "run.lpdg")
        for result in (better.result, open_run(saved).result):
            assert mrf.energy(result.labelling) == pytest.approx(result.energy) == best.energy
            assert run.solver.lower_bound - 1e-6 <= result.lower_bound <= best.energy + 1e-9
        again = lpdg("replay", saved, "--continue")
        assert (again["status"], again["energy"]) == ("optimal", pytest.approx(best.energy))
    assert taken


def test_a_crash_proves_nothing():
    def crash(_):
        for each in searchers():
            if "search" in words_of(each):
                each.kill()

    finding = search(glass(70), np.zeros(70, np.int64), 60, crash)
    assert finding.outcome == "failed" and not searchers()


@pytest.mark.slow
def test_no_process_outlives_a_script_that_is_killed(tmp_path):
    write_uai(glass(70), model := tmp_path / "glass.uai.LG")
    code = "from lpdg_viz import *; import sys; solve(read_uai(sys.argv[1]), Options.paper(tighten=False), prove=True)"
    with subprocess.Popen([sys.executable, "-c", code, model], cwd=ROOT) as script:
        both = wait_until(lambda: len(found := searchers()) == 2 and found)
        script.kill()
    wait_until(lambda: not any(map(words_of, both)))


def test_without_the_extra_one_line_says_how_to_get_it(monkeypatch, lpdg):
    monkeypatch.setattr(process, "find_spec", lambda _: None)
    result = lpdg("example", "triangle", "--prove")
    assert result["status"] == "optimal" and '".[exact]"' in result["warnings"][0]
    with pytest.warns(InputWarning, match="exact"):
        assert solve(glass(6), LOOSE, prove=True).status == "relaxed"
    with pytest.warns(InputWarning, match="exact"):
        assert record(example("triangle"), prove=True).result.status == "optimal"
    assert '".[exact]"' in loose_tab(6).send("prove").errors()[0]


def test_a_model_that_is_too_large_is_left_to_the_pursuit(monkeypatch):
    monkeypatch.setattr(rounding, "_MOST_ENTRIES", 10)
    with pytest.warns(InputWarning, match="too large"):
        result = solve(glass(6), LOOSE, prove=True)
    assert result.status == "relaxed" and "72 table entries" in result.search
    assert "too large" in loose_tab(6).send("prove").errors()[0]


def loose_tab(spins):
    problem = Problem("Glass", glass(spins))
    return Tab(page=Explorer(opening_of(Recipe.holding(problem), problem, RunRecord(LOOSE)))).send("end")


def test_the_explorers_proof_is_shown_only_with_the_labelling_that_it_proved():
    tab = loose_tab(14)
    before, head = tab.block("frame")["best"]["energy"], tab.block("state")["head"]
    assert tab.block("state")["search"] == {"isOffered": True}
    assert tab.send("prove").block("state")["search"]["proof"] == "optimal"
    best = tab.block("frame")["best"]["energy"]
    assert best == pytest.approx(solve(glass(14), LOOSE, prove=True).energy) and best < before
    saved = File("run.lpdg", EXPORTS["run.lpdg"].make(tab.page.export_request()))
    assert tab.send("step", by=-1).block("state")["search"] == {"isOffered": False}
    assert tab.send("seek", step=head).block("state")["search"]["proof"] == "optimal"
    assert tab.block("frame")["best"]["energy"] == best
    assert tab.send("undo").block("state")["search"] == {"isOffered": True}
    assert tab.block("frame")["best"]["energy"] == before
    assert tab.send("prove").set("option", "tighten", True).block("state")["search"]["proof"] == "optimal"
    assert tab.send("step", by=1).block("frame")["best"]["energy"] == best
    frame = tab.open("saved").upload("run", saved).block("frame")
    assert (frame["status"], frame["best"]["energy"]) == ("relaxed", best) and not tab.errors()
    assert tab.block("state")["search"] == {"isOffered": True}


def test_visitors_wait_in_line_and_their_searches_end_with_them(monkeypatch):
    monkeypatch.setattr(proving, "PLACES", threading.Semaphore(1))
    first, second = loose_tab(70), loose_tab(70)
    worker = Worker(first.page)
    worker.ask(first.page.command, {"do": "prove"})
    wait_until(searchers)
    second.page.command({"do": "prove"})
    second.page.announce()
    assert second.block("state")["search"]["text"].startswith("Waiting")
    assert second.send("cancel").block("state")["search"] == {"isOffered": True}
    second.page.command({"do": "prove"})
    worker.close()
    wait_until(lambda: second.page.announce() or "searching" in second.block("state")["search"]["text"])
    assert "text" not in second.send("reset").block("state")["search"]
    assert proving.PLACES.acquire(timeout=30) and not searchers()

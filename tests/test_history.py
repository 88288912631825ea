"""Rewinding, branching and steering a run."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from oracles import random_grid, random_model
from twins import Twin

from lpdg_viz import InputError, Options, Problem, Solver, example
from lpdg_viz.figures.inspection import Inspection
from lpdg_viz.figures.payloads import packed_frame_of, partial_frame_of, without_unseen
from lpdg_viz.figures.view import View
from lpdg_viz.history.packing import decode_gaps, encode_gaps, pack, unpack
from lpdg_viz.history.run import Run
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.solver.inspect import GapCache

OPTIONS = Options(batch=2, sweeps_per_round=4, first_sweeps=20, stopping="never")


def start(budget=2**28):
    problem = Problem("grid", random_grid(0, 12, 12, 4).mrf())
    return Run(problem.mrf, OPTIONS, partial(packed_frame_of, problem), budget)


def fingerprint(run):
    """Every bit of a frame, exact and compact."""
    frame = run.solver.frame()
    arrays = [frame.labelling, frame.decoded, *vars(frame.gaps).values(), *vars(frame.decoded_gaps).values()]
    arrays += [frame.clusters.nodes.nodes, frame.candidates.lpdg, frame.candidates.sontag]
    return frame.lower_bound, frame.energy, [array.tobytes() for array in arrays], run._pack_frame(run)


@pytest.mark.parametrize("budget", [2**28, 200_000], ids=["from-checkpoints", "from-the-start"])
def test_replay_is_bit_identical_across_changes_and_manual_clusters(budget, monkeypatch):
    monkeypatch.setattr("lpdg_viz.history.run._BYTES_PER_SECOND", np.inf)
    run, seen = start(budget), []
    changes = {
        10: {"schedule": "mplp"},
        33: {"score": "random", "seed": 4},
        60: {"family": "cycles", "decoder": "independent"},
        80: {"family": "patches", "max_states": 300, "score_against": "current"},
        121: {},
    }
    for step in range(150):
        seen.append(fingerprint(run))
        run.packed_frame()
        if step in changes:
            run.retune(step, replace(OPTIONS, **changes[step]))
        if step in (15, 33):
            run.add_cluster([step, step + 1, step + 12, step + 13])
        run.advance()
        assert run.nbytes <= budget
    assert bool(run.checkpoints.steps) == (budget > 10**6)
    for step in [149, 0, 34, 16, 80, 81, 79, 33, 120, 41, 149]:
        run.seek(step)
        assert fingerprint(run) == seen[step]
    assert (run.head, run.branches) == (150, [])


def test_a_change_in_the_past_branches_and_keeps_the_old_curve():
    run, straight = start(), start()
    run.seek(100)
    old_bound = run.solver.lower_bound
    for each in (run, straight):
        each.seek(30)
        each.retune(30, replace(OPTIONS, batch=9))
        each.seek(100)
    assert fingerprint(run) == fingerprint(straight)
    timeless = [name for name in run.trace.rows.dtype.names if name != "seconds"]
    assert (run.trace.rows[timeless] == straight.trace.rows[timeless]).all()
    assert run.branches[0][1, -1] == old_bound != run.solver.lower_bound


def test_a_change_reopens_a_run_that_ended_and_replays():
    problem = example("triangle")
    run = Run(problem.mrf, Options(tighten=False), partial(packed_frame_of, problem))
    run.seek(1000)
    ended = run.step
    run.retune(ended, Options())
    for _ in range(2):
        run.seek(0)
        run.seek(1000)
        assert run.solver.status == "optimal" and run.step == run.head > ended


def test_a_passing_frame_holds_the_same_values_as_the_whole_one():
    problem = example("motorcycle", scale=0.1)
    run = Run(problem.mrf, Options(), partial(packed_frame_of, problem))
    run.seek(5)
    header, whole = unpack(run.packed_frame())
    assert header.pop("decoded") and whole["best.share"].any()
    truth = problem.truth_labelling(run.solver.frame().labelling)
    assert (whole["truth.share"] == encode_gaps(run.solver.gaps(truth).per_pixel)).all()
    layers = dict.fromkeys(["share", "errors", "candidates"], 1.0)
    about, sketch = unpack(partial_frame_of(problem, run, View(layers, "best")))
    assert not about.pop("isUnranked")
    abridged = unpack(without_unseen(run.packed_frame(), layers, "best"))[1]
    assert about == header and sketch.keys() == abridged.keys() and "best.errors" in sketch
    assert all((array == whole[name]).all() for part in (sketch, abridged) for name, array in part.items())
    about, sketch = unpack(partial_frame_of(problem, run, View(None, "decoded")))
    assert about["isUnranked"] and (sketch["decoded.share"] == whole["decoded.share"]).all()
    assert partial_frame_of(problem, run, View({"doubt": 1}, "best")) is None
    assert {"margin", "decoded.share"} <= unpack(without_unseen(run.packed_frame(), ["doubt"], "decoded"))[1].keys()


def test_a_glance_that_follows_the_focus_sees_the_same_gaps_as_a_fresh_look():
    solver, gap_cache, focused = Solver(example("motorcycle", scale=0.25), Options(elimination="never")), GapCache(), 0
    while solver.status is None:
        solver.advance()
        followed, fresh = (solver.inspect().frame(False, False, each).gaps for each in (gap_cache, None))
        for name, gaps in vars(fresh).items():
            np.testing.assert_allclose(getattr(followed, name), gaps, atol=1e-9)
        focused += not solver._state.sweeper.is_everywhere
    assert focused > 10


def test_no_checkpoint_is_kept_that_takes_longer_to_copy_than_to_replay(monkeypatch):
    monkeypatch.setattr("lpdg_viz.history.run._BYTES_PER_SECOND", 1e-9)
    run = start()
    run.seek(45)
    seen = fingerprint(run)
    run.seek(90), run.seek(45)
    assert run.checkpoints.steps == [90] and fingerprint(run) == seen


def test_a_full_shelf_stays_spread_over_the_run():
    shelf = StepStore(budget=500, most=1000)
    for step in range(5000):
        shelf.put(step, step, 10)
    assert (shelf.nbytes, shelf.steps[0], shelf.steps[-1]) == (500, 0, 4999)
    assert np.diff(shelf.steps).max() < 250


def test_compact_gaps_keep_three_digits_zero_and_infinity():
    gaps = np.concatenate([[0, np.inf], np.zeros(500), np.logspace(-8, 9, 50)])
    header, arrays = unpack(pack({"step": 1}, {"gaps": encode_gaps(gaps), "dense": np.arange(3.0)}))
    assert (header, arrays["dense"].tolist()) == ({"step": 1}, [0, 1, 2])
    assert decode_gaps(arrays["gaps"]) == pytest.approx(gaps, rel=6e-4)


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([0, 1], "needs 3 to 64 nodes"),
        ([0, 1, 2], "no cycle"),
        ([0, 1, 12, 13, 100], "not connected"),
        ([row * 12 + column for row in range(3) for column in range(3)], "2.62e\\+05 joint states"),
        ([5, 6, 17, 18], "already ties"),
        ([0, 1, 144], "from 0 to 143"),
        ([0, 1, "2"], "whole numbers"),
    ],
)
def test_an_impossible_cluster_is_refused_with_the_reason(nodes, reason):
    solver = start().solver
    solver.add_cluster([18, 5, 17, 6])
    with pytest.raises(InputError, match=reason):
        solver.add_cluster(nodes)
    assert (solver.frame().step, list(solver.frame().clusters.nodes)) == (1, [(5, 6, 18, 17)])


@pytest.mark.parametrize("seed", range(3))
def test_the_inspection_of_every_region_matches_its_full_table(seed):
    solver = Solver(random_model(seed).mrf(), replace(OPTIONS, first_sweeps=2, family="cycles"))
    for _ in range(12):
        frame = solver.step()
    twin = Twin(solver._state.relaxation)
    latest = {scope: region for region, scope in twin.scopes.items()}
    for scope, region in latest.items():
        header, arrays = Inspection(solver, "decoded").of(scope)
        expected = twin.value(region, frame.decoded), twin.tables[region].min(), twin.gap(region, frame.decoded)
        assert list(header["equation"].values()) == pytest.approx(expected, abs=1e-9)
        assert arrays["reparameterised"].min() == pytest.approx(twin.tables[region].min(), abs=1e-9)
        if len(scope) > 2:
            assert header["sontag"] == pytest.approx(twin.sontag(twin.children[region]), abs=1e-9)

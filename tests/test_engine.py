import json
import os
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from driving import ROOT
from oracles import random_grid, random_model, random_on_matrix

from lpdg_viz import InputError, Options, Solver, example, register_family, register_score, solve
from lpdg_viz.cli import main
from lpdg_viz.experiments.race import Race, all_scores, relaxed
from lpdg_viz.history.run import Run
from lpdg_viz.solver.strategies import families, scores


@pytest.fixture
def registries():
    yield
    for registry in (scores.SCORES, scores.SCORE_LABELS, families.FAMILIES, families.FAMILY_LABELS):
        registry.pop("mine", None)


def test_a_registered_score_is_valid_in_options_menus_flags_and_races(registries, capsys):
    seen = []

    def widest(candidates):
        assert (candidates.sontag <= candidates.lpdg + 1e-9).all()
        assert candidates.lpdg.max() <= candidates.gaps.total + 1e-9
        seen.append(len(candidates.beliefs(0)))
        return candidates.lpdg / [len(nodes) for nodes in candidates.nodes]

    with pytest.raises(InputError, match="score must be one of"):
        Options(score="mine")
    register_score("mine", widest, "Widest")
    assert Options.specs()["score"].choices["mine"] == "Widest"
    main(["example", "triangle", "--score", "mine", "--json"])
    assert (json.loads(capsys.readouterr().out)["status"], set(seen)) == ("optimal", {2})
    race = Race(relaxed(example("triangle").mrf, Options.paper()), all_scores(Options.paper()), np.inf)
    while not race.has_ended:
        race.advance()
    assert race.lanes["mine"].result().status == "optimal"


def test_a_score_and_a_family_of_ones_own_can_retrace_the_built_in_ones(registries):
    register_score("mine", lambda candidates: candidates.lpdg)
    register_family("mine", lambda now: combinations(range(now.mrf.node_count), 3))
    mrf = example("k30").mrf
    mine, built_in = (
        solve(mrf, Options(score=score, family=family, batch=3), callback=lambda solver: solver.inspect().rounds == 5)
        for score, family in [("mine", "mine"), ("lpdg", "triplets")]
    )
    assert mine.clusters > 3
    assert [row[1:] for row in mine.trace] == [row[1:] for row in built_in.trace]


def test_the_inspector_follows_the_solver_and_cannot_change_it():
    solver = Solver(example("potts-grid").mrf)
    view = solver.inspect()
    for frame in solver.steps():
        assert (view.step, view.phase, view.sweeps, view.rounds) == (
            frame.step,
            frame.phase,
            frame.sweeps,
            frame.rounds,
        )
        assert (view.cluster_count, view.gap) == (len(frame.clusters), pytest.approx(frame.gap, abs=1e-6))
        view.labelling()[:] = 0
        assert (solver.frame().labelling == frame.labelling).all()
    assert [view.edge_index(second, first) for first, second in frame.edges] == list(range(len(frame.edges)))


def test_a_copy_of_the_past_stays_as_it_was():
    run = Run(example("potts-grid").mrf, Options(), lambda run: bytes(run.step))
    run.seek(8)
    picture, kept = run.packed_frame(), run.record.copy()
    run.retune(3, Options(batch=2))
    run.seek(12)
    assert (len(kept.trace), kept.events, kept.branches) == (9, {}, [])
    assert kept.frames[8] is picture


def small_runs():
    """The bounds of runs that between them use every kind of edge, cluster, schedule and decoder."""
    general, binary = random_model(1, forbidden=0.1).mrf(), example("triangle").mrf
    runs = [(general, Options(family=family, stopping="never")) for family in ("cliques", "cycles", "greedy")]
    runs += [(binary, Options.paper()), (random_grid(0).mrf(), Options.paper(stopping="never"))]
    runs += [(random_grid(0, 4, 4, 9, cap, signed=False).mrf(), Options()) for cap in (1, 3)]
    runs += [(random_on_matrix(0).mrf(), Options(elimination="eager"))]
    runs += [(example("triangle").mrf, Options(relaxation="semidefinite", annealing=False))]
    bounds = []
    for mrf, options in runs:
        solver = Solver(mrf, options.with_texts({"first_sweeps": "3", "sweeps_per_round": "2", "batch": "3"}))
        bounds += [(frame.lower_bound, frame.energy) for frame in (solver.step() for _ in range(12))]
    return bounds


def test_kernels_run_as_plain_python_which_checks_their_indices():
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT / "tests")}
    code = "import json, test_engine; print(json.dumps(test_engine.small_runs()))"
    plain = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=settings, capture_output=True, text=True)
    assert plain.returncode == 0, plain.stderr
    np.testing.assert_allclose(json.loads(plain.stdout), small_runs(), atol=1e-9)

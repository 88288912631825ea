import json
from itertools import combinations

import numpy as np
import pytest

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


@pytest.mark.slow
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

"""The paper's claims about reparameterisations and gaps, at every step of runs on random models."""

import itertools

import numpy as np
import pytest
from oracles import random_grid, random_model
from twins import Twin

from lpdg_viz import Options, Solver
from lpdg_viz.solver.dual.gaps import lpdg_of, region_gaps
from lpdg_viz.solver.dual.kernels.clusters import update_clusters
from lpdg_viz.solver.strategies.families import FAMILIES, Search
from lpdg_viz.solver.strategies.scores import SCORES

SHORT = {"first_sweeps": 5, "sweeps_per_round": 3, "batch": 2}
RUNS = [
    *((random_model, Options(family=family, max_states=200, **SHORT)) for family in ("auto", *FAMILIES)),
    *((random_model, Options.paper(score=score, **SHORT)) for score in SCORES),
    (random_grid, Options(**SHORT)),
    (random_grid, Options.paper(**SHORT)),
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("make", "options"), RUNS)
def test_propositions_hold_at_every_step(make, options, seed):
    plain = make(seed)
    mrf, optimum, random = plain.mrf(), plain.optimum(), np.random.default_rng(seed)
    solver = Solver(mrf, options)
    bound = solver.lower_bound
    for frame in itertools.islice(solver.steps(), 40):
        relaxation, twin = solver._state.relaxation, Twin(solver._state.relaxation)
        assert bound - 1e-9 <= frame.lower_bound <= optimum + 1e-9
        bound = frame.lower_bound
        assert bound == pytest.approx(mrf.constant + twin.bound(), abs=1e-9)
        other = random.integers(0, plain.counts)
        for labelling, gaps in [
            (frame.labelling, frame.gaps),
            (frame.decoded, frame.decoded_gaps),
            (other, solver.gaps(other)),
        ]:
            energy = plain.energy(labelling)
            assert mrf.constant + sum(twin.value(region, labelling) for region in twin.tables) == pytest.approx(energy)
            regions = [*range(mrf.node_count), *relaxation.edges, *relaxation.factors, *relaxation.clusters]
            local = np.concatenate([gaps.per_node, gaps.per_edge, gaps.per_factor, gaps.per_cluster])
            assert local == pytest.approx([twin.gap(region, labelling) for region in regions], abs=1e-9)
            assert local.min() >= 0  # Proposition 1
            assert [local.sum(), gaps.per_pixel.sum()] == pytest.approx([energy - bound] * 2, abs=1e-8)  # 2
            assert local.max() > 1e-7 or energy == pytest.approx(optimum)  # 3
        assert frame.energy == pytest.approx(plain.energy(frame.labelling))
        assert not frame.decoded_gaps.per_node.any()
        assert frame.status != "optimal" or frame.energy == pytest.approx(optimum, abs=1e-4)


def test_those_runs_reach_clusters_with_gaps_and_certificates():
    frames = [frame for make, options in RUNS for frame in itertools.islice(Solver(make(0).mrf(), options).steps(), 40)]
    assert any(frame.decoded_gaps.per_cluster.sum() > 0.01 for frame in frames)
    assert any(frame.status == "optimal" and len(frame.clusters) for frame in frames)


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_sontags_score_is_exact_is_achieved_and_never_exceeds_lpdg(family):
    positive = 0
    for seed in range(8):
        plain = random_grid(seed) if family == "squares" else random_model(seed, higher=seed % 2)
        solver = Solver(plain.mrf(), Options.paper(stopping="never"))
        for _ in range(3):
            frame = solver.step()
        relaxation, twin = solver._state.relaxation, Twin(solver._state.relaxation)
        gaps = region_gaps(relaxation, frame.decoded.copy())
        candidates = FAMILIES[family].propose(Search(relaxation, frame.decoded.copy, gaps.copy, 6, 300))
        which = np.flatnonzero(relaxation.open_among(candidates))
        lpdg = lpdg_of(relaxation, candidates, gaps)
        for index, score in zip(which, relaxation.sontag_scores(candidates, which), strict=True):
            record = candidates.records[index]
            members = candidates.members[record["start"] :][: record["arity"] + record["children"]].tolist()
            assert score == pytest.approx(twin.sontag(members[record["arity"] :]), abs=1e-9)
            assert lpdg[index] == pytest.approx(sum(twin.gap(region, frame.decoded) for region in members), abs=1e-8)
            assert -1e-9 <= score <= lpdg[index] + 1e-8
            trial = solver.copy()._state.relaxation
            added = trial.add_clusters(candidates.take([index]))
            update_clusters(trial.graph, added)
            assert Twin(trial).bound() - twin.bound() == pytest.approx(score, abs=1e-9)
            positive += score > 1e-3
    assert positive


@pytest.mark.slow
@pytest.mark.parametrize("stopping", ["paper", "patient"])
def test_crisp_sontag_picks_what_sontag_picks_wherever_the_score_is_positive(stopping):
    compared = 0
    for seed in range(10):
        options = {"stopping": stopping, "batch": 3, "sweeps_per_round": 2}
        solver = Solver(random_model(seed, 8, higher=False).mrf(), Options.paper(score="sontag", **options))
        while solver.status is None and solver.inspect().rounds < 6:
            crisp = solver.copy()
            crisp.options = Options.paper(score="crisp-sontag", **options)
            frame, other = solver.step(), crisp.step()
            if frame.phase == "score":
                scores = solver._state.relaxation.sontag_scores(
                    solver._scheduler.clusters.pursuit.chosen, np.arange(len(frame.chosen))
                )
                positive = int((scores > 1e-8).sum())
                assert list(frame.chosen)[:positive] == list(other.chosen)[:positive]
                compared += positive
    assert compared > 20

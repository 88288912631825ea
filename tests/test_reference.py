"""The plain version of the paper against exact answers, and the solver against the plain version."""

import doctest
import itertools
from unittest.mock import patch

import numpy as np
import pytest
from oracles import Plain

from lpdg_viz import Options, Solver, reference

CLIQUE = list(itertools.combinations(range(5), 2))
GRID = [(i, i + 1) for i in range(12) if i % 4 < 3] + [(i, i + 4) for i in range(8)]
FAMILIES = {"triplets": (CLIQUE, reference.triplets), "four-cycles": (GRID, reference.four_cycles)}


def loose_models(family):
    """Seeded models whose pairwise relaxation is loose: each as an oracle and as tables, with its candidates."""
    edges, candidates_of = FAMILIES[family]
    for seed in range(100):
        random = np.random.default_rng(seed)
        counts = random.integers(2, 4, np.max(edges) + 1).tolist()
        theta = {(node,): random.normal(0, 0.3, labels) for node, labels in enumerate(counts)}
        for i, j in edges:
            table = random.normal(0, 2, (counts[i], counts[j]))
            theta[i, j] = table - 0.8 * (table.mean(axis=0) + table.mean(axis=1, keepdims=True))
        plain = Plain(counts, list(theta.items()))
        if plain.lp_bound() < plain.optimum() - 0.1:
            yield plain, theta, candidates_of(theta)


def frustrated_clique():
    """Every two nodes would like to differ, but there are only two labels."""
    random = np.random.default_rng(0)
    theta = {(node,): random.normal(0, 0.01, 2) for node in range(5)}
    theta |= {edge: np.eye(2) * random.uniform(0.99, 1.01) for edge in itertools.combinations(range(5), 2)}
    return Plain([2] * 5, list(theta.items())), theta


@pytest.fixture(scope="module", params=FAMILIES)
def models(request):
    return list(itertools.islice(loose_models(request.param), 2))


def steps_unless_tied(*arguments, **settings):
    """The reference's steps, or None if they rest on a tie, which rounding may break either way in either program.

    Ties are common even with random costs: two clusters that share their only loose edge have the same score.
    """
    steps = list(reference.cluster_pursuit(*arguments, **settings))

    def nudged(score, nudge):
        return lambda known, cluster: (value := score(known, cluster)) and value + nudge * (hash(cluster) % 997)

    for nudge in (1e-13, -1e-13):

        def decode(theta, nudge=nudge, real=reference.decode):
            return real({key: row + 100 * nudge * np.arange(len(row)) for key, row in theta.items() if len(key) == 1})

        scores = {name: nudged(getattr(reference, name), nudge) for name in ("lpdg_score", "sontag_score")}
        with patch.multiple(reference, decode=decode, **scores):
            if list(reference.cluster_pursuit(*arguments, **settings)) != steps:
                return None
    return steps


def assert_follows(plain, options, steps):
    nodes = [(node,) for node in range(len(plain.counts))]
    for step, frame in zip(steps, Solver(plain.mrf(), options).steps(), strict=True):
        assert (frame.phase, frame.status, list(frame.chosen)) == (step.phase, step.status, step.chosen)
        assert (frame.lower_bound, frame.energy) == pytest.approx((step.lower_bound, step.energy), abs=1e-8)
        assert frame.labelling.tolist() == step.labelling
        regions = [*nodes, *map(tuple, frame.edges.tolist()), *frame.clusters.nodes]
        gaps = np.concatenate([frame.gaps.per_node, frame.gaps.per_edge, frame.gaps.per_cluster])
        assert dict(zip(regions, gaps, strict=True)) == pytest.approx(step.gaps, abs=1e-8)


def test_the_example_runs():
    assert doctest.testmod(reference) == (0, 3)


@pytest.mark.slow
@pytest.mark.parametrize("score", reference.SCORES)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_papers_options_follow_the_reference_step_for_step(family, score):
    settings, compared = {"batch": 2, "top_k": 4, "first_sweeps": 40, "sweeps_per_round": 10, "seed": 7}, 0
    for plain, theta, candidates in loose_models(family):
        if steps := steps_unless_tied(theta, candidates, score, **settings):
            assert {step.phase for step in steps} == {"relax", "score", "add", "tighten"}
            assert_follows(plain, Options.paper(score=score, **settings), steps)
            if (compared := compared + 1) == 2:
                break
    assert compared == 2


def test_both_run_out_of_triplets_at_the_same_step():
    plain, theta = frustrated_clique()
    steps = list(reference.cluster_pursuit(theta, reference.triplets(theta), "sontag"))
    frames = Solver(plain.mrf(), Options.paper(score="sontag")).steps()
    assert [frame.status for frame in frames] == [step.status for step in steps]
    assert steps[-1].status == "exhausted"


@pytest.mark.slow
def test_both_stall_at_the_same_step():
    settings = {"batch": 1, "sweeps_per_round": 10}
    plain, steps = next(
        (plain, steps)
        for plain, theta, candidates in loose_models("triplets")
        if (steps := steps_unless_tied(theta, candidates, "lpdg", **settings)) and steps[-1].status == "stalled"
    )
    assert_follows(plain, Options.paper(score="lpdg", **settings), steps)


@pytest.mark.slow
def test_every_step_agrees_with_brute_force(models):
    for plain, theta, candidates in models:
        steps, optimum = list(reference.cluster_pursuit(theta, candidates, sweeps_per_round=200)), plain.optimum()
        assert np.diff([step.lower_bound for step in steps]).min() > -1e-9
        for step in steps:
            assert step.lower_bound - 1e-9 <= optimum <= step.energy + 1e-9
            assert step.energy == pytest.approx(plain.energy(step.labelling))
            assert min(step.gaps.values()) >= 0
            assert sum(step.gaps.values()) == pytest.approx(step.energy - step.lower_bound, abs=1e-9)
        assert (steps[-1].status, steps[-1].energy) == ("optimal", pytest.approx(optimum))


@pytest.mark.slow
def test_no_bound_is_above_the_linear_program_of_its_clusters(models):
    for plain, theta, candidates in models:
        steps = list(reference.cluster_pursuit(theta, candidates, batch=1))
        bounds = {tuple(region for region in step.gaps if len(region) > 2): step.lower_bound for step in steps}
        assert all(bound <= plain.lp_bound(clusters) + 1e-7 for clusters, bound in bounds.items())


def test_sweeps_reach_the_linear_program_of_a_binary_model():
    """With more labels, MPLP may come to rest below it."""
    plain, theta = frustrated_clique()
    for _ in range(300):
        reference.sweep(theta)
    assert reference.lower_bound(theta) == pytest.approx(plain.lp_bound(), abs=1e-6)
    assert plain.lp_bound() < plain.optimum() - 1


def test_sontags_score_is_the_gain_of_a_clusters_first_update(models):
    for plain, model, candidates in models:
        theta = dict(model)
        reference.sweep(theta)
        for cluster in candidates:
            tighter = theta | {cluster: np.zeros([plain.counts[node] for node in cluster])}
            reference.mplp_update(tighter, cluster)
            gain = reference.lower_bound(tighter) - reference.lower_bound(theta)
            assert reference.sontag_score(theta, cluster) == pytest.approx(gain, abs=1e-8)

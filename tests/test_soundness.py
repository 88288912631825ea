"""No status is false and no bound exceeds the optimum, whatever the size of the costs."""

import collections
import itertools
import math
import os

import numpy as np
import pytest
from oracles import OnMatrix, Plain, WithTables, grid_edges, label_matrix, random_grid, random_model, random_on_matrix

from lpdg_viz import MRF, InputError, Options, Potts, Solver, TruncatedLinear, example, solve
from lpdg_viz.solver import certificate, tuning
from lpdg_viz.solver.dual.kernels import clusters, sweeps

MODELS = int(os.environ.get("LPDG_MODELS", 300))
KINDS = ("plain", "mixed", "constraints", "forbidden", "offsets", "degenerate")


def awkward_model(seed, is_on_matrix=False):
    """Up to six nodes, at a scale from 1e-9 to 1e12, with one of the things that upset float64."""
    random, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    counts = random.integers(1 + (kind != "degenerate"), 4, random.integers(3, 7)).tolist()
    counts = [counts[0]] * len(counts) if random.random() < 0.5 else counts
    scale, huge = 10 ** random.uniform(-9, 12), 10 ** random.uniform(13, 30)
    is_whole = random.random() < 0.3

    def costs(*shape):
        values = random.integers(-3, 4, shape) * 1.0 if is_whole else random.normal(size=shape)
        values = values * (10 ** random.uniform(-9, 12) if kind == "mixed" else scale)
        odd = {"constraints": huge * random.choice([1, 1, 0.1, -1 / 3]), "forbidden": np.inf, "degenerate": 0.0}
        values = np.where(random.random(shape) < 0.25, odd.get(kind, values), values)
        return values + (random.choice([-1, 0, 1]) * scale * 10 ** random.uniform(0, 12) if kind == "offsets" else 0)

    if is_on_matrix:
        labels, nodes = counts[0] + 1, len(counts)
        matrix, pairs = costs(labels, labels), itertools.combinations(range(nodes), 2)
        # A repeated edge would round its weights' sum, where brute force rounds each product.
        edges = [random.permutation(pair) for pair in pairs]
        weights = random.choice([-1, 0, 0.1, 0.5, 1, 1e-70], len(edges))
        return OnMatrix(costs(nodes, labels), edges, abs(weights) if np.isinf(matrix).any() else weights, matrix)
    factors = [((node,), costs(count)) for node, count in enumerate(counts)]
    for first, second in itertools.combinations(range(len(counts)), 2):
        form = random.integers(5)
        if form == 1:
            factors.append(Potts(first, second, float(costs())))
        elif form == 2:
            factors.append(TruncatedLinear(first, second, abs(float(costs())), random.choice([1.5, 2, np.inf])))
        elif form:
            factors.append(((second, first), costs(counts[second], counts[first])))
    if random.random() < 0.3:
        factors.append(((0, 1, 2), costs(*counts[:3])))
    return Plain(counts, factors)


def awkward_grid(seed):
    """A grid with tables, quadratic costs or a band, mostly in multiples of a step that may be inexact."""
    random, form = np.random.default_rng(seed), ("tables", "quadratic", "truncated quadratic", "any band")[seed % 4]
    side, labels = (2, random.integers(5, 11)) if seed % 8 > 2 and seed % 11 else (3, 3)
    step, edges = random.choice([1, 0.1, 1 / 3, 1e-7, 3e9]), grid_edges(side, side)

    def costs(*shape):
        values = random.integers(0, 7, shape) + (seed % 7 == 0) * random.random(shape)
        return step * np.where(random.random(shape) < 0.1 * (seed % 3 == 0), random.choice([np.inf, 1e15]), values)

    unary = costs(side, side, labels)
    if form == "quadratic" and seed % 3:
        unary = np.cumsum(np.sort(unary - 3 * step), axis=2)  # convex
    if form == "tables":
        return WithTables(unary, edges, costs(len(edges), labels, labels))
    matrix = np.rint(label_matrix(form, labels, random) * (4 if "band" in form else 1))
    return OnMatrix(unary, edges, step * random.integers(0, 3, len(edges)), matrix)


def exact_energies(plain):
    """Of every labelling, each rounded once."""
    states = np.indices(plain.counts).reshape(len(plain.counts), -1)
    terms = np.array([table[tuple(states[list(scope)])] for scope, table in plain.tables()])
    return np.reshape([math.fsum(column) for column in terms.T.tolist()], plain.counts)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["factors", "matrix", "grid"])
def test_awkward_models_against_brute_force(kind, monkeypatch):
    outcomes = collections.Counter()
    if kind == "grid":  # so that these small models get large moves and the head start for convex costs
        monkeypatch.setattr(tuning, "FIRST_TRY", 0)
        monkeypatch.setattr(tuning, "SMALL_MODEL", 0)
        monkeypatch.setattr(tuning, "REVIEW_PERIOD", 1)
        for name, value in {"VERY_POOR": 0, "FINEST_BLOCK": 1, "MOST_NEAR_BORDERS": 1}.items():  # and coarse grids
            monkeypatch.setattr(tuning, name, value)
    for seed in range(MODELS):
        plain = awkward_grid(seed) if kind == "grid" else awkward_model(seed, kind == "matrix")
        energies, options = exact_energies(plain), Options.paper() if seed % 5 == 0 else Options()
        result = solve(plain.mrf(), options, time_limit=np.inf, callback=lambda solver: solver.inspect().step > 1500)
        optimum, energy = energies.min(), energies[tuple(result.labelling)]
        largest = max(np.abs(table[np.isfinite(table)]).max(initial=0) for _, table in plain.tables())
        assert result.energy == pytest.approx(energy, rel=0, abs=1e-15 * largest), seed
        assert result.lower_bound <= optimum, seed
        assert max(row[1] for row in result.trace) <= optimum + min(1e-6, 1e-13 * largest) + 4e-16 * abs(optimum), seed
        assert result.status != "infeasible" or optimum == np.inf, seed
        if result.status == "optimal":
            assert max(result.gap, energy - optimum) <= min(1e-4, 1e-3 * largest), seed
        if result.status != "infeasible":
            assert result.frame.gaps.total == pytest.approx(result.gap, rel=1e-9, abs=1e-12 * largest), seed
        outcomes[result.status, "right" if energy == optimum else "worse"] += 1
    print(dict(outcomes))
    assert outcomes["optimal", "right"] > 0.6 * MODELS and (kind == "grid" or outcomes["infeasible", "right"])


HUGE_POTTS = [((1,), [6, 3]), ((2,), [1e20, 9]), Potts(0, 2, 5), Potts(1, 2, -5), Potts(1, 3, -8), Potts(2, 3, 1e20)]


@pytest.mark.parametrize(
    ("counts", "factors", "optimum"),
    [
        ([2] * 4, HUGE_POTTS, 2),
        ([3] * 3, [((2,), [4, 1, 1]), TruncatedLinear(1, 2, 2, np.inf), TruncatedLinear(0, 2, 0, np.inf)], 1),
        ([2, 2], [((0,), [2e9, 1e9]), ((1,), [0, 1])], 1e9),
        ([3, 3], [((0, 1), 1e20 * np.eye(3)), ((), 0.5), ((0,), [3, 1, 2]), ((1,), [2, 0, 4])], 2.5),
    ],
)
def test_costs_that_upset_float64(counts, factors, optimum):
    result = solve(MRF.from_factors(counts, factors))
    assert (result.status, result.energy) == ("optimal", optimum)
    assert optimum - 1e-4 <= result.lower_bound <= optimum and result.frame.gaps.total <= 1e-4


def ising(seed, scale):
    random = np.random.default_rng(seed)
    fields = [((node,), scale * random.normal(0, 0.3, 2)) for node in range(9)]
    pairs = itertools.combinations(range(9), 2)
    return Plain([2] * 9, [*fields, *(Potts(*pair, scale * random.normal()) for pair in pairs)])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_the_threshold_shrinks_with_small_costs_and_does_not_grow_with_large_ones(seed):
    for scale in (1e-9, 1e-6, 1e6, 3e10):
        result, optimum = solve(ising(seed, scale).mrf()), exact_energies(ising(seed, scale)).min()
        assert result.lower_bound <= optimum == result.energy
        assert result.gap <= min(1e-4, 1e-3 * scale) if result.status == "optimal" else scale > 1e9


def swept(plain, **options):
    solver = Solver(plain.mrf(), Options(stopping="never", first_sweeps=5, sweeps_per_round=2, batch=2, **options))
    for _ in range(25):
        solver.advance()
    return solver


@pytest.mark.slow
@pytest.mark.parametrize("family", ["dictionary", "cycles", "patches"])
@pytest.mark.parametrize("seed", range(4))
def test_the_check_finds_the_kernels_bound_and_no_messages_fool_it(seed, family):
    random = np.random.default_rng(seed)
    linear = random_grid(seed, 2, 3, 7, cap=2 + seed, signed=False)
    for plain in (random_model(seed), random_grid(seed), linear, random_on_matrix(seed)):
        solver = swept(plain, family=family)
        mrf, dual, labelling = solver._state.relaxation.mrf, solver._state.relaxation.dual(), solver.frame().labelling
        assert certificate.check(mrf, dual, labelling).lower_bound == pytest.approx(solver.lower_bound, abs=1e-9)
        worse, optimum = (labelling + 1) % plain.counts, plain.optimum()
        for size in (1e-3, 1, 1e8, 1e16, 1e20, 1e307, np.inf, np.nan):
            for noise in (random.uniform(-1, 1, len(dual.values)), 1.0):
                verdict = certificate.check(mrf, dual._replace(values=dual.values + size * noise), worse)
                assert verdict.status is None and verdict.lower_bound <= optimum + 1e-12


@pytest.mark.parametrize("forbidden", [0, 0.05])
def test_kernels_that_overstate_the_bound_get_no_certificate(monkeypatch, forbidden):
    def corrupt(kernel):
        def run(graph, *arguments):
            kernel(graph, *arguments)
            graph.minima[0] = 1e4

        return run

    monkeypatch.setattr(clusters, "find_minima", corrupt(clusters.find_minima))
    monkeypatch.setattr(sweeps, "trws_pass", corrupt(sweeps.trws_pass))
    plain = random_model(0, 9, higher=False, forbidden=forbidden)
    result = solve(plain.mrf(), Options(tighten=False))
    assert result.status == "relaxed" and result.lower_bound < plain.optimum() - 0.1 < np.inf


def test_the_check_spells_out_no_table_for_a_compact_edge(monkeypatch):
    monkeypatch.setattr(certificate.Regions, "_edge_tables", None)
    for settings in ({"smoothness_term": "potts"}, {"smoothness_cap": 5.5}):
        result = solve(example("layers", scale=0.3, **settings).mrf, Options(tighten=False))
        assert result.lower_bound == pytest.approx(result.trace[-2][1], rel=1e-4)
    random = np.random.default_rng(0)
    solver = Solver(mrf := MRF.from_cost_volume(random.random((9, 9, 5)), 1, -1, label_costs=random.random((5, 5))))
    labelling = solver.step().labelling
    verdict = certificate.check(mrf, solver._state.relaxation.dual(), labelling)
    assert verdict.lower_bound == pytest.approx(solver.lower_bound, abs=1e-9)


@pytest.mark.parametrize("evidence", [{1: "high"}, {1: 1.5}, {"a": 0}, {None: 1}, {1: np.nan}, [(1, 1)]])
def test_evidence_must_be_whole_numbers(evidence):
    with pytest.raises(InputError, match="the evidence must"):
        MRF.from_factors([2, 2], []).with_evidence(evidence)

"""Each type of edge: its messages against the slow twin, and models with a table for each edge against brute force."""

import numpy as np
import pytest
from oracles import OnMatrix, WithTables, grid_edges, label_matrix
from test_kernels import propose, sweep_beside_twin
from test_label_costs import assert_same_energies
from test_saved import QUICK, reopened, run_of

from lpdg_viz import MRF, InputError, Problem, solve
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import saved_run
from lpdg_viz.history.record import RunRecord
from lpdg_viz.solver import certificate
from lpdg_viz.solver.dual import edges as edge_types
from lpdg_viz.solver.dual.relaxation import Relaxation

# The form of the costs, label counts on each side of the vector width and of a short reach, and the type that results.
CASES = [
    *(("quadratic", labels, "quadratic") for labels in (3, 9, 33, 34, 70)),
    *(("truncated quadratic", labels, "quadratic") for labels in (5, 20, 120)),
    *((form, labels, "banded") for form in ("band below its outside", "any band") for labels in (10, 21)),
    ("any band", 5, "matrix"),
    *(("tables", labels, "table") for labels in (3, 5, 8, 11)),
]


def model_of(form, labels, is_grid):
    random, edges = np.random.default_rng(labels), grid_edges(4, 5)
    unary = random.normal(0, 3, (20, labels))
    if form == "tables":
        plain = WithTables(unary, edges, tables := random.normal(size=(31, labels, labels)))
        on_grid = tables[:16].reshape(4, 4, labels, labels), tables[16:].reshape(3, 5, labels, labels)
    else:
        matrix = label_matrix(form, labels, random)
        plain = OnMatrix(unary, edges, weights := 10 ** random.uniform(-3, 1, 31), matrix)
        on_grid = weights[:16].reshape(4, 4), weights[16:].reshape(3, 5), 1, matrix
    return plain, MRF.from_cost_volume(unary.reshape(4, 5, -1), *on_grid) if is_grid else plain.mrf()


@pytest.mark.parametrize(("schedule", "is_grid"), [("trws", True), ("trws", False), ("mplp", True)])
@pytest.mark.parametrize(("form", "labels", "edge_type"), CASES)
def test_a_sweep_equals_its_twin_and_the_check_finds_its_bound(form, labels, edge_type, schedule, is_grid):
    plain, mrf = model_of(form, labels, is_grid)
    assert_same_energies(mrf, plain)
    relaxation = Relaxation(mrf, is_sequential=schedule == "trws")
    assert {edge_types._FILES[index] for index in relaxation.graph.regions["edge_type"][20:51]} == {edge_type}
    assert relaxation.is_folded or not (is_grid and schedule == "trws")
    for has_square in (False, True)[: 1 + (labels < 12)]:
        if has_square:
            assert len(relaxation.add_clusters(propose(relaxation, "squares").take(np.arange(1))))
        for active in (np.ones(20, bool), np.arange(20) != 6, np.ones(20, bool)):
            twin = sweep_beside_twin(relaxation, schedule, active)
    verdict = certificate.check(mrf, relaxation.dual(), np.zeros(20, int))
    assert verdict.lower_bound == pytest.approx(relaxation.costs.constant + twin.bound(), abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_tables_on_edges_in_any_order_with_repeats_loops_and_forbidden_pairs(seed):
    random = np.random.default_rng(seed)
    tables = random.normal(size=(14, 3, 3))
    tables[:, 0, 1][random.random(14) < 0.3] = np.inf
    plain = WithTables(random.normal(size=(5, 3)), random.integers(5, size=(14, 2)), tables)
    assert_same_energies(plain.mrf(), plain)
    result = solve(plain.mrf())
    assert (result.status, result.energy) == ("optimal", pytest.approx(plain.optimum()))


def test_unary_costs_in_rows_and_columns_give_the_model_a_shape():
    assert MRF.from_edges(np.zeros((2, 3, 2)), [(0, 5)], tables=[np.eye(2)]).shape == (2, 3)


@pytest.mark.parametrize("form", ["tables", "quadratic", "any band"])
def test_a_saved_grid_goes_on_to_the_bit(form):
    plain, mrf = model_of(form, 10, True)
    (run := run_of(problem := Problem(form, mrf), RunRecord(QUICK))).seek(3)
    problem, opened = reopened(saved_run(ExportRequest(problem, run)))
    assert_same_energies(problem.mrf, plain)
    run.seek(12), opened.seek(12)
    assert (problem.warnings, opened.packed_frame()) == ((), run.packed_frame())


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"tables": np.zeros((2, 3, 3))}, r"\(1, 3, 3\)"),
        ({"tables": np.zeros((1, 3, 2))}, r"\(1, 3, 3\)"),
        ({"tables": np.full((1, 3, 3), np.nan)}, "NaN"),
        ({"weights": 2}, "neither weights"),
        ({"label_costs": np.eye(3)}, "nor label costs"),
    ],
)
def test_bad_tables_are_refused(change, words):
    with pytest.raises(InputError, match=words):
        MRF.from_edges(**{"unary": np.eye(3), "edges": [(0, 1)], "tables": np.zeros((1, 3, 3))} | change)

"""Models from edge arrays and a shared matrix of label costs, against the same models with every table spelled out."""

import numpy as np
import pytest
from oracles import OnMatrix, Plain, random_on_matrix
from test_saved import QUICK, reopened, rewritten, run_of

from lpdg_viz import MRF, InputError, Options, Problem, Solver, example, read_uai, solve, write_uai
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import saved_run
from lpdg_viz.history.record import RunRecord

DISTANCES = abs(np.arange(4)[:, None] - np.arange(4))


def spelled(plain):
    return Plain(plain.counts, plain.factors).mrf()


def with_entry(plain, cost):
    """With positive weights, and two costs of the matrix replaced."""
    unary, edges, weights, matrix = plain.arguments
    matrix[0, 1] = matrix[2, 2] = cost
    return OnMatrix(unary, edges, abs(weights), matrix)


def assert_same_energies(mrf, plain):
    for labelling in np.random.default_rng(0).integers(plain.counts[0], size=(30, len(plain.counts))):
        assert mrf.energy(labelling) == pytest.approx(plain.energy(labelling))


@pytest.mark.parametrize("labels", [1, 2, 3, 5])
@pytest.mark.parametrize("seed", range(4))
def test_edges_in_any_order_are_solved_exactly(seed, labels):
    plain = random_on_matrix(seed, 5, labels)
    for model in (plain, with_entry(random_on_matrix(seed, 5, labels), np.inf)) if labels > 2 else (plain,):
        assert_same_energies(model.mrf(), model)
        result = solve(model.mrf())
        assert (result.status, result.energy) == ("optimal", pytest.approx(model.optimum()))


@pytest.mark.parametrize(
    ("matrix", "weights", "cap"),
    [
        (None, [1, -2, 3, 4], 1),
        (2 - 5 * np.eye(4), [1, -2, 3, 4], 1),
        (3 * DISTANCES.clip(max=2), [1, 0, 3, 4], 2),
        (DISTANCES, 0.5, 3),
        (DISTANCES, [1, -2, 3, 4], None),
        (DISTANCES**2, 1, None),
    ],
)
def test_a_matrix_that_is_potts_or_truncated_linear_takes_that_form(matrix, weights, cap):
    arguments = np.eye(4), [(0, 1), (2, 1), (1, 0), (3, 3)], weights
    mrf = MRF.from_edges(*arguments, matrix)
    assert_same_energies(mrf, OnMatrix(*arguments, 1 - np.eye(4) if matrix is None else 1.0 * matrix))
    assert (len(mrf.edges.tables), len(mrf.edges.on_matrix), mrf.edges.caps[0]) == (0, 0 if cap else 2, cap or 1)


@pytest.mark.parametrize("schedule", ["trws", "mplp"])
@pytest.mark.parametrize(("labels", "odd"), [(3, 0.0), (11, 0.0), (8, np.inf)])
def test_a_grid_takes_the_steps_that_tables_would(labels, odd, schedule, monkeypatch):
    random, pixels = np.random.default_rng(labels), np.arange(42).reshape(6, 7)
    costs, matrix = random.random((6, 7, labels)), random.random((labels, labels))
    matrix[1, 0], weights = odd, random.uniform(0 if odd else -1, 2, 71) * (random.random(71) < 0.9)
    mrf = MRF.from_cost_volume(costs, weights[:36].reshape(6, 6), weights[36:].reshape(5, 7), label_costs=matrix)
    edges = np.c_[np.r_[pixels[:, :-1].flat, pixels[:-1].flat], np.r_[pixels[:, 1:].flat, pixels[1:].flat]]
    models = mrf, spelled(OnMatrix(costs.reshape(42, -1), edges, weights, matrix))
    ours, theirs = (Solver(each, Options(schedule=schedule, stopping="never")) for each in models)
    assert ours._state.relaxation.lattice.columns == 7 and not len(mrf.edges.tables)
    if schedule == "trws":  # folded edges begin with implied messages, and momentum carries on only the stored ones
        monkeypatch.setattr("lpdg_viz.solver.tuning.MOST_MOMENTUM", 0.0)
        theirs._state.relaxation.put_messages(ours.inspect().messages())
        theirs._state.relaxation.rebuild()
        theirs._state.restart_sweeps()
        theirs._state.best.adopt(theirs._state.relaxation, ours._state.labelling)
    for _ in range(8):
        frame, expected = ours.step(), theirs.step()
        assert (frame.lower_bound, frame.energy) == pytest.approx((expected.lower_bound, expected.energy))
        assert frame.gaps.per_edge == pytest.approx(expected.gaps.per_edge, abs=1e-9)


@pytest.mark.parametrize("odd", [1.0, 1e20, np.inf])
def test_the_inspector_spells_out_each_edge(odd):
    plain = with_entry(random_on_matrix(1), odd)
    ours, theirs = Solver(plain.mrf(), Options(tighten=False)), Solver(spelled(plain)).inspect().tables()
    for _ in range(30):
        ours.advance()
    tables = ours.inspect().tables()
    for region in range(len(tables)):
        assert tables.original(region) == pytest.approx(theirs.original(region))
        assert tables.reparameterised(region).min() == pytest.approx(tables.minimum(region), abs=1e-9)


@pytest.mark.parametrize("name", ["model.uai", "model.UAI.LG"])
def test_uai_files_hold_the_same_energies(name, tmp_path):
    for plain in (random_on_matrix(0), with_entry(random_on_matrix(1), np.inf)):
        write_uai(plain.mrf(), tmp_path / name)
        assert_same_energies(read_uai(tmp_path / name), plain)
    with pytest.raises(InputError, match="too large to write"):
        write_uai(MRF.from_edges(np.eye(4), [(0, 1)], 100, DISTANCES**2), tmp_path / "large.uai")


def saved(plain):
    problem = Problem("On a matrix", plain.mrf())
    (run := run_of(problem, RunRecord(QUICK))).seek(12)
    return run, saved_run(ExportRequest(problem, run))


@pytest.mark.parametrize("odd", [1.0, 1e20, np.inf])
def test_a_saved_run_goes_on_to_the_bit(odd):
    run, content = saved(plain := with_entry(random_on_matrix(2, 8), odd))
    problem, opened = reopened(content)
    assert_same_energies(problem.mrf, plain)
    run.seek(25), opened.seek(25)
    assert (problem.warnings, opened.packed_frame()) == ((), run.packed_frame())


def test_a_saved_matrix_that_does_not_fit_is_refused():
    content = saved(random_on_matrix(0))[1]
    faults = [("matrix", np.eye(4)), ("matrix", np.full((3, 3), np.nan)), ("on_matrix", [99]), ("is_turned", [True])]
    for name, value in faults:
        with pytest.raises(InputError, match="label costs"):
            reopened(rewritten(content, lambda members: members.update({f"model/edge_{name}.npy": np.array(value)})))  # noqa: B023


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"unary": np.zeros(3)}, r"\(nodes, labels\)"),
        ({"unary": np.zeros((3, 0))}, "0 labels"),
        ({"unary": np.full((3, 3), np.nan)}, "NaN"),
        ({"edges": [(0, 1, 2)]}, r"\(edges, 2\)"),
        ({"edges": [(0, 1), (2,)]}, "array of real numbers"),
        ({"edges": [(0, 0.5)]}, "whole numbers, not 0.5"),
        ({"edges": [(0, 1), (-1, 2)]}, "edge 1 names node -1"),
        ({"weights": [1, 2]}, "scalar or have the shape"),
        ({"weights": np.inf}, "finite"),
        ({"label_costs": np.eye(2)}, r"shape \(3, 3\)"),
        ({"label_costs": np.full((3, 3), -np.inf)}, "must lie between"),
        ({"label_costs": np.diag([0, 0, np.inf]), "weights": -1}, "weights of at least 0"),
        ({"label_costs": 1e20 * np.eye(3), "weights": 1e20}, "products"),
        ({"unary": np.broadcast_to(0.0, (10**6, 4000))}, "over the limit"),
    ],
)
def test_bad_input_is_refused(change, words):
    with pytest.raises(InputError, match=words):
        MRF.from_edges(**{"unary": np.eye(3), "edges": [(0, 1)], "weights": 1} | change)


@pytest.mark.slow
def test_a_grid_takes_a_cap_or_a_matrix():
    with pytest.raises(InputError, match="not both"):
        MRF.from_cost_volume(np.zeros((2, 2, 4)), 1, 1, 2, DISTANCES)


@pytest.mark.slow
def test_the_junction_is_loose_until_clusters_are_added():
    mrf = example("junction").mrf
    relaxed, tight = solve(mrf, Options(tighten=False)), solve(mrf)
    assert (relaxed.status, tight.status) == ("relaxed", "optimal")
    assert relaxed.lower_bound < 201.754 < tight.energy - 0.4  # the optimum of the LP, by SciPy's HiGHS

"""Grids that store one message for each edge and no table for a node, against the same grids spelled out."""

from dataclasses import replace

import numpy as np
import pytest
from oracles import OnMatrix, random_grid
from test_saved import QUICK, reopened, run_of
from test_soundness import exact_energies

from lpdg_viz import MRF, Options, Problem, Solver, solve
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import saved_run
from lpdg_viz.history.events import Event
from lpdg_viz.history.record import RunRecord
from lpdg_viz.solver import certificate
from lpdg_viz.solver.dual.gaps import lpdg_of
from lpdg_viz.solver.primal.decoding import margins
from lpdg_viz.solver.strategies import dictionary
from lpdg_viz.solver.strategies.families import Search

PAIRS = [(node, node + 1) for node in range(9) if node % 3 < 2] + [(node, node + 3) for node in range(6)]


def awkward_grid(seed):
    """Nine pixels at a scale from 1e-6 to 1e9, with ties, huge or forbidden costs, and each form of edge."""
    random = np.random.default_rng(seed)
    scale, odd = 10 ** random.uniform(-6, 9), [1.0, 0.0, 1e20, np.inf][seed % 4]
    costs, weights = random.integers(0, 4 if seed % 5 else 4000, (9, 3)) * scale, random.integers(0, 4, 12) * scale
    costs[random.random((9, 3)) < 0.15] = odd
    matrix = np.minimum(abs(np.arange(3)[:, None] - np.arange(3)), [1, 1.5, 2][seed % 3])
    if seed % 7 < 4:
        matrix = np.where(random.random((3, 3)) < 0.15, min(odd, 1e9) if odd < np.inf else odd, random.random((3, 3)))
    across, down = weights[:6].reshape(3, 2), weights[6:].reshape(2, 3)
    mrf = MRF.from_cost_volume(costs.reshape(3, 3, 3), across, down, label_costs=matrix)
    return mrf, OnMatrix(costs, PAIRS, weights, matrix)


@pytest.mark.slow
def test_awkward_grids_against_brute_force():
    proved = 0
    for seed in range(84):
        mrf, plain = awkward_grid(seed)
        assert Solver(mrf)._state.relaxation.is_folded
        energies = exact_energies(plain)
        result = solve(mrf, time_limit=np.inf, callback=lambda solver: solver.inspect().step > 500)
        assert result.lower_bound <= energies.min(), seed
        assert result.status != "infeasible" or energies.min() == np.inf, seed
        assert result.status != "optimal" or energies[tuple(result.labelling)] - energies.min() <= 1e-4, seed
        proved += result.status in ("optimal", "infeasible")
    assert proved > 70


def partly_folded(mrf):
    solver = Solver(mrf, Options(stopping="never", tighten=False))
    for step in range(6):
        solver.add_cluster([0, 1, mrf.shape[1], mrf.shape[1] + 1]) if step == 3 else solver.advance()
    return solver


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 3, 4, 5, 7, 12])
def test_no_messages_fool_the_check_of_folded_edges(seed):
    (mrf, plain), random = awkward_grid(seed), np.random.default_rng(seed)
    solver, optimum = partly_folded(mrf), exact_energies(plain).min()
    dual, labelling = solver._state.relaxation.dual(), solver.frame().labelling
    assert (dual.from_lower < 0).sum() == 4
    assert certificate.check(mrf, dual, labelling).lower_bound == pytest.approx(solver.lower_bound, rel=1e-9)
    for size in (1e-3, 1, 1e8, 1e16, 1e20, 1e307, np.inf, np.nan):
        for noise in (random.uniform(-1, 1, len(dual.values)), 1.0):
            noisy = dual._replace(values=dual.values + size * noise)
            for proofs in (None, certificate.Proofs(core=np.array([4, 5, 8]))):
                assert certificate.check(mrf, noisy, labelling, proofs).lower_bound <= optimum
    with pytest.raises(ValueError, match="an edge with a parent or with unlike nodes lacks a message"):
        certificate.check(mrf, dual._replace(from_lower=np.full(12, -1)), labelling)


def grid(seed=0, side=6, labels=5):
    random = np.random.default_rng(seed)
    return MRF.from_cost_volume(random.random((side, side, labels)), 0.3, 0.2, cap=2.5)


def test_implied_tables_give_every_energy_and_the_gaps_margins_and_decoding():
    solver = partly_folded(mrf := grid())
    view, labelling = solver.inspect(), np.random.default_rng(0).integers(5, size=36)
    tables = [view.tables().reparameterised(region) for region in range(len(view.tables()))]
    paid = [table[tuple(labelling[sorted(view.tables().nodes(at))])] for at, table in enumerate(tables)]
    assert sum(paid) == pytest.approx(mrf.energy(labelling))
    assert view.region_gaps(labelling) == pytest.approx(np.subtract(paid, [t.min() for t in tables]), abs=1e-12)
    assert view.labelling("decoded").tolist() == np.argmin(tables[:36], axis=1).tolist()
    relaxation = solver._state.relaxation
    behind = np.diff(np.sort(tables[:36]))[:, 0]
    assert margins(relaxation) * relaxation.graph.regions["kept"][:36] == pytest.approx(behind, abs=1e-12)


def test_a_grid_holds_two_numbers_for_each_pixel_and_label():
    relaxation = Solver(mrf := grid(side=30, labels=16))._state.relaxation
    assert relaxation.pool_size <= 2 * len(mrf.unary)
    assert np.shares_memory(relaxation.graph.costs, mrf.unary)


@pytest.mark.parametrize("seed", range(3))
def test_changing_the_schedule_keeps_the_clusters_and_never_lowers_the_bound(seed):
    plain = random_grid(seed, 3, 3, 3, cap=2, signed=False)
    solver, bounds = partly_folded(plain.mrf()), []
    for schedule in ["mplp", "trws"] * 3:
        solver.options = replace(solver.options, schedule=schedule)
        for _ in range(2):
            bounds.append(solver.lower_bound)
            frame = solver.step()
            assert frame.gaps.total == pytest.approx(frame.gap, abs=1e-9) and len(frame.clusters) == 1
        assert solver._state.relaxation.is_folded == (schedule == "trws")
    assert np.diff(bounds).min() > -1e-12
    assert solver.lower_bound <= plain.optimum() + 1e-12


def test_a_run_saved_around_a_change_of_schedule_goes_on_to_the_bit():
    problem = Problem("grid", grid(1, 7, 9))
    events = {3: Event(replace(QUICK, schedule="mplp")), 14: Event(QUICK)}
    run, unbroken = (run_of(problem, RunRecord(QUICK, dict(events))) for _ in range(2))
    for step in (2, 3, 4, 13, 14, 15):
        run.seek(step)
        again, opened = reopened(saved_run(ExportRequest(problem, run)))
        opened.seek(step + 15), unbroken.seek(step + 15)
        assert again.warnings == ()
        assert opened.solver.inspect().messages().tobytes() == unbroken.solver.inspect().messages().tobytes()


def test_the_squares_near_gaps_include_all_that_have_one():
    solver = Solver(grid(side=40), Options(stopping="never"))
    for _ in range(20):
        solver.advance()
    state = solver._state
    search = Search(state.relaxation, state.reference, state.reference_gaps, 1, 1)
    near, every = dictionary.squares_near_gaps(search), dictionary.squares(search)
    loose = every.take(np.flatnonzero(lpdg_of(state.relaxation, every, state.reference_gaps())))
    assert set() < set(loose.scopes()) <= set(near.scopes()) < set(every.scopes())

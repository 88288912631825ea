"""The quick first sweeps of a large grid."""

import numpy as np
import pytest

from lpdg_viz import MRF, Options, Solver, example, solve


@pytest.fixture
def on_any_grid(monkeypatch):
    monkeypatch.setattr("lpdg_viz.solver.tuning.SMALL_MODEL", 0)


def grid(seed, scale=1.0):
    random = np.random.default_rng(seed)
    rows, columns, labels = random.integers(3, 13, 3)
    weights = (random.random(shape) * scale / 2 for shape in ((rows, columns - 1), (rows - 1, columns)))
    costs = random.random((rows, columns, labels)) * scale
    costs[..., 1:][random.random((rows, columns, labels - 1)) < 0.1] = np.inf
    return MRF.from_cost_volume(costs, *weights, cap=random.choice([1, 2.5, np.inf]))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.usefixtures("on_any_grid")
def test_one_step_comes_as_far_as_many_ordinary_sweeps_and_the_gaps_still_sum_to_the_gap(seed):
    scale = 10.0 ** (seed % 4 * 3 - 3)
    mrf = grid(seed, scale)
    frame = Solver(mrf, Options(stopping="never")).step()
    slow = Solver(mrf, Options(stopping="never", head_start=0))
    bounds = [slow.step().lower_bound for _ in range(8)]
    optimum = solve(mrf, Options(head_start=0)).energy
    assert frame.sweeps == 33
    assert bounds[-1] - 1e-3 * scale <= frame.lower_bound <= optimum + 1e-9 * scale
    assert frame.energy == pytest.approx(mrf.energy(frame.labelling)) == pytest.approx(optimum, rel=1e-2)
    assert frame.gaps.total == pytest.approx(frame.gap, abs=1e-8 * scale)


@pytest.mark.usefixtures("on_any_grid")
def test_quick_sweeps_that_go_astray_are_dropped(monkeypatch):
    def scramble(grid, *_):
        grid.messages[:] = np.random.default_rng(0).integers(0, 5000, len(grid.messages))

    monkeypatch.setattr("lpdg_viz.solver.dual.kernels.diagonals.pass_messages", scramble)
    mrf = MRF.from_cost_volume(np.random.default_rng(0).random((9, 9, 4)) + np.arange(4), 1000, 1000)
    astray, plain = (Solver(mrf, Options(head_start=count)).step() for count in (8, 0))
    assert astray.lower_bound == plain.lower_bound


@pytest.mark.usefixtures("on_any_grid")
def test_first_sweeps_limits_them_and_the_papers_schedule_has_none():
    assert Solver(grid(2), Options(first_sweeps=5)).step().sweeps == 5
    assert Solver(grid(2), Options(schedule="mplp")).step().sweeps == 1


@pytest.mark.slow
def test_ties_in_a_photograph_leave_no_seams_for_clusters_to_chase():
    result = solve(example("motorcycle-accurate"), time_limit=600)
    assert result.status == "optimal"
    assert result.sweeps < 200


@pytest.mark.parametrize("seed", [0, 1, 4])  # the head start alone does not certify these
@pytest.mark.usefixtures("on_any_grid")
def test_a_narrow_focus_reaches_the_same_optimum_with_few_full_sweeps(seed, monkeypatch):
    monkeypatch.setattr("lpdg_viz.solver.tuning.LARGE_MODEL", 0)
    mrf = MRF.from_cost_volume(np.random.default_rng(seed).random((60, 60, 8)), 0.1, 0.1)
    solver, narrow, full = Solver(mrf, Options(elimination="never")), 0, 0
    while solver.status is None:
        before, sweeper = solver.lower_bound, solver._state.sweeper
        narrow, full = narrow + (sweeper.is_narrow and not sweeper.is_everywhere), full + sweeper.is_everywhere
        solver.advance()
        assert solver.lower_bound >= before - 1e-9
    monkeypatch.undo()
    assert solver.status == "optimal" and narrow > 3 * full
    assert solver.energy == pytest.approx(solve(mrf).energy, abs=1e-4)

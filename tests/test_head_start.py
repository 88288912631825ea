"""The quick first sweeps of a large grid."""

import numpy as np
import pytest

from lpdg_viz import MRF, Options, Solver, example, solve


@pytest.fixture
def on_any_grid(monkeypatch):
    monkeypatch.setattr("lpdg_viz.solver.dual.head_start.SMALL_POOL", 0)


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
    monkeypatch.setattr("lpdg_viz.solver.dual.head_start._MOMENTUM", 50.0)
    mrf = MRF.from_cost_volume(np.random.default_rng(0).random((9, 9, 4)), 10, 10)
    astray, plain = (Solver(mrf, Options(head_start=count)).step() for count in (8, 0))
    assert astray.lower_bound == plain.lower_bound


@pytest.mark.usefixtures("on_any_grid")
def test_first_sweeps_limits_them_and_the_papers_schedule_has_none():
    assert Solver(grid(2), Options(first_sweeps=5)).step().sweeps == 5
    assert Solver(grid(2), Options(schedule="mplp")).step().sweeps == 1


def test_ties_in_a_photograph_leave_no_seams_for_clusters_to_chase():
    result = solve(example("motorcycle-accurate"), time_limit=600)
    assert result.status == "optimal"
    assert result.sweeps < 200

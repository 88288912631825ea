import dataclasses
import itertools
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import require
from oracles import Plain, random_grid, random_model, toulbar2_optimum

from lpdg_viz import MRF, Options, Potts, Solver, example, solve
from lpdg_viz.running.timed_solve import TimedSolve
from lpdg_viz.solver.dual import focus
from lpdg_viz.solver.dual.kernels import clusters


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_the_default_certifies_the_brute_force_optimum(seed):
    plain = random_model(seed, labels=(1 + seed % 2, 4), forbidden=0.1 * (seed % 4))
    result, optimum = solve(plain.mrf()), plain.optimum()
    assert result.status == ("optimal" if optimum < np.inf else "infeasible")
    assert result.energy == pytest.approx(optimum, abs=1e-4)
    assert result.energy == pytest.approx(plain.energy(result.labelling))


@pytest.mark.parametrize("seed", range(3))
def test_the_default_agrees_with_toulbar2_past_brute_force(seed):
    try:
        import pytoulbar2  # noqa: F401
    except ImportError:
        require(False, "pytoulbar2 is not installed")
    plain = random_grid(seed, 6, 6, labels=4)
    result = solve(plain.mrf())
    assert (result.status, result.energy) == ("optimal", pytest.approx(toulbar2_optimum(plain), abs=2e-4))


@pytest.mark.parametrize("schedule", ["mplp", "trws"])
@pytest.mark.parametrize("seed", range(5))
def test_on_binary_models_the_first_relaxation_reaches_the_lp(seed, schedule):
    plain = random_model(seed, 8, labels=(2, 2), higher=False)
    result = solve(plain.mrf(), Options(schedule=schedule, tighten=False))
    assert result.lower_bound == pytest.approx(plain.lp_bound(), abs=5e-3)
    assert result.status == ("optimal" if result.gap <= 1e-4 else "relaxed")
    assert result.clusters == 0


def test_the_triangle_by_hand():
    result = solve(example("triangle").mrf, Options.paper())
    assert (result.status, result.energy, result.clusters) == ("optimal", 5, 1)
    assert result.pairwise_bound == pytest.approx(3, abs=1e-3)
    assert result.labelling.tolist() == [1, 0, 0]


def odd_ring(length, weight=-1.0):
    return MRF.from_factors([2] * length, [Potts(node, (node + 1) % length, weight) for node in range(length)])


def test_each_reason_to_stop_is_told():
    clique = Plain([2] * 5, [Potts(*pair, -1.0) for pair in itertools.combinations(range(5), 2)]).mrf()
    assert solve(odd_ring(5), Options.paper()).status == "exhausted"
    assert solve(odd_ring(5), Options(tolerance=1.5)).status == "within_tolerance"
    assert solve(odd_ring(5), Options(tighten=False)).status == "relaxed"
    assert solve(odd_ring(5), time_limit=0).status == "time_limit"
    assert solve(odd_ring(5), callback=lambda _: True).status == "interrupted"
    assert solve(clique, Options.paper(batch=1)).status == "stalled"
    assert solve(clique).status == "optimal"


@pytest.mark.parametrize("kernel", ["find_minima", "sontag_scores", "update_clusters"])
def test_a_step_that_outlasts_the_caller_is_left_behind(monkeypatch, kernel):
    """The kernel stays busy until the result is back."""
    is_busy, is_back, real = threading.Event(), threading.Event(), getattr(clusters, kernel)
    monkeypatch.setattr(clusters, kernel, lambda *arguments: (is_busy.set(), is_back.wait(), real(*arguments)))
    monkeypatch.setattr(focus, "SLICE", 1)
    plain = random_model(0, 9, higher=False)
    result = TimedSolve(plain.mrf(), Options(), np.inf, lambda _: is_busy.is_set()).result()
    is_back.set()
    assert result.status == "interrupted" and result.lower_bound <= plain.optimum()
    assert result.energy == pytest.approx(plain.energy(result.labelling))
    assert result.frame.gaps.total == pytest.approx(result.frame.gap)


def test_a_long_frustrated_cycle_is_found():
    result = solve(odd_ring(41), Options(family="cycles"))
    assert (result.status, result.energy, result.clusters) == ("optimal", -40, 1)


@pytest.mark.parametrize(
    "factors",
    [
        [((0,), [np.inf] * 2)],
        [((), np.inf)],
        [(pair, [[np.inf, 0], [0, np.inf]]) for pair in ((0, 1), (1, 2), (0, 2))],
    ],
)
def test_an_infeasible_model_is_proved_so(factors):
    report = json.loads(json.dumps(solve(MRF.from_factors([2] * 3, factors)).to_json(), allow_nan=False))
    assert (report["status"], report["energy"], report["gap"]) == ("infeasible", None, None)


def test_a_forbidden_state_has_an_infinite_gap():
    gaps = Solver(MRF.from_factors([2, 2, 2], [((0, 1), [[np.inf, 0], [0, 1]])])).gaps([0, 0, 0])
    assert gaps.per_edge.tolist() == [np.inf]
    assert gaps.per_pixel.tolist() == [np.inf, np.inf, 0]


@pytest.mark.parametrize("huge", [1e12, 1e30])
def test_a_huge_cost_in_place_of_a_forbidden_state_does_not_swamp_the_rest(huge):
    plain = random_model(3, higher=False, forbidden=0.15)
    result = solve(Plain(plain.counts, [(scope, table.clip(max=huge)) for scope, table in plain.tables()]).mrf())
    assert (result.status, result.energy) == ("optimal", pytest.approx(plain.optimum(), abs=1e-4))


@pytest.mark.parametrize("counts", [[1], [3], [1, 1, 2]])
def test_a_model_without_edges(counts):
    result = solve(MRF.from_factors(counts, [((0,), -np.arange(counts[0]))]))
    assert (result.status, result.energy) == ("optimal", 1 - counts[0])


def test_a_seed_fixes_the_run_whatever_the_threads_or_frames_asked_for():
    mrf = random_grid(0, 8, 8).mrf()

    def bounds(seed, with_frames):
        solver = Solver(mrf, Options(score="random", batch=3, seed=seed))
        take_step = solver.step if with_frames else solver.advance
        return [(take_step(), solver.lower_bound)[1] for _ in range(200)]

    with ThreadPoolExecutor(4) as pool:
        first, second, third, other = pool.map(bounds, [1, 1, 1, 2], [True, False, True, True])
    assert first == second == third != other


def test_frames_are_immutable():
    solver = Solver(random_model(0).mrf())
    frame = solver.step()
    before = frame.gaps.per_edge.copy(), frame.labelling.copy()
    with pytest.raises(dataclasses.FrozenInstanceError):
        frame.step = 3
    with pytest.raises(ValueError, match="read-only"):
        frame.gaps.per_pixel[0] = 1
    list(solver.steps())
    assert (frame.gaps.per_edge == before[0]).all() and (frame.labelling == before[1]).all()


def test_new_options_apply_at_the_next_step_and_reopen_an_uncertified_run():
    solver = Solver(random_grid(0, 8, 8).mrf(), Options(tighten=False))
    assert list(solver.steps())[-1].status == "relaxed"
    solver.options = Options(batch=2)
    frame = next(frame for frame in solver.steps() if frame.phase == "add")
    assert len(frame.clusters) == 2
    assert list(solver.steps())[-1].status == "optimal"


@pytest.mark.parametrize(
    "name", ["tsukuba-crop", "motorcycle-quarter", "deconv-smooth", "deconv-plain", "tsukuba-full"]
)
def test_the_benchmark_models_are_certified(shared, lpdg, name):
    file = f"{name}.UAI.LG.xz"
    known = json.loads((shared / "models" / "optima.json").read_text())[file]
    for flags in ([], ["--no-round-bound"]):  # rounding can end a run before the pairwise LP is solved
        result = lpdg("solve", shared / "models" / file, *flags)
        assert (result["status"], result["energy"]) == ("optimal", pytest.approx(known["energy"], abs=1e-3))
    assert result["pairwise_bound"] == pytest.approx(known["pairwise_bound"], abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["motorcycle", "deconv-rings", "potts-grid", *range(8)])
def test_the_best_labelling_is_never_worse_than_a_decoding_so_far(name):
    mrf = example(name).mrf if isinstance(name, str) else random_model(name, 9, forbidden=0.05 * (name % 2)).mrf()
    solver, least = Solver(mrf, Options(first_sweeps=36, sweeps_per_round=7, batch=3)), np.inf
    for step in range(60):
        if step in (45, 50):
            solver.options = dataclasses.replace(solver.options, schedule="mplp" if step == 45 else "trws")
        frame = solver.step()
        least = min(least, mrf.energy(frame.decoded), frame.energy)
        assert frame.energy == pytest.approx(least, abs=1e-6) == mrf.energy(frame.labelling)

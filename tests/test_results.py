"""What a result holds, and results and solvers in other processes."""

import json
import pickle
import time

import numpy as np
import pytest
from oracles import random_grid
from test_soundness import awkward_model

from lpdg_viz import MRF, Options, Problem, Solver, example, race, record, solve
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.compiling.jit import kernel_named
from lpdg_viz.solver.warmup import PARTS


@pytest.mark.slow
@pytest.mark.parametrize("run", [solve, lambda *given, **named: record(*given, **named).result])
def test_a_result_has_every_key_of_the_command_line(run, lpdg, tmp_path):
    problem = example("deconv-rings")
    np.save(tmp_path / "start.npy", start := np.zeros(problem.mrf.shape, int))
    printed = lpdg("example", "deconv-rings", "--paper", "--no-tighten", "--initial", tmp_path / "start.npy")
    result = run(problem, Options.paper(tighten=False), initial=start)
    keys = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert keys.keys() == printed.keys() and all(hasattr(result, name) for name in keys)
    assert (result.error_percent, result.initial_energy) == (printed["error_percent"], printed["initial_energy"])
    assert result.smoothness == printed["smoothness"] > 0
    assert result.outlook == printed["outlook"] | {"advice": "Try tighten=True."}


def test_a_result_keeps_the_warnings_of_its_problem():
    result = solve(Problem("Warned", example("triangle").mrf, warnings=("it looks odd",)))
    assert (result.warnings, result.outlook, result.to_json()["warnings"]) == (
        ("it looks odd",),
        None,
        ["it looks odd"],
    )


def test_a_result_that_was_stopped_in_mid_step_can_be_pickled():
    def endless(_candidates):
        while True:
            time.sleep(0.01)
            allow_stop()

    result = solve(example("triangle"), Options(score=endless), time_limit=0.3)
    assert (result.status, result.has_frame) == ("time_limit", False)
    again = pickle.loads(pickle.dumps(result))
    assert (again.energy, again.frame.labelling.tolist()) == (result.energy, result.labelling.tolist())


@pytest.mark.parametrize("protocol", [4, 5])
@pytest.mark.parametrize("relaxation", ["local", "semidefinite"])
def test_a_pickled_solver_goes_on_alike_and_compiles_nothing(protocol, relaxation):
    mrf = random_grid(0, 7, 7, 2, signed=relaxation != "local").mrf()
    solver = Solver(mrf, Options(relaxation=relaxation, first_sweeps=2, stopping="never"))
    solver.advance()
    again = pickle.loads(pickle.dumps(solver, protocol))
    for _ in range(8):
        assert again.step().gaps.per_pixel.tobytes() == solver.step().gaps.per_pixel.tobytes()
    assert {len(kernel_named(name).dispatcher.overloads) for part in PARTS for name in part.kernels} == {1}


@pytest.mark.parametrize("seed", range(40))
def test_local_gaps_sum_to_the_gap_at_every_step_whatever_the_size_of_the_costs(seed):
    solver = Solver(mrf := awkward_model(seed).mrf(), Options.paper() if seed % 5 == 0 else Options())
    for _, frame in zip(range(15), solver.steps(), strict=False):
        for gaps, energy in ((frame.gaps, frame.energy), (frame.decoded_gaps, frame.decoded_energy)):
            gap = max(energy - frame.lower_bound, 0) if energy < np.inf else np.inf
            parts = sum(getattr(gaps, f"per_{kind}").sum() for kind in ("node", "edge", "factor", "cluster"))
            assert frame.status == "infeasible" or (gaps.total, parts) == pytest.approx((gap, gap), 1e-9, 1e-9)
    assert mrf.node_count == len(frame.labelling)


def test_an_allowance_for_rounding_makes_no_hot_spot():
    mrf = MRF.from_edges([[0, 1e13], [1e13, 0], [0, 0.3]], [[0, 1], [1, 2]], [5e12, 1])
    solver = Solver(mrf, Options(stopping="never"))
    frame = [solver.step() for _ in range(5)][-1]
    assert frame.gap > 0.1 and frame.gaps.per_pixel == pytest.approx([frame.gap / 3] * 3, abs=0.01)


@pytest.mark.parametrize("run", [solve, lambda *given: race(given[0], ["lpdg"], time_limit=0.1)["lpdg"]])
def test_a_result_of_stereo_has_its_error_and_threshold(run):
    result = run(problem := example("layers", scale=0.25))
    assert (result.error_percent, result.error_threshold) == (problem.error_percent(result.labelling), 4)
    assert result.smoothness is None and "smoothness" not in result.to_json()


def test_a_start_over_segments_may_have_a_label_for_each_pixel(tmp_path):
    segments = np.array([[0, 0, 1], [2, -1, 1]])
    problem = Problem("Parts", MRF.from_edges([[0, 1], [2, 0], [0, 4]], [[0, 1], [1, 2]], 0.5), segments=segments)
    np.save(path := tmp_path / "start.npy", by_pixel := np.array([[0, 0, 1], [0, 0, 1]]))
    assert Solver(problem, initial=by_pixel).frame().labelling.tolist() == [0, 1, 0]
    for start in (by_pixel, path):
        assert solve(problem, initial=start).initial_energy == record(problem, initial=start).result.initial_energy == 1

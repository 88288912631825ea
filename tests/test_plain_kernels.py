"""With NUMBA_DISABLE_JIT=1 every kernel runs as plain Python, which checks its indices and shows its coverage."""

import json
import os
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
from driving import ROOT
from oracles import label_matrix, random_grid, random_model, random_on_matrix

from lpdg_viz import MRF, Options, Solver, example
from lpdg_viz.solver import tuning
from lpdg_viz.solver.compiling.jit import Kernel, kernel_named
from lpdg_viz.solver.saving import restore, save
from lpdg_viz.solver.warmup import PARTS

SHORT = {"first_sweeps": 3, "sweeps_per_round": 2, "batch": 3}


def runs():
    """Between them, these use every kind of edge, cluster, schedule, decoder and method."""
    general, triangle, never = random_model(1, forbidden=0.1).mrf(), example("triangle").mrf, {"stopping": "never"}
    yield from ((general, Options(family=family, **SHORT, **never), 12) for family in ("cliques", "cycles", "greedy"))
    yield triangle, Options.paper(**SHORT), 12
    yield triangle, Options(first_sweeps=200, **never), 40
    yield triangle, Options(relaxation="semidefinite", first_sweeps=1, annealing=False, round_bound=False), 3
    yield random_grid(0).mrf(), Options.paper(**SHORT, **never), 12
    yield random_on_matrix(0).mrf(), Options(elimination="eager", **SHORT), 12
    for cap in (1, 3):
        yield random_grid(0, 4, 4, 9, cap, signed=False).mrf(), Options(score="sontag", **SHORT, **never), 9


def small_runs():
    """The bound and the energy after each step, and some other numbers."""
    bounds, others = [], []
    for mrf, options, steps in runs():
        solver = Solver(mrf, options)
        bounds += [(frame.lower_bound, frame.energy) for frame in (solver.step() for _ in range(steps))]
        again = restore(mrf, options, save(solver))
        frame, margins, _ = again.inspect().frame_and_more(lambda _: None)
        others += [(frame.lower_bound, margins.min() + again.inspect().tables().reparameterised(mrf.node_count).min())]
    with mock.patch.object(tuning, "SMALL_MODEL", 0):
        solver = Solver(random_grid(0, 3, 4, 3, 2, signed=False).mrf(), Options(head_start=2))
        bounds.append((solver.step().lower_bound, solver.energy))
    random = np.random.default_rng(0)
    grids = [MRF.from_cost_volume(random.random((3, 3, 3)), *(random.random((*s, 3, 3)) for s in ((3, 2), (2, 3))))]
    for form, labels, bend in (("quadratic", 36, 0), ("quadratic", 5, 1), ("any band", 10, 0)):
        unary = random.random((3, 3, labels)) + bend * (np.arange(labels) - random.integers(5, size=(3, 3, 1))) ** 2 * 2
        grids.append(MRF.from_cost_volume(unary, 0.1, 0.1, label_costs=label_matrix(form, labels, random)))
    with mock.patch.multiple(tuning, SMALL_MODEL=0, FIRST_TRY=0, REVIEW_PERIOD=1):
        for solver in map(Solver, grids):
            bounds += [(frame.lower_bound, frame.energy) for frame in (solver.step() for _ in range(2))]
    solver = Solver(random_model(1).mrf())
    solver._state.search_labellings(np.arange(6), 400_000)
    return [*bounds, (solver.lower_bound, solver.energy)], others


@pytest.mark.plain
def test_these_runs_keep_their_bounds_below_their_energies():
    bounds, _ = small_runs()
    assert len(bounds) > 100 and all(bound <= energy + 1e-9 for bound, energy in bounds)


@pytest.mark.slow
def test_every_kernel_gives_the_same_numbers_as_plain_python(monkeypatch):
    called, call = set(), Kernel.__call__
    monkeypatch.setattr(Kernel, "__call__", lambda kernel, *given: (called.add(kernel), call(kernel, *given))[1])
    compiled = small_runs()
    assert [name for part in PARTS for name in part.kernels if kernel_named(name) not in called] == []
    settings = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(ROOT / "tests")}
    code = "import json, test_plain_kernels; print(json.dumps(test_plain_kernels.small_runs()))"
    plain = subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=settings, capture_output=True, text=True)
    assert plain.returncode == 0, plain.stderr
    np.testing.assert_allclose(np.concatenate(json.loads(plain.stdout)), np.concatenate(compiled), atol=1e-6)

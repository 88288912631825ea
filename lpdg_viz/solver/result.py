"""Running a solver to its end, against the clock."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from lpdg_viz.arrays import Ints, read_only
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver.frame import Frame, Status, gap_between
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import warm_up


@dataclass(frozen=True, eq=False)
class Result:
    """How a run ended. The energy is that of the best labelling, rescored on the original model."""

    status: Status
    energy: float
    lower_bound: float
    pairwise_bound: float  # the bound before any cluster
    labelling: Ints = field(repr=False)
    clusters: int
    sweeps: int
    seconds: float  # set-up included, compiling not
    trace: tuple[tuple[float, float, float], ...] = field(repr=False)  # seconds, lower bound, energy
    frame: Frame = field(repr=False)  # of the last step

    @property
    def gap(self) -> float:
        """The energy less the lower bound."""
        return gap_between(self.energy, self.lower_bound)

    def to_json(self) -> dict[str, Any]:
        """The result as strict JSON values: an infinite number becomes None."""
        numbers = ("energy", "lower_bound", "gap", "pairwise_bound", "clusters", "sweeps", "seconds")
        return {
            "status": self.status,
            **{name: finite_or_none(getattr(self, name)) for name in numbers},
            "labelling": self.labelling.tolist(),
            "trace": [[finite_or_none(value) for value in row] for row in self.trace],
        }


def finite_or_none(value: float) -> float | None:
    """A number that strict JSON can hold."""
    return value if math.isfinite(value) else None


def solve(
    mrf: MRF,
    options: Options | None = None,
    *,
    time_limit: float = 60.0,
    callback: Callable[[Solver], bool | None] | None = None,
) -> Result:
    """Solve until the run ends or `time_limit` seconds have passed.

    `callback` sees the solver after each step, and interrupts the run by returning True.
    """
    if not time_limit >= 0:
        raise InputError(f"the time limit must be at least 0 seconds, not {time_limit}")
    warm_up()
    start = time.perf_counter()
    solver = Solver(mrf, options)
    trace = []
    while solver.status is None:
        seconds = time.perf_counter() - start
        trace.append((seconds, solver.lower_bound, solver.energy))
        if seconds >= time_limit:
            solver._interrupt("time_limit")
        else:
            solver.advance()
            if callback and callback(solver):
                solver._interrupt("interrupted")
    return result_of(solver, time.perf_counter() - start, trace)


def result_of(solver: Solver, seconds: float, trace: list[tuple[float, float, float]]) -> Result:
    """The result of a solver that has ended. The trace gets its last row."""
    assert solver.status is not None
    labelling = read_only(solver._best.labelling.copy())
    energy, bound = solver._relaxation.mrf.energy(labelling), solver.lower_bound
    # Two sums of the same costs in another order may differ in the last digits.
    bound = min(bound, energy)
    return Result(
        status=solver.status,
        energy=energy,
        lower_bound=bound,
        pairwise_bound=bound if solver._pairwise_bound is None else min(bound, solver._pairwise_bound),
        labelling=labelling,
        clusters=len(solver._relaxation.clusters),
        sweeps=solver._sweeps,
        seconds=seconds,
        trace=(*trace, (seconds, bound, energy)),
        frame=solver.frame(),
    )

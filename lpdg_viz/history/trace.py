"""The bounds at every step of a run."""

from typing import get_args

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.solver.frame import Phase
from lpdg_viz.solver.methods import METHODS as _METHODS
from lpdg_viz.solver.methods import uses_inequalities
from lpdg_viz.solver.solver import Solver

PHASES, METHODS = get_args(Phase), tuple(_METHODS)
ROW = np.dtype(
    [("phase", "u1")]
    + [(name, "i4") for name in ("sweeps", "rounds", "clusters")]
    + [(name, "f8") for name in ("seconds", "lower_bound", "energy")]
    + [("method", "u1")]
)


class Trace:
    """One row for each step, from step 0."""

    def __init__(self, rows: np.ndarray | None = None) -> None:
        self._rows = np.zeros(0, ROW) if rows is None else rows.copy()
        self._count = len(self._rows)

    def __len__(self) -> int:
        return self._count

    @property
    def rows(self) -> np.ndarray:
        return self._rows[: self._count]

    @property
    def seconds(self) -> float:
        """The solver's time for all steps."""
        return float(self.rows["seconds"][-1]) if self._count else 0.0

    def append(self, solver: Solver, seconds: float) -> None:
        """Record the solver's latest step, which took this long."""
        if self._count == len(self._rows):
            self._rows = np.concatenate([self._rows, np.zeros(self._count + 256, ROW)])
        view = solver.inspect()
        counts = PHASES.index(view.phase), view.sweeps, view.rounds, view.cluster_count
        self._rows[self._count] = (
            *counts,
            self.seconds + seconds,
            solver.lower_bound,
            solver.energy,
            METHODS.index(view.method),
        )
        self._count += 1

    def amend(self, solver: Solver) -> None:
        """Give the last row the solver's present bounds."""
        self.rows[["lower_bound", "energy"]][-1] = solver.lower_bound, solver.energy

    def agrees_with(self, solver: Solver) -> bool:
        """Whether the solver's latest step has exactly the recorded bound, and no higher an energy.

        The best labelling of a version 1 file may lag behind its decoding.
        """
        bound, energy = self.rows[["lower_bound", "energy"]][solver.inspect().step].item()
        return bound == solver.lower_bound and solver.energy <= energy + 1e-9 * abs(energy) + 1e-12

    def steps_of(self, *phases: Phase) -> np.ndarray:
        """The steps that did any of this."""
        return np.flatnonzero(np.isin(self.rows["phase"], [PHASES.index(phase) for phase in phases]))

    @property
    def stops(self) -> list[int]:
        """The steps that show what a round has left: scorings and eliminations."""
        return list(self.steps_of("score", "eliminate").tolist())

    @property
    def first_stop(self) -> int:
        """The step that shows what the first relaxation leaves or, if that leaves nothing, the start."""
        return next(iter(self.stops), 0)

    def curve(self, most: int = 400) -> Floats:
        """At most this many evenly spread columns of (step, lower bound, energy)."""
        steps = spread(np.arange(self._count), most)
        return np.stack([steps, self.rows["lower_bound"][steps], self.rows["energy"][steps]])


def with_inequalities(rows: np.ndarray) -> np.ndarray:
    """Return which of a trace's rows belong to a method that uses inequalities in place of clusters."""
    return np.array([uses_inequalities(name) for name in METHODS])[rows["method"]]


def spread(values: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the values, evenly spaced, with the first and the last."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).round().astype(int)]

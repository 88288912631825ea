"""The trace of a run: its lower bound, best energy, time and counts at every step."""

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
_NEGLIGIBLE = 1e-7  # part of the first gap; a relaxation that leaves less counts as tight


class Trace:
    """A growing table with one row of type `ROW` for each step, from step 0."""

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
        """Add a row for the solver's latest step, which took `seconds`."""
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
        """Overwrite the last row's lower bound and energy with the solver's present ones."""
        self.rows[["lower_bound", "energy"]][-1] = solver.lower_bound, solver.energy

    def agrees_with(self, solver: Solver) -> bool:
        """Whether the solver's latest step has exactly the recorded bound, and no higher an energy.

        The best labelling of a version 1 file may lag behind its decoding.
        """
        bound, energy = self.rows[["lower_bound", "energy"]][solver.inspect().step].item()
        return bound == solver.lower_bound and solver.energy <= energy + 1e-9 * abs(energy) + 1e-12

    def steps_of(self, *phases: Phase) -> np.ndarray:
        """Return the steps that were in any of these phases."""
        return np.flatnonzero(np.isin(self.rows["phase"], [PHASES.index(phase) for phase in phases]))

    @property
    def stops(self) -> list[int]:
        """The steps that end a round and show the gaps that remain: scorings and eliminations."""
        return list(self.steps_of("score", "eliminate").tolist())

    def model_began(self, step: float = np.inf) -> int:
        """Return the first step of the model that a step has, by default the last: its latest edit, or 0."""
        edits = self.steps_of("edit")
        return int(edits[edits <= step].max(initial=0))

    @property
    def first_stop(self) -> int:
        """The step that shows the gaps left by the last model's first relaxation, or 0 if there is no such step."""
        began = self.model_began()
        return next((stop for stop in self.stops if stop > began), 0)

    @property
    def looseness(self) -> float:
        """How far the first relaxation's bound lies below the best energy of the whole run."""
        return float(self.rows["energy"][-1]) - float(self.rows["lower_bound"][self.first_stop - 1])

    @property
    def is_audit(self) -> bool:
        """Whether the steps are another solver's labellings."""
        return bool(self._count) and PHASES[self.rows["phase"][0]] == "audit"

    @property
    def is_tight(self) -> bool:
        """Whether the first relaxation leaves next to nothing of the gap that the best labelling had at the start."""
        first_gap = float(self.rows["energy"][-1]) - float(self.rows["lower_bound"][self.model_began()])
        return self.looseness <= _NEGLIGIBLE * first_gap < np.inf and not self.is_audit

    def curve(self, most: int = 400) -> Floats:
        """Return at most `most` evenly spread columns of (step, lower bound, energy), for a chart.

        The curves of different models are kept apart: a column with NaN comes before each edit, beside its two ends.
        """
        edits = self.steps_of("edit")
        steps = np.union1d(spread(np.arange(self._count), most), [edits - 1, edits])
        columns = np.stack([steps, self.rows["lower_bound"][steps], self.rows["energy"][steps]])
        return np.insert(columns, steps.searchsorted(edits), edits * [[1], [np.nan], [np.nan]], axis=1)


def with_inequalities(rows: np.ndarray) -> np.ndarray:
    """Return which of a trace's rows belong to a method that uses inequalities in place of clusters."""
    return np.array([uses_inequalities(name) for name in METHODS])[rows["method"]]


def spread(values: np.ndarray, most: int) -> np.ndarray:
    """Return at most `most` of the values, evenly spaced, including the first and the last."""
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).round().astype(int)]

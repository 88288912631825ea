"""Where and how to sweep."""

from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.momentum import Momentum
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, require

# The first radius is this over the mean degree: 8 steps on a 4-connected grid, 1 under a blur.
_REACH = 32
# A sweep of part of a grid is slower per node, and a change of focus costs the momentum.
_WORTHWHILE = 0.4
SMALL_POOL = 10**6


class Sweeper:
    """Runs sweeps under either schedule. MPLP is the paper's: plain, and always everywhere."""

    def __init__(self, relaxation: Relaxation) -> None:
        self.focus = Focus.everywhere(relaxation)
        self._momentum: Momentum | None = None
        self._first_radius = max(1, round(_REACH * relaxation.mrf.node_count / max(2 * len(relaxation.edges), 1)))
        self._radius = self._first_radius

    @property
    def nbytes(self) -> int:
        return self._momentum.nbytes if self._momentum else 0

    @property
    def is_everywhere(self) -> bool:
        return self.focus.fraction == 1

    def notes(self) -> Noted:
        return {"focus": self.focus.active, "radius": self._radius} | (self._momentum.notes() if self._momentum else {})

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        active = notes.array("focus", np.bool_, relaxation.mrf.node_count)
        require(active.any(), "focus")
        self.focus, self._radius = Focus.on(relaxation, active), notes.count("radius", 1, 8 * _REACH * len(active))
        if "momentum" in notes:
            self._momentum = Momentum(relaxation, self.focus)
            self._momentum.recall(relaxation, notes)

    def is_cheap(self, relaxation: Relaxation) -> bool:
        """Whether a full sweep is so quick that keeping the momentum is worth more than a focus."""
        return relaxation.pool_size < SMALL_POOL

    def sweep(self, relaxation: Relaxation, schedule: str, bound: float) -> float:
        """One sweep, which never lowers the bound. Returns the new one."""
        if schedule == "mplp":
            self._momentum = None
            return self.focus.sweep(relaxation, schedule)
        self._momentum = self._momentum or Momentum(relaxation, self.focus)
        return self._momentum.accelerate(relaxation, partial(self.focus.sweep, relaxation, schedule), bound)

    def halt(self) -> None:
        """Drop the momentum, which is as large as the messages."""
        self._momentum = None

    def adapt(self, is_slow: bool) -> None:
        """Double the radius when slack must come from further away; start over after a full sweep."""
        if self.is_everywhere:
            self._radius = self._first_radius
        elif is_slow:
            self._radius *= 2

    def aim(self, relaxation: Relaxation, loose: Bools | None, graph_changed: bool = False) -> None:
        """Focus around the loose nodes, or everywhere if none is given or little would be saved."""
        focus = None if loose is None or not loose.any() else Focus.around(relaxation, loose, self._radius)
        if focus is None or focus.fraction > _WORTHWHILE or self._radius > len(focus.active):
            if self.is_everywhere and not graph_changed:
                return
            focus = Focus.everywhere(relaxation)
        if graph_changed or not np.array_equal(focus.active, self.focus.active):
            self.focus, self._momentum = focus, None

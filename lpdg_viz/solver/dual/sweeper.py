"""Where and how to sweep."""

from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools
from lpdg_viz.heaps import trim_heaps
from lpdg_viz.solver.dual.focus import Focus, around
from lpdg_viz.solver.dual.momentum import Momentum
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, require

# The first radius is this over the mean degree: 8 steps on a 4-connected grid, 1 under a blur.
_REACH = 32
# A sweep of part of a grid is slower per node, and a change of focus costs the momentum.
_WORTHWHILE = 0.4
# On a large grid with at most this part of its nodes loose, the focus stays narrow.
_FEW, _NARROW = 0.05, 0.2
_THWARTED = 4  # a focus that stays this many times short of its radius gives way to full sweeps
SMALL_POOL = 10**6


class Sweeper:
    """Runs sweeps under either schedule. MPLP is the paper's: plain, and always everywhere."""

    def __init__(self, relaxation: Relaxation) -> None:
        self.focus = Focus.everywhere(relaxation)
        self.is_narrow = False  # full sweeps are then few, and have no momentum
        self._momentum: Momentum | None = None
        self._first_radius = max(1, round(_REACH * relaxation.mrf.node_count / max(2 * len(relaxation.ends), 1)))
        self._radius = self._first_radius

    @property
    def nbytes(self) -> int:
        return self._momentum.nbytes if self._momentum else 0

    @property
    def is_everywhere(self) -> bool:
        return self.focus.fraction == 1

    @property
    def is_surveying(self) -> bool:
        """Whether these are the few full sweeps between two narrow foci."""
        return self.is_narrow and self.is_everywhere

    def notes(self) -> Noted:
        aim: Noted = {"focus": self.focus.active, "radius": self._radius, "narrow": self.is_narrow or None}
        return aim | (self._momentum.notes() if self._momentum else {})

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        active = notes.array("focus", np.bool_, relaxation.mrf.node_count)
        require(active.any(), "focus")
        self.focus, self._radius = Focus.on(relaxation, active), notes.count("radius", 1, 8 * _REACH * len(active))
        self.is_narrow = "narrow" in notes
        if "momentum" in notes:
            self._momentum = Momentum(relaxation, self.focus)
            self._momentum.recall(relaxation, notes)

    def is_cheap(self, relaxation: Relaxation) -> bool:
        """Whether a full sweep is so quick that keeping the momentum is worth more than a focus."""
        return relaxation.entries < SMALL_POOL

    def sweep(self, relaxation: Relaxation, schedule: str, bound: float) -> float:
        """One sweep, which never lowers the bound. Returns the new one."""
        if schedule == "mplp" or self.is_surveying:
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

    def aim(
        self, relaxation: Relaxation, loose: Bools | None, everywhere: bool = False, graph_changed: bool = False
    ) -> None:
        """Focus around the loose nodes, or everywhere if none is given or little would be saved."""
        self.is_narrow = loose is not None and relaxation.is_large_grid and loose.mean() < _FEW
        active = np.ones_like(self.focus.active)
        if loose is not None and loose.any() and self._radius <= len(loose) and (self.is_narrow or not everywhere):
            near, reached = around(relaxation, loose, self._radius, _NARROW if self.is_narrow else 1)
            if near.mean() <= _WORTHWHILE and self._radius <= _THWARTED * max(reached, self._first_radius):
                # A focus that can grow no more is kept, with its momentum, while it holds the gaps.
                is_kept = (
                    reached < self._radius and _NARROW < self.focus.fraction < 1 and self.focus.active[loose].all()
                )
                active = self.focus.active if is_kept else near
        if graph_changed or not np.array_equal(active, self.focus.active):
            self.focus, self._momentum = Focus.on(relaxation, active), None
            if relaxation.is_large_grid:
                trim_heaps()

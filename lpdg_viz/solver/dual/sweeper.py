"""Where sweeps go. Late in a run few nodes have any gap, so sweeps keep to a focus round those."""

from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from lpdg_viz.arrays import Bools
from lpdg_viz.heaps import trim_heaps
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.focus import Focus, around
from lpdg_viz.solver.dual.momentum import Momentum
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.snapshot import checked, node_flags


def _saved_focus(relaxation: Relaxation, active: Bools) -> Focus:
    return Focus.on(relaxation, node_flags(relaxation, active))


@dataclass
class Contest:
    """Whether full sweeps or a focus close more of the gap for their work, judged by the latest spell of each.

    Where many labels tie, as in a photomontage, the cause of a gap can lie further away than any focus reaches.
    """

    is_full: bool = True  # the present spell has full sweeps, with momentum
    reviews: int = 0  # in the present spell
    other_rate: float = tuning.FAST  # of the spell before it, in parts of the gap for each period of full sweeps
    closed: float = 0.0  # since the last judgement
    periods: float = 0.0

    def note(self, closed: float, periods: float) -> None:
        """Count a review, whose sweeps closed this part of the gap for the work of this many periods of full sweeps."""
        self.closed, self.periods, self.reviews = self.closed + closed, self.periods + periods, self.reviews + 1
        if self.periods >= tuning.SHORTEST_SPELL:
            rate, self.closed, self.periods = self.closed / self.periods, 0.0, 0.0
            if rate < self.other_rate and not (self.is_full and self.reviews < tuning.FULL_SPELL):
                self.is_full, self.other_rate, self.reviews = not self.is_full, rate, 0


@dataclass
class Sweeper:
    """What sweeps remember from one to the next: their focus, and their momentum within it."""

    focus: Focus = checked(_saved_focus, write=attrgetter("active"))
    doublings: int = 0  # of the focus's radius, since the last full sweep
    is_narrow: bool = False  # on a large grid with few loose nodes, full sweeps are few and have no momentum
    momentum: Momentum = field(default_factory=Momentum)
    contest: Contest = field(default_factory=lambda: Contest(reviews=tuning.FULL_SPELL))

    @property
    def is_everywhere(self) -> bool:
        """Whether sweeps visit all nodes."""
        return self.focus.fraction == 1

    @property
    def is_between_foci(self) -> bool:
        """Whether these are the few full sweeps between two narrow foci."""
        return self.is_narrow and self.is_everywhere

    def drop_momentum(self) -> None:
        """Forget the last move, which takes as much memory as the messages."""
        self.momentum = Momentum()

    def adapt_radius(self, is_slow: bool) -> None:
        """Double the radius if progress is slow, since the cause must lie further away. Full sweeps reset it."""
        self.doublings = 0 if self.is_everywhere else self.doublings + is_slow

    def refocus(
        self, relaxation: Relaxation, loose: Bools | None, everywhere: bool = False, graph_changed: bool = False
    ) -> None:
        """Focus round the loose nodes, or on all nodes if none is given or little would be saved."""
        if relaxation.is_general_grid and self.contest.is_full and tuning.FULL_SWEEPS_COMPETE:
            loose = None
        self.is_narrow = loose is not None and relaxation.is_large_grid and bool(loose.mean() < tuning.FEW_LOOSE)
        first_radius = max(1, round(tuning.FOCUS_REACH * relaxation.mrf.node_count / max(2 * len(relaxation.ends), 1)))
        active, radius = np.ones_like(self.focus.active), first_radius << self.doublings
        if loose is not None and loose.any() and radius <= len(loose) and (self.is_narrow or not everywhere):
            near = around(relaxation, loose, radius, tuning.NARROW_FOCUS if self.is_narrow else 1)
            if near.mean() <= tuning.LARGEST_FOCUS:
                active = self._keeping_momentum(near, loose) if self.is_narrow and self.doublings else near
        if graph_changed or not np.array_equal(active, self.focus.active):
            is_wider = self.is_narrow and active[self.focus.nodes].all() and not (active.all() or graph_changed)
            self.focus = Focus.on(relaxation, active)
            if is_wider:
                self.momentum.widen(relaxation, self.focus)
            else:
                self.drop_momentum()
            if relaxation.is_large_grid:
                trim_heaps()

    def _keeping_momentum(self, near: Bools, loose: Bools) -> Bools:
        """While progress is slow, prefer a narrow focus that contains the present one, since it keeps the momentum."""
        if self.is_everywhere or not tuning.KEEPS_FOCUS:
            return near
        if (both := near | self.focus.active).mean() <= tuning.WIDENED_FOCUS:
            return both
        is_full_grown = self.focus.fraction > tuning.NARROW_FOCUS
        return self.focus.active if is_full_grown and self.focus.active[loose].all() else near

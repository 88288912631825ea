"""Nesterov's extrapolation between sweeps.

Block ascent spends most of its sweeps drifting in one direction. Reparameterisations form an
affine space, so carrying on along the last move gives another one. A move that lowers the bound
is taken back, which keeps the bound monotone.
"""

import copy
import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from lpdg_viz.arrays import Floats, starts_of
from lpdg_viz.heaps import apart
from lpdg_viz.solver.dual import threads
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.kernels import focus as kernels
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes

_MOST = 0.998
_HEAD_START = 15
# With fewer labels, or on a smaller part of the grid, a whole copy takes little beside the rest.
_LEAN_LABELS, _LEAN_FRACTION = 8, 0.01
_REACH = 1e9  # costs that float32 holds with room to spare
_PARTS = 4  # for threads
_NONE = np.zeros(0, np.float32)


def is_large_grid(relaxation: Relaxation) -> bool:
    """Whether the memory that momentum takes is worth saving."""
    return relaxation.lattice.labels >= _LEAN_LABELS and relaxation.pool_size >= threads.WORTH_SHARING


class Momentum:
    """The last move of the messages within one focus. It is void once the focus or the graph changes.

    A copy of all that a sweep changes would nearly double a large grid's memory. There, only the half of the nodes'
    messages that the next sweep depends on is kept, in float32. That rounds the move, but never the reparameterisation.
    """

    def __init__(self, relaxation: Relaxation, focus: Focus, is_lean: bool | None = None) -> None:
        graph, self._focus, self._streak = relaxation.graph, focus, 0
        if is_lean is None:
            is_in_reach = 1 / _REACH < relaxation.costs.largest < _REACH
            is_lean = is_large_grid(relaxation) and focus.fraction > _LEAN_FRACTION and is_in_reach
        if focus.fraction == 1 and not is_lean:
            self._segments = np.array([[0, relaxation.pool_size]])
        else:
            degrees = int(graph.regions["arity"][focus.nodes].sum())
            room = np.empty((len(focus.nodes) + 2 * degrees + 2 * len(focus.clusters), 2), np.int64)
            count = kernels.list_segments(graph, focus.nodes, focus.active, focus.clusters, not is_lean, room)
            self._segments = room[:count].copy()
        zeros = apart if is_large_grid(relaxation) else np.zeros  # each focus needs another size, which riddles a heap
        self._previous = zeros(self._segments[:, 1].sum(), np.float64)
        self._parts = np.array_split(focus.nodes, _PARTS) if is_lean else []
        sizes = [kernels.extrapolate_leading(graph, part, focus.active, _NONE, 0.0) for part in self._parts]
        self._starts = starts_of(np.array(sizes, np.int64))
        self._leading = zeros(self._starts[-1], np.float32)

    @property
    def nbytes(self) -> int:
        return self._previous.nbytes + self._segments.nbytes + self._leading.nbytes

    def notes(self) -> Noted:
        leading = self._leading.copy() if self._parts else None
        return {"momentum": self._previous.copy(), "leading_momentum": leading, "streak": self._streak}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        """The earlier state must be a reparameterisation too, or carrying on from it would falsify the bound."""
        self._previous, self._streak = notes.costs("momentum", len(self._previous)), notes.count("streak")
        if self._parts:
            self._leading = notes.array("leading_momentum", np.float32, len(self._leading))
        earlier = copy.deepcopy(relaxation)
        copy.deepcopy(self).take_back(earlier)
        earlier.require_sound("momentum")

    def accelerate(self, relaxation: Relaxation, sweep: Callable[[], float], before: float) -> float:
        """Extrapolate, then sweep. Takes the bound, and returns the new one."""
        factor = min(1 - 2 / (self._streak + _HEAD_START), _MOST) if self._streak else 0.0
        self._extrapolate(relaxation.graph.pool, factor)
        self._extrapolate_leading(relaxation, factor)
        bound = sweep()
        if factor and bound < before:
            self.take_back(relaxation)
            bound, self._streak = sweep(), 0
        self._streak += 1
        return bound

    def take_back(self, relaxation: Relaxation) -> None:
        kernels.restore(relaxation.graph.pool, self._segments, self._previous)
        self._extrapolate_leading(relaxation, -1.0)

    def _extrapolate(self, pool: Floats, factor: float) -> None:
        if len(self._segments) != 1 or len(self._previous) < threads.WORTH_SHARING:
            kernels.extrapolate(pool, self._segments, self._previous, factor)
            return
        piece = pool[self._segments[0, 0] :]
        cuts = np.linspace(0, len(self._previous), threads.thread_count() + 1).astype(int)
        threads.run_together(
            [
                partial(kernels.extrapolate, piece, np.array([[start, end - start]]), self._previous[start:], factor)
                for start, end in itertools.pairwise(cuts)
            ]
        )

    def _extrapolate_leading(self, relaxation: Relaxation, factor: float) -> None:
        graph, active = relaxation.graph, self._focus.active
        jobs = [
            partial(kernels.extrapolate_leading, graph, part, active, self._leading[start:], factor)
            for part, start in zip(self._parts, self._starts, strict=False)
        ]
        if jobs:
            threads.run_all(relaxation.pool_size, *jobs)

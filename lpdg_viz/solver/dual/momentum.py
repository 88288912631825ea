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

from lpdg_viz.arrays import Floats
from lpdg_viz.heaps import apart
from lpdg_viz.solver.dual import threads
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.kernels import focus as kernels
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes

_MOST = 0.998
_HEAD_START = 15


class Momentum:
    """The last move of the messages within one focus. It is void once the focus or the graph changes."""

    def __init__(self, relaxation: Relaxation, focus: Focus) -> None:
        graph, self._streak = relaxation.graph, 0
        if focus.fraction == 1 and not relaxation.is_folded:
            self._segments = np.array([[0, relaxation.pool_size]])
        else:
            degrees = int(graph.regions["arity"][focus.nodes].sum())
            room = np.empty((len(focus.nodes) + 2 * degrees + 2 * len(focus.clusters), 2), np.int64)
            count = kernels.list_segments(graph, focus.nodes, focus.active, focus.clusters, room)
            self._segments = room[:count].copy()
        zeros = apart if relaxation.is_large_grid else np.zeros  # each focus needs another size, which riddles a heap
        self._previous = zeros(self._segments[:, 1].sum(), np.float64)

    @property
    def nbytes(self) -> int:
        return self._previous.nbytes + self._segments.nbytes

    def notes(self) -> Noted:
        return {"momentum": self._previous.copy(), "streak": self._streak}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        """The earlier state must be a reparameterisation too, or carrying on from it would falsify the bound."""
        self._previous, self._streak = notes.costs("momentum", len(self._previous)), notes.count("streak")
        earlier = copy.deepcopy(relaxation)
        kernels.restore(earlier.graph.pool, self._segments, self._previous)
        earlier.require_sound("momentum")

    def accelerate(self, relaxation: Relaxation, sweep: Callable[[], float], before: float) -> float:
        """Extrapolate, then sweep. Takes the bound, and returns the new one."""
        factor = min(1 - 2 / (self._streak + _HEAD_START), _MOST) if self._streak else 0.0
        self._extrapolate(relaxation.graph.pool, factor)
        bound = sweep()
        if factor and bound < before:
            kernels.restore(relaxation.graph.pool, self._segments, self._previous)
            bound, self._streak = sweep(), 0
        self._streak += 1
        return bound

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

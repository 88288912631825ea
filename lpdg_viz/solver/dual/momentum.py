"""Nesterov's extrapolation between sweeps.

Block ascent spends most of its sweeps drifting in one direction. Reparameterisations form an
affine space, so carrying on along the last move gives another one. A move that lowers the bound
is taken back, which keeps the bound monotone.
"""

import copy
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.heaps import mapped_zeros
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual import threads
from lpdg_viz.solver.dual.exact_state import require_sound
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.kernels import focus as kernels
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.snapshot import require, unsaved


@dataclass
class Momentum:
    """The last move of the messages within one focus. It is void once the graph changes, or the focus loses a node."""

    previous: Floats | None = None  # the pool's segments before the last sweep, end to end
    streak: int = 0  # sweeps since a move was last taken back
    segments: Ints | None = unsaved(None)  # (start, length) of each piece of the pool that a sweep changes

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return sum(part.nbytes for part in (self.previous, self.segments) if part is not None)

    def accelerate(self, relaxation: Relaxation, focus: Focus, sweep: Callable[[], float], bound: float) -> float:
        """Repeat a part of the last move, then `sweep`. Returns the new bound, which is never below the given one."""
        if self.previous is None or self.segments is None:
            self.segments, self.previous = self._allocate(relaxation, focus)
        is_gentle = relaxation.is_folded and len(relaxation.mrf.edges.on_matrix) > 0
        damping, offset = tuning.GENTLE_MOMENTUM if is_gentle else tuning.MOMENTUM
        factor = min(1 - damping / (self.streak + offset), tuning.MOST_MOMENTUM) if self.streak else 0.0
        _extrapolate(relaxation.graph.pool, self.segments, self.previous, factor)
        reached = sweep()
        if factor and reached < bound:
            kernels.restore(relaxation.graph.pool, self.segments, self.previous)
            reached, self.streak = sweep(), 0
        self.streak += 1
        return reached

    def widen(self, relaxation: Relaxation, focus: Focus) -> None:
        """Go on in a focus that contains the last one. The messages that are new to it have not moved yet."""
        if self.previous is not None and self.segments is not None:
            pool, segments, earlier = relaxation.graph.pool, self.segments, self.previous
            self.segments, self.previous = self._allocate(relaxation, focus)
            kernels.extrapolate(pool, segments, earlier, -1.0)  # which exchanges the two
            kernels.extrapolate(pool, self.segments, self.previous, 0.0)
            kernels.restore(pool, segments, earlier)

    @staticmethod
    def _allocate(relaxation: Relaxation, focus: Focus) -> tuple[Ints, Floats]:
        # Each focus needs another size, which would riddle a heap.
        zeros = mapped_zeros if relaxation.is_large_grid else np.zeros
        segments = segments_of(relaxation, focus)
        return segments, zeros(segments[:, 1].sum(), np.float64)

    def check(self, relaxation: Relaxation, focus: Focus) -> None:
        """Refuse a move from a snapshot unless it began at a reparameterisation: any other would falsify the bound."""
        if self.previous is not None:
            self.segments, earlier = segments_of(relaxation, focus), copy.deepcopy(relaxation)
            require(self.previous.shape == (self.segments[:, 1].sum(),), "the momentum")
            kernels.restore(earlier.graph.pool, self.segments, self.previous)
            require_sound(earlier)
        require(self.streak == 0 or (self.streak > 0 and self.previous is not None), "the momentum")


def segments_of(relaxation: Relaxation, focus: Focus) -> Ints:
    """Return the start and the length of each piece of the pool that a sweep of this focus changes."""
    if focus.fraction == 1 and not relaxation.is_folded:
        return np.array([[0, relaxation.pool_size]])
    degrees = int(relaxation.graph.regions["degree"][focus.nodes].sum())
    room = np.empty((len(focus.nodes) + 2 * degrees + 2 * len(focus.clusters), 2), np.int64)
    return room[: kernels.list_segments(relaxation.graph, focus.nodes, focus.active, focus.clusters, room)].copy()


def _extrapolate(pool: Floats, segments: Ints, previous: Floats, factor: float) -> None:
    if len(segments) != 1 or len(previous) < tuning.LARGE_MODEL:
        kernels.extrapolate(pool, segments, previous, factor)
        return
    piece, cuts = pool[segments[0, 0] :], np.linspace(0, len(previous), threads.thread_count() + 1).astype(int)
    threads.run_together(
        [
            partial(kernels.extrapolate, piece, np.array([[start, end - start]]), previous[start:], factor)
            for start, end in itertools.pairwise(cuts)
        ]
    )

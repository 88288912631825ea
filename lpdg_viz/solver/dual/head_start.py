"""The first sweeps of a large grid, at a fraction of their cost.

They are taken in float32 and in a layout of their own, and only propose messages: handing those over is an exact
reparameterisation, so the rounding here cannot falsify a bound.
"""

from collections.abc import Iterator

import numpy as np

from lpdg_viz.arrays import Ints, starts_of
from lpdg_viz.slices import breathe
from lpdg_viz.solver.dual.kernels import diagonals
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.sweeper import SMALL_POOL

# Early decodings differ in many places, so fusing several gains more than waiting for a better one. Each is so many
# sweeps before the end, and has a tilt that breaks ties in one direction.
_DECODINGS = {12: 0.0, 8: -1e-3, 4: 1e-3, 0: 0.0}
_MOMENTUM = 0.88
SWEEPS_PER_SWEEP = 4  # about so many of these cost as much as an ordinary one


def is_worthwhile(relaxation: Relaxation) -> bool:
    lattice = relaxation.lattice
    is_plain = lattice.columns > 0 and not lattice.has_matrix and not len(relaxation.clusters)
    return is_plain and relaxation.pool_size >= SMALL_POOL and lattice.weights.max() > relaxation.graph.tiny


def take(relaxation: Relaxation, sweeps: int) -> Iterator[Ints]:
    """Replace messages of zero by those of so many sweeps, and yield labellings on the way. A sweep must follow."""
    graph, lattice = relaxation.graph, relaxation.lattice
    unit = float(lattice.weights.max()) * lattice.cap
    grid = _diagonals(relaxation, unit)
    volume, labelling = np.zeros(len(grid.messages) // 2, np.float32), np.zeros(relaxation.mrf.node_count, np.int64)
    diagonals.gather_costs(grid, graph.pool, graph.minima, 1 / unit, volume)
    previous = np.zeros(len(grid.messages), np.float32)
    for remaining in reversed(range(sweeps)):
        for forward in (True, False):
            breathe()
            diagonals.pass_messages(grid, volume, previous, forward, _MOMENTUM * (sweeps - remaining > 2))
        if remaining in _DECODINGS:
            diagonals.decode(grid, volume, _DECODINGS[remaining], labelling)
            yield labelling
    del volume, previous  # before the pool's messages take up memory
    diagonals.hand_over(grid, lattice, unit, graph.pool)


def _diagonals(relaxation: Relaxation, unit: float) -> diagonals.Diagonals:
    lattice, (first, second) = relaxation.lattice, relaxation.ends.T
    rows, columns = relaxation.mrf.node_count // lattice.columns, lattice.columns
    # One more diagonal, with no pixel, lies ahead of the last.
    index = np.arange(rows + columns)
    first_rows = (index - columns + 1).clip(min=0)
    starts = starts_of(index.clip(max=rows - 1) - first_rows + 3)
    line, column = np.divmod(second, columns)
    weights = np.zeros(2 * starts[-1], np.float32)
    weights[(second - first > 1) * starts[-1] + (starts[:-1] - first_rows + 1)[line + column] + line] = (
        lattice.weights / unit
    )
    messages = np.zeros(2 * starts[-1] * lattice.labels, np.float32)
    work = np.zeros((2 * lattice.labels + 2) * min(rows, columns), np.float32)
    return diagonals.Diagonals(rows, columns, lattice.labels, lattice.cap, starts, weights, messages, work)

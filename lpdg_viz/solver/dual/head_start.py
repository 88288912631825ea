"""A head start for large grids: the first sweeps, done approximately at a fraction of their cost.

They run in int16, in the layout of `kernels/diagonals.py`, and only propose messages. Any messages give an exact
reparameterisation, so the rounding here cannot make a bound false.
"""

from collections.abc import Iterator

import numpy as np

from lpdg_viz.arrays import Floats, Ints, starts_of
from lpdg_viz.heaps import mapped_zeros, trim_heaps
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver import tuning
from lpdg_viz.solver.compiling.shorts import WIDTH
from lpdg_viz.solver.dual.kernels import diagonals
from lpdg_viz.solver.dual.relaxation import Relaxation

_WIDENED = 2**16  # entries that are converted from int16 to float64 at a time


def is_worthwhile(relaxation: Relaxation) -> bool:
    """Whether the model is a large folded grid with truncated linear edges and no clusters yet."""
    lattice = relaxation.lattice
    is_plain = relaxation.is_folded and lattice.is_linear and not len(relaxation.clusters)
    return is_plain and not relaxation.is_small and lattice.weights.max() > relaxation.graph.tiny


def take(relaxation: Relaxation, sweeps: int, is_warm: bool = False) -> Iterator[Ints]:
    """Replace the messages by the result of `sweeps` approximate sweeps, and yield labellings on the way.

    Unless they are `is_warm`, the messages must be zero. An ordinary sweep must follow, to bring the minima up to date.
    """
    graph, lattice = relaxation.graph, relaxation.lattice
    # The largest weight becomes a multiple of 12 if it can, so that its simple fractions are not rounded.
    steps = diagonals.DEAREST / lattice.cap
    unit = float(lattice.weights.max()) / (steps // 12 * 12 or steps)
    grid = _diagonals(relaxation, unit)
    trim_heaps()
    volume, previous = mapped_zeros(len(grid.messages) // 2, np.int16), mapped_zeros(len(grid.messages), np.int16)
    labelling, work = np.zeros(relaxation.mrf.node_count, np.int64), np.empty(4 * grid.rows, np.float32)
    messages, minima = graph.pool[lattice.messages : relaxation.pool_size], graph.minima
    if is_warm:
        minima, rows = _row_minima(graph.costs, lattice.labels), messages.reshape(-1, lattice.labels)
        rows = np.minimum(rows - _row_minima(messages, lattice.labels)[:, None], lattice.cap * lattice.weights[:, None])
        diagonals.copy_messages(grid, np.rint(rows / unit).astype(np.int16).ravel(), False)
        previous[:] = grid.messages
    diagonals.gather_costs(grid, graph.costs, minima, 1 / unit, volume)
    for remaining in reversed(range(sweeps)):
        for forward in (True, False):
            allow_stop()
            diagonals.pass_messages(grid, volume, previous, forward)
        # Early decodings differ in many places, so merging several gains more than waiting for a better one.
        if remaining in tuning.HEAD_START_DECODINGS:
            diagonals.decode(grid, volume, tuning.HEAD_START_DECODINGS[remaining], work, labelling)
            yield labelling
    # Park the int16 messages in the pool's last quarter, to free the arrays above before the rest of it takes memory.
    del volume, previous
    diagonals.copy_messages(grid, parked := messages.view(np.int16)[3 * len(messages) :], True)
    del grid
    for start in range(0, len(messages), _WIDENED):
        messages[start:][:_WIDENED] = unit * parked[start:][:_WIDENED]


def _row_minima(values: Floats, length: int) -> Floats:
    return np.minimum.reduceat(values, np.arange(0, len(values), length))


def _diagonals(relaxation: Relaxation, unit: float) -> diagonals.Diagonals:
    lattice, (first, second) = relaxation.lattice, relaxation.ends.T
    rows, columns = relaxation.mrf.node_count // lattice.columns, lattice.columns
    # One more diagonal, with no pixel, lies ahead of the last.
    index = np.arange(rows + columns)
    first_rows = (index - columns + 1).clip(min=0)
    cells = ((index.clip(max=rows - 1) - first_rows + 1) // WIDTH + 1) * WIDTH + 2
    starts, (line, column) = starts_of(cells), np.divmod(second, columns)
    places = (second - first > 1) * starts[-1] + (starts[:-1] - first_rows + 1)[line + column] + line
    weights, ceilings = np.zeros((2, 2 * starts[-1]), np.int16)
    weights[places], ceilings[places] = (np.rint(lattice.weights * (times / unit)) for times in (1, lattice.cap))
    messages = mapped_zeros(2 * starts[-1] * lattice.labels, np.int16)
    work = np.zeros((2 * lattice.labels + 2) * cells.max(), np.int16)
    return diagonals.Diagonals(rows, columns, lattice.labels, starts, weights, ceilings, messages, work)

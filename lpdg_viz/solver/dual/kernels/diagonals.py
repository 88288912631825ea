"""Approximate TRW-S on a 4-connected grid in int16, for the first sweeps of large grids (see `head_start.py`).

A pixel depends only on the anti-diagonal before its own, so a whole diagonal is updated at once by vector code.

Diagonal d has the cells `starts[d]` to `starts[d + 1]`: an empty cell, its pixels by row, and empty cells that pad the
last vector. A "volume" has an entry for each cell and label, ordered by diagonal, then label, then cell. An edge
belongs to the cell of its later pixel, and stores only the latest message sent along it, in either direction. An edge
that does not exist has no weight, so its message is zero.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import Row, inlined, kernel
from lpdg_viz.solver.compiling.shorts import WIDTH, Shorts, shortwise
from lpdg_viz.solver.compiling.signatures import FixedFloats, Floats32, Ints16
from lpdg_viz.solver.compiling.simd import after, row

# The largest edge cost. Unary costs are clipped at five times this, where a label is already useless. A message with
# momentum added is below twice this, so a pixel's belief is below 11 times this, which int16 holds.
DEAREST = 2900
_USELESS, _NONE_YET = 5 * DEAREST, 10 * DEAREST

Results = tuple[Shorts, ...]


class Diagonals(NamedTuple):
    """A grid's edge weights and messages, laid out by anti-diagonal."""

    rows: int
    columns: int
    labels: int
    starts: Ints
    weights: Ints16  # (2, cells): of the edges to the left, and of those above
    ceilings: Ints16  # (2, cells): the largest cost of each of those edges
    messages: Ints16  # two volumes: of the edges to the left, and of those above
    work: Ints16  # (2 * labels + 2) runs of the longest diagonal


@inlined
def _locate(grid: Diagonals, diagonal: int, first_row: int) -> tuple[int, int, int]:
    """Return the index of a diagonal's pixel among the cells, its index in a volume, and its stride between labels."""
    start, place = grid.starts[diagonal], first_row - max(diagonal - grid.columns + 1, 0) + 1
    return start + place, start * grid.labels + place, grid.starts[diagonal + 1] - start


@inlined
def _rows_of(grid: Diagonals, diagonal: int) -> tuple[int, int]:
    """Return a diagonal's first row and its number of pixels."""
    first = max(diagonal - grid.columns + 1, 0)
    return first, min(diagonal, grid.rows - 1) - first + 1


@kernel
def gather_costs(grid: Diagonals, unary: FixedFloats, minima: Floats, scale: float, volume: Ints16) -> None:
    """volume = round((unary - minima) * scale), clipped. `unary` is (nodes * labels,), and `minima` is by node."""
    for diagonal in range(grid.rows + grid.columns - 1):
        first, count = _rows_of(grid, diagonal)
        _, place, pitch = _locate(grid, diagonal, first)
        for pixel in range(count):
            node = (first + pixel) * (grid.columns - 1) + diagonal
            source, target = row(unary, node * grid.labels), row(volume, place + pixel)
            for label in range(grid.labels):
                target[label * pitch] = np.int16(min((source[label] - minima[node]) * scale + 0.5, _USELESS))


@shortwise
def _halve(half: Shorts, cost: Shorts, left: Shorts, above: Shorts, right: Shorts, below: Shorts) -> Results:
    return ((cost + left + above + right + below) >> 1,)


@shortwise
def _upwards(floor: Shorts, here: Shorts, before: Shorts, half: Shorts, old: Shorts, weight: Shorts) -> Results:
    return floor.min(half - old), (half - old).min(before + weight)


@shortwise
def _downwards(lowest: Shorts, new: Shorts, here: Shorts, floor: Shorts, weight: Shorts, ceiling: Shorts) -> Results:
    value = here.min(lowest + weight)
    return value, (value - floor).min(ceiling)


@inlined
def _send(grid: Diagonals, halves: Row, message: Row, pitch: int, edge: int, count: int) -> None:
    """message[a] <- min over b of halves[b] - message[b] + min(weight * |a - b|, ceiling), less its minimum."""
    floors, lowest = after(halves, grid.labels * count), after(halves, (grid.labels + 1) * count)
    weights, ceilings = row(grid.weights, edge), row(grid.ceilings, edge)
    for place in range(2 * count):
        floors[place] = _NONE_YET
    for label in range(grid.labels):
        before, half = after(lowest, label * count), after(halves, label * count)
        _upwards(floors, after(before, count), before, half, after(message, label * pitch), weights, count)
    for label in range(grid.labels - 1, -1, -1):
        here = after(lowest, (label + 1) * count)
        _downwards(lowest, after(message, label * pitch), here, floors, weights, ceilings, count)


@shortwise
def _add_momentum(message: Shorts, previous: Shorts) -> Results:
    move = message - previous
    return message + move - (move >> 3), message


@kernel
def pass_messages(grid: Diagonals, volume: Ints16, previous: Ints16, forward: bool) -> None:
    """M_ij(b) <- min over a of belief_i(a) / 2 - M_ji(a) + cost_ij(a, b), for both edges ahead of each pixel i.

    `volume` holds the unary costs. `previous` has the shape of `grid.messages`. A forward pass first adds momentum:
    each message repeats 7/8 of its move since `previous`, which then takes the message's value before that.
    """
    last, halves, size = grid.rows + grid.columns - 2, row(grid.work, 0), len(volume)
    for turn in range(last + 1):
        diagonal = turn if forward else last - turn
        first, count = _rows_of(grid, diagonal)
        count += -count % WIDTH
        cell, own, pitch = _locate(grid, diagonal, first)
        next_cell, right, next_pitch = _locate(grid, diagonal + 1, first)
        for label in range(grid.labels):
            here, there = own + label * pitch, right + label * next_pitch
            beside, below = row(grid.messages, there), row(grid.messages, size + there + 1)
            if forward:
                _add_momentum(beside, row(previous, there), count)
                _add_momentum(below, row(previous, size + there + 1), count)
            left, above = row(grid.messages, here), row(grid.messages, size + here)
            _halve(after(halves, label * count), row(volume, here), left, above, beside, below, count)
        for is_upright in range(2):
            at, place, step = (
                (next_cell + is_upright, right + is_upright, next_pitch) if forward else (cell, own, pitch)
            )
            message = row(grid.messages, is_upright * size + place)
            _send(grid, halves, message, step, is_upright * grid.starts[-1] + at, count)


@inlined
def _lower(one: np.float32, other: np.float32) -> np.float32:
    """Return the smaller number. Unlike `min`, which looks for NaN, this lets a loop be vectorised."""
    return one if one < other else other


@inlined
def _edge_cost(grid: Diagonals, edge: int, distance: np.float32) -> np.float32:
    weight, ceiling = row(grid.weights, 0)[edge], row(grid.ceilings, 0)[edge]
    return _lower(np.float32(weight) * abs(distance), np.float32(ceiling))


@kernel
def decode(grid: Diagonals, volume: Ints16, tilt: float, work: Floats32, labelling: Ints) -> None:
    """x_i = argmin of cost_i + the edges to labelled neighbours + the messages from the rest + tilt * x_i.

    `tilt` breaks ties. `labelling` is (rows * columns,), and `work` is (4 * rows,).
    """
    longest = len(work) // 4
    least, chosen, left, above = row(work, 0), row(work, longest), row(work, 2 * longest), row(work, 3 * longest)
    for diagonal in range(grid.rows + grid.columns - 1):
        first, count = _rows_of(grid, diagonal)
        (cell, own, pitch), (_, right, next_pitch) = _locate(grid, diagonal, first), _locate(grid, diagonal + 1, first)
        node, upper = first * (grid.columns - 1) + diagonal, grid.starts[-1] + cell
        for pixel in range(count):
            at = node + pixel * (grid.columns - 1)
            least[pixel], left[pixel], above[pixel] = np.inf, labelling[at - 1], labelling[at - grid.columns]
        for label in range(grid.labels):
            costs, there, value = row(volume, own + label * pitch), right + label * next_pitch, np.float32(label)
            beside, below = row(grid.messages, there), row(grid.messages, len(volume) + there + 1)
            for pixel in range(count):
                cost = np.float32(costs[pixel] + beside[pixel] + below[pixel]) + np.float32(tilt * label)
                cost += _edge_cost(grid, cell + pixel, value - left[pixel])
                cost += _edge_cost(grid, upper + pixel, value - above[pixel])
                chosen[pixel], least[pixel] = (
                    value if cost < least[pixel] else chosen[pixel],
                    _lower(least[pixel], cost),
                )
        for pixel in range(count):
            labelling[node + pixel * (grid.columns - 1)] = chosen[pixel]


@kernel
def copy_messages(grid: Diagonals, messages: Ints16, is_outward: bool) -> None:
    """m_j,ij = M_ji: copy the messages M of a backward pass to those of folded edges (edges * labels,), or back."""
    labels, volume = grid.labels, len(grid.messages) // 2
    for diagonal in range(grid.rows + grid.columns - 1):
        first, count = _rows_of(grid, diagonal)
        _, right, pitch = _locate(grid, diagonal + 1, first)
        for line in range(first, first + count):
            column, has_below = diagonal - line, line + 1 < grid.rows
            # Edges are sorted by their ends: each node has one to the right, then one down, where those exist.
            message = row(messages, (line * (2 * grid.columns - 1) + column * (1 + has_below)) * labels)
            for is_upright in range(2):
                if has_below if is_upright else column + 1 < grid.columns:
                    source = row(grid.messages, right + line - first + is_upright * (volume + 1))
                    for label in range(labels):
                        if is_outward:
                            message[label] = source[label * pitch]
                        else:
                            source[label * pitch] = message[label]
                    message = after(message, labels)

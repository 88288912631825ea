"""TRW-S on a 4-connected grid in float32, with one message for each edge, a whole anti-diagonal at a time.

A pixel depends only on the diagonal before its own, so every loop here runs across pixels, and is vectorised.
Diagonal d holds the cells `starts[d]` to `starts[d + 1]`: its pixels by row, between two empty cells. A volume
holds, for each diagonal, one run of its cells for each label. An edge belongs to the cell of its later pixel, and
its message is the latest one sent along it, in either direction. An edge that does not exist has no weight.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import Row, inlined, kernel
from lpdg_viz.solver.compiling.rows import Results
from lpdg_viz.solver.compiling.signatures import Floats32
from lpdg_viz.solver.compiling.simd import Scalar, Singles, after, row, rowwise
from lpdg_viz.solver.dual.kernels.lattice import Lattice


class Diagonals(NamedTuple):
    rows: int
    columns: int
    labels: int
    cap: float
    starts: Ints
    weights: Floats32  # (2, cells): of the edges to the left, and of those above
    messages: Floats32  # two volumes, likewise
    work: Floats32  # (2 * labels + 2) runs of the longest diagonal


@inlined
def _run(grid: Diagonals, diagonal: int, first_row: int) -> tuple[int, int, int]:
    """Where the pixel of this row lies among the cells, and in a volume; and the distance between its labels."""
    start, place = grid.starts[diagonal], first_row - max(diagonal - grid.columns + 1, 0) + 1
    return start + place, start * grid.labels + place, grid.starts[diagonal + 1] - start


@inlined
def _rows_of(grid: Diagonals, diagonal: int) -> tuple[int, int]:
    return max(diagonal - grid.columns + 1, 0), grid.starts[diagonal + 1] - grid.starts[diagonal] - 2


@kernel
def gather_costs(grid: Diagonals, unary: Floats, minima: Floats, scale: float, volume: Floats32) -> None:
    """volume = (unary - its minimum) * scale. An edge costs at most 1, so a label at 5 is as useless as any above."""
    for diagonal in range(grid.rows + grid.columns - 1):
        first, count = _rows_of(grid, diagonal)
        _, place, pitch = _run(grid, diagonal, first)
        for pixel in range(count):
            node = (first + pixel) * (grid.columns - 1) + diagonal
            source, target = row(unary, node * grid.labels), row(volume, place + pixel)
            for label in range(grid.labels):
                target[label * pitch] = min((source[label] - minima[node]) * scale, 5.0)


@rowwise(writes=1)
def _fill(out: Singles, value: Scalar) -> Results:
    return (value,)


@rowwise(writes=1)
def _halve(
    half: Singles, cost: Singles, left: Singles, above: Singles, right: Singles, below: Singles, factor: Scalar
) -> Results:
    return ((cost + left + above + right + below) * factor,)


@rowwise(writes=2)
def _upwards(floor: Singles, here: Singles, before: Singles, half: Singles, old: Singles, weight: Singles) -> Results:
    return floor.min(half - old), (half - old).min(before + weight)


@rowwise(writes=2)
def _downwards(lowest: Singles, new: Singles, here: Singles, floor: Singles, weight: Singles, cap: Scalar) -> Results:
    value = here.min(lowest + weight)
    return value, (value - floor).min(weight * cap)


@inlined
def _send(grid: Diagonals, halves: Row, message: Row, pitch: int, weights: Row, count: int) -> None:
    """message[a] <- min over b of halves[b] - message[b] + weight * min(|a - b|, cap), less its minimum."""
    floors, lowest = after(halves, grid.labels * count), after(halves, (grid.labels + 1) * count)
    _fill(floors, np.inf, 2 * count)
    for label in range(grid.labels):
        before, half = after(lowest, label * count), after(halves, label * count)
        _upwards(floors, after(before, count), before, half, after(message, label * pitch), weights, count)
    for label in range(grid.labels - 1, -1, -1):
        here = after(lowest, (label + 1) * count)
        _downwards(lowest, after(message, label * pitch), here, floors, weights, grid.cap, count)


@rowwise(writes=2)
def _carry_on(message: Singles, previous: Singles, factor: Scalar) -> Results:
    return message + (message - previous) * factor, message


@kernel
def pass_messages(grid: Diagonals, volume: Floats32, previous: Floats32, forward: bool, momentum: float) -> None:
    """Each pixel sends half of its belief along both edges ahead of it.

    Going forwards, each message first repeats a part of its move since `previous`, and is kept there.
    """
    last, halves, size = grid.rows + grid.columns - 2, row(grid.work, 0), len(volume)
    for turn in range(last + 1):
        diagonal = turn if forward else last - turn
        first, count = _rows_of(grid, diagonal)
        (cell, own, pitch), (next_cell, right, next_pitch) = (
            _run(grid, diagonal, first),
            _run(grid, diagonal + 1, first),
        )
        for label in range(grid.labels):
            here, there = own + label * pitch, right + label * next_pitch
            beside, below = row(grid.messages, there), row(grid.messages, size + there + 1)
            if forward:
                _carry_on(beside, row(previous, there), momentum, count)
                _carry_on(below, row(previous, size + there + 1), momentum, count)
            left, above = row(grid.messages, here), row(grid.messages, size + here)
            _halve(after(halves, label * count), row(volume, here), left, above, beside, below, 0.5, count)
        for is_upright in range(2):
            at, place, step = (
                (next_cell + is_upright, right + is_upright, next_pitch) if forward else (cell, own, pitch)
            )
            weights = row(grid.weights, is_upright * grid.starts[-1] + at)
            _send(grid, halves, row(grid.messages, is_upright * size + place), step, weights, count)


@inlined
def _lower(one: np.float32, other: np.float32) -> np.float32:
    """Unlike `min`, which looks for NaN, this lets a loop be vectorised."""
    return one if one < other else other


@kernel
def decode(grid: Diagonals, volume: Floats32, tilt: float, labelling: Ints) -> None:
    """x_i = argmin of its cost, the edges to labelled neighbours and the messages from the rest, plus tilt * x_i."""
    cap, longest = np.float32(grid.cap), min(grid.rows, grid.columns)
    least, chosen, left, above = (
        row(grid.work, 0),
        row(grid.work, longest),
        row(grid.work, 2 * longest),
        row(grid.work, 3 * longest),
    )
    for diagonal in range(grid.rows + grid.columns - 1):
        first, count = _rows_of(grid, diagonal)
        (cell, own, pitch), (_, right, next_pitch) = _run(grid, diagonal, first), _run(grid, diagonal + 1, first)
        node = first * (grid.columns - 1) + diagonal
        for pixel in range(count):
            at = node + pixel * (grid.columns - 1)
            least[pixel], left[pixel], above[pixel] = np.inf, labelling[at - 1], labelling[at - grid.columns]
        left_weights, upper_weights = row(grid.weights, cell), row(grid.weights, grid.starts[-1] + cell)
        for label in range(grid.labels):
            costs, there, value = row(volume, own + label * pitch), right + label * next_pitch, np.float32(label)
            beside, below = row(grid.messages, there), row(grid.messages, len(volume) + there + 1)
            for pixel in range(count):
                cost = costs[pixel] + beside[pixel] + below[pixel] + np.float32(tilt * label)
                cost += left_weights[pixel] * _lower(abs(value - left[pixel]), cap)
                cost += upper_weights[pixel] * _lower(abs(value - above[pixel]), cap)
                chosen[pixel], least[pixel] = (
                    value if cost < least[pixel] else chosen[pixel],
                    _lower(least[pixel], cost),
                )
        for pixel in range(count):
            labelling[node + pixel * (grid.columns - 1)] = chosen[pixel]


@kernel
def hand_over(grid: Diagonals, lattice: Lattice, unit: float, pool: Floats) -> None:
    """t_i += M_ji and m_i,ij -= M_ji, for the messages M of a backward pass."""
    labels, volume = grid.labels, len(grid.messages) // 2
    for diagonal in range(grid.rows + grid.columns - 2):
        first, count = _rows_of(grid, diagonal)
        _, right, pitch = _run(grid, diagonal + 1, first)
        for pixel in range(count):
            line, column = first + pixel, diagonal - first - pixel
            # Edges are sorted by their ends: each node has one to the right, then one down, where those exist.
            edge = line * (2 * grid.columns - 1) + column * (2 if line < grid.rows - 1 else 1)
            belief = row(pool, (line * grid.columns + column) * labels)
            for is_upright in range(2):
                if line < grid.rows - 1 if is_upright else column < grid.columns - 1:
                    source = row(grid.messages, is_upright * (volume + 1) + right + pixel)
                    message, edge = row(pool, lattice.messages + 2 * labels * edge), edge + 1
                    for label in range(labels):
                        message[label] -= unit * source[label * pitch]
                        belief[label] += unit * source[label * pitch]

"""Min-marginals of a cycle with k labels at each node in O(length * k^3), by min-plus matrix products."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper
from lpdg_viz.solver.compiling.rows import lower_by_two
from lpdg_viz.solver.compiling.simd import after
from lpdg_viz.solver.dual.layout import Graph


@helper
def _min_plus(out: Row, left: Row, right: Row, height: int, inner: int, width: int) -> None:
    """out[a, c] = min over b of left[a, b] + right[b, c], for (height, inner) and (inner, width) matrices."""
    if height == 2 and inner == 2 and width == 2:
        out[0], out[1] = (
            min(left[0] + right[0], left[1] + right[2]),
            min(left[0] + right[1], left[1] + right[3]),
        )
        out[2], out[3] = (
            min(left[2] + right[0], left[3] + right[2]),
            min(left[2] + right[1], left[3] + right[3]),
        )
        return
    rows.fill(out, np.inf, height * width)
    for one in range(0, inner, 2):
        other = min(one + 1, inner - 1)
        first, second = after(right, one * width), after(right, other * width)
        for label in range(height):
            offsets = after(left, label * inner)
            lower_by_two(after(out, label * width), first, second, offsets[one], offsets[other], width)


@helper
def _orient(out: Row, table: Row, height: int, width: int, transpose: bool) -> None:
    """Copy a (height, width) table to `out`, transposed if asked."""
    down, across = (1, height) if transpose else (width, 1)
    for first in range(height):
        for second in range(width):
            out[first * down + second * across] = table[first * width + second]


@helper
def cycle_marginals(graph: Graph, cycle: Record, members: Ints, tables: Row, out: Row, work: Row, full: bool) -> float:
    """Return min J, where J is the sum of the edges' `tables`. If `full`, also set out_e = min of J given x_e.

    `tables` and `out` are (message_size,), one edge e after another. `work` is (2 * cycle.size,).
    """
    regions, length, block = graph.regions, cycle.arity, cycle.most_labels * cycle.most_labels
    nodes, edges = members[cycle.start :], members[cycle.start + length :]
    # Each matrix holds the least cost of a path, given the labels at its ends.
    # steps[p] is the path from node p to node p + 1, and homeward[p] the path from node p onwards to node 0.
    steps, homeward = work, after(work, length * block)
    home = np.int64(regions[nodes[0]].labels)
    offset = cycle.message_size
    for place in range(length - 1, -1, -1):
        edge = regions[edges[place]]
        offset -= edge.size
        step = after(steps, place * block)
        _orient(
            step,
            after(tables, offset),
            np.int64(edge.rows),
            np.int64(edge.columns),
            edge.first != nodes[place],
        )
        here = np.int64(regions[nodes[place]].labels)
        if place == length - 1:
            rows.copy(after(homeward, place * block), step, edge.size)
        elif place > 0:
            onward = after(homeward, (place + 1) * block)
            _min_plus(after(homeward, place * block), step, onward, here, edge.size // here, home)

    # `outward` is the path from node 0 to node p, and `rest` the path from node p + 1 the long way round to node p.
    outward, spare, least = steps, after(work, 2 * length * block), np.inf
    for place in range(length if full else 1):
        edge = regions[edges[place]]
        here = np.int64(regions[nodes[place]].labels)
        there = edge.size // here
        rest = after(homeward, block) if place == 0 else outward
        if 0 < place < length - 1:
            rest, further = homeward, after(spare, (place % 2) * block)
            _min_plus(rest, after(homeward, (place + 1) * block), outward, there, home, here)
            _min_plus(further, outward, after(steps, place * block), home, here, there)
            outward = further
        marginal = after(out, offset)
        _orient(marginal, rest, there, here, edge.first == nodes[place])
        least = rows.add(marginal, marginal, after(tables, offset), edge.size)
        offset += edge.size
    return least

"""Searching for cycles of any length: through the largest gaps, or frustrated ones (Sontag, Choe and Li 2012)."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import helper, kernel
from lpdg_viz.solver.compiling.rows import smallest_sum
from lpdg_viz.solver.compiling.signatures import IntTable, IntTable32
from lpdg_viz.solver.compiling.simd import row
from lpdg_viz.solver.dual.edges import min_sum
from lpdg_viz.solver.dual.kernels.edges import first_message, second_message
from lpdg_viz.solver.dual.kernels.gaps import edge_value
from lpdg_viz.solver.dual.layout import ABSENT, Graph

_MOST_VISITS = 2**26  # of links, after which the search ends: each path through a hub visits all of its links


@kernel
def measure_preferences(graph: Graph, edges: Ints, labels: Ints, out: Floats) -> None:
    """out[ij] = (least t_ij if exactly one node changes its label) - (least t_ij if both or neither do).

    `labels` is (node_count,), `edges` lists edge regions, and `out` is (region_count,).

    A cycle with an odd number of negative preferences is frustrated, by at least the weakest of them.
    """
    pool, min_sums = row(graph.pool, 0), row(graph.scratch, 0)
    for index in edges:
        edge = graph.regions[index]
        together, alone = edge_value(graph, index, labels), np.inf
        spare = row(graph.scratch, max(edge.rows, edge.columns))
        first, second = first_message(graph, edge, spare), second_message(pool, edge)
        for to_first in (True, False):
            own, other, count = (first, second, edge.rows) if to_first else (second, first, edge.columns)
            kept, left = (
                labels[edge.first if to_first else edge.second],
                labels[edge.second if to_first else edge.first],
            )
            # An infinite message, for a moment, makes the other node leave its label.
            message, other[left] = other[left], np.inf
            min_sum(graph, edge, to_first, other, min_sums)
            other[left] = message
            alone, min_sums[kept] = min(alone, own[kept] + min_sums[kept]), np.inf
            together = min(together, smallest_sum(own, min_sums, count))
        out[index] = alone - together


@helper
def _root(parents: Ints, state: int) -> int:
    while parents[state] != state:
        parents[state] = parents[parents[state]]
        state = parents[state]
    return state


@kernel
def close_cycles(graph: Graph, edges: Ints, weights: Floats, signed: bool, work: IntTable, out: IntTable32) -> int:
    """Go through `edges`, strongest first, and write a short cycle for each that closes one with stronger edges.

    An edge's strength is the magnitude of its entry in `weights` (region_count,). If `signed`, only cycles with an odd
    number of negative weights count, and the search runs on the states 2 * node + parity. `work` is (3, 2 *
    node_count). `out` is (room, longest cycle), padded with ABSENT. Returns the number of cycles written.
    """
    parents, previous, queue = work[0], work[1], work[2]
    for state in range(len(parents)):
        parents[state], previous[state] = state, ABSENT
    found, visits = 0, 0
    for index in edges:
        edge, flips = graph.regions[index], signed and weights[index] < 0
        start, goal = 2 * edge.first, 2 * edge.second + (signed and not flips)
        if _root(parents, start) != _root(parents, goal):
            for parity in range(2):
                parents[_root(parents, start + parity)] = _root(parents, 2 * edge.second + (parity ^ flips))
            continue
        queue[0], previous[start], head, count = start, start, 0, 1
        # The rest of the cycle may use edges of half this strength, which gives much shorter cycles.
        weakest = abs(weights[index]) / 2
        while head < count and previous[goal] == ABSENT:
            state, head = queue[head], head + 1
            node = graph.regions[state // 2]
            visits += node.degree
            for place in range(node.first_link, node.first_link + node.degree):
                link = graph.incident[place]
                onward = 2 * link.neighbour + ((state % 2) ^ (signed and weights[link.edge] < 0))
                if link.edge != index and abs(weights[link.edge]) >= weakest and previous[onward] == ABSENT:
                    queue[count], previous[onward] = onward, state
                    count += 1
        cycle, length, state, simple = out[found], 0, goal, previous[goal] != ABSENT
        while simple and (length == 0 or cycle[length - 1] != edge.first):
            for node_index in cycle[:length]:
                simple &= node_index != state // 2
            simple &= length < len(cycle) and (state == start or state // 2 != edge.first)
            if simple:
                cycle[length], length, state = state // 2, length + 1, previous[state]
        for state in queue[:count]:
            previous[state] = ABSENT
        for place in range(length if simple else 0, len(cycle)):
            cycle[place] = ABSENT
        found += simple
        if found == len(out) or visits > _MOST_VISITS:
            break
    return found

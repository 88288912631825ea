"""Listing the paper's fixed sets of candidates: all triangles, and all 4-cycles without a chord.

A node with very many neighbours is searched by bisection and never walked through, so it costs no more than others.
"""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling.jit import helper, kernel
from lpdg_viz.solver.compiling.signatures import IntTable32
from lpdg_viz.solver.dual.kernels.structure import edge_between, is_hub
from lpdg_viz.solver.dual.layout import ABSENT, Graph


@helper
def _close(graph: Graph, lowest: int, left: int, right: int, far: int, out: IntTable32, found: int) -> int:
    """Write each cycle lowest - left - far - right, trying every node for whichever of `right` and `far` is ABSENT.

    A triangle has no far node, and passes `left` in its place. Returns the new count of cycles.
    """
    is_square, seeks_right = out.shape[1] == 4, right == ABSENT
    one, other, opposite = (lowest, far, left) if seeks_right else (left, right, lowest)
    if graph.regions[one].degree > graph.regions[other].degree:
        one, other = other, one
    for link in graph.incident[graph.regions[one].first_link :][: graph.regions[one].degree]:
        sought = link.neighbour
        if sought <= opposite or edge_between(graph, other, sought) == ABSENT:
            continue
        if is_square and edge_between(graph, opposite, sought) != ABSENT:
            continue
        if found < len(out):
            out[found, 0], out[found, 1], out[found, 2] = lowest, left, far if seeks_right else sought
            out[found, -1] = sought if seeks_right else right
        found += 1
    return found


@kernel
def list_short_cycles(graph: Graph, nodes: Ints, limit: int, out: IntTable32) -> int:
    """Write to `out`, (room, 3) or (room, 4), the cycles of that length whose lowest node is among `nodes`.

    Each row starts at its lowest node. Returns the number of cycles, even if fewer fit, but stops soon after `limit`.
    """
    found, absent = 0, np.int64(ABSENT)
    for lowest in nodes:
        for link in graph.incident[graph.regions[lowest].first_link :][: graph.regions[lowest].degree]:
            left = np.int64(link.neighbour)
            if left < lowest or found > limit:
                continue
            if out.shape[1] == 3:
                found = _close(graph, lowest, left, absent, left, out, found)
                continue
            walks_on = is_hub(graph.regions[lowest], graph.regions[left].degree)
            near = graph.regions[left if walks_on else lowest]
            for onward in graph.incident[near.first_link :][: near.degree]:
                third, opposite = np.int64(onward.neighbour), lowest if walks_on else left
                if third > opposite and edge_between(graph, opposite, third) == ABSENT and found <= limit:
                    right, far = (absent, third) if walks_on else (third, absent)
                    found = _close(graph, lowest, left, right, far, out, found)
    return found

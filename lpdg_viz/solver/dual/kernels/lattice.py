"""The fast path for 4-connected grids whose edges store no table, and are folded.

In the general graph every address comes from a record, and a sweep waits on those loads. Here
addresses are arithmetic, and a node's whole visit is one fused loop over its labels.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import read_only
from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling.jit import Row, inlined
from lpdg_viz.solver.compiling.rows import Results, smallest
from lpdg_viz.solver.compiling.signatures import FixedFloats
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, prefetch, row, rowwise
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges import min_sum
from lpdg_viz.solver.dual.edges.linear import distance_transform
from lpdg_viz.solver.dual.kernels.folding import note_best
from lpdg_viz.solver.dual.kernels.layout import Graph

_LEAD = 12  # nodes between a prefetch and its use


class Lattice(NamedTuple):
    """A grid's dimensions. `columns` is 0 if the model is no such grid."""

    columns: int
    nodes: int
    labels: int
    cap: float
    weights: FixedFloats
    messages: int  # where they begin in the pool, if they are folded
    is_linear: bool  # all edges cost weight * min(|a - b|, cap); otherwise each goes by its type


def find_lattice(mrf: MRF, costs: Costs, messages: int) -> Lattice:
    """Return the lattice that the model is, if it has a matrix, or else one cap and no negative weight."""
    edges, (height, width), weights = mrf.edges, mrf.shape or (0, 0), costs.weights
    if min(height, width) > 2 and len(edges) == 2 * height * width - height - width:
        first, second = edges.ends.T
        is_grid = ((second - first == width) | ((second - first == 1) & (second % width > 0))).all()
        is_linear = not len(edges.on_matrix)
        is_alike = not is_linear or (np.ptp(costs.caps) == 0 and weights.min() >= 0)
        if is_grid and is_alike and not len(edges.tables) and not mrf.factors:
            labels, cap = int(mrf.label_counts[0]), float(costs.caps[0])
            return Lattice(width, mrf.node_count, labels, cap, read_only(weights), messages, is_linear)
    return Lattice(0, 0, 0, 1.0, read_only(np.zeros(0)), 0, False)


@rowwise(writes=4)
def _forwards(
    left: Lanes,
    up: Lanes,
    right: Lanes,
    down: Lanes,
    cost: Lanes,
    left_reply: Lanes,
    left_floor: Scalar,
    left_ceiling: Scalar,
    up_reply: Lanes,
    up_floor: Scalar,
    up_ceiling: Scalar,
    right_reply: Lanes,
    right_floor: Scalar,
    right_ceiling: Scalar,
    down_reply: Lanes,
    down_floor: Scalar,
    down_ceiling: Scalar,
    share: Scalar,
) -> Results:
    left, up = left_floor - left_reply.min(left_ceiling), up_floor - up_reply.min(up_ceiling)
    right, down = right_floor - right_reply.min(right_ceiling), down_floor - down_reply.min(down_ceiling)
    sent = (cost - right - down - up - left) * share
    return left, up, right + sent, down + sent


@rowwise(writes=3)
def _backwards(
    left: Lanes,
    up: Lanes,
    table: Lanes,
    cost: Lanes,
    right_reply: Lanes,
    right_floor: Scalar,
    right_ceiling: Scalar,
    down_reply: Lanes,
    down_floor: Scalar,
    down_ceiling: Scalar,
    share: Scalar,
    retained: Scalar,
) -> Results:
    right, down = right_floor - right_reply.min(right_ceiling), down_floor - down_reply.min(down_ceiling)
    belief = cost - left - up - down - right
    return left + belief * share, up + belief * share, belief * retained


@inlined
def _reply(graph: Graph, lattice: Lattice, edge: int, to_first: bool, slot: int) -> tuple[Row, float, float]:
    """An edge's reply to its stored message, the least entry of that, and a ceiling to clip it at."""
    labels, weight = lattice.labels, row(lattice.weights, 0)[edge]
    source, out = row(graph.pool, lattice.messages + edge * labels), row(graph.scratch, slot * labels)
    if not lattice.is_linear:
        min_sum(row(graph.pool, 0), graph.regions[lattice.nodes + edge], to_first, source, out)
        return out, smallest(out, labels), np.inf
    floor = smallest(source, labels)
    if lattice.cap == 1:
        return source, floor, floor + weight
    distance_transform(source, out, labels, weight, weight * lattice.cap, np.int64(np.ceil(lattice.cap)) - 1)
    return out, floor, np.inf


@inlined
def trws_visit(graph: Graph, lattice: Lattice, node: int, forward: bool, retained: float) -> None:
    """What `trws_pass` does at a node of four folded edges and active neighbours. Only the way back sets minima."""
    columns, labels, nodes = lattice.columns, lattice.labels, lattice.nodes
    # Edges are sorted by their ends: each node has one to the right, then one down, but in the last column.
    right = 2 * node - np.int64(np.uint32(node) // np.uint32(columns))
    left, down, up = right - 2, right + 1, right + 2 - 2 * columns
    messages, share = row(graph.pool, lattice.messages), (1.0 - retained) / 2
    table, cost = row(graph.scratch, 2 * labels), row(graph.costs, node * labels)
    behind = after(messages, left * labels), after(messages, up * labels)

    lead = _LEAD * labels if forward else -_LEAD * labels
    for offset in range(0, labels, 8):
        prefetch(after(cost, lead + offset))
        for edge in (right, down, up):
            prefetch(after(messages, edge * labels + 2 * lead + offset))

    to_first, to_second = np.bool_(True), np.bool_(False)
    from_right, from_below = _reply(graph, lattice, right, to_first, 0), _reply(graph, lattice, down, to_first, 1)
    if forward:
        from_above, from_left = _reply(graph, lattice, up, to_second, 2), _reply(graph, lattice, left, to_second, 3)
        ahead = after(messages, right * labels), after(messages, down * labels)
        _forwards(*behind, *ahead, cost, *from_left, *from_above, *from_right, *from_below, share, labels)
        return
    minima = row(graph.minima, 0)
    minima[nodes + right], minima[nodes + down] = from_right[1], from_below[1]
    minima[node] = _backwards(*behind, table, cost, *from_right, *from_below, share, retained, labels)
    graph.regions[node].kept = retained
    note_best(graph.regions[node], table, minima[node])

"""A fast path of TRW-S for 4-connected grids whose edges are folded (see `folding.py`).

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
from lpdg_viz.solver.compiling.simd import (
    WIDTH,
    Lanes,
    Scalar,
    after,
    min_sum_by_columns,
    min_sum_by_rows,
    prefetch,
    row,
    rowwise,
)
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges import min_sum
from lpdg_viz.solver.dual.edges.linear import distance_transform
from lpdg_viz.solver.dual.kernels.folding import store_best_label
from lpdg_viz.solver.dual.layout import Graph

_PREFETCH_DISTANCE = 12  # nodes between a prefetch and its use


class Lattice(NamedTuple):
    """A grid's dimensions. `columns` is 0 if the model is no such grid."""

    columns: int
    nodes: int
    labels: int
    cap: float
    weights: FixedFloats
    messages: int  # where the messages begin in the pool, if the edges are folded
    is_linear: bool  # all edges cost weight * min(|a - b|, cap); otherwise each goes by its type
    has_tables: bool  # on every edge


def find_lattice(mrf: MRF, costs: Costs, messages: int) -> Lattice:
    """Describe the model as a lattice, or return one of 0 columns if the fast path does not apply.

    It applies to a pairwise grid that has tables or a shared matrix, or else one cap and no negative weight. Tables of
    two labels are left to the general path, which has scalar code for them.
    """
    edges, (height, width), weights = mrf.edges, mrf.shape or (0, 0), read_only(np.ascontiguousarray(costs.weights))
    if min(height, width) > 2 and len(edges) == 2 * height * width - height - width:
        first, second = edges.ends.T
        is_grid = ((second - first == width) | ((second - first == 1) & (second % width > 0))).all()
        is_linear = not len(edges.on_matrix) and not len(edges.tables)
        is_alike = not is_linear or (np.ptp(costs.caps) == 0 and weights.min() >= 0)
        is_even = np.ptp(mrf.label_counts) == 0 and (mrf.label_counts[0] > 2 or not len(edges.tables))
        if is_grid and is_alike and is_even and not mrf.factors:
            labels, cap = int(mrf.label_counts[0]), float(costs.caps[0])
            has_tables = len(edges.tables) == len(edges) * labels**2
            return Lattice(width, mrf.node_count, labels, cap, weights, messages, is_linear, has_tables)
    return Lattice(0, 0, 0, 1.0, read_only(np.zeros(0)), 0, False, False)


@rowwise(writes=4, in_pieces=True)
def _forwards(
    left: Lanes,
    up: Lanes,
    right: Lanes,
    down: Lanes,
    cost: Lanes,
    left_min_sum: Lanes,
    left_floor: Scalar,
    left_ceiling: Scalar,
    up_min_sum: Lanes,
    up_floor: Scalar,
    up_ceiling: Scalar,
    right_min_sum: Lanes,
    right_floor: Scalar,
    right_ceiling: Scalar,
    down_min_sum: Lanes,
    down_floor: Scalar,
    down_ceiling: Scalar,
    share: Scalar,
) -> Results:
    """Move all four edges' min-marginals into a node, then send `share` of its belief right and down."""
    left, up = left_floor - left_min_sum.min(left_ceiling), up_floor - up_min_sum.min(up_ceiling)
    right, down = right_floor - right_min_sum.min(right_ceiling), down_floor - down_min_sum.min(down_ceiling)
    sent = (cost - right - down - up - left) * share
    return left, up, right + sent, down + sent


@rowwise(writes=3, in_pieces=True)
def _backwards(
    left: Lanes,
    up: Lanes,
    table: Lanes,
    cost: Lanes,
    right_min_sum: Lanes,
    right_floor: Scalar,
    right_ceiling: Scalar,
    down_min_sum: Lanes,
    down_floor: Scalar,
    down_ceiling: Scalar,
    share: Scalar,
    retained: Scalar,
) -> Results:
    """Move the right and lower edges' min-marginals into a node, then send `share` of its belief left and up."""
    right, down = right_floor - right_min_sum.min(right_ceiling), down_floor - down_min_sum.min(down_ceiling)
    belief = cost - left - up - down - right
    return left + belief * share, up + belief * share, belief * retained


@inlined
def _table_of(graph: Graph, lattice: Lattice, edge: int) -> Row:
    return row(graph.costs, (lattice.nodes + edge * lattice.labels) * lattice.labels)


@inlined
def _stored_min_sum(graph: Graph, lattice: Lattice, edge: int, to_first: bool, slot: int) -> tuple[Row, float, float]:
    """Return the `min_sum` of an edge's stored message, its least entry, and a ceiling to clip it at."""
    labels = lattice.labels
    source, out = row(graph.pool, lattice.messages + edge * labels), row(graph.scratch, slot * max(labels, WIDTH))
    if lattice.has_tables and labels <= WIDTH:
        table = _table_of(graph, lattice, edge)
        floor = (
            min_sum_by_rows(out, table, source, labels) if to_first else min_sum_by_columns(out, table, source, labels)
        )
        return out, floor, np.inf
    if not lattice.is_linear:
        min_sum(graph, graph.regions[lattice.nodes + edge], to_first, source, out)
        return out, smallest(out, labels), np.inf
    floor, weight = smallest(source, labels), row(lattice.weights, 0)[edge]
    if lattice.cap == 1:
        return source, floor, floor + weight
    distance_transform(source, out, labels, weight, weight * lattice.cap, np.int64(np.ceil(lattice.cap)) - 1)
    return out, floor, np.inf


@inlined
def trws_visit(graph: Graph, lattice: Lattice, node: int, forward: bool, retained: float) -> None:
    """Do the update of `trws_pass` at a node that has four folded edges and four active neighbours.

    Only the backward pass sets `graph.minima`.
    """
    columns, labels, nodes = lattice.columns, lattice.labels, lattice.nodes
    # Edges are sorted by their ends: each node has one to the right (except in the last column), then one down.
    right = 2 * node - np.int64(np.uint32(node) // np.uint32(columns))
    left, down, up = right - 2, right + 1, right + 2 - 2 * columns
    messages, share = row(graph.pool, lattice.messages), (1.0 - retained) / 2
    table, cost = row(graph.scratch, 2 * max(labels, WIDTH)), row(graph.costs, node * labels)
    behind = after(messages, left * labels), after(messages, up * labels)

    direction = 1 if forward else -1
    lead = direction * _PREFETCH_DISTANCE * labels
    prefetch(after(cost, lead), labels, direction)
    prefetch(after(messages, right * labels + 2 * lead), 2 * labels, direction)
    prefetch(after(messages, up * labels + 2 * lead), labels, direction)
    if lattice.has_tables and labels <= WIDTH:
        prefetch(after(_table_of(graph, lattice, right), 2 * lead * labels), 2 * labels * labels, direction)

    to_first, to_second = np.bool_(True), np.bool_(False)
    from_right, from_below = (
        _stored_min_sum(graph, lattice, right, to_first, 0),
        _stored_min_sum(graph, lattice, down, to_first, 1),
    )
    if forward:
        from_above, from_left = (
            _stored_min_sum(graph, lattice, up, to_second, 2),
            _stored_min_sum(graph, lattice, left, to_second, 3),
        )
        ahead = after(messages, right * labels), after(messages, down * labels)
        _forwards(*behind, *ahead, cost, *from_left, *from_above, *from_right, *from_below, share, labels)
        return
    minima = row(graph.minima, 0)
    minima[nodes + right], minima[nodes + down] = from_right[1], from_below[1]
    minima[node] = _backwards(*behind, table, cost, *from_right, *from_below, share, retained, labels)
    graph.regions[node].kept = retained
    store_best_label(graph.regions[node], table, minima[node])

"""The fast path for 4-connected grids whose edges store no table.

In the general graph every address comes from a record, and a sweep waits on those loads. Here
addresses are arithmetic, and a node's whole visit is one fused loop over its labels.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, read_only
from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling.jit import inlined
from lpdg_viz.solver.compiling.rows import Results, smallest
from lpdg_viz.solver.compiling.signatures import FixedFloats
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, prefetch, row, rowwise
from lpdg_viz.solver.dual.kernels.edges import linear_reply, reply
from lpdg_viz.solver.dual.kernels.layout import Graph

_LEAD = 12  # nodes between a prefetch and its use


class Lattice(NamedTuple):
    """A grid's dimensions. `columns` is 0 if the model is no such grid."""

    columns: int
    labels: int
    cap: float
    weights: FixedFloats
    messages: int  # where they begin in the pool
    has_matrix: bool


def find_lattice(mrf: MRF, weights: Floats, caps: Floats, messages: int) -> Lattice:
    """The lattice that the model is, if it has a matrix, or else one cap and no negative weight."""
    edges, (height, width) = mrf.edges, mrf.shape or (0, 0)
    if min(height, width) > 2 and len(edges) == 2 * height * width - height - width:
        first, second = edges.ends.T
        is_grid = ((second - first == width) | ((second - first == 1) & (second % width > 0))).all()
        has_matrix = len(edges.on_matrix) > 0
        is_alike = has_matrix or (np.ptp(caps) == 0 and weights.min() >= 0)
        if is_grid and is_alike and not len(edges.tables) and not mrf.factors:
            return Lattice(width, int(mrf.label_counts[0]), float(caps[0]), read_only(weights), messages, has_matrix)
    return Lattice(0, 0, 1.0, read_only(np.zeros(0)), 0, False)


@rowwise(writes=5)
def _relay(
    across: Lanes,
    along: Lanes,
    onward_across: Lanes,
    onward_along: Lanes,
    belief: Lanes,
    reply_across: Lanes,
    reply_along: Lanes,
    floor_across: Scalar,
    floor_along: Scalar,
    ceiling_across: Scalar,
    ceiling_along: Scalar,
    share: Scalar,
    retained: Scalar,
) -> Results:
    new_across = floor_across - reply_across.min(ceiling_across)
    new_along = floor_along - reply_along.min(ceiling_along)
    total = (belief + along + (across - new_across)) - new_along
    return (
        new_across,
        new_along,
        onward_across + total * share,
        onward_along + total * share,
        total * retained,
    )


@inlined
def trws_visit(graph: Graph, lattice: Lattice, node: int, forward: bool, retained: float) -> None:
    """What `trws_pass` does at an inner node with four active neighbours and no cluster."""
    columns, labels, nodes = lattice.columns, lattice.labels, len(graph.kept)
    # Edges are sorted by their ends: each node has one to the right, then one down, but in the last column.
    right = 2 * node - np.int64(np.uint32(node) // np.uint32(columns))
    left, down, up = right - 2, right + 1, right + 2 - 2 * columns
    along, across, onward_along, onward_across = (left, up, right, down) if forward else (right, down, left, up)
    # Each edge has the message from its lower node, then that from its higher one.
    lower, higher = row(graph.pool, lattice.messages), row(graph.pool, lattice.messages + labels)
    own, other = (higher, lower) if forward else (lower, higher)
    pitch, belief = 2 * labels, row(graph.pool, node * labels)

    lead = _LEAD * labels if forward else -_LEAD * labels
    for offset in range(0, labels, 8):
        prefetch(after(belief, lead + offset))
        for edge in (across, onward_along, onward_across):
            prefetch(after(lower, edge * pitch + 2 * lead * 2 + offset))
            prefetch(after(higher, edge * pitch + 2 * lead * 2 + offset))

    reply_across, reply_along = after(other, across * pitch), after(other, along * pitch)
    weights = row(lattice.weights, 0)
    most_across, most_along = weights[across] * lattice.cap, weights[along] * lattice.cap
    if lattice.has_matrix:
        reply_across, reply_along = row(graph.scratch, 0), row(graph.scratch, labels)
        reply(row(graph.pool, 0), graph.regions[nodes + across], not forward, reply_across)
        reply(row(graph.pool, 0), graph.regions[nodes + along], not forward, reply_along)
        most_across = most_along = np.inf
    elif lattice.cap != 1:
        linear_reply(reply_across, row(graph.scratch, 0), labels, weights[across], lattice.cap)
        linear_reply(reply_along, row(graph.scratch, labels), labels, weights[along], lattice.cap)
        reply_across, reply_along = row(graph.scratch, 0), row(graph.scratch, labels)
    floor_across, floor_along = smallest(reply_across, labels), smallest(reply_along, labels)
    minima = row(graph.minima, 0)
    minima[nodes + across], minima[nodes + along] = floor_across, floor_along
    row(graph.kept, 0)[node] = retained
    minima[node] = _relay(
        after(own, across * pitch),
        after(own, along * pitch),
        after(other, onward_across * pitch),
        after(other, onward_along * pitch),
        belief,
        reply_across,
        reply_along,
        floor_across,
        floor_along,
        floor_across + most_across,
        floor_along + most_along,
        (1.0 - retained) / 2,
        retained,
        labels,
    )

"""Min-marginals of factors and clusters, computed from the full table of their joint states.

The table is built one node at a time and minimised one node at a time, so the min-marginals of all of its edges
together cost a few passes over it, however many edges there are.
"""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper
from lpdg_viz.solver.compiling.rows import smallest
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.layout import ABSENT, EDGE, Graph


@helper
def locate_edges(graph: Graph, cluster: Record, members: Ints) -> None:
    """Set indices[p * arity + q] to the offset of the message from the edge between the p-th and q-th nodes."""
    arity, child, offset = cluster.arity, 0, 0
    nodes, children = members[cluster.start :], members[cluster.start + arity :]
    for first in range(arity):
        for second in range(first + 1, arity):
            graph.indices[first * arity + second] = ABSENT
            if child < cluster.children:
                edge = graph.regions[children[child]]
                if edge.kind == EDGE and edge.first == nodes[first] and edge.second == nodes[second]:
                    graph.indices[first * arity + second] = offset
                    offset += edge.size
                    child += 1


@helper
def extend_index(index: Ints, span: int, count: int, stride: int) -> int:
    """Add a leading axis of `count` labels to the `span` offsets in `index`, and return their new number."""
    for label in range(1, count):
        for entry in range(span):
            index[label * span + entry] = index[entry] + label * stride
    return span * count


@helper
def _exchange_with_factors(
    graph: Graph, cluster: Record, members: Ints, tables: Row, joint: Row, project: bool
) -> None:
    """Add the tables of the cluster's factors to `joint`; or, to `project`, overwrite them with its minima."""
    offset, index = cluster.message_size, graph.indices
    for child in range(cluster.children - 1, -1, -1):
        factor = graph.regions[members[cluster.start + cluster.arity + child]]
        if factor.kind == EDGE:
            return
        offset -= factor.size
        table = after(tables, offset)
        index[0], span, stride, own = 0, np.int64(1), np.int64(1), factor.arity - 1
        for place in range(cluster.arity - 1, -1, -1):
            node = members[cluster.start + place]
            count = np.int64(graph.regions[node].labels)
            inside = own >= 0 and graph.members[factor.start + own] == node
            span = extend_index(index, span, count, stride if inside else 0)
            if inside:
                stride, own = stride * count, own - 1
        if project:
            rows.fill(table, np.inf, factor.size)
            for entry in range(span):
                table[index[entry]] = min(table[index[entry]], joint[entry])
        else:
            for entry in range(span):
                joint[entry] += table[index[entry]]


@helper
def build_joint(graph: Graph, cluster: Record, members: Ints, tables: Row, joint: Row, line: Row) -> None:
    """joint = the cluster's own table, if it has one, + the sum of its children's `tables`.

    `joint` and the work space `line` are (cluster.size,). The last node varies fastest.
    """
    locate_edges(graph, cluster, members)
    arity, nodes = cluster.arity, members[cluster.start :]
    joint[0], size = 0.0, 1
    for first in range(arity - 1, -1, -1):
        for label in range(graph.regions[nodes[first]].labels - 1, -1, -1):
            line[0], span = 0.0, 1
            for second in range(arity - 1, first, -1):
                count, place = graph.regions[nodes[second]].labels, graph.indices[first * arity + second]
                for other in range(count - 1, -1, -1):
                    cost = tables[place + label * count + other] if place >= 0 else 0.0
                    rows.shift(after(line, other * span), line, cost, span)
                span *= count
            rows.add(after(joint, label * size), joint, line, size)
        size *= graph.regions[nodes[first]].labels
    if cluster.table >= 0:
        rows.add(joint, joint, row(graph.pool, cluster.table), size)
    _exchange_with_factors(graph, cluster, members, tables, joint, np.bool_(False))


@helper
def table_marginals(
    graph: Graph, cluster: Record, members: Ints, tables: Row, out: Row, work: Row, full: bool
) -> float:
    """Return the minimum of the joint table J. If `full`, also set out_c = min of J given x_c, for each child c.

    `tables` and `out` are (message_size,), one child after another. `work` is (2 * cluster.size,).
    """
    joint, line = work, after(work, cluster.size)
    build_joint(graph, cluster, members, tables, joint, line)
    if not full:
        return smallest(joint, cluster.size)
    _exchange_with_factors(graph, cluster, members, out, joint, full)
    locate_edges(graph, cluster, members)
    arity, nodes, size = cluster.arity, members[cluster.start :], np.int64(cluster.size)
    for first in range(arity):
        size //= graph.regions[nodes[first]].labels
        for label in range(graph.regions[nodes[first]].labels):
            rows.copy(line, after(joint, label * size), size)
            rows.lower(joint, line, 0.0, size)
            span = size
            for second in range(first + 1, arity):
                count, place = graph.regions[nodes[second]].labels, graph.indices[first * arity + second]
                span //= count
                for other in range(count):
                    if place >= 0:
                        out[place + label * count + other] = smallest(after(line, other * span), span)
                    rows.lower(line, after(line, other * span), 0.0, span)
    return joint[0]

"""Moving costs between an edge and its two nodes, whatever the edge's type.

`min_sum` computes out[a] = min over b of (table_ij[a, b] + source[b]), for each label a of one of the nodes. To
"pull" an edge is to move its min-marginal into a node. Messages and beliefs have one entry for each label.
"""

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined, kernel
from lpdg_viz.solver.compiling.rows import smallest
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.edges import edge_cost, min_sum
from lpdg_viz.solver.dual.layout import Graph


@inlined
def implied_message(graph: Graph, edge: Record, to_first: bool, source: Row, out: Row) -> float:
    """out = min(s) - s, where s is the `min_sum` of `source`. Returns min(s), the edge's minimum under `out`.

    This is the message that `pull` would leave, and so the one that a folded edge implies.
    """
    min_sum(graph, edge, to_first, source, out)
    floor = smallest(out, edge.rows)
    rows.subtract_from(out, floor, edge.rows)
    return floor


@inlined
def second_message(pool: Row, edge: Record) -> Row:
    """Return the message from the edge's second node, which is always stored."""
    return after(pool, edge.messages + (0 if edge.is_folded else edge.rows))


@inlined
def first_message(graph: Graph, edge: Record, spare: Row) -> Row:
    """Return the message from the edge's first node. For a folded edge it is computed into `spare`."""
    if not edge.is_folded:
        return row(graph.pool, edge.messages)
    implied_message(graph, edge, np.bool_(True), row(graph.pool, edge.messages), spare)
    return spare


@inlined
def implied_message_at(graph: Graph, edge: Record, floor: float, label: int) -> float:
    """One entry of `first_message`, for a folded edge whose minimum is `floor`."""
    source, least = row(graph.pool, edge.messages), floor + edge.ceiling
    for other in range(max(label - edge.reach, 0), min(label + edge.reach + 1, edge.rows)):
        least = min(least, source[other] + edge_cost(graph, edge, label, other))
    return floor - least


@inlined
def is_binary(edge: Record) -> bool:
    """Whether the edge has a 2x2 table, for which scalar code is faster than masked vectors."""
    return edge.rows == 2 and edge.columns == 2 and edge.table >= 0


@inlined
def _binary_min_sum(pool: Row, edge: Record, to_first: bool) -> tuple[float, float]:
    table, source = after(pool, edge.table), after(pool, edge.messages + (2 if to_first else 0))
    upper, lower = (table[1], table[2]) if to_first else (table[2], table[1])
    return min(table[0] + source[0], upper + source[1]), min(lower + source[0], table[3] + source[1])


@inlined
def pull(graph: Graph, edge: Record, to_first: bool, belief: Row, labels: int, scratch: Row) -> float:
    """t_i += s - min(s), where s = min over x_j of t_ij. Returns the edge's new minimum.

    `belief` is t_i, of the first node if `to_first` and else of the second. It and `scratch` are (labels,).
    """
    pool = row(graph.pool, 0)
    message = after(pool, edge.messages + (0 if to_first else edge.rows))
    source = after(pool, edge.messages + (edge.rows if to_first else 0))
    if edge.table < 0 and edge.reach == 0 and edge.ceiling >= 0:
        floor = smallest(source, labels)
        rows.move_to_node(message, belief, source, floor, floor + edge.ceiling, labels)
    elif is_binary(edge):
        at_zero, at_one = _binary_min_sum(pool, edge, to_first)
        floor = min(at_zero, at_one)
        belief[0] += message[0] - (floor - at_zero)
        belief[1] += message[1] - (floor - at_one)
        message[0], message[1] = floor - at_zero, floor - at_one
    else:
        min_sum(graph, edge, to_first, source, scratch)
        floor = smallest(scratch, labels)
        rows.move_to_node(message, belief, scratch, floor, np.inf, labels)
    return floor


@inlined
def mplp_update(graph: Graph, edge: Record) -> float:
    """t_i <- (min over x_j of J - min J) / 2, and likewise t_j, where J = t_i + t_j + t_ij. Returns min J."""
    pool = row(graph.pool, 0)
    first, second = (
        after(pool, graph.regions[edge.first].table),
        after(pool, graph.regions[edge.second].table),
    )
    from_first, from_second = after(pool, edge.messages), after(pool, edge.messages + edge.rows)
    if is_binary(edge):
        for label in range(2):
            from_first[label] += first[label]
            from_second[label] += second[label]
        sums = _binary_min_sum(pool, edge, np.bool_(True)), _binary_min_sum(pool, edge, np.bool_(False))
        floor = min(from_first[0] + sums[0][0], from_first[1] + sums[0][1])
        for label in range(2):
            first[label] = 0.5 * (from_first[label] + sums[0][label] - floor)
            second[label] = 0.5 * (from_second[label] + sums[1][label] - floor)
            from_first[label] -= first[label]
            from_second[label] -= second[label]
        return floor
    rows.add(from_first, from_first, first, edge.rows)
    rows.add(from_second, from_second, second, edge.columns)
    to_first, to_second = row(graph.scratch, 0), row(graph.scratch, edge.rows)
    min_sum(graph, edge, np.bool_(True), from_second, to_first)
    min_sum(graph, edge, np.bool_(False), from_first, to_second)
    floor = rows.smallest_sum(from_first, to_first, edge.rows)
    rows.take_half(from_first, first, to_first, floor, 0.5, edge.rows)
    rows.take_half(from_second, second, to_second, floor, 0.5, edge.columns)
    return floor


@helper
def edge_table(graph: Graph, edge: Record, out: Row) -> None:
    """out = the edge's table without its messages, (rows, columns), even if the edge stores none."""
    if edge.table >= 0:
        rows.copy(out, row(graph.pool, edge.table), edge.size)
        return
    for first in range(edge.rows):
        for second in range(edge.columns):
            out[first * edge.columns + second] = edge_cost(graph, edge, first, second)


@kernel
def spell_out_edge(graph: Graph, index: int, out: Floats) -> None:
    """out[a, b] = table_ij[a, b] for the edge region `index`. `out` is (rows * columns,)."""
    edge_table(graph, graph.regions[index], row(out, 0))


@inlined
def edge_reparameterised(graph: Graph, edge: Record, out: Row, spare: Row) -> None:
    """out[a, b] = t_ij(a, b) = table_ij[a, b] + m_i[a] + m_j[b]. `spare` is work space for one message."""
    pool = row(graph.pool, 0)
    from_first, from_second = first_message(graph, edge, spare), second_message(pool, edge)
    if is_binary(edge):
        for entry in range(4):
            out[entry] = pool[edge.table + entry] + from_second[entry % 2] + from_first[entry // 2]
        return
    edge_table(graph, edge, out)
    for label in range(edge.rows):
        rows.add_shifted(after(out, label * edge.columns), from_second, from_first[label], edge.columns)


@inlined
def add_slice(graph: Graph, tables: Row, start: int, edge: Record, to_first: bool, other_label: int, out: Row) -> None:
    """Add to `out` the edge's costs, up to a constant, with the other node's label fixed.

    `start` locates the edge's table, if it has one, in `tables`: the pool or the costs.
    """
    if start >= 0 and to_first:
        for label in range(edge.rows):
            out[label] += tables[start + label * edge.columns + other_label]
    elif start >= 0:
        for label in range(edge.columns):
            out[label] += tables[start + other_label * edge.columns + label]
    else:
        beyond = edge.ceiling if edge.reach < edge.rows - 1 else 0.0  # what all labels out of reach cost
        for label in range(max(other_label - edge.reach, 0), min(other_label + edge.reach + 1, edge.rows)):
            first, second = (label if to_first else other_label), (other_label if to_first else label)
            out[label] += edge_cost(graph, edge, first, second) - beyond

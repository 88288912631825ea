"""Folded edges, which store one message instead of two. On a grid they halve the messages and save the nodes' tables.

Between sweeps a folded edge stores its second node's message. The first node's is implied: it is the message that gives
that node the edge's whole min-marginal, as every TRW-S sweep leaves it. During a forward pass the same memory holds the
first node's message, until the second node is visited.

A node with a folded edge stores only its minimum and its best label. Its table is computed from its costs when it is
needed, so the stored messages may be set freely before a sweep. An MPLP update needs both messages, so adding a cluster
unfolds all edges at its nodes.
"""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined, kernel
from lpdg_viz.solver.compiling.signatures import Ints32
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.kernels.edges import first_message, implied_message, second_message
from lpdg_viz.solver.dual.layout import Graph


@inlined
def own_message(graph: Graph, index: int, to_first: bool, forward: bool, is_other_active: bool) -> Row:
    """Return a node's message to a folded edge, once the node has taken the edge's min-marginal.

    If the pass has yet to reach the other node, the message is also what the edge now stores.
    """
    edge, pool, spare = graph.regions[index], row(graph.pool, 0), row(graph.scratch, 0)
    stored = after(pool, edge.messages)
    if is_other_active and not to_first and not forward:
        return stored
    graph.minima[index] = implied_message(graph, edge, to_first or not is_other_active, stored, spare)
    if is_other_active and forward:
        rows.copy(stored, spare, edge.rows)
    elif not to_first:
        # Recomputing the stored message from the implied one leaves the implied one unchanged.
        graph.minima[index] = implied_message(graph, edge, np.bool_(False), spare, stored)
        return stored
    return spare


@helper
def _make_table(graph: Graph, index: int, out: Row) -> None:
    """out = cost_i - the sum of the node's messages. `out` needs room for two rows of labels."""
    node, pool = graph.regions[index], row(graph.pool, 0)
    rows.copy(out, row(graph.costs, node.cost), node.labels)
    for place in range(node.first_link, node.first_link + node.degree):
        link = graph.incident[place]
        edge, to_first = graph.regions[link.edge], link.neighbour > index
        sent = first_message(graph, edge, after(out, node.labels)) if to_first else second_message(pool, edge)
        rows.add_scaled(out, sent, -1.0, node.labels)


@inlined
def node_table(graph: Graph, index: int) -> Row:
    """Return a node's table t_i. If none is stored, it is computed in the first two rows of `graph.scratch`."""
    node = graph.regions[index]
    if not node.folded_edges:
        return row(graph.pool, node.table)
    _make_table(graph, index, row(graph.scratch, 0))
    return row(graph.scratch, 0)


@inlined
def first_best(table: Row, least: float, guess: int, labels: int) -> int:
    """Return the first label that costs `least`. The `guess` is usually right, and checking it beats a search."""
    if table[guess] <= least and (guess == 0 or rows.smallest(table, guess) > least):
        return guess
    return rows.first_at_most(table, least, labels)


@inlined
def store_best_label(node: Record, table: Row, least: float) -> None:
    """Store the node's best label, given its table and that table's minimum."""
    node.best_label = first_best(table, least, np.int64(node.best_label), node.labels)


@inlined
def best_label(graph: Graph, index: int, guess: int) -> int:
    """The first label at which a node's belief is least. A right `guess` saves time."""
    node = graph.regions[index]
    if node.folded_edges:
        return int(node.best_label)
    table = row(graph.pool, node.table)
    return first_best(table, rows.smallest(table, node.labels), guess, node.labels)


@inlined
def prefetch_later_node(graph: Graph, node: Record) -> None:
    """Prefetch what `node_table` will read for a node that comes later."""
    rows.prefetch_later_row(
        row(graph.costs, node.cost) if node.folded_edges else row(graph.pool, node.table), node.labels
    )


@inlined
def _spell_out(graph: Graph, edge: Record, out: Row) -> None:
    rows.copy(out, first_message(graph, edge, out), edge.rows)
    rows.copy(after(out, edge.rows), second_message(row(graph.pool, 0), edge), edge.columns)


@kernel
def unfold(graph: Graph, nodes: Ints32, used: Ints) -> None:
    """Give each folded edge at `nodes` (n,) both of its messages, at the end of the pool.

    A node that has no folded edge left gets its table there too. `used` (3,) counts regions, members and pool entries.
    """
    for index in nodes:
        node = graph.regions[index]
        for place in range(node.first_link, node.first_link + node.degree):
            edge = graph.regions[graph.incident[place].edge]
            if edge.is_folded:
                _spell_out(graph, edge, row(graph.pool, used[2]))
                edge.messages, edge.is_folded = used[2], 0
                used[2] += 2 * edge.rows
                for end in (edge.first, edge.second):
                    graph.regions[end].folded_edges -= 1
                    if not graph.regions[end].folded_edges:
                        _make_table(graph, np.int64(end), row(graph.pool, used[2]))
                        graph.regions[end].table = used[2]
                        used[2] += edge.rows


@kernel
def read_messages(graph: Graph, edges: Ints, values: Floats) -> None:
    """values = m_i, m_j for each edge ij of `edges` (n,), end to end, with implied messages computed."""
    out = row(values, 0)
    for index in edges:
        edge = graph.regions[index]
        _spell_out(graph, edge, out)
        out = after(out, edge.rows + edge.columns)


@kernel
def write_messages(graph: Graph, edges: Ints, values: Floats) -> None:
    """m_i, m_j = values, laid out as by `read_messages`. A folded edge ignores its first node's message."""
    given = row(values, 0)
    for index in edges:
        edge = graph.regions[index]
        skipped, size = edge.is_folded * edge.rows, edge.rows + edge.columns
        rows.copy(row(graph.pool, edge.messages), after(given, skipped), size - skipped)
        given = after(given, size)

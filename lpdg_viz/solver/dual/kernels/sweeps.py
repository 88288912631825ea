"""One pass of message passing, by MPLP or by TRW-S, over the edges at a set of active nodes.

Every update is block coordinate ascent on the dual and changes no labelling's energy. So any subset of nodes may be
swept, and `graph.minima` still sums to the bound afterwards. `dual/layout.py` has the notation.
"""

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import kernel
from lpdg_viz.solver.compiling.rows import smallest
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.edges import edge_cost
from lpdg_viz.solver.dual.kernels.edges import mplp_update, pull, second_message
from lpdg_viz.solver.dual.kernels.folding import own_message, store_best_label
from lpdg_viz.solver.dual.kernels.lattice import Lattice, trws_visit
from lpdg_viz.solver.dual.layout import EDGE, NODE, RETIRED, Graph


@kernel
def mplp_pass(graph: Graph, nodes: Ints, active: Bools) -> None:
    """t_i <- (min over x_j of J - min J) / 2, and likewise t_j, where J = t_i + t_j + t_ij, for each edge ij.

    `nodes` (n,) lists the nodes that `active` (node_count,) flags. An edge to an inactive node gives its whole
    min-marginal to the active one.
    """
    pool = row(graph.pool, 0)
    for index in nodes:
        node = graph.regions[index]
        belief = after(pool, node.table)
        for place in range(node.first_link, node.first_link + node.degree):
            link = graph.incident[place]
            edge = graph.regions[link.edge]
            if not active[link.neighbour]:
                to_first = link.neighbour > index
                graph.minima[link.edge] = pull(graph, edge, to_first, belief, node.labels, row(graph.scratch, 0))
            elif link.neighbour > index:
                graph.minima[link.edge] = mplp_update(graph, edge)
        graph.minima[index] = smallest(belief, node.labels)
        node.kept = 1.0


@kernel
def trws_pass(
    graph: Graph, lattice: Lattice, nodes: Ints, active: Bools, regular: Bools, forward: bool, retained: float
) -> None:
    """t_i += min over x_j of t_ij for each edge behind node i, then m_i,ij += share * t_i for each edge ahead.

    This is TRW-S in the form called SRMP. `nodes` (n,) is visited in order if `forward`, and else in reverse. `active`
    and `regular` are (node_count,), and `regular` flags the nodes that take the fast path for grids.

    A node keeps at least the fraction `retained` of its belief, so that its table still ranks its labels. Edges inside
    a cluster get the MPLP update instead, since moving their costs into nodes would leave the cluster none.
    """
    pool, scratch = row(graph.pool, 0), row(graph.scratch, 0)
    for turn in range(len(nodes)):
        index = nodes[turn if forward else len(nodes) - 1 - turn]
        if regular[index]:
            trws_visit(graph, lattice, index, forward, retained)
            continue
        node = graph.regions[index]
        belief, labels, ahead, shared = after(pool, node.table), node.labels, 0, 0
        if node.folded_edges:
            belief = after(scratch, 2 * labels)
            rows.copy(belief, row(graph.costs, node.cost), labels)
        for place in range(node.first_link, node.first_link + node.degree):
            link = graph.incident[place]
            edge, to_first = graph.regions[link.edge], link.neighbour > index
            own = edge.messages + (0 if to_first or edge.is_folded else edge.rows)
            if node.folded_edges:
                sent = after(pool, own)
                if edge.is_folded:
                    sent = own_message(graph, link.edge, to_first, forward, active[link.neighbour])
                rows.add_scaled(belief, sent, -1.0, labels)
            if edge.is_held and active[link.neighbour]:
                shared += 1
            elif to_first == forward and active[link.neighbour]:
                graph.indices[ahead] = own
                ahead += 1
            elif not edge.is_folded:
                graph.minima[link.edge] = pull(graph, edge, to_first, belief, labels, scratch)
        for place in range(node.first_link, node.first_link + node.degree if shared else node.first_link):
            link = graph.incident[place]
            edge = graph.regions[link.edge]
            if edge.is_held and active[link.neighbour] and (link.neighbour > index) == forward:
                graph.minima[link.edge] = mplp_update(graph, edge)
        share = (1.0 - retained) / max(ahead + min(shared, 1), node.degree - ahead - shared, 1)
        kept = node.kept = 1.0 - ahead * share
        if labels == 2:
            for place in range(ahead):
                pool[graph.indices[place]] += belief[0] * share
                pool[graph.indices[place] + 1] += belief[1] * share
            belief[0], belief[1] = belief[0] * kept, belief[1] * kept
            graph.minima[index] = min(belief[0], belief[1])
        else:
            for place in range(ahead):
                rows.add_scaled(after(pool, graph.indices[place]), belief, share, labels)
            graph.minima[index] = rows.scale(belief, kept, labels)
        if node.folded_edges:
            store_best_label(node, belief, graph.minima[index])


@kernel
def rebuild_tables(graph: Graph, count: int) -> None:
    """table_c = cost_c - the sum of m_cr over parents r (equation 5), for the first `count` regions c.

    This discards the rounding error that updates have built up in the tables.
    """
    pool = row(graph.pool, 0)
    # Parents come after their children, so each table is reset before anything is subtracted from it.
    for index in range(count):
        region = graph.regions[index]
        if region.cost >= 0 and region.table >= 0:
            rows.copy(after(pool, region.table), row(graph.costs, region.cost), region.size)
        elif region.table >= 0:
            for entry in range(region.size):
                first, second = entry // region.columns, entry % region.columns
                pool[region.table + entry] = edge_cost(graph, region, first, second)
        if region.kind == EDGE:
            first_table, second_table = graph.regions[region.first].table, graph.regions[region.second].table
            if first_table >= 0:
                rows.add_scaled(after(pool, first_table), after(pool, region.messages), -1.0, region.rows)
            if second_table >= 0:
                rows.add_scaled(after(pool, second_table), second_message(pool, region), -1.0, region.columns)
        elif region.kind != NODE and region.kind != RETIRED:
            message = after(pool, region.messages)
            for place in range(region.children):
                child = graph.regions[graph.members[region.start + region.arity + place]]
                rows.add_scaled(after(pool, child.table), message, -1.0, child.size)
                message = after(message, child.size)

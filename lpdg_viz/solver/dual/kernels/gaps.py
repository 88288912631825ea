"""Costs at a labelling, local primal-dual gaps (equation 8) and their sums over candidates (equation 9).

`labels` is a labelling x, (node_count,). `dual/layout.py` has the rest of the notation.
"""

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.compiling.jit import Record, inlined, kernel
from lpdg_viz.solver.compiling.signatures import Ints32
from lpdg_viz.solver.compiling.simd import row
from lpdg_viz.solver.dual.edges import edge_cost
from lpdg_viz.solver.dual.kernels.edges import implied_message_at, second_message
from lpdg_viz.solver.dual.kernels.structure import least_and_most_connected, lies_inside
from lpdg_viz.solver.dual.layout import ABSENT, EDGE, NODE, RETIRED, TABLE, Graph, Regions


@inlined
def entry_of(graph: Graph, region: Record, labels: Ints) -> int:
    """Return the flat index that a labelling selects in the table of an edge or factor."""
    if region.kind == EDGE:
        return labels[region.first] * region.columns + labels[region.second]
    entry = 0
    for place in range(region.start, region.start + region.arity):
        node = graph.members[place]
        entry = entry * graph.regions[node].labels + labels[node]
    return entry


@inlined
def model_cost(graph: Graph, index: int, labels: Ints) -> float:
    """Return cost_r(x), the model's own cost of a region. An added cluster costs nothing."""
    region = graph.regions[index]
    if region.kind == NODE:
        return graph.costs[region.cost + labels[index]]
    if region.cost >= 0:
        return graph.costs[region.cost + entry_of(graph, region, labels)]
    if region.kind == EDGE:
        return edge_cost(graph, region, labels[region.first], labels[region.second])
    return 0.0


@inlined
def _from_first(graph: Graph, index: int, label: int) -> float:
    edge, pool = graph.regions[index], row(graph.pool, 0)
    return (
        implied_message_at(graph, edge, graph.minima[index], label) if edge.is_folded else pool[edge.messages + label]
    )


@inlined
def _node_value(graph: Graph, index: int, label: int) -> float:
    """Return t_i(label). This must use no scratch space, since several threads measure gaps at once."""
    node, pool = graph.regions[index], row(graph.pool, 0)
    if not node.folded_edges:
        return pool[node.table + label]
    if label == node.best_label:
        return graph.minima[index]
    value = graph.costs[node.cost + label]
    for place in range(node.first_link, node.first_link + node.degree):
        link = graph.incident[place]
        if link.neighbour > index:
            value -= _from_first(graph, link.edge, label)
        else:
            value -= second_message(pool, graph.regions[link.edge])[label]
    return value


@inlined
def edge_value(graph: Graph, index: int, labels: Ints) -> float:
    """The reparameterised cost of an edge at a labelling."""
    edge, pool = graph.regions[index], row(graph.pool, 0)
    first, second = labels[edge.first], labels[edge.second]
    value = _from_first(graph, index, first) + second_message(pool, edge)[second]
    if edge.table >= 0:
        return value + graph.pool[edge.table + first * edge.columns + second]
    return value + edge_cost(graph, edge, first, second)


@inlined
def cluster_value(graph: Graph, cluster: Record, labels: Ints) -> float:
    """The reparameterised cost of a factor or cluster at a labelling."""
    if cluster.kind == RETIRED:
        return 0.0
    value = graph.pool[cluster.table + entry_of(graph, cluster, labels)] if cluster.table >= 0 else 0.0
    offset = cluster.messages
    for place in range(cluster.children):
        child = graph.regions[graph.members[cluster.start + cluster.arity + place]]
        value += graph.pool[offset + entry_of(graph, child, labels)]
        offset += child.size
    return value


@kernel
def measure_gaps(graph: Graph, labels: Ints, nodes: Ints, active: Bools, clusters: Ints, out: Floats) -> None:
    """out[r] = t_r(x) - min t_r (equation 8), for `nodes`, all edges at them, and `clusters`.

    `out` is (region_count,). `active` (node_count,) flags all nodes being measured, so that each edge is written once.
    """
    for index in nodes:
        node = graph.regions[index]
        out[index] = max(_node_value(graph, index, labels[index]) - graph.minima[index], 0.0)
        for place in range(node.first_link, node.first_link + node.degree):
            link = graph.incident[place]
            if link.neighbour > index or not active[link.neighbour]:
                value = edge_value(graph, link.edge, labels)
                out[link.edge] = max(value - graph.minima[link.edge], 0.0)
    for index in clusters:
        out[index] = max(cluster_value(graph, graph.regions[index], labels) - graph.minima[index], 0.0)


@kernel
def model_costs(graph: Graph, labels: Ints, count: int, shift: int, out: Floats) -> None:
    """out[r >> shift] += cost_r(x), for the first `count` regions r. `out` is (ceil(count / 2^shift),)."""
    for index in range(count):
        out[index >> shift] += model_cost(graph, index, labels)


@kernel
def share_gaps(graph: Graph, gaps: Floats, floor: float, shares: Floats) -> None:
    """share_i = the sum of gap_r / |r| over the regions r that hold node i, where gap_r is above `floor`.

    `gaps` is (region_count,), and `shares` is (node_count,) and starts at zero.
    """
    for index in range(len(gaps)):
        gap = gaps[index]
        if gap <= floor:
            continue
        region = graph.regions[index]
        if region.kind == NODE:
            shares[index] += gap
        elif region.kind == EDGE:
            shares[region.first] += gap / 2
            shares[region.second] += gap / 2
        else:
            for place in range(region.start, region.start + region.arity):
                shares[graph.members[place]] += gap / region.arity


@kernel
def lpdg_scores(graph: Graph, candidates: Regions, members: Ints32, gaps: Floats, out: Floats) -> None:
    """LPDG = the sum of gap_r over a candidate's nodes, children and the clusters it would absorb (equation 9).

    `gaps` is (region_count,), and `out` has an entry for each candidate. A score within rounding error becomes 0.
    """
    for index in range(len(candidates)):
        candidate, score = candidates[index], 0.0
        for place in range(candidate.start, candidate.start + candidate.arity + candidate.children):
            score += gaps[members[place]]
        if candidate.kind == TABLE:
            nodes = members[candidate.start : candidate.start + candidate.arity]
            skipped = least_and_most_connected(graph, nodes)[1]
            for node in nodes:
                entry = graph.regions[node].newest_holder if node != skipped else ABSENT
                while entry >= 0:
                    holder = graph.holders[entry]
                    inner = graph.regions[holder.region]
                    if inner.cost < 0 and lies_inside(graph, inner, nodes, entry, skipped):
                        score += gaps[holder.region]
                    entry = holder.next
        out[index] = score if score > graph.tiny else 0.0

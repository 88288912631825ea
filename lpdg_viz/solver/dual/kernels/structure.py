"""Changing the region graph: describing candidates, and adding them as clusters."""

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, helper, inlined, kernel
from lpdg_viz.solver.compiling.rows import fill
from lpdg_viz.solver.compiling.signatures import Ints32
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.kernels.edges import edge_table
from lpdg_viz.solver.dual.layout import ABSENT, CYCLE, EDGE, RETIRED, TABLE, Graph, Regions


@inlined
def edge_between(graph: Graph, node: int, neighbour: int) -> int:
    """The edge that joins two nodes, or ABSENT."""
    low = np.int64(graph.regions[node].first_link)
    high = low + graph.regions[node].degree
    while low < high:
        middle = (low + high) // 2
        link = graph.incident[middle]
        if link.neighbour == neighbour:
            return link.edge
        low, high = (middle + 1, high) if link.neighbour < neighbour else (low, middle)
    return ABSENT


@inlined
def is_hub(node: Record, degree: int) -> bool:
    """Whether a node has so many more than `degree` neighbours that a search should not walk through them."""
    return node.degree > 16 * degree + 64


@inlined
def least_and_most_connected(graph: Graph, nodes: Ints) -> tuple[int, int]:
    """Return the node with the fewest neighbours, and the one with the most."""
    fewest = most = nodes[0]
    for node in nodes:
        fewest = node if graph.regions[node].degree < graph.regions[fewest].degree else fewest
        most = node if graph.regions[node].degree > graph.regions[most].degree else most
    return fewest, most


@helper
def contains(outer: Ints, inner: Ints) -> bool:
    """Whether every entry of `inner` is in `outer`."""
    for wanted in inner:
        found = False
        for present in outer:
            found |= present == wanted
        if not found:
            return False
    return True


@inlined
def lies_inside(graph: Graph, cluster: Record, nodes: Ints, entry: int, skipped: int) -> bool:
    """Whether a factor or cluster that is not retired lies within `nodes`, and should be counted at this `entry`.

    Callers walk the `holders` list of each node but `skipped`, the one with the most neighbours. They meet a cluster
    once for each of its nodes, and only its first entry counts.
    """
    is_first = entry == cluster.start + (graph.members[cluster.start] == skipped)
    if not is_first or cluster.kind == RETIRED or cluster.arity > len(nodes):
        return False
    return contains(nodes, graph.members[cluster.start : cluster.start + cluster.arity])


@kernel
def describe(graph: Graph, kind: int, starts: Ints, nodes: Ints32, candidates: Regions, members: Ints32) -> int:
    """Fill in the record of each of `candidates` (n,), and write its nodes and children to `members`.

    Candidate k has the nodes nodes[starts[k] : starts[k + 1]]. Returns the number of members, even if fewer fit.
    """
    regions, used, last = graph.regions, 0, len(members) - 1
    for index in range(len(candidates)):
        scope, candidate = nodes[starts[index] : starts[index + 1]], candidates[index]
        arity, states, message_size = len(scope), 1, 0
        candidate.kind, candidate.start, candidate.arity = kind, used, arity
        candidate.table = candidate.cost = ABSENT
        candidate.fewest_labels = candidate.most_labels = regions[scope[0]].labels
        for node in scope:
            members[min(used, last)], used = node, used + 1
            candidate.fewest_labels = min(candidate.fewest_labels, regions[node].labels)
            candidate.most_labels = max(candidate.most_labels, regions[node].labels)
            states *= regions[node].labels
        for place in range(arity):
            for other in range(place + 1, place + 2 if kind == CYCLE else arity):
                edge = edge_between(graph, scope[place], scope[other if other < arity else 0])
                if edge != ABSENT:
                    members[min(used, last)], used = edge, used + 1
                    message_size += regions[edge].size
        skipped = least_and_most_connected(graph, scope)[1] if kind == TABLE else ABSENT
        for node in scope:
            entry = (
                regions[node].newest_holder if kind == TABLE and regions[node].in_factor and node != skipped else ABSENT
            )
            while entry >= 0:
                holder = graph.holders[entry]
                factor = regions[holder.region]
                if factor.cost >= 0 and lies_inside(graph, factor, scope, entry, skipped):
                    members[min(used, last)], used = holder.region, used + 1
                    message_size += factor.size
                entry = holder.next
        candidate.children, candidate.message_size = used - candidate.start - arity, message_size
        candidate.size = (arity + 1) * candidate.most_labels * candidate.most_labels if kind == CYCLE else states
    return used


@helper
def _is_covered(graph: Graph, candidate: Record, members: Ints) -> bool:
    """Whether some factor or cluster already covers all of the candidate's children."""
    children = members[candidate.start + candidate.arity :][: candidate.children]
    quietest, _ = least_and_most_connected(graph, members[candidate.start :][: candidate.arity])
    entry = graph.regions[quietest].newest_holder
    while entry >= 0:
        holder = graph.holders[entry]
        outer = graph.regions[holder.region]
        if outer.kind != RETIRED and outer.arity >= candidate.arity:
            held = graph.members[outer.start + outer.arity :][: outer.children]
            # A factor covers a candidate whose only larger child is the factor itself.
            if contains(held, children[:-1] if children[-1] == holder.region else children):
                return True
        entry = holder.next
    return False


@kernel
def mark_open(graph: Graph, candidates: Regions, members: Ints32, is_open: Bools) -> None:
    """Clear `is_open` (n,) for each of `candidates` (n,) that would not tighten the relaxation."""
    for index in range(len(candidates)):
        candidate = candidates[index]
        is_open[index] = is_open[index] and candidate.children > 1 and not _is_covered(graph, candidate, members)


@helper
def _absorb(graph: Graph, cluster: Record, inner_index: int) -> None:
    """Move the messages of an inner cluster to `cluster`, and retire it. No table changes, and no bound falls."""
    inner = graph.regions[inner_index]
    source = row(graph.pool, inner.messages)
    for child in graph.members[inner.start + inner.arity :][: inner.children]:
        target = row(graph.pool, cluster.messages)
        for own in graph.members[cluster.start + cluster.arity :][: cluster.children]:
            if own == child:
                rows.add(target, target, source, graph.regions[own].size)
            target = after(target, graph.regions[own].size)
        source = after(source, graph.regions[child].size)
    inner.kind, graph.minima[inner_index] = RETIRED, 0.0


@kernel
def append_clusters(graph: Graph, candidates: Regions, members: Ints32, used: Ints, absorb: bool) -> None:
    """Add `candidates` (n,) as regions with zero messages, so that the bound stays as it is (a warm start).

    `used` (3,) counts regions, members and pool entries. With `absorb`, candidates that are already covered are
    skipped, and a new cluster with a full table takes over the clusters inside it.
    """
    for candidate in candidates:
        if absorb and _is_covered(graph, candidate, members):
            continue
        index, start = used[0], used[1]
        graph.regions[index] = candidate
        cluster = graph.regions[index]
        cluster.start, cluster.messages = start, used[2]
        fill(row(graph.pool, used[2]), 0.0, cluster.message_size)
        used[0], used[1], used[2] = (
            index + 1,
            start + cluster.arity + cluster.children,
            used[2] + cluster.message_size,
        )
        for place in range(cluster.arity + cluster.children):
            graph.members[start + place] = members[candidate.start + place]
            child = graph.regions[graph.members[start + place]]
            if child.kind == EDGE:
                if child.table < 0:
                    edge_table(graph, child, row(graph.pool, used[2]))
                    child.table = used[2]
                    used[2] += child.size
                child.is_held = True
        nodes = graph.members[start : start + cluster.arity]
        skipped = least_and_most_connected(graph, nodes)[1]
        for place in range(cluster.arity):
            node = graph.regions[nodes[place]]
            entry = node.newest_holder if absorb and cluster.kind == TABLE and nodes[place] != skipped else ABSENT
            while entry >= 0:
                holder = graph.holders[entry]
                inner = graph.regions[holder.region]
                if inner.cost < 0 and lies_inside(graph, inner, nodes, entry, skipped):
                    _absorb(graph, cluster, holder.region)
                entry = holder.next
            graph.holders[start + place].region, graph.holders[start + place].next = index, node.newest_holder
            node.newest_holder = start + place

"""Greedy search for clusters with a large total gap, which needs no list of all candidates.

A "hub" is a node with far more neighbours than the seed has. Only its first few edges are walked, to save time.
"""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import helper, inlined, kernel
from lpdg_viz.solver.compiling.signatures import Ints32, IntTable32
from lpdg_viz.solver.dual.kernels.structure import contains, edge_between, is_hub, least_and_most_connected
from lpdg_viz.solver.dual.layout import ABSENT, CYCLE, EDGE, TABLE, Graph

_TAKEN = -(2**30)


@helper
def _is_held(graph: Graph, nodes: Ints) -> bool:
    """Whether one table, or one triplet, already holds all of these nodes."""
    entry = graph.regions[least_and_most_connected(graph, nodes)[0]].newest_holder
    while entry >= 0:
        holder = graph.holders[entry]
        outer = graph.regions[holder.region]
        is_complete = outer.kind == TABLE or (outer.kind == CYCLE and outer.arity == 3)
        if is_complete and outer.arity >= len(nodes) and contains(graph.members[outer.start :][: outer.arity], nodes):
            return True
        entry = holder.next
    return False


@inlined
def _walked_links(graph: Graph, index: int, degree: int) -> tuple[int, int]:
    """The range of `incident` with a node's edges, but only the first `degree` of them if it is a hub."""
    node = graph.regions[index]
    return node.first_link, node.first_link + (degree if is_hub(node, degree) else node.degree)


@inlined
def _hub_ties(graph: Graph, gaps: Floats, hubs: Ints, other: int, degree: int) -> tuple[int, float]:
    """Return the number and total gap of the edges from `hubs` to `other` that `_walked_links` leaves out."""
    count, gap = 0, 0.0
    for hub in hubs:
        edge = edge_between(graph, other, hub)
        if edge != ABSENT and other > graph.incident[_walked_links(graph, hub, degree)[1] - 1].neighbour:
            count, gap = count + 1, gap + float(gaps[edge])
    return count, gap


@kernel
def grow_clusters(
    graph: Graph,
    gaps: Floats,
    seeds: Ints,
    max_states: int,
    cliques: bool,
    gains: Floats,
    links: Ints32,
    out: IntTable32,
) -> None:
    """From each seed (an edge or factor), keep adding the neighbour that brings the most gap.

    `gaps` is (region_count,), and `out` is (seeds, most nodes), padded with ABSENT. Growth ends when a row is full, at
    `max_states` joint states or, for `cliques`, when no node is joined to all. `gains` and `links` are (node_count,)
    work space, and start and end at zero.
    """
    for position in range(len(seeds)):
        seed, nodes = graph.regions[seeds[position]], out[position]
        if seed.arity > len(nodes):
            continue
        if seed.kind == EDGE:
            nodes[0], nodes[1] = seed.first, seed.second
        for place in range(0 if seed.kind == EDGE else seed.arity):
            nodes[place] = graph.members[seed.start + place]
        quietest = least_and_most_connected(graph, nodes[: seed.arity])[0]
        degree, hubs, hub_count, count, states = graph.regions[quietest].degree, graph.indices, 0, 0, 1
        while count < len(nodes):
            chosen, most = (nodes[count] if count < seed.arity else ABSENT), -1.0
            for place in range(0 if count < seed.arity else 1 if cliques else count):
                start, stop = _walked_links(graph, quietest if cliques else nodes[place], degree)
                for link in graph.incident[start:stop]:
                    other = link.neighbour
                    grown = states * graph.regions[other].labels
                    ties, gain = _hub_ties(graph, gaps, hubs[:hub_count], other, degree)
                    # Closing more cycles breaks ties, which are the rule where most gaps are zero.
                    ties += links[other]
                    gain += gains[other] + gaps[other] + graph.tiny * ties
                    if ties < (count if cliques else 1) or grown > max_states or gain <= most:
                        continue
                    nodes[count] = other
                    is_last = count + 1 == len(nodes) or 2 * grown > max_states
                    if not (is_last and _is_held(graph, nodes[: count + 1])):
                        chosen, most = other, gain
            nodes[count] = chosen
            if chosen == ABSENT:
                break
            count, states, links[chosen] = count + 1, states * graph.regions[chosen].labels, _TAKEN
            hubs[hub_count] = chosen
            hub_count += is_hub(graph.regions[chosen], degree)
            start, stop = _walked_links(graph, chosen, degree)
            for link in graph.incident[start:stop]:
                gains[link.neighbour] += gaps[link.edge]
                links[link.neighbour] += 1
        for index in nodes[:count]:
            links[index] = 0
            start, stop = _walked_links(graph, index, degree)
            for link in graph.incident[start:stop]:
                gains[link.neighbour], links[link.neighbour] = 0.0, np.int32(0)

"""Greedy search: grow a heavy cluster from a high gap, with no dictionary."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import helper, kernel
from lpdg_viz.solver.compiling.signatures import Ints32, IntTable32
from lpdg_viz.solver.dual.kernels.layout import ABSENT, CYCLE, EDGE, TABLE, Graph
from lpdg_viz.solver.dual.kernels.structure import contains

_TAKEN = -(2**30)


@helper
def _is_held(graph: Graph, nodes: Ints) -> bool:
    """Whether one table, or one triplet, already holds all of these nodes."""
    entry = graph.regions[nodes[-1]].first
    while entry >= 0:
        holder = graph.holders[entry]
        outer = graph.regions[holder.region]
        is_complete = outer.kind == TABLE or (outer.kind == CYCLE and outer.arity == 3)
        if is_complete and outer.arity >= len(nodes) and contains(graph.members[outer.start :][: outer.arity], nodes):
            return True
        entry = holder.next
    return False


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

    Growth ends at the width of `out`, at `max_states`, or, for `cliques`, when no node is joined to all.
    Rows are padded with ABSENT. `gains` and `links`, one entry per node, start and end at zero.
    """
    for position in range(len(seeds)):
        seed, nodes = graph.regions[seeds[position]], out[position]
        if seed.arity > len(nodes):
            continue
        count, states = 0, 1
        while count < len(nodes):
            chosen, most = ABSENT, -1.0
            if count < seed.arity:
                chosen = (
                    (seed.second if count else seed.first) if seed.kind == EDGE else graph.members[seed.start + count]
                )
            for source in nodes[: 0 if count < seed.arity else 1 if cliques else count]:
                node = graph.regions[source]
                for place in range(node.start, node.start + node.arity):
                    other = graph.incident[place].neighbour
                    grown = states * graph.regions[other].rows
                    # Closing more cycles breaks ties, which are the rule where most gaps are zero.
                    gain = gains[other] + gaps[other] + graph.tiny * links[other]
                    if links[other] < (count if cliques else 1) or grown > max_states or gain <= most:
                        continue
                    nodes[count] = other
                    is_last = count + 1 == len(nodes) or 2 * grown > max_states
                    if not (is_last and _is_held(graph, nodes[: count + 1])):
                        chosen, most = other, gain
            nodes[count] = chosen
            if chosen == ABSENT:
                break
            node = graph.regions[chosen]
            count, states, links[chosen] = count + 1, states * node.rows, _TAKEN
            for place in range(node.start, node.start + node.arity):
                link = graph.incident[place]
                gains[link.neighbour] += gaps[link.edge]
                links[link.neighbour] += 1
        for index in nodes[:count]:
            node = graph.regions[index]
            for place in range(node.start, node.start + node.arity):
                gains[graph.incident[place].neighbour], links[graph.incident[place].neighbour] = (
                    0.0,
                    np.int32(0),
                )

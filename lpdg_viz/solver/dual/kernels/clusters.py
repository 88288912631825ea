"""The generalised MPLP update of a factor or cluster, and Sontag's score, which is the gain that it guarantees.

The three Python functions at the end are the entry points, and choose among the kernels above them.

Binary triplets have kernels of their own, which compile in a fraction of the time that those for any cluster take.
"""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined, kernel
from lpdg_viz.solver.compiling.rows import smallest
from lpdg_viz.solver.compiling.signatures import Ints32
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.edges import min_sum
from lpdg_viz.solver.dual.kernels.cycles import cycle_marginals
from lpdg_viz.solver.dual.kernels.edges import edge_reparameterised, second_message
from lpdg_viz.solver.dual.kernels.folding import node_table, store_best_label
from lpdg_viz.solver.dual.kernels.tables import build_joint, table_marginals
from lpdg_viz.solver.dual.kernels.triplets import (
    added_triplet_minimum,
    is_binary_triplet,
    triplet_minimum,
    update_triplet,
)
from lpdg_viz.solver.dual.layout import CYCLE, EDGE, NODE, RETIRED, TABLE, Graph, Regions


@helper
def _marginals(graph: Graph, cluster: Record, members: Ints, tables: Row, full: bool) -> float:
    """Return the minimum of the cluster's joint table, and if `full` also compute its children's min-marginals.

    `graph.scratch` holds the children's tables, then the min-marginals, then work space.
    """
    out, work = row(graph.scratch, cluster.message_size), row(graph.scratch, 2 * cluster.message_size)
    if cluster.kind == CYCLE:
        return cycle_marginals(graph, cluster, members, tables, out, work, full)
    return table_marginals(graph, cluster, members, tables, out, work, full)


@helper
def _gather(graph: Graph, cluster: Record, members: Ints) -> None:
    """Put the children's reparameterised tables at the start of scratch."""
    out, work = row(graph.scratch, 0), row(graph.scratch, cluster.message_size)
    for place in range(cluster.children):
        child = graph.regions[members[cluster.start + cluster.arity + place]]
        if child.kind == EDGE:
            edge_reparameterised(graph, child, out, work)
        else:
            build_joint(graph, child, graph.members, row(graph.pool, child.messages), out, work)
        out = after(out, child.size)


@kernel
def update_any(graph: Graph, clusters: Ints) -> None:
    """t_c <- (min of J given x_c - min J) / children, where J = t_r + the sum of t_c over the children c of r.

    `clusters` (n,) lists the regions r, which may be of any kind and size.
    """
    for index in clusters:
        cluster = graph.regions[index]
        if is_binary_triplet(cluster, graph.members):
            graph.minima[index] = update_triplet(graph, cluster)
            continue
        messages, taken = row(graph.pool, cluster.messages), row(graph.scratch, 0)
        _gather(graph, cluster, graph.members)
        rows.add(messages, messages, taken, cluster.message_size)
        floor = graph.minima[index] = _marginals(graph, cluster, graph.members, messages, np.bool_(True))
        for place in range(cluster.children):
            child = graph.regions[graph.members[cluster.start + cluster.arity + place]]
            table, marginal = row(graph.pool, child.table), after(taken, cluster.message_size)
            rows.give_to_child(messages, table, taken, marginal, floor, 1.0 / cluster.children, child.size)
            messages, taken = after(messages, child.size), after(taken, child.size)


@inlined
def _triplet_minimum(graph: Graph, triplet: Record, members: Ints) -> float:
    regions, edges = graph.regions, row(members, triplet.start + 3)
    return triplet_minimum(row(graph.pool, 0), regions[edges[0]], regions[edges[1]], regions[edges[2]])


@inlined
def _less_minima(graph: Graph, candidate: Record, members: Ints, score: float) -> float:
    for place in range(candidate.children):
        score -= graph.minima[members[candidate.start + candidate.arity + place]]
    return score


@kernel
def score_any(graph: Graph, candidates: Regions, members: Ints32, which: Ints, out: Floats) -> None:
    """out = min(sum of t_c) - sum of min t_c, over a candidate's children c. `which` and `out` are (n,)."""
    for position in range(len(which)):
        candidate = candidates[which[position]]
        if is_binary_triplet(candidate, members):
            least = _triplet_minimum(graph, candidate, members)
        else:
            _gather(graph, candidate, members)
            least = _marginals(graph, candidate, members, row(graph.scratch, 0), np.bool_(False))
        out[position] = _less_minima(graph, candidate, members, least)


@kernel
def find_cluster_minima(graph: Graph, which: Ints) -> None:
    """minima[r] = min t_r, for the factors and clusters in `which` (n,) that are not binary triplets."""
    for index in which:
        region = graph.regions[index]
        if not _is_simple(region, graph.members):
            messages = row(graph.pool, region.messages)
            graph.minima[index] = _marginals(graph, region, graph.members, messages, np.bool_(False))


@inlined
def _is_simple(region: Record, members: Ints) -> bool:
    return (region.kind != CYCLE and region.kind != TABLE) or is_binary_triplet(region, members)


@kernel
def find_simple_minima(graph: Graph, which: Ints) -> bool:
    """minima[r] = min t_r, for the nodes, edges, binary triplets and retired clusters in `which` (n,).

    Returns whether `which` holds no other regions.
    """
    pool, scratch, is_done = row(graph.pool, 0), row(graph.scratch, 0), True
    for index in which:
        region = graph.regions[index]
        if not _is_simple(region, graph.members):
            is_done = False
        elif region.kind == NODE:
            table = node_table(graph, index)
            graph.minima[index] = smallest(table, region.labels)
            if region.folded_edges:
                store_best_label(region, table, graph.minima[index])
        elif region.kind == EDGE:
            min_sum(graph, region, np.bool_(True), second_message(pool, region), scratch)
            if not region.is_folded:
                rows.add(scratch, scratch, after(pool, region.messages), region.rows)
            graph.minima[index] = smallest(scratch, region.rows)
        else:
            graph.minima[index] = 0.0 if region.kind == RETIRED else added_triplet_minimum(after(pool, region.messages))
    return is_done


@kernel
def update_triplets(graph: Graph, clusters: Ints) -> int:
    """Do as `update_any` for the binary triplets at the start of `clusters` (n,), and return their number."""
    for position in range(len(clusters)):
        cluster = graph.regions[clusters[position]]
        if not is_binary_triplet(cluster, graph.members):
            return position
        graph.minima[clusters[position]] = update_triplet(graph, cluster)
    return len(clusters)


@kernel
def score_triplets(graph: Graph, candidates: Regions, members: Ints32, which: Ints, out: Floats) -> int:
    """Do as `score_any` for the binary triplets at the start of `which` (n,), and return their number."""
    for position in range(len(which)):
        candidate = candidates[which[position]]
        if not is_binary_triplet(candidate, members):
            return position
        out[position] = _less_minima(graph, candidate, members, _triplet_minimum(graph, candidate, members))
    return len(which)


def update_clusters(graph: Graph, clusters: Ints) -> None:
    """t_c <- (min of J given x_c, less min J) / children, where J = t_r + the sum of t_c over children c."""
    if (done := update_triplets(graph, clusters)) < len(clusters):
        update_any(graph, clusters[done:])


def sontag_scores(graph: Graph, candidates: Regions, members: Ints32, which: Ints, out: Floats) -> None:
    """min(sum of t_c) - sum of min t_c, over a candidate's children c (equation 10)."""
    if (done := score_triplets(graph, candidates, members, which, out)) < len(which):
        score_any(graph, candidates, members, which[done:], out[done:])


def find_minima(graph: Graph, which: Ints) -> None:
    """minima[r] = min t_r, from the tables and messages."""
    if not find_simple_minima(graph, which):
        find_cluster_minima(graph, which)

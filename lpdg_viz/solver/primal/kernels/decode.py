"""Reading labellings off the reparameterised costs, and improving them by local moves.

`labels`, `active` and `flags` are (node_count,), and `nodes` lists the nodes to work on. `flags` is never read: it
stands in for the `active` argument of `add_factors`.
"""

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Row, helper, inlined, kernel
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.kernels.edges import add_slice, first_message, second_message
from lpdg_viz.solver.dual.kernels.folding import best_label, node_table, prefetch_later_node
from lpdg_viz.solver.dual.kernels.gaps import cluster_value, model_cost
from lpdg_viz.solver.dual.layout import Graph


@inlined
def _argmin(values: Row, count: int) -> int:
    return rows.first_at_most(values, rows.smallest(values, count), count)


@kernel
def decode_independently(graph: Graph, labels: Ints) -> None:
    """x_i = argmin t_i, for every node by itself. This is the paper's decoding."""
    for index in range(len(labels)):
        labels[index] = best_label(graph, index, np.int64(0))


@kernel
def measure_margins(graph: Graph, out: Floats) -> None:
    """out[i] = (second lowest of t_i - min t_i) / kept_i, the lead of each node's best label.

    `out` is (node_count,). Dividing by kept_i restores the scale of the belief before TRW-S sent most of it on.
    """
    for index in range(len(out)):
        table, best, runner_up = node_table(graph, index), np.inf, np.inf
        for label in range(graph.regions[index].labels):
            best, runner_up = min(best, table[label]), min(runner_up, max(best, table[label]))
        out[index] = (runner_up - best) / graph.regions[index].kept


@helper
def add_factors(graph: Graph, index: int, labels: Ints, active: Bools, reparameterised: bool, out: Row) -> None:
    """Add to `out` (labels,) the costs of the factors at a node, with all other labels fixed.

    These are the model's costs or, if `reparameterised`, t_r of the factors with no active node later than this one.
    """
    entry, label_before = graph.regions[index].newest_holder, labels[index]
    while entry >= 0:
        holder = graph.holders[entry]
        region, entry = np.int64(holder.region), holder.next
        factor = graph.regions[region]
        usable = factor.cost >= 0
        if usable and reparameterised:
            for other in graph.members[factor.start : factor.start + factor.arity]:
                usable &= other <= index or not active[other]
        for label in range(graph.regions[index].labels if usable else 0):
            labels[index] = label
            out[label] += cluster_value(graph, factor, labels) if reparameterised else model_cost(graph, region, labels)
    labels[index] = label_before


@kernel
def decode_sequentially(graph: Graph, nodes: Ints, active: Bools, labels: Ints) -> None:
    """x_i = argmin of t_i + the sum of t_ij(., x_j) over labelled neighbours j: earlier ones, and inactive ones."""
    pool, costs = row(graph.pool, 0), row(graph.scratch, 0)
    for index in nodes:
        node = graph.regions[index]
        prefetch_later_node(graph, node)
        rows.copy(costs, node_table(graph, index), node.labels)
        for place in range(node.first_link, node.first_link + node.degree):
            link = graph.incident[place]
            edge, to_first = graph.regions[link.edge], link.neighbour > index
            if to_first and active[link.neighbour]:
                continue
            message = first_message(graph, edge, after(costs, node.labels)) if to_first else second_message(pool, edge)
            rows.prefetch_later_row(message, node.labels)
            rows.add(costs, costs, message, node.labels)
            add_slice(graph, pool, edge.table, edge, to_first, labels[link.neighbour], costs)
        if node.in_factor:
            add_factors(graph, index, labels, active, np.bool_(True), costs)
        labels[index] = _argmin(costs, node.labels)


@inlined
def _local_costs(graph: Graph, index: int, labels: Ints, flags: Bools) -> Row:
    """The model's cost of each label of a node, up to a constant, with all other labels fixed."""
    node, costs = graph.regions[index], row(graph.scratch, 0)
    rows.copy(costs, row(graph.costs, node.cost), node.labels)
    for place in range(node.first_link, node.first_link + node.degree):
        link = graph.incident[place]
        edge = graph.regions[link.edge]
        add_slice(graph, row(graph.costs, 0), edge.cost, edge, link.neighbour > index, labels[link.neighbour], costs)
    if node.in_factor:
        add_factors(graph, index, labels, flags, np.bool_(False), costs)
    return costs


@kernel
def decode_again(graph: Graph, nodes: Ints, labels: Ints, flags: Bools) -> float:
    """x_i <- argmin t_i at `nodes`. Returns the change in energy."""
    change = 0.0
    for index in nodes:
        label = best_label(graph, index, labels[index])
        if label != labels[index]:
            costs = _local_costs(graph, index, labels, flags)
            change += costs[label] - costs[labels[index]]
            labels[index] = label
    return change


@kernel
def fuse(graph: Graph, best: Ints, proposal: Ints, nodes: Ints, seen: Bools) -> float:
    """Take each connected group of changes from `proposal` into `best` if it lowers the energy.

    The two labellings differ only at `nodes`, and are equal afterwards. `seen` (node_count,) starts and ends all false.
    Returns the change in energy.
    """
    change, queue = 0.0, graph.indices
    for seed in nodes:
        if best[seed] == proposal[seed]:
            continue
        queue[0], seen[seed], head, count, delta = seed, True, 0, 1, 0.0
        while head < count:
            index, head = queue[head], head + 1
            costs = _local_costs(graph, index, best, seen)
            delta += costs[proposal[index]] - costs[best[index]]
            best[index], proposal[index] = proposal[index], best[index]
            node = graph.regions[index]
            for place in range(node.first_link, node.first_link + node.degree):
                neighbour = graph.incident[place].neighbour
                if not seen[neighbour] and best[neighbour] != proposal[neighbour]:
                    queue[count], seen[neighbour] = neighbour, True
                    count += 1
        winner = best if delta < -graph.tiny else proposal
        for index in queue[:count]:
            best[index] = proposal[index] = winner[index]
            seen[index] = False
        change += delta if delta < -graph.tiny else 0.0
    return change


@kernel
def descend(graph: Graph, labels: Ints, nodes: Ints, flags: Bools) -> None:
    """x_i <- argmin of the energy given all other labels, for each of these nodes until none moves (ICM)."""
    # Rounding among costs that cancel could make the moves go round for ever.
    for _ in range(1000):
        has_moved = False
        for index in nodes:
            costs = _local_costs(graph, index, labels, flags)
            label = _argmin(costs, graph.regions[index].labels)
            if costs[label] < costs[labels[index]] - graph.tiny - 1e-9 * abs(costs[label]):
                labels[index], has_moved = label, True
        if not has_moved:
            break

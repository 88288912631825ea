"""Simulated annealing on the model's own costs."""

import math

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import inlined, kernel
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.kernels.edges import add_slice
from lpdg_viz.solver.dual.layout import Graph
from lpdg_viz.solver.primal.kernels.decode import add_factors

_MODULUS, _MULTIPLIER = 2**31 - 1, 48271  # Park and Miller's random number generator
_OUT_OF_REACH = 16.0  # a move that raises the energy by this many times the temperature is never taken


@inlined
def _update_neighbour_fields(graph: Graph, index: int, old: int, new: int, fields: Floats) -> None:
    """field_j += cost_ij(new, .) - cost_ij(old, .). A negative label costs nothing."""
    node, costs, change = graph.regions[index], row(graph.costs, 0), row(graph.scratch, 0)
    for place in range(node.first_link, node.first_link + node.degree):
        link = graph.incident[place]
        edge, to_first = graph.regions[link.edge], link.neighbour < index
        count, field = edge.rows if to_first else edge.columns, row(fields, graph.regions[link.neighbour].cost)
        if edge.cost >= 0 and old >= 0:
            table, across, along = after(costs, edge.cost), 1 if to_first else count, edge.columns if to_first else 1
            for label in range(count):
                field[label] += table[new * across + label * along] - table[old * across + label * along]
            continue
        add_slice(graph, costs, edge.cost, edge, to_first, new, field)
        if old >= 0:
            rows.fill(change, 0.0, count)
            add_slice(graph, costs, edge.cost, edge, to_first, old, change)
            rows.add_scaled(field, change, -1.0, count)


@kernel
def measure_fields(graph: Graph, labels: Ints, fields: Floats) -> None:
    """field_i += the sum of cost_ij(., x_j) over the node's edges.

    `labels` is (node_count,). `fields` has an entry for each label of each node, like the unary costs.
    """
    for index in range(len(labels)):
        _update_neighbour_fields(graph, index, -1, labels[index], fields)


@kernel
def anneal(
    graph: Graph, labels: Ints, nodes: Ints, flags: Bools, fields: Floats, temperatures: Floats, seed: int
) -> int:
    """At each temperature T, offer each of `nodes` another label, which it takes with probability exp(-rise / T).

    `labels` is (node_count,). `fields` holds each label's unary and edge costs given the other labels, and is kept up
    to date. `flags` is only a placeholder for `add_factors`. Returns the number of edges visited.
    """
    visited, costs = 0, row(graph.scratch, 0)
    for temperature in temperatures:
        for index in nodes:
            node, old = graph.regions[index], labels[index]
            seed = seed * _MULTIPLIER % _MODULUS
            new = 1 - old if node.labels == 2 else (old + 1 + (seed * (node.labels - 1) >> 31)) % node.labels
            rise = fields[node.cost + new] - fields[node.cost + old]
            if node.in_factor:
                rows.fill(costs, 0.0, node.labels)
                add_factors(graph, index, labels, flags, np.bool_(False), costs)
                rise, visited = rise + costs[new] - costs[old], visited + node.degree
            if rise < _OUT_OF_REACH * temperature:
                seed = seed * _MULTIPLIER % _MODULUS
                if rise <= 0 or seed < _MODULUS * math.exp(-rise / temperature):
                    _update_neighbour_fields(graph, index, old, new, fields)
                    labels[index], visited = new, visited + node.degree
    return visited

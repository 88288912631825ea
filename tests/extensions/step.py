"""A trivial edge type, which costs its weight if a > b. `test_extensions.py` copies it into `solver/dual/edges/`."""

import numpy as np

from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage


def _takes(mrf, costs):
    edges, is_step = mrf.edges, np.zeros(len(mrf.edges), bool)
    if np.array_equal(edges.matrix, np.tri(len(edges.matrix), k=-1)):
        is_step[edges.on_matrix] = (edges.weights[edges.on_matrix] > 0) & ~edges.is_turned
    return is_step


def _storage(mrf, costs, edges):
    weights = mrf.edges.weights[edges].clip(max=costs.penalty)
    return Storage(weights, weights, reach=len(mrf.edges.matrix))


@inlined
def _cost(numbers: Row, edge: Record, first_label: int, second_label: int) -> float:
    return edge.weight * (first_label > second_label)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    least = np.inf
    for label in range(edge.rows):
        least = min(least, source[label])
    least += edge.weight
    for turn in range(edge.rows):
        label = edge.rows - 1 - turn if to_first else turn
        least = out[label] = min(least, source[label])


TYPE = EdgeType(_takes, _storage, _cost, _min_sum)

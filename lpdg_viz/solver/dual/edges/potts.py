"""Potts edges, which cost their weight, of either sign, where the two labels differ. A message takes O(k)."""

import numpy as np

from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage


@inlined
def _cost(numbers: Row, edge: Record, first_label: int, second_label: int) -> float:
    return edge.weight * (first_label != second_label)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    """out[a] = min(source[a], weight + the least other entry). With a negative weight that may be the runner-up."""
    best, runner_up, best_label = np.inf, np.inf, 0
    for label in range(edge.rows):
        if source[label] < best:
            best, runner_up, best_label = source[label], best, label
        elif source[label] < runner_up:
            runner_up = source[label]
    rows.clip(out, source, best + edge.weight, edge.rows)
    out[best_label] = min(best, runner_up + edge.weight)


TYPE = EdgeType(
    takes=lambda mrf, costs: costs.caps == 1,
    storage=lambda mrf, costs, edges: Storage(costs.weights[edges], costs.weights[edges], reach=0),
    cost=_cost,
    min_sum=_min_sum,
)

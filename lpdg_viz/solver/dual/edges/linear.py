"""Truncated-linear edges, which cost weight * min(|a - b|, cap) with a weight of at least 0. A message takes O(k)."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.compiling.simd import STACK_ROW, Lanes, Scalar, after, rowwise, stack_row
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage

_SHORT_REACH = 8  # below this, shifted vector minima beat the two scalar passes of a distance transform


def _storage(mrf: MRF, costs: Costs, edges: Ints) -> Storage:
    weights, caps = costs.weights[edges], costs.caps[edges]
    return Storage(weights, weights * caps, np.ceil(caps).astype(np.int32) - 1)


@inlined
def _cost(numbers: Row, edge: Record, first_label: int, second_label: int) -> float:
    return min(edge.weight * abs(first_label - second_label), edge.ceiling)


@rowwise(writes=1)
def _lower_by_both(out: Lanes, same: Lanes, below: Lanes, above: Lanes, cost: Scalar, most: Scalar) -> rows.Results:
    return (same.min(most).min(below.min(above) + cost),)


@helper
def distance_transform(source: Row, out: Row, labels: int, weight: float, ceiling: float, reach: int) -> None:
    """out[a] = min over b of source[b] + min(weight * |a - b|, ceiling)."""
    if reach < _SHORT_REACH and labels + 2 * _SHORT_REACH <= STACK_ROW:
        # Shifted loads from a padded copy: shifted stores would stall the next load, and masked ones are slow.
        padded = stack_row()
        rows.fill(padded, np.inf, _SHORT_REACH)
        rows.fill(after(padded, _SHORT_REACH + labels), np.inf, _SHORT_REACH)
        most, so_far = rows.copy(after(padded, _SHORT_REACH), source, labels) + ceiling, source
        for distance in range(1, reach + 1):
            below, above = after(padded, _SHORT_REACH - distance), after(padded, _SHORT_REACH + distance)
            _lower_by_both(out, so_far, below, above, weight * distance, most, labels)
            so_far = out
        return
    rows.clip(out, source, rows.smallest(source, labels) + ceiling, labels)
    for label in range(1, labels):
        out[label] = min(out[label], out[label - 1] + weight)
    for label in range(labels - 2, -1, -1):
        out[label] = min(out[label], out[label + 1] + weight)


@inlined
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    distance_transform(source, out, np.int64(edge.rows), edge.weight, edge.ceiling, np.int64(edge.reach))


TYPE = EdgeType(takes=lambda mrf, costs: costs.caps > 1, storage=_storage, cost=_cost, min_sum=_min_sum)

"""The model's costs as the kernels see them: finite, and within the reach of float64.

A forbidden state costs a penalty that exceeds every allowed energy, so that no kernel forms inf - inf.
Lowering a cost keeps any lower bound valid.
"""

import math
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, exact_sum, reduced
from lpdg_viz.model import MRF


class Costs(NamedTuple):
    """Finite costs for the kernels. The constant is kept apart, since adding it could drown small differences."""

    values: Floats  # unary, edge tables and factor tables, end to end
    weights: Floats  # of the edges that cost weight * min(|a - b|, cap)
    caps: Floats
    constant: float
    floor: float  # the sum of the tables' minima
    largest: float  # the magnitude of the largest cost, a forbidden state's aside
    penalty: float  # what a cost was lowered to; infinite if none was
    ceiling: float  # a higher energy includes a forbidden state
    narrowed_to: float | None = None  # the `excess` given to `narrowed_costs`, if these costs came from it


def finite_costs(mrf: MRF) -> Costs:
    """Return the model's costs, with a finite penalty in place of each forbidden state."""
    values, starts, _ = mrf.tables()
    weights, caps = _compact_forms(mrf)
    distances, floor = np.abs(weights) * caps, exact_sum(mrf.least_costs)
    distances[mrf.edges.on_matrix] = np.abs(mrf.edges.matrix_range()).max(axis=0)
    largest = max(values.max(), -values.min(), distances.max(initial=0))
    if max(largest, mrf.edges.matrix.max(initial=0)) < np.inf:
        ceiling = np.inf if mrf.constant < np.inf else -np.inf
        return Costs(values, weights, caps, mrf.constant, floor, largest, np.inf, ceiling)
    magnitudes = reduced(np.maximum, np.abs(values, where=values < np.inf, out=np.zeros_like(values)), starts)
    reach, largest = float(distances.sum()) + float(magnitudes.sum()), max(magnitudes.max(), distances.max(initial=0))
    reach += min(reach, 1) or 1
    # A power of two, so that most small changes of the model leave the penalty, and so the messages, as they are.
    penalty, ceiling = 2.0 ** math.ceil(math.log2(4 * reach)), reach if mrf.constant < np.inf else -np.inf
    return Costs(values.clip(max=penalty), weights, caps, mrf.constant, floor, largest, penalty, ceiling)


def narrowed_costs(mrf: MRF, excess: float) -> Costs:
    """Return lowered costs, for a model with a labelling that pays `excess` over the tables' minima.

    No better labelling takes a cost that is further above its table's minimum, so all such costs can be lowered.
    That is how a huge number that stands for "forbidden", or a huge offset, stops swamping the rest.
    """
    values, starts, regions = mrf.tables()
    penalty = 4 * excess
    values = values - np.repeat(mrf.least_costs[regions], np.diff(starts, append=len(values)))
    weights, caps = _compact_forms(mrf)
    weights = weights.clip(-penalty, penalty)
    floor = math.fsum(np.delete(weights, mrf.edges.on_matrix).clip(max=0))
    constant = exact_sum(mrf.least_costs, mrf.constant, -floor)
    return Costs(values.clip(max=penalty, out=values), weights, caps, constant, floor, penalty, penalty, np.inf, excess)


def _compact_forms(mrf: MRF) -> tuple[Floats, Floats]:
    """Return the edges' weights, and their caps clipped to the label range. An infinite cap times 0 would be NaN."""
    edges, counts = mrf.edges, mrf.label_counts
    if counts.min() > edges.caps.max(initial=1):
        return edges.weights, edges.caps
    farthest = counts[edges.ends[:, 0]] - 1
    return np.where(farthest > 0, edges.weights, 0.0), np.minimum(edges.caps, farthest.clip(min=1))

"""The model's costs as the kernels see them: finite, and within the reach of float64.

A forbidden state costs a penalty that exceeds every allowed energy, so that no kernel forms inf - inf.
Lowering a cost keeps any lower bound valid.
"""

import math
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, exact_sum
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.parts import finite_range
from lpdg_viz.solver.dual.kernels.layout import GREATEST, HAS_BASE, HEADER, LEAST

# Stands for +inf in the matrix. Times any weight that the model allows there, it exceeds the penalty, which caps it.
_FORBIDDEN = 1e49 / limits.LEAST_FORBIDDING_WEIGHT


class Costs(NamedTuple):
    """Energies and bounds within the solver leave out the constant, which could swamp them."""

    values: Floats  # unary, edge tables and factor tables, end to end
    weights: Floats
    caps: Floats
    constant: float
    floor: float  # the sum of the tables' minima
    largest: float  # the magnitude of the largest cost, a forbidden state's aside
    penalty: float  # what a cost was lowered to; infinite if none was
    ceiling: float  # a higher energy includes a forbidden state
    matrix: Floats = np.zeros((0, 0))  # a row for each of its blocks


def finite_costs(mrf: MRF) -> Costs:
    """The costs with the penalty in place of each forbidden state."""
    values, starts, _ = mrf.tables()
    weights, caps = _compact_forms(mrf)
    distances, floor = np.abs(weights) * caps, exact_sum(mrf.least_costs)
    distances[mrf.edges.on_matrix] = np.abs(mrf.edges.matrix_range()).max(axis=0)
    largest = max(values.max(), -values.min(), distances.max(initial=0))
    if max(largest, mrf.edges.matrix.max(initial=0)) < np.inf:
        ceiling = np.inf if mrf.constant < np.inf else -np.inf
        return _with_matrix(mrf, Costs(values, weights, caps, mrf.constant, floor, largest, np.inf, ceiling), False)
    magnitudes = np.maximum.reduceat(np.abs(values, where=values < np.inf, out=np.zeros_like(values)), starts)
    reach, largest = float(distances.sum()) + float(magnitudes.sum()), max(magnitudes.max(), distances.max(initial=0))
    reach += min(reach, 1) or 1
    penalty, ceiling = 4 * reach, reach if mrf.constant < np.inf else -np.inf
    costs = Costs(values.clip(max=penalty), weights, caps, mrf.constant, floor, largest, penalty, ceiling)
    return _with_matrix(mrf, costs, False)


def narrowed_costs(mrf: MRF, excess: float) -> Costs:
    """For a model with a labelling that pays this much over the tables' minima.

    No better one takes a cost that is further above its table's minimum, so all such costs can be lowered.
    That is how a huge number that stands for "forbidden", or a huge offset, stops swamping the rest.
    """
    values, starts, regions = mrf.tables()
    penalty = 4 * excess
    values = values - np.repeat(mrf.least_costs[regions], np.diff(starts, append=len(values)))
    weights, caps = _compact_forms(mrf)
    weights = weights.clip(-penalty, penalty)
    floor = math.fsum(np.delete(weights, mrf.edges.on_matrix).clip(max=0))
    constant = exact_sum(mrf.least_costs, mrf.constant, -floor)
    costs = Costs(values.clip(max=penalty, out=values), weights, caps, constant, floor, penalty, penalty, np.inf)
    return _with_matrix(mrf, costs, True)


def _with_matrix(mrf: MRF, costs: Costs, has_base: bool) -> Costs:
    """Add the matrix as `kernels/layout.py` describes. Its edges keep their weights; the penalty caps them."""
    edges = mrf.edges
    if not len(edges.on_matrix):
        return costs
    matrix, header = edges.matrix.clip(max=_FORBIDDEN), np.zeros(HEADER)
    header[[LEAST, GREATEST, HAS_BASE]] = finite_range(edges.matrix)[0], matrix.max(), has_base
    weights, caps = costs.weights.copy(), costs.caps.copy()
    weights[edges.on_matrix], caps[edges.on_matrix] = edges.weights[edges.on_matrix], costs.penalty
    blocks = np.stack([np.append(header, block) for block in (matrix, matrix.T, matrix)])
    return costs._replace(matrix=blocks, weights=weights, caps=caps)


def _compact_forms(mrf: MRF) -> tuple[Floats, Floats]:
    """Weights, and caps within the labels' range: an infinite cap times a zero weight would be NaN."""
    edges, counts = mrf.edges, mrf.label_counts
    if counts.min() > edges.caps.max(initial=1):
        return edges.weights, edges.caps
    farthest = counts[edges.ends[:, 0]] - 1
    return np.where(farthest > 0, edges.weights, 0.0), np.minimum(edges.caps, farthest.clip(min=1))

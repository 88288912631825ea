"""Build edges that each cost weight * matrix[a, b], in the most compact form that `Edges` offers."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints, exact_sum
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.assemble import LARGEST_BASE, distance_forms
from lpdg_viz.model.parts import Edges, quadratic_form, weighted


def weighted_edges(unary: Floats, ends: Ints, weights: Floats, matrix: Floats | None) -> tuple[Edges, float]:
    """Return the merged edges and a constant to add to the energy. Without a matrix, they are Potts edges.

    An edge from a node to itself is added in place to `unary`, of shape (nodes, labels).
    """
    nodes = len(unary)
    is_loop = ends[:, 0] == ends[:, 1]
    if matrix is not None:
        limits.check_weighted(weights, matrix)
        np.add.at(unary, ends[is_loop, 0], weighted(weights[is_loop, None], matrix.diagonal()))
        limits.check_costs(unary, "costs")
    (first, second), weights = ends[~is_loop].T, weights[~is_loop]
    keys, edge_of = np.unique(np.minimum(first, second) * nodes + np.maximum(first, second), return_inverse=True)
    ends, count = np.stack(np.divmod(keys, nodes), axis=1), len(keys)
    is_turned = (first > second) & (matrix is not None and not np.array_equal(matrix, matrix.T))
    sums = np.bincount(2 * edge_of + is_turned, weights, 2 * count).astype(np.float64).reshape(count, 2)
    total = sums.sum(axis=1)
    if matrix is not None:
        limits.check_weighted(np.abs(sums).sum(axis=1), matrix)
        if not (form := _distance_form(matrix, total)):
            base = _base_of_quadratic(matrix, total)
            return _matrix_edges(unary, ends, sums, matrix - base), exact_sum(base * total)
    base, slope, cap = (0.0, 1.0, 1.0) if matrix is None or not form else form
    if np.abs(slope * total).max(initial=0) > limits.MAX_COST:
        raise InputError(f"the weights of one pair of nodes must add up to at most {limits.MAX_COST:g}")
    return Edges(ends, slope * total, np.full(count, cap), np.full(count, -1), np.empty(0)), exact_sum(base * total)


def _distance_form(matrix: Floats, weights: Floats) -> tuple[float, float, float] | None:
    """The base, slope and cap, if the matrix is base + slope * min(|a - b|, cap) and that form takes these weights."""
    if len(matrix) < 2 or not np.isfinite(matrix).all() or (np.abs(matrix[0, 0] * weights) >= LARGEST_BASE).any():
        return None
    found, base, slope, cap = (each.item() for each in distance_forms(matrix.reshape(1, -1), len(matrix)))
    return (base, slope, cap) if found and (cap == 1 or (weights >= 0).all()) else None


def _base_of_quadratic(matrix: Floats, weights: Floats) -> float:
    """Return the constant that leaves a quadratic cost when it is taken from the matrix, or else 0."""
    base = float(matrix[0, 0])
    is_small = 0 < abs(base) < np.inf and (np.abs(base * weights) < LARGEST_BASE).all()
    return base if is_small and quadratic_form(matrix - base) and (matrix - base + base == matrix).all() else 0.0


def _matrix_edges(unary: Floats, ends: Ints, sums: Floats, matrix: Floats) -> Edges:
    """Build edges that share the matrix. Each row of `sums` holds an edge's weights on it and on its transpose."""
    weights = sums.sum(axis=1)
    # Tables are the fast form for two labels. A pair that is given in both orders has no single weight.
    is_dense = (sums != 0).all(axis=1) | (len(matrix) <= 2)
    if matrix.max() == np.inf:
        is_dense |= (weights > 0) & (weights < limits.LEAST_FORBIDDING_WEIGHT)
    _check_memory(unary, len(ends), (int(is_dense.sum()) + limits.MATRIX_COPIES) * matrix.size)
    tables = weighted(sums[is_dense, :1], matrix.ravel()) + weighted(sums[is_dense, 1:], matrix.T.ravel())
    weights[is_dense] = 0
    starts, on_matrix = np.where(is_dense, matrix.size * (np.cumsum(is_dense) - 1), -1), np.flatnonzero(weights)
    shared = (matrix, on_matrix, sums[on_matrix, 1] != 0) if len(on_matrix) else ()
    return Edges(ends, weights, np.ones(len(ends)), starts, tables.ravel(), *shared)


def _check_memory(unary: Floats, edges: int, entries: int) -> None:
    advice = "reduce the number of nodes, labels or edges"
    limits.check_memory(len(unary) + edges, unary.size + entries, 2 * edges * unary.shape[1], advice)

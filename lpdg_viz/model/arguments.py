"""Checks on the arrays that `MRF.from_cost_volume` and `MRF.from_edges` take."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.conversion import as_costs, as_integers, as_numbers
from lpdg_viz.model.sizing import check_pairs, in_chunks


def check_grid_size(rows: int, columns: int, labels: int) -> None:
    """Refuse a 4-connected grid that is empty or too large to solve."""
    pixels = rows * columns
    if not 1 <= pixels <= limits.MAX_NODES:
        raise InputError(
            f"a grid needs 1 to {limits.MAX_NODES:,} pixels, not {columns}x{rows}: crop it or reduce the scale"
        )
    limits.check_label_counts(np.array([labels]))
    advice = "crop the image, or reduce the scale or the number of labels"
    limits.check_memory(3 * pixels, pixels * labels, 4 * pixels * labels, advice)


def check_cap(cap: float) -> None:
    """Refuse a cap on the difference of labels that is below 1."""
    if not (isinstance(cap, Real) and float(cap) >= 1):
        raise InputError(f"the cap must be at least 1, not {cap}")


def checked_weights(weights: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    """Return a finite weight for each edge as a flat array, given one for all or an array of this shape."""
    array = as_numbers(weights, f"{name} weights", masked=None)
    if array.shape not in ((), shape):
        raise InputError(f"{name} weights must be a scalar or have the shape {shape}, not {array.shape}")
    array = array.astype(np.float64)
    if not (np.abs(array) <= limits.MAX_COST).all():
        raise InputError(f"{name} weights must be finite")
    return np.broadcast_to(array, shape).ravel()


def checked_tables(tables: ArrayLike, shape: tuple[int, ...], labels: int, name: str) -> np.ndarray:
    """Return a table for each edge as one stack of the shape (edges, labels, labels), without converting the costs."""
    array, wanted = as_costs(tables, name), (*shape, labels, labels)
    if array.shape != wanted and (array.size or 0 not in shape):
        raise InputError(f"{name} must have the shape {wanted}, not {array.shape}")
    return array.reshape(-1, labels, labels)


def checked_pairs(edges: ArrayLike, label_counts: Ints) -> Ints:
    """Return the edges as integers, after checking that their nodes exist and that they fit in memory."""
    ends, node_count = as_numbers(edges, "edges", masked=None), len(label_counts)
    if ends.size and ends.shape[1:] != (2,):
        raise InputError(f"edges must have the shape (edges, 2), not {ends.shape}")
    ends = ends.reshape(-1, 2)
    limits.check_listed_edges(len(ends))
    if ends.size and (ends.min() < 0 or float(ends.max()) >= node_count):
        edge, end = np.argwhere((ends < 0) | (ends >= node_count))[0]
        raise InputError(f"edge {edge} names node {ends[edge, end]:.15g}, but the nodes are 0 to {node_count - 1}")
    check_pairs(label_counts, (as_integers(chunk, "edges") for chunk in in_chunks(ends)))
    return ends.astype(np.int64)


def checked_matrix(label_costs: ArrayLike, labels: int) -> Floats:
    """Return a copy of a matrix of label costs, in float64."""
    matrix = as_costs(label_costs, "label costs")
    if matrix.shape != (labels, labels):
        raise InputError(f"label costs must have the shape {(labels, labels)}, not {matrix.shape}")
    matrix = matrix.astype(np.float64, order="C")
    limits.check_costs(matrix, "label costs")
    return matrix

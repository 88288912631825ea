"""Where to draw nodes and clusters."""

import itertools

import numpy as np
import scipy

from lpdg_viz.arrays import Floats
from lpdg_viz.model import MRF

_PIVOTS = 24
_MOST_TO_RELAX = 1000
_ASPECT = 1.45  # width over height of the panel in which a graph is drawn


def is_dense(node_count: int, edge_count: int) -> bool:
    """Whether more than half of all pairs are joined."""
    return 4 * edge_count > node_count * (node_count - 1)


def outline(points: Floats, is_cycle: bool) -> Floats:
    """Return a cluster's polygon: a cycle's points in order, or the convex hull of any other cluster."""
    return (
        points if is_cycle or len(points) < 4 else points[scipy.spatial.ConvexHull(points, qhull_options="QJ").vertices]
    )


def graph_positions(mrf: MRF) -> Floats:
    """Return (x, y) for each node, about one unit apart, such that distances follow those in the graph."""
    count = mrf.node_count
    pairs = [pair for factor in mrf.factors for pair in itertools.combinations(factor.scope, 2)]
    ends = np.concatenate([mrf.edges.ends, np.array(pairs, np.int64).reshape(-1, 2)])
    if count <= 3 or is_dense(count, len(ends)):
        angles = 2 * np.pi * np.arange(count) / count
        return max(0.8, count / (2 * np.pi)) * np.stack([1 + np.sin(angles), 1 - np.cos(angles)], axis=1) + 0.5
    graph = scipy.sparse.csr_array((np.ones(len(ends)), tuple(ends.T)), shape=(count, count))
    pivots = np.linspace(0, count - 1, count if count <= _MOST_TO_RELAX else _PIVOTS).astype(int)
    distances = scipy.sparse.csgraph.shortest_path(graph, directed=False, unweighted=True, indices=pivots)
    distances[np.isinf(distances)] = 0.6 * distances[np.isfinite(distances)].max() + 2
    points = _pivot_scaling(distances) + np.random.default_rng(0).normal(0, 0.1, (count, 2))
    if count <= _MOST_TO_RELAX:
        points = _lower_stress(points, distances)
    points -= points.min(axis=0)
    height = np.sqrt(2 * count / _ASPECT)
    return 0.5 + points / points.max(axis=0) * [_ASPECT * height, height]


def _pivot_scaling(distances: Floats) -> Floats:
    """Classical scaling from the distances to a few pivots (Brandes and Pich 2006)."""
    squared = distances.T**2
    centred = squared - squared.mean(axis=0) - squared.mean(axis=1, keepdims=True) + squared.mean()
    points = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
    return points * (distances.max() / np.ptp(points).clip(min=1e-9))


def _lower_stress(points: Floats, distances: Floats) -> Floats:
    """Improve a layout by stress majorisation, which separates nodes that classical scaling puts in one place."""
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    for _ in range(60):
        lengths = np.hypot(*(axis[:, None] - axis for axis in points.T))
        push = weights * distances / lengths.clip(min=1e-9)
        moved = (weights - push) @ points + push.sum(axis=1, keepdims=True) * points
        points = moved / weights.sum(axis=1, keepdims=True)
    return points

"""Checking a model whose arrays came from a file. Kernels check no index, so all that they rely on is checked here."""

import itertools

import numpy as np

from lpdg_viz.arrays import starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.mrf import MRF
from lpdg_viz.model.sizing import check_scopes


def validate(mrf: MRF) -> None:
    """Refuse arrays that do not fit together, or that pass a limit."""
    counts, edges = mrf.label_counts, mrf.edges
    limits.check_label_counts(counts)
    _require(len(mrf.unary) == counts.sum(), "costs of nodes")
    _require(mrf.shape is None or (min(mrf.shape) > 0 and mrf.shape[0] * mrf.shape[1] == len(counts)), "grid")
    first, second = edges.ends.T
    _require(((first >= 0) & (first < second) & (second < len(counts))).all(), "edges")
    _require((np.diff(first * len(counts) + second) > 0).all(), "order of edges")
    _require(len(edges) == len(edges.weights) == len(edges.caps) == len(edges.table_starts), "edges")
    is_dense = edges.table_starts >= 0
    starts = starts_of(is_dense * counts[first] * counts[second])
    _require((edges.table_starts == np.where(is_dense, starts[:-1], -1)).all(), "tables of edges")
    _require(len(edges.tables) == starts[-1], "tables of edges")
    is_compact = (counts[first] == counts[second]) & (edges.caps >= 1) & ((edges.weights >= 0) | (edges.caps == 1))
    _require((is_dense | is_compact).all() and np.isfinite(edges.weights).all(), "weights of edges")
    if len(edges.on_matrix) or len(edges.is_turned) or edges.matrix.size:
        _validate_matrix(mrf)
    for scope, table in mrf.factors:
        is_ascending = all(low < high for low, high in itertools.pairwise((-1, *scope, len(counts))))
        _require(is_ascending and 2 < len(scope) <= limits.MAX_ARITY, "factors")
        limits.check_costs(table, "costs", limits.MAX_SUMMED_COST)
    for costs in (mrf.unary, edges.tables, edges.weights, np.array(mrf.constant)):
        limits.check_costs(costs, "costs", limits.MAX_SUMMED_COST)
    arities = np.array([2] * len(edges) + [len(factor.scope) for factor in mrf.factors], np.int64)
    scopes = np.concatenate([edges.ends.ravel(), *(factor.scope for factor in mrf.factors)])
    check_scopes(counts, arities, scopes, len(edges.tables) + limits.MATRIX_COPIES * edges.matrix.size)


def _validate_matrix(mrf: MRF) -> None:
    edges, which, labels = mrf.edges, mrf.edges.on_matrix, len(mrf.edges.matrix)
    _require(labels > 2 and edges.matrix.shape == (labels, labels), "label costs")
    _require(len(which) == len(edges.is_turned) > 0, "edges with label costs")
    _require(0 <= which.min() <= which.max() < len(edges) and (np.diff(which) > 0).all(), "edges with label costs")
    is_fit = (mrf.label_counts[edges.ends[which]] == labels).all(axis=1) & (edges.table_starts[which] < 0)
    _require((is_fit & (edges.caps[which] == 1) & (edges.weights[which] != 0)).all(), "edges with label costs")
    limits.check_costs(edges.matrix, "label costs")
    limits.check_weighted(edges.weights[which], edges.matrix)
    is_heavy = edges.weights[which].min() >= limits.LEAST_FORBIDDING_WEIGHT
    _require(edges.matrix.max() < np.inf or is_heavy, "weights of edges")


def _require(condition: bool | np.bool_, what: str) -> None:
    if not condition:
        raise InputError(f"there is a fault in the model's {what}")

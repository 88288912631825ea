"""Finding where two models on one graph differ."""

from dataclasses import replace
from typing import Any

import numpy as np

from lpdg_viz.arrays import Bools, Ints, ranges, starts_of
from lpdg_viz.model.mrf import MRF
from lpdg_viz.model.parts import Edges


def has_same_graph(one: MRF, other: MRF) -> bool:
    """Whether two models have the same nodes, labels, edges and factors, so that only their costs can differ."""
    scopes = [[factor.scope for factor in each.factors] for each in (one, other)]
    pairs = (one.label_counts, other.label_counts), (one.edges.ends, other.edges.ends)
    return one.shape == other.shape and scopes[0] == scopes[1] and all(is_equal(*pair) for pair in pairs)


def is_equal(one: Any, other: Any) -> bool:
    """Compare two arrays. MRFs that were made from one another share most of theirs."""
    return one is other or np.array_equal(one, other)


def sharing(new: MRF, old: MRF) -> MRF:
    """Return `new`, but with the arrays of `old` where they are equal, which saves memory and later comparisons."""
    same = {name: array for name, array in vars(old.edges).items() if is_equal(array, getattr(new.edges, name))}
    edges = old.edges if len(same) == len(vars(old.edges)) else replace(new.edges, **same)
    unary = old.unary if is_equal(old.unary, new.unary) else new.unary
    return replace(new, label_counts=old.label_counts, unary=unary, edges=edges)


def changed_nodes(old: MRF, new: MRF) -> Bools:
    """Flag the nodes of every table that differs between two models on one graph."""
    flags = np.zeros(len(new.label_counts), bool)
    if old.unary is not new.unary:
        flags[new.unary_starts.searchsorted(np.flatnonzero(old.unary != new.unary), "right") - 1] = True
    if old.edges is not new.edges:
        flags[new.edges.ends[_changed_edges(old.edges, new.edges, new.label_counts)]] = True
    for before, after in zip(old.factors, new.factors, strict=True):
        flags[list(after.scope)] |= not is_equal(before.table, after.table)
    return flags


def _changed_edges(old: Edges, new: Edges, label_counts: Ints) -> Bools:
    """An edge that stores the same costs in another form counts as changed."""
    has_tables = old.table_starts >= 0, new.table_starts >= 0
    flags = (old.weights != new.weights) | (old.caps != new.caps) | (has_tables[0] != has_tables[1])
    sides = np.zeros((2, len(new)), np.int8)
    for side, edges in zip(sides, (old, new), strict=True):
        side[edges.on_matrix] = 1 + edges.is_turned
    flags |= (sides[0] != sides[1]) | ((sides[1] > 0) & (not is_equal(old.matrix, new.matrix)))
    if len(both := np.flatnonzero(has_tables[0] & has_tables[1])):
        sizes = label_counts[new.ends[both]].prod(axis=1)
        before, after = (edges.tables[ranges(edges.table_starts[both], sizes)] for edges in (old, new))
        flags[both] |= np.logical_or.reduceat(before != after, starts_of(sizes)[:-1])
    return flags

"""Build a model's arrays from factors as the user wrote them.

Each factor's nodes are sorted, and factors on the same nodes are added up. An edge of the form weight * min(|a - b|,
cap) is stored compactly, as those two numbers. Other edges are dense: they store a table.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, exact_sum, ranges, read_only, starts_of
from lpdg_viz.model.grid import find_grid
from lpdg_viz.model.parts import Edges, Factor, FactorList, distance_table
from lpdg_viz.model.sizing import check_scopes
from lpdg_viz.slices import slices

_CHUNK = 2**20  # table entries to handle at a time: all their indices would take several times the tables' own memory
# A compact edge's constant part moves into the model's constant. One above this size stays in its table, since the
# constants of other edges would be lost beside it in rounding.
LARGEST_BASE = 2**20


def assemble(label_counts: Ints, factors: FactorList) -> dict[str, Any]:
    """Return the arguments of `MRF` for the sum of these factors, whose scopes and table sizes must be valid."""
    scope_starts = starts_of(factors.arities)[:-1]
    pairs = np.flatnonzero(factors.arities == 2)
    ends = factors.scopes[scope_starts[pairs, None] + np.arange(2)]
    merged = _merged_edges(label_counts, factors, pairs, ends)
    edges, edge_constant = _compact(label_counts, merged)
    constants = factors.values[factors.table_starts[factors.arities == 0]]
    return {
        "label_counts": label_counts,
        "unary": _unary(label_counts, factors, scope_starts),
        "edges": edges,
        "factors": _higher_order(label_counts, factors, scope_starts),
        "constant": exact_sum(constants, edge_constant),
        "shape": find_grid(len(label_counts), edges.ends),
    }


def _unary(label_counts: Ints, factors: FactorList, scope_starts: Ints) -> Floats:
    single = factors.arities == 1
    nodes = factors.scopes[scope_starts[single]]
    node_starts, sizes = starts_of(label_counts), label_counts[nodes]
    unary = np.zeros(node_starts[-1])
    sources, targets = factors.table_starts[single], node_starts[nodes]
    for part in slices(sizes, _CHUNK):
        np.add.at(unary, ranges(targets[part], sizes[part]), factors.values[ranges(sources[part], sizes[part])])
    return unary


def _higher_order(label_counts: Ints, factors: FactorList, scope_starts: Ints) -> tuple[Factor, ...]:
    tables: dict[tuple[int, ...], Floats] = {}
    for index in np.flatnonzero(factors.arities > 2):
        scope = factors.scopes[scope_starts[index] :][: factors.arities[index]]
        shape = label_counts[scope].tolist()
        table = factors.values[factors.table_starts[index] :][: math.prod(shape)].reshape(shape)
        key = tuple(sorted(scope.tolist()))
        tables[key] = np.ascontiguousarray(tables.get(key, 0.0) + table.transpose(np.argsort(scope)))
    return tuple(Factor(scope, read_only(table)) for scope, table in tables.items())


def _in_chunks(indices: Ints, sizes: Ints) -> Iterator[Ints]:
    return (indices[part] for part in slices(sizes[indices], _CHUNK))


def _merged_edges(label_counts: Ints, factors: FactorList, pairs: Ints, ends: Ints) -> Edges:
    """One edge for each pair of nodes. It stores no table if all of its factors share one compact form."""
    node_count = len(label_counts)
    keys, edge_of = np.unique(ends.min(axis=1) * node_count + ends.max(axis=1), return_inverse=True)
    merged_ends = np.stack(np.divmod(keys, node_count), axis=1)
    weights, caps, starts = factors.weights[pairs], factors.caps[pairs], factors.table_starts[pairs]
    rows, columns = label_counts[ends].T
    merged_caps = np.ones(len(keys))
    merged_caps[edge_of] = caps
    compact = (starts < 0) & (rows == columns) & (caps == merged_caps[edge_of])
    compact &= np.isfinite(weights) & ((weights >= 0) | (caps == 1))
    dense = np.zeros(len(keys), bool)
    dense[edge_of[~compact]] = True
    table_starts = starts_of(dense * label_counts[merged_ends].prod(axis=1))
    check_scopes(label_counts, factors.arities, factors.scopes, int(table_starts[-1]))
    tables = np.zeros(table_starts[-1])

    for written in _in_chunks(np.flatnonzero(starts >= 0), rows * columns):
        sizes = (rows * columns)[written]
        place = ranges(np.zeros_like(sizes), sizes)
        values = factors.values[place + np.repeat(starts[written], sizes)]
        flipped = np.flatnonzero(np.repeat(ends[written, 0] > ends[written, 1], sizes))
        if len(flipped):
            owner = np.repeat(written, sizes)[flipped]
            row, column = np.divmod(place[flipped], columns[owner])
            place[flipped] = column * rows[owner] + row
        np.add.at(tables, place + np.repeat(table_starts[edge_of[written]], sizes), values)
    for index in np.flatnonzero((starts < 0) & dense[edge_of]):
        edge = edge_of[index]
        height, width = label_counts[merged_ends[edge]]
        table = distance_table(height, width, weights[index], caps[index])
        tables[table_starts[edge] : table_starts[edge + 1]] += table.ravel()

    merged_weights = np.zeros(len(keys))
    np.add.at(merged_weights, edge_of, np.where(dense[edge_of], 0.0, weights))
    return Edges(merged_ends, merged_weights, merged_caps, np.where(dense, table_starts[:-1], -1), tables)


def _compact(label_counts: Ints, edges: Edges) -> tuple[Edges, float]:
    """Store compactly each table that is a constant plus a Potts or truncated-linear cost.

    Return the new edges and the sum of those constants.
    """
    rows, columns = label_counts[edges.ends].T
    square = (edges.table_starts >= 0) & (rows == columns) & (rows > 2)
    if not square.any():
        return edges, 0.0
    weights, caps, dense = edges.weights.copy(), edges.caps.copy(), edges.table_starts >= 0
    constant = 0.0
    by_size = (np.flatnonzero(square & (rows == count)) for count in np.unique(rows[square]))
    for group in (chunk for alike in by_size for chunk in _in_chunks(alike, rows * columns)):
        count = rows[group[0]]
        tables = edges.tables[edges.table_starts[group, None] + np.arange(count * count)]
        usable = np.isfinite(tables).all(axis=1) & (np.abs(tables[:, 0]) < LARGEST_BASE)
        group, tables = group[usable], tables[usable]
        found, base, weight, cap = distance_forms(tables, count)
        weights[group[found]], caps[group[found]], dense[group[found]] = weight[found], cap[found], False
        constant += float(base[found].sum())
    sizes = dense * rows * columns
    tables = edges.tables[np.repeat(dense, (edges.table_starts >= 0) * rows * columns)]
    return Edges(edges.ends, weights, caps, np.where(dense, starts_of(sizes)[:-1], -1), tables), constant


def distance_forms(tables: Floats, count: int) -> tuple[Bools, Floats, Floats, Floats]:
    """Find which tables equal base + weight * min(|a - b|, cap). Return a mask, the bases, weights and caps.

    Each row of `tables` is one finite table of `count` by `count` labels, flattened.
    """
    base = tables[:, 0]
    weight, top = tables[:, 1] - base, tables[:, count - 1] - base
    cap = np.divide(top, weight, out=np.ones_like(top), where=weight != 0)
    distance = distance_table(count, count, 1.0, count).ravel()
    expected = weight[:, None] * np.minimum(distance, cap[:, None])
    found = (tables - base[:, None] == expected).all(axis=1) & ((cap == 1) | ((cap > 1) & (weight > 0)))
    found &= np.isclose(base[:, None] + expected, tables, rtol=1e-12, atol=0).all(axis=1)
    return found, base, weight, cap

"""Giving one node or one edge of a model another table of costs."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.conversion import as_costs, as_integers, as_numbers
from lpdg_viz.model.parts import Edges


def with_table(
    counts: Ints, unary: Floats, edges: Edges, nodes: Iterable[int], costs: ArrayLike
) -> tuple[Floats, Edges]:
    """Return a model's unary costs and edges, once one node or one edge has been given another table."""
    scope = as_integers(as_numbers(list(nodes), "the nodes"), "nodes").ravel()
    if len(scope) not in (1, 2) or scope.min() < 0 or scope.max() >= len(counts):
        raise InputError(f"costs can be set for one node or one edge of the model, not for {scope.tolist()}")
    table, shape = as_costs(costs, "the costs").astype(np.float64), tuple(counts[scope].tolist())
    if table.shape not in (shape, (np.prod(shape),)):
        raise InputError(f"the costs have the shape {table.shape}, but these nodes need {shape}")
    limits.check_costs(table, "the costs")
    if len(scope) == 1:
        unary = unary.copy()
        unary[counts[: scope[0]].sum() :][: table.size] = table
        return unary, edges
    table = table.reshape(shape) if scope[0] < scope[1] else table.reshape(shape).T
    return unary, _with_edge_table(edges, edges.between(*scope.tolist()), table.ravel(), counts)


def _with_edge_table(edges: Edges, edge: int, table: Floats, counts: Ints) -> Edges:
    """Tables lie end to end in the order of their edges."""
    sizes = counts[edges.ends].prod(axis=1) * (edges.table_starts >= 0)
    start, is_it = int(sizes[:edge].sum()), np.arange(len(edges)) == edge
    tables = np.concatenate([edges.tables[:start], table, edges.tables[start + sizes[edge] :]])
    sizes[edge], stays = table.size, edges.on_matrix != edge
    return replace(
        edges,
        weights=np.where(is_it, 0.0, edges.weights),
        caps=np.where(is_it, 1.0, edges.caps),
        table_starts=np.where(sizes > 0, starts_of(sizes)[:-1], -1),
        tables=tables,
        matrix=edges.matrix if stays.any() else np.empty((0, 0)),
        on_matrix=edges.on_matrix[stays],
        is_turned=edges.is_turned[stays],
    )

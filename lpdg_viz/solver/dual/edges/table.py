"""Edges with a full table of costs, one row for each label of the lower node. A message takes O(k^2)."""

import numpy as np

from lpdg_viz.model import limits
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, inlined
from lpdg_viz.solver.compiling.simd import after
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage


@inlined
def _cost(table: Row, edge: Record, first_label: int, second_label: int) -> float:
    return table[first_label * edge.columns + second_label]


@inlined
def min_sum(table: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    """out[a] = min over b of source[b] + table[a, b], or table[b, a] unless `to_first`."""
    if to_first:
        for label in range(edge.rows):
            out[label] = rows.smallest_sum(after(table, label * edge.columns), source, edge.columns)
    else:
        rows.shift(out, table, source[0], edge.columns)
        for label in range(1, edge.rows):
            rows.lower(out, after(table, label * edge.columns), source[label], edge.columns)


TYPE = EdgeType(
    takes=lambda mrf, costs: mrf.edges.table_starts >= 0,
    storage=lambda mrf, costs, edges: Storage(0.0, np.inf, reach=limits.MAX_LABELS),
    cost=_cost,
    min_sum=min_sum,
)

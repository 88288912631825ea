"""Edges with a full table of costs in the pool, one row for each label of the lower node. A message takes O(k^2)."""

from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, inlined
from lpdg_viz.solver.compiling.simd import after


@inlined
def min_sum(pool: Row, edge: Record, to_first: bool, source: Row, out: Row) -> None:
    """out[a] = min over b of source[b] + table[a, b], or table[b, a] unless `to_first`."""
    table = after(pool, edge.table)
    if to_first:
        for label in range(edge.rows):
            out[label] = rows.smallest_sum(after(table, label * edge.columns), source, edge.columns)
    else:
        rows.shift(out, table, source[0], edge.columns)
        for label in range(1, edge.rows):
            rows.lower(out, after(table, label * edge.columns), source[label], edge.columns)

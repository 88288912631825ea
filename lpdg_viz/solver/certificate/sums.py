"""The minimum of a sum of cost tables, and the allowance for rounding that the certificate makes.

A float64 sum of n terms is off by less than n * 2^-53 times the sum of their magnitudes. Callers lower each term
by that much first, so that every computed minimum is at most the true one.
"""

import functools
from collections.abc import Sequence

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.slices import allow_stop

ROUNDING = 2.0**-53
CHUNK = 2**16  # entries at a time, which fit the cache

Term = tuple[tuple[int, ...], Floats]  # variables, and tables with an axis for each and a last one for the batch


def least_sum(terms: list[Term], order: Sequence[int]) -> Floats:
    """Return the minimum of the terms' sum for each item of the batch, by eliminating the variables in `order`."""
    ranks = {variable: rank for rank, variable in enumerate(order)}
    buckets: list[list[Term]] = [[] for _ in range(len(order) + 1)]

    def file(term: Term) -> None:
        buckets[min((ranks[variable] for variable in term[0]), default=-1)].append(term)

    for term in terms:
        file(term)
    for variable, bucket in zip(order, buckets, strict=False):
        rest = sorted({other for scope, _ in bucket for other in scope} - {variable}, key=ranks.__getitem__)
        tables = [spread(table, scope, [variable, *rest]) for scope, table in bucket]
        bucket.clear()
        least = np.array(np.inf)
        for label in range(len(tables[0]) if tables else 0):
            least = np.minimum(least, _total([table[label] for table in tables]))
            if least.size > CHUNK:
                allow_stop()
        if tables:
            file((tuple(rest), least))
    return functools.reduce(np.add, (table for _, table in buckets[-1]))


def _total(tables: list[Floats], axis: int = 0) -> Floats:
    """Add up tables. Tables that lack an axis are summed apart from the others, so few sums have the full size."""
    if len(tables) < 3 or axis == tables[0].ndim:
        return functools.reduce(np.add, tables)
    halves = ([table for table in tables if (table.shape[axis] > 1) == has] for has in (False, True))
    return functools.reduce(np.add, (_total(half, axis + 1) for half in halves if half))


def spread(table: Floats, scope: Sequence[int], outer: Sequence[int]) -> Floats:
    """Return a view of a table over `scope` that broadcasts against one over the variables `outer`."""
    ordered = table.transpose([*(scope.index(variable) for variable in outer if variable in scope), len(scope)])
    return ordered[tuple(slice(None) if variable in scope else None for variable in outer)]

"""The flat arrays that a model is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, read_only
from lpdg_viz.errors import InputError


class Factor(NamedTuple):
    """A cost table over three or more nodes, with one axis for each node of the ascending `scope`."""

    scope: tuple[int, ...]
    table: Floats


@dataclass(frozen=True, eq=False)
class Edges:
    """All edges of a model. No pair of nodes occurs twice.

    At the labels a and b, an edge costs one of three things: an entry of its own table, weight * min(|a - b|, cap), or
    weight * matrix[a, b], where one matrix is shared by all such edges.
    """

    ends: Ints  # (edges, 2), the lower node first
    weights: Floats  # (edges,)
    caps: Floats  # (edges,); 1 is the Potts form, the only one whose weight may be negative
    table_starts: Ints  # (edges,); where each edge's table begins in `tables`, or -1 if it has none
    tables: Floats  # row-major, one row for each label of the lower node
    matrix: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (labels, labels); for 3 labels or more
    # The edges that use the matrix, in ascending order. None of them has the weight 0.
    on_matrix: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # For each edge of `on_matrix`, whether it uses the transpose, so that its higher node picks the row.
    is_turned: Bools = field(default_factory=lambda: np.empty(0, bool))

    def __post_init__(self) -> None:
        for array in vars(self).values():
            read_only(array)

    def __len__(self) -> int:
        return len(self.ends)

    def costs(self, labelling: Ints, label_counts: Ints) -> Floats:
        """Each edge's cost under a labelling."""
        first, second = labelling.astype(np.int16)[self.ends].T  # int16 is wide enough for any label
        return self.costs_at(first, second, label_counts)

    def costs_at(self, first: Ints, second: Ints, label_counts: Ints) -> Floats:
        """Return each edge's cost when its lower node has the label in `first`, and its higher one that in `second`."""
        costs = np.minimum(np.abs(first - second), self.caps, dtype=np.float64)
        costs *= self.weights
        dense = np.flatnonzero(self.table_starts >= 0)
        columns = label_counts[self.ends[dense, 1]]
        costs[dense] = self.tables[self.table_starts[dense] + first[dense] * columns + second[dense]]
        first, second = first[self.on_matrix], second[self.on_matrix]
        entries = np.where(self.is_turned, self.matrix[second, first], self.matrix[first, second])
        costs[self.on_matrix] = self.weights[self.on_matrix] * entries
        return costs

    def between(self, one: int, other: int) -> int:
        """Return the index of the edge that joins two nodes, or refuse them."""
        if not len(
            found := np.flatnonzero((self.ends[:, 0] == min(one, other)) & (self.ends[:, 1] == max(one, other)))
        ):
            raise InputError(f"no edge of the model joins the nodes {one} and {other}")
        return int(found[0])

    def taken(self, which: Ints) -> "Edges":
        """Return the edges with these indices. They share all tables with this object."""
        on_matrix = np.flatnonzero(np.isin(which, self.on_matrix))
        is_turned = self.is_turned[self.on_matrix.searchsorted(which[on_matrix])]
        own = self.ends[which], self.weights[which], self.caps[which], self.table_starts[which]
        return Edges(*own, self.tables, self.matrix, on_matrix, is_turned)

    def table(self, edge: int, rows: int, columns: int) -> Floats:
        """Return one edge's costs as a full table, however the edge stores them."""
        if self.table_starts[edge] >= 0:
            return self.tables[self.table_starts[edge] :][: rows * columns].reshape(rows, columns)
        place = np.searchsorted(self.on_matrix, edge)
        if edge in self.on_matrix[place : place + 1]:
            return self.weights[edge] * (self.matrix.T if self.is_turned[place] else self.matrix)
        return distance_table(rows, columns, self.weights[edge], self.caps[edge])

    def matrix_range(self) -> tuple[Floats, Floats]:
        """Return the least and the greatest finite cost of each edge that uses the shared matrix."""
        low, high = (self.weights[self.on_matrix] * end for end in finite_range(self.matrix))
        return np.minimum(low, high), np.maximum(low, high)


@dataclass(frozen=True, eq=False)
class FactorList:
    """Factors as their author wrote them: any arity, scopes in any order, repeats allowed."""

    arities: Ints  # (factors,)
    scopes: Ints  # all scopes, end to end
    table_starts: Ints  # (factors,) into `values`, or -1 for a pair given by weight and cap
    values: Floats  # the last node of a scope varies fastest
    weights: Floats  # (factors,)
    caps: Floats  # (factors,)


def distance_table(rows: int, columns: int, weight: float, cap: float) -> Floats:
    """The table of weight * min(|a - b|, cap). Equal labels cost 0 even under an infinite weight."""
    distance = np.minimum(np.abs(np.arange(rows)[:, None] - np.arange(columns)), float(cap))
    return np.multiply(weight, distance, out=np.zeros_like(distance), where=distance > 0)


def quadratic_form(matrix: Floats) -> tuple[float, float] | None:
    """Return the slope and the ceiling, if a matrix is min(slope * (a - b)^2, ceiling) up to its last digits."""
    if len(matrix) < 3 or not 0 < matrix[0, 1] <= matrix[0, -1] < np.inf:
        return None
    slope, ceiling = float(matrix[0, 1]), float(matrix[0, -1])
    expected = np.minimum(slope * distance_table(len(matrix), len(matrix), 1.0, np.inf) ** 2, ceiling)
    return (slope, ceiling) if np.allclose(matrix, expected, rtol=2.0**-50, atol=0) else None


def band_reach(matrix: Floats) -> int:
    """Return the least distance from the diagonal beyond which all entries of a matrix equal its upper right one."""
    rows, columns = np.nonzero(matrix != matrix[0, -1])
    return int(np.abs(rows - columns).max(initial=0))


def finite_range(costs: Floats) -> tuple[float, float]:
    """The least and the greatest finite cost; zeros if there is none."""
    finite = costs[costs < np.inf]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)


def weighted(weights: Floats, costs: Floats) -> Floats:
    """Return weights * costs, where a weight of 0 switches off even an infinite cost."""
    return weights * np.where(weights == 0, 0.0, costs)

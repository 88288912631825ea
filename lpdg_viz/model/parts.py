"""The flat arrays that a model is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, read_only


class Factor(NamedTuple):
    """A cost table over three or more nodes, with one axis for each node of the ascending `scope`."""

    scope: tuple[int, ...]
    table: Floats


@dataclass(frozen=True, eq=False)
class Edges:
    """Distinct pairs of nodes, each with a table, the cost weight * min(|a - b|, cap), or weight * matrix[a, b]."""

    ends: Ints  # (edges, 2), the lower node first
    weights: Floats  # (edges,)
    caps: Floats  # (edges,); 1 is the Potts form, the only one whose weight may be negative
    table_starts: Ints  # (edges,) into `tables`, or -1
    tables: Floats  # row-major, one row for each label of the lower node
    matrix: Floats = field(default_factory=lambda: np.empty((0, 0)))  # (labels, labels), with more than two
    on_matrix: Ints = field(default_factory=lambda: np.empty(0, np.int64))  # its edges, ascending; no weight is 0
    is_turned: Bools = field(default_factory=lambda: np.empty(0, bool))  # for those: the higher node picks the row

    def __post_init__(self) -> None:
        for array in vars(self).values():
            read_only(array)

    def __len__(self) -> int:
        return len(self.ends)

    def costs(self, labelling: Ints, label_counts: Ints) -> Floats:
        """Each edge's cost under a labelling."""
        first, second = labelling.astype(np.int16)[self.ends].T  # which holds every label
        return self.costs_at(first, second, label_counts)

    def costs_at(self, first: Ints, second: Ints, label_counts: Ints) -> Floats:
        """Each edge's cost at a pair of labels of its own."""
        costs = np.minimum(np.abs(first - second), self.caps, dtype=np.float64)
        costs *= self.weights
        dense = np.flatnonzero(self.table_starts >= 0)
        columns = label_counts[self.ends[dense, 1]]
        costs[dense] = self.tables[self.table_starts[dense] + first[dense] * columns + second[dense]]
        first, second = first[self.on_matrix], second[self.on_matrix]
        entries = np.where(self.is_turned, self.matrix[second, first], self.matrix[first, second])
        costs[self.on_matrix] = self.weights[self.on_matrix] * entries
        return costs

    def table(self, edge: int, rows: int, columns: int) -> Floats:
        """One edge's costs, spelled out."""
        if self.table_starts[edge] >= 0:
            return self.tables[self.table_starts[edge] :][: rows * columns].reshape(rows, columns)
        place = np.searchsorted(self.on_matrix, edge)
        if edge in self.on_matrix[place : place + 1]:
            return self.weights[edge] * (self.matrix.T if self.is_turned[place] else self.matrix)
        return distance_table(rows, columns, self.weights[edge], self.caps[edge])

    def matrix_range(self) -> tuple[Floats, Floats]:
        """The least and the greatest allowed cost of each edge on the matrix."""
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


def finite_range(costs: Floats) -> tuple[float, float]:
    """The least and the greatest finite cost; zeros if there is none."""
    finite = costs[costs < np.inf]
    return (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 0.0)


def weighted(weights: Floats, costs: Floats) -> Floats:
    """Their product. A weight of 0 switches off even an infinite cost."""
    return weights * np.where(weights == 0, 0.0, costs)

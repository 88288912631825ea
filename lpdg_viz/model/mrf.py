"""A Markov random field as an energy to minimise.

    E(x) = constant + sum_i unary_i(x_i) + sum_ij edge_ij(x_i, x_j) + sum_A factor_A(x_A)

A cost of +inf forbids a state, and so does a cost that a masked array hides.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints, end_to_end, exact_sum, ranges, read_only, reduced, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.arguments import (
    check_cap,
    check_grid_size,
    checked_matrix,
    checked_pairs,
    checked_tables,
    checked_weights,
)
from lpdg_viz.model.assemble import assemble
from lpdg_viz.model.conversion import as_costs, as_integers, as_numbers, has_shape
from lpdg_viz.model.factors import AnyFactor, listed_factors
from lpdg_viz.model.grid import find_grid, neighbour_pairs
from lpdg_viz.model.one_table import with_table
from lpdg_viz.model.parts import Edges, Factor
from lpdg_viz.model.tabled import tabled_edges
from lpdg_viz.model.weighted import weighted_edges


@dataclass(frozen=True, eq=False, repr=False)
class MRF:
    """A Markov random field: an energy to minimise, by choosing one label for each node.

    The energy is a sum of costs on nodes, on edges and on larger sets of nodes. A cost of `inf` forbids a state. A
    model is immutable. Build one with `from_factors`, `from_cost_volume`, `from_edges` or `read_uai`, not by calling
    this class.

    Attributes
    ----------
    node_count : int
        The number of nodes (variables).
    label_counts : ndarray of int, shape (nodes,)
        The number of labels of each node. Labels count from 0.
    unary : ndarray of float
        The costs of node 0's labels, then of node 1's, and so on.
    edges : Edges
        The pairs of nodes and their costs, in an internal form.
    factors : tuple of (scope, table)
        The factors on three nodes or more.
    constant : float
        A cost that every labelling pays.
    shape : (int, int) or None
        The rows and columns, if the nodes form a grid that is numbered row by row.

    Examples
    --------
    >>> from lpdg_viz import MRF, Potts
    >>> mrf = MRF.from_factors([2, 3], [Potts(0, 1, 1.0)])
    >>> mrf.node_count, mrf.label_counts.tolist()
    (2, [2, 3])
    """

    label_counts: Ints
    unary: Floats
    edges: Edges
    factors: tuple[Factor, ...] = ()
    constant: float = 0.0
    shape: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        read_only(self.label_counts)
        read_only(self.unary)

    def __repr__(self) -> str:
        return f"MRF({self.node_count} nodes, {len(self.edges)} edges, {len(self.factors)} larger factors)"

    @classmethod
    def from_factors(cls, label_counts: ArrayLike, factors: Iterable[AnyFactor]) -> MRF:
        """Build a model as a sum of factors, each on any number of nodes.

        Parameters
        ----------
        label_counts : array_like of int
            The number of labels of each node.
        factors : iterable
            Each is a `Potts`, a `TruncatedLinear`, or a pair `(nodes, table)` whose table of costs has one axis for
            each of its nodes. Factors on the same nodes add up.

        Returns
        -------
        MRF

        Examples
        --------
        >>> from lpdg_viz import MRF
        >>> mrf = MRF.from_factors([2, 2], [((0,), [0, 1]), ((0, 1), [[0, 2], [3, 0]])])
        >>> mrf.energy([1, 0])
        4.0
        """
        given = as_numbers(label_counts, "label counts", masked=None)
        limits.check_label_counts(given.reshape(-1))
        counts = as_integers(given, "label counts").ravel()
        return cls(**assemble(counts, listed_factors(counts, factors)))

    @classmethod
    def from_cost_volume(
        cls,
        costs: ArrayLike,
        horizontal: ArrayLike,
        vertical: ArrayLike,
        cap: float = 1,
        label_costs: ArrayLike | None = None,
    ) -> MRF:
        """Build a grid model, in which each pixel is joined to its four neighbours.

        Neighbours with the labels a and b cost weight * min(|a - b|, cap), or weight * label_costs[a, b], or
        the entry [a, b] of a table of their own. The left or upper pixel has the label a.

        Parameters
        ----------
        costs : array_like, shape (rows, columns, labels)
            The cost of each label at each pixel.
        horizontal : float or array_like of shape (rows, columns - 1) or (rows, columns - 1, labels, labels)
            The weight, or the table, between each pixel and its right neighbour.
        vertical : float or array_like of shape (rows - 1, columns) or (rows - 1, columns, labels, labels)
            The same between each pixel and the one below. Give tables for both directions or for neither.
        cap : float, default 1
            The difference at which the cost stops growing. The default gives a Potts model, and only then may weights
            be negative.
        label_costs : array_like of shape (labels, labels), optional
            The cost of each pair of labels, in place of a cap.

        Returns
        -------
        MRF

        Examples
        --------
        >>> import numpy as np
        >>> from lpdg_viz import MRF
        >>> mrf = MRF.from_cost_volume(np.zeros((2, 3, 4)), horizontal=1, vertical=0.5)
        >>> mrf.energy([[0, 0, 0], [1, 1, 1]])
        1.5
        """
        volume = as_costs(costs, "costs")
        if volume.ndim != 3:
            raise InputError(f"costs must have the shape (rows, columns, labels), not {volume.shape}")
        rows, columns, labels = volume.shape
        check_grid_size(rows, columns, labels)
        limits.check_costs(volume, "costs")
        check_cap(cap)
        ends = np.concatenate([neighbour_pairs((rows, columns), *step) for step in ((0, 1), (1, 0))])
        counts = np.broadcast_to(np.int64(labels), rows * columns)
        sides = [(horizontal, (rows, columns - 1), "horizontal"), (vertical, (rows - 1, columns), "vertical")]
        if any(as_numbers(given, f"{name} weights").ndim == 4 for given, _, name in sides):
            if cap > 1 or label_costs is not None:
                raise InputError("tables hold all the costs of the edges, so give neither a cap nor label costs")
            stacks = [checked_tables(given, shape, labels, f"{name} tables") for given, shape, name in sides]
            return cls(counts, *tabled_edges(volume.reshape(-1, labels), ends, stacks), shape=(rows, columns))
        unary = volume.astype(np.float64, order="C").ravel()
        weights = np.concatenate([checked_weights(*side) for side in sides])
        if cap > 1 and label_costs is not None:
            raise InputError("give a cap or label costs, not both")
        if cap > 1 and (weights < 0).any():
            raise InputError("negative weights need a cap of 1 (the Potts form)")
        if label_costs is not None:
            edges, constant = weighted_edges(
                unary.reshape(-1, labels), ends, weights, checked_matrix(label_costs, labels)
            )
            return cls(counts, unary, edges, constant=constant, shape=(rows, columns))
        order = np.argsort(ends[:, 0], kind="stable")
        caps, no_tables = (np.broadcast_to(value, len(ends)) for value in (float(cap), -1))  # views, to save memory
        edges = Edges(ends[order], weights[order], caps, no_tables, np.empty(0))
        return cls(counts, unary, edges, shape=(rows, columns))

    @classmethod
    def from_edges(
        cls,
        unary: ArrayLike,
        edges: ArrayLike,
        weights: ArrayLike | None = None,
        label_costs: ArrayLike | None = None,
        tables: ArrayLike | None = None,
    ) -> MRF:
        """Build a pairwise model on any graph, with the same labels at every node.

        Parameters
        ----------
        unary : array_like, shape (nodes, labels) or (rows, columns, labels)
            The cost of each label at each node. The nodes of a grid are numbered row by row.
        edges : array_like, shape (edges, 2)
            The pairs of nodes. Repeated edges add up, so list each pair once.
        weights : float or array_like of shape (edges,), optional
            The weight of each edge. A weight of 0 switches the edge off.
        label_costs : array_like of shape (labels, labels), optional
            With this matrix, the edge (i, j) costs weight * label_costs[x_i, x_j]. Without it, an edge costs its weight
            where the labels differ.
        tables : array_like of shape (edges, labels, labels), optional
            A table for each edge, in place of weights. The edge (i, j) in row e then costs tables[e, x_i, x_j].

        Returns
        -------
        MRF

        Examples
        --------
        >>> from lpdg_viz import MRF
        >>> mrf = MRF.from_edges([[0, 1], [0, 0], [1, 0]], edges=[(0, 1), (1, 2)], weights=[2, 3])
        >>> mrf.energy([0, 1, 1])
        2.0
        >>> MRF.from_edges([[0, 1], [0, 0]], edges=[(0, 1)], tables=[[[0, 5], [7, 0]]]).energy([1, 0])
        8.0
        """
        costs = as_costs(unary, "unary costs")
        if costs.ndim not in (2, 3):
            raise InputError(
                f"unary costs must have the shape (nodes, labels) or (rows, columns, labels), not {costs.shape}"
            )
        nodes, labels, grid = math.prod(costs.shape[:-1]), costs.shape[-1], costs.shape[:2] if costs.ndim == 3 else None
        limits.check_label_counts(counts := np.broadcast_to(np.int64(labels), nodes))
        ends, costs = checked_pairs(edges, counts), costs.reshape(nodes, labels)
        limits.check_costs(costs, "unary costs")
        if tables is not None:
            if weights is not None or label_costs is not None:
                raise InputError("tables hold all the costs of the edges, so give neither weights nor label costs")
            flat, merged = tabled_edges(costs, ends, [checked_tables(tables, (len(ends),), labels, "tables")])
            return cls(counts.copy(), flat, merged, shape=grid or find_grid(nodes, merged.ends))
        if weights is None:
            raise InputError("give the edges either weights or tables")
        costs = costs.astype(np.float64, order="C")
        matrix = None if label_costs is None else checked_matrix(label_costs, labels)
        merged, constant = weighted_edges(costs, ends, checked_weights(weights, (len(ends),), "the"), matrix)
        return cls(counts.copy(), costs.ravel(), merged, constant=constant, shape=grid or find_grid(nodes, merged.ends))

    @property
    def node_count(self) -> int:
        """The number of variables."""
        return len(self.label_counts)

    @cached_property
    def unary_starts(self) -> Ints:
        """Where each node's costs begin in `unary`, followed by its length."""
        return read_only(starts_of(self.label_counts))

    def by_node(self, values: ArrayLike, what: str) -> np.ndarray:
        """Return one number for each node as a flat array, given them flat or in the shape of the model's grid."""
        array, shapes = as_numbers(values, what), [shape for shape in (self.shape, (self.node_count,)) if shape]
        if not any(has_shape(array, shape) for shape in shapes):
            wanted = " or ".join(map(str, shapes))
            hint = "; rows come first, so transpose it" if has_shape(array.T, self.shape) else ""
            raise InputError(f"{what} has the shape {array.shape}, but the model needs {wanted}{hint}")
        return array.ravel()

    def check_labelling(self, labelling: ArrayLike) -> Ints:
        """Return a labelling as a new flat array of integers, or refuse it. Every labelling passes through here.

        It may be flat or have the shape of the grid, and may hold integers, booleans or whole floats.
        """
        given = as_numbers(labelling, "the labelling", masked=None)
        labels = as_integers(self.by_node(given, "the labelling"), "labels")
        if len(wrong := np.flatnonzero((labels < 0) | (labels >= self.label_counts))):
            node, count = wrong[0], self.label_counts[wrong[0]]
            whose = f"variable {node}'s" if np.ptp(self.label_counts) else "the model's"
            raise InputError(f"the labelling holds {labels[node]}, but {whose} labels go from 0 to {count - 1}")
        return labels

    def costs(self, labelling: Ints) -> Floats:
        """Return what a labelling pays at each node, then at each edge, then at each larger factor."""
        larger = [table[tuple(labelling[list(scope)])] for scope, table in self.factors]
        nodes = self.unary[self.unary_starts[:-1] + labelling]
        return np.concatenate([nodes, self.edges.costs(labelling, self.label_counts), larger])

    def tables(self) -> tuple[Floats, Ints, Ints]:
        """Return all stored cost tables as one array, the start of each, and each one's index in `costs`."""
        larger, dense = [table.ravel() for _, table in self.factors], np.flatnonzero(self.edges.table_starts >= 0)
        values = end_to_end([self.unary, self.edges.tables, *larger])
        starts = [self.unary_starts[:-1], len(self.unary) + self.edges.table_starts[dense]]
        starts.append(len(self.unary) + len(self.edges.tables) + starts_of(np.array(list(map(len, larger)), int))[:-1])
        places = [np.arange(self.node_count), self.node_count + dense]
        places.append(self.node_count + len(self.edges) + np.arange(len(larger)))
        return values, np.concatenate(starts), np.concatenate(places)

    @cached_property
    def least_costs(self) -> Floats:
        """The least cost of each node, edge and larger factor; 0 where all its states are forbidden."""
        values, starts, places = self.tables()
        weights = self.edges.weights.clip(max=0) * (self.label_counts[self.edges.ends[:, 0]] > 1)
        weights[self.edges.on_matrix] = self.edges.matrix_range()[0]
        least = np.concatenate([np.zeros(self.node_count), weights, np.zeros(len(self.factors))])
        least[places] = reduced(np.minimum, values, starts)
        least[least == np.inf] = 0
        return read_only(least)

    def energy(self, labelling: ArrayLike) -> float:
        """Compute the energy of a labelling.

        Parameters
        ----------
        labelling : array_like of int
            One label for each node, flat or in the shape of the grid.

        Returns
        -------
        float
            The sum of all costs, which is `inf` if the labelling takes a forbidden state.

        Examples
        --------
        >>> from lpdg_viz import MRF
        >>> MRF.from_factors([3], [((0,), [4, 2, 7])]).energy([1])
        2.0
        """
        return exact_sum(self.costs(self.check_labelling(labelling)), self.constant)

    def with_evidence(self, evidence: Mapping[int, int] | ArrayLike) -> MRF:
        """Fix the labels of some nodes, by forbidding their other labels.

        Parameters
        ----------
        evidence : dict of int to int, or array_like of int
            The label of each observed node. An array is flat or has the shape of the grid, with -1 for a free node.

        Returns
        -------
        MRF
            A new model with the same nodes.

        Examples
        --------
        >>> from lpdg_viz import MRF, Potts
        >>> fixed = MRF.from_factors([2, 2], [Potts(0, 1, 1.0)]).with_evidence({0: 1})
        >>> fixed.energy([1, 1]), fixed.energy([0, 0])
        (0.0, inf)
        """
        labels = self.evidence_labels(evidence)
        nodes, unary = np.flatnonzero(labels >= 0), self.unary.copy()
        allowed = self.unary_starts[nodes] + labels[nodes]
        unary[ranges(self.unary_starts[nodes], self.label_counts[nodes])] = np.inf
        unary[allowed] = self.unary[allowed]
        return dataclasses.replace(self, unary=unary)

    def evidence_labels(self, evidence: Mapping[int, int] | ArrayLike) -> Ints:
        """Check evidence, and return a label for each node, with -1 for a free one."""
        labels = np.full(self.node_count, -1)
        if isinstance(evidence, Mapping):
            return self.relabelled(labels, evidence, "the evidence")
        given = as_numbers(evidence, "the evidence", masked=-1)
        if not (given.shape == (self.node_count,) or has_shape(given, self.shape)):
            raise InputError(
                "the evidence must be a dictionary from variables to labels, or have a label or -1 for each"
            )
        given = given.ravel()
        is_right = (given >= -1) & (given < self.label_counts) & (given == np.floor(given))
        self.relabelled(
            labels, {int(node): given[node].item() for node in np.flatnonzero(~is_right)[:1]}, "the evidence"
        )
        return given.astype(np.int64)

    def with_costs(self, nodes: Iterable[int], costs: ArrayLike) -> MRF:
        """Replace the costs of one node or one edge.

        Parameters
        ----------
        nodes : iterable of int
            One node, or the two nodes of an edge.
        costs : array_like
            The new table, with one axis for each of these nodes.

        Returns
        -------
        MRF
            A new model on the same graph.

        Examples
        --------
        >>> from lpdg_viz import MRF, Potts
        >>> mrf = MRF.from_factors([2, 2], [Potts(0, 1, 1.0)])
        >>> mrf.with_costs([0, 1], [[0, 5], [7, 0]]).energy([1, 0])
        7.0
        """
        unary, edges = with_table(self.label_counts, self.unary, self.edges, nodes, costs)
        return dataclasses.replace(self, unary=unary, edges=edges)

    def relabelled(self, labelling: Ints, labels: Mapping[int, int], what: str = "the change") -> Ints:
        """Return a copy of a labelling in which some nodes have other labels, after checking those."""
        changed = labelling.copy()
        for node, label in labels.items():
            if not all(isinstance(value, Real | np.bool_) and value % 1 == 0 for value in (node, label)):
                raise InputError(f"{what} must pair whole numbers, not {node!r} and {label!r}")
            node, label = int(node), int(label)
            if not 0 <= node < self.node_count:
                raise InputError(f"{what} names variable {node}, but there are {self.node_count}")
            if not 0 <= label < self.label_counts[node]:
                raise InputError(f"{what} gives variable {node} the label {label}, which it lacks")
            changed[node] = label
        return changed


class HasModel(Protocol):
    """The part of `Problem` that lower layers need. They may not import `Problem` itself."""

    @property
    def mrf(self) -> MRF: ...

    def check_labelling(self, labelling: ArrayLike) -> Ints: ...


def model_of(source: MRF | HasModel) -> MRF:
    return source if isinstance(source, MRF) else source.mrf

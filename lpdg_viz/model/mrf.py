"""A Markov random field as an energy to minimise.

    E(x) = constant + sum_i unary_i(x_i) + sum_ij edge_ij(x_i, x_j) + sum_A factor_A(x_A)

A cost of +inf forbids a state, and so does a cost that a masked array hides.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints, exact_sum, read_only, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.assemble import assemble
from lpdg_viz.model.conversion import as_costs, as_integers, as_numbers, has_shape
from lpdg_viz.model.grid import find_grid, neighbour_pairs
from lpdg_viz.model.parts import Edges, Factor, FactorList
from lpdg_viz.model.sizing import check_pairs, check_scopes, in_chunks
from lpdg_viz.model.weighted import weighted_edges


class Potts(NamedTuple):
    """An edge that costs `weight` where its two nodes have different labels, for `MRF.from_factors`.

    Parameters
    ----------
    first, second : int
        The two nodes.
    weight : float
        The cost of different labels. A negative weight rewards them.

    Examples
    --------
    >>> from lpdg_viz import MRF, Potts
    >>> mrf = MRF.from_factors([2, 2], [Potts(0, 1, 1.5)])
    >>> mrf.energy([0, 0]), mrf.energy([0, 1])
    (0.0, 1.5)
    """

    first: int
    second: int
    weight: float


class TruncatedLinear(NamedTuple):
    """An edge that costs weight * min(|a - b|, cap) at the labels a and b, for `MRF.from_factors`.

    Parameters
    ----------
    first, second : int
        The two nodes.
    weight : float
        The cost of each unit of difference between the labels.
    cap : float
        The difference at which the cost stops growing; at least 1.

    Examples
    --------
    >>> from lpdg_viz import MRF, TruncatedLinear
    >>> mrf = MRF.from_factors([5, 5], [TruncatedLinear(0, 1, weight=0.5, cap=2)])
    >>> mrf.energy([0, 1]), mrf.energy([0, 4])
    (0.5, 1.0)
    """

    first: int
    second: int
    weight: float
    cap: float


AnyFactor = Potts | TruncatedLinear | tuple[Sequence[int], ArrayLike]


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
        advice = "use fewer factors or smaller tables, or Potts and TruncatedLinear edges"
        limits.check_memory(len(factors) if isinstance(factors, Sized) else 0, 0, 0, advice)
        arities, nodes, tables, sizes, weights, caps, entries = [], [], [], [], [], [], 0
        for index, factor in enumerate(factors):
            try:
                scope, table, weight, cap = _unpack(factor, counts)
            except (ValueError, TypeError, LookupError) as error:
                raise InputError(f"factor {index}: {error}") from None
            sizes.append(0 if table is None else table.size)
            entries += sizes[-1]
            limits.check_memory(index, entries, 0, advice)
            arities.append(len(scope))
            nodes += scope
            tables += [] if table is None else [table]
            weights.append(weight)
            caps.append(cap)
        arity_array, scopes, size_array = (np.array(each, np.int64) for each in (arities, nodes, sizes))
        check_scopes(counts, arity_array, scopes)
        written = FactorList(
            arities=arity_array,
            scopes=scopes,
            table_starts=np.where(size_array > 0, starts_of(size_array)[:-1], -1),
            values=np.concatenate([np.empty(0), *tables], axis=None, dtype=np.float64),
            weights=np.array(weights, np.float64),
            caps=np.array(caps, np.float64),
        )
        return cls(**assemble(counts, written))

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

        Neighbours with the labels a and b cost weight * min(|a - b|, cap), or weight * label_costs[a, b].

        Parameters
        ----------
        costs : array_like, shape (rows, columns, labels)
            The cost of each label at each pixel.
        horizontal : float or array_like of shape (rows, columns - 1)
            The weight between each pixel and its right neighbour.
        vertical : float or array_like of shape (rows - 1, columns)
            The weight between each pixel and the one below.
        cap : float, default 1
            The difference at which the cost stops growing. The default gives a Potts model, and only then may weights
            be negative.
        label_costs : array_like of shape (labels, labels), optional
            The cost of each pair of labels, in place of a cap. The left or upper pixel picks the row.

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
        unary = volume.astype(np.float64, order="C").ravel()
        limits.check_costs(unary, "costs")
        weights = np.concatenate(
            [
                _weights(horizontal, (rows, columns - 1), "horizontal"),
                _weights(vertical, (rows - 1, columns), "vertical"),
            ]
        )
        _check_cap(cap)
        if cap > 1 and label_costs is not None:
            raise InputError("give a cap or label costs, not both")
        if cap > 1 and (weights < 0).any():
            raise InputError("negative weights need a cap of 1 (the Potts form)")
        ends = np.concatenate([neighbour_pairs((rows, columns), *step) for step in ((0, 1), (1, 0))])
        counts = np.broadcast_to(np.int64(labels), rows * columns)
        if label_costs is not None:
            edges, constant = weighted_edges(unary.reshape(-1, labels), ends, weights, _matrix(label_costs, labels))
            return cls(counts, unary, edges, constant=constant, shape=(rows, columns))
        order = np.argsort(ends[:, 0], kind="stable")
        caps, no_tables = (np.broadcast_to(value, len(ends)) for value in (float(cap), -1))  # views, to save memory
        edges = Edges(ends[order], weights[order], caps, no_tables, np.empty(0))
        return cls(counts, unary, edges, shape=(rows, columns))

    @classmethod
    def from_edges(
        cls, unary: ArrayLike, edges: ArrayLike, weights: ArrayLike, label_costs: ArrayLike | None = None
    ) -> MRF:
        """Build a pairwise model on any graph, with the same labels at every node.

        Parameters
        ----------
        unary : array_like, shape (nodes, labels)
            The cost of each label at each node.
        edges : array_like, shape (edges, 2)
            The pairs of nodes. Repeated edges add up, so list each pair once.
        weights : float or array_like of shape (edges,)
            The weight of each edge. A weight of 0 switches the edge off.
        label_costs : array_like of shape (labels, labels), optional
            With this matrix, the edge (i, j) costs weight * label_costs[x_i, x_j]. Without it, an edge costs its weight
            where the labels differ.

        Returns
        -------
        MRF

        Examples
        --------
        >>> from lpdg_viz import MRF
        >>> mrf = MRF.from_edges([[0, 1], [0, 0], [1, 0]], edges=[(0, 1), (1, 2)], weights=[2, 3])
        >>> mrf.energy([0, 1, 1])
        2.0
        """
        costs = as_costs(unary, "unary costs")
        if costs.ndim != 2:
            raise InputError(f"unary costs must have the shape (nodes, labels), not {costs.shape}")
        nodes, labels = costs.shape
        limits.check_label_counts(counts := np.broadcast_to(np.int64(labels), nodes))
        ends = _pairs(edges, counts)
        costs = costs.astype(np.float64, order="C")
        limits.check_costs(costs, "unary costs")
        matrix = None if label_costs is None else _matrix(label_costs, labels)
        merged, constant = weighted_edges(costs, ends, _weights(weights, (len(ends),), "the"), matrix)
        return cls(counts.copy(), costs.ravel(), merged, constant=constant, shape=find_grid(nodes, merged.ends))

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
        values = np.concatenate([self.unary, self.edges.tables, *larger]) if len(dense) or larger else self.unary
        sizes = [self.label_counts, self.label_counts[self.edges.ends[dense]].prod(axis=1), list(map(len, larger))]
        places = [np.arange(self.node_count), self.node_count + dense]
        places.append(self.node_count + len(self.edges) + np.arange(len(larger)))
        return values, starts_of(np.concatenate(sizes).astype(np.int64))[:-1], np.concatenate(places)

    @cached_property
    def least_costs(self) -> Floats:
        """The least cost of each node, edge and larger factor; 0 where all its states are forbidden."""
        values, starts, places = self.tables()
        weights = self.edges.weights.clip(max=0) * (self.label_counts[self.edges.ends[:, 0]] > 1)
        weights[self.edges.on_matrix] = self.edges.matrix_range()[0]
        least = np.concatenate([np.zeros(self.node_count), weights, np.zeros(len(self.factors))])
        least[places] = np.nan_to_num(np.minimum.reduceat(values, starts), posinf=0)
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

    def with_evidence(self, evidence: Mapping[int, int]) -> MRF:
        """Fix the labels of some nodes, by forbidding their other labels.

        Parameters
        ----------
        evidence : dict of int to int
            The label of each observed node.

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
        if not isinstance(evidence, Mapping):
            raise InputError("the evidence must be a dictionary from variables to labels")
        unary = self.unary.copy()
        for node, label in evidence.items():
            if not all(isinstance(value, Real | np.bool_) and value % 1 == 0 for value in (node, label)):
                raise InputError(f"the evidence must pair whole numbers, not {node!r} and {label!r}")
            node, label = int(node), int(label)
            if not 0 <= node < self.node_count:
                raise InputError(f"the evidence names variable {node}, but there are {self.node_count}")
            if not 0 <= label < self.label_counts[node]:
                raise InputError(f"the evidence gives variable {node} the label {label}, which it lacks")
            costs = unary[self.unary_starts[node] : self.unary_starts[node + 1]]
            costs[np.arange(len(costs)) != label] = np.inf
        return dataclasses.replace(self, unary=unary)


def check_grid_size(rows: int, columns: int, labels: int) -> None:
    """Refuse a 4-connected grid that is empty or too large to solve."""
    pixels = rows * columns
    if not 1 <= pixels <= limits.MAX_NODES:
        raise InputError(
            f"a grid needs 1 to {limits.MAX_NODES:,} pixels, not {columns}x{rows}: crop it or reduce the scale"
        )
    limits.check_label_counts(np.array([labels]))
    advice = "crop the image, or reduce the scale or the number of labels"
    limits.check_memory(3 * pixels, pixels * labels, 4 * pixels * labels, advice)


def _check_cap(cap: float) -> None:
    if not (isinstance(cap, Real) and float(cap) >= 1):
        raise InputError(f"the cap must be at least 1, not {cap}")


def _weights(weights: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    array = as_numbers(weights, f"{name} weights", masked=None)
    if array.shape not in ((), shape):
        raise InputError(f"{name} weights must be a scalar or have the shape {shape}, not {array.shape}")
    array = array.astype(np.float64)
    if not (np.abs(array) <= limits.MAX_COST).all():
        raise InputError(f"{name} weights must be finite")
    return np.broadcast_to(array, shape).ravel()


def _pairs(edges: ArrayLike, label_counts: Ints) -> Ints:
    """Return the edges as integers, after checking that their nodes exist and that they fit in memory."""
    ends, node_count = as_numbers(edges, "edges", masked=None), len(label_counts)
    if ends.size and ends.shape[1:] != (2,):
        raise InputError(f"edges must have the shape (edges, 2), not {ends.shape}")
    ends = ends.reshape(-1, 2)
    limits.check_listed_edges(len(ends))
    if ends.size and (ends.min() < 0 or float(ends.max()) >= node_count):
        edge, end = np.argwhere((ends < 0) | (ends >= node_count))[0]
        raise InputError(f"edge {edge} names node {ends[edge, end]:.15g}, but the nodes are 0 to {node_count - 1}")
    check_pairs(label_counts, (as_integers(chunk, "edges") for chunk in in_chunks(ends)))
    return ends.astype(np.int64)


def _matrix(label_costs: ArrayLike, labels: int) -> Floats:
    matrix = as_costs(label_costs, "label costs")
    if matrix.shape != (labels, labels):
        raise InputError(f"label costs must have the shape {(labels, labels)}, not {matrix.shape}")
    matrix = matrix.astype(np.float64, order="C")
    limits.check_costs(matrix, "label costs")
    return matrix


def _unpack(factor: AnyFactor, label_counts: Ints) -> tuple[list[int], np.ndarray | None, float, float]:
    """Check a factor, and return its nodes, table, weight and cap. The table is not copied, and may be None."""
    if isinstance(factor, Potts | TruncatedLinear):
        scope = _check_scope(factor[:2], len(label_counts))
        cap = factor.cap if isinstance(factor, TruncatedLinear) else 1.0
        _check_cap(cap)
        weight = as_numbers(factor.weight, "the weight", masked=None)
        limits.check_costs(weight, "the weight")
        return scope, None, weight.item(), cap
    scope = _check_scope(factor[0], len(label_counts))
    table, shape = as_costs(factor[1], "the table"), tuple(label_counts[scope].tolist())
    if table.shape != shape:
        raise InputError(f"the table must have the shape {shape}, not {table.shape}")
    if table.size > limits.MAX_TABLE_SIZE:
        raise InputError(f"the table has {table.size:,} entries; the limit is {limits.MAX_TABLE_SIZE:,}")
    limits.check_costs(table, "costs")
    return scope, table, 0.0, 1.0


def _check_scope(nodes: Sequence[int], node_count: int) -> list[int]:
    given = as_numbers(nodes, "variables", masked=None)
    if given.size > limits.MAX_ARITY:
        raise InputError(f"the scope has {given.size} variables; the limit is {limits.MAX_ARITY}")
    scope: list[int] = as_integers(given, "variables").ravel().tolist()
    if len(set(scope)) < len(scope) or not all(0 <= node < node_count for node in scope):
        raise InputError(f"the scope must hold distinct variables below {node_count}, not {scope}")
    return scope


class HasModel(Protocol):
    """The part of `Problem` that lower layers need. They may not import `Problem` itself."""

    @property
    def mrf(self) -> MRF: ...

    def check_labelling(self, labelling: ArrayLike) -> Ints: ...


def model_of(source: MRF | HasModel) -> MRF:
    return source if isinstance(source, MRF) else source.mrf

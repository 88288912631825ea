"""A binary pairwise model as E = constant + sum of J_ij s_i s_j, with s = 2x - 1 and one last spin that is always 1.

A node with a single allowed label keeps its spin, which is coupled to nothing.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from lpdg_viz.arrays import Floats, Ints, exact_sum, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver.certificate.spins import MOST_BAND, MOST_FACTORING

_COMPLETE = 160  # up to this many spins, an inequality may join any of them
_SPARSE = 8  # below this mean degree there are too few triangles, so neighbours of neighbours may be joined
_MOST_PAIRS = 2**21


@dataclass(frozen=True, eq=False)
class Spins:
    """A model's couplings J between spins, and the pairs of spins that inequalities may use."""

    constant: float
    unit: float  # a power of two near the mean coupling, by which all couplings are divided
    labels: Ints  # (nodes, 2): the label of each node at spin -1 and at 1
    first: Ints  # the lower spin of each pair that an inequality may use, in ascending order
    second: Ints
    couplings: Floats
    order: Ints  # of the nodes, which keeps the pairs near the diagonal
    band: int

    def __deepcopy__(self, _memo: object) -> Spins:
        return self

    @property
    def count(self) -> int:
        """The number of spins without the constant one. It is also the constant spin's index."""
        return len(self.labels)

    @cached_property
    def links(self) -> sparse.csr_array:
        """The index of the pair that each spin forms with each neighbour. The constant spin lists none."""
        inner = np.flatnonzero(self.second < self.count)
        rows, columns = np.append(self.first, self.second[inner]), np.append(self.second, self.first[inner])
        # The search for inequalities needs each row's columns to ascend, which not every SciPy would see to.
        order, starts = np.lexsort((columns, rows)), starts_of(np.bincount(rows, minlength=self.count + 1))
        pairs = np.append(np.arange(len(self.first)), inner)[order]
        links = sparse.csr_array((pairs, columns[order], starts), shape=(self.count + 1,) * 2)
        links.indptr, links.indices = links.indptr.astype(np.int32), links.indices.astype(np.int32)
        return links

    @cached_property
    def places(self) -> Ints:
        """Each pair's flat index in the banded matrix, stored by rows and followed by the constant spin's column."""
        ranks, width = np.append(np.argsort(self.order), self.count), self.band + 1
        low, high = np.sort([ranks[self.first], ranks[self.second]], axis=0)
        return np.where(high < self.count, low * width + high - low, self.count * width + low)

    @cached_property
    def strengths(self) -> Floats:
        """The norm of each spin's couplings."""
        return np.sqrt(np.bincount(np.append(self.first, self.second), np.tile(self.couplings**2, 2)))

    @cached_property
    def _keys(self) -> Ints:
        return self.first.astype(np.int64) * (self.count + 1) + self.second

    def pair_of(self, first: Ints, second: Ints) -> Ints:
        """Return the index of each pair first < second, or -1 where those spins form no pair."""
        keys = first.astype(np.int64) * (self.count + 1) + second
        pairs = np.searchsorted(self._keys, keys)
        return np.where(self._keys.take(pairs, mode="clip") == keys, pairs, -1)

    def signs_of(self, labelling: Ints) -> Floats:
        """Return a labelling as spins of -1 and 1, with the constant spin last."""
        return np.append(np.where(labelling == self.labels[:, 1], 1.0, -1.0), 1)

    def products_of(self, signs: Floats) -> Floats:
        """Return s_i s_j for each pair."""
        return signs[self.first] * signs[self.second]

    def energy_below(self, value: float) -> float:
        """Convert a value of the sum of J_ij s_i s_j to the model's energy, rounding down."""
        return self.constant + self.unit * value - 2.0**-48 * (abs(self.constant) + self.unit * abs(value))

    def operations(self, rank: int, used: int = 0, terms: int = 0) -> float:
        """Estimate the operations in one move of the vectors, if inequalities have `terms` terms on `used` pairs."""
        return rank * (len(self.first) / 4 + used / 6 + 10 * self.count) + 3 * terms


_KNOWN: WeakKeyDictionary[MRF, Spins] = WeakKeyDictionary()


def spins_of(mrf: MRF) -> Spins:
    """Return a model in terms of spins. Raises an `InputError` if it has no such form, or is too large for it."""
    return _KNOWN.get(mrf) or _KNOWN.setdefault(mrf, _spins_of(mrf))


def _spins_of(mrf: MRF) -> Spins:
    count, counts, ends = mrf.node_count, mrf.label_counts, mrf.edges.ends
    _refuse_unless(
        counts.max() <= 2, f"needs binary variables, but variable {counts.argmax()} has {counts.max()} labels"
    )
    _refuse_unless(not mrf.factors, "needs a pairwise model, but this one has factors of three variables or more")
    _refuse_unless(len(ends) + count <= _MOST_PAIRS, f"takes at most {_MOST_PAIRS:,} nodes and edges")
    labels = np.stack([np.zeros_like(counts), counts - 1], axis=1)
    labels = np.where(mrf.unary[mrf.unary_starts[:-1, None] + labels] < np.inf, labels, labels[:, ::-1])
    unary = mrf.unary[mrf.unary_starts[:-1, None] + labels].T - mrf.least_costs[:count]
    corners = [(labels[ends[:, 0], a], labels[ends[:, 1], b]) for a in (0, 1) for b in (0, 1)]
    tables = np.array([mrf.edges.costs_at(*corner, counts) for corner in corners]) - mrf.least_costs[count:]
    is_finite = np.isfinite(unary).all() and np.isfinite(tables).all() and mrf.constant < np.inf
    _refuse_unless(is_finite, "needs finite costs, but this model forbids a pair of labels, or all of a variable's")
    low, second_up, first_up, high = tables / 4
    fields = (unary[1] - unary[0]) / 2
    fields += np.bincount(ends[:, 0], first_up - low + (high - second_up), count)
    fields += np.bincount(ends[:, 1], second_up - low + (high - first_up), count)
    first, second = _pairs(count, ends)
    order, band = _narrowest(mrf, first, second)
    is_narrow = count * (band + 1) <= MOST_BAND and count * band**2 <= MOST_FACTORING
    _refuse_unless(is_narrow, f"cannot factor a matrix of {count:,} rows and a band of {band:,}: use a smaller model")
    keys = np.sort(np.concatenate([first * (count + 1) + second, np.arange(count) * (count + 1) + count]))
    constant = exact_sum(mrf.least_costs, mrf.constant, unary.sum() / 2, tables.sum() / 4)
    first, second = (part.astype(np.int32) for part in np.divmod(keys, count + 1))
    couplings = low - second_up + (high - first_up)
    sizes = np.abs(couplings if couplings.any() else fields)
    unit = 2.0 ** np.round(np.log2(max(sizes[sizes > 0].mean(), 1e-40 * np.abs(fields).max()))) if sizes.any() else 1.0
    spins = Spins(constant, float(unit), labels, first, second, np.zeros(len(keys)), order, band)
    spins.couplings[spins.pair_of(*ends.T)], spins.couplings[second == count] = couplings / unit, fields / unit
    return spins


def _refuse_unless(is_met: bool | np.bool_, reason: str) -> None:
    if not is_met:
        raise InputError(f"the semidefinite relaxation {reason}")


def _pairs(count: int, ends: Ints) -> tuple[Ints, Ints]:
    """Return the pairs of nodes that inequalities may use: all pairs, the edges, or nodes up to two edges apart."""
    if count <= _COMPLETE:
        return np.triu_indices(count, 1)
    degrees = np.bincount(ends.ravel(), minlength=count)
    if degrees.mean() >= _SPARSE or degrees @ degrees > min(_MOST_PAIRS, _SPARSE**2 * count):
        return ends[:, 0].astype(np.int64), ends[:, 1]
    graph = _graph(count, *ends.T)
    first, second = sparse.triu(graph + graph @ graph, 1).coords
    return first.astype(np.int64), second


def _graph(count: int, first: Ints, second: Ints) -> sparse.csr_array:
    graph = sparse.csr_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return graph + graph.T


def _narrowest(mrf: MRF, first: Ints, second: Ints) -> tuple[Ints, int]:
    """Return the order of the nodes, of three tried, that gives the matrix the narrowest band, and that band."""
    nodes = np.arange(mrf.node_count)
    orders = [nodes, nodes.reshape(mrf.shape or -1).T.ravel()]
    orders.append(reverse_cuthill_mckee(_graph(len(nodes), first, second), symmetric_mode=True))
    bands = [int(np.abs(rank[first] - rank[second]).max(initial=0)) for rank in map(np.argsort, orders)]
    return orders[np.argmin(bands)].astype(np.int64), min(bands)

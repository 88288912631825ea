"""The lower bound that messages prove, recomputed from the model's own costs.

Write each cost of the model as its table's minimum plus an excess. A message is added to one region's
excess and subtracted from that of a region inside it, which changes no labelling's energy. So for any
messages whatever,

    energy >= constant + sum of the tables' minima + sum over regions of min(excess + received - sent).

A proof may leave out the message from an edge's lower node, if the edge has no parent and its table is square.
The check then makes the one that leaves the edge's minimum at least 0, and hands all else to the node.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lpdg_viz.arrays import Bools, Floats, Ints, ranges, starts_of
from lpdg_viz.model import MRF
from lpdg_viz.model.parts import distance_table
from lpdg_viz.slices import slices
from lpdg_viz.solver.certificate.messages import SharedMatrix, min_sums_over_distances
from lpdg_viz.solver.certificate.reuse import Checked
from lpdg_viz.solver.certificate.sums import CHUNK, ROUNDING, least_sum

_TABLE, _DISTANCES, _MATRIX, _TURNED = range(4)  # how the model gives an edge's costs
_FAR = 1e99  # stands for an infinite message


class Dual(NamedTuple):
    """Messages, and the regions that they pass between. A message has the shape of its child's table.

    The regions that can be children are numbered: the model's edges, the chords, then the model's factors.
    """

    values: Floats
    chords: Ints  # (chords, 2): edges of zero cost
    from_lower: Ints  # into `values`, for each edge and chord: its lower node's message, or -1 if that is left out
    from_higher: Ints
    arities: Ints  # of the parents: the model's factors, then the clusters
    nodes: Ints  # of all parents, end to end
    child_counts: Ints
    children: Ints
    child_starts: Ints  # into `values`


class Regions:
    """Computes each region's minimum, rounded down. Regions of one shape are batched along the arrays' last axis."""

    def __init__(self, mrf: MRF, dual: Dual, earlier: Checked | None = None) -> None:
        self.mrf, self.dual, self.counts = mrf, dual, mrf.label_counts
        self.ends = np.concatenate([mrf.edges.ends, dual.chords]) if len(dual.chords) else mrf.edges.ends
        factor_sizes = np.array([factor.table.size for factor in mrf.factors], np.int64)
        # `held` lists the regions that have a parent. Only they get an entry in `sent`, since on an image they are few.
        self.held, parents = np.unique(dual.children, return_counts=True)
        edges, factors = np.split(self.held, [np.searchsorted(self.held, len(self.ends))])
        sizes = np.concatenate([self.counts[self.ends[edges]].prod(axis=1), factor_sizes[factors - len(self.ends)]])
        self.is_held = np.zeros(len(self.ends) + len(factor_sizes), bool)
        self.is_held[self.held] = True
        self.degrees = np.bincount(self.ends.ravel(), minlength=mrf.node_count)
        self.forms = np.full(len(self.ends), _TABLE, np.int8)
        self.forms[: len(mrf.edges)][mrf.edges.table_starts < 0] = _DISTANCES
        self.forms[mrf.edges.on_matrix] = np.where(mrf.edges.is_turned, _TURNED, _MATRIX)
        is_oblong = np.ptp(self.counts) > 0 and self.counts[self.ends[:, 0]] != self.counts[self.ends[:, 1]]
        if ((dual.from_lower < 0) & (self.is_held[: len(self.ends)] | is_oblong)).any():
            raise ValueError("an edge with a parent or with unlike nodes lacks a message")
        terms = parents.max(initial=0) + max(dual.child_counts.max(initial=0), 2 + math.log2(self.counts.max()))
        self.slack = ROUNDING * (4 + max(terms, self.degrees.max()))
        self.matrices = {_MATRIX: SharedMatrix(mrf.edges.matrix), _TURNED: SharedMatrix(mrf.edges.matrix.T)}
        self.sent_starts = starts_of(sizes)
        self.sent = np.zeros(self.sent_starts[-1])
        starts, minima = np.stack([dual.from_lower, dual.from_higher]), np.zeros(mrf.node_count + len(self.ends))
        self.inputs = Checked(mrf, self.ends, dual.values, starts, self.is_held[: len(self.ends)], self.slack, minima)
        self.earlier = earlier

    @cached_property
    def minima(self) -> Floats:
        """The minimum of each region: nodes, edges, chords, factors, then clusters."""
        dual, receivers = self.dual, self.held.searchsorted(self.dual.children)
        sizes = np.diff(self.sent_starts)[receivers]
        for part in slices(sizes, CHUNK):
            message = dual.values[ranges(dual.child_starts[part], sizes[part])]
            places = ranges(self.sent_starts[receivers[part]], sizes[part])
            np.add.at(self.sent, places, message + self.slack * np.abs(message))
        firsts = np.cumsum([0, len(self.counts), len(self.ends), len(dual.arities)])
        minima = np.zeros(firsts[-1])
        nodes, edges = np.arange(len(self.counts)), self.dual.from_lower >= 0
        if self.earlier and (changes := self.inputs.changes_since(self.earlier)):
            minima[: firsts[2]] = self.earlier.minima
            minima[firsts[1] : firsts[2]][~edges] = 0
            nodes, edges = np.flatnonzero(changes[0]), edges & changes[1]
        parts = self._node_minima(nodes), self._edge_minima(np.flatnonzero(edges)), self._parent_minima()
        for first, found in zip(firsts, parts, strict=False):
            for which, least in found:
                minima[first + which] = least
        return minima

    def _lowered(self, costs: Floats, least: Floats) -> Floats:
        """Return the excess of costs over their minimum, rounded down."""
        excess = costs - least
        excess *= 1 - self.slack
        return excess

    def _less_sent(self, tables: Floats, children: Ints) -> Floats:
        """Subtract from these regions' tables the messages that they sent to their parents."""
        held = np.flatnonzero(self.is_held[children])
        if len(held):
            starts = self.sent_starts[self.held.searchsorted(children[held])]
            tables[..., held] -= _blocks(self.sent, starts, tables.shape[:-1])
        return tables

    def _parent_minima(self) -> Iterator[tuple[Ints, Floats]]:
        dual, factors, held = self.dual, self.mrf.factors, self.held
        node_starts, link_starts = starts_of(dual.arities), starts_of(dual.child_counts)
        scopes = np.full((len(held), max([2, *(len(factor.scope) for factor in factors)])), -1)
        edges = int(np.searchsorted(held, len(self.ends)))
        scopes[:edges, :2] = self.ends[held[:edges]]
        for row, child in enumerate(held[edges:].tolist(), edges):
            scope = factors[child - len(self.ends)].scope
            scopes[row, : len(scope)] = scope
        kinds = np.stack([dual.arities, dual.child_counts, np.arange(len(dual.arities)) < len(factors)], axis=1)
        for (arity, count, is_factor), group in _groups(kinds):
            nodes = dual.nodes[node_starts[group, None] + np.arange(arity)]
            links = link_starts[group, None] + np.arange(count)
            inner = scopes[np.searchsorted(held, dual.children[links])]
            places = np.where(inner < 0, -1, arity)
            for place in range(arity):
                places[inner == nodes[:, place, None, None]] = place
            if (places == arity).any() or (is_factor and nodes.tolist() != [list(factors[at].scope) for at in group]):
                raise ValueError("a message passes between regions that do not contain one another")
            for form, alike in _groups(np.hstack([self.counts[nodes], places.reshape(len(group), -1)])):
                axes = [tuple(place for place in child if place >= 0) for child in places[alike[0]].tolist()]
                yield from self._minima_of_like_parents(form[:arity], axes, group[alike], links[alike], bool(is_factor))

    def _minima_of_like_parents(
        self, shape: list[int], axes: list[tuple[int, ...]], parents: Ints, links: Ints, is_factor: bool
    ) -> Iterator[tuple[Ints, Floats]]:
        """The minima of parents of one shape, whose children lie on the same axes."""
        entries = sum(math.prod(shape[axis] for axis in child) for child in axes)
        for part in slices(np.full(len(parents), max(entries, min(math.prod(shape), 2**14))), 2 * CHUNK):
            terms = []
            for child, starts in zip(axes, self.dual.child_starts[links[part]].T, strict=True):
                message = _blocks(self.dual.values, starts, tuple(shape[axis] for axis in child))
                terms.append((child, message - self.slack * np.abs(message)))
            if is_factor:
                which, mrf = parents[part], self.mrf
                tables = np.stack([mrf.factors[index].table for index in which], axis=-1)
                tables = self._lowered(tables, mrf.least_costs[mrf.node_count + len(mrf.edges) + which])
                terms.append((tuple(range(len(shape))), self._less_sent(tables, len(self.ends) + which)))
            yield parents[part], least_sum(terms, range(len(shape)))

    def sent_to_edges(self, edges: Ints, is_higher: Bools, labels: int) -> Floats:
        """Return the message from one node of each edge, with the labels as the last axis."""
        from_lower = self.dual.from_lower[edges]
        is_left_out = (from_lower < 0) & ~is_higher
        starts = np.where(is_higher | is_left_out, self.dual.from_higher[edges], from_lower)
        sent = sliding_window_view(self.dual.values, labels)[starts]
        for form in np.unique(self.forms[edges[is_left_out]]).tolist():
            is_implied = is_left_out & (self.forms[edges] == form)
            higher = np.ascontiguousarray(sent[is_implied].T)
            higher -= self.slack * np.abs(higher)
            sent[is_implied] = -self._min_sums(edges[is_implied], form, higher).clip(max=_FAR).T
        return sent

    def _node_minima(self, nodes: Ints) -> Iterator[tuple[Ints, Floats]]:
        mrf, is_wanted = self.mrf, np.zeros(len(self.counts), bool)
        is_wanted[nodes] = True
        links = np.flatnonzero(is_wanted[self.ends.ravel()]).astype(np.int32)
        links, firsts = links[np.argsort(self.ends.ravel()[links], kind="stable")], starts_of(self.degrees * is_wanted)
        for (labels, degree), group in _groups(
            np.stack([self.counts[nodes], self.degrees[nodes]], axis=1, dtype=np.int32)
        ):
            for part in slices(np.broadcast_to(labels * (degree + 1), len(group)), CHUNK):
                which = nodes[group[part]]
                edges, is_higher = np.divmod(links[firsts[which] + np.arange(degree)[:, None]], 2)
                sent = self.sent_to_edges(edges, is_higher > 0, labels)
                costs = sliding_window_view(mrf.unary, labels)[mrf.unary_starts[which]]
                left = self._lowered(costs, mrf.least_costs[which, None]) - sent.sum(axis=0)
                left -= self.slack * np.abs(sent, out=sent).sum(axis=0)
                yield which, np.ascontiguousarray(left.T).min(axis=0)

    def _edge_minima(self, with_both: Ints) -> Iterator[tuple[Ints, Floats]]:
        """The minima of these edges, which have both their messages."""
        forms = np.where(self.is_held[with_both], _TABLE, self.forms[with_both])
        kinds = np.column_stack([self.counts.astype(np.int16)[self.ends[with_both]], forms])
        for (rows, columns, form), group in _groups(kinds):
            size = rows * columns if form == _TABLE else rows + columns
            for part in slices(np.broadcast_to(size, len(group)), CHUNK):
                which = with_both[group[part]]
                first = _blocks(self.dual.values, self.dual.from_lower[which], (rows,))
                second = _blocks(self.dual.values, self.dual.from_higher[which], (columns,))
                for message in (first, second):
                    message -= self.slack * np.abs(message)
                if form == _TABLE:
                    tables = self._less_sent(self._edge_tables(which, rows, columns), which)
                    yield which, (tables + first[:, None] + second).min(axis=(0, 1))
                else:
                    yield which, (first + self._min_sums(which, form, second)).min(axis=0)

    def _min_sums(self, which: Ints, form: int, second: Floats) -> Floats:
        """For each label a, the minimum over b of second[b] + the excess at (a, b) of each of these edges."""
        if form == _TABLE:
            return (self._edge_tables(which, len(second), len(second)) + second).min(axis=1)
        edges = self.mrf.edges
        weights, least = edges.weights[which], self.mrf.least_costs[self.mrf.node_count + which]
        if form == _DISTANCES:
            return min_sums_over_distances(second, weights * (1 - self.slack), edges.caps[which].clip(max=len(second)))
        return self.matrices[form].min_sums(second, weights, lambda costs: self._lowered(costs * weights, least))

    def _edge_tables(self, which: Ints, rows: int, columns: int) -> Floats:
        edges, tables = self.mrf.edges, np.zeros((rows, columns, len(which)))
        own = which[which < len(edges)]  # chords come last, and cost nothing
        for (form,), places in _groups(self.forms[own, None]):
            alike = own[places]
            if form == _TABLE:
                tables[..., places] = _blocks(edges.tables, edges.table_starts[alike], (rows, columns))
            elif form == _DISTANCES:
                distances = np.minimum(distance_table(rows, columns, 1, np.inf)[..., None], edges.caps[alike])
                tables[..., places] = edges.weights[alike] * distances
            else:
                tables[..., places] = (
                    edges.weights[alike] * (edges.matrix if form == _MATRIX else edges.matrix.T)[..., None]
                )
        tables[..., : len(own)] = self._lowered(
            tables[..., : len(own)], self.mrf.least_costs[self.mrf.node_count + own]
        )
        return tables


def _blocks(values: Floats, starts: Ints, shape: tuple[int, ...]) -> Floats:
    """Return the tables of one shape that begin at `starts`, stacked along a last axis."""
    return np.ascontiguousarray(sliding_window_view(values, math.prod(shape))[starts].T).reshape(*shape, -1)


def _groups(rows: Ints) -> Iterator[tuple[list[int], Ints]]:
    """Each distinct row, with the ascending indices at which it stands."""
    order = np.lexsort(rows.T).astype(np.int32)
    changes = np.flatnonzero(np.diff(rows[order], axis=0).any(axis=1)) + 1
    for group in np.split(order, changes) if len(rows) else ():
        yield rows[group[0]].tolist(), group

"""The LP relaxation of a *window*: a set of nodes that may move, while all others keep the labels of a labelling x.

The LP has a weight for each label of a node, for each pair of labels of an edge, and for each joint state of a factor
or cluster. Its solution, with x outside, is a feasible point of the whole relaxation. So what it saves against x is a
fact that can be checked by adding up the model's own costs.

A state that the messages make much dearer than the gap can have little weight, and is left out. That keeps the LP
small, and its solution feasible. SciPy's HiGHS solves it.
"""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from lpdg_viz.arrays import Floats, Ints, ranges, starts_of
from lpdg_viz.solver.dual.kernels.folding import read_messages
from lpdg_viz.solver.dual.layout import CYCLE
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables

NO_WEIGHT = 1e-7  # HiGHS's own tolerance
_SCALE = 1000  # what the gap is to HiGHS, so that its tolerances are far below it
_TIE_BREAK = 1e-5  # on that scale, for each changed label: among equal solutions, the nearest to x wins
_HOPELESS = 1e6  # times the gap; a state that is this dear would only cost HiGHS its digits


class TooLargeError(Exception):
    """The LP of a window is past its limit."""


class UnsolvedError(Exception):
    """HiGHS did not solve the LP of a window within its limits."""


class Limits(NamedTuple):
    """Which states enter a window's LP."""

    pairs: int  # of labels, where both nodes have a choice; clusters may have 4 times as many entries
    reach: float = np.inf  # times the gap; a state that the messages make dearer than the cheapest by more is left out
    labels: float = np.inf  # of a node, beside its own; the cheapest are kept
    seconds: float = np.inf


class _Block(NamedTuple):
    """The LP's variables for the states of some nodes."""

    scope: tuple[int, ...]  # ascending
    variables: Ints  # an axis for the kept labels of each node; -1 for a state that is left out


class Window:
    """The solved LP of a window. `gap` is about as much as it can save, and sets the scale."""

    def __init__(self, relaxation: Relaxation, labelling: Ints, nodes: Ints, gap: float, limits: Limits) -> None:
        self._relaxation, self._labelling, self._limits = relaxation, labelling, limits
        regions, self._reach, self._hopeless = relaxation.graph.regions, gap * limits.reach, gap * _HOPELESS
        links = relaxation.graph.incident[ranges(regions["first_link"][nodes], regions["degree"][nodes])]
        self._edges = np.unique(links["edge"]).astype(np.int64)
        self._nodes = np.union1d(nodes, links["neighbour"])  # the window and its border
        self._ends = self._nodes.searchsorted(relaxation.ends[self._edges - relaxation.mrf.node_count])
        self._counts = relaxation.mrf.label_counts[self._nodes]
        self._message_starts = starts_of(self._counts[self._ends].ravel())  # two for each edge
        self._messages = np.empty(self._message_starts[-1])
        read_messages(relaxation.graph, self._edges, self._messages)
        # For each variable: its own cost, what the messages add to that, and a node that it moves, or -1.
        self._costs, self._shifts, self._movers = np.zeros(0), np.zeros(0), np.zeros(0, np.int64)
        self._rows, self._entries = 0, list[tuple[Ints, Ints, float]]()
        self._add_nodes(np.isin(self._nodes, nodes))
        self._add_edges()
        self._add_larger_regions()
        self._weights, self._prices = self._solve(gap)

    @property
    def saving(self) -> float:
        """How much less than x the solution pays."""
        return -float(self._weights @ self._costs)

    @property
    def is_complete(self) -> bool:
        """Whether no state was left out that could have any weight."""
        return self._limits.reach == self._limits.labels == np.inf

    def savings(self) -> dict[int, float]:
        """Divide the saving among the nodes that differ from x. Only sums over connected sets of them have meaning."""
        paid = np.flatnonzero((self._weights > 0) & (self._movers >= 0))
        sums = np.bincount(self._nodes.searchsorted(self._movers[paid]), -self._weights[paid] * self._costs[paid])
        return {int(self._nodes[place]): float(sums[place]) for place in np.unique(self._owners[self._moved_labels()])}

    def fractions(self) -> dict[int, dict[int, float]]:
        """Return the weight of each label, for the nodes that differ from x."""
        found: dict[int, dict[int, float]] = {}
        is_moved = np.isin(self._owners, self._owners[self._moved_labels()])
        for index in np.flatnonzero(is_moved & (self._weights[: len(is_moved)] > 0)):
            node, label = int(self._nodes[self._owners[index]]), int(self._labels[index])
            found.setdefault(node, {})[label] = float(self._weights[index])
        return found

    def pairs(self) -> dict[tuple[int, int], dict[tuple[int, int], float]]:
        """Return the weight of each pair of labels, for the edges between two nodes that differ from x."""
        found: dict[tuple[int, int], dict[tuple[int, int], float]] = {}
        is_moved = np.isin(self._owners[self._pair_sides], self._owners[self._moved_labels()]).all(axis=1)
        weights = self._weights[len(self._labels) :][: len(self._pair_sides)]
        for index in np.flatnonzero(is_moved & (weights > 0)):
            sides = self._pair_sides[index]
            (first, second), (a, b) = self._nodes[self._owners[sides]].tolist(), self._labels[sides].tolist()
            found.setdefault((first, second), {})[a, b] = float(weights[index])
        return found

    def better_messages(self) -> tuple[Ints, Ints, Ints, Floats]:
        """Return the LP's dual solution, as changes of messages: for each its edge, its side, its label and its size.

        They would be optimal if no state had been left out, and the window had no factor or cluster.
        """
        sizes = np.diff(self._starts)[self._ends.ravel()]
        sides, prices = np.repeat(np.arange(len(sizes)), sizes), self._prices[len(self._nodes) :][: sizes.sum()]
        # A constant on a side changes nothing in the LP, but would favour its labels over those left out.
        changes = (np.bincount(sides, prices) / sizes)[sides] - prices
        labels = self._labels[ranges(self._starts[self._ends.ravel()], sizes)]
        return self._edges[sides // 2], sides % 2, labels, changes

    def _moved_labels(self) -> Ints:
        return np.flatnonzero(((self._weights > 0) & (self._movers >= 0))[: len(self._labels)])

    def _add_variables(self, costs: Floats, shifts: Floats, movers: Ints) -> Ints:
        first = len(self._costs)
        self._costs, self._shifts = np.append(self._costs, costs), np.append(self._shifts, shifts)
        self._movers = np.append(self._movers, movers)
        return np.arange(first, len(self._costs))

    def _add_nodes(self, is_inside: np.ndarray) -> None:
        """Choose each node's labels by its belief. Their weights sum to 1."""
        relaxation, counts, starts = self._relaxation, self._counts, starts_of(self._counts)
        owners, labels = np.repeat(np.arange(len(counts)), counts), ranges(0 * counts, counts)
        places = ranges(relaxation.mrf.unary_starts[self._nodes], counts)
        costs, kept = relaxation.mrf.unary[places], relaxation.nodes["kept"][self._nodes]
        sent = np.bincount(ranges(starts[self._ends.ravel()], counts[self._ends.ravel()]), self._messages, len(costs))
        tables = relaxation.costs.values[places] - sent
        beliefs = (tables - np.minimum.reduceat(tables, starts[:-1])[owners]) / kept[owners]
        own = starts[:-1] + self._labelling[self._nodes]
        costs, sent = costs - costs[own][owners], sent - sent[own][owners]
        is_kept = is_inside[owners] & (beliefs <= self._reach) & (costs - sent <= self._hopeless)
        ranks = np.empty_like(labels)
        ranks[np.lexsort((beliefs, owners))] = labels
        is_kept &= ranks < self._limits.labels
        is_kept[own] = True
        sizes = np.bincount(owners[is_kept])[self._ends]
        if sizes[sizes.min(axis=1) > 1].prod(axis=1).sum() > self._limits.pairs:
            raise TooLargeError
        self._owners, self._labels = owners[is_kept], labels[is_kept]
        self._starts, nodes = starts_of(np.bincount(self._owners)), self._nodes[self._owners]
        movers = np.where(self._labels != self._labelling[nodes], nodes, -1)
        self._entries.append((self._owners, self._add_variables(costs[is_kept], -sent[is_kept], movers), 1))
        self._rows = len(counts)

    def _add_edges(self) -> None:
        """Choose each edge's pairs of labels. Those with a label at one end weigh as much as that label."""
        relaxation, sizes = self._relaxation, np.diff(self._starts)[self._ends]
        edges = np.repeat(np.arange(len(sizes)), sizes.prod(axis=1))
        places = np.stack(np.divmod(ranges(0 * sizes[:, 0], sizes.prod(axis=1)), sizes[edges, 1]), axis=1)
        sides = self._starts[self._ends[edges]] + places
        labels, regions = self._labels[sides], self._edges[edges]
        sent = self._messages[self._message_starts[:-1].reshape(-1, 2)[edges] + labels].sum(axis=1)
        costs, rows = np.zeros(len(edges)), regions - relaxation.mrf.node_count
        is_model = rows < len(relaxation.mrf.edges)  # the others are chords
        first, second = labels[is_model].T
        costs[is_model] = relaxation.mrf.edges.taken(rows[is_model]).costs_at(
            first, second, relaxation.mrf.label_counts
        )
        tables, columns = (relaxation.graph.regions[name][regions] for name in ("table", "columns"))
        stored = relaxation.graph.pool[np.where(tables >= 0, tables + labels[:, 0] * columns + labels[:, 1], 0)]
        reparameterised, movers = np.where(tables >= 0, stored, costs) + sent, self._movers[sides].max(axis=1)
        least = np.minimum.reduceat(reparameterised, starts_of(sizes.prod(axis=1))[:-1])
        costs, sent = costs - costs[movers < 0][edges], sent - sent[movers < 0][edges]
        is_kept = (reparameterised - least[edges] <= self._reach) & (costs + sent <= self._hopeless)
        is_kept |= movers < 0
        variables = self._add_variables(costs[is_kept], sent[is_kept], movers[is_kept])
        self._pair_sides, self._pair_starts = sides[is_kept], starts_of(sizes.prod(axis=1))
        self._pair_variables = np.full(len(edges), -1)
        self._pair_variables[is_kept] = variables
        firsts = self._rows + starts_of(sizes.ravel())
        rows = (firsts[:-1].reshape(-1, 2)[edges] + places)[is_kept]
        self._entries += [(rows[:, 0], variables, 1), (rows[:, 1], variables, 1)]
        self._entries.append(
            (np.arange(firsts[0], firsts[-1]), ranges(self._starts[self._ends.ravel()], sizes.ravel()), -1)
        )
        self._rows = int(firsts[-1])

    def _add_larger_regions(self) -> None:
        """Add what the factors and clusters demand of the nodes that have a choice."""
        relaxation, tables, larger = self._relaxation, Tables(self._relaxation), self._relaxation.larger_regions
        self._choices = {
            int(node): np.arange(*self._starts[place : place + 2])
            for place, node in enumerate(self._nodes if len(larger) else ())
            if self._starts[place + 1] - self._starts[place] > 1
        }
        records, factors, self._entry_count = relaxation.graph.regions[larger], dict[int, _Block](), 0
        has_choice = np.isin(relaxation.graph.members[ranges(records["start"], records["arity"])], list(self._choices))
        free = np.bincount(np.repeat(np.arange(len(larger)), records["arity"]), has_choice, len(larger))
        # Weights on a path or a pair always fit together, so such a part of a cluster demands nothing.
        needed = np.where(records["cost"] >= 0, 1, np.where(records["kind"] == CYCLE, records["arity"], 3))
        for region in larger[free >= needed].tolist():
            record, nodes = relaxation.graph.regions[region], tables.nodes(region)
            children = [factors.get(child) or self._block_on(tables.nodes(child)) for child in tables.children(region)]
            scope = tuple(sorted(node for node in nodes if node in self._choices))
            if record["kind"] == CYCLE:
                self._add_cycle(nodes, children)
            elif record["cost"] < 0:
                self._add_joint(scope, children)
            else:
                factors[region] = self._add_factor(nodes, scope, tables.original(region), children)

    def _block_on(self, nodes: Sequence[int]) -> _Block:
        """Return the variables of those of one or two nodes that have a choice."""
        scope = tuple(node for node in nodes if node in self._choices)
        if len(scope) < 2:
            return _Block(scope, self._choices[scope[0]] if scope else np.zeros((), np.int64))
        edge = self._edges.searchsorted(Tables(self._relaxation).edge_between(*scope) or 0)
        variables = self._pair_variables[self._pair_starts[edge] : self._pair_starts[edge + 1]]
        return _Block(scope, variables.reshape(len(self._choices[scope[0]]), -1))

    def _add_factor(self, nodes: list[int], scope: tuple[int, ...], table: Floats, children: list[_Block]) -> _Block:
        kept = [self._labels[self._choices[node]] if node in scope else self._labelling[[node]] for node in nodes]
        costs = (table[np.ix_(*kept)] - table[tuple(self._labelling[nodes])]).squeeze()
        return self._add_joint(scope, children, costs)

    def _add_cycle(self, ring: list[int], edges: list[_Block]) -> None:
        """Cut a cycle into triangles that share its first node. Weights that fit on each then fit on the cycle."""
        sides = {block.scope: block for block in edges}
        for corners in itertools.pairwise(ring[1:]):
            scope = tuple(sorted((ring[0], *corners)))
            for pair in itertools.combinations(scope, 2):
                sides[pair] = sides.get(pair) or self._add_joint(pair, [])
            self._add_joint(scope, [sides[pair] for pair in itertools.combinations(scope, 2)])

    def _add_joint(self, scope: tuple[int, ...], children: list[_Block], costs: Floats | None = None) -> _Block:
        """Add a weight for each joint state of these nodes, and make their sums equal the children's weights."""
        shape = [len(self._choices[node]) for node in scope]
        children = [child for child in children if child.scope]
        self._entry_count += math.prod(shape) * len(children)
        if self._entry_count > 4 * self._limits.pairs:
            raise TooLargeError
        places = dict(zip(scope, np.indices(shape).reshape(len(shape), -1), strict=True))
        states = [
            np.ravel_multi_index([places[node] for node in child.scope], child.variables.shape) for child in children
        ]
        costs = np.zeros(math.prod(shape)) if costs is None else costs.ravel()
        is_kept = costs <= self._hopeless
        for child, state in zip(children, states, strict=True):
            is_kept &= child.variables.ravel()[state] >= 0
        movers = np.max([self._movers[self._choices[node][places[node][is_kept]]] for node in scope], axis=0)
        variables = np.full(len(costs), -1)
        variables[is_kept] = self._add_variables(costs[is_kept], np.zeros(len(movers)), movers)
        for child, state in zip(children, states, strict=True):
            held = np.flatnonzero(child.variables.ravel() >= 0)
            self._entries.append((self._rows + state[is_kept], variables[is_kept], 1))
            self._entries.append((self._rows + held, child.variables.ravel()[held], -1))
            self._rows += child.variables.size
        return _Block(scope, variables.reshape(shape))

    def _solve(self, gap: float) -> tuple[Floats, Floats]:
        """Return the weights, and the dual value of each constraint.

        The messages change no feasible point's cost, but with them the simplex method starts next to the optimum.
        """
        rows, columns = (np.concatenate([entry[part] for entry in self._entries]) for part in (0, 1))
        values = np.concatenate([np.full(len(some), value, float) for some, _, value in self._entries])
        matrix = scipy.sparse.csc_array((values, (rows, columns)), shape=(self._rows, len(self._costs)))
        objective = (self._costs + self._shifts) * (_SCALE / gap)
        for starts, first in ((self._starts, 0), (self._edge_starts(), len(self._labels))):
            part = objective[first:][: starts[-1]]
            part -= np.repeat(np.minimum.reduceat(part, starts[:-1]), np.diff(starts))
        objective[: len(self._labels)] += _TIE_BREAK * (self._movers[: len(self._labels)] >= 0)
        totals = np.arange(self._rows) < len(self._nodes)
        options = {"maxiter": 2 * self._limits.pairs, "time_limit": self._limits.seconds}
        answer = scipy.optimize.linprog(objective, A_eq=matrix, b_eq=totals, method="highs-ds", options=options)
        if not answer.success:
            raise UnsolvedError
        return np.where(answer.x > NO_WEIGHT, answer.x, 0.0), answer.eqlin.marginals * (gap / _SCALE)

    def _edge_starts(self) -> Ints:
        """Return where each edge's variables begin, among those of all edges."""
        return np.append(0, np.cumsum(self._pair_variables >= 0))[self._pair_starts]

"""The core starts from the nodes that hold the gap, and grows where its solution disagrees with the outside.

`certificate/core.py` states the bound that it proves.
"""

import math
from collections.abc import Iterator

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, exact_sum, ranges, starts_of
from lpdg_viz.slices import breathe
from lpdg_viz.solver.core.buckets import Table, min_fill, minimise
from lpdg_viz.solver.dual.candidates import scopes_of
from lpdg_viz.solver.dual.gaps import region_gaps, shares_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.primal.incumbent import Incumbent

# Operations to solve and to check: for each entry of the elimination, and for each region that touches the core.
_PER_ENTRY, _PER_REGION = 12, 150_000
_MOST_REGIONS = 40_000
_NEARLY = 2  # the whole model is preferred to a core that is not this many times cheaper
_NO_NODES = np.zeros(0, np.int64)


class Core:
    def __init__(self) -> None:
        self.order: Ints = _NO_NODES  # of the nodes that were solved last
        self.planned: Ints = _NO_NODES  # and of those that will be solved next
        self.is_closed = False  # whether the last solution left no gap, as far as the solver can tell
        self.spent = 0.0  # operations
        self._price = 0.0  # of the plan
        self._whole: Ints = _NO_NODES  # the cheapest order so far for the whole model
        self._whole_price, self._tries = np.inf, 0

    def notes(self) -> Noted:
        return {f"core_{name.lstrip('_')}": value for name, value in vars(self).items()}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        orders = [notes.array(f"core_{name}", np.int64) for name in ("order", "planned", "whole")]
        for order in orders:
            is_inside = np.isin(np.arange(relaxation.mrf.node_count), order)
            require(is_inside.sum() == len(order) and _touching(relaxation, is_inside) < np.inf, "core")
        require(len(orders[2]) in (0, relaxation.mrf.node_count), "core")
        self.order, self.planned, self._whole = orders
        self.is_closed, self._tries = bool(notes.count("core_is_closed")), notes.count("core_tries")
        self.spent, self._price, self._whole_price = (
            notes.number(f"core_{name}") for name in ("spent", "price", "whole_price")
        )

    def plan_whole(self, relaxation: Relaxation, budget: float, tries: int = 1) -> bool:
        """Whether the whole model can be eliminated within a number of operations. Each call tries new orders."""
        everything = np.ones(relaxation.mrf.node_count, bool)
        for _ in range(tries):
            if self._whole_price > min(budget, 2 * _touching(relaxation, everything)):
                order, price = self._ordered(relaxation, everything, budget, self._tries)
                self._tries += _touching(relaxation, everything) < budget
                if price < self._whole_price:
                    self._whole, self._whole_price = order, price
        return self._take(self._whole, self._whole_price, budget)

    def plan_around(self, relaxation: Relaxation, labelling: Ints, target: float, budget: float, grow: bool) -> bool:
        """Whether it can be done for a core that leaves less than `target` of the labelling's gap outside."""
        is_core = np.isin(np.arange(len(labelling)), self.order if grow else _NO_NODES)
        gaps = _gaps_outside(relaxation, labelling, _held(relaxation, is_core)[1])
        ascending = np.sort(gaps[gaps > 0])
        negligible = ascending[np.cumsum(ascending) < target / 4].max(initial=0)
        added = (shares_of(relaxation, gaps, np.nextafter(negligible, 0)) > 0) & ~is_core
        self.spent += 100 * relaxation.region_count
        if not added.any():
            return False
        order, price = self._ordered(relaxation, is_core | added, budget, 0)
        is_nearly_whole = self._whole_price <= min(budget, _NEARLY * price)
        return self._take(*((self._whole, self._whole_price) if is_nearly_whole else (order, price)), budget)

    def _take(self, order: Ints, price: float, budget: float) -> bool:
        if is_affordable := price <= budget and price < np.inf:
            self.planned, self._price = order, price
        return is_affordable

    def _ordered(self, relaxation: Relaxation, is_core: Bools, budget: float, seed: int) -> tuple[Ints, float]:
        price, nodes = _touching(relaxation, is_core), np.flatnonzero(is_core)
        if not price < budget:
            return nodes, np.inf
        pairs = nodes.searchsorted(relaxation.ends[is_core[relaxation.ends].all(axis=1)])
        order = min_fill([len(_domain(relaxation, node, 0)) for node in nodes.tolist()], pairs.tolist(), seed)
        self.spent += order.operations
        return nodes[order.variables], price + _PER_ENTRY * order.entries

    def solve(self, relaxation: Relaxation, best: Incumbent, target: float) -> Ints:
        """The best labelling with the planned core at its optimum. What helps is kept."""
        mrf, order, labelling = relaxation.mrf, self.planned, best.labelling.copy()
        best.forget_gaps()
        is_core = np.isin(np.arange(len(labelling)), order)
        is_touched, is_inside = _held(relaxation, is_core)
        is_touched[relaxation.clusters] = False
        gap = exact_sum(_gaps_outside(relaxation, labelling, is_touched | is_inside))
        # The present label comes first, so that it wins a tie.
        domains = {node: _domain(relaxation, node, labelling[node]) for node in order.tolist()}
        tables = []
        for nodes, table in _tables(relaxation, is_touched, is_inside):
            paid = table[tuple(labelling[nodes])]
            tables.append(_restricted(nodes, table - paid if paid < np.inf else table, domains))
        least, choices = minimise(tables, order.tolist())
        solution = labelling.copy()
        solution[order] = [domains[node][choice] for node, choice in choices.items()]
        bound, is_whole = best.energy - gap + least, len(order) == mrf.node_count
        if is_whole and least < 0:  # however little, beside the rounding of the kernels' sums
            best.adopt(relaxation, solution)
        best.merge(relaxation, solution)
        best.rescore(relaxation)
        self.order, self.spent = order, self.spent + self._price
        self.is_closed = is_whole or best.energy - bound <= target or bound > relaxation.costs.ceiling
        return solution


def _gaps_outside(relaxation: Relaxation, labelling: Ints, is_left_out: Bools) -> Floats:
    gaps = region_gaps(relaxation, labelling)
    gaps[is_left_out] = 0
    return gaps


def _held(relaxation: Relaxation, is_core: Bools) -> tuple[Bools, Bools]:
    """For each region: whether it has a node in the core, and whether it has no other."""
    some, every = np.zeros((2, relaxation.region_count), bool)
    some[: len(is_core)] = every[: len(is_core)] = is_core
    first, second = is_core[relaxation.ends.T]
    edges = slice(len(is_core), len(is_core) + len(first))
    some[edges], every[edges] = first | second, first & second
    if len(larger := relaxation.larger_regions):
        scopes = scopes_of(relaxation.graph.regions[larger], relaxation.graph.members)
        some[larger] = np.logical_or.reduceat(is_core[scopes.nodes], scopes.starts[:-1])
        every[larger] = np.logical_and.reduceat(is_core[scopes.nodes], scopes.starts[:-1])
    return some, every


def _touching(relaxation: Relaxation, is_core: Bools) -> float:
    """The operations to write out the tables that touch a core; infinite if they are too many."""
    is_touched = _held(relaxation, is_core)[0]
    is_touched[relaxation.clusters] = False
    count, entries = int(is_touched.sum()), int(relaxation.graph.regions["size"][: len(is_touched)][is_touched].sum())
    return _PER_REGION * count + 4 * _PER_ENTRY * entries if count <= _MOST_REGIONS and entries <= 2**26 else math.inf


def _tables(relaxation: Relaxation, is_touched: Bools, is_inside: Bools) -> Iterator[tuple[list[int], Floats]]:
    """The model's own where all is inside; else the reparameterised ones, with what clusters inside took from them."""
    tables, graph, is_whole = Tables(relaxation), relaxation.graph, is_inside[: relaxation.mrf.node_count].all()
    inner = graph.regions[relaxation.clusters[is_inside[relaxation.clusters] & ~is_whole]]
    children = graph.members[ranges(inner["start"] + inner["arity"], inner["children"])]
    sizes = graph.regions["size"]
    starts = starts_of(sizes[touched := np.flatnonzero(is_touched)])
    messages = graph.pool[ranges(inner["messages"], inner["message_size"])]
    taken = np.bincount(ranges(starts[touched.searchsorted(children)], sizes[children]), messages, starts[-1])
    for count, region in enumerate(touched.tolist()):
        table = tables.original(region) if is_whole else tables.reparameterised(region)
        yield tables.nodes(region), table + taken[starts[count] :][: table.size].reshape(table.shape)
        if count % 1024 == 0:
            breathe()


def _domain(relaxation: Relaxation, node: int, first: int) -> list[int]:
    mrf = relaxation.mrf
    costs = mrf.unary[mrf.unary_starts[node] : mrf.unary_starts[node + 1]].tolist()
    return sorted((label for label, cost in enumerate(costs) if cost < np.inf), key=lambda label: label != first) or [0]


def _restricted(nodes: list[int], table: Floats, domains: dict[int, list[int]]) -> Table:
    """To the allowed labels of the core's nodes that have a choice, with all others at their best."""
    for axis, node in enumerate(nodes):
        table = table.take(domains[node], axis) if node in domains else table
    gone = tuple(axis for axis, node in enumerate(nodes) if len(domains.get(node, ())) < 2)
    return [node for axis, node in enumerate(nodes) if axis not in gone], table.min(gone)

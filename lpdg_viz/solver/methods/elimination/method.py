"""The core starts from the nodes that hold the gap, and grows where its solution disagrees with the outside."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Bools, Ints, exact_sum
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.dual.gaps import shares_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.methods.elimination import core
from lpdg_viz.solver.methods.elimination.buckets import min_fill, minimise
from lpdg_viz.solver.methods.interface import Method, Offer, Outcome
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.snapshot import checked, labelling, require
from lpdg_viz.solver.state import State

_NO_NODES = np.zeros(0, np.int64)


def _checked_order(relaxation: Relaxation, order: Ints) -> Ints:
    require(np.isin(np.arange(relaxation.mrf.node_count), order).sum() == len(order), "the core")
    return order.astype(np.int64)


@dataclass
class Elimination(Method):
    """Exact minimisation over a core of nodes. Each core is given by the order in which its nodes are eliminated."""

    solved: Ints = checked(_checked_order, _NO_NODES)  # the latest core
    solution: Ints | None = checked(labelling, None)  # the labelling that it gave, while the core may grow
    closed_at: int = -1  # the step after which it left no gap, as far as the solver can tell
    planned: Ints = checked(_checked_order, _NO_NODES)
    planned_price: float = 0.0  # operations
    whole: Ints = checked(_checked_order, _NO_NODES)  # the cheapest order so far for the whole model
    whole_price: float = np.inf
    orders_tried: int = 0
    next_try: float = 0.0  # the others' work at which planning is worth its cost again
    tried_gap: float = np.inf  # the gap when it last planned

    @staticmethod
    def is_allowed(options: Options) -> bool:
        is_wanted = options.elimination == "eager" or (options.is_automatic and options.elimination == "auto")
        return is_wanted and options.relaxation in ("auto", "local")

    @staticmethod
    def is_asked_for(options: Options) -> bool:
        return options.elimination == "eager"

    def plan(self, state: State, offer: Offer) -> bool:
        if offer.has_turn:
            return self._plan_again(state, offer.budget)
        is_settled = state.settled_at == state.progress.step  # otherwise the messages do not say where the core is
        if (state.progress.phase == "relax" and not is_settled) or (
            offer.work < self.next_try and not offer.is_last_resort
        ):
            return False
        gap, self.next_try = state.energy - state.lower_bound, tuning.REPLANNING * offer.work
        has_hardly_moved, self.tried_gap = gap >= tuning.HARDLY_MOVED * self.tried_gap, gap
        # Eliminating the whole model is sure to end the run, so it may cost more.
        budget = max(offer.budget, offer.work - 4 * self.spent) if has_hardly_moved else offer.budget
        is_planned = self._plan_whole(state.relaxation, budget)
        if is_settled and (self.is_asked_for(state.options) or not is_planned):
            is_planned |= self._plan_around(state, state.labelling, _NO_NODES, offer.budget)
        return is_planned

    def step(self, state: State) -> Outcome:
        """Put the planned core at its optimum, and keep what helps."""
        relaxation, best, order = state.relaxation, state.best, self.planned
        state.note_pairwise_bound()
        best.offer(relaxation, state.decodings.take())
        best.forget_gaps()
        before, is_whole = best.labelling.copy(), len(order) == relaxation.mrf.node_count
        solution, change, gap_outside = _solve(relaxation, before, order)
        bound = best.energy - gap_outside + change
        if is_whole and change < 0:  # however little, beside the rounding of the kernels' sums
            best.adopt(relaxation, solution)
        best.merge(relaxation, solution)
        best.rescore(relaxation)
        self.solved, self.solution, self.spent = order, solution, self.spent + self.planned_price
        if not (is_whole or best.energy - bound <= state.target or bound > relaxation.costs.ceiling):
            return "paused"
        self.closed_at = state.progress.step
        if is_whole and np.array_equal(before, best.labelling):
            self.solution = None
            return "finished"
        return "closed"

    def reopen(self, state: State) -> None:
        self.next_try = 0.0

    def proofs(self, state: State) -> Proofs:
        return Proofs(core=self.solved if self.closed_at == state.progress.step else None)

    def adopt(self, state: State, proofs: Proofs) -> None:
        if proofs.core is not None:
            self.solved, self.closed_at = _checked_order(state.relaxation, proofs.core), state.progress.step

    def solved_nodes(self) -> Ints:
        return np.sort(self.solved)

    def _plan_again(self, state: State, budget: float) -> bool:
        """Grow a core that proved nothing. The whole model is solved again instead, since that rounds less."""
        if self.solution is None or len(self.solved) == len(self.solution):
            return self.solution is not None
        self.closed_at = -1
        state.fit_precision()
        return self._plan_around(state, self.solution, self.solved, budget)

    def _plan_whole(self, relaxation: Relaxation, budget: float) -> bool:
        """Plan to eliminate the whole model, if the budget allows. Each call tries a new order."""
        everything = np.ones(relaxation.mrf.node_count, bool)
        least = core.price_of_tables(relaxation, everything)
        if least < budget and self.whole_price > min(budget, 2 * least):
            order, price = self._ordered(relaxation, everything, budget, self.orders_tried)
            self.orders_tried += 1
            if price < self.whole_price:
                self.whole, self.whole_price = order, price
        return self._take(self.whole, self.whole_price, budget)

    def _plan_around(self, state: State, labelling: Ints, nodes: Ints, budget: float) -> bool:
        """Plan a core with these nodes and more, so that next to none of the labelling's gap stays outside."""
        relaxation, is_core = state.relaxation, np.isin(np.arange(len(labelling)), nodes)
        gaps = core.gaps_outside(relaxation, labelling, core.regions_in(relaxation, is_core)[1])
        ascending = np.sort(gaps[gaps > 0])
        negligible = ascending[np.cumsum(ascending) < state.target / 4].max(initial=0)
        added = (shares_of(relaxation, gaps, np.nextafter(negligible, 0)) > 0) & ~is_core
        self.spent += 100 * relaxation.region_count
        return bool(added.any()) and self._take(*self._ordered(relaxation, is_core | added, budget, 0), budget)

    def _take(self, order: Ints, price: float, budget: float) -> bool:
        if is_affordable := price <= budget and price < np.inf:
            self.planned, self.planned_price = order, price
        return is_affordable

    def _ordered(self, relaxation: Relaxation, is_core: Bools, budget: float, seed: int) -> tuple[Ints, float]:
        """Return an order for a core's nodes, and the operations that solving it would take."""
        price, nodes = core.price_of_tables(relaxation, is_core), np.flatnonzero(is_core)
        if not price < budget:
            return nodes, np.inf
        pairs = nodes.searchsorted(relaxation.ends[is_core[relaxation.ends].all(axis=1)])
        order = min_fill([len(core.domain_of(relaxation, node, 0)) for node in nodes.tolist()], pairs.tolist(), seed)
        self.spent += order.operations
        return nodes[order.variables], price + core.PER_ENTRY * order.entries


def _solve(relaxation: Relaxation, labelling: Ints, order: Ints) -> tuple[Ints, float, float]:
    """Return the labelling with the core at its optimum, the change in the core's costs, and the gap outside it."""
    is_touched, is_inside = core.regions_in(relaxation, np.isin(np.arange(len(labelling)), order))
    is_touched[relaxation.clusters] = False
    # The present label comes first, so that it wins a tie.
    domains, tables = {node: core.domain_of(relaxation, node, labelling[node]) for node in order.tolist()}, []
    for nodes, table in core.tables_of(relaxation, is_touched, is_inside):
        paid = table[tuple(labelling[nodes])]
        tables.append(core.restricted(nodes, table - paid if paid < np.inf else table, domains))
    change, choices = minimise(tables, order.tolist())
    solution = labelling.copy()
    solution[order] = [domains[node][choice] for node, choice in choices.items()]
    return solution, change, exact_sum(core.gaps_outside(relaxation, labelling, is_touched | is_inside))

"""The loop of Algorithm 1 on the semidefinite relaxation, with inequalities in place of clusters."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.frame import Phase
from lpdg_viz.solver.methods.interface import Method, Offer, Outcome
from lpdg_viz.solver.methods.semidefinite.branching import Branching
from lpdg_viz.solver.methods.semidefinite.spins import spins_of
from lpdg_viz.solver.methods.semidefinite.vectors import Vectors, first_step_cost
from lpdg_viz.solver.methods.semidefinite.view import VectorView
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.state import State


@dataclass
class Semidefinite(Method):
    """A unit vector in place of each binary variable."""

    next_phase: Phase = "relax"
    vectors: Vectors | None = None  # set up by the first step
    is_refused: bool = False  # the model has no such form
    recent_bounds: list[float] = field(default_factory=list)
    branching: Branching = field(default_factory=Branching)

    uses_inequalities: ClassVar[bool] = True

    @staticmethod
    def is_allowed(options: Options) -> bool:
        return options.relaxation == "semidefinite" or (options.is_automatic and options.relaxation == "auto")

    @staticmethod
    def is_asked_for(options: Options) -> bool:
        return options.relaxation == "semidefinite"

    @staticmethod
    def check_model(mrf: MRF) -> None:
        spins_of(mrf)

    def plan(self, state: State, offer: Offer) -> bool:
        """A turn lasts while any budget is left. A later turn waits until it can double the work so far."""
        if self.vectors:
            return offer.budget > (0 if offer.has_turn else self.spent)
        mrf, loose = state.relaxation.mrf, state.best.loose
        try:
            price = np.inf if self.is_refused else first_step_cost(spins_of(mrf))
        except InputError:
            price, self.is_refused = np.inf, True
        is_wide = loose is not None and loose.sum() > min(tuning.MANY_LOOSE, mrf.node_count / 2)
        is_promising = is_wide and 2 * len(mrf.edges) > tuning.VERY_DENSE * mrf.node_count
        return price < offer.budget * (tuning.DENSE_HURRY if is_promising else 1)

    def step(self, state: State) -> Outcome:
        vectors = self.vectors = self.vectors or Vectors(spins_of(state.relaxation.mrf), state.options.seed)
        outcome: Outcome = "working"
        match self.next_phase:
            case "score":
                vectors.choose()
                self.next_phase = "add"
            case "add":
                state.begin_round()
                vectors.add_chosen(state.progress.step)
                self.next_phase = "tighten"
            case _:
                _descend(state, vectors)
                outcome = self._judge(state, vectors)
                if self.branching.attempt(state, vectors, is_last_chance=outcome == "stalled"):
                    outcome = "closed"
        self.spent = vectors.spent + self.branching.spent
        return outcome

    def reopen(self, state: State) -> None:
        self.recent_bounds = []

    def lower_bound(self) -> float:
        return self.vectors.lower_bound if self.vectors else -np.inf

    def proofs(self, state: State) -> Proofs:
        is_branched = self.branching.closed_at == state.progress.step
        return Proofs(None, self.vectors.proof if self.vectors else None, is_branched or None)

    def adopt(self, state: State, proofs: Proofs) -> None:
        if proofs.squares is not None:
            self.vectors = Vectors(spins_of(state.relaxation.mrf), state.options.seed)
            self.vectors.adopt(proofs.squares, state.labelling)
            self.branching.closed_at = state.progress.step if proofs.is_branched else -1

    def resume(self, state: State) -> None:
        if self.vectors:
            self.vectors.resume()

    def view(self, state: State) -> VectorView | None:
        return VectorView(self.vectors, state.relaxation.mrf, state.relaxation.ends) if self.vectors else None

    def nbytes(self) -> int:
        if not (vectors := self.vectors):
            return 0
        return sum(part.nbytes for part in (vectors.rows, vectors.squares.factor, *vars(vectors.held).values()))

    def _judge(self, state: State, vectors: Vectors) -> Outcome:
        """The first relaxation is solved roughly if inequalities will follow, and closely if not."""
        options, gap = state.options, state.energy - vectors.lower_bound
        most_steps, closeness = tuning.ROUGHLY_RELAXED if options.tighten else tuning.CLOSELY_RELAXED
        is_near = vectors.spins.unit * (vectors.value - vectors.bound) <= closeness * gap
        is_relaxed = self.next_phase == "tighten" or is_near or vectors.steps >= min(options.first_sweeps, most_steps)
        self.next_phase = "score" if is_relaxed and options.tighten else "relax"
        if not options.tighten:
            return "relaxed" if is_relaxed else "working"
        bounds = self.recent_bounds = [*self.recent_bounds[-tuning.PATIENCE :], vectors.lower_bound]
        has_stalled = len(bounds) > tuning.PATIENCE and bounds[-1] - bounds[0] <= tuning.LEAST_CLOSED * gap
        return "stalled" if has_stalled else "paused"


def _descend(state: State, vectors: Vectors) -> None:
    """Move the vectors, and improve the best labelling with those that they suggest."""
    relaxation, best, before = state.relaxation, state.best, vectors.spent
    best.offer(relaxation, state.decodings.take())
    vectors.descend(best.labelling)
    state.progress.sweeps += 1
    if state.options.decoder == "independent":
        best.offer(relaxation, vectors.decoded())
    else:
        nodes = np.arange(relaxation.mrf.node_count)
        best.polish(relaxation, vectors.decoded(), nodes)
        best.rescore(relaxation)
        best.forget_gaps()
        state.search_labellings(nodes, 2 * tuning.SIDE_SHARE * (vectors.spent - before))
    state.fit_precision()

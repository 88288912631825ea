"""A trivial method: try every labelling of a tiny model. `test_extensions.py` copies it into `solver/methods/`."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.methods.interface import Method, Offer, Outcome
from lpdg_viz.solver.state import State


@dataclass
class Enumeration(Method):
    is_done: bool = False

    @staticmethod
    def is_asked_for(options) -> bool:
        return True  # for the test only: it lifts the budget, which a tiny model would never earn

    def plan(self, state: State, offer: Offer) -> bool:
        return math.prod(state.relaxation.mrf.label_counts.tolist()) <= min(1000, offer.budget)

    def step(self, state: State) -> Outcome:
        mrf = state.relaxation.mrf
        best = min(itertools.product(*map(range, mrf.label_counts)), key=mrf.energy)
        state.best.offer(state.relaxation, np.array(best))
        self.is_done, self.spent = True, self.spent + math.prod(mrf.label_counts.tolist())
        return "finished"

    def proofs(self, state: State) -> Proofs:
        """The check repeats the search, by eliminating every node."""
        return Proofs(core=np.arange(state.relaxation.mrf.node_count) if self.is_done else None)

"""When to try branch and bound on the sum of squares. `certificate/branching.py` has the search itself."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate.branching import search
from lpdg_viz.solver.methods.semidefinite.vectors import Vectors
from lpdg_viz.solver.state import State

_PER_NODE, _PER_ENTRY = 300_000, 20  # operations


@dataclass
class Branching:
    """A search is given up once it has spent a share of the vectors' work. The smaller the gap, the less it needs."""

    spent: float = 0.0  # operations
    tried_gap: float = np.inf
    closed_at: int = -1  # the step at which a search came to its end

    def attempt(self, state: State, vectors: Vectors, is_last_chance: bool) -> bool:
        """Search if that is due, and return whether the best labelling is then known to be optimal."""
        options, spins, gap = state.options, vectors.spins, state.energy - vectors.lower_bound
        if not (options.is_automatic and options.relaxation == options.elimination == "auto") or gap <= state.target:
            return False
        fixed = spins.count * (_PER_NODE + spins.band**2 / 10)
        credit = tuning.BRANCHING_SHARE * vectors.spent * (4 if is_last_chance else 1) - self.spent
        if credit < 2 * fixed or not (is_last_chance or gap < tuning.HARDLY_MOVED * self.tried_gap):
            return False
        mrf, best = state.relaxation.mrf, state.best
        found = search(mrf, vectors.proof, mrf.costs(best.labelling), options.round_bound, credit / _PER_ENTRY)
        self.spent, self.tried_gap = self.spent + fixed + _PER_ENTRY * found.entries, gap
        if found.rise == -np.inf:
            return False
        best.offer(state.relaxation, found.labelling)
        self.closed_at = state.progress.step
        state.progress.note_use_of("branch and bound")
        return True

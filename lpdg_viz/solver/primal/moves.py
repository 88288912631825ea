"""Large moves: changing whole regions of the best labelling at once, each by one minimum cut (`cuts.py`).

A move offers some nodes a new label each, and takes the best subset of the offers. *Fusion* offers the labelling that
the relaxation suggests (Lempitsky and others 2010), and *expansion* one label to all (Boykov, Veksler and Zabih 2001).
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.cuts import Cutter, dearest_useful
from lpdg_viz.solver.primal.decoding import decode_independently
from lpdg_viz.solver.primal.kernels.decode import decode_sequentially


@dataclass
class Account:
    """The work that one kind of move may still spend, and how its moves have fared."""

    credit: float = 0.0  # operations
    moves: int = 0
    failures: int = 0  # in a row


@dataclass
class LargeMoves:
    """Each kind of move gets a small share of the sweeps' work, and earns more by lowering the energy."""

    fusion: Account = field(default_factory=Account)
    expansion: Account = field(default_factory=Account)

    @staticmethod
    def is_allowed(relaxation: Relaxation, options: Options) -> bool:
        """Binary models are left to repairs and annealing: where a cut would solve one, its LP is tight anyway."""
        is_wanted = options.large_moves and options.decoder == "repair" and options.may_leave_clusters
        return is_wanted and relaxation.mrf.label_counts.max() > 2

    def charge(self, work: int) -> None:
        """Make both kinds of move wait until the sweeps have earned this many operations, spent on other cuts."""
        self.fusion.credit, self.expansion.credit = self.fusion.credit - work, self.expansion.credit - work

    def spend(
        self, relaxation: Relaxation, best: BestLabelling, focus: Focus, work: int, rise: float, is_poor: bool
    ) -> None:
        """Improve the labels in the focus, after sweeps that took `work` operations to raise the bound by `rise`."""
        cutter, decoded = Cutter(relaxation), decode_independently(relaxation)
        labels = int(relaxation.mrf.label_counts.max())
        price = tuning.MOVE_REWARD * work / max(rise, relaxation.graph.tiny)
        dearest = dearest_useful(relaxation, best.energy)

        def fuse(turn: int) -> Ints:
            other = decoded if turn % 2 else best.labelling.copy()
            if not turn % 2:
                decode_sequentially(relaxation.graph, focus.nodes, focus.active, other)
                self.fusion.credit -= focus.operations(relaxation)
            return other[focus.nodes]

        def expand(turn: int) -> Ints:
            return np.full(len(focus.nodes), turn % labels)

        def take_turns(account: Account, propose: Callable[[int], Ints], most: int, most_failures: int) -> None:
            account.credit += (tuning.MOST_CREDIT if is_poor else tuning.MOVE_SHARE) * work
            account.failures %= most_failures
            for _ in range(most):
                if account.credit <= 0 or account.failures >= most_failures:
                    break
                before = best.energy
                spent = cutter.fuse(best, focus.nodes, propose(account.moves), dearest)
                account.credit = min(account.credit - spent + price * (before - best.energy), tuning.MOST_CREDIT * work)
                account.moves, account.failures = account.moves + 1, 0 if best.energy < before else account.failures + 1

        take_turns(self.fusion, fuse, 2, 2)
        take_turns(self.expansion, expand, 4 * labels, labels)

"""Better labellings where the gap is wide: runs of annealing from the best one, ever longer as they can be paid for."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.slices import slices
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.kernels import anneal

_PER_OFFER, _PER_EDGE = 12, 5  # operations to offer a node another label, and to tell a neighbour of a change


@dataclass
class Annealing:
    """Simulated annealing, which saves up operations until it can pay for its next run."""

    credit: int = 0
    runs: int = 0

    @staticmethod
    def is_allowed(options: Options) -> bool:
        """It is no part of the paper, so it stays off where the options keep to clusters."""
        return options.annealing and options.decoder == "repair" and options.may_leave_clusters

    def spend(self, relaxation: Relaxation, best: BestLabelling, nodes: Ints, operations: int, seed: int) -> None:
        """Anneal these nodes for about this many more operations."""
        self.credit += operations
        labels = len(relaxation.mrf.unary)
        overhead = 20 * labels + 40 * len(relaxation.ends) + 300_000
        while self.credit > (price := overhead + _PER_OFFER * self._passes * len(nodes)):
            visited = self._run(relaxation, best, nodes, seed)
            self.credit -= price + (_PER_EDGE + labels // len(best.labelling)) * visited
            self.runs += 1

    @property
    def _passes(self) -> int:
        first, most = tuning.ANNEALING_PASSES
        return min(first << min(self.runs // tuning.ANNEALING_REPEATS, most.bit_length()), most)

    def _run(self, relaxation: Relaxation, best: BestLabelling, nodes: Ints, seed: int) -> int:
        """Returns the count of edges visited."""
        mrf, graph, labelling = relaxation.mrf, relaxation.graph, best.labelling.copy()
        fields, starts = graph.costs[: len(mrf.unary)].copy(), mrf.unary_starts[:-1]
        anneal.measure_fields(graph, labelling, fields)
        rises = np.abs(fields - np.repeat(fields[starts + labelling], mrf.label_counts))
        rises[starts + labelling] = np.inf
        rises = np.minimum.reduceat(rises, starts)[nodes]
        rises = rises[(rises > graph.tiny) & (rises < relaxation.costs.penalty / 2)]
        heat = tuning.ANNEALING_HEAT * (np.median(rises) if len(rises) else relaxation.costs.largest or 1)
        temperatures = np.geomspace(heat, heat / tuning.ANNEALING_COOLING, self._passes)
        flags = np.zeros(len(labelling), bool)
        random, visited = np.random.default_rng([seed, self.runs]), 0
        for part in slices(np.full(self._passes, len(nodes) + len(relaxation.ends) // 8), 2**21):
            draw = int(random.integers(1, 2**31 - 1))
            visited += anneal.anneal(graph, labelling, nodes, flags, fields, temperatures[part], draw)
        best.polish(relaxation, labelling, nodes)
        return visited

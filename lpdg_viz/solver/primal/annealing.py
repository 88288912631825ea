"""Better labellings where the gap is wide: runs of annealing from the best one, ever longer as they can be paid for."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.slices import slices
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.primal.incumbent import Incumbent
from lpdg_viz.solver.primal.kernels import anneal

_FIRST_PASSES, _DOUBLINGS, _RUNS_PER_DOUBLING = 32, 6, 3
# A run starts at these parts of the median cost of changing a label, by turns, and cools by a factor.
_HEATS, _COOLING = (1 / 4, 1 / 8, 1 / 2), 10
_PER_OFFER, _PER_EDGE = 12, 5  # operations


class Annealer:
    def __init__(self) -> None:
        self._credit, self._runs, self.wins = 0, 0, 0

    def notes(self) -> Noted:
        return {"annealing": np.array([self._credit, self._runs, self.wins])}

    def recall(self, notes: Notes) -> None:
        self._credit, self._runs, self.wins = notes.array("annealing", np.int64, 3).tolist()
        require(self._credit < 2**36 and self._runs >= 0, "annealing")

    def spend(self, relaxation: Relaxation, best: Incumbent, nodes: Ints, operations: int, seed: int) -> None:
        """Anneal these nodes for about this many more operations."""
        self._credit += operations
        labels, before = len(relaxation.mrf.unary), best.energy
        overhead = 20 * labels + 40 * len(relaxation.ends) + 300_000
        while self._credit > (price := overhead + _PER_OFFER * self._passes * len(nodes)):
            visited = self._run(relaxation, best, nodes, seed)
            self._credit -= price + (_PER_EDGE + labels // len(best.labelling)) * visited
            self._runs += 1
        if best.energy < before:
            best.rescore(relaxation)
            best.forget_gaps()
            self.wins += 1

    @property
    def _passes(self) -> int:
        return _FIRST_PASSES << min(self._runs // _RUNS_PER_DOUBLING, _DOUBLINGS)

    def _run(self, relaxation: Relaxation, best: Incumbent, nodes: Ints, seed: int) -> int:
        """Returns the count of edges visited."""
        mrf, graph, labelling = relaxation.mrf, relaxation.graph, best.labelling.copy()
        fields, starts = graph.costs[: len(mrf.unary)].copy(), mrf.unary_starts[:-1]
        anneal.measure_fields(graph, labelling, fields)
        rises = np.abs(fields - np.repeat(fields[starts + labelling], mrf.label_counts))
        rises[starts + labelling] = np.inf
        rises = np.minimum.reduceat(rises, starts)[nodes]
        rises = rises[(rises > graph.tiny) & (rises < relaxation.costs.penalty / 2)]
        heat = _HEATS[self._runs % len(_HEATS)] * (np.median(rises) if len(rises) else relaxation.costs.largest or 1)
        temperatures, flags = np.geomspace(heat, heat / _COOLING, self._passes), np.zeros(len(labelling), bool)
        random, visited = np.random.default_rng([seed, self._runs]), 0
        for part in slices(np.full(self._passes, len(nodes) + len(relaxation.ends) // 8), 2**21):
            draw = int(random.integers(1, 2**31 - 1))
            visited += anneal.anneal(graph, labelling, nodes, flags, fields, temperatures[part], draw)
        best.polish(relaxation, labelling, nodes)
        return visited

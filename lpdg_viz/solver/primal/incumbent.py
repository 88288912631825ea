"""Keeping the best labelling up to date, at a cost in proportion to the sweeps."""

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import measure_gaps, model_costs, region_gaps, shares_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.primal.decoding import Primal, decode_independently

# Nodes and table entries of an exact repair. Each failure moves on to the next pair.
_REPAIRS = ((200, 2**8), (400, 2**11), (200, 2**8), (1000, 2**13), (100, 2**16), (2000, 2**10))
# A region with less than this part of the gap does not count as loose.
_NEGLIGIBLE = 1e-7
# Where a stretch of a grid has several best labellings, the messages' noise picks among them pixel by pixel, which
# leaves seams. Taking the lowest of the labels within this part of the gap is consistent.
_TIE = 1e-4


class Incumbent(Primal):
    """The best labelling, with its gaps as of the last review."""

    def __init__(self, relaxation: Relaxation) -> None:
        super().__init__(relaxation)
        self.loose: Bools | None = None  # the nodes that share in a gap
        self._gaps = np.zeros(0)
        self._credit = 0  # operations that repairs may spend
        self._failures = 0

    def notes(self) -> Noted:
        repairs = {"credit": self._credit, "failures": self._failures}
        return {"energy": self.energy, "loose": self.loose, "gaps": self._gaps.copy(), **repairs}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        """Once the labelling is adopted."""
        energy, magnitude = notes.number("energy"), np.abs(model_costs(relaxation, self.labelling)).sum()
        require(abs(energy - self.energy) <= 1e-12 * magnitude + relaxation.graph.tiny, "energy")
        self.energy, self._gaps = energy, notes.costs("gaps")
        self.loose = notes.array("loose", np.bool_, len(self.labelling)) if "loose" in notes else None
        self._credit, self._failures = notes.count("credit", -(2**62), 2**62), notes.count("failures")

    def earn(self, operations: int) -> None:
        """Let repairs spend half of what a sweep did."""
        self._credit += operations // 2

    def forget_gaps(self) -> None:
        """Have the next review measure all gaps, since some changed outside its focus."""
        self._gaps = np.zeros(0)

    def consider(self, relaxation: Relaxation, rival: Ints | None) -> None:
        """Keep a labelling from elsewhere if it is better."""
        before = self.energy
        if rival is not None:
            self.offer(relaxation, rival)
        if self.energy < before:
            self.forget_gaps()

    def review(self, relaxation: Relaxation, focus: Focus, decoder: str, rival: Ints | None) -> None:
        """Improve the labelling with the chosen decoder, or else take the `rival`, and find the loose nodes."""
        first = self.energy
        if decoder == "independent":
            self.offer(relaxation, decode_independently(relaxation))
            self.forget_gaps()
        else:
            self.decode(relaxation, focus)
            if relaxation.lattice.labels > 2 and self.energy == first:
                self.decode(relaxation, focus, _TIE * (self.energy - relaxation.lower_bound()))
        shares = self._shares(relaxation, focus)
        if decoder == "repair" and self._credit > 0:
            size, table = _REPAIRS[self._failures % len(_REPAIRS)]
            before = self.energy
            self._credit -= self.repair(relaxation, shares, size, table, self._credit, self._failures)
            self._credit = min(self._credit, 0)
            if self.energy < before:
                self.forget_gaps()
                shares = self._shares(relaxation, focus)
            else:
                self._failures += 1
        before = self.energy
        self.consider(relaxation, rival)
        if self.energy < before:
            shares = self._shares(relaxation, focus)
        if self.energy != first:
            self.rescore(relaxation)
        self.loose = shares > 0

    def _shares(self, relaxation: Relaxation, focus: Focus) -> np.ndarray:
        if len(self._gaps) == relaxation.region_count:
            measure_gaps(relaxation, self.labelling, focus.active, self._gaps)
        else:
            self.forget_gaps()  # so that the new ones take their memory
            self._gaps = region_gaps(relaxation, self.labelling)
        gap = min(self.energy, relaxation.costs.ceiling) - relaxation.lower_bound()
        return shares_of(relaxation, self._gaps, max(relaxation.graph.tiny, _NEGLIGIBLE * gap))

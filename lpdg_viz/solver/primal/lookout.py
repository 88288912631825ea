"""Watching the relaxation's own decoding between reviews, so that the best labelling is never behind it."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes
from lpdg_viz.solver.primal.decoding import Primal, decode_independently
from lpdg_viz.solver.primal.kernels.decode import decode_again


class Lookout:
    """`labelling` is a decoding that beats the incumbent, if there is one.

    It is kept apart until the next review, whose decoders do better from the labelling that they left.
    """

    def __init__(self) -> None:
        self.labelling: Ints | None = None
        self.energy = np.inf
        self._latest: Ints | None = None
        self._latest_energy = np.inf  # a sum of many changes, so it only says when to price afresh

    def notes(self) -> Noted:
        latest = None if self._latest is None else self._latest.copy()
        return {"best_decoding": self.labelling, "decoding": latest, "decoding_energy": self._latest_energy}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        self._latest, self._latest_energy = notes.labelling("decoding", relaxation.mrf), notes.number("decoding_energy")
        self.labelling = notes.labelling("best_decoding", relaxation.mrf)
        self.energy = np.inf if self.labelling is None else energy_of(relaxation, self.labelling)

    def look(self, relaxation: Relaxation, best: Primal, focus: Focus) -> None:
        """Decode again the active nodes, whose beliefs a sweep has changed."""
        if self._latest is None:
            self._latest, self._latest_energy = decode_independently(relaxation), -np.inf
        else:
            self._latest_energy += decode_again(relaxation.graph, focus.nodes, self._latest, focus.active)
        to_beat = min(best.energy, self.energy) - relaxation.graph.tiny
        if self._latest_energy < to_beat:
            self._latest_energy = energy_of(relaxation, self._latest)
            if self._latest_energy < to_beat:
                self.labelling, self.energy = self._latest.copy(), self._latest_energy

    def lose_track(self) -> None:
        """Have the next look decode all nodes."""
        self._latest = None

    def hand_over(self) -> Ints | None:
        """Give up the labelling."""
        labelling, self.labelling, self.energy = self.labelling, None, np.inf
        return labelling

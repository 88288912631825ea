"""Following the relaxation's own decoding between reviews, so that the best labelling is never behind it."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import snapshot
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.decoding import decode_independently
from lpdg_viz.solver.primal.kernels.decode import decode_again


@dataclass
class Decodings:
    """The latest decoding, and the best since the last review if that beats the best labelling.

    The second is kept apart until the next review, whose decoders do better from the labelling that they left.
    """

    labelling: Ints | None = snapshot.checked(snapshot.labelling, None)
    energy: float = np.inf
    latest: Ints | None = snapshot.checked(snapshot.labelling, None)  # with None, all nodes are decoded next
    latest_energy: float = np.inf  # a sum of many changes, so it only says when to sum afresh

    def follow(self, relaxation: Relaxation, focus: Focus, best_energy: float) -> None:
        """Decode again the nodes of the focus, whose beliefs a sweep has changed."""
        if self.latest is None:
            self.latest, self.latest_energy = decode_independently(relaxation), -np.inf
        else:
            self.latest_energy += decode_again(relaxation.graph, focus.nodes, self.latest, focus.active)
        to_beat = min(best_energy, self.energy) - relaxation.graph.tiny
        if self.latest_energy < to_beat:
            self.latest_energy = energy_of(relaxation, self.latest)
            if self.latest_energy < to_beat:
                self.labelling, self.energy = self.latest.copy(), self.latest_energy

    def take(self) -> Ints | None:
        """Return the decoding that beats the best labelling, if there is one, and forget it."""
        labelling, self.labelling, self.energy = self.labelling, None, np.inf
        return labelling

"""The best labelling so far, and the ways in which another labelling can improve it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver import snapshot, tuning
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of, measure_gaps, region_gaps, shares_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.decoding import decode_independently
from lpdg_viz.solver.primal.kernels import decode


@dataclass
class BestLabelling:
    """The best labelling, with its energy under the solver's finite costs and its local gaps."""

    labelling: Ints = snapshot.checked(snapshot.labelling)
    energy: float = np.inf
    loose: Bools | None = snapshot.checked(snapshot.node_flags, None)  # the nodes that had a gap at the last review
    gaps: Floats | None = None  # of all regions at that review, unless some have changed outside the sweeps' focus

    @classmethod
    def decoded_from(cls, relaxation: Relaxation) -> BestLabelling:
        """Begin with the labelling that the beliefs suggest."""
        return cls(labelling := decode_independently(relaxation), energy_of(relaxation, labelling))

    def rescore(self, relaxation: Relaxation) -> None:
        """Replace the running energy, a sum of many changes, by a fresh sum."""
        self.energy = energy_of(relaxation, self.labelling)

    def forget_gaps(self) -> None:
        """Have the next review measure all gaps."""
        self.gaps = None

    def offer(self, relaxation: Relaxation, labelling: Ints | None) -> bool:
        """Take another labelling, whole, if it is better. Returns whether it is."""
        if labelling is None or (energy := energy_of(relaxation, labelling)) >= self.energy - relaxation.graph.tiny:
            return False
        self.labelling[:], self.energy, self.gaps = labelling, energy, None
        return True

    def adopt(self, relaxation: Relaxation, labelling: Ints) -> None:
        """Take another labelling, better or not."""
        self.energy = np.inf
        self.offer(relaxation, labelling)

    def merge(self, relaxation: Relaxation, other: Ints, nodes: Ints | None = None) -> None:
        """Take each connected part of the difference from `other` that lowers the energy.

        If the two can differ only at some `nodes`, naming those saves time, and `other` is made equal to the result.
        """
        if nodes is None:
            other, nodes = other.copy(), np.flatnonzero(other != self.labelling)
        self.energy += decode.fuse(relaxation.graph, self.labelling, other, nodes, np.zeros(len(other), bool))

    def polish(self, relaxation: Relaxation, other: Ints, nodes: Ints) -> None:
        """Improve the labels of `nodes` in another labelling by single changes, and then `merge` that."""
        decode.descend(relaxation.graph, other, nodes, np.zeros(len(other), bool))
        self.merge(relaxation, other)

    def decode(self, relaxation: Relaxation, focus: Focus) -> None:
        """Label the focus in sequence, each node given the earlier ones, and `polish` that labelling."""
        other = self.labelling.copy()
        decode.decode_sequentially(relaxation.graph, focus.nodes, focus.active, other)
        self.polish(relaxation, other, np.flatnonzero(other != self.labelling))

    def shares(self, relaxation: Relaxation, focus: Focus) -> Floats:
        """Bring the gaps up to date after sweeps of this focus, and return each node's share of them."""
        if self.gaps is not None and self.gaps.shape == (relaxation.region_count,) and tuning.UPDATES_GAPS:
            measure_gaps(relaxation, self.labelling, focus.active, self.gaps)
        else:
            self.forget_gaps()  # so that the new ones take their memory
            self.gaps = region_gaps(relaxation, self.labelling)
        gap = min(self.energy, relaxation.costs.ceiling) - relaxation.lower_bound()
        return shares_of(relaxation, self.gaps, max(relaxation.graph.tiny, tuning.NEGLIGIBLE_GAP * gap))

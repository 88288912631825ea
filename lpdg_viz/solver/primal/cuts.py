"""Fusing the best labelling with a proposal, by a minimum cut. `moves.py` decides what to propose."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.kernels import flow
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.kernels import cut

_PER_LINK, _PER_ARC = 30, 12  # operations to put an edge into the network from one side, and to look at an arc


def dearest_useful(relaxation: Relaxation, energy: float) -> float:
    """Return the most by which a move should raise one node's own cost: more would outweigh the labelling's gap."""
    return max(energy - relaxation.lower_bound(), tuning.POOR_LABELLING * (energy - relaxation.costs.floor))


class Cutter:
    """Holds the memory of a network, so that many moves can use it in turn."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation = relaxation
        self._network = flow.empty_network(relaxation.mrf.node_count, len(relaxation.ends))

    def expand_each_label(self, best: BestLabelling, nodes: Ints, dearest: float = np.inf) -> int:
        """Propose each label in turn to all of these nodes. Returns a count of the operations."""
        labels = range(self._relaxation.mrf.label_counts.max())
        return sum(self.fuse(best, nodes, np.full(len(nodes), label), dearest) for label in labels)

    def fuse(self, best: BestLabelling, nodes: Ints, labels: Ints, dearest: float = np.inf) -> int:
        """Give the best set of these ascending nodes their proposed `labels`. Returns a count of the operations.

        A node keeps its label if it lacks the proposed one, if its own cost would rise by more than `dearest`, or if
        it is in a factor of three nodes or more.
        """
        relaxation, network, proposal = self._relaxation, self._network, best.labelling.copy()
        is_free = (labels != proposal[nodes]) & (labels >= 0) & (labels < relaxation.mrf.label_counts[nodes])
        if len(relaxation.factors):
            is_free &= relaxation.nodes["in_factor"][nodes] == 0
        nodes, labels, costs = nodes[is_free], labels[is_free], relaxation.graph.costs
        starts = relaxation.mrf.unary_starts[nodes]
        is_cheap = costs[starts + labels] - costs[starts + proposal[nodes]] <= dearest
        nodes = nodes[is_cheap]
        proposal[nodes] = labels[is_cheap]
        cut.build_network(relaxation.graph, best.labelling, proposal, nodes, network)
        work = _PER_LINK * len(nodes) * 2 * len(relaxation.ends) // len(proposal) + 10 * len(proposal) + 50_000
        work += _PER_ARC * flow.find_cut(network)
        changes = network.vertices["tree"][nodes] == flow.SOURCE
        proposal[nodes[~changes]] = best.labelling[nodes[~changes]]
        best.merge(relaxation, proposal, nodes[changes])
        return work

"""The best labelling so far, and the decoders that improve it."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of
from lpdg_viz.solver.dual.kernels.layout import ABSENT
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.kernels import decode, eliminate

_DOMAIN = 4  # labels that a node may choose from in an exact repair


def decode_independently(relaxation: Relaxation) -> Ints:
    """The relaxation's own labelling, as in the paper."""
    labelling = np.empty(relaxation.mrf.node_count, np.int64)
    decode.decode_independently(relaxation.graph, labelling)
    return labelling


def margins(relaxation: Relaxation) -> Floats:
    """How far each node's second-best label is behind its best."""
    values = np.empty(relaxation.mrf.node_count)
    decode.measure_margins(relaxation.graph, values)
    return values


class Primal:
    """The best labelling, with its energy under the finite costs."""

    def __init__(self, relaxation: Relaxation) -> None:
        count = relaxation.mrf.node_count
        self.labelling = decode_independently(relaxation)
        self.energy = np.inf
        self.rescore(relaxation)
        self._proposal = self.labelling.copy()  # equal to the labelling between calls
        self._seen = np.zeros(count, bool)

    def rescore(self, relaxation: Relaxation) -> None:
        """Replace the running energy, a sum of many changes, by a fresh sum."""
        self.energy = energy_of(relaxation, self.labelling)

    def offer(self, relaxation: Relaxation, labelling: Ints) -> None:
        """Keep a labelling, as it is, if it is better."""
        energy = energy_of(relaxation, labelling)
        if energy < self.energy - relaxation.graph.tiny:
            self.labelling[:] = self._proposal[:] = labelling
            self.energy = energy

    def adopt(self, relaxation: Relaxation, labelling: Ints) -> None:
        """Keep a labelling, better or not."""
        self.energy = np.inf
        self.offer(relaxation, labelling)

    def merge(self, relaxation: Relaxation, labelling: Ints) -> None:
        """Keep those connected parts of another labelling's difference that help."""
        self._proposal[:] = labelling
        self._fuse(relaxation, np.flatnonzero(labelling != self.labelling))

    def polish(self, relaxation: Relaxation, labelling: Ints, nodes: Ints) -> None:
        """`merge`, once these nodes have moved downhill."""
        decode.descend(relaxation.graph, labelling, nodes, self._seen)
        self.merge(relaxation, labelling)

    def decode(self, relaxation: Relaxation, focus: Focus, tie: float = 0.0) -> None:
        """Decode the active nodes in sequence, move single nodes downhill, and keep the parts that help."""
        decode.decode_sequentially(relaxation.graph, focus.nodes, focus.active, self._proposal, tie)
        changed = focus.nodes[self._proposal[focus.nodes] != self.labelling[focus.nodes]]
        decode.descend(relaxation.graph, self._proposal, changed, self._seen)
        self._fuse(relaxation, changed)

    def repair(self, relaxation: Relaxation, shares: Floats, size: int, table: int, work: int, turn: int) -> int:
        """Search exactly around the largest gaps, and return a count of the operations.

        A component has at most `size` nodes and tables of at most `table` entries; no further one is
        begun after `work` operations. Each `turn` begins at another loose node.
        """
        spent = 0
        loose = np.flatnonzero(shares)
        seeds = np.roll(loose[np.argsort(-shares[loose], kind="stable")], -turn * turn)
        slots, visited = np.full(len(shares), ABSENT), np.zeros(len(shares), bool)
        nodes, sizes = np.empty(size, np.int64), np.empty(size, np.int64)
        domains = np.empty((size, _DOMAIN), np.int64)
        for seed in seeds.tolist():
            if spent >= work:
                break
            if not visited[seed]:
                found = (slots, nodes, domains, sizes)
                count = eliminate.find_component(relaxation.graph, seed, self.labelling, shares, *found)
                spent += self._search(relaxation, slots, nodes[:count], domains, sizes[:count], table)
                slots[nodes[:count]], visited[nodes[:count]] = ABSENT, True
        return spent

    def _search(self, relaxation: Relaxation, slots: Ints, nodes: Ints, domains: Ints, sizes: Ints, table: int) -> int:
        """Minimise over the domains of one component. Returns a count of the operations."""
        graph, count = relaxation.graph, len(nodes)
        ranks, joined = np.empty(count, np.int64), np.empty((count, count), bool)
        entries = eliminate.plan_elimination(graph, nodes, slots, sizes, table, joined, np.empty(count), ranks)
        free = np.flatnonzero(sizes > 1)
        term_count, used = 8 * count, 64 * count
        while True:
            terms = np.empty((term_count + count + 1, eliminate.TERM_LENGTH), np.int32)
            values, room = np.empty(used + entries + table), (term_count, used)
            term_count, used = eliminate.tabulate(graph, self._proposal, nodes, slots, domains, sizes, terms, values)
            if term_count <= room[0] and used <= room[1]:
                break
        work = np.empty(2 * count + table, np.int64)
        eliminate.eliminate(
            free[np.argsort(ranks[free])], ranks, sizes, terms, term_count, values, used, work, graph.tiny
        )
        self._proposal[nodes] = domains[np.arange(count), work[:count]]
        self._fuse(relaxation, nodes)
        return 4 * entries + 10 * used + 2 * count * count + 50_000

    def _fuse(self, relaxation: Relaxation, nodes: Ints) -> None:
        self.energy += decode.fuse(relaxation.graph, self.labelling, self._proposal, nodes, self._seen)

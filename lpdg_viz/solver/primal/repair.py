"""Exact repair: solve the neighbourhood of each gap by variable elimination, with all other labels fixed."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.layout import ABSENT
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.kernels import eliminate


@dataclass
class Repair:
    """Repairs, paid for by a share of the sweeps' work. Each failure moves on to another size of neighbourhood."""

    credit: int = 0  # operations
    failures: int = 0

    def spend(self, relaxation: Relaxation, best: BestLabelling, shares: Floats, work: int) -> bool:
        """Repair round the gap after `work` operations of sweeps, and return whether that lowered the energy."""
        self.credit += int(tuning.REPAIR_SHARE * work)
        if self.credit <= 0:
            return False
        before, (size, table) = best.energy, tuning.REPAIR_SIZES[self.failures % len(tuning.REPAIR_SIZES)]
        self.credit = min(self.credit - repair(relaxation, best, shares, size, table, self.credit, self.failures), 0)
        self.failures += not best.energy < before
        return best.energy < before


def repair(
    relaxation: Relaxation, best: BestLabelling, shares: Floats, size: int, table: int, work: int, turn: int
) -> int:
    """Search exactly round the largest gaps, and return a count of the operations.

    A neighbourhood has at most `size` nodes and tables of at most `table` entries; no further one is
    begun after `work` operations. Each `turn` begins at another loose node.
    """
    loose, other, spent = np.flatnonzero(shares), best.labelling.copy(), 0
    seeds = np.roll(loose[np.argsort(-shares[loose], kind="stable")], -turn * turn)
    slots, visited = np.full(len(shares), ABSENT), np.zeros(len(shares), bool)
    nodes, sizes = np.empty((2, size), np.int64)
    domains = np.empty((size, tuning.REPAIR_LABELS), np.int64)
    for seed in seeds.tolist():
        if spent >= work:
            break
        if not visited[seed]:
            count = eliminate.find_component(relaxation.graph, seed, other, shares, slots, nodes, domains, sizes)
            spent += _minimise(relaxation, other, slots, nodes[:count], domains, sizes[:count], table)
            best.merge(relaxation, other, nodes[:count])
            slots[nodes[:count]], visited[nodes[:count]] = ABSENT, True
    return spent


def _minimise(
    relaxation: Relaxation, labelling: Ints, slots: Ints, nodes: Ints, domains: Ints, sizes: Ints, table: int
) -> int:
    """Give the nodes of one neighbourhood the best labels in their domains. Returns a count of the operations."""
    graph, count = relaxation.graph, len(nodes)
    ranks, joined = np.empty(count, np.int64), np.empty((count, count), bool)
    entries = eliminate.plan_elimination(graph, nodes, slots, sizes, table, joined, np.empty(count), ranks)
    free = np.flatnonzero(sizes > 1)
    term_count, used = 8 * count, 64 * count
    while True:
        terms = np.empty((term_count + count + 1, eliminate.TERM_LENGTH), np.int32)
        values, room = np.empty(used + entries + table), (term_count, used)
        term_count, used = eliminate.tabulate(graph, labelling, nodes, slots, domains, sizes, terms, values)
        if term_count <= room[0] and used <= room[1]:
            break
    work = np.empty(2 * count + table, np.int64)
    eliminate.eliminate(free[np.argsort(ranks[free])], ranks, sizes, terms, term_count, values, used, work, graph.tiny)
    labelling[nodes] = domains[np.arange(count), work[:count]]
    return 4 * entries + 10 * used + 2 * count * count + 50_000

"""The focus: the part of the graph that sweeps visit. Far from all gaps, sweeps would not raise the bound."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.slices import slices
from lpdg_viz.solver.dual.candidates import scopes_of
from lpdg_viz.solver.dual.kernels import clusters, focus
from lpdg_viz.solver.dual.relaxation import SLICE, Relaxation, cluster_operations


def around(relaxation: Relaxation, loose: Bools, radius: int, most: float = 1.0) -> Bools:
    """Flag the nodes within `radius` edges of a `loose` node, one with a gap.

    The radius stops growing once more than the fraction `most` of all nodes is flagged.
    """
    active, queue, seeds = loose.copy(), np.empty(len(loose), np.int64), np.flatnonzero(loose)
    queue[: len(seeds)] = seeds
    focus.dilate(relaxation.graph, active, queue, len(seeds), radius, int(most * len(loose)))
    return active


def joined_to(relaxation: Relaxation, nodes: Ints, is_open: Bools) -> Bools:
    """Flag these nodes, and all that a path through open nodes joins to one of them."""
    ends = relaxation.ends[is_open[relaxation.ends].all(axis=1)]
    graph = scipy.sparse.coo_array((np.ones(len(ends), bool), ends.T), shape=(len(is_open),) * 2)
    parts = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    return np.isin(parts, parts[nodes])


@dataclass(frozen=True, eq=False)
class Focus:
    """The active nodes, and the factors and clusters that lie wholly among them. Sweeps leave the rest unchanged."""

    active: Bools
    regular: Bools  # active nodes that the lattice kernel may visit
    nodes: Ints
    clusters: Ints  # parents first, so that a sweep leaves each child's minimum current
    work: Ints  # the operations in each cluster's update

    def __deepcopy__(self, _memo: object) -> Focus:
        return self

    @classmethod
    def on(cls, relaxation: Relaxation, active: Bools) -> Focus:
        """Return the focus on exactly the nodes that `active` flags."""
        regions = relaxation.larger_regions[::-1].copy()
        scopes = scopes_of(relaxation.graph.regions[regions], relaxation.graph.members)
        enclosed = np.logical_and.reduceat(active[scopes.nodes], scopes.starts[:-1])
        regular = np.zeros_like(active)
        if relaxation.is_folded:
            grid = active.reshape(-1, relaxation.lattice.columns)
            inside = grid[1:-1, 1:-1] & grid[:-2, 1:-1] & grid[2:, 1:-1] & grid[1:-1, :-2] & grid[1:-1, 2:]
            regular.reshape(grid.shape)[1:-1, 1:-1] = inside
            if len(regions):
                regular &= relaxation.graph.regions["folded_edges"][: len(active)] == 4
        work = cluster_operations(relaxation.graph.regions[regions[enclosed]])
        return cls(active, regular, np.flatnonzero(active), regions[enclosed], work)

    @classmethod
    def everywhere(cls, relaxation: Relaxation) -> Focus:
        """Return the focus on the whole graph."""
        return cls.on(relaxation, np.ones(relaxation.mrf.node_count, bool))

    @property
    def fraction(self) -> float:
        """The share of all nodes that is active."""
        return len(self.nodes) / len(self.active)

    def operations(self, relaxation: Relaxation) -> int:
        """Estimate the operations in one sweep. The solver decides by such counts, never by time, to be repeatable."""
        return int(self.fraction * 3 * relaxation.entries + self.work.sum()) + 50_000

    def update_clusters(self, relaxation: Relaxation) -> None:
        """Give each factor and cluster in the focus the MPLP update."""
        for part in slices(self.work, SLICE) if len(self.work) else ():
            clusters.update_clusters(relaxation.graph, self.clusters[part])

"""The focus: the part of the graph that sweeps visit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.slices import slices
from lpdg_viz.solver.dual.kernels import clusters, focus
from lpdg_viz.solver.dual.relaxation import SLICE, Relaxation, cluster_operations


def around(relaxation: Relaxation, loose: Bools, radius: int, most: float = 1.0) -> tuple[Bools, int]:
    """The nodes near the loose ones, and how many edges near: `radius`, or fewer once they are `most` of all."""
    active, queue, seeds = loose.copy(), np.empty(len(loose), np.int64), np.flatnonzero(loose)
    queue[: len(seeds)] = seeds
    return active, focus.dilate(relaxation.graph, active, queue, len(seeds), radius, int(most * len(loose)))


@dataclass(frozen=True, eq=False)
class Focus:
    """Active nodes, and the factors and clusters among them. Other clusters are frozen."""

    active: Bools
    regular: Bools  # active nodes that the lattice kernel may visit
    nodes: Ints
    clusters: Ints  # parents first, so that a sweep leaves each child's minimum current
    work: Ints  # the operations in each one's update

    def __deepcopy__(self, _memo: object) -> Focus:
        return self

    @classmethod
    def on(cls, relaxation: Relaxation, active: Bools) -> Focus:
        """On exactly these nodes."""
        regions = relaxation.larger_regions[::-1].copy()
        enclosed = np.empty(len(regions), bool)
        focus.mark_enclosed(relaxation.graph, regions, active, enclosed)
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
        """On the whole graph."""
        return cls.on(relaxation, np.ones(relaxation.mrf.node_count, bool))

    @property
    def fraction(self) -> float:
        """The share of all nodes that is active."""
        return len(self.nodes) / len(self.active)

    def operations(self, relaxation: Relaxation) -> int:
        """A rough count of the operations in one sweep. Decisions count these, never seconds."""
        return int(self.fraction * 3 * relaxation.entries + self.work.sum()) + 50_000

    def update_clusters(self, relaxation: Relaxation) -> None:
        """Give each factor and cluster in the focus the MPLP update."""
        for part in slices(self.work, SLICE):
            clusters.update_clusters(relaxation.graph, self.clusters[part])

"""Schedules: the order in which messages are passed, and when the first relaxation counts as solved."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual import convex, head_start, threads
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.kernels import sweeps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.sweeper import Sweeper


class Mplp:
    """The paper's schedule: every cluster and every edge in every sweep, until one sweep gains too little."""

    is_sequential = False  # whether it visits the nodes in turn, which lets a grid be stored in less memory
    keeps_each_decoding = True  # the paper takes a labelling after each sweep
    is_judged_at_reviews = False  # rather than by the gain of each sweep

    def pass_messages(self, relaxation: Relaxation, focus: Focus) -> float:
        """Update each cluster in the focus, then each edge at its nodes, and return the bound."""
        focus.update_clusters(relaxation)
        sweeps.mplp_pass(relaxation.graph, focus.nodes, focus.active)
        return relaxation.lower_bound()

    def sweep(self, relaxation: Relaxation, sweeper: Sweeper, bound: float) -> float:
        """Take one sweep from this bound, and return the new one, which is never lower."""
        sweeper.drop_momentum()
        return self.pass_messages(relaxation, sweeper.focus)

    def head_start(
        self, relaxation: Relaxation, sweeper: Sweeper, count: int, is_warm: bool
    ) -> Iterator[tuple[Ints, int]]:
        """Find good first messages in at most `count` quick sweeps, if that pays. Yields labellings with the count."""
        return iter(())

    def worth_sweeping(self, loose: Bools | None) -> Bools | None:
        """Return the nodes round which to sweep, given the loose ones, or None for all."""
        return None


class Trws(Mplp):
    """TRW-S: the nodes forwards and then backwards, with momentum, and only near the gaps. Clusters are as in MPLP."""

    is_sequential, keeps_each_decoding, is_judged_at_reviews = True, False, True

    def pass_messages(self, relaxation: Relaxation, focus: Focus) -> float:
        focus.update_clusters(relaxation)
        graphs, stages = [relaxation.graph], [[focus.nodes]]
        is_plain_lattice = relaxation.is_folded and focus.fraction == 1 and not len(focus.clusters)
        if is_plain_lattice and relaxation.entries >= tuning.LARGE_MODEL and (count := threads.thread_count()) > 1:
            assert relaxation.mrf.shape is not None
            room, stages = 4 * relaxation.lattice.labels + 72, list(threads.wavefronts(relaxation.mrf.shape, count))
            graphs = [
                graphs[0]._replace(scratch=np.empty(room), edge_work=np.empty(room), indices=np.empty(64, np.int64))
                for _ in range(count)
            ]
        for forward in (True, False):
            rest = focus.active, focus.regular, forward, tuning.RETAINED
            for tiles in stages if forward else stages[::-1]:
                pairs = zip(graphs, tiles, strict=False)
                threads.run_together(
                    [partial(sweeps.trws_pass, own, relaxation.lattice, tile, *rest) for own, tile in pairs]
                )
        return relaxation.lower_bound()

    def sweep(self, relaxation: Relaxation, sweeper: Sweeper, bound: float) -> float:
        if sweeper.is_between_foci:
            return super().sweep(relaxation, sweeper, bound)
        once = partial(self.pass_messages, relaxation, sweeper.focus)
        return sweeper.momentum.accelerate(relaxation, sweeper.focus, once, bound)

    def head_start(
        self, relaxation: Relaxation, sweeper: Sweeper, count: int, is_warm: bool
    ) -> Iterator[tuple[Ints, int]]:
        if count and convex.applies(relaxation):
            yield convex.take(relaxation), 0
        elif count and head_start.is_worthwhile(relaxation):
            sweeper.is_narrow = relaxation.is_large_grid and tuning.FEW_LOOSE > 0
            yield from ((labelling, count) for labelling in head_start.take(relaxation, count, is_warm))

    def worth_sweeping(self, loose: Bools | None) -> Bools | None:
        return loose


Schedule = Mplp
SCHEDULES: dict[str, Schedule] = {"trws": Trws(), "mplp": Mplp()}

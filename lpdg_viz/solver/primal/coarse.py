"""A good first labelling for a large grid with tables, from coarser grids whose blocks of pixels have one label each.

In a photomontage most pixels have no preference, and messages take dozens of sweeps to cross the picture. On a coarse
grid they take few, and those are cheap. Its labelling has the right regions, and expansions near their borders
move those into place. Grids of other sizes go wrong in other places, so the fusion of a few is better than any one.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.focus import Focus, around
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import Trws
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.cuts import Cutter, dearest_useful


class Grid(NamedTuple):
    """The costs of a grid of blocks, and the block in which each row and each column of the picture lies."""

    unary: Floats  # (rows, columns, labels)
    horizontal: Floats  # (rows, columns - 1, labels, labels)
    vertical: Floats
    rows: Ints
    columns: Ints

    def coarser(self, size: int, shift: int = 0) -> Grid:
        """Join squares of `size` by `size` blocks. The first row and column of squares lack `shift` of them."""
        rows, columns = ((np.arange(length) + shift) // size for length in self.unary.shape[:2])
        tops, lefts = (np.unique(blocks, return_index=True)[1] for blocks in (rows, columns))
        unary = np.add.reduceat(np.add.reduceat(self.unary, tops), lefts, axis=1)
        horizontal = _cheapest_lines(self.horizontal, tops, lefts, size)
        vertical = _cheapest_lines(self.vertical.swapaxes(0, 1), lefts, tops, size).swapaxes(0, 1)
        return Grid(unary, horizontal, vertical, rows[self.rows], columns[self.columns])

    def avoiding(self, labelling: Ints) -> Grid:
        """Make the borders of a labelling of the pixels a little dearer, so that borders which nearly tie are tried."""
        picture = labelling.reshape(len(self.rows), -1)[_middles(self.rows)][:, _middles(self.columns)]
        across, down = (np.where(np.diff(picture, axis=axis), tuning.KNOWN_BORDERS, 1) for axis in (1, 0))
        horizontal, vertical = across[..., None, None] * self.horizontal, down[..., None, None] * self.vertical
        return self._replace(horizontal=horizontal, vertical=vertical)

    def solved(self) -> Ints:
        """Find a good labelling of the blocks, and return the label that it gives each pixel of the picture."""
        costs = self.unary, self.horizontal, self.vertical
        largest = max(np.abs(each).max(initial=0) for each in costs) or 1  # sums may pass what a model accepts
        unary, horizontal, vertical = (each / largest for each in costs)
        relaxation = Relaxation(MRF.from_cost_volume(unary, horizontal, vertical))
        sweeper, bound = Sweeper(Focus.everywhere(relaxation)), -np.inf
        for _ in range(tuning.COARSE_SWEEPS):
            bound = Trws().sweep(relaxation, sweeper, bound)
        best = BestLabelling.decoded_from(relaxation)
        best.decode(relaxation, sweeper.focus)
        Cutter(relaxation).expand_each_label(best, sweeper.focus.nodes)
        return best.labelling.reshape(self.unary.shape[:2])[self.rows][:, self.columns].ravel()


def _middles(blocks: Ints) -> Ints:
    """Return the middle pixel of each block, given the block of each pixel in a row."""
    _, firsts, counts = np.unique(blocks, return_index=True, return_counts=True)
    return firsts + counts // 2


def _cheapest_lines(tables: Floats, tops: Ints, lefts: Ints, size: int) -> Floats:
    """For two blocks side by side, return the cost of the cheapest upright border between their middles."""
    lines = (lefts[1:] + np.arange(size)[:, None] - (size + 1) // 2).clip(0, tables.shape[1] - 1)
    return np.stack([band.sum(axis=0)[lines].min(axis=0) for band in np.split(tables, tops[1:])])


def applies(relaxation: Relaxation) -> bool:
    """Whether the model is a large grid with a table on every edge."""
    return relaxation.lattice.has_tables and not relaxation.is_small


def improve(relaxation: Relaxation, best: BestLabelling) -> int:
    """Fuse the labellings of several coarse grids into `best`, and return a count of the cuts' operations."""
    finest, cutter, work = _pixels(relaxation).coarser(tuning.FINEST_BLOCK), Cutter(relaxation), 0
    fused: BestLabelling | None = None
    for size, shift in tuning.COARSE_GRIDS:
        grid = finest.coarser(size, shift)
        other = BestLabelling((grid.avoiding(fused.labelling) if fused else grid).solved())
        nodes = _near_borders(relaxation, other.labelling, int(tuning.BORDER_REACH * size * tuning.FINEST_BLOCK))
        if len(nodes) > tuning.MOST_NEAR_BORDERS * len(other.labelling):
            break
        work += cutter.expand_each_label(other, nodes, dearest_useful(relaxation, (fused or best).energy))
        other.rescore(relaxation)
        fused = fused or other
        if other.energy < fused.energy:  # a fusion is never worse than the labelling that it starts from
            fused, other = other, fused
        nodes = np.flatnonzero(other.labelling != fused.labelling)
        work += cutter.fuse(fused, nodes, other.labelling[nodes])
    if fused:
        nodes = _near_borders(relaxation, fused.labelling, tuning.LAST_REACH)
        work += cutter.expand_each_label(fused, nodes, dearest_useful(relaxation, fused.energy))
        best.merge(relaxation, fused.labelling)
    return work


def _pixels(relaxation: Relaxation) -> Grid:
    """Return views of the costs without the last row and column, so that each pixel has two tables after it."""
    lattice, labels = relaxation.lattice, relaxation.lattice.labels
    rows, columns = lattice.nodes // lattice.columns - 1, lattice.columns - 1
    unary, tables = np.split(relaxation.graph.costs, [lattice.nodes * labels])
    tables = tables[: rows * (2 * columns + 1) * labels**2].reshape(rows, -1, labels, labels)
    places = (np.arange(length + 1).clip(max=length - 1) for length in (rows, columns))
    return Grid(unary.reshape(rows + 1, -1, labels)[:-1, :-1], tables[:, :-3:2], tables[:-1, 1::2], *places)


def _near_borders(relaxation: Relaxation, labelling: Ints, radius: int) -> Ints:
    """Return the pixels within `radius` edges of a border between two labels."""
    picture = labelling.reshape(-1, relaxation.lattice.columns)
    down, across = np.diff(picture, axis=0, prepend=picture[:1]), np.diff(picture, prepend=picture[:, :1])
    is_border = (down != 0) | (across != 0)
    return np.flatnonzero(around(relaxation, is_border.ravel(), radius))

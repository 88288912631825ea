"""Undo and redo on the Explore page, by keeping a snapshot of the run from before each edit."""

from typing import NamedTuple

from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.trials import GainTable

_MOST_CHANGES, _MOST_PROBLEMS = 100, 6


class Snapshot(NamedTuple):
    """A run with its problem and the step on show, from which the Explore page can be restored."""

    change: str  # names the edit, as in "Undo the change of Batch"
    recipe: Recipe
    problem: Problem
    record: RunRecord
    position: int
    gain_tables: tuple[GainTable, ...] = ()


class Undo:
    def __init__(self) -> None:
        self.earlier: list[Snapshot] = []  # both lists are stacks: the next to restore is last
        self.later: list[Snapshot] = []

    @property
    def nbytes(self) -> int:
        return sum(snapshot.record.frames.nbytes for snapshot in (*self.earlier, *self.later))

    def record(self, before: Snapshot, is_continued: bool = False) -> None:
        """Keep the state before a change, unless that continues the last one, with which it is then undone."""
        if is_continued and self.earlier and not self.later and self.earlier[-1].change == before.change:
            return
        self.earlier, self.later = [*self.earlier[1 - _MOST_CHANGES :], before], []
        while len({id(snapshot.problem) for snapshot in self.earlier}) > _MOST_PROBLEMS:
            del self.earlier[0]

    def thin(self, budget: int) -> None:
        """Drop packed frames to fit in `budget` bytes. A replay can remake them, so older snapshots keep fewer."""
        for snapshots in (self.earlier, self.later):
            for distance, snapshot in enumerate(reversed(snapshots), 2):
                # A saved run that this solver does not retrace has nothing but its frames.
                if snapshot.record.saved is None:
                    snapshot.record.frames.budget = budget >> distance
                    snapshot.record.frames.thin()

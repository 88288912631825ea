"""Undo and redo: the runs that changes have replaced or shortened."""

from typing import NamedTuple

from lpdg_viz.history.run import RunRecord
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.trials import GainTable

_MOST_CHANGES, _MOST_PROBLEMS = 100, 6


class Snapshot(NamedTuple):
    change: str  # what was done to it, as in "Undo the change of Batch"
    recipe: Recipe
    problem: Problem
    record: RunRecord
    position: int
    gain_tables: tuple[GainTable, ...] = ()


class Undo:
    def __init__(self) -> None:
        self.earlier: list[Snapshot] = []  # both have the nearest last
        self.later: list[Snapshot] = []

    @property
    def nbytes(self) -> int:
        return sum(snapshot.record.frames.nbytes for snapshot in (*self.earlier, *self.later))

    def record(self, before: Snapshot) -> None:
        self.earlier, self.later = [*self.earlier[1 - _MOST_CHANGES :], before], []
        while len({id(snapshot.problem) for snapshot in self.earlier}) > _MOST_PROBLEMS:
            del self.earlier[0]

    def thin(self, budget: int) -> None:
        """Frames can be made again by replay, so the nearest snapshots keep most."""
        for snapshots in (self.earlier, self.later):
            for distance, snapshot in enumerate(reversed(snapshots), 2):
                # A saved run that this solver does not retrace has nothing but its frames.
                if snapshot.record.saved is None:
                    snapshot.record.frames.budget = budget >> distance
                    snapshot.record.frames.thin()

"""Measuring how much a cluster that the user adds raises the bound, against the score's own pick and no cluster."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from lpdg_viz.history.run import Run
from lpdg_viz.solver.trial import Trial, compare_with_own_pick


@dataclass(eq=False)
class GainTable:
    step: int  # the step that adds the cluster
    nodes: list[int]
    gains: Trial | None = None  # None until they have been measured


class Trials:
    """The gain tables of the run on show. Undo's snapshots share them, so a table comes back with its run."""

    def __init__(self) -> None:
        self.tables: tuple[GainTable, ...] = ()
        # A measurement holds copies of the solver, so only the latest is kept. It waits while its cluster is undone.
        self._measuring: tuple[GainTable, Generator[None, None, Trial]] | None = None

    @property
    def has_work(self) -> bool:
        return self._measuring is not None and self._measuring[0] in self.tables

    def begin(self, run: Run, nodes: Sequence[int]) -> None:
        """Start to measure the cluster that the run's next step adds."""
        job = compare_with_own_pick(run.solver, run.options_after(run.step), nodes)
        next(job)  # it has now copied the solver, which may move on
        table = GainTable(run.step + 1, sorted(set(nodes)))
        self.tables, self._measuring = (*self.tables, table), (table, job)

    def advance(self) -> None:
        """Take one sweep of the measurement."""
        assert self._measuring is not None
        table, job = self._measuring
        try:
            next(job)
        except StopIteration as done:
            table.gains, self._measuring = done.value, None

    def abandon(self) -> None:
        self._measuring = None

    def forget_after(self, step: int) -> None:
        self.tables = tuple(table for table in self.tables if table.step <= step)

    def state(self, selected: Sequence[int]) -> dict[str, Any] | None:
        """Return the gain table for the viewer: that of the selected nodes, or else the latest one."""
        under_way = self._measuring[0] if self._measuring else None
        tables = [table for table in reversed(self.tables) if table.gains or table is under_way]
        if not tables:
            return None
        table = next((table for table in tables if table.nodes == sorted(selected)), tables[0])
        return {"step": table.step, "nodes": table.nodes} | (table.gains._asdict() if table.gains else {})

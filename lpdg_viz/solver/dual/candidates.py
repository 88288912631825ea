"""Candidates: clusters that can be scored, but have not been added to the relaxation."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Ints, ranges, starts_of
from lpdg_viz.solver.dual.kernels.structure import describe
from lpdg_viz.solver.dual.layout import CYCLE, REGION, Graph
from lpdg_viz.solver.frame import Scopes

MAX_LENGTH = 64  # nodes of a cycle


def scopes_of(records: np.ndarray, members: Ints) -> Scopes:
    """Return the nodes of each cluster or candidate, given their region records."""
    nodes = members[ranges(records["start"], records["arity"])]
    return Scopes(starts_of(records["arity"]), nodes, records["kind"] == CYCLE)


@dataclass(frozen=True, eq=False)
class Candidates:
    """A list of candidates, as region records and members like those of the graph. It is never changed."""

    records: np.ndarray
    members: Ints

    def __len__(self) -> int:
        return len(self.records)

    def __deepcopy__(self, _memo: object) -> Candidates:
        return self

    @classmethod
    def describe(cls, graph: Graph, kind: int, sizes: Ints, nodes: Ints) -> Candidates:
        """Build candidates of one kind from their nodes, which lie end to end in `nodes` with the lengths `sizes`."""
        records, starts = np.zeros(len(sizes), REGION), starts_of(sizes)
        nodes, needed = np.array(nodes, np.int32).ravel(), 2 * int(starts[-1])
        while True:
            members = np.empty(needed + 1, np.int32)
            needed = describe(graph, kind, starts, nodes, records, members)
            if needed < len(members):
                return cls(records, members)

    @classmethod
    def from_rows(cls, graph: Graph, kind: int, rows: Ints) -> Candidates:
        """Build candidates from rows of nodes, padded with negatives. Drops repeats and rows of under three nodes."""
        rows = rows[(rows >= 0).sum(axis=1) > 2]
        keys = np.sort(rows, axis=1).view(f"V{rows.shape[1] * rows.itemsize}")
        rows = rows[np.sort(np.unique(keys, return_index=True)[1])]
        return cls.describe(graph, kind, (rows >= 0).sum(axis=1), rows[rows >= 0])

    def take(self, which: Ints) -> Candidates:
        """Return the candidates with these indices, in that order."""
        return Candidates(self.records[which], self.members)

    def scopes(self) -> Scopes:
        """Return the nodes of each candidate."""
        return scopes_of(self.records, self.members)


NO_CANDIDATES = Candidates(np.zeros(0, REGION), np.zeros(1, np.int32))

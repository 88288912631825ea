"""Clusters that are described but not yet added."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Ints, ranges, starts_of
from lpdg_viz.solver.dual.kernels.layout import CYCLE, REGION, Graph
from lpdg_viz.solver.dual.kernels.structure import describe
from lpdg_viz.solver.frame import Scopes

MAX_LENGTH = 64  # nodes of a cycle


def scopes_of(records: np.ndarray, members: Ints) -> Scopes:
    """The nodes of clusters or candidates."""
    nodes = members[ranges(records["start"], records["arity"])]
    return Scopes(starts_of(records["arity"]), nodes, records["kind"] == CYCLE)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Region records and their members, laid out as in the graph. Never changed once built."""

    records: np.ndarray
    members: Ints

    def __len__(self) -> int:
        return len(self.records)

    def __deepcopy__(self, _memo: object) -> Candidates:
        return self

    @classmethod
    def describe(cls, graph: Graph, kind: int, sizes: Ints, nodes: Ints) -> Candidates:
        """Look up the children of scopes that lie end to end in `nodes`."""
        records, starts = np.zeros(len(sizes), REGION), starts_of(sizes)
        nodes, needed = np.array(nodes, np.int32).ravel(), 2 * int(starts[-1])
        while True:
            members = np.empty(needed + 1, np.int32)
            needed = describe(graph, kind, starts, nodes, records, members)
            if needed < len(members):
                return cls(records, members)

    @classmethod
    def from_rows(cls, graph: Graph, kind: int, rows: Ints) -> Candidates:
        """From one row per scope, padded with negatives. Repeated sets and mere edges are dropped."""
        rows = rows[(rows >= 0).sum(axis=1) > 2]
        first = {key.tobytes(): index for index, key in reversed(list(enumerate(np.sort(rows, axis=1))))}
        rows = rows[sorted(first.values())]
        return cls.describe(graph, kind, (rows >= 0).sum(axis=1), rows[rows >= 0])

    def take(self, which: Ints) -> Candidates:
        """Some of these, in the given order."""
        return Candidates(self.records[which], self.members)

    def scopes(self) -> Scopes:
        """The nodes of each."""
        return scopes_of(self.records, self.members)


NO_CANDIDATES = Candidates(np.zeros(0, REGION), np.zeros(1, np.int32))

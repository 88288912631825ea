"""Reusing the minima of an earlier check, so that checking a small change takes little time.

A node's or an edge's minimum depends only on its own costs and on the messages that it sends or receives. The check
keeps its own copy of all these, and compares them bit for bit, so it still takes nothing from the solver on trust.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.model.changes import changed_nodes, has_same_graph, is_equal

_MOST_KEPT = 2**21  # entries of messages; a larger model is checked afresh, to save memory


@dataclass(frozen=True, eq=False)
class Checked:
    """The inputs of a check, and the minima of the nodes and edges that it found."""

    mrf: MRF
    ends: Ints  # of the edges and chords
    values: Floats
    starts: Ints  # (2, edges): of each end's message in `values`, or -1
    is_held: Bools  # for each edge
    slack: float
    minima: Floats

    def __deepcopy__(self, _memo: object) -> Checked:
        return self

    def kept(self, minima: Floats) -> Checked | None:
        """Return a copy with these minima that shares no changing array with the solver, unless that is too large."""
        if len(self.values) > _MOST_KEPT:
            return None
        return replace(self, values=self.values.copy(), minima=minima[: len(self.minima)])

    def changes_since(self, earlier: Checked | None) -> tuple[Bools, Bools] | None:
        """Flag the nodes and the edges whose minima may differ from those of an earlier check. None stands for all."""
        if not (earlier and earlier.mrf.edges is self.mrf.edges and earlier.slack == self.slack):
            return None
        if not (has_same_graph(earlier.mrf, self.mrf) and is_equal(earlier.ends, self.ends)):
            return None
        common = min(len(self.values), len(earlier.values))
        places = np.flatnonzero(self.values[:common] != earlier.values[:common])
        if len(places) * (longest := int(self.mrf.label_counts.max())) > 4 * common:
            return None
        # A message that begins at a flagged place may hold a changed entry. The last flag stands for no message.
        is_stale = np.zeros(len(self.values) + 1, bool)
        is_stale[(places[:, None] - np.arange(longest)).clip(min=0)] = True
        edges = np.logical_or(*((self.starts != earlier.starts) | is_stale[self.starts]))
        nodes = changed_nodes(earlier.mrf, self.mrf)
        nodes[self.ends[edges]] = True
        return nodes, edges | self.is_held | earlier.is_held

"""The families that list every triangle or 4-cycle of the graph. The paper calls such a list a dictionary."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.slices import slices
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.focus import around
from lpdg_viz.solver.dual.gaps import shares_of
from lpdg_viz.solver.dual.layout import CYCLE
from lpdg_viz.solver.dual.relaxation import SLICE
from lpdg_viz.solver.strategies.families import Search
from lpdg_viz.solver.strategies.kernels.enumerate import list_short_cycles

# A longer dictionary is cut off at this many candidates. The searching families have no such limit.
MAX_DICTIONARY = 4_000_000


def triplets(search: Search) -> Candidates:
    """All triangles of the graph."""
    return _short_cycles(search, 3)


def squares(search: Search) -> Candidates:
    """All 4-cycles that have no chord."""
    return _short_cycles(search, 4)


def triplets_or_squares(search: Search) -> Candidates:
    """The paper's choice: triangles in a graph that has any, else 4-cycles."""
    return triplets(search) or squares(search)


def squares_near_gaps(search: Search) -> Candidates:
    """List the 4-cycles at or near a gap. On a large grid the others would take memory and gain nothing."""
    loose = shares_of(search.relaxation, search.gaps(), search.relaxation.graph.tiny) > 0
    return _short_cycles(search, 4, np.flatnonzero(around(search.relaxation, loose, 2)))


def _short_cycles(search: Search, length: int, lowest: Ints | None = None) -> Candidates:
    """List the triangles or chordless 4-cycles, or only those whose lowest node is among `lowest`."""
    lowest = np.arange(search.relaxation.mrf.node_count) if lowest is None else lowest
    graph, parts, room = search.relaxation.graph, [np.empty((0, length), np.int32)], MAX_DICTIONARY
    degrees = graph.regions["degree"][lowest].astype(np.int64).clip(max=2**12)
    for part in slices(degrees ** (length - 1), SLICE // 64):
        found = max(len(lowest[part]), len(parts[-1]))
        while True:
            cycles = np.empty((found, length), np.int32)
            if (found := min(list_short_cycles(graph, lowest[part], room, cycles), room)) <= len(cycles):
                break
        parts.append(cycles[:found])
        if not (room := room - found):
            break
    return Candidates.describe(graph, CYCLE, np.full(MAX_DICTIONARY - room, length), np.concatenate(parts))

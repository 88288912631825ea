"""The families of candidates that are grown greedily, node by node, from the largest gaps."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model.limits import MAX_ARITY
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.layout import ABSENT, CYCLE, TABLE
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.strategies.families import Search
from lpdg_viz.solver.strategies.kernels.grow import grow_clusters
from lpdg_viz.solver.strategies.scores import highest


def triplets(search: Search) -> Candidates:
    """Propose triplets by the paper's greedy search: an edge with a large gap, and the node that adds most to it."""
    return _grow(search, CYCLE, 3, 2**62, cliques=True)


def cliques(search: Search) -> Candidates:
    """Propose cliques, grown until they are maximal or reach the limit on joint states."""
    return _grow(search, TABLE, MAX_ARITY, search.max_states, cliques=True)


def patches(search: Search) -> Candidates:
    """Propose connected sets, grown to the limit on joint states. They suit sparse graphs, whose cliques are small."""
    return _grow(search, TABLE, MAX_ARITY, search.max_states, cliques=False)


def _heaviest(relaxation: Relaxation, gaps: Floats, count: int) -> Ints:
    """Return the `count` edges and factors with the largest gaps. An edge's gap here includes those of its nodes."""
    first, ends, has_gap = relaxation.mrf.node_count, relaxation.ends, gaps > 0
    edges = np.flatnonzero(has_gap[first:][: len(ends)] | has_gap[ends[:, 0]] | has_gap[ends[:, 1]])
    regions = np.concatenate([first + edges, relaxation.factors])
    weights = gaps[regions]
    weights[: len(edges)] += gaps[ends[edges]].sum(axis=1)
    loose = weights > relaxation.graph.tiny
    return highest(regions[loose], weights[loose], count)


def _grow(search: Search, kind: int, size: int, max_states: int, cliques: bool) -> Candidates:
    relaxation, gaps = search.relaxation, search.gaps()
    seeds = _heaviest(relaxation, gaps, 16 * search.count)
    gains, links = np.zeros(relaxation.mrf.node_count), np.zeros(relaxation.mrf.node_count, np.int32)
    grown: Ints = np.empty((0, size), np.int32)
    # Many seeds lead to the same cluster, or to one that is there already: draw more until enough are new.
    for start in range(0, max(len(seeds), 1), search.count):
        allow_stop()
        batch = seeds[start : start + search.count]
        rows = np.full((len(batch), size), ABSENT, np.int32)
        grow_clusters(relaxation.graph, gaps, batch, max_states, cliques, gains, links, rows)
        grown = np.concatenate([grown, np.sort(rows, axis=1)])
        candidates = Candidates.from_rows(relaxation.graph, kind, grown)
        is_open = relaxation.open_among(candidates)
        if is_open.sum() >= search.count:
            break
    return candidates.take(np.flatnonzero(is_open)[: search.count])

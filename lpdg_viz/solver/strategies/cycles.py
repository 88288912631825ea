"""The family of candidates that are cycles of any length."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.candidates import MAX_LENGTH, Candidates
from lpdg_viz.solver.dual.layout import CYCLE
from lpdg_viz.solver.strategies.families import Search
from lpdg_viz.solver.strategies.kernels.paths import close_cycles, measure_preferences
from lpdg_viz.solver.strategies.scores import highest


def cycles(search: Search) -> Candidates:
    """Propose cycles whose edges all have a gap. If too few of them promise a gain, add frustrated cycles."""
    relaxation = search.relaxation
    heavy = _find_cycles(search, search.gaps(), signed=False)
    candidates = Candidates.from_rows(relaxation.graph, CYCLE, heavy)
    promising = (
        relaxation.sontag_scores(candidates, np.flatnonzero(relaxation.fits(candidates))) > relaxation.graph.tiny
    )
    if promising.sum() > tuning.PROMISING_CYCLES * search.count or not tuning.PROMISING_CYCLES:
        return candidates
    preferences = np.zeros(relaxation.region_count)
    measure_preferences(relaxation.graph, relaxation.edges, search.labelling(), preferences)
    frustrated = _find_cycles(search, preferences, signed=True)
    return Candidates.from_rows(relaxation.graph, CYCLE, np.concatenate([frustrated, heavy]))


def _find_cycles(search: Search, weights: Floats, signed: bool) -> Ints:
    relaxation = search.relaxation
    first, count = relaxation.mrf.node_count, len(relaxation.ends)
    strong = first + np.flatnonzero(np.abs(weights[first:][:count]) > relaxation.graph.tiny)
    edges = highest(strong, np.abs(weights[strong]), count)
    work, rows = (
        np.empty((3, 2 * relaxation.mrf.node_count), np.int64),
        np.empty((search.count, MAX_LENGTH), np.int32),
    )
    return rows[: close_cycles(relaxation.graph, edges, weights, signed, work, rows)]

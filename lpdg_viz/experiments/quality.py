"""Is the score any good? Each score beside what a cluster really gains."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import scipy

from lpdg_viz.model import MRF
from lpdg_viz.solver.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.pursuit import lpdg_of
from lpdg_viz.solver.relaxation import Relaxation
from lpdg_viz.solver.scores import highest
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.sweeper import Sweeper

_SETTLING_SWEEPS = 50
_GAINS = 1e-7  # gains and scores below this are ties


class Sample(NamedTuple):
    nodes: tuple[int, ...]
    lpdg: float
    sontag: float
    gain: float


def converge(mrf: MRF, options: Options) -> Iterator[Solver]:
    """Solve the pairwise relaxation fully, and end in a state of MPLP's, in which the paper scores."""
    solver = Solver(mrf, Options(tighten=False, decoder="independent"))
    while solver.status is None:
        solver.advance()
        yield solver
    solver.options = replace(options, schedule="mplp", tighten=False, stopping="never")
    for _ in range(_SETTLING_SWEEPS):
        solver.advance()
        yield solver
    solver._pursuit.choose(solver._relaxation, solver.options, solver._reference, solver._reference_gaps)


def samples(solver: Solver, count: int, sweeps: int) -> Iterator[Sample | None]:
    """The candidates with the highest LPDG, and as many others by chance. Yields None between sweeps.

    The true gain is the bound after adding the cluster and `sweeps` accelerated sweeps, less the bound of a
    control that got the same sweeps and no cluster.
    """
    relaxation, candidates = solver._relaxation, solver._pursuit.candidates
    lpdg, available = lpdg_of(relaxation, candidates, solver._reference_gaps()), np.flatnonzero(solver._pursuit.is_open)
    best = highest(available, lpdg[available], count // 2)
    others = np.random.default_rng(solver.options.seed).permutation(np.setdiff1d(available, best))
    # Among the others, those with any gap come first: in stereo, chance would find none.
    which = np.concatenate([best, others[np.argsort(lpdg[others] == 0, kind="stable")][: count - len(best)]])
    control = 0.0
    for control in _bounds(relaxation, NO_CANDIDATES, sweeps):  # noqa: B007
        yield None
    for index, sontag in zip(which, relaxation.sontag_scores(candidates, which), strict=True):
        cluster = candidates.take(index[None])
        for bound in _bounds(relaxation, cluster, sweeps):  # noqa: B007
            yield None
        yield Sample(cluster.scopes()[0], float(lpdg[index]), max(float(sontag), 0.0), bound - control)


def _bounds(start: Relaxation, clusters: Candidates, sweeps: int) -> Iterator[float]:
    relaxation = copy.deepcopy(start)
    relaxation.add_clusters(clusters)
    sweeper = Sweeper(relaxation)
    for _ in range(sweeps):
        sweeper.sweep(relaxation, "trws")
        yield relaxation.lower_bound()


def rank_correlation(scores: list[float], gains: list[float]) -> float | None:
    """Spearman's, or None where one side is constant."""
    columns = [np.where(np.array(values) > _GAINS, values, 0.0) for values in (scores, gains)]
    if len(scores) < 3 or not all(np.ptp(column) for column in columns):
        return None
    return float(scipy.stats.spearmanr(*columns).statistic)

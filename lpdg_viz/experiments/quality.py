"""Measures how well each score predicts the gain in the bound that a cluster really brings."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lpdg_viz.errors import PluginError
from lpdg_viz.experiments.race import relax
from lpdg_viz.model import MRF
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.strategies.own import is_own
from lpdg_viz.solver.trial import Sample, samples, scored

__all__ = ["Sample", "Sampling", "converge", "own_among", "rank_correlation", "samples"]

_GAINS = 1e-7  # gains and built-in scores below this are ties


def converge(mrf: MRF, options: Options) -> Iterator[Solver]:
    """Solve the pairwise relaxation, yielding the solver after each sweep and last a copy with scored candidates."""
    for solver in relax(mrf, options):
        yield solver
    yield scored(solver)


def own_among(entrants: Mapping[str, Options]) -> dict[str, Options]:
    """Return the entrants whose score was written by the user."""
    return {name: options for name, options in entrants.items() if is_own("score", options.score)}


class Sampling:
    """An iterator like `samples`, over the true gains of candidates and their LPDG, Sontag's and entrants' scores.

    A score that fails drops out, as in a race: `scores` holds those that are judged, and `errors` the rest.
    """

    def __init__(self, solver: Solver, entrants: Mapping[str, Options], count: int, sweeps: int) -> None:
        self.scores = {"lpdg": "lpdg", "sontag": "sontag"} | {name: each.score for name, each in entrants.items()}
        self.errors: dict[str, PluginError] = {}

        def begin(scores: Mapping[str, str]) -> Iterator[Sample | None]:
            """`samples` calls every score before it first yields, so a score that fails does so here."""
            rest = samples(solver, count, sweeps, scores)
            return chain(list(islice(rest, 1)), rest)

        try:
            self._samples = begin(self.scores)
        except PluginError:
            for name, score in self.scores.items():
                try:
                    begin({name: score})
                except PluginError as error:
                    self.errors[name] = error
            self.scores = {name: score for name, score in self.scores.items() if name not in self.errors}
            self._samples = begin(self.scores)

    def __iter__(self) -> Iterator[Sample | None]:
        return self._samples


def rank_correlation(scores: ArrayLike, gains: ArrayLike, is_exact: bool = False) -> float | None:
    """Return Spearman's rank correlation of scores and gains, or None if either is constant.

    Tiny values count as zero. With `is_exact` the scores are left as they are, so they may have any scale.
    """
    scores = scores if is_exact else np.where(np.asarray(scores) > _GAINS, scores, 0.0)
    columns = [np.asarray(scores), np.where(np.asarray(gains) > _GAINS, gains, 0.0)]
    if len(columns[0]) < 3 or not all(column.min() < column.max() for column in columns):
        return None
    return float(scipy.stats.spearmanr(*columns).statistic)

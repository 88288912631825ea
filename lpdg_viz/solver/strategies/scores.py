"""The registry of scores, and the five scores of the paper.

A score returns one number for each candidate, and `best_of` then chooses the highest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.gaps import lpdg_of
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.strategies.families import Situation


@dataclass(frozen=True)
class OpenCandidates(Situation):
    """The candidates not yet added, as a score function sees them. Each property is computed on first use."""

    _proposed: Candidates
    _open: Ints
    batch: int
    break_ties: bool  # by LPDG; otherwise by position
    random: np.random.Generator

    def __len__(self) -> int:
        return len(self._open)

    @cached_property
    def nodes(self) -> Scopes:
        """The nodes of each candidate."""
        return self._proposed.take(self._open).scopes()

    @cached_property
    def lpdg(self) -> Floats:
        """Each candidate's LPDG (equation 9): the sum of the local gaps inside it."""
        return lpdg_of(self._search.relaxation, self._proposed, self._search.gaps())[self._open]

    @cached_property
    def sontag(self) -> Floats:
        """Each candidate's Sontag score (equation 10): the rise of the bound that one update guarantees."""
        return self.sontag_of(np.arange(len(self)))

    def sontag_of(self, which: Ints) -> Floats:
        """Return Sontag's score, which is slow, for the candidates `which` only. Rounding error counts as 0."""
        scores = self._search.relaxation.sontag_scores(self._proposed, self._open[which])
        return np.where(scores > self._search.relaxation.graph.tiny, scores, 0.0)


Score = Callable[[OpenCandidates], Floats]
SCORES: dict[str, Score] = {}
SCORE_LABELS: dict[str, str] = {}


def add_score(name: str, score: Score, label: str) -> None:
    """Make a score valid in options, flags, menus and races from now on."""
    SCORES[name], SCORE_LABELS[name] = score, label


def highest(indices: Ints, values: Floats, count: int) -> Ints:
    """The `count` indices with the highest values, best first. Ties keep their order."""
    if len(indices) > count:
        keep = values >= np.partition(values, -count)[-count]
        indices, values = indices[keep], values[keep]
    return indices[np.argsort(-values, kind="stable")[:count]]


def best_of(scores: Floats, count: int) -> Ints:
    """Return the indices of at most `count` scores, best first.

    A score of 0 means "do not add", unless some score is negative, in which case only -inf means that.
    """
    wanted = np.flatnonzero(scores > (-np.inf if (scores < 0).any() else 0))
    return highest(wanted, scores[wanted], count)


def _in_order(candidates: OpenCandidates, picks: Ints) -> Floats:
    """Return scores that rank `picks` in their order, and are 0 for all other candidates."""
    scores = np.zeros(len(candidates))
    scores[picks] = np.arange(len(picks), 0, -1)
    return scores


def _by_sontag(candidates: OpenCandidates, among: Ints) -> Floats:
    """Rank a batch by Sontag's score. Ranks let a candidate that scores 0 fill the batch, as it may pay off later."""
    if candidates.break_ties:
        among = highest(among, candidates.lpdg[among], len(among))
    return _in_order(candidates, highest(among, candidates.sontag_of(among), candidates.batch))


def _hybrid(candidates: OpenCandidates) -> Floats:
    return _by_sontag(candidates, np.sort(best_of(candidates.lpdg, candidates.top_k)))


def _random(candidates: OpenCandidates) -> Floats:
    count = min(candidates.batch, len(candidates))
    return _in_order(candidates, candidates.random.choice(len(candidates), count, replace=False))


add_score("sontag", lambda them: _by_sontag(them, np.arange(len(them))), "Sontag")
add_score("crisp-sontag", lambda them: _by_sontag(them, np.flatnonzero(them.lpdg > 0)), "Sontag where LPDG > 0")
add_score("lpdg", lambda them: them.lpdg, "LPDG")
add_score("hybrid", _hybrid, "Hybrid: LPDG, then Sontag")
add_score("random", _random, "Random")
PAPER_SCORES = ("sontag", "crisp-sontag", "lpdg", "hybrid", "random")

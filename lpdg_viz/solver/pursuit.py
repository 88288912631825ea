"""Finding and choosing the next clusters (line 13 of Algorithm 1), and moving on to larger ones."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.errors import PluginError
from lpdg_viz.solver.checked import checked_candidates
from lpdg_viz.solver.dual.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, noted_scopes, require
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.strategies.dictionary import squares_near_gaps
from lpdg_viz.solver.strategies.families import Family, Search
from lpdg_viz.solver.strategies.own import family_named, score_named
from lpdg_viz.solver.strategies.scores import OpenCandidates, best_of

# A round is slow if it closes less than this part of the gap.
SLOW = 0.1
_NO_PROGRESS = 1e-5
_FIRST_STATES = 2**9
_STATES_STEP = 8
_DENSE = 12  # mean degree
_REST = 4  # rounds before a family that found nothing is asked again
# Past this many pairs of edges at a node, listing the triplets costs more than searching for them.
_LISTABLE = 1_500_000
# What one automatic round may add, in entries of joint tables.
_STATES_PER_ROUND = 2**20
_STATES_ON_A_LARGE_GRID = 2**18  # a few squares close its gap as soon as many do


class Rung(NamedTuple):
    family: str
    max_states: int


# A round that adds nothing keeps the sweeps' momentum, which often gains more than new clusters would.
_WAIT = Rung("", 0)
_WAITS = 4
_NEAR_GAPS = Rung("squares near gaps", 0)


class Pursuit:
    """The latest candidates, and a record of how much each family has helped."""

    def __init__(self, seed: int) -> None:
        self.candidates = NO_CANDIDATES
        self.is_open: Bools = np.zeros(0, bool)
        self._credited: Rung | None = None
        self.chosen = NO_CANDIDATES
        self._picks: Ints = np.zeros(0, np.int64)
        self._listed: tuple[str, Candidates] | None = None  # a family, and its members
        self._is_current = False
        self._progress: dict[Rung, float] = {}
        self._resting: dict[Rung, int] = {}
        self._waits = 0
        self.reseed(seed)

    def reseed(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)

    def notes(self) -> Noted:
        """A family's list is left out unless it is in use, since it can be made again."""
        listed = self._listed[0] if self._listed and self._listed[1] is self.candidates and self._is_current else None
        record = {
            "progress": [*self._progress.items()],
            "resting": [*self._resting.items()],
            "credited": self._credited,
            "random": self._random.bit_generator.state,
        }
        scopes = noted_scopes("candidates", self.candidates.scopes()) | noted_scopes("chosen", self.chosen.scopes())
        choice = {"open": self.is_open.copy(), "picks": self._picks, "listed": listed, "waits": self._waits}
        return scopes | choice | {"pursuit": json.dumps(record)}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        self.candidates = checked_candidates(relaxation, notes.scopes("candidates"))
        self.chosen = checked_candidates(relaxation, notes.scopes("chosen"))
        self.is_open, self._picks = notes.array("open", np.bool_, len(self.candidates)), notes.array("picks", np.int64)
        require(((self._picks >= 0) & (self._picks < len(self.candidates))).all(), "picks")
        if "listed" in notes:
            self._listed, self._is_current = (notes.text("listed"), self.candidates), True
        self._waits = notes.count("waits")
        try:
            record = json.loads(notes.text("pursuit"))
            self._progress = {Rung(str(name), int(cap)): float(closed) for (name, cap), closed in record["progress"]}
            self._resting = {Rung(str(name), int(cap)): int(rounds) for (name, cap), rounds in record["resting"]}
            self._credited = (
                Rung(str(record["credited"][0]), int(record["credited"][1])) if record["credited"] else None
            )
            self._random.bit_generator.state = record["random"]
            # Under an even increment the generator can stick at zero, and a draw then never ends.
            is_sound = record["random"]["state"]["inc"] % 2 == 1
        except (ValueError, TypeError, LookupError, ArithmeticError):
            is_sound = False
        require(is_sound, "pursuit")

    def ladder(self, relaxation: Relaxation, options: Options) -> list[Rung]:
        """The families to draw from, cheapest first."""
        if options.family != "auto":
            return [Rung(options.family, options.max_states)]
        degrees = relaxation.graph.regions["arity"][: relaxation.mrf.node_count].astype(float)
        is_dense = degrees.mean() > _DENSE
        rungs = [Rung("greedy" if is_dense and degrees @ degrees > 2 * _LISTABLE else "dictionary", 0)]
        rungs = [_NEAR_GAPS] if relaxation.is_large_grid else rungs
        caps = [min(_FIRST_STATES, options.max_states)]
        while caps[-1] < options.max_states:
            caps.append(min(_STATES_STEP * caps[-1], options.max_states))
        # Where cliques are large, a cycle or patch costs as much as one and covers far fewer edges.
        if is_dense:
            rungs += [Rung("cliques", caps[0]), _WAIT, *(Rung("cliques", cap) for cap in caps[1:])]
            return [*rungs, Rung("cycles", caps[-1]), Rung("patches", caps[-1])]
        rungs += [Rung("cliques", caps[0]), Rung("cycles", 0), _WAIT]
        return rungs + [Rung("patches", cap) for cap in caps]

    def choose(
        self,
        relaxation: Relaxation,
        options: Options,
        labelling: Callable[[], Ints],
        gaps: Callable[[], Floats],
    ) -> None:
        """Score the candidates of the most promising family that has any to offer. If that fails, all is as it was."""
        before, drawn = vars(self) | {"_progress": dict(self._progress)}, self._random.bit_generator.state
        try:
            self._choose(relaxation, options, labelling, cache(gaps))
        except PluginError:
            vars(self).update(before)
            self._random.bit_generator.state = drawn
            raise

    def _choose(
        self, relaxation: Relaxation, options: Options, labelling: Callable[[], Ints], gaps: Callable[[], Floats]
    ) -> None:
        for rung in self._by_promise(self.ladder(relaxation, options)):
            if rung == _WAIT:
                self.chosen, self._picks, self._credited = NO_CANDIDATES, self._picks[:0], rung
                return
            count = max(options.top_k, options.batch)
            self._propose(rung, search := Search(relaxation, labelling, gaps, count, rung.max_states))
            available, break_ties = np.flatnonzero(self.is_open), options.stopping != "paper"
            offered = OpenCandidates(search, self.candidates, available, options.batch, break_ties, self._random)
            picks = available[best_of(score_named(options.score)(offered), options.batch)]
            if options.family == "auto":
                sizes = self.candidates.records["size"][picks]
                most = _STATES_ON_A_LARGE_GRID if relaxation.is_large_grid else _STATES_PER_ROUND
                picks = picks[np.cumsum(sizes) - sizes < most]
            self._picks = picks[: relaxation.affordable(self.candidates.take(picks))]
            self.chosen = self.candidates.take(self._picks)
            self._credited = rung if self.chosen else None
            if self.chosen:
                return
            self._progress[rung], self._resting[rung] = 0.0, _REST

    def add(self, relaxation: Relaxation) -> Ints:
        """Add the chosen clusters, and return their regions."""
        self.is_open[self._picks] = False
        return relaxation.add_clusters(self.chosen)

    def note_foreign(self, added: Candidates) -> None:
        """Record clusters that were added from outside, in place of this round's choice."""
        self.chosen, self._picks, self._is_current = added, self._picks[:0], False
        self._credited = None

    def note_progress(self, closed: float) -> None:
        """Credit the family in use with the part of the gap that the round closed."""
        if self._credited is not None:
            self._progress[self._credited] = closed if closed >= _NO_PROGRESS else 0.0
        # Clusters pay off late, and momentum takes a few rounds to build: a slow addition is followed by a wait.
        if closed < _NO_PROGRESS:
            self._waits = 0
        elif self._credited != _WAIT and closed < SLOW / 2 and _WAIT in self._progress:
            self._waits = _WAITS
        else:
            self._waits = max(self._waits - 1, 0)

    def _by_promise(self, ladder: list[Rung]) -> list[Rung]:
        """The best family so far leads, unless it is slow and a dearer one is untried."""
        if self._waits and _WAIT in ladder:
            return [_WAIT]
        self._resting = {rung: rounds - 1 for rung, rounds in self._resting.items() if rounds > 1}
        awake = [rung for rung in ladder if rung not in self._resting]
        tried = sorted((rung for rung in awake if rung in self._progress), key=lambda rung: -self._progress[rung])
        untried = [rung for rung in awake if rung not in self._progress]
        best = max((self._progress[rung] for rung in ladder if rung in self._progress), default=0.0)
        # The dearer the clusters, the slower the others must be before they are worth it.
        due = [rung for rung in untried if best < SLOW * math.sqrt(_FIRST_STATES / max(rung.max_states, _FIRST_STATES))]
        return due + tried + untried[len(due) :] or ladder[:1]

    def _propose(self, rung: Rung, search: Search) -> None:
        family = Family(squares_near_gaps, exhaustive=False) if rung == _NEAR_GAPS else family_named(rung.family)
        relaxation = search.relaxation
        if not family.exhaustive:
            self.candidates = family.propose(search)
        elif self._listed is None or self._listed[0] != rung.family:
            self.candidates = family.propose(search)
            self._listed = (rung.family, self.candidates)
        elif self.candidates is self._listed[1] and self._is_current:
            return
        else:
            self.candidates = self._listed[1]
        self.is_open, self._is_current = relaxation.open_among(self.candidates), True

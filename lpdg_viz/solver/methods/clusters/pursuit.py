"""Finding and choosing the next clusters, which is line 13 of Algorithm 1."""

import copy
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.errors import PluginError
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.checked import checked_candidates
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.methods.clusters.escalation import NEAR_GAPS, WAIT, Escalation, Source, sources
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.snapshot import checked, unsaved, whole_numbers
from lpdg_viz.solver.state import State
from lpdg_viz.solver.stopping import RULES
from lpdg_viz.solver.strategies.dictionary import squares_near_gaps
from lpdg_viz.solver.strategies.families import Family, Search
from lpdg_viz.solver.strategies.own import family_named, score_named
from lpdg_viz.solver.strategies.scores import OpenCandidates, best_of

_NONE = np.zeros(0, np.int64)


@dataclass
class Pursuit:
    """The latest candidates, the choice among them, and when each cluster was added."""

    candidates: Candidates = checked(checked_candidates, NO_CANDIDATES, Candidates.scopes)
    is_open: Bools = checked(lambda _, flags: flags > 0, _NONE > 0)  # which of them no cluster covers yet
    listed_by: str | None = None  # the family whose every member they are, while `is_open` is up to date
    chosen: Candidates = checked(checked_candidates, NO_CANDIDATES, Candidates.scopes)
    picks: Ints = checked(whole_numbers, _NONE)  # where those are among the candidates
    additions: list[tuple[int, int]] = unsaved(())  # the first region of each addition, and its step
    escalation: Escalation = field(default_factory=Escalation)
    dictionary: tuple[str, Candidates] | None = unsaved(None)  # the family that was last listed whole, and its list

    def choose(self, state: State, options: Options) -> None:
        """Score the candidates of the most promising family that has any to offer. If that fails, nothing changes."""
        before = vars(self) | {"escalation": copy.copy(self.escalation)}
        try:
            self._choose(state, options)
        except PluginError:
            vars(self).update(before)
            raise

    def _choose(self, state: State, options: Options) -> None:
        relaxation, gaps, break_ties = (
            state.relaxation,
            cache(state.reference_gaps),
            RULES[options.stopping].breaks_ties_by_lpdg,
        )
        random = np.random.default_rng([options.seed, state.progress.rounds])
        for source in self.escalation.by_promise(sources(relaxation, options)):
            self.chosen, self.picks, self.escalation.in_use = NO_CANDIDATES, _NONE, source.name
            if source == WAIT:
                return
            search = Search(relaxation, state.reference, gaps, max(options.top_k, options.batch), source.max_states)
            self._propose(source, search)
            available = np.flatnonzero(self.is_open)
            offered = OpenCandidates(search, self.candidates, available, options.batch, break_ties, random)
            picks = available[best_of(score_named(options.score)(offered), options.batch)]
            if options.family == "auto":
                most = tuning.STATES_PER_ROUND_ON_A_LARGE_GRID if relaxation.is_large_grid else tuning.STATES_PER_ROUND
                sizes = self.candidates.records["size"][picks]
                picks = picks[np.cumsum(sizes) - sizes < most]
            self.picks = picks[: relaxation.affordable(self.candidates.take(picks))]
            self.chosen = self.candidates.take(self.picks)
            if self.chosen:
                return
            self.escalation.note_nothing_from(source)
        self.escalation.in_use = None

    def _propose(self, source: Source, search: Search) -> None:
        family = Family(squares_near_gaps, exhaustive=False) if source == NEAR_GAPS else family_named(source.family)
        if not family.exhaustive:
            self.candidates, self.listed_by = family.propose(search), None
        elif self.listed_by == source.family:
            return
        else:
            if not self.dictionary or self.dictionary[0] != source.family:
                self.dictionary = source.family, family.propose(search)
            self.listed_by, self.candidates = self.dictionary
        self.is_open = search.relaxation.open_among(self.candidates)

    def replace_choice(self, clusters: Candidates) -> None:
        """Put clusters from elsewhere in place of this round's choice."""
        self.chosen, self.picks, self.listed_by, self.escalation.in_use = clusters, _NONE, None, None

    def add_chosen(self, relaxation: Relaxation, step: int) -> bool:
        """Add the chosen clusters to the relaxation, and return whether any of them is new."""
        self.is_open[self.picks] = False
        if len(added := relaxation.add_clusters(self.chosen)):
            self.additions = [*self.additions, (int(added[0]), step)]
        return len(added) > 0

    def is_exhausted(self, relaxation: Relaxation) -> bool:
        """Whether no candidate is left, or none fits in memory."""
        return not (self.is_open.any() and relaxation.affordable(self.candidates.take(np.arange(1))))

    def added_at(self, clusters: Ints) -> Ints:
        """Return the step at which each of these regions was added."""
        firsts, steps = np.array(self.additions, np.int64).reshape(-1, 2).T
        return steps[np.searchsorted(firsts, clusters, side="right") - 1]

"""Which method takes the next step, and when the run ends. No other place decides either.

1. The first method that the options allow leads. That is cluster pursuit, unless another is asked for.
2. Whenever a method pauses, each of the others is offered a turn. It may spend a small share of the work so far, so
   it costs little where clusters suffice.
3. A method has no such limit if the options name it, if its gap is far smaller than that of the messages, or if the
   method that is ahead has stalled.
4. The run ends with a checked proof, or when that method has stalled and no other takes over.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import cast

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate import CERTIFICATE_GAP, Checked, Proofs, Verdict, check
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.frame import PROOFS, STOPPED, Status, gap_between
from lpdg_viz.solver.methods import METHODS, allowed_methods, check_methods
from lpdg_viz.solver.methods.clusters.method import ClusterPursuit
from lpdg_viz.solver.methods.interface import Method, Offer, Outcome
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.snapshot import unsaved
from lpdg_viz.solver.state import State
from lpdg_viz.solver.stopping import RULES

PAPER_METHOD = next(iter(METHODS))


@dataclass
class Scheduler:
    """A whole run: the shared state, each method's own, and whose turn it is."""

    state: State
    upcoming: str  # the method of the next step
    latest: str = PAPER_METHOD  # the method of the last one
    methods: dict[str, Method] = field(default_factory=lambda: {name: new() for name, new in METHODS.items()})
    stalls: dict[str, Status] = field(default_factory=dict)  # why each of these methods can do no more
    declined: list[str] = field(default_factory=list)  # the methods that had no step to offer after the latest stall
    next_check: int = 0  # the step before which no proof is checked again
    refused_gap: float | None = None  # the gap that the last check found, if the run went on
    checked: Checked | None = unsaved(None)  # what the latest check found
    is_in_mid_step: bool = unsaved(False)  # a step was given up halfway

    @property
    def clusters(self) -> ClusterPursuit:
        """The paper's method, which also takes the clusters that a person chooses."""
        return cast(ClusterPursuit, self.methods[PAPER_METHOD])

    def take_step(self) -> None:
        """Let the method whose turn it is take a step, and decide what follows."""
        state, progress, method = self.state, self.state.progress, self.methods[self.upcoming]
        progress.step, progress.phase, state.verdict = progress.step + 1, method.next_phase, None
        outcome, self.latest = method.step(state), self.upcoming
        state.other_bound = max(state.other_bound, method.lower_bound())
        if self.latest != PAPER_METHOD:
            progress.note_use_of(self.latest)
        ends_runs = RULES[state.options.stopping].ends_runs
        if ends_runs and (outcome in ("closed", "finished") or (state.is_closed and progress.step >= self.next_check)):
            self.end("stalled" if outcome == "finished" else None)
        if outcome != "working" and not progress.status and (stall := self._pass_turn(outcome)) and ends_runs:
            self.end(stall)

    def _pass_turn(self, outcome: Outcome) -> Status | None:
        """Choose the method of the next step. Returns the reason to end the run, if none can do more."""
        state, (leader, *others) = self.state, allowed_methods(self.state.options)
        self.stalls.pop(self.latest, None)
        if outcome in ("stalled", "exhausted", "relaxed"):
            self.stalls[self.latest], self.declined = outcome, []
        ahead = [
            name for name in others if tuning.AHEAD * (state.energy - self.methods[name].lower_bound()) < state.gap
        ]
        stall = next((self.stalls[name] for name in (leader, *ahead) if name in self.stalls), None)
        for name in others:
            method, is_last_resort = self.methods[name], stall is not None and name not in self.declined
            is_free = is_last_resort or name in ahead or method.is_asked_for(state.options)
            work = sum(each.spent for each in self.methods.values()) - method.spent
            if name in self.stalls or (
                name != self.latest and (state.is_closed or not (is_free or work > tuning.FIRST_TRY))
            ):
                continue
            budget = np.inf if is_free else tuning.SIDE_SHARE * work - method.spent
            if method.plan(state, Offer(budget, work, name == self.latest, is_last_resort)):
                self.upcoming = name
                return None
            self.declined += [name] if is_last_resort else []
        self.upcoming = leader
        return stall

    def proofs(self) -> Proofs:
        """Return what the methods can show beside the messages."""
        parts = zip(*(method.proofs(self.state) for method in self.methods.values()), strict=True)
        return Proofs(*(next((proof for proof in offered if proof is not None), None) for offered in parts))

    def check(self) -> Verdict:
        """Return what the independent check makes of the messages and the other proofs."""
        state, relaxation = self.state, self.state.relaxation
        rest = self.proofs(), state.options.round_bound, self.checked
        verdict = check(relaxation.mrf, relaxation.dual(), state.labelling, *rest)
        self.checked = verdict.checked
        return verdict

    def end(self, reason: Status | None) -> None:
        """End with what the independent check proves, or else for `reason`. With neither, the run goes on."""
        state, progress = self.state, self.state.progress
        self._tidy()
        verdict = state.verdict = self.check()
        state.precision.set_unit(state.relaxation, verdict.threshold / CERTIFICATE_GAP)
        gap = gap_between(verdict.energy, verdict.lower_bound)
        # If a second check is no better than the first, what is left is rounding, which no sweep removes.
        unrounded = gap + verdict.rounded_up_by
        reason = reason or ("stalled" if self.refused_gap is not None and unrounded >= self.refused_gap else None)
        progress.status = verdict.status or (
            "within_tolerance" if CERTIFICATE_GAP < state.options.tolerance >= gap else reason
        )
        self.next_check, self.refused_gap = (
            (0, None) if progress.status else (progress.step + tuning.REVIEW_PERIOD, unrounded)
        )
        state.trusts_rounding &= progress.status is not None
        progress.beyond = tuple(name for name in progress.beyond if name != "rounding")  # of an earlier end
        if progress.status and verdict.rounded_up_by > verdict.threshold:
            progress.note_use_of("rounding")

    def interrupt(self, reason: Status, improve: bool) -> None:
        """End now. After a whole step that is with a check, and may `improve` the labelling first."""
        if self.is_in_mid_step:
            self._tidy()
            self.state.progress.status, self.is_in_mid_step = reason, False
        elif self.state.progress.status is None:
            if improve and self.latest == PAPER_METHOD:
                self.clusters.review(self.state)
            self.end(reason)

    def _tidy(self) -> None:
        """Discard the rounding that has built up in the tables and the energy, and take the latest decoding."""
        state = self.state
        state.sweeper.drop_momentum()
        # An update of the model has just rebuilt the tables, and few sweeps in a small focus add little rounding.
        if (
            not self.clusters.is_warm
            or self.refused_gap is not None
            or self.is_in_mid_step
            or state.sweeper.is_everywhere
        ):
            state.bound = state.relaxation.rebuild()
        state.best.rescore(state.relaxation)
        state.best.forget_gaps()
        state.take_decoding()

    def add_next(self, clusters: Candidates) -> None:
        """Make the next step add these clusters and begin a round."""
        self.clusters.add_next(self.state, clusters)
        self.state.progress.status, self.upcoming = None, PAPER_METHOD

    def offer(self, labelling: Ints) -> None:
        """Take a step that only offers this labelling. A run that had ended is checked again."""
        state, progress = self.state, self.state.progress
        progress.step, progress.phase, state.verdict = progress.step + 1, "accept", None
        state.best.offer(state.relaxation, state.decodings.take())
        state.best.offer(state.relaxation, labelling)
        state.fit_precision()
        if progress.status or (state.is_closed and RULES[state.options.stopping].ends_runs):
            self.end(None if progress.status in (*PROOFS, *STOPPED) else progress.status)

    def is_reopened_by(self, options: Options) -> bool:
        """Whether the run has ended, and would go on under these options."""
        status = self.state.progress.status
        is_proven = status in PROOFS and RULES[options.stopping].ends_runs
        return status is not None and options != self.state.options and not is_proven

    def change_options(self, options: Options) -> None:
        """Use these options from the next step on."""
        state, before = self.state, self.state.options
        check_methods(state.relaxation.mrf, [options])
        roles = [
            [(each.is_allowed(them), each.is_asked_for(them)) for each in METHODS.values()]
            for them in (before, options)
        ]
        is_reopened, state.options = self.is_reopened_by(options), options
        if is_reopened or roles[0] != roles[1]:
            state.progress.status = None if is_reopened else state.progress.status
            self.upcoming, self.stalls, self.declined = allowed_methods(options)[0], {}, []
            for method in self.methods.values():
                method.reopen(state)
        if options.schedule != before.schedule:
            state.refocus()

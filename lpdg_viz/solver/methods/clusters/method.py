"""Algorithm 1: relax; then score, add and tighten, round after round."""

import copy
from dataclasses import dataclass, field

import numpy as np

from lpdg_viz.slices import allow_stop
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual import jams
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.frame import Phase
from lpdg_viz.solver.methods.clusters.pursuit import Pursuit
from lpdg_viz.solver.methods.clusters.view import MessageView
from lpdg_viz.solver.methods.interface import Method, Outcome
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal import coarse
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.decoding import margins
from lpdg_viz.solver.primal.moves import LargeMoves
from lpdg_viz.solver.primal.repair import Repair
from lpdg_viz.solver.snapshot import require
from lpdg_viz.solver.state import State
from lpdg_viz.solver.stopping import RULES, least_gain


@dataclass
class ClusterPursuit(Method):
    """Message passing on the LP relaxation, which clusters tighten."""

    next_phase: Phase = "relax"
    unreviewed_sweeps: int = 0
    first_sweep: int = 0  # the run's count of sweeps when it got its present model
    is_warm: bool = False  # the messages then came from sweeps on an earlier model
    escapes: int = 0  # from jams
    unjammed_gap: float = np.inf  # the gap when no jam was last found
    pursuit: Pursuit = field(default_factory=Pursuit)
    repair: Repair = field(default_factory=Repair)
    moves: LargeMoves = field(default_factory=LargeMoves)

    @staticmethod
    def is_allowed(options: Options) -> bool:
        return options.relaxation in ("auto", "local")

    def step(self, state: State) -> Outcome:
        match self.next_phase:
            case "relax":  # pass messages on the pairwise relaxation until its bound stops rising
                return self._judge_relaxation(state, self.sweep(state))
            case "score":  # rank the candidate clusters, and choose a batch
                self.pursuit.choose(state, state.options)
                self.next_phase = "add"
            case "add":  # with zero messages, so the bound stays
                self._add_chosen(state)
                self.next_phase = "tighten"
            case _:  # pass messages from that warm start
                self.sweep(state)
                if self.unreviewed_sweeps >= state.options.sweeps_per_round:
                    return self._judge_round(state)
        return "working"

    def add_next(self, state: State, clusters: Candidates) -> None:
        """Make the next step add these clusters, in place of any that the score chose."""
        self.pursuit.replace_choice(clusters)
        self.next_phase = "add"
        self.reopen(state)

    def reopen(self, state: State) -> None:
        state.reviewed_bounds = [state.bound]

    def resume(self, state: State) -> None:
        require(self.pursuit.is_open.shape == (len(self.pursuit.candidates),), "the candidates")

    def view(self, state: State) -> MessageView:
        return MessageView(state, self.pursuit)

    def sweep(self, state: State) -> float:
        """Pass messages once, and return by how much the bound rose."""
        schedule = state.schedule
        if (relaxation := state.relaxation.laid_out(schedule.is_sequential)) is not state.relaxation:
            state.relaxation = relaxation
            state.restart_sweeps()
        is_first = state.progress.sweeps == self.first_sweep and state.sweeper.is_everywhere
        earlier = copy.copy(relaxation) if is_first and self.is_warm else None
        before, quick = state.bound, self._head_start(state) if is_first else 0
        state.bound = schedule.sweep(relaxation, state.sweeper, before)
        if quick and state.bound < before:  # the quick sweeps went astray, so begin again without them
            if earlier:
                relaxation = state.relaxation = earlier
            else:
                relaxation.replace_costs(relaxation.costs)
            state.sweeper.drop_momentum()
            state.bound = schedule.sweep(relaxation, state.sweeper, before)
        state.progress.sweeps += quick + 1
        self.unreviewed_sweeps += quick // tuning.HEAD_START_SPEEDUP + 1
        if schedule.keeps_each_decoding or state.options.decoder == "independent":
            state.take_decoding()
            state.best.forget_gaps()
            return np.inf if state.fit_precision() else state.bound - before
        state.decodings.follow(relaxation, state.sweeper.focus, state.best.energy)
        if is_first:
            self._begin_large_moves(state)
        return state.bound - before

    def review(self, state: State) -> float:
        """Improve the best labelling after some sweeps, and return the part of the gap that those closed."""
        focus, bounds = state.sweeper.focus, state.reviewed_bounds
        self.spent += (work := self.unreviewed_sweeps * focus.operations(state.relaxation))
        if not (state.schedule.keeps_each_decoding and state.options.decoder == "independent"):
            is_slow, loose = state.bound - bounds[-1] < tuning.SLOW * state.gap, state.best.loose
            if is_slow and loose is not None and loose.mean() > tuning.WIDE_GAP:
                state.search_labellings(focus.nodes, tuning.SIDE_SHARE * work)
            self._decode(state, work, skips_decoder=self._make_large_moves(state, work, is_slow))
            state.fit_precision()
        gain, self.unreviewed_sweeps = state.bound - state.reviewed_bounds[-1], 0
        state.reviewed_bounds = [*state.reviewed_bounds[-tuning.PATIENCE :], state.bound]
        closed = 1.0 if gain == np.inf else gain / (gain + state.gap) if gain > 0 else 0.0
        # The review itself costs about one full sweep.
        state.sweeper.contest.note(closed, (work / (3 * state.relaxation.entries) + 1) / tuning.REVIEW_PERIOD)
        return closed

    def _begin_large_moves(self, state: State) -> None:
        """After the first sweep, replace a very poor labelling by one from coarse grids."""
        relaxation, best = state.relaxation, state.best
        is_due = coarse.applies(relaxation) and state.relative_gap > tuning.VERY_POOR
        if is_due and self.moves.is_allowed(relaxation, state.options):
            best.offer(relaxation, state.decodings.take())
            before = best.energy
            self.moves.charge(coarse.improve(relaxation, best))
            state.note_gain_of("large moves", before)

    def _make_large_moves(self, state: State, work: int, is_slow: bool) -> bool:
        """Try large moves if the labelling is poor or the gap closes slowly. Returns whether they replace decoding."""
        relaxation, best, is_poor = state.relaxation, state.best, state.relative_gap > tuning.POOR_LABELLING
        is_due = (is_poor or is_slow) and self.spent > tuning.FIRST_TRY
        if not (is_due and self.moves.is_allowed(relaxation, state.options)):
            return False
        best.offer(relaxation, state.decodings.take())
        before, rise = best.energy, state.bound - state.reviewed_bounds[-1]
        self.moves.spend(relaxation, best, state.sweeper.focus, work, rise, is_poor)
        state.note_gain_of("large moves", before)
        # While a wide gap closes fast, the bound is to blame for it, and repairs would not know where to look.
        return is_poor and (best.energy < before or not is_slow)

    def _decode(self, state: State, work: int, skips_decoder: bool) -> None:
        """Improve the best labelling with the options' decoder, unless that is skipped, and find the loose nodes."""
        relaxation, best, focus, decoder = state.relaxation, state.best, state.sweeper.focus, state.options.decoder
        before = best.energy
        if decoder != "independent" and not skips_decoder:  # that decoding has been taken after each sweep
            best.decode(relaxation, focus)
        shares = best.shares(relaxation, focus)
        is_repaired = decoder == "repair" and not skips_decoder and self.repair.spend(relaxation, best, shares, work)
        if best.offer(relaxation, state.decodings.take()) or is_repaired:
            best.forget_gaps()
            shares = best.shares(relaxation, focus)
        if best.energy != before:
            best.rescore(relaxation)
        best.loose = shares > 0

    def _head_start(self, state: State) -> int:
        """Take the schedule's quick first sweeps, if it has any, and return their number."""
        relaxation, options, taken = state.relaxation, state.options, 0
        count = min(options.head_start, options.first_sweeps - 1)
        for labelling, sweeps in state.schedule.head_start(relaxation, state.sweeper, count, self.is_warm):
            if options.decoder != "independent":
                (state.best.merge if taken else state.best.offer)(relaxation, labelling)
            taken = sweeps
        if taken:
            state.best.rescore(relaxation)
        return taken

    def _judge_relaxation(self, state: State, gain: float) -> Outcome:
        """After a sweep of the first relaxation: review it if that is due, and end it if it no longer gains."""
        is_judged_at_reviews = state.schedule.is_judged_at_reviews
        is_over = state.progress.sweeps - self.first_sweep >= state.options.first_sweeps
        is_over |= not is_judged_at_reviews and gain < least_gain(state)
        if not (is_over or self._is_review_due(state)):
            return "working"
        closed = self.review(state)
        has_levelled_off = is_judged_at_reviews and self._has_levelled_off(state, closed)
        if is_judged_at_reviews and (has_levelled_off or closed < tuning.CRAWLING) and self._escape(state):
            has_levelled_off = False
        if is_over or has_levelled_off:
            state.reviewed_bounds = [state.bound]
            return self._settle(state)
        if not is_judged_at_reviews:
            return "working"
        sweeper = state.sweeper
        sweeper.adapt_radius(is_slow=closed < tuning.SLOW)
        state.refocus(everywhere=sweeper.is_everywhere and closed > tuning.FAST)
        return "paused" if closed < tuning.SLOW else "working"

    def _is_review_due(self, state: State) -> bool:
        progress, is_between_foci = state.progress, state.sweeper.is_between_foci
        period = tuning.FULL_SWEEPS if is_between_foci and progress.step > 1 else tuning.REVIEW_PERIOD
        return self.unreviewed_sweeps >= period or (
            progress.sweeps - self.first_sweep == tuning.EARLY_REVIEW and (self.is_warm or state.relaxation.is_small)
        )

    def _has_levelled_off(self, state: State, closed: float) -> bool:
        """Where clusters will follow, sweeps need not go on to the end."""
        has_stalled = state.reviewed_bounds[-1] - state.reviewed_bounds[-2] < least_gain(state)
        if not state.options.tighten:
            return has_stalled and state.sweeper.is_everywhere
        return has_stalled or (closed < tuning.CRAWLING and not state.sweeper.is_between_foci)

    def _escape(self, state: State) -> bool:
        """Free the messages if they have jammed below the LP's optimum, and return whether they had."""
        relaxation, best, before = state.relaxation, state.best, self.escapes
        is_due = state.gap < (1 - tuning.CHANGED_GAP) * self.unjammed_gap and state.energy < np.inf
        while is_due and self.escapes < tuning.MOST_ESCAPES and jams.can_jam(relaxation) and not state.is_closed:
            good = best
            if state.options.decoder == "independent":  # whose wrong labels would hide the jam
                good = BestLabelling(best.labelling.copy(), best.energy)
                good.decode(relaxation, Focus.everywhere(relaxation))
            shares = good.shares(relaxation, state.sweeper.focus)
            move = jams.way_out(relaxation, good.labelling, shares, good.energy - state.bound, margins(relaxation))
            if move is not None:
                state.sweeper.drop_momentum()
                is_due = jams.take(relaxation, state.schedule, move)
                state.bound = relaxation.lower_bound()
                best.forget_gaps()
            if move is None or not is_due:
                self.unjammed_gap = state.gap
                break
            self.escapes += 1
            allow_stop()
        return self.escapes > before

    def _add_chosen(self, state: State) -> None:
        state.begin_round()
        if self.pursuit.chosen:
            state.sweeper.drop_momentum()  # the pool may need its room to grow
        if self.pursuit.add_chosen(state.relaxation, state.progress.step):
            state.bound = state.relaxation.lower_bound()
            state.refocus(also=self.pursuit.chosen.scopes().nodes)
        else:
            state.refocus()
        self.unreviewed_sweeps = 0

    def _judge_round(self, state: State) -> Outcome:
        closed = self.review(state)
        self.pursuit.escalation.note_progress(closed)
        state.sweeper.adapt_radius(is_slow=closed < tuning.SLOW)
        outcome, is_exhausted = self._settle(state), self.pursuit.is_exhausted(state.relaxation)
        if outcome == "paused" and RULES[state.options.stopping].has_stalled(state, is_exhausted):
            return "exhausted" if is_exhausted else "stalled"
        return outcome

    def _settle(self, state: State) -> Outcome:
        state.settled_at, self.next_phase = state.progress.step, "score" if state.options.tighten else "relax"
        return "paused" if state.options.tighten else "relaxed"

"""When to review the labelling, when to move on, and when to stop."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import choice
from lpdg_viz.solver.certificate import CERTIFICATE_GAP
from lpdg_viz.solver.frame import Status, gap_between
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.pursuit import SLOW
from lpdg_viz.solver.state import State

_STALL = 1e-4  # the paper's least gain of a sweep or a round
_PATIENCE = 30  # rounds over which the patient rule adds up that gain
_PERIOD = 16  # sweeps between reviews of the first relaxation
_SURVEY = 2  # full sweeps between two narrow foci
_WIDE = 0.25  # a gap in which this part of the nodes share is worth annealing
_MOST_DESCENTS = 200  # steps of the semidefinite relaxation before any inequality


def review(state: State) -> float:
    """Improve the labelling after a period of sweeps. Returns the part of the gap that they closed."""
    options, progress, focus = state.options, state.progress, state.sweeper.focus
    work = progress.unreviewed_sweeps * focus.operations(state.relaxation)
    state.beyond.work += work
    if options.schedule != "mplp" or options.decoder != "independent":
        if _is_wide(state):
            state.anneal(focus.nodes, choice.SHARE * work)
        state.best.earn(work)
        state.best.review(state.relaxation, focus, options.decoder, state.lookout.hand_over())
        state.follow_best()
    gain, progress.unreviewed_sweeps = progress.bound - progress.marks[-1], 0
    progress.marks = [*progress.marks[-_PATIENCE:], progress.bound]
    return 1.0 if gain == np.inf else gain / (gain + state.gap) if gain > 0 else 0.0


def _is_wide(state: State) -> bool:
    loose, progress = state.best.loose, state.progress
    return loose is not None and progress.bound - progress.marks[-1] < SLOW * state.gap and loose.mean() > _WIDE


def is_relaxed(state: State) -> bool:
    """Whether the first relaxation is solved as far as it is worth it. If not, the sweeps may be aimed anew."""
    options, progress, sweeper = state.options, state.progress, state.sweeper
    is_spent = progress.sweeps >= options.first_sweeps
    if options.schedule == "mplp":
        is_spent |= progress.last_gain < _stall(state)
    is_early_look = progress.sweeps == 4 and sweeper.is_cheap(state.relaxation)
    is_early_look |= sweeper.is_surveying and progress.step > 1 and progress.unreviewed_sweeps >= _SURVEY
    if not (is_spent or is_early_look or progress.unreviewed_sweeps >= _PERIOD):
        return False
    closed, was_everywhere = review(state), state.sweeper.is_everywhere
    if is_spent or options.schedule == "mplp":
        return is_spent
    has_stalled = progress.marks[-1] - progress.marks[-2] < _stall(state)
    is_crawling = closed < SLOW / 100 and not sweeper.is_surveying
    if (has_stalled and was_everywhere) or (options.tighten and (has_stalled or is_crawling)):
        return True
    state.sweeper.adapt(is_slow=closed < SLOW)
    state.aim(everywhere=was_everywhere and closed > 4 * SLOW)
    if closed < SLOW:
        choice.while_relaxing(state)
    return False


def end_relaxation(state: State) -> None:
    state.progress.marks = [state.progress.bound]
    if not choice.after_clusters(state, has_stalled=False):
        _end_unless_tightening(state)


def end_round(state: State) -> None:
    """Review the round, and end the run if rounds no longer gain anything."""
    closed, pursuit = review(state), state.pursuit
    pursuit.note_progress(closed)
    state.sweeper.adapt(is_slow=closed < SLOW)
    _end_unless_tightening(state)
    is_empty = not (pursuit.is_open.any() and state.relaxation.affordable(pursuit.candidates.take(np.arange(1))))
    marks = state.progress.marks
    if state.options.stopping == "paper":
        has_stalled = marks[-1] - marks[-2] <= _stall(state) or is_empty
    else:
        least = min(_stall(state), max(state.gap / 50, state.relaxation.graph.tiny))
        has_stalled = len(marks) > _PATIENCE and state.progress.bound - marks[0] <= least
    if state.progress.status is None and not choice.after_clusters(state, has_stalled) and has_stalled:
        _give_up(state, "exhausted" if is_empty else "stalled")


def _are_vectors_relaxed(state: State) -> bool:
    """Whether their value is near their bound: roughly if inequalities will follow, and closely if not."""
    vectors, options = state.vectors, state.options
    doubt = vectors.spins.unit * (vectors.value - vectors.bound)
    is_spent = vectors.steps >= min(options.first_sweeps, 4 if options.tighten else _MOST_DESCENTS)
    return is_spent or doubt <= (0.2 if options.tighten else 1e-5) * (state.energy - vectors.lower_bound)


def end_descent(state: State) -> None:
    """Go on, turn to another method, or end the run if rounds no longer gain anything."""
    progress = state.progress
    if progress.phase == "tighten" or _are_vectors_relaxed(state):
        progress.next_phase = "score"
        _end_unless_tightening(state)
    is_done = progress.status or (state.is_closed and progress.step >= progress.next_check)
    if state.options.tighten and not is_done and not choice.after_vectors(state):
        _give_up(state, "stalled")


def end_elimination(state: State, solution: Ints, has_improved: bool) -> None:
    """Have a closed core checked, and grow an open one."""
    core = state.beyond.core
    is_whole = len(core.order) == len(solution)
    if core.is_closed and state.options.stopping != "never":
        end(state, "stalled" if is_whole and not has_improved else None)
    if state.progress.status is None and not (is_whole and has_improved):  # that is solved again, with less rounding
        core.is_closed = False
        state.follow_best()
        if not choice.after_elimination(state, solution):
            _give_up(state, "stalled")


def _give_up(state: State, reason: Status) -> None:
    if state.options.stopping != "never":
        end(state, reason)


def end_if_proven(state: State) -> None:
    """Ask for a check once the solver believes that it is done."""
    progress = state.progress
    is_due = progress.status is None and state.options.stopping != "never" and progress.step >= progress.next_check
    if is_due and state.is_closed:
        end(state, None)


def end(state: State, reason: Status | None) -> None:
    """End with what the independent check proves, or else for `reason`."""
    relaxation, progress = state.relaxation, state.progress
    state.sweeper.halt()
    progress.bound = relaxation.rebuild()
    state.best.rescore(relaxation)
    state.best.forget_gaps()
    state.take_decoding()
    verdict = progress.verdict = state.check()
    state.precision.set_unit(relaxation, verdict.threshold / CERTIFICATE_GAP)
    gap = gap_between(verdict.energy, verdict.lower_bound)
    is_enough = CERTIFICATE_GAP < state.options.tolerance >= gap
    # If a second check is no better than the first, what is left is rounding, which no sweep removes.
    reason = reason or ("stalled" if gap >= progress.refused_gap else None)
    progress.status = verdict.status or ("within_tolerance" if is_enough else reason)
    progress.next_check, progress.refused_gap = (0, np.nan) if progress.status else (progress.step + _PERIOD, gap)


def interrupt(state: State, reason: Status, improve: bool) -> None:
    """End now. After a whole step, that is with a check, and may `improve` the labelling first."""
    progress = state.progress
    if progress.is_torn:
        state.sweeper.halt()
        progress.bound, progress.status, progress.is_torn = state.relaxation.rebuild(), reason, False
        state.take_decoding()
    elif progress.status is None:
        if improve and state.beyond.method == "clusters":
            review(state)
        end(state, reason)


def is_reopened_by(state: State, options: Options) -> bool:
    is_proven = state.progress.status in ("optimal", "infeasible") and options.stopping != "never"
    return state.progress.status is not None and options != state.options and not is_proven


def _stall(state: State) -> float:
    return max(_STALL * state.precision.unit, state.relaxation.graph.tiny)


def _end_unless_tightening(state: State) -> None:
    if not state.options.tighten:
        state.progress.next_phase = "relax"
        _give_up(state, "relaxed")

"""When to review the labelling, when to move on, and when to stop."""

import numpy as np

from lpdg_viz.solver.certificate import CERTIFICATE_GAP, check
from lpdg_viz.solver.frame import Status, gap_between
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.pursuit import SLOW
from lpdg_viz.solver.state import State

_STALL = 1e-4  # the paper's least gain of a sweep or a round
_PATIENCE = 30  # rounds over which the patient rule adds up that gain
_PERIOD = 16  # sweeps between reviews of the first relaxation


def review(state: State) -> float:
    """Improve the labelling after a period of sweeps. Returns the part of the gap that they closed."""
    options, progress, focus = state.options, state.progress, state.sweeper.focus
    if options.schedule != "mplp" or options.decoder != "independent":
        state.best.earn(progress.unreviewed_sweeps * focus.operations(state.relaxation))
        state.best.review(state.relaxation, focus, options.decoder, state.lookout.hand_over())
        state.follow_best()
    gain, progress.unreviewed_sweeps = progress.bound - progress.marks[-1], 0
    progress.marks = [*progress.marks[-_PATIENCE:], progress.bound]
    return 1.0 if gain == np.inf else gain / (gain + state.gap) if gain > 0 else 0.0


def is_relaxed(state: State) -> bool:
    """Whether the first relaxation is solved as far as it is worth it. If not, the sweeps may be aimed anew."""
    options, progress, sweeper = state.options, state.progress, state.sweeper
    is_spent = progress.sweeps >= options.first_sweeps
    if options.schedule == "mplp":
        is_spent |= progress.last_gain < _stall(state)
    is_early_look = progress.sweeps == 4 and sweeper.is_cheap(state.relaxation)
    if not (is_spent or is_early_look or progress.unreviewed_sweeps >= _PERIOD):
        return False
    closed, was_everywhere = review(state), state.sweeper.is_everywhere
    if is_spent or options.schedule == "mplp":
        return is_spent
    has_stalled = progress.marks[-1] - progress.marks[-2] < _stall(state)
    if (has_stalled and was_everywhere) or (options.tighten and (has_stalled or closed < SLOW / 100)):
        return True
    state.sweeper.adapt(is_slow=closed < SLOW)
    state.aim(everywhere=was_everywhere and closed > 4 * SLOW)
    return False


def end_relaxation(state: State) -> None:
    state.progress.marks = [state.progress.bound]
    _end_unless_tightening(state)


def end_round(state: State) -> None:
    """Review the round, and end the run if rounds no longer gain anything."""
    closed = review(state)
    state.pursuit.note_progress(closed)
    state.sweeper.adapt(is_slow=closed < SLOW)
    _end_unless_tightening(state)
    is_empty = not state.pursuit.is_open.any() or not state.relaxation.affordable(state.pursuit.candidates)
    marks = state.progress.marks
    if state.options.stopping == "paper":
        has_stalled = marks[-1] - marks[-2] <= _stall(state) or is_empty
    else:
        least = min(_stall(state), max(state.gap / 50, state.relaxation.graph.tiny))
        has_stalled = len(marks) > _PATIENCE and state.progress.bound - marks[0] <= least
    if has_stalled and state.options.stopping != "never":
        end(state, "exhausted" if is_empty else "stalled")


def end_if_proven(state: State) -> None:
    """Ask for a check once the kernels believe that the gap is closed, or that nothing is allowed."""
    progress, ceiling = state.progress, state.relaxation.costs.ceiling
    if progress.status is not None or state.options.stopping == "never" or progress.step < progress.next_check:
        return
    target = max(state.precision.target(state.options.tolerance), state.precision.drift(state.relaxation))
    if (state.gap <= target and state.leader.energy <= ceiling) or progress.bound > ceiling:
        end(state, None)


def end(state: State, reason: Status | None) -> None:
    """End with what the independent check proves, or else for `reason`."""
    relaxation, progress = state.relaxation, state.progress
    state.sweeper.halt()
    progress.bound = relaxation.rebuild()
    state.best.rescore(relaxation)
    state.take_decoding()
    verdict = progress.verdict = check(relaxation.mrf, relaxation.dual(), state.best.labelling)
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
        if improve:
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
        if state.options.stopping != "never":
            end(state, "relaxed")

"""Which method takes the next steps.

Clusters lead. Each other method may spend a small part of their work on trying, so that it costs little where clusters
suffice. The semidefinite relaxation keeps the lead while its gap is the smaller, and a stall lifts every budget.
"""

import numpy as np

from lpdg_viz.solver.frame import Method
from lpdg_viz.solver.semidefinite.vectors import first_step
from lpdg_viz.solver.state import State

SHARE = 1 / 16
_FIRST_TRY = 10**8  # operations of sweeps; most models are done sooner
_LEAD = 2  # how much smaller the semidefinite gap must be
_PATIENCE, _LEAST_GAIN = 30, 0.005  # rounds of inequalities, and the part of the gap that they must close
_CRAWL = 0.8  # the part of the gap that is left after half as much work again
_LAST_ORDERS = 6
# Clusters seldom close a gap at this mean degree and this many nodes, or half of all, so the vectors are tried sooner.
_DENSE, _MANY = 32, 200


def follow_options(state: State) -> None:
    """Turn to the method that was asked for by name, or back to clusters if no other is allowed."""
    options, beyond = state.options, state.beyond
    beyond.next_core, beyond.next_vectors, beyond.marks = 0.0, 0.0, []
    if options.relaxation == "semidefinite":
        _turn_to(state, "semidefinite")
    elif beyond.next_method != "clusters":
        _turn_to(state, "clusters")


def while_relaxing(state: State) -> None:
    """After slow sweeps of the first relaxation, which lasts long on a dense model."""
    if state.beyond.work > _FIRST_TRY and not state.is_closed:
        _try_vectors(state)


def after_clusters(state: State, has_stalled: bool) -> bool:
    """After their first relaxation or a round. Returns whether another method takes over."""
    options, beyond = state.options, state.beyond
    beyond.has_stalled, beyond.is_relaxed = has_stalled, True
    if not options.methods or state.is_closed:
        return False
    is_urgent = has_stalled or options.elimination == "eager"
    return (is_urgent or beyond.work > _FIRST_TRY) and (_try_core(state, is_urgent) or _try_vectors(state))


def after_elimination(state: State, solution: np.ndarray) -> bool:
    """Grow the core, or else go back. Returns whether anything is left to try."""
    beyond, is_urgent = state.beyond, state.beyond.has_stalled or state.options.elimination == "eager"
    if beyond.core.plan_around(state.relaxation, solution, state.target, _core_budget(state, is_urgent), grow=True):
        return True
    _turn_to(state, "clusters")
    return _try_vectors(state) or not beyond.has_stalled


def after_vectors(state: State) -> bool:
    """After they have moved. Returns whether anything is left to try."""
    beyond, vectors = state.beyond, state.vectors
    beyond.marks, gap = [*beyond.marks[-_PATIENCE:], vectors.lower_bound], state.energy - vectors.lower_bound
    has_stalled = len(beyond.marks) > _PATIENCE and beyond.marks[-1] - beyond.marks[0] <= _LEAST_GAIN * gap
    if state.options.relaxation == "semidefinite":
        return not has_stalled
    is_ahead = _LEAD * gap < state.gap
    if has_stalled:
        beyond.next_vectors, beyond.has_stalled = np.inf, beyond.has_stalled or is_ahead
        if beyond.has_stalled:
            return _try_core(state, is_urgent=True, is_whole=True)
    elif is_ahead or beyond.has_stalled or vectors.spent < SHARE * beyond.work:
        return _try_core(state, is_urgent=False, is_whole=True) or True
    beyond.next_vectors = max(beyond.next_vectors, 2 * vectors.spent / SHARE)
    _turn_to(state, "clusters")
    return True


def _try_core(state: State, is_urgent: bool, is_whole: bool = False) -> bool:
    beyond, core, relaxation = state.beyond, state.beyond.core, state.relaxation
    if "elimination" not in state.options.methods or not (_work(state) >= beyond.next_core or beyond.has_stalled):
        return False
    beyond.next_core, budget = 1.5 * _work(state), _core_budget(state, is_urgent)
    gap = state.energy - state.lower_bound
    is_crawling, beyond.tried_gap = gap >= _CRAWL * beyond.tried_gap, gap
    # Eliminating the whole model is sure to end the run, so it may cost more.
    sure = max(budget, _work(state) - core.spent / SHARE / 4) if is_crawling else budget
    is_planned = core.plan_whole(relaxation, sure, _LAST_ORDERS if is_urgent else 1)
    if not (is_whole or (is_planned and state.options.elimination == "auto")):
        is_planned |= core.plan_around(relaxation, state.labelling, state.target, budget, grow=False)
    return is_planned and _turn_to(state, "elimination")


def _core_budget(state: State, is_urgent: bool) -> float:
    return np.inf if is_urgent else SHARE * _work(state) - state.beyond.core.spent


def _work(state: State) -> float:
    return state.beyond.work + (state.beyond.vectors.spent if state.beyond.vectors else 0)


def _try_vectors(state: State) -> bool:
    options, beyond, mrf = state.options, state.beyond, state.relaxation.mrf
    if options.relaxation != "auto" or "semidefinite" not in options.methods:
        return options.relaxation == "semidefinite" and _turn_to(state, "semidefinite")
    if beyond.next_vectors == np.inf or (beyond.work < beyond.next_vectors and not beyond.has_stalled):
        return False
    if not beyond.has_spins(mrf):
        beyond.next_vectors = np.inf
        return False
    is_wide = state.best.loose is not None and state.best.loose.sum() > min(_MANY, mrf.node_count / 2)
    is_promising = is_wide and 2 * len(mrf.edges) > _DENSE * mrf.node_count
    share = 8 * SHARE if is_promising else SHARE
    is_due = beyond.work >= first_step(beyond.spins(mrf)) / share
    return (is_due or beyond.has_stalled) and _turn_to(state, "semidefinite")


def _turn_to(state: State, method: Method) -> bool:
    beyond = state.beyond
    is_fresh = not (beyond.is_relaxed if method == "clusters" else beyond.vectors and len(beyond.vectors.held))
    beyond.next_method = method
    state.progress.next_phase = (
        "eliminate" if method == "elimination" else "relax" if is_fresh or not state.options.tighten else "score"
    )
    return True

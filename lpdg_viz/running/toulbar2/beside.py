"""Running toulbar2 in parallel with our solver, which keeps all of its time. The first proof ends both."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from lpdg_viz.arrays import Ints
from lpdg_viz.model import MRF
from lpdg_viz.running.toulbar2.background import Search
from lpdg_viz.running.toulbar2.finding import Finding
from lpdg_viz.solver.frame import PROOFS
from lpdg_viz.solver.result import Result, Row

# The solver's head start gives toulbar2 a good upper bound, and easy models a proof that we can check.
_HEAD_START, _HEAD_START_SECONDS_IF_UNLIMITED = 0.25, 60.0


def with_search_beside(
    solve: Callable[[Callable[[], bool]], Result],
    mrf: MRF,
    best: Callable[[], Ints | None],
    time_limit: float,
    watch: Callable[[Row], bool],
    seconds_before: float = 0.0,
) -> tuple[Result, Finding | None]:
    """Call `solve(has_proof)` with a search beside it, and return its result and what the search found.

    `solve` must ask `has_proof()` many times a second, and stop once it is true. When the head start is over, that
    question starts the search from the labelling `best()`. If `solve` ends without a proof, the search has the rest of
    the time, unless `watch` returns True. `seconds_before` is the part of the result's time that an earlier call spent.
    """
    search = Search(mrf)
    head_start = _HEAD_START * time_limit if time_limit < math.inf else _HEAD_START_SECONDS_IF_UNLIMITED
    due = time.perf_counter() + head_start

    def has_proof() -> bool:
        if not search.is_started and time.perf_counter() >= due and (labelling := best()) is not None:
            search.start(labelling)
        return (finding := search.poll()) is not None and finding.outcome in PROOFS

    try:
        result = solve(has_proof)
        if result.status in PROOFS or (not search.is_started and watch(result.trace[-1])):
            return result, None
        return result, _search_alone(search, result, time_limit + seconds_before - result.seconds, watch)
    finally:
        search.cancel()
        search.poll(None)  # so that no process outlives the call


def _search_alone(search: Search, result: Result, seconds: float, watch: Callable[[Row], bool]) -> Finding:
    """Let toulbar2 go on for at most `seconds` after our solver has ended, and return its finding."""
    start = time.perf_counter()
    if not search.is_started:
        search.start(result.labelling)
    while not (is_told := watch((result.seconds, result.lower_bound, min(result.energy, search.energy)))):
        if time.perf_counter() - start >= seconds or search.poll(0.02):
            break
    search.cancel()
    finding = search.poll(None)
    assert finding is not None  # only a search that shares a semaphore can end without a finding
    return replace(
        finding,
        outcome="time_limit" if finding.outcome == "interrupted" and not is_told else finding.outcome,
        is_better=finding.is_better and finding.energy < result.energy,  # the solver may have caught up
        seconds=time.perf_counter() - start,  # only the time that `result` has not counted
    )

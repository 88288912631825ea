"""toulbar2 beside the pursuit, which loses no time to it. The first proof ends both."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace

from lpdg_viz.arrays import Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.messages import PROOFS
from lpdg_viz.solver.result import Result, Row
from lpdg_viz.solver.search.finding import Finding, search

# The pursuit's head start gives toulbar2 a good upper bound, and easy models a proof that we can check.
_HEAD_START, _HEAD_START_SECONDS_IF_UNLIMITED = 0.25, 60.0


class Search:
    """A block around the pursuit, which no search outlives. `best` gives the pursuit's labelling, once it has one."""

    def __init__(self, mrf: MRF, time_limit: float, best: Callable[[], Ints | None]) -> None:
        self._mrf, self._best, self._energy = mrf, best, math.inf
        head_start = _HEAD_START * time_limit if time_limit < math.inf else _HEAD_START_SECONDS_IF_UNLIMITED
        self._due = time.perf_counter() + head_start
        self._thread, self._is_over = ThreadPoolExecutor(1, "lpdg-search"), threading.Event()
        self._answer: Future[Finding] | None = None

    def __enter__(self) -> "Search":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._thread.shutdown()

    def has_proof(self) -> bool:
        """The pursuit asks this many times a second, which also starts the search when it is due."""
        if not self._answer and time.perf_counter() >= self._due and (labelling := self._best()) is not None:
            self._start(labelling)
        return bool(self._answer and self._answer.done() and self._answer.result().outcome in PROOFS)

    def finding_after(self, result: Result, seconds: float, watch: Callable[[Row], bool]) -> Finding | None:
        """Let the search go on alone for this long, unless the pursuit has a proof or `watch` interrupts."""
        if result.status in PROOFS or (not self._answer and watch(result.trace[-1])):
            return None
        start, answer = time.perf_counter(), self._answer or self._start(result.labelling)
        while not (is_told := watch((result.seconds, result.lower_bound, min(result.energy, self._energy)))):
            if time.perf_counter() - start >= seconds or wait([answer], 0.02).done:
                break
        self._is_over.set()
        finding = answer.result()
        return replace(
            finding,
            outcome="time_limit" if finding.outcome == "interrupted" and not is_told else finding.outcome,
            is_better=finding.is_better and finding.energy < result.energy,  # the pursuit may have caught up
            seconds=time.perf_counter() - start,  # those that the result has not counted
        )

    def _start(self, labelling: Ints) -> Future[Finding]:
        self._answer = self._thread.submit(search, self._mrf, labelling, math.inf, self._watch)
        return self._answer

    def _watch(self, energy: float) -> bool:
        self._energy = energy
        return self._is_over.is_set()

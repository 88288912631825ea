"""Running a solver within a time limit, for `solve`.

One step of a large model can take longer than the limit. So steps run on a thread of their own, and when time is up the
caller gets the result of the last whole step. The thread then stops at its next call of `allow_stop`.
"""

import contextvars
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.errors import PluginError
from lpdg_viz.model import MRF
from lpdg_viz.running.loop import check_time_limit, steps
from lpdg_viz.running.toulbar2.beside import with_search_beside
from lpdg_viz.slices import Stopped, between_slices
from lpdg_viz.solver.frame import Frame, Status
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, Row, result_fields, result_of
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import warm_up

_GRACE_SECONDS = 0.4  # to finish the step, improve the labelling and check the bound
Answer = TypeVar("Answer")


class TimedSolve:
    """One call of `solve`. `watch` gets (seconds, bound, energy) many times a second, and returns True to stop."""

    def __init__(
        self,
        mrf: MRF,
        options: Options | None,
        time_limit: float,
        watch: Callable[[Row], bool] = lambda _: False,
        initial: ArrayLike | None = None,
    ) -> None:
        check_time_limit(time_limit)
        self._initial = None if initial is None else mrf.check_labelling(initial)
        warm_up()
        self._mrf, self._options, self._time_limit, self._watch = mrf, options, time_limit, watch
        self._start = time.perf_counter()
        self._trace: list[Row] = []
        self._result_fields: dict[str, Any] = {}
        self._interrupted_at = np.inf
        self.solver: Solver  # made by `result`, since setting it up counts against the time limit
        self._thread: threading.Thread  # the worker of the latest piece of work
        self._has_proof: Callable[[], bool] = lambda: False
        self._is_abandoned = False
        self._is_called_off = False  # the callback asked to stop; the status hides that if the run ended anyway

    def result(
        self, callback: Callable[[Solver], bool | None] | None = None, has_proof: Callable[[], bool] = lambda: False
    ) -> Result:
        """Solve. `callback` is called after each step, on the caller's thread, and returns True to stop."""
        self._has_proof = has_proof
        try:
            self._wait_for(self._set_up)
            remaining = steps(self, lambda: self._reason)
            while not self.has_ended:
                self._check_for_interrupt()  # a quick step ends before `_wait_for` makes its first check
                if callback is None:
                    self._wait_for(lambda: all(remaining))
                elif self._wait_for(lambda: next(remaining, False)) and callback(self.solver):
                    self._is_called_off = True
                    self.solver.interrupt("interrupted")
            return self._wait_for(self._finish)
        except Stopped:
            return self._last_whole_step()
        except PluginError as error:
            error.result = self._finish()
            raise

    def proved(
        self, callback: Callable[[Solver], bool | None] | None = None, watch: Callable[[Row], bool] = lambda _: False
    ) -> Result:
        """Like `result`, with toulbar2 searching in parallel. This `watch` takes over once our solver has ended."""
        result, finding = with_search_beside(
            lambda has_proof: self.result(callback, has_proof),
            self._mrf,
            lambda: self._result_fields.get("labelling"),
            self._time_limit,
            lambda row: self._is_called_off or watch(row),
        )
        return finding.applied_to(result) if finding else result

    @property
    def has_ended(self) -> bool:
        return self.solver.status is not None

    def advance(self) -> None:
        self.solver.advance()
        self._record_step()

    def stop(self, reason: Status) -> None:
        self.solver.interrupt(reason)
        self._result_fields = result_fields(self.solver, self._result_fields)

    @property
    def _seconds(self) -> float:
        return time.perf_counter() - self._start

    @property
    def _reason(self) -> Status | None:
        if self._interrupted_at < np.inf:
            return "interrupted"
        return "time_limit" if self._seconds >= self._time_limit else None

    def _set_up(self) -> None:
        self.solver = Solver(self._mrf, self._options, self._initial)
        self._record_step()

    def _record_step(self) -> None:
        self._result_fields = result_fields(self.solver, self._result_fields)
        self._trace.append((self._seconds, self._result_fields["lower_bound"], self._result_fields["energy"]))

    def _finish(self) -> Result:
        self.stop(self._reason or "interrupted")
        return result_of(self.solver, self._seconds, self._trace[:-1])

    def _check_for_interrupt(self) -> None:
        row = self._trace[-1] if self._trace else (0, -np.inf, np.inf)
        if self._watch(row) or self._has_proof():
            self._interrupted_at = min(self._interrupted_at, self._seconds)

    def _wait_for(self, work: Callable[[], Answer]) -> Answer:
        """Run `work` on another thread and return its answer. Raise `Stopped` if it goes on too long past a stop."""
        answer: Future[Answer] = Future()

        def stop_if_abandoned() -> None:
            if self._is_abandoned:
                raise Stopped

        def run() -> None:
            try:
                with between_slices(stop_if_abandoned):
                    answer.set_result(work())
            except BaseException as error:
                answer.set_exception(error)

        self._thread = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
        self._thread.start()
        try:
            while not wait([answer], 0.02).done:
                self._check_for_interrupt()
                if self._seconds > min(self._time_limit, self._interrupted_at) + _GRACE_SECONDS:
                    raise Stopped
        except BaseException:  # Ctrl-C too
            self._interrupted_at, self._is_abandoned = self._interrupted_at if self._reason else 0, True
            raise
        return answer.result()

    def _last_whole_step(self) -> Result:
        known = self._result_fields or self._before_set_up()
        known = known | {"status": known["status"] or self._reason}
        trace = (*self._trace[:-1], (self._seconds, known["lower_bound"], known["energy"]))
        return Result(**known, seconds=trace[-1][0], trace=trace, frame=self._frame)  # type: ignore[arg-type]

    def _before_set_up(self) -> dict[str, Any]:
        labelling = np.zeros(self._mrf.node_count, np.int64) if self._initial is None else self._initial.copy()
        energy = self._mrf.constant + float(self._mrf.costs(labelling).sum())
        bounds = {"lower_bound": -np.inf, "pairwise_bound": -np.inf}
        return {"status": None, "energy": energy, **bounds, "labelling": labelling, "clusters": 0, "sweeps": 0}

    def _frame(self) -> Frame:
        self._thread.join()
        solver = getattr(self, "solver", None) or Solver(self._mrf, self._options, self._initial)
        solver.interrupt(self._reason or "interrupted")
        return solver.frame()

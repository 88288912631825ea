"""Recording a run from a script or the command line, with a time limit and enough packed frames to replay it."""

import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager

import numpy as np

from lpdg_viz.errors import PluginError
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.run import Run
from lpdg_viz.running.loop import steps
from lpdg_viz.slices import stage
from lpdg_viz.solver.frame import Status
from lpdg_viz.solver.result import Result, Row, result_of

_SECONDS_PER_FRAME = 0.2  # of solving; a long run thus gets its frames as it goes, and a short one by a replay


def play_out(run: Run, time_limit: float, watch: Callable[[Row], bool], last_step: float = math.inf) -> None:
    """Solve from the run's latest step until it ends, runs out of time or reaches `last_step`.

    Only the solver's own time counts towards the limit. `watch` is given (seconds, lower bound, energy), and returns
    True to stop.
    """
    run.seek(run.head)
    start, step_began = run.trace.seconds, None
    last_packed_at = start

    def reason_to_stop() -> Status | None:
        nonlocal step_began
        if watch((run.trace.seconds, run.solver.lower_bound, run.solver.energy)):
            return "interrupted"
        step_began = step_began or time.perf_counter()  # the first call for a step comes just before that step
        return "time_limit" if run.trace.seconds - start + time.perf_counter() - step_began >= time_limit else None

    try:
        for _ in steps(run, reason_to_stop, mid_step=True) if run.step < last_step else ():
            if run.trace.seconds - last_packed_at > _SECONDS_PER_FRAME:
                run.packed_frame()
                last_packed_at = run.trace.seconds
            if run.step >= last_step:
                break
            step_began = None
    except PluginError as error:
        run.stop("interrupted")
        error.result = result_at_head(run)
        raise


def result_at_head(run: Run) -> Result:
    """Return the result at the run's latest step: how it ended, or where it stood when it was saved."""
    run.seek(run.head)
    solver = run.solver
    if solver.status is None:
        solver = solver.copy()
        status = run.saved.status if run.saved and run.saved.step == run.head else None
        solver.interrupt(status or "interrupted", improve=False)
    rows = run.trace.rows[run.trace.model_began() : -1]
    return result_of(solver, run.trace.seconds, rows[["seconds", "lower_bound", "energy"]].tolist())


def replaying(run: Run, last_step: int) -> AbstractContextManager[None]:
    """Return a context that reports the progress of a replay towards `last_step`."""
    return stage("replaying the run", lambda: run.step / max(last_step, 1))


def key_steps(run: Run, most: int) -> list[int]:
    """Choose about `most` steps, evenly spread over the time of playback, and make their packed frames by replay."""
    times = start_times(run.trace.rows)
    wanted = np.searchsorted(times, np.linspace(0, times[-1], most), side="right") - 1
    kept = np.array([-1, *run.frames.steps])
    before = kept[np.searchsorted(kept, wanted, side="right") - 1]
    chosen = np.where((before >= 0) & (times[wanted] - times[before] <= times[-1] / most), before, wanted)
    landmarks = [run.trace.first_stop, run.head]
    ordered = sorted({*chosen.tolist(), *landmarks}) if len(times) > most else range(len(times))
    with replaying(run, run.head):
        run.fill_in(ordered)
    return sorted({near for step in ordered if (near := run.frames.at_or_before(step)) is not None})

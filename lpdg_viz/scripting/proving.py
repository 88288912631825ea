"""Run the exact solver toulbar2 alongside a recorded run.

The run adopts a better labelling that toulbar2 finds. Only the result, never the run, holds toulbar2's proof.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from lpdg_viz.arrays import Ints
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.words import verdict
from lpdg_viz.history.recording import play_out, result_at_head
from lpdg_viz.history.run import Run
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.toulbar2.beside import with_search_beside
from lpdg_viz.solver.frame import STOPPED
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.saving import save
from lpdg_viz.solver.trial import with_labelling


def verdict_of(problem: Problem, result: Result) -> str:
    """Say in a few words how a run ended. A proof by toulbar2 is not called certified, as we cannot check it."""
    return f"Proved {result.status} by toulbar2" if result.proof == "search" else verdict(problem, result.status)


def play_out_with_search(
    problem: Problem, run: Run, time_limit: float, watch: Callable[..., bool], last_step: float = math.inf
) -> tuple[Run, Result]:
    """Take a run to its end as `play_out` does, while toulbar2 searches too. Return the run and its result.

    `watch` receives each row of the trace, and also `who="toulbar2"` once only the search is still working.
    """

    def solve(has_proof: Callable[[], bool]) -> Result:
        play_out(run, time_limit, lambda row: watch(row) or has_proof(), last_step)
        return result_at_head(run)

    # toulbar2 is given the last model, so the run must have reached that first.
    if edited := [step + 1 for step, event in run.events.items() if event.edits and run.head <= step < last_step]:
        play_out(run, time_limit, watch, max(edited))
    mrf, watch_search = run.model_at(run.head), partial(watch, who="toulbar2")
    result, finding = with_search_beside(
        solve, mrf, lambda: run.solver.inspect().labelling(), time_limit, watch_search, run.trace.seconds
    )
    if finding and finding.is_better:
        run = with_better_labelling(problem, run, finding.labelling)
        result = result_at_head(run)
    return run, finding.applied_to(result) if finding else result


def with_better_labelling(problem: Problem, run: Run, labelling: Ints) -> Run:
    """Return the run with a better labelling at its last step.

    Replaying the steps would not find that labelling, so the solver's state is stored, as in a saved run.
    """
    run.seek(run.head)
    reason = run.stopped_for if run.solver.status in STOPPED else None
    run = run.before_stop()
    saved = save(with_labelling(run.solver, labelling))
    record = replace(run.record.copy(), saved=saved, saved_baseline=run.cursor.baseline)
    record.frames.cut_after(run.head - 1)
    better = Run(problem.mrf, record, partial(packed_frame_of, problem), run.budget)
    better.trace.amend(better.solver)
    if reason:
        better.stop(reason)
    return better

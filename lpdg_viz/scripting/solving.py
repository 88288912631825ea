"""`solve`, and the functions that add to a result what only the `Problem` knows."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from numpy.typing import ArrayLike

from lpdg_viz.errors import PluginError, collecting_warnings, warn
from lpdg_viz.figures.outlook import ARGUMENTS, Standing, outlook
from lpdg_viz.figures.words import error_threshold
from lpdg_viz.formats.files import FilePath
from lpdg_viz.history.record import RunRecord
from lpdg_viz.model import MRF
from lpdg_viz.problems.deconvolution import smoothness_of
from lpdg_viz.problems.given import labelling_for, standing_of
from lpdg_viz.problems.problem import Problem, as_problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.running.timed_solve import TimedSolve
from lpdg_viz.running.toulbar2.finding import warn_if_refused
from lpdg_viz.solver.frame import PROOFS
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.solver import Solver


def solve(
    mrf: MRF | Problem,
    options: Options | None = None,
    *,
    time_limit: float = 60.0,
    callback: Callable[[Solver], bool | None] | None = None,
    initial: ArrayLike | FilePath | None = None,
    prove: bool = False,
) -> Result:
    """Find a labelling of least energy, and prove it optimal where possible.

    Message passing raises a lower bound on the energy. Where a gap to the best labelling remains, clusters of nodes are
    added to tighten the bound.

    Parameters
    ----------
    mrf : MRF or Problem
        The model to minimise.
    options : Options, optional
        How to solve. `Options.paper()` gives the method as published.
    time_limit : float, default 60
        The seconds after which to stop and return the best labelling so far.
    callback : callable, optional
        `callback(solver)` runs after each step, and interrupts the run by returning True.
    initial : array_like or path, optional
        A labelling to start from. The result is never worse.
    prove : bool, default False
        Whether the exact solver toulbar2 searches too, after a quarter of the time. The first proof ends both. This
        needs the extra `exact`, and warns without it.

    Returns
    -------
    Result
        The best `labelling`, its `energy`, the `lower_bound`, and the `status` that says why the run ended.

    Examples
    --------
    >>> from lpdg_viz import example, solve
    >>> result = solve(example("triangle"))
    >>> result.status, result.energy
    ('optimal', 5.0)
    """
    check_time_limit(time_limit)
    problem = as_problem(mrf)
    start = RunRecord(options or Options(), initial=None if initial is None else labelling_for(problem, initial))
    timed = TimedSolve(problem.mrf, options, time_limit, initial=start.initial)
    problem = with_search_warning(problem) if prove else problem
    try:
        result = timed.proved(callback) if prove else timed.result(callback)
    except PluginError as error:
        error.result = error.result and complete_result(error.result, problem, start)
        raise
    return complete_result(result, problem, start)


def with_search_warning(problem: Problem) -> Problem:
    """Warn if toulbar2 cannot take the model, and return the problem with that among its warnings."""
    with collecting_warnings() as told:
        warn_if_refused(problem.mrf)
    for sentence in told:
        warn(sentence)
    return replace(problem, warnings=(*problem.warnings, *told)) if told else problem


def complete_result(
    result: Result, problem: Problem, record: RunRecord, remedies: Mapping[str, str] = ARGUMENTS
) -> Result:
    """Add to a result what the solver alone cannot know: the outlook, the warnings and the errors against a truth."""
    left, first, problem = None, problem, problem.with_edits(record.edits_at(len(record.trace) - 1))
    if result.status not in PROOFS:
        bounds, frame = [row[1] for row in result.trace], result.frame if result.has_frame else None
        standing = Standing(result.status, result.energy, result.lower_bound, bounds, frame, bool(result.search))
        left = outlook(
            problem, record.options_after(record.trace.model_began() + len(bounds) - 2), standing, remedies
        )._asdict()
    return replace(
        with_problem(result, problem),
        frame=vars(result)["frame"],  # `result.frame` would compute a frame that was put off
        outlook=left,
        initial_energy=None if record.initial is None else first.mrf.energy(record.initial),
        given=None if record.given is None else standing_of(problem, record.given, result)._asdict(),
    )


def with_problem(result: Result, problem: Problem) -> Result:
    """Add to a result the problem's warnings and smoothness, and the errors against its truth."""
    error = problem.error_percent(result.labelling)
    refined = None if error is None else problem.refined(result.labelling)
    return replace(
        result,
        frame=vars(result)["frame"],
        warnings=problem.warnings,
        error_percent=error,
        refined_error_percent=None if refined is None else problem.error_percent(refined),
        error_threshold=error_threshold(problem) if error is not None and problem.error_threshold else None,
        smoothness=smoothness_of(problem) if problem.observation else None,
    )

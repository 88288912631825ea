"""`audit`: another solver's labellings as the steps of a recorded run."""

from collections.abc import Iterable
from functools import partial

from numpy.typing import ArrayLike

from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import FilePath
from lpdg_viz.history.auditing import audit_record
from lpdg_viz.history.run import Run
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labellings_for
from lpdg_viz.problems.problem import Problem, as_problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.scripting.progress import progress
from lpdg_viz.scripting.recorded import RecordedRun
from lpdg_viz.slices import finish
from lpdg_viz.solver.auditing import AUDIT_OPTIONS
from lpdg_viz.solver.options import Options


def audit(
    problem: Problem | MRF,
    labellings: Iterable[ArrayLike] | FilePath,
    options: Options | None = None,
    *,
    time_limit: float = 60.0,
) -> RecordedRun:
    """Measure another solver's labellings against the tightest relaxation that this solver finds.

    Parameters
    ----------
    problem : Problem or MRF
        The model that the other solver minimised.
    labellings : iterable of array_like, or path
        Its labellings in order, or an NPY file that has one along each entry of its first axis.
    options : Options, optional
        How to find the relaxation. The default is that of `solve`, without elimination and rounding.
    time_limit : float, default 60
        The seconds after which to settle for the relaxation so far.

    Returns
    -------
    RecordedRun
        A run whose step t has the labelling t, with its energy and its local gaps. Its status is "optimal" if the
        bound proves that of the last labelling, and otherwise "audited".

    Examples
    --------
    >>> from lpdg_viz import audit, example
    >>> run = audit(example("triangle"), [[0, 0, 0], [0, 1, 0], [1, 0, 0]])
    >>> [round(run.frame(step).gap) for step in range(3)], run.result.status
    ([7, 1, 0], 'optimal')
    """
    check_time_limit(time_limit)
    problem = as_problem(problem)
    stack = labellings_for(problem, labellings)
    with progress() as tell:
        work = audit_record(problem.mrf, stack, options or AUDIT_OPTIONS, time_limit)
        record = finish(work, lambda state: tell(state[1].lower()))
    return RecordedRun(problem, Run(problem.mrf, record, partial(packed_frame_of, problem)), View())

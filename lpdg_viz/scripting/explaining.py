"""`explain`: why the gap at each hot spot is there."""

import time
from numbers import Integral
from typing import overload

from lpdg_viz.errors import InputError
from lpdg_viz.figures.explaining import with_words
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.scripting.progress import progress
from lpdg_viz.scripting.recorded import Labelling, RecordedRun
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.why.explanation import Explanation
from lpdg_viz.solver.why.search import Explainer

Source = Solver | RecordedRun


@overload
def explain(
    solver: Source,
    node: None = None,
    *,
    step: int | None = ...,
    against: Labelling | None = ...,
    time_limit: float = ...,
) -> list[Explanation]: ...
@overload
def explain(
    solver: Source, node: int, *, step: int | None = ..., against: Labelling | None = ..., time_limit: float = ...
) -> Explanation: ...
def explain(
    solver: Source,
    node: int | None = None,
    *,
    step: int | None = None,
    against: Labelling | None = None,
    time_limit: float = 10.0,
) -> list[Explanation] | Explanation:
    """Find out why a gap is there: because the labelling is wrong, or because the relaxation is loose.

    It solves the LP of a window round a hot spot, in the model's own costs and with the clusters added so far, while
    all other nodes keep their labels. The window grows until it accounts for the gap, up to 2,000 nodes. The solver is
    not changed.

    Parameters
    ----------
    solver : Solver or RecordedRun
        The run to explain.
    node : int, optional
        The one node to ask about, in place of all hot spots.
    step : int, optional
        For a recorded run, the step. The default is the one that ends the first relaxation, or else the last.
    against : "best", "decoded", array_like or path, optional
        The labelling whose gap is explained, by default the best.
    time_limit : float, default 10
        The seconds after which no larger window and no further hot spot is begun.

    Returns
    -------
    list of Explanation, or Explanation
        One for each hot spot, largest first. Their savings add up. With a `node`, only the one at that node.

    Raises
    ------
    InputError
        Under the semidefinite relaxation, or if the labelling takes a forbidden state.

    Examples
    --------
    >>> from lpdg_viz import example, explain, record
    >>> (spot,) = explain(record(example("triangle")))
    >>> spot.cause, round(spot.saving, 6), sorted(spot.cycle)
    ('relaxation', 2.0, [0, 1, 2])
    """
    check_time_limit(time_limit)
    with progress() as tell:
        problem, solver = _problem_and_solver(solver, step)
        is_named = isinstance(against, str) and against in ("best", "decoded")
        labelling = solver.inspect().labelling(str(against)) if is_named else None
        explainer = Explainer(solver, labelling if is_named or against is None else labelling_for(problem, against))
        if node is not None and not (isinstance(node, Integral) and 0 <= node < problem.mrf.node_count):
            raise InputError(f"the node must be a whole number from 0 to {problem.mrf.node_count - 1:,}, not {node!r}")
        deadline, spots = time.monotonic() + time_limit, dict[int, Explanation]()
        for found in explainer.hot_spots() if node is None else explainer.at(int(node)):
            spots |= {found.node: with_words(problem, found, explainer.gap)} if found else {}
            tell(f"{sum(spot.saving for spot in spots.values()):.4g} of the gap of {explainer.gap:.4g} is explained")
            if found and time.monotonic() > deadline:
                break
    return sorted(spots.values(), key=lambda spot: -spot.gap) if node is None else spots[int(node)]


def _problem_and_solver(source: Source, step: int | None) -> tuple[Problem, Solver]:
    if isinstance(source, RecordedRun):
        return source.problem, source.solver_at(step)
    if not isinstance(source, Solver) or step is not None:
        raise InputError("explain needs a Solver, or a run from record and its step, since only those hold messages")
    return Problem("Model", source.inspect().mrf), source

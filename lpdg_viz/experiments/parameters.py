"""Runs the solver for several values of one parameter of cluster pursuit, over several seeds."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.experiments.race import Lane, clock
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.solver.options import CLUSTERS_ONLY, Options, is_told_to_leave_clusters
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import warm_up

PARAMETERS = ("batch", "top_k", "sweeps_per_round")
_WITHOUT_K = ("sontag", "crisp-sontag", "lpdg", "random")


def sweep_parameter(
    build: Callable[[int], MRF | Problem],
    parameter: str,
    values: Sequence[int],
    seeds: Sequence[int],
    options: Options | None = None,
    *,
    time_limit: float = 10.0,
    should_stop: Callable[[], bool] | None = None,
) -> Iterator[dict[str, Any]]:
    """Measure the effect of one option, by solving a model for each of its values and each seed.

    The runs are joblib tasks, so `joblib.parallel_config` can send them to other processes or to a cluster.

    Parameters
    ----------
    build : callable
        `build(seed)` returns the `MRF` or `Problem` to solve.
    parameter : {"batch", "top_k", "sweeps_per_round"}
        The field of `Options` to vary.
    values : sequence of int
        The values to try. A `top_k` below the batch counts as the batch, with a warning.
    seeds : sequence of int
        The seeds to try with each value. Each is passed to `build` and also seeds the solver.
    options : Options, optional
        The other options of every run.
    time_limit : float, default 10
        The seconds of CPU time for each run.
    should_stop : callable, optional
        Called without arguments after every step, in the process that takes the step. Once it returns True, no further
        row is yielded.

    Yields
    ------
    dict
        One row for each run: "value", "seed", and the scalars of `Result.to_json()`. "seconds" is CPU time.

    Examples
    --------
    >>> from lpdg_viz import example, sweep_parameter
    >>> for row in sweep_parameter(lambda seed: example("triangle"), "batch", [1, 2], seeds=[0]):
    ...     print(row["value"], row["status"])
    1 optimal
    2 optimal
    """
    import joblib  # slow to import, and only parameter sweeps need it

    check_time_limit(time_limit)
    runs = plan(parameter, values, seeds, options or Options())
    if remark := caveat(parameter, runs):
        warnings.warn(remark, stacklevel=2)
    tasks = (joblib.delayed(_run)(build, parameter, run, time_limit, should_stop) for run in runs)
    yield from takewhile(bool, joblib.Parallel(return_as="generator")(tasks))


def plan(parameter: str, values: Sequence[int], seeds: Sequence[int], options: Options) -> list[Options]:
    """Return the options of each run. The parameters concern clusters, so other methods are off unless asked for."""
    options = options if is_told_to_leave_clusters(options) else replace(options, **CLUSTERS_ONLY)
    if parameter not in PARAMETERS:
        raise InputError(f"the parameter must be one of {', '.join(PARAMETERS)}, not {parameter!r}")
    changes: list[dict[str, Any]] = [{parameter: value, "seed": seed} for seed in seeds for value in values]
    return [replace(options, **change) for change in changes]


def caveat(parameter: str, runs: Sequence[Options]) -> str:
    """Return a warning if the parameter will not have the effect that its values suggest, or else ""."""
    if runs and runs[0].relaxation == "semidefinite":
        return "the semidefinite relaxation makes no use of this parameter, so every value gives the same run"
    if parameter == "top_k" and any(run.score in _WITHOUT_K and run.family == "dictionary" for run in runs):
        return f"{runs[0].score} makes no use of K on the dictionary, so every K gives the same run"
    if not (raised := [run for run in runs if run.top_k < run.batch]):
        return ""
    if parameter == "top_k":
        return f"K is never below the batch, so every K up to {raised[0].batch:,} gives the same run"
    return f"K is never below the batch, so a batch above {raised[0].top_k:,} raises K with it"


def steps(
    build: Callable[[int], MRF | Problem], parameter: str, options: Options, time_limit: float
) -> Iterator[dict[str, Any] | None]:
    """Make one run on this thread. Yields None after the set-up and after each step, and last the run's row."""
    mrf, start = build(options.seed), clock()
    solver = Solver(mrf, options)
    set_up = clock() - start
    lane = Lane(solver, time_limit - set_up)
    yield None
    yield from (None for _ in lane.steps())
    left_out = "labelling", "trace", "outlook", "warnings"
    scalars = {name: value for name, value in lane.result().to_json().items() if name not in left_out}
    yield {"value": getattr(options, parameter), "seed": options.seed, **scalars, "seconds": set_up + lane.seconds}


def _run(
    build: Callable[[int], MRF | Problem],
    parameter: str,
    options: Options,
    time_limit: float,
    should_stop: Callable[[], bool] | None,
) -> dict[str, Any] | None:
    warm_up()
    for row in steps(build, parameter, options, time_limit):
        if row or (should_stop and should_stop()):
            break
    return row

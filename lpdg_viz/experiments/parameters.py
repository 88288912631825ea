"""Runs the solver for several values of one parameter of cluster pursuit, over several seeds."""

import math
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.experiments.race import DEFAULTS, Lane, clock, relax
from lpdg_viz.model import MRF, model_of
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

    All runs of a seed start from the same solved pairwise relaxation, which may take as long as they do together.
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
        One row for each run: "value", "seed", and the scalars of `Result.to_json()`. "seconds" is CPU time, and it
        and "sweeps" count from the shared start.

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
    study = Study(build, parameter, time_limit, start_limit=len(values) * time_limit)
    tasks = (joblib.delayed(study.row)(run, should_stop) for run in runs)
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


class Study:
    """Makes the runs of a parameter sweep. Those on one model start from the same solved relaxation, as in a race."""

    def __init__(
        self, build: Callable[[int], MRF | Problem], parameter: str, time_limit: float, start_limit: float = math.inf
    ) -> None:
        self._build, self._parameter, self._time_limit, self._start_limit = build, parameter, time_limit, start_limit
        self._latest: tuple[int, MRF | Problem, Solver] | None = None  # a seed, its model, and their start

    def steps(self, options: Options) -> Iterator[dict[str, Any] | None]:
        """Make one run on this thread. Yields None after each step, and last the run's row."""
        solver = (yield from self._start(options)).copy()
        solver.options = options
        lane = Lane(solver, self._time_limit)
        yield from (None for _ in lane.steps())
        left_out = "labelling", "trace", "outlook", "warnings"
        row = {name: value for name, value in lane.result().to_json().items() if name not in left_out}
        yield {"value": getattr(options, self._parameter), "seed": options.seed, **row, "sweeps": lane.rows[-1][0]}

    def row(self, options: Options, should_stop: Callable[[], bool] | None) -> dict[str, Any] | None:
        """Return one run's row, or None if it was stopped."""
        warm_up()
        for row in self.steps(options):
            if row or (should_stop and should_stop()):
                break
        return row

    def _start(self, options: Options) -> Generator[None, None, Solver]:
        seed, model, start = self._latest or (None, None, None)
        built = model if model is not None and seed == options.seed else self._build(options.seed)
        if is_told_to_leave_clusters(options):  # such a run may never solve the LP
            return Solver(built, options)
        if start is None or built is not model:
            deadline = clock() + self._start_limit
            for start in relax(model_of(built), DEFAULTS):  # noqa: B007
                yield
                if clock() >= deadline:
                    break
        assert start is not None
        self._latest = options.seed, built, start
        return start

"""What all solving commands share: the solver's flags, progress, and the report."""

import argparse
import json
import signal
import sys
import threading
import time
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lpdg_viz.cli.flags import add_flags, given
from lpdg_viz.cli.inputs import SOURCES
from lpdg_viz.figures.words import VERDICTS, number
from lpdg_viz.formats.files import naming
from lpdg_viz.formats.uai import result_text, write_uai
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, solve
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import warm_up

_QUIET_SECONDS = 2.0


def register(commands: Any) -> None:
    for name, source in SOURCES.items():
        parser = commands.add_parser(name, help=source.help, description=source.help)
        source.add_arguments(parser)
        add_solver_flags(parser, Options())
        parser.add_argument(
            "--paper", action="store_true", help="the paper's schedule, decoding, clusters and stopping"
        )
        parser.add_argument("--save-model", metavar="FILE.UAI.LG", help="write the model")
        parser.add_argument("--save-result", metavar="FILE.MPE", help="write the labelling in UAI's result format")
        parser.set_defaults(run=_run, pose=source.pose)


def add_solver_flags(parser: argparse.ArgumentParser, defaults: Options, skip: Container[str] = ()) -> None:
    add_flags(parser, "the solver", defaults, skip)
    parser.add_argument("--time-limit", type=_seconds, default=60.0, metavar="SECONDS", help="default: 60")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")


def _seconds(text: str) -> float:
    try:
        if (seconds := float(text)) >= 0:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"the time limit must be a number of seconds, at least 0, not {text!r}")


def say(text: str) -> None:
    """Progress goes to standard error, so that standard output stays a result."""
    print(text, file=sys.stderr, flush=True)


def prepare_kernels() -> None:
    """Load the kernels, and say so if they turn out to need compiling."""
    start = time.monotonic()

    def report(done: float, what: str) -> None:
        if time.monotonic() - start > _QUIET_SECONDS:
            say(f"compiling, on the first run only: {what} ({done:.0%})")

    warm_up(report)


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Ctrl-C sets the event, so that work can end between steps with its state whole."""
    interrupted = threading.Event()
    previous = signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)


def _options(arguments: argparse.Namespace, pinned: Mapping[str, Any]) -> Options:
    flags = given(arguments, Options)
    return Options.paper(**flags) if arguments.paper else Options(**{**pinned, **flags})


def _run(arguments: argparse.Namespace) -> None:
    _options(arguments, {})  # a bad option is refused before any file is read
    problem, pinned = arguments.pose(arguments)
    for warning in problem.warnings:
        say(f"warning: {warning}")
    if arguments.save_model:
        write_uai(problem.mrf, arguments.save_model)
    prepare_kernels()
    start = last = time.monotonic()

    def watch(solver: Solver) -> bool:
        nonlocal last
        if time.monotonic() - last > 1:
            last = time.monotonic()
            say(f"{last - start:5.1f} s   bound {number(solver.lower_bound)}   energy {number(solver.energy)}")
        return interrupted.is_set()

    with interruptible() as interrupted:
        result = solve(problem.mrf, _options(arguments, pinned), time_limit=arguments.time_limit, callback=watch)
    print(json.dumps(to_json(problem, result), allow_nan=False) if arguments.json else _report(problem, result))
    if arguments.save_result:
        with naming(arguments.save_result):
            Path(arguments.save_result).write_text(result_text(result.labelling))


def to_json(problem: Problem, result: Result) -> dict[str, Any]:
    """The --json object."""
    error = problem.error_percent(result.labelling)
    return result.to_json() | ({} if error is None else {"error_percent": error})


def _report(problem: Problem, result: Result) -> str:
    rows = {
        "energy": number(result.energy),
        "lower bound": number(result.lower_bound),
        "gap": number(result.gap),
        "pairwise bound": number(result.pairwise_bound),
        "clusters": f"{result.clusters:,}",
        "sweeps": f"{result.sweeps:,}",
        "seconds": f"{result.seconds:.2f}",
    }
    if (error := problem.error_percent(result.labelling)) is not None:
        rows["wrong pixels"] = f"{error:.2f}%"
    return "\n".join(
        [
            f"{problem.title}: {VERDICTS[result.status]}",
            *(f"  {name:15}{value}" for name, value in rows.items()),
        ]
    )

"""What all solving commands share: the solver's flags, progress, and the report."""

import argparse
import json
import math
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lpdg_viz.cli.console import say
from lpdg_viz.cli.flags import add_flags, flag_of, given
from lpdg_viz.cli.given import given_rows, with_labellings
from lpdg_viz.cli.inputs import problem_parsers
from lpdg_viz.cli.saving import NotSaved, Saving, add_saving_flags, deliver, naming_unsaved
from lpdg_viz.cli.signals import interruptible
from lpdg_viz.errors import InputError, PluginError, collecting_warnings
from lpdg_viz.exports.saved import read_run
from lpdg_viz.figures.outlook import FLAGS
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.words import PROOF_NAMES, caveat, error_words, number
from lpdg_viz.formats.uai_writing import write_uai
from lpdg_viz.history.edits import resolved
from lpdg_viz.history.events import parse_events
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.recording import play_out, result_at_head
from lpdg_viz.history.run import DEFAULT_BUDGET, Run
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.running.timed_solve import TimedSolve
from lpdg_viz.running.toulbar2.finding import warn_if_refused
from lpdg_viz.scripting.proving import play_out_with_search, verdict_of
from lpdg_viz.scripting.solving import complete_result
from lpdg_viz.solver.frame import STOPPED
from lpdg_viz.solver.methods import uses_inequalities
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, Row
from lpdg_viz.solver.warmup import compiling_note, warm_up


def register(commands: Any) -> None:
    for parser in problem_parsers(commands):
        add_solver_flags(parser, Options())
        parser.add_argument(
            "--paper", action="store_true", help="the paper's schedule, decoding, clusters and stopping"
        )
        _add_steering_flags(parser)
        add_saving_flags(parser)
        parser.set_defaults(run=_run)

    parser = commands.add_parser("replay", help="report, export or continue a saved run")
    parser.add_argument("file", metavar="RUN", type=Path)
    parser.add_argument("--continue", dest="go_on", action="store_true", help="solve on, with any options given here")
    add_solver_flags(parser, Options())
    _add_steering_flags(parser)
    add_saving_flags(parser)
    parser.set_defaults(run=_replay)


def _add_steering_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--initial", metavar="FILE", help="a labelling to start from (.npy, .png, .MPE)")
    parser.add_argument("--prove", action="store_true", help="hand what stays open to toulbar2 (the exact extra)")
    parser.add_argument("--changes", default="", metavar="TEXT", help="as in 12:batch=7;40:cluster=3-4-53")
    parser.add_argument("--stop-at-step", type=_step, default=math.inf, metavar="N", help="go no further than this")


def _step(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"the step must be a whole number, at least 0, not {text!r}")
    return int(text)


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


def prepare_kernels() -> None:
    """Load the kernels, and say so if they turn out to need compiling."""
    warm_up(lambda done, what: say(f"preparing {what}, {done:.0%} ({compiling_note()})"))


def announce(problem: Problem, more_warnings: Iterable[str]) -> Problem:
    """Print a problem's warnings, and return it with all of them."""
    warnings = tuple(dict.fromkeys([*problem.warnings, *more_warnings]))
    for warning in warnings:
        say(f"warning: {warning}")
    return replace(problem, warnings=warnings)


def _options(arguments: argparse.Namespace, pinned: Mapping[str, Any]) -> Options:
    flags = given(arguments, Options)
    return Options.paper(**flags) if arguments.paper else Options(**{**pinned, **flags})


def _run(arguments: argparse.Namespace) -> None:
    _options(arguments, {})  # a bad option is refused before any file is read
    problem, recipe = arguments.pose(arguments)
    options = _options(arguments, recipe.kind.options)
    record = RunRecord(options, resolved(parse_events(options, arguments.changes), problem, recipe))
    problem, record = with_labellings(arguments, problem, record)
    problem, saving = _prepare(arguments, problem, record)
    # History costs time and memory, so it is kept only when something needs it.
    needs_history = saving.needs_history or record.events or arguments.stop_at_step < math.inf
    run = Run(problem.mrf, record, partial(packed_frame_of, problem)) if needs_history else None

    def report(result: Result) -> None:
        deliver(saving.files_of(run or result), _text(arguments, problem, result, run.record if run else record))

    with _watching() as watch, _reporting_first(report):
        if run:
            run, result = _concluded(arguments, problem, run, watch, arguments.stop_at_step)
        else:
            attempt = TimedSolve(problem.mrf, options, arguments.time_limit, watch, record.initial)
            result = attempt.proved(watch=partial(watch, who="toulbar2")) if arguments.prove else attempt.result()
            del attempt  # and its solver, before files are made
        report(result)


def _replay(arguments: argparse.Namespace) -> None:
    changes = given(arguments, Options)
    flags = [*changes, *(name for name in ("changes", "initial") if getattr(arguments, name))]
    if flags and not arguments.go_on:
        raise InputError(f"{flag_of(flags[0])} changes the run, so it needs --continue")
    problem, record = with_labellings(arguments, *read_run(arguments.file))
    first = min(parse_events(record.first_options, arguments.changes), default=0)
    events = parse_events(record.options_after(first - 1), arguments.changes)
    events = resolved(events, problem.with_edits(record.edits_at(first)), Recipe.holding(problem))
    if changes and events:
        raise InputError(f"with --changes, give {flag_of(flags[0])} there too, after the step that it follows")
    options, saved = replace(record.last_options, **changes), record.saved
    problem, saving = _prepare(arguments, problem, replace(record, events=record.events | events))
    run = Run(problem.mrf, record, partial(packed_frame_of, problem), DEFAULT_BUDGET + 2 * record.frames.nbytes)

    def report(result: Result) -> None:
        deliver(saving.files_of(run), _text(arguments, problem, result, run.record))

    if events:
        run.steer(events)
    elif changes:
        run.retune(run.head, options)
    if is_cut := arguments.stop_at_step < run.head:
        run.cut_at(arguments.stop_at_step)
    elif not arguments.go_on and saved and saved.status in STOPPED and arguments.stop_at_step > run.head:
        run.stop(saved.status)  # as it did when it was saved
    last_step = arguments.stop_at_step if arguments.go_on and not is_cut else 0
    with _watching() as watch, _reporting_first(report):
        run, result = _concluded(arguments, problem, run, watch, last_step)
        report(result)


def _concluded(
    arguments: argparse.Namespace, problem: Problem, run: Run, watch: Callable[..., bool], last_step: float
) -> tuple[Run, Result]:
    """Run to the end, with toulbar2 if --prove was given, and return the run and its result."""
    if arguments.prove:
        return play_out_with_search(problem, run, arguments.time_limit, watch, last_step)
    play_out(run, arguments.time_limit, watch, last_step)
    return run, result_at_head(run)


@contextmanager
def _reporting_first(report: Callable[[Result], None]) -> Iterator[None]:
    """If a plugin's function fails, report and save the run so far before passing the error on."""
    try:
        yield
    except PluginError as error:
        with suppress(NotSaved):
            report(error.result)
        raise


def _prepare(arguments: argparse.Namespace, problem: Problem, record: RunRecord) -> tuple[Problem, Saving]:
    saving = Saving(arguments, problem)
    with naming_unsaved([*arguments.save_model, *(path for _, path in saving.files)]) as waiting:
        with collecting_warnings() as warnings:
            if arguments.prove:
                warn_if_refused(problem.mrf)
            for path in arguments.save_model:
                write_uai(problem.with_edits(record.edits_at(arguments.stop_at_step)).mrf, path)
                waiting.remove(path)
        problem = announce(problem, warnings)
        prepare_kernels()
    return problem, saving


@contextmanager
def _watching() -> Iterator[Callable[..., bool]]:
    """Yield a callback that prints progress once a second, and returns True once the user has asked to stop."""
    start = last = time.monotonic()

    def watch(row: Row, who: str = "") -> bool:
        nonlocal last
        if time.monotonic() - last > 1:
            last = time.monotonic()
            say(f"{last - start:5.1f} s   bound {number(row[1])}   energy {number(row[2])}   {who}".rstrip())
        return interrupted.is_set()

    with interruptible() as interrupted:
        yield watch


def _text(arguments: argparse.Namespace, problem: Problem, result: Result, record: RunRecord) -> str:
    result = complete_result(result, problem, record, FLAGS)
    if arguments.json:
        return json.dumps(result.to_json(), allow_nan=False)
    return "\n".join(
        [
            _report(problem.with_edits(record.edits_at(len(record.trace) - 1)), result),
            *filter(None, (result.outlook or {}).values()),
        ]
    )


def _report(problem: Problem, result: Result) -> str:
    has_vectors = result.has_frame and uses_inequalities(result.frame.method)
    rows = {
        "energy": number(result.energy),
        "lower bound": number(result.lower_bound),
        "gap": number(result.gap),
        "first bound" if has_vectors else "pairwise bound": number(result.pairwise_bound),
        "inequalities" if has_vectors else "clusters": f"{result.clusters:,}",
        "sweeps": f"{result.sweeps:,}",
        "seconds": f"{result.seconds:.2f}",
    }
    if result.smoothness is not None:
        rows["smoothness"] = number(result.smoothness)
    if result.proof:
        rows["proved by"] = PROOF_NAMES[result.proof]
    if result.beyond:
        rows["beyond paper"] = ", ".join(result.beyond)
    threshold = f" {error_words(problem)}" if problem.error_threshold else ""
    if result.error_percent is not None:
        rows["wrong pixels"] = f"{result.error_percent:.2f}%{threshold}"
    if result.refined_error_percent is not None:
        rows["once refined"] = f"{result.refined_error_percent:.2f}%{threshold}"
    if problem.disparities and problem.disparities.refinements:
        rows["note"] = caveat(problem, result.status)
    if result.search:
        rows["search"] = result.search
    rows |= given_rows(result)
    return "\n".join(
        [
            f"{problem.title}: {verdict_of(problem, result)}",
            *(f"  {name:15}{value}" for name, value in rows.items()),
        ]
    )

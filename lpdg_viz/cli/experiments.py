"""`lpdg compare`, `lpdg reproduce` and `lpdg lesson`."""

import argparse
import io
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lpdg_viz.cli.console import say
from lpdg_viz.cli.flags import given
from lpdg_viz.cli.inputs import add_example_settings, pose_example
from lpdg_viz.cli.saving import deliver, naming_unsaved, showing_progress
from lpdg_viz.cli.signals import interruptible
from lpdg_viz.cli.solving import add_solver_flags, announce, prepare_kernels
from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.experiments.claims import verdicts
from lpdg_viz.experiments.paper import EXPERIMENTS, RESTORATION_BUDGETS, Outcome, Plan
from lpdg_viz.experiments.race import (
    DEFAULTS,
    FIXED,
    Race,
    all_scores,
    fair,
    note_on_stalling,
    options_for_example,
    relax,
)
from lpdg_viz.exports.page import lesson_page, playground_page
from lpdg_viz.figures.words import number
from lpdg_viz.formats.files import naming
from lpdg_viz.formats.model_files import read_model
from lpdg_viz.formats.writing import check_writable, write_atomically
from lpdg_viz.problems.kinds import examples, found_in
from lpdg_viz.problems.problem import Problem
from lpdg_viz.scripting.experiments import RaceResults
from lpdg_viz.scripting.tables import aligned
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace.experiments import Racing

_FULL, _QUICK = (3.0, 5), (1.0, 1)  # seconds for each run, and seeds
_KEPT_STEPS = 25  # a saved page keeps this many first steps of a race, and ever fewer of the later ones


def register(commands: Any) -> None:
    parser = commands.add_parser("compare", help="race the five scores, and your own, from one starting point")
    parser.add_argument("problem", metavar="EXAMPLE|MODEL")
    parser.add_argument("--evidence", metavar="FILE", help="observed variables of a model")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write each step of each run")
    parser.add_argument("--save", "--save-figure", type=Path, metavar="FILE.html", help="a page that replays the race")
    add_example_settings(parser)
    add_solver_flags(parser, DEFAULTS, skip={"score", *FIXED})
    parser.set_defaults(run=_compare)

    parser = commands.add_parser("reproduce", help="run the paper's experiments")
    parser.add_argument("--out", type=Path, default=Path("reproduction"), metavar="DIR", help="default: %(default)s")
    parser.add_argument("--quick", action="store_true", help="one seed and short runs")
    parser.add_argument(
        "--data", type=Path, metavar="DIR", help="a folder with the real models: cvpr3, cvpr5 and Tsukuba"
    )
    parser.set_defaults(run=_reproduce)

    parser = commands.add_parser("lesson", help="save the lesson as one page that needs no server")
    parser.add_argument("--save", type=Path, required=True, metavar="FILE.html", help="the page to write")
    parser.set_defaults(run=_lesson)

    parser = commands.add_parser("playground", help="save a page on which students change a small model and solve it")
    parser.add_argument("model", nargs="?", metavar="MODEL", help="a pairwise UAI or .npz model to open on")
    parser.add_argument("--save", type=Path, required=True, metavar="FILE.html", help="the page to write")
    parser.set_defaults(run=_playground)


def _check_page(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path}: a page is saved as .html")
    check_writable(path)


def _lesson(arguments: argparse.Namespace) -> None:
    _check_page(arguments.save)
    with naming_unsaved([arguments.save]), showing_progress(arguments.save):
        prepare_kernels()
        say("solving the lesson's examples")
        write_atomically(arguments.save, lesson_page())


def _playground(arguments: argparse.Namespace) -> None:
    _check_page(arguments.save)
    with collecting_warnings() as warnings:
        problem = arguments.model and Problem(Path(arguments.model).name, read_model(arguments.model))
    write_atomically(arguments.save, playground_page(problem and announce(problem, warnings)))


def _compare(arguments: argparse.Namespace) -> None:
    with collecting_warnings() as warnings:
        if arguments.problem in examples(arguments.data) or not Path(arguments.problem).suffix:
            problem, recipe = pose_example(arguments.problem, arguments)
            usual = options_for_example(recipe.kind.options)
        else:
            problem, usual = Problem(arguments.problem, read_model(arguments.problem, arguments.evidence)), DEFAULTS
    options = fair(replace(usual, **given(arguments, Options)))
    if arguments.csv:
        check_writable(arguments.csv)
    if arguments.save:
        _check_page(arguments.save)
    problem = announce(problem, warnings)
    with naming_unsaved(filter(None, [arguments.csv, arguments.save])):
        prepare_kernels()
    with interruptible() as interrupted:
        say("solving the pairwise relaxation")
        for start in relax(problem.mrf, options):
            if interrupted.is_set():
                start.interrupt()
                break
        say(f"racing from a bound of {number(start.lower_bound)}, for up to {arguments.time_limit:g} s each")
        race = Race(start, all_scores(options), arguments.time_limit)
        shown = Racing.of(problem, race) if arguments.save else None
        while not (race.has_ended or interrupted.is_set()):
            race.advance()
            if shown and (race.step % (1 + race.step // _KEPT_STEPS) == 0 or race.has_ended or interrupted.is_set()):
                shown.end_slice()
        table = RaceResults(race, problem)
        results = {name: table[name].to_json() | lane.summary() for name, lane in race.lanes.items()}
        files: list[tuple[Path, Callable[[], bytes]]] = (
            [(arguments.csv, lambda: race.csv().encode())] if arguments.csv else []
        )
        files += [(arguments.save, shown.page())] if shown else []
        deliver(files, json.dumps(results, allow_nan=False) if arguments.json else aligned(table.table()[1]))
    if note := note_on_stalling(race.standings()):
        say(note)
    if table.errors:
        raise InputError("; ".join(dict.fromkeys(map(str, table.errors.values()))))


def _reproduce(arguments: argparse.Namespace) -> None:
    from lpdg_viz.figures.paper import draw_experiment  # matplotlib takes half a second to import

    seconds, seeds = _QUICK if arguments.quick else _FULL
    plan, out = Plan(seconds, seeds, found_in(arguments.data)), arguments.out
    if arguments.data and not (plan.tsukuba or any(map(plan.published, EXPERIMENTS))):
        raise InputError(f"{arguments.data} holds no scene named tsukuba, and neither cvpr3.npz nor cvpr5.npz")
    models = {name: model for name in EXPERIMENTS if (model := plan.model_name(name))}
    sources = ", ".join(f"{model} for {name.replace('figure-', 'Figure ')}" for name, model in models.items())
    with naming(out):
        (out / "runs").mkdir(parents=True, exist_ok=True)
    for path in (out / "claims.md", out / "runs" / "any.json"):
        check_writable(path)
    budget = (
        f"Seeds: {seeds}. Models: {sources}; the others are generated. Each raced run has {seconds:g} s of CPU time "
        f"after the pairwise relaxation, and Figure 8's has {RESTORATION_BUDGETS * seconds:g} s."
    )
    say(budget)
    try:
        prepare_kernels()
        outcomes = {
            name: [_outcome(name, plan, seed, out / "runs") for seed in plan.seeds_of(name)] for name in EXPERIMENTS
        }
    except KeyboardInterrupt:
        say(f"lpdg: finished experiments are kept in {out / 'runs'}, and the same command goes on from them")
        raise
    report = f"{budget}\n\n{verdicts(outcomes)}"

    def figure(name: str) -> bytes:
        draw_experiment(name, outcomes[name], models.get(name, "")).savefig(
            stream := io.BytesIO(), format="png", dpi=130
        )
        return stream.getvalue()

    figures = [(out / f"{name}.png", partial(figure, name)) for name in EXPERIMENTS]
    deliver([(out / "claims.md", report.encode), *figures], report)


def _outcome(name: str, plan: Plan, seed: int, folder: Path) -> Outcome:
    """Run one experiment, unless an earlier call left its outcome."""
    model = f"-{plan.model_name(name)}".rstrip("-")
    path = folder / f"{name}{model}-{plan.seconds:g}s-seed{seed}.json"
    say(f"{name}, seed {seed}{': done before' if path.exists() else ''}")
    if not path.exists():
        write_atomically(path, json.dumps(EXPERIMENTS[name](name, plan, seed)).encode())
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise InputError(f"{path} is damaged; delete it to run that experiment again") from None

"""Defines the arguments that describe each kind of problem, and builds the problem from them."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from lpdg_viz.cli.console import show
from lpdg_viz.cli.flags import add_flags, flag_of, given
from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import load
from lpdg_viz.problems.kinds import KINDS, Kind, examples, find_example
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe

Posed = tuple[Problem, Recipe]


def _list_examples(arguments: argparse.Namespace) -> None:
    listed = examples(arguments.data)
    width = max(map(len, listed))
    show("\n".join(f"{name:{width}} {example.title}. {example.description}" for name, example in listed.items()))


def problem_parsers(commands: Any) -> Iterator[argparse.ArgumentParser]:
    """Add and yield the parsers of `example` and of each kind of problem.

    Each sets `pose` in the parsed arguments to a function that builds the problem.
    """
    parser = commands.add_parser("example", help="solve a built-in problem", description="Solve a built-in problem.")
    parser.add_argument("name", nargs="?", metavar="NAME", help=", ".join(examples()))
    parser.add_argument(
        "--list",
        dest="run",
        action="store_const",
        const=_list_examples,
        help="describe the examples, those of --data too",
    )
    add_example_settings(parser)
    parser.set_defaults(pose=lambda arguments: pose_example(arguments.name, arguments))
    yield parser
    for kind in (kind for kind in KINDS.values() if kind.command):
        summary = (kind.summary or kind.description).replace("%", "%%")
        parser = commands.add_parser(kind.command, help=summary, description=kind.description)
        for role, label in {**kind.needed, **kind.optional}.items():
            about = {"metavar": role.upper() if role in kind.needed else "FILE", "help": label.replace("%", "%%")}
            if role in kind.needed:
                parser.add_argument(f"{role}_file", **about)
            else:
                parser.add_argument(flag_of(role), dest=f"{role}_file", **about)
        if "seed" in kind.settings.specs():
            _add_problem_seed(parser)
        add_flags(parser, "the problem", kind.settings, skip={"seed"})
        parser.set_defaults(pose=partial(_pose, kind))
        yield parser


def add_example_settings(parser: argparse.ArgumentParser) -> None:
    """Add flags for the settings of all examples. The solver's --seed also seeds the problem."""
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder of Middlebury scenes and published models")
    _add_problem_seed(parser)
    taken = {"seed"}
    for name, example in examples().items():
        if example.settings.inputs().keys() - taken:
            add_flags(parser, f"settings of {name} and its like", example.settings, skip=taken)
            taken |= example.settings.inputs().keys()


def pose_example(name: str | None, arguments: argparse.Namespace) -> Posed:
    """Build an example, with the settings given by the flags of `add_example_settings`."""
    if name is None:
        raise InputError("give the NAME of an example; --list describes them")
    example = find_example(name, arguments.data)
    for other in examples().values():
        for setting in vars(arguments).keys() & other.settings.inputs().keys() - {"seed", *example.settings.inputs()}:
            raise InputError(f"{flag_of(setting)} does not apply to the example {name}")
    return _pose(example, arguments)


def _add_problem_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--problem-seed", type=int, metavar="N", help="seeds the noise or the costs (default: --seed)")


def _pose(kind: Kind, arguments: argparse.Namespace) -> Posed:
    changes = given(arguments, type(kind.settings))
    if "seed" in kind.settings.specs() and arguments.problem_seed is not None:
        changes["seed"] = arguments.problem_seed
    paths = {role: getattr(arguments, f"{role}_file") for role in (*kind.needed, *kind.optional)}
    files = {role: load(path) for role, path in paths.items() if path or role in kind.needed}
    recipe = Recipe(kind.name, kind.settings.with_values(changes), tuple(files.items()), unlisted=kind)
    return recipe.build(), recipe

"""The command `lpdg app`, which serves the explorer."""

import argparse
import re
from pathlib import Path
from typing import Any

from lpdg_viz.cli.console import importing, say
from lpdg_viz.cli.flags import flag_of
from lpdg_viz.errors import InputError
from lpdg_viz.exports.saved import SUFFIX, read_run
from lpdg_viz.formats.files import load
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.kinds import KINDS, add_scenes
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace.explore import SAVED, opening_of
from lpdg_viz.workspace.undo import Snapshot


def register(commands: Any) -> None:
    parser = commands.add_parser("app", help="open the explorer")
    parser.add_argument("file", nargs="?", metavar="FILE", help="a UAI or .npz model, or a saved run to open")
    for role, label in KINDS["model"].optional.items():
        parser.add_argument(flag_of(role), metavar="FILE", help=f"{label}, of that model")
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next that is free")
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="the address to listen on (default: %(default)s)"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="also answer to this host name, such as a proxy's; may be repeated",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--data", type=Path, metavar="DIR", help="more scenes and published models for the gallery")
    parser.add_argument("--max-visitors", type=int, metavar="N", help="tabs that may be open at once (default: 40)")
    parser.add_argument(
        "--base-url", default="", metavar="PATH", help="serve under this path, for a proxy that keeps it"
    )
    parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> None:
    if arguments.port is not None and not 0 < arguments.port < 2**16:
        raise InputError(f"the port must be from 1 to 65535, not {arguments.port}")
    if arguments.max_visitors is not None and arguments.max_visitors < 1:
        raise InputError(f"--max-visitors must be at least 1, not {arguments.max_visitors}")
    if not re.fullmatch(r"[\w~./-]*", arguments.base_url, re.ASCII):
        raise InputError(f"--base-url takes a path such as /lpdg, not {arguments.base_url!r}")
    add_scenes(arguments.data)
    opening = _opening(arguments)
    with importing():
        # Streamlit takes a second to import.
        from lpdg_viz.hosts.streamlit.addresses import host_name
        from lpdg_viz.hosts.streamlit.server import serve

    for name in arguments.allow_host:
        if not re.fullmatch(r"\*|(\*\.)?[\w.:-]+", host_name(name), re.ASCII):
            raise InputError(f"--allow-host takes one name, such as hub.example.org or *.example.org, not {name!r}")
    serve(
        arguments.host,
        arguments.port,
        not arguments.no_browser,
        arguments.max_visitors,
        arguments.base_url.strip("/"),
        opening,
        [host_name(name) for name in arguments.allow_host],
    )


def _opening(arguments: argparse.Namespace) -> Snapshot | None:
    extras = {role: path for role in KINDS["model"].optional if (path := getattr(arguments, role))}
    is_saved = Path(arguments.file or "").suffix.lower() == SUFFIX
    if extras and (is_saved or not arguments.file):
        raise InputError(f"{flag_of(next(iter(extras)))} goes with a UAI model or an .npz model")
    if not arguments.file:
        return None
    recipe = Recipe.of(SAVED.name if is_saved else "model")
    for role, path in {recipe.missing[0]: arguments.file, **extras}.items():
        recipe = recipe.with_file(role, load(path))
    problem, record = read_run(recipe.files[0][1]) if is_saved else (recipe.build(), RunRecord(Options()))
    for warning in problem.warnings:
        say(f"warning: {warning}")
    return opening_of(recipe, problem, record)

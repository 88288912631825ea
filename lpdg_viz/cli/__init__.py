"""The `lpdg` command. docs/cli.md describes it."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from lpdg_viz.cli.console import escape_unencodable, importing, say
from lpdg_viz.cli.flags import Parser
from lpdg_viz.cli.signals import stopping_at_once
from lpdg_viz.errors import InputError
from lpdg_viz.heaps import share_one_heap
from lpdg_viz.solver.warmup import start_compiling


def build_parser() -> Parser:
    from lpdg_viz.cli import experiments, explorer, solving
    from lpdg_viz.cli.plugins import add_plugin_flag

    parser = Parser(prog="lpdg", description="See where a MAP-MRF relaxation is loose, and close the gap.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", help="with none, the explorer opens")
    try:
        for group in (explorer, solving, experiments):
            group.register(commands)
        for name, command in commands.choices.items():
            if name == "app" or command.get_default("time_limit") is not None:
                add_plugin_flag(command)
    except (argparse.ArgumentError, ValueError) as error:
        raise InputError(
            f"a plugin's kind of problem has a command or a setting whose name is taken: {error}"
        ) from None
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] != "--help"):
        words.insert(0, "app")
    escape_unencodable()
    share_one_heap()
    is_server = words[0] == "app"  # for which a signal is the ordinary way to end
    try:
        with nullcontext() if is_server else stopping_at_once():
            return _run(words)
    except KeyboardInterrupt:
        if not is_server:
            say("lpdg: interrupted")
        return 130


def _run(words: list[str]) -> int:
    if words[0] == "app":
        start_compiling()
    # The commands take seconds to import. On the app's first start, the kernels compile meanwhile.
    with importing():
        from lpdg_viz.cli.plugins import load_plugins
        from lpdg_viz.cli.saving import NotSaved

    try:
        load_plugins(words)
        with importing():
            parser = build_parser()
        namespace = parser.parse_args(words)
        namespace.run(namespace)
    except InputError as error:
        say(f"lpdg: {' '.join(str(error).splitlines())}")
        return 2
    except NotSaved:
        return 2
    except MemoryError:
        say("lpdg: this machine has too little memory for the problem; reduce its size")
        return 2
    return 0

"""`--plugin`: the one way in which the command line runs code of the user's."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from lpdg_viz.cli.console import say
from lpdg_viz.cli.flags import Parser
from lpdg_viz.errors import InputError
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.formats.files import naming
from lpdg_viz.problems.kinds import KINDS
from lpdg_viz.solver.strategies.own import PLUGIN_FILES, describe_error, registered


def add_plugin_flag(parser: argparse.ArgumentParser) -> None:
    text = "run this file first, so that it can register a score, a family, a layer or a kind of problem"
    parser.add_argument("--plugin", action="append", type=Path, default=[], metavar="FILE.PY", help=text)


def load_plugins(words: Sequence[str]) -> None:
    """Run the plugins that a command line names. They may add commands and flags, so this precedes the real parsing."""
    add_plugin_flag(parser := Parser(add_help=False))
    for path in parser.parse_known_args(words)[0].plugin:
        _load(path)


def _additions() -> dict[tuple[str, str], object]:
    """Return everything that a plugin could have added, by its role and name."""
    tables: dict[str, Mapping[str, object]] = {"layer": LAYERS, "kind": KINDS}
    return {**registered(), **{(role, name): table[name] for role, table in tables.items() for name in table}}


def _load(path: Path) -> None:
    """Import a plugin file, which may itself import the files in its folder."""
    with naming(path):
        path.open("rb").close()
        loader, before = SourceFileLoader(f"lpdg_plugin_{path.stem}", str(path)), _additions()
        spec = spec_from_loader(loader.name, loader)
        assert spec is not None
        module = sys.modules[loader.name] = module_from_spec(spec)
        sys.path.append(str(path.resolve().parent))
        try:
            loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise InputError(describe_error(error)) from None
    new = {key: path.name for key, added in _additions().items() if before.get(key) is not added}
    PLUGIN_FILES.update(new)
    if not new:
        say(f"warning: {path} registers no score, family, layer or kind of problem")

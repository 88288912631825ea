"""`--plugin`: the one way in which the command line runs code of the user's."""

import argparse
import sys
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path

from lpdg_viz.cli.console import say
from lpdg_viz.errors import InputError
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.formats.files import naming
from lpdg_viz.solver.strategies.own import PLUGIN_FILES, describe_error, registered


def add_plugin_flag(parser: argparse.ArgumentParser) -> None:
    text = "run this file first, so that it can call register_score or register_family"
    parser.add_argument("--plugin", action="append", type=Path, default=[], metavar="FILE.PY", help=text)


def load_plugin(path: Path) -> None:
    """Import a plugin file, which may itself import the files in its folder."""
    with naming(path):
        path.open("rb").close()
        loader, before, layers = SourceFileLoader(f"lpdg_plugin_{path.stem}", str(path)), registered(), len(LAYERS)
        spec = spec_from_loader(loader.name, loader)
        assert spec is not None
        module = sys.modules[loader.name] = module_from_spec(spec)
        sys.path.append(str(path.resolve().parent))
        try:
            loader.exec_module(module)
        except (Exception, SystemExit) as error:
            raise InputError(describe_error(error)) from None
    new = {key: path.name for key, function in registered().items() if before.get(key) is not function}
    PLUGIN_FILES.update(new)
    if not new and len(LAYERS) == layers:
        say(f"warning: {path} calls neither register_score nor register_family")

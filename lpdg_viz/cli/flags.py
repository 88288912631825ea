"""Generates command-line flags from `Settings` classes, and reads their values back."""

import argparse
import os
from collections.abc import Container
from typing import Any, NoReturn

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import load
from lpdg_viz.settings import Settings, Spec


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one line. Flags cannot be shortened, so a new one never breaks a script."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        raise InputError(message)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, title: str, defaults: Settings, skip: Container[str] = ()) -> None:
    """Add a flag for each setting. One that is not given stays out of the namespace."""
    group = parser.add_argument_group(title)
    for name, spec in defaults.inputs().items():
        if name in skip:
            continue
        kind: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if spec.kind is not bool:
            named = [choice for choice in spec.choices or () if ":" not in choice]  # the rest are cases of a formula
            choices = [*named, *spec.formulas, *["TEXT"] * bool(spec.as_table), *["FILE"] * bool(spec.from_file)]
            kind = {"metavar": "|".join(choices) or {int: "N", float: "X", str: "TEXT"}[spec.kind]}
        text = f"{spec.help} (default: {getattr(defaults, name)})".replace("%", "%%")
        group.add_argument(flag_of(name), default=argparse.SUPPRESS, help=text, **kind)


def given(namespace: argparse.Namespace, kind: type[Settings]) -> dict[str, Any]:
    """Return the values of the settings of this class that the user gave as flags."""
    specs = kind.inputs()
    return {
        name: _value(specs[name], flag_of(name), str(text)) for name, text in vars(namespace).items() if name in specs
    }


def _value(spec: Spec, flag: str, text: str) -> Any:
    try:
        return spec.parse(flag, text)
    except InputError as error:
        if not spec.from_file:
            raise
        if not os.path.exists(text):
            raise InputError(f"there is no file {text!r}, and {error}") from None
    return spec.from_file(load(text))

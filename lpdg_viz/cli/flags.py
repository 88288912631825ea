"""Flags generated from settings."""

import argparse
from collections.abc import Container
from typing import Any, NoReturn

from lpdg_viz.errors import InputError
from lpdg_viz.settings import Settings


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
    for name, spec in defaults.specs().items():
        if name in skip:
            continue
        kind: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if spec.kind is not bool:
            placeholder = "|".join(spec.choices or ()) or {int: "N", float: "X", str: "TEXT"}[spec.kind]
            kind = {"type": spec.kind, "metavar": placeholder}
        text = f"{spec.help} (default: {getattr(defaults, name)})"
        group.add_argument(flag_of(name), default=argparse.SUPPRESS, help=text, **kind)


def given(namespace: argparse.Namespace, kind: type[Settings]) -> dict[str, Any]:
    """The settings of this kind that were given as flags."""
    return {name: value for name, value in vars(namespace).items() if name in kind.specs()}

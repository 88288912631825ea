"""Frozen, validated groups of settings. Flags and widgets are generated from their fields."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, ClassVar, Self

from lpdg_viz.errors import InputError

NAME = r"\w[\w-]{0,59}"  # the pattern of a function's name in links, flags and saved runs


class NamedFunction(str):
    """The name of a user's function, as the value of a setting that otherwise takes one of a list of names.

    `function` is the function itself, or None if only the name was read from a file.
    """

    function: Callable[..., Any] | None

    def __new__(cls, name: str, function: Callable[..., Any] | None = None) -> Self:
        supplied = super().__new__(cls, name)
        supplied.function = function
        return supplied

    def __eq__(self, other: object) -> bool:
        return str(self) == str(other) and getattr(other, "function", self.function) == self.function

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    __hash__ = str.__hash__


@dataclass(frozen=True)
class Spec:
    """What a setting is called, what it does and which values it takes."""

    kind: type
    label: str
    help: str
    low: float = 0
    high: float = 0
    choices: Mapping[str, str] | None = None  # value -> its name in the app
    other: Callable[[Any], str] | None = None  # checks and normalises a value that is not among the choices
    from_file: Callable[[Any], str] | None = None  # reads the value from an uploaded `File`
    takes_function: bool = False  # whether a function may be given in place of a choice
    formulas: tuple[str, ...] = ()  # patterns for values outside the choices, such as "gauss:SIGMA"
    slider: tuple[float, float, float] | None = None  # the ends and the step of a slider, if the form has one
    as_table: Callable[[str], str] | None = None  # writes a value as rows of numbers, for the user to edit

    def check(self, name: str, value: Any) -> Any:
        """Return the value as a plain Python scalar, or raise an `InputError` that says what is allowed."""
        if self.takes_function and isinstance(value, NamedFunction) and re.fullmatch(NAME, value):
            return value
        if self.takes_function and callable(value):
            return NamedFunction(self._name_for(value), value)
        if self.choices is not None:
            valid = isinstance(value, str) and value in self.choices
            allowed = f"one of {', '.join(self.choices)}"
        elif self.kind is bool:
            valid, allowed = isinstance(value, bool), "true or false"
        elif self.kind is str:
            valid = isinstance(value, str) and self.low <= len(value) <= self.high and value.isprintable()
            allowed = f"text of {self.low} to {self.high} characters"
        else:
            number = isinstance(value, Integral if self.kind is int else Real)
            valid = number and not isinstance(value, bool) and self.low <= value <= self.high
            noun = "a whole number" if self.kind is int else "a number"
            allowed = f"{noun} from {self.low:,} to {self.high:,}"
        if not valid and self.other:
            return self.other(value)
        if not valid:
            raise InputError(f"{name} must be {allowed}, not {value!r}")
        return self.kind(value)

    def _name_for(self, function: Callable[..., Any]) -> str:
        """Name a user's function. A built-in name is avoided, or a saved run would replay the built-in function."""
        name = getattr(function, "__name__", "")
        name = name if re.fullmatch(NAME, name) else "own"
        while name in (self.choices or ()):
            name = f"own-{name}"
        return name

    def parse(self, name: str, text: str) -> Any:
        """Convert the text of a link or a flag to a checked value."""
        try:
            value = {"true": True, "false": False}[text.lower()] if self.kind is bool else self.kind(text)
        except (KeyError, ValueError):
            value = text
        return self.check(name, value)


def setting(default: Any, label: str, help: str, **allowed: Any) -> Any:
    """Declare a field of a `Settings` class, with its label, its help text and the values that it allows."""
    return dataclasses.field(default=default, metadata={"spec": Spec(type(default), label, help, **allowed)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of every group of settings."""

    main: ClassVar[tuple[str, ...]] = ()  # the settings that a form shows first
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}  # values that are set together, by name

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """The spec of each field, in order of declaration."""
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    @classmethod
    def inputs(cls) -> dict[str, Spec]:
        """Return the spec of all that a flag, link or form can set: the fields, and "preset" if there are presets."""
        choices = {name: name.capitalize() for name in cls.presets}
        preset = Spec(str, "Preset", "sets several settings at once; any given beside it prevail", choices=choices)
        return ({"preset": preset} if choices else {}) | cls.specs()

    @property
    def preset(self) -> str:
        """The name of the preset that these values match, or "own"."""
        return next((name for name, values in self.presets.items() if values.items() <= vars(self).items()), "own")

    def texts_unlike(self, other: Settings) -> dict[str, str]:
        """Return the settings whose values differ from those of `other`, as text for a link or a command."""
        values = {name: value for name, value in vars(self).items() if value != getattr(other, name)}
        return {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in values.items()}

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """Return a checked copy with some values changed. A "preset" is applied first, and the others override it."""
        if self.presets and "preset" in values:
            values = dict(values)
            values = {**self.presets[self.inputs()["preset"].check("preset", values.pop("preset"))], **values}
        for name in values.keys() - self.specs().keys():
            raise InputError(f"there is no setting {name!r} here")
        return dataclasses.replace(self, **values)

    def with_texts(self, texts: Mapping[str, str]) -> Self:
        """Return a checked copy with some values changed, given as text from a link or a flag."""
        specs = self.specs()
        return self.with_values(
            {name: specs[name].parse(name, text) if name in specs else text for name, text in texts.items()}
        )

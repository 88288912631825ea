"""A user's function that builds a model, as a kind of problem whose settings are its parameters.

Parameters are abbreviated as for `ipywidgets.interact`.
"""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import make_dataclass
from numbers import Integral, Real
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.problems.kind import Kind, keywords
from lpdg_viz.problems.problem import Problem, as_problem, with_warnings
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Settings, setting

OWN_BUILD = "build"  # what a copied program calls the function
_NO_DEFAULT = inspect.Parameter.empty
_SLIDER_STEPS = 100  # at least, if no step is given


def recipe_from(
    build: Callable[..., Any], parameters: Mapping[str, Any] | None, describe: Callable[[BaseException], str]
) -> tuple[Recipe, Problem]:
    """Return a recipe that calls `build`, and its first problem. `describe` words an error of a later call."""
    defaults = {name: each.default for name, each in inspect.signature(build).parameters.items()}
    if parameters is None:
        parameters = {name: value for name, value in defaults.items() if isinstance(value, Real | str)}
    if not isinstance(parameters, Mapping):
        raise InputError("parameters must be a dictionary, such as {'smoothness': (0.0, 50.0)}")
    fields, menus = [], {}
    for name, short in parameters.items():
        if not (isinstance(name, str) and name.isidentifier()) or hasattr(Settings, name) or name == "self":
            raise InputError(f"a parameter cannot be called {name!r}; give it another name")
        field, menus[name] = _declared(name, short, defaults.get(name, _NO_DEFAULT))
        fields.append((name, Any, field))
    first = make_dataclass("Parameters", fields, bases=(Settings,), frozen=True, kw_only=True)()

    suffixes = [""]  # what takes the function's result to a model

    def arguments(values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: menus[name][value] if menus[name] else value for name, value in (vars(first) | dict(values)).items()
        }

    def call(settings: Settings) -> Problem:
        made = build(**arguments(vars(settings)))
        suffixes[:] = [".mrf" * isinstance(made, Problem)]
        if not isinstance(made, Problem | MRF):
            raise InputError(f"the function must return a Problem or an MRF, not {type(made).__name__}")
        return as_problem(made)

    def guarded(settings: Settings) -> Problem:
        try:
            return call(settings)
        except (Exception, SystemExit) as error:
            raise InputError(f"your function raised {describe(error)}") from error

    problem = with_warnings(lambda: call(first))
    kind = Kind(
        "held",
        problem.title,
        "From your program.",
        first,
        guarded,
        is_held=True,
        python=lambda changes: f"{OWN_BUILD}({keywords(arguments(changes))}){suffixes[-1]}",
    )
    return Recipe(kind.name, first, unlisted=kind), problem


def _declared(name: str, short: Any, default: Any) -> tuple[Any, dict[str, Any]]:
    """Return the field for one parameter and, if it is a menu, the value of each choice."""
    words = name.replace("_", " ").strip().capitalize() or name, f"the parameter {name} of your function"
    if isinstance(short, bool):
        return setting(short, *words), {}
    if isinstance(short, str):
        return setting(short, *words, high=10_000), {}
    if isinstance(short, Real):
        default, short = short, tuple(sorted((-short, 3 * short))) if short else (short, short + 1)
    if isinstance(short, tuple) and len(short) in (2, 3) and all(isinstance(each, Real) for each in short):
        return _slider(name, words, short, default), {}
    options = list(short.items() if isinstance(short, Mapping) else short) if isinstance(short, Iterable) else []
    if not options:
        raise InputError(f"the parameter {name} must be (low, high), a list of choices, a number, a bool or a text")
    are_named = all(isinstance(each, tuple) and len(each) == 2 and isinstance(each[0], str) for each in options)
    menu = {str(key): value for key, value in (options if are_named else zip(options, options, strict=True))}
    chosen = next(
        (
            key
            for key, value in menu.items()
            if value is default or (isinstance(value, Real | str) and value == default)
        ),
        next(iter(menu)),
    )
    return setting(chosen, *words, choices={key: key for key in menu}), menu


def _slider(name: str, words: tuple[str, str], ends: tuple[Any, ...], default: Any) -> Any:
    kind: Any = int if all(isinstance(each, Integral) for each in ends) and not isinstance(default, float) else float
    low, high, *given = map(kind, ends)
    if not (-math.inf < low < high < math.inf and all(step > 0 for step in given)):
        raise InputError(f"the parameter {name} needs a low end below its high end, and a step above 0")
    step = given[0] if given else 1 if kind is int else 10.0 ** math.floor(math.log10((high - low) / _SLIDER_STEPS))
    middle = round(low + round((high - low) / 2 / step) * step, 12)
    value = min(max(kind(default), low), high) if isinstance(default, Real) else kind(middle)
    return setting(value, *words, low=low, high=high, slider=(low, high, step))

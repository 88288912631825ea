"""A built-in problem's run as the parameters of a URL, and back. docs/sharing.md lists them."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple

from lpdg_viz.errors import InputError
from lpdg_viz.figures import view
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File
from lpdg_viz.history.events import Event, format_events, parse_events
from lpdg_viz.problems.kinds import find_example
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Spec
from lpdg_viz.solver.inspect import check_relaxations
from lpdg_viz.solver.options import Options

OPENING = "deconv-text"
_STEP = Spec(int, "Step", "the step to show", high=1_000_000)


class Link(NamedTuple):
    recipe: Recipe
    options: Options  # at the first step
    events: dict[int, Event]
    view: View
    step: int
    labellings: Mapping[str, File] = MappingProxyType({})  # the visitor's "initial" and "given" ones


def run_texts(link: Link) -> dict[str, str]:
    """Where a run departs from its kind's defaults, under the names that links and flags share."""
    kind, settings = link.recipe.kind, link.recipe.settings
    texts = settings.texts_unlike(kind.settings)
    texts.pop("seed", None)
    texts |= link.options.texts_unlike(Options(**kind.options))
    # `seed` seeds the problem too, unless that has a seed of its own.
    seed = getattr(settings, "seed", None)
    if seed is not None and seed != (link.options.seed if "seed" in texts else vars(kind.settings)["seed"]):
        texts["problem_seed"] = str(seed)
    return texts | ({"changes": changes} if (changes := format_events(link.options, link.events)) else {})


def parameters_of(link: Link) -> dict[str, str]:
    """Empty for a visitor's own files, which no link can hold."""
    if not link.recipe.kind.is_example or "initial" in link.labellings:
        return {}
    texts = {"example": link.recipe.source} | run_texts(link) | link.view.texts()
    if link.view.against == "given":
        del texts["against"]
    return texts | ({"step": str(link.step)} if link.step else {})


def read_link(parameters: Mapping[str, str]) -> tuple[Link, list[str]]:
    """What the parameters ask for, and why any of them was left at its default."""
    link, faults = _opening(OPENING), []
    order = {"example": -2, "preset": -1, "problem_seed": 1, "changes": 2}
    for name in sorted(parameters, key=lambda name: order.get(name, 0)):
        try:
            link = _with(link, name, parameters[name])
        except InputError as error:
            faults.append(str(error))
    try:
        link.recipe.build()
    except InputError as error:
        faults.append(str(error))
        link = link._replace(recipe=Recipe.of(link.recipe.source))
    try:
        check_relaxations(link.recipe.build().mrf, [link.options, *(event.options for event in link.events.values())])
    except InputError as error:
        faults.append(str(error))
        events = {
            step: replace(event, options=event.options and _possible(event.options))
            for step, event in link.events.items()
        }
        link = link._replace(options=_possible(link.options), events=events)
    return link, faults


def _possible(options: Options) -> Options:
    """On any model."""
    return replace(options, relaxation="auto") if options.relaxation == "semidefinite" else options


def _opening(name: str) -> Link:
    options = Options(**find_example(name).options)
    return Link(Recipe.of(name), options, {}, View(), 0)


def _with(link: Link, name: str, text: str) -> Link:
    if name == "example":
        return _opening(text)
    if name in view.NAMES:
        return link._replace(view=link.view.with_text(name, text))
    if name == "step":
        return link._replace(step=_STEP.parse(name, text))
    if name == "changes":
        return link._replace(events=parse_events(link.options, text))
    if name in Options.specs():
        link = link._replace(options=link.options.with_texts({name: text}))
        if name not in link.recipe.settings.specs():
            return link
    settings = link.recipe.settings.with_texts({name.removeprefix("problem_"): text})
    return link._replace(recipe=Recipe(link.recipe.source, settings))

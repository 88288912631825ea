"""Writing a run as the parameters of a URL, and reading it back. docs/sharing.md lists the parameters.

A link refers to a built-in example, or to the opening, which is the run that the server was started with.
"""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import quote

from lpdg_viz.errors import InputError
from lpdg_viz.figures import view
from lpdg_viz.figures.scene import first_reference
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File
from lpdg_viz.history.edits import resolved
from lpdg_viz.history.events import Event, format_events, parse_events
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.kinds import find_example
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Spec
from lpdg_viz.solver.methods import check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace.own_functions import OwnFunctions
from lpdg_viz.workspace.undo import Snapshot

OPENING = "deconv-text"
_MOST_EDITS, _LONGEST_CHANGES = 100, 6000  # each edit costs a model, and proxies refuse addresses of over 8 kB
_TAKEN = {*Options.specs(), *view.NAMES, "step", "changes", "example", "own"}
_STEP = Spec(int, "Step", "the step to show", high=1_000_000)


class Link(NamedTuple):
    """All that is needed to make a run again and show it at one step."""

    recipe: Recipe
    options: Options  # at the first step
    events: dict[int, Event]
    view: View
    step: int
    labellings: Mapping[str, File] = MappingProxyType({})  # the visitor's "initial" and "given" ones


def link_of(recipe: Recipe, record: RunRecord, view: View, step: int) -> Link:
    events = dict(record.events)
    # A change before the first step is the same as starting with it.
    first = events.pop(0, Event())
    events |= {0: replace(first, options=None)} if first.is_a_step else {}
    options = first.options or record.first_options
    view = replace(view, against=None) if view.against == first_reference(options) else view
    return Link(recipe, options, events, view, step, record.files)


def run_of(link: Link, opening: Snapshot | None) -> tuple[Problem, RunRecord]:
    """Return the problem and the run that a link shows.

    A link to the `opening` keeps the opening's labellings, and also its computed steps if the link agrees with them.
    """
    problem, record = _without_models(link, opening)
    return problem, replace(record, events=resolved(record.events, problem, link.recipe))


def _without_models(link: Link, opening: Snapshot | None) -> tuple[Problem, RunRecord]:
    """The same, before the models of any edits are made."""
    if not (opening and link.recipe == opening.recipe):
        return link.recipe.build(), RunRecord(link.options, link.events)
    head, start = len(opening.record.trace) - 1, _link_to(opening)

    def past(events: Mapping[int, Event]) -> dict[int, Event]:
        return {step: event for step, event in events.items() if step < head}

    changes = {format_events(each.options, past(each.events)) for each in (link, start)}
    if head < 1 or link.options != start.options or len(changes) > 1:
        return opening.problem, replace(opening.record.afresh(link.options), events=link.events)
    future = {step: event for step, event in link.events.items() if step >= head}
    return opening.problem, replace(opening.record.copy(), events=past(opening.record.events) | future)


def run_texts(link: Link, start: Link | None = None) -> dict[str, str]:
    """Return the settings, options and events that differ from `start`, or else from the problem's defaults.

    They are texts, under the names that links and command-line flags share.
    """
    kind, settings = link.recipe.kind, link.recipe.settings
    usual = start.recipe.settings if start else kind.settings
    texts = settings.texts_unlike(usual)
    texts = {"problem_" * (name in _TAKEN) + name: text for name, text in texts.items() if name != "seed"}
    texts |= link.options.texts_unlike(start.options if start else Options(**kind.options))
    # `seed` seeds the problem too, unless that has a seed of its own.
    seed = getattr(settings, "seed", None)
    if seed is not None and seed != (link.options.seed if "seed" in texts else vars(usual)["seed"]):
        texts["problem_seed"] = str(seed)
    changes = format_events(link.options, link.events)
    implied = format_events(start.options, start.events) if start and start.options == link.options else ""
    return texts | ({"changes": changes} if changes != implied else {})


def parameters_of(link: Link, opening: Snapshot | None = None) -> dict[str, str]:
    """Return a link's URL parameters, or none if the run needs uploaded files or more edits than a URL can hold.

    The server's `opening` can be linked to even if it came from files, since every visitor has it.
    """
    if "audit" in link.labellings:
        return {}
    if opening and replace(link.recipe, settings=opening.recipe.settings) == opening.recipe:
        start = _link_to(opening)
        texts, has_given = {"own": "1"}, link.labellings.get("given") == start.labellings.get("given")
    elif link.recipe.kind.is_example and "initial" not in link.labellings:
        start = _link_to_defaults(link.recipe)
        texts, has_given = {"example": link.recipe.source}, False
    else:
        return {}
    texts |= run_texts(link, start) | link.view.texts()
    if not _fits(texts.get("changes", ""), link.events):
        return {}
    if link.view.against == "given" and not has_given:
        del texts["against"]
    return texts | ({"step": str(link.step)} if link.step != start.step else {})


def read_link(
    parameters: Mapping[str, str], opening: Snapshot | None = None, functions: OwnFunctions | None = None
) -> tuple[Link, list[str]]:
    """Return the link that URL parameters describe, and a message for each part that was left at its default.

    Parameters that name no example refer to the `opening`, if the server has one.
    """
    start, faults = _link_to(opening) if opening else _link_to_defaults(Recipe.of(OPENING)), []
    if "own" in parameters and not opening:
        faults.append("it is to a problem that its server was started with, and this server was started with none")
    try:
        if "example" in parameters:
            find_example(parameters["example"])
            start = _link_to_defaults(Recipe.of(parameters["example"]))
    except InputError as error:
        faults.append(str(error))
    # Other options make another run, to which the changes made during the opening's do not belong.
    link = start._replace(events={}) if parameters.keys() & Options.specs().keys() else start
    order = {"preset": -1, "problem_seed": 1, "changes": 2}
    for name in sorted(
        (name for name in parameters if name not in ("example", "own")), key=lambda name: order.get(name, 0)
    ):
        try:
            link = _with_parameter(link, name, parameters[name], functions or OwnFunctions())
        except InputError as error:
            faults.append(str(error))
    try:
        problem, record = _without_models(link, opening)
    except InputError as error:
        faults.append(str(error))
        link = link._replace(recipe=start.recipe)
        problem, record = _without_models(link, opening)
    try:
        edited = resolved(record.events, problem, link.recipe)
        link = link._replace(
            events={step: edited[step] if event.edit else event for step, event in link.events.items()}
        )
    except InputError as error:
        faults.append(str(error))
        link = link._replace(events={step: event for step, event in link.events.items() if not event.edit})
    try:
        check_methods(problem.mrf, [link.options, *(event.options for event in link.events.values())])
    except InputError as error:
        faults.append(str(error))
        events = {
            step: replace(event, options=event.options and _valid_on_any_model(event.options))
            for step, event in link.events.items()
        }
        link = link._replace(options=_valid_on_any_model(link.options), events=events)
    return link, faults


def _fits(changes: str, events: Mapping[int, Event]) -> bool:
    edits = sum(bool(event.edit) for event in events.values())
    return not (changes and edits) or (edits <= _MOST_EDITS and len(quote(changes, ",:")) <= _LONGEST_CHANGES)


def _valid_on_any_model(options: Options) -> Options:
    """Return the options with a relaxation that works on any model."""
    return replace(options, relaxation="auto") if options.relaxation == "semidefinite" else options


def _link_to(opening: Snapshot) -> Link:
    return link_of(opening.recipe, opening.record, View(), opening.position)


def _link_to_defaults(recipe: Recipe) -> Link:
    return Link(replace(recipe, settings=recipe.kind.settings), Options(**recipe.kind.options), {}, View(), 0)


def _with_parameter(link: Link, name: str, text: str, functions: OwnFunctions) -> Link:
    """Return the link with one URL parameter applied."""
    if name in view.NAMES:
        return link._replace(view=link.view.with_text(name, text))
    if name == "step":
        return link._replace(step=_STEP.parse(name, text))
    if name == "changes":
        events = parse_events(link.options, text, functions.with_texts)
        if not _fits(text, events):
            raise InputError(f"a link holds at most {_MOST_EDITS} edits, in {_LONGEST_CHANGES:,} characters")
        return link._replace(events=events)
    if name in Options.specs():
        link = link._replace(options=functions.with_texts(link.options, {name: text}))
        if name != "seed" or name not in link.recipe.settings.specs():
            return link
    name = name if name in link.recipe.settings.specs() else name.removeprefix("problem_")
    settings = link.recipe.settings.with_texts({name: text})
    return link._replace(recipe=replace(link.recipe, settings=settings))

"""Edits of the model during a run, as the text that links, flags and saved runs hold.

An edit is a few (name, text) pairs, which are applied in order:

    set.smoothness   20                     a setting of the problem
    cost             5@0_1.5/5.6@0_1_inf_0  the table of node 5, and that of the edge between 5 and 6, row by row
    pin              3@10-14.20/x@7         pin the nodes 10 to 14 and 20 to label 3, and free node 7
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Bools, Ints
from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.history.events import SETTING, Edit, Event
from lpdg_viz.model.changes import has_same_graph
from lpdg_viz.problems.edits import FREE
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.problems.segmentation import cells_of, resampled
from lpdg_viz.settings import Settings


def pin_edit(nodes_by_label: Mapping[int, Ints]) -> Edit:
    """Return the edit that pins these nodes to each label, or frees those under `FREE`."""
    parts = []
    for label, given in nodes_by_label.items():
        if len(nodes := np.unique(given)):
            is_first = np.diff(nodes, prepend=-2) > 1
            runs = zip(nodes[is_first].tolist(), nodes[np.roll(is_first, -1)].tolist(), strict=True)
            spans = ".".join(f"{first}-{last}" if last > first else str(first) for first, last in runs)
            parts.append(f"{'x' if label == FREE else label}@{spans}")
    return (("pin", "/".join(parts)),) if parts else ()


def cost_edit(tables: Mapping[tuple[int, ...], ArrayLike]) -> Edit:
    """Return the edit that gives these nodes and edges these costs."""
    parts = [
        f"{'.'.join(map(str, nodes))}@" + "_".join(repr(float(cost)).removesuffix(".0") for cost in np.ravel(costs))
        for nodes, costs in tables.items()
    ]
    return (("cost", "/".join(parts)),) if parts else ()


def setting_edit(settings: Settings, before: Settings) -> Edit:
    """Return the edit that changes the settings from `before`."""
    return tuple((SETTING + name, quote(text, "")) for name, text in settings.texts_unlike(before).items())


def with_settings_of(recipe: Recipe, edits: Iterable[Edit]) -> Recipe:
    """Return a recipe once these edits have changed its settings."""
    texts = {
        name.removeprefix(SETTING): unquote(text) for edit in edits for name, text in edit if name.startswith(SETTING)
    }
    return (
        replace(recipe, settings=recipe.settings.with_texts(texts), chosen=recipe.chosen | {*texts})
        if texts
        else recipe
    )


def brushings(edit: Edit, node_count: int) -> list[tuple[list[range], int | None]]:
    """Return the ranges of nodes that an edit pins, with their label, or with None where it frees them."""
    found = []
    for label, spans in _parts(edit, "pin"):
        ends = [[int(end) for end in span.split("-", 1)] for span in spans.split(".")]
        if (
            not all(0 <= each[0] <= each[-1] < node_count for each in ends)
            or sum(each[-1] - each[0] for each in ends) > node_count
        ):
            raise InputError(f"a pin names nodes outside the model, which has {node_count:,}, or names them twice")
        found.append(([range(each[0], each[-1] + 1) for each in ends], None if label == "x" else int(label)))
    return found


def typed_tables(edit: Edit) -> list[tuple[list[int], list[float]]]:
    """Return the nodes and the costs of each table that an edit sets."""
    return [([*map(int, nodes.split("."))], [*map(float, costs.split("_"))]) for nodes, costs in _parts(edit, "cost")]


def _parts(edit: Edit, name: str) -> list[list[str]]:
    return [part.split("@") for own, text in edit if own == name for part in text.split("/")]


def applied(edit: Edit, problem: Problem, recipe: Recipe | None = None) -> Problem:
    """Return a problem after an edit. If that changes a setting, `recipe` must have the new settings."""
    try:
        tables, pins = typed_tables(edit), brushings(edit, problem.mrf.node_count)
    except InputError:
        raise
    except (ValueError, OverflowError):
        raise InputError("an edit must look like pin=3@10-14.20 or cost=5.6@0_1_1_0") from None
    if recipe and any(name.startswith(SETTING) for name, _ in edit):
        with collecting_warnings():
            rebuilt = recipe.build()
        if not differs_only_in_costs(rebuilt, problem):
            raise InputError("a setting that changes the graph or the picture cannot change during a run")
        problem = problem.with_edits(rebuilt.with_edits_of(problem).edits)
    for nodes, costs in tables:
        problem = problem.with_costs(nodes, costs)
    for spans, label in pins:
        problem = problem.with_pins(np.concatenate([np.arange(span.start, span.stop) for span in spans]), label)
    return problem


def resolved(events: Mapping[int, Event], problem: Problem, recipe: Recipe) -> dict[int, Event]:
    """Return events that were read from text, each edit with the model that it makes of the run's first problem."""
    found = {}
    for step, event in sorted(events.items()):
        if event.edit and not event.edits:
            recipe = with_settings_of(recipe, [event.edit])
            event = replace(event, edits=applied(event.edit, problem, recipe).present_edits)
        found[step], problem = event, problem.with_edits(event.edits)
    return found


def differs_only_in_costs(one: Problem, other: Problem) -> bool:
    """Whether two problems have the same graph and look the same, so that a run can pass from one to the other."""
    names = [each.name for each in fields(Problem) if each.name not in ("mrf", "edits", "pictures", "warnings")]
    return has_same_graph(one.mrf, other.mrf) and all(
        _is_same(getattr(one, name), getattr(other, name)) for name in names
    )


def _is_same(one: Any, other: Any) -> bool:
    if is_dataclass(one) and type(one) is type(other):
        return all(_is_same(getattr(one, each.name), getattr(other, each.name)) for each in fields(one))
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    return type(one) is type(other) and bool(one == other)


def carried_edit(first: Problem, edited: Problem, new: Problem) -> Edit | None:
    """Return one edit that repeats on a new problem the pins and typed costs that took `first` to `edited`.

    It is None if they do not fit. A segmentation's pins follow the picture to other pixels or superpixels.
    """
    before, now = first.present_edits, edited.present_edits
    tables = {nodes: costs for nodes, costs in now.typed.items() if before.typed.get(nodes) is not costs}
    is_changed = now.pins != before.pins
    masks = {label: is_changed & (now.pins == label) for label in np.unique(now.pins[is_changed]).tolist()}
    if has_same_graph(new.mrf, edited.mrf):
        return cost_edit(tables) + pin_edit({label: np.flatnonzero(mask) for label, mask in masks.items()})
    is_same_photo = edited.original_shape is not None and new.original_shape == edited.original_shape
    if tables or (masks and not (is_same_photo and max(masks) < new.mrf.label_counts[0])):
        return None
    return pin_edit({label: _moved(mask, edited, new) for label, mask in masks.items()})


def _moved(mask: Bools, old: Problem, new: Problem) -> Ints:
    cells = cells_of(new)
    return cells[resampled(mask[cells_of(old)], cells.shape)]


def memory_of(events: Sequence[Event]) -> int:
    """Return the bytes that the models of these events take, counting shared arrays once."""
    models = [event.edits for event in events if event.edits]
    arrays = [array for each in models for array in (each.pins, each.built.unary, *vars(each.built.edges).values())]
    return sum({id(array): array.nbytes for array in arrays}.values())

"""Turning what a visitor does with the brush, the inspector and the settings into edits of the run's model."""

from dataclasses import replace
from typing import Any

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.history.edits import carried_edit, cost_edit, pin_edit, resolved, with_settings_of
from lpdg_viz.history.events import Edit, Event
from lpdg_viz.history.record import RunRecord
from lpdg_viz.problems.edits import FREE
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.playback import Playback


def recipe_on_show(first: Recipe, playback: Playback) -> Recipe:
    """Return the recipe of the step on show, given that of the run's first step. A saved run has no settings."""
    edits = (event.edit or () for step, event in sorted(playback.record.events.items()) if step < playback.position)
    return with_settings_of(first, edits) if first.settings.specs() else first


def stroke(problem: Problem, nodes: list[Any] | None, label: int | None) -> Edit:
    """Return the edit that pins these nodes, or all if None. Those that lack the label or have the pin are skipped."""
    pins, counts, wanted = problem.present_edits.pins, problem.mrf.label_counts, FREE if label is None else label
    if nodes is not None and not all(type(node) is int and 0 <= node < len(pins) for node in nodes):
        raise InputError("the stroke leaves the model")
    if not FREE <= wanted < counts.max():
        raise InputError(f"the model has no label {label}")
    which = np.arange(len(pins)) if nodes is None else np.array(nodes, np.int64)
    return pin_edit({wanted: which[(pins[which] != wanted) & (counts[which] > wanted)]})


def typed_costs(nodes: list[int], texts: list[str]) -> Edit:
    """Return the edit that gives a node or an edge the costs that were typed for it."""
    try:
        costs = [float(str(text).replace("∞", "inf").replace("−", "-")) for text in texts]
    except ValueError:
        raise InputError("a cost must be a number such as 2.5, or inf to forbid a state") from None
    return cost_edit({tuple(nodes): costs})


def with_edits_carried(before: Playback, recipe: Recipe, problem: Problem, record: RunRecord) -> RunRecord | None:
    """Begin a new run with the pins and typed costs on show, as its first step. Return None if they do not fit."""
    edit = carried_edit(before.problem, before.shown_problem, problem)
    if not edit:
        return None if edit is None else record
    return replace(record, events=resolved({0: Event(edit=edit)}, problem, recipe))

"""Descriptions of the sidebar's controls, as dicts.

viewer/src/form.js draws each control, and sends its `request` back when the user changes it.
"""

import base64
import io
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from PIL import Image

from lpdg_viz.errors import as_sentence
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.problems.kinds import KINDS, Kind
from lpdg_viz.problems.pictures import Framing
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.settings import Settings
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace.own_functions import OwnFunctions

Item = dict[str, Any]
_MAIN_OPTIONS = ("score", "batch", "top_k", "sweeps_per_round", "tolerance", "family", "score_against")
_BEYOND = ("relaxation", "elimination", "annealing", "large_moves", "round_bound")


def gallery(kinds: Mapping[str, Kind], value: str) -> Item:
    """Return the control for choosing a problem, with a thumbnail and a description of each."""
    cards = [
        {"value": name, "title": kind.title, "line": kind.description, "isExample": kind.is_example}
        | {"thumbnail": f"{name}.webp" if kind is EXAMPLES.get(name) else None, "isFromData": kind.is_from_data}
        for name, kind in kinds.items()
    ]
    return {"type": "gallery", "label": "Problem", "cards": cards, "value": value, "request": {"do": "source"}}


def note(text: str, tone: str = "plain") -> Item:
    return {"type": "note", "label": as_sentence(text), "tone": tone}


def group(label: str, items: list[Item], is_open: bool = False) -> list[Item]:
    return [{"type": "group", "label": label, "items": items, "isOpen": is_open}] if items else []


def fields(
    settings: Settings, names: Iterable[str], functions: OwnFunctions | None = None, **request: str
) -> list[Item]:
    """Return a control for each named setting. The menus of scores and families also list the `functions`."""
    items, specs = [], settings.inputs()
    for name in names:
        spec, value = specs[name], getattr(settings, name)
        item = {
            "label": spec.label,
            "help": as_sentence(spec.help),
            "value": value,
            "request": request | {"name": name},
        }
        if spec.choices is None:
            items.append(item | {"type": spec.kind.__name__, "low": spec.low, "high": spec.high, "slider": spec.slider})
            continue
        others = dict.fromkeys([*(functions.by_option.get(name, ()) if functions else ()), value])
        own = [
            (each, "Your own" if ";" in each or each == "own" else each) for each in others if each not in spec.choices
        ]
        items.append(item | {"type": "menu", "choices": [*spec.choices.items(), *own]})
        if spec.other:
            editor = [item | {"type": "str", "label": " or ".join(spec.formulas), "high": 10_000}]
            if spec.as_table:
                editor += [item | {"type": "table", "label": "Weights", "value": spec.as_table(value)}]
            editor += [item | {"type": "file", "label": "Or load them", "value": None}] if spec.from_file else []
            items += group(f"Edit the {spec.label.split()[-1].lower()}", editor)
    return items


def options_form(options: Options, functions: OwnFunctions) -> list[Item]:
    rest = [name for name in Options.specs() if name not in (*_MAIN_OPTIONS, *_BEYOND)]
    beyond = group("Beyond the paper", fields(options, _BEYOND, do="option"), is_open=True)
    return [
        *fields(options, _MAIN_OPTIONS, functions, do="option"),
        *beyond,
        *group("More options", fields(options, rest, do="option")),
    ]


def source_form(recipe: Recipe) -> list[Item]:
    """Return the controls for choosing a problem and uploading its files."""
    kind, files = recipe.kind, dict(recipe.files)

    def slots(labels: Mapping[str, str]) -> list[Item]:
        return [
            {"type": "file", "label": label, "value": role in files and files[role].name}
            | {"request": {"do": "file", "role": role}}
            for role, label in labels.items()
        ]

    optional = group("Optional files", slots(kind.optional), is_open=bool(files.keys() & kind.optional.keys()))
    return [gallery(KINDS, recipe.source), note(kind.description), *slots(kind.needed), *optional]


def settings_form(recipe: Recipe, options: Options) -> list[Item]:
    settings, specs = recipe.settings, recipe.settings.inputs()
    framing = [name for name in (*list(Framing.specs())[1:], "scale") if isinstance(settings, Framing)]
    main = [name for name in recipe.kind.main if name in specs and name not in framing]
    rest = [name for name in specs if name not in (*main, *framing)]
    end = max((place + 1 for place, name in enumerate(main) if specs[name].slider), default=0)
    return [
        *fields(settings, main[:end], do="setting"),
        *(proof_switch(options) if end else ()),
        *fields(settings, main[end:], do="setting"),
        *group("More settings", fields(settings, rest, do="setting")),
        *group("Crop and scale", fields(settings, framing, do="setting")),
    ]


def proof_switch(options: Options) -> list[Item]:
    """Return the option `tighten`, worded for a user who changes the model."""
    advice = "Switch this off to stop at the pairwise relaxation, and watch its gap grow and shrink with the settings."
    return [fields(options, ["tighten"], do="option")[0] | {"label": "Go on to the proof", "help": advice}]


def picture(pixels: np.ndarray, caption: str) -> Item:
    Image.fromarray(pixels[..., 0] if pixels.shape[2:] == (1,) else pixels).save(stream := io.BytesIO(), "png")
    return {"type": "picture", "label": caption, "value": base64.b64encode(stream.getvalue()).decode()}

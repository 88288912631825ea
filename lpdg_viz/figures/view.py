"""The display settings (layers, zoom and colour range), and how links and flags spell them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from lpdg_viz.errors import InputError
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.figures.words import REFERENCES

NAMES = ("layers", "against", "view", "range", "present", "why")


@dataclass(frozen=True)
class View:
    """The user's display settings. A field that is None takes the scene's default."""

    layers: Mapping[str, float] | None = None  # the opacity of each layer that is on
    against: str | None = None
    camera: tuple[float, ...] | None = None  # zoom, and the x and y at the centre
    gap_range: tuple[float, ...] | None = None
    present: bool = False
    why: int | Literal["auto"] | None = None  # the node whose explanation is on show, or the hottest

    def with_text(self, name: str, text: str) -> Self:
        """Return a copy in which the setting `name`, one of `NAMES`, is parsed from `text`."""
        changes: dict[str, Any]
        match name:
            case "layers":
                changes = {"layers": dict(_layer(word) for word in text.split(",") if word not in ("", "none"))}
            case "against" if text in REFERENCES:
                changes = {"against": text}
            case "view" if len(camera := _numbers(text)) == 3 and camera[0] >= 1:
                changes = {"camera": camera}
            case "range" if len(ends := _numbers(text)) == 2 and 1e-12 <= ends[0] < ends[1]:
                changes = {"gap_range": ends}
            case "present" if text in ("0", "1"):
                changes = {"present": text == "1"}
            case "why" if text == "auto" or (text.isdecimal() and len(text) < 10):
                changes = {"why": text if text == "auto" else int(text)}
            case _:
                forms = {
                    "against": "best, decoded or given",
                    "view": "ZOOM,X,Y",
                    "range": "LOW,HIGH",
                    "present": "0 or 1",
                    "why": "auto or the number of a node",
                }
                raise InputError(f"{name} must be {forms.get(name, 'left out')}, not {text!r}")
        return replace(self, **changes)

    def texts(self) -> dict[str, str]:
        """Return each setting that differs from its default, as the text that `with_text` parses."""
        texts = {
            "against": self.against,
            "view": ",".join(f"{value:.6g}" for value in self.camera or ()),
            "range": ",".join(f"{value:g}" for value in self.gap_range or ()),
            "present": "1" * self.present,
            "why": "" if self.why is None else str(self.why),
        }
        if self.layers is not None:
            words = [key if alpha == LAYERS[key].opacity else f"{key}:{alpha:g}" for key, alpha in self.layers.items()]
            texts["layers"] = ",".join(words) or "none"
        return {name: text for name, text in texts.items() if text}

    @property
    def opacities(self) -> Mapping[str, float]:
        """The opacity of each layer that is on."""
        return (
            {key: each.opacity for key, each in LAYERS.items() if each.visible} if self.layers is None else self.layers
        )


def _numbers(text: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, text.split(",")))
    except ValueError:
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()


def _layer(word: str) -> tuple[str, float]:
    key, _, opacity = word.partition(":")
    if key not in LAYERS:
        raise InputError(f"there is no layer {key!r}; choose from {', '.join(LAYERS)}")
    numbers = _numbers(opacity) if opacity else (LAYERS[key].opacity,)
    if not (numbers and 0 <= numbers[0] <= 1):
        raise InputError(f"an opacity must be from 0 to 1, not {opacity!r}")
    return key, numbers[0]

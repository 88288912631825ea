"""The options of a saved figure or movie (panels, steps, width, x axis and inset), and how flags spell them."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from lpdg_viz.errors import InputError
from lpdg_viz.figures.layout import layout_of
from lpdg_viz.figures.view import View
from lpdg_viz.problems.problem import Problem

PICTURES = {"input": "Input picture", "gaps": "Local gaps", "labelling": "Labelling"}
PANELS = PICTURES | {"bounds": "Bounds chart", "gap": "Gap chart"}
NARROWEST, WIDEST, _NARROWEST_STEP = 2, 20, 1  # inches
_MOST_ZOOM, _MOST_STEPS = 1000, 6
_FORMS = {
    "panels": f"some of {', '.join(PANELS)}, each once",
    "width": f"a number of inches from {NARROWEST} to {WIDEST}",
    "x": "steps or seconds",
    "steps": f"from 1 to {_MOST_STEPS} whole numbers, such as 40,60,-1",
    "inset": f"auto or ZOOM,X,Y with a zoom from 1 to {_MOST_ZOOM}",
}


@dataclass(frozen=True)
class Design:
    panels: tuple[str, ...] = ("gaps", "labelling", "bounds", "gap")
    width: float = 10
    x: str = "steps"
    inset: tuple[float, ...] | Literal["auto"] | None = None  # the magnification, and the x and y at its centre
    steps: tuple[int, ...] = ()  # to show side by side; negative ones count from the end

    def with_text(self, name: str, text: str) -> Self:
        """Return a copy in which the field `name` is parsed from `text`."""
        words = tuple(word.strip() for word in text.split(","))
        try:
            match name:
                case "panels" if len(PANELS.keys() & words) == len(words):
                    return replace(self, panels=words)
                case "width" if NARROWEST <= float(text) <= WIDEST:
                    return replace(self, width=float(text))
                case "x" if text in ("steps", "seconds"):
                    return replace(self, x=text)
                case "steps" if len(words) <= _MOST_STEPS:
                    panels = ("gaps", "labelling") if self.panels is Design.panels else self.panels
                    return replace(self, steps=tuple(map(int, words)), panels=panels)
                case "inset" if text == "auto":
                    return replace(self, inset="auto")
                case "inset" if (camera := View().with_text("view", text).camera) and camera[0] <= _MOST_ZOOM:
                    return replace(self, inset=camera)
        except ValueError:
            pass
        if name == "panels" and not text:
            raise InputError("a figure needs at least one panel")
        raise InputError(f"{name} must be {_FORMS.get(name, 'left out')}, not {text!r}")

    def check(self, problem: Problem, view: View) -> None:
        """Raise `InputError` if these panels or this inset cannot be drawn for the problem."""
        if "input" in self.panels and problem.image is None:
            raise InputError("this model has no picture, so there is no input panel")
        if self.inset and not PICTURES.keys() & self.panels:
            raise InputError(f"an inset needs one of the panels {', '.join(PICTURES)}")
        if len(self.steps) * _NARROWEST_STEP > self.width:
            raise InputError(f"{len(self.steps)} steps need a width of {len(self.steps) * _NARROWEST_STEP:g} inches")
        if isinstance(self.inset, tuple):
            layout, (_, x, y) = layout_of(problem)[0], self.inset
            left, right, top, bottom = window(layout["width"], layout["height"], view)
            if not (left <= x <= right and top <= y <= bottom):
                ranges = f"X from {left:.4g} to {right:.4g} and Y from {top:.4g} to {bottom:.4g}"
                raise InputError(f"the inset must lie in the picture on show, with {ranges}, not at {x:g},{y:g}")


def window(width: float, height: float, view: View) -> tuple[float, float, float, float]:
    """The left, right, top and bottom of what a view shows of a scene."""
    zoom, x, y = view.camera or (1, width / 2, height / 2)
    across, down = width / (2 * zoom), height / (2 * zoom)
    return x - across, x + across, y - down, y + down

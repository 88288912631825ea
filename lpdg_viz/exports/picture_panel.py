"""The panels of a figure that show a picture: the input, the gaps or the labelling."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from lpdg_viz.exports import ticks
from lpdg_viz.exports.design import window
from lpdg_viz.exports.lettering import Lettering
from lpdg_viz.exports.painter import paint
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.shapes import DrawList
from lpdg_viz.figures.style import COLOURS
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.slices import allow_stop

_INSET = 0.55, 0.4  # its side is at most these parts of the picture's shorter and longer side


class Caption(NamedTuple):
    """The words round a picture."""

    title: str = ""  # the user's, which may be cut short
    ending: str = ""
    lines: tuple[str, ...] = ()
    caveat: str = ""

    def heading(self, lettering: Lettering, width: float) -> list[str]:
        """Return the lines above a picture of this width."""
        first = lettering.shortened(self.title, self.ending, width, 2)
        return first + [part for line in self.lines for part in lettering.balanced(ticks.typeset(line), width)]


def draw_list(name: str, lists: DrawLists, frame: Payload, phase: str, zoom: float = 1) -> DrawList:
    """Return what the panel of this name shows of a frame."""
    if name == "input":
        return lists.of_input()
    labelling = lists.scene["refinedLayer"] if _refined(lists, frame[0]) else lists.scene["layers"][0]
    return lists.of(frame, labelling if name == "labelling" else None, phase, zoom)


def labelling_caption(lists: DrawLists, header: dict[str, Any], step: str = "") -> Caption:
    """Name the labelling that a frame shows, and say how wrong it is."""
    scene, refined = lists.scene, _refined(lists, header)
    reference, name = labelling_on_show(header["status"], scene["against"], header)
    name = scene["refinedLayer"]["title"] if refined else name
    name, error = (
        "No labelling is allowed" if header["status"] == "infeasible" else name,
        (refined or header[reference])["errorPercent"],
    )
    words = name + step + ("" if error is None else f": {error:.1f}% {scene['errorWords']}")
    return Caption(lines=(words,), caveat=(refined or header[reference]).get("caveat", ""))


def _refined(lists: DrawLists, header: dict[str, Any]) -> dict[str, Any] | None:
    is_best = labelling_on_show(header["status"], lists.scene["against"], header)[0] == "best"
    return header.get("refined") if is_best else None


class PicturePanel:
    """Axes that show one picture, perhaps with a magnified inset."""

    def __init__(self, axes: Axes, name: str, lists: DrawLists, inset: tuple[float, ...] | None) -> None:
        self.axes, self.name, self._lists = axes, name, lists
        left, right, top, bottom = window(*lists.drawing.size, lists.view)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect=1, anchor="NW", autoscale_on=False)
        self._zooms = {axes: 1.0} | ({self._add_inset(*inset): inset[0]} if inset else {})
        for each in self._zooms:
            each.set(xticks=[], yticks=[], facecolor=COLOURS["backdrop"])

    def show(self, frame: Payload, phase: str) -> None:
        """Paint a frame, in place of the last one."""
        points = 72 * self.axes.get_position().width * self.axes.figure.get_size_inches()[0]  # type: ignore[union-attr]
        for axes, zoom in self._zooms.items():
            for artist in [*axes.images, *axes.collections, *axes.texts]:
                artist.remove()
            paint(axes, draw_list(self.name, self._lists, frame, phase, zoom).shapes, self._lists.drawing.size, points)
            allow_stop()

    def _add_inset(self, zoom: float, x: float, y: float) -> Axes:
        """Put a square inset in the corner farthest from the spot that it magnifies, and frame both alike."""
        (x0, x1), (y1, y0) = self.axes.get_xlim(), self.axes.get_ylim()
        side = _inset_side(x1 - x0, y1 - y0)
        seen, margin = side / zoom, side / 30
        left, top = float(np.clip(x - seen / 2, x0, x1 - seen)), float(np.clip(y - seen / 2, y0, y1 - seen))
        casing = [withStroke(linewidth=2, foreground="black")]
        self.axes.add_artist(
            Rectangle((left, top), seen, seen, fill=False, color="white", lw=1, path_effects=casing, zorder=98)
        )
        corner = (
            x0 + margin if 2 * x > x0 + x1 else x1 - side - margin,
            y0 + margin if 2 * y > y0 + y1 else y1 - side - margin,
        )
        inset = self.axes.inset_axes((*corner, side, side), transform=self.axes.transData, zorder=99)
        inset.spines[:].set(color="white", linewidth=1, zorder=99)
        inset.set(xlim=(left, left + seen), ylim=(top + seen, top), autoscale_on=False)
        return inset


def _inset_side(width: float, height: float) -> float:
    return min(_INSET[0] * min(width, height), _INSET[1] * max(width, height))


def inset_on_largest_gap(lists: DrawLists, frame: Payload) -> tuple[float, ...]:
    """Return (zoom, x, y) for an inset about a dozen nodes across, on the part of the view with the most gap."""
    left, right, top, bottom = window(*lists.drawing.size, lists.view)
    side = _inset_side(right - left, bottom - top)
    zoom = float(np.clip(side / 12, 2, 6))
    points, gaps = lists.hot_spots(frame)
    is_shown = ((points >= [left, top]) & (points <= [right, bottom])).all(axis=1) & (gaps > 0)
    strongest = np.flatnonzero(is_shown)[np.argsort(-gaps[is_shown], kind="stable")[:1000]]
    if not len(strongest):
        return zoom, (left + right) / 2, (top + bottom) / 2
    points, gaps = points[strongest], gaps[strongest].clip(max=1e30)
    nearness = (1 - np.abs(points[:, None] - points).max(axis=2) / (side / zoom / 2)).clip(min=0)
    return zoom, *points[np.argmax(nearness @ gaps)].tolist()

"""The panels of a figure that show a picture: the input, the gaps or the labelling."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from lpdg_viz.exports import ticks
from lpdg_viz.exports.design import window
from lpdg_viz.exports.painter import Painter
from lpdg_viz.exports.sheet import Sheet
from lpdg_viz.figures.layers import LAYERS, REFINED, Layer
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.slices import allow_stop

_PLAIN_WIDTH = 340  # points, of a picture on which the painter's lines have their plain widths
_TALLEST = 34  # ems


class Caption(NamedTuple):
    title: str  # the user's, which may be cut short
    ending: str = ""
    totals: Sequence[str] = ()
    caveat: str = ""


class PicturePanel:
    """A panel that shows a picture, with a heading above it and a legend below.

    Its layout stays fixed throughout a movie, because `prepare` sees every caption beforehand.
    """

    is_picture = True

    def __init__(self, sheet: Sheet, name: str, painter: Painter, inset: tuple[float, ...] | None) -> None:
        self._sheet, self._name, self.painter, self._inset = sheet, name, painter, inset
        self._aspect = painter.scene["width"] / painter.scene["height"]
        self.least_width = sheet.em * float(np.clip(8 * self._aspect, 14, 20))
        self.moving: list[Artist] = []

    def caption(self, frame: Payload, is_first: bool, names_step: bool) -> Caption:
        """Return the panel's caption for a frame. The figure's first picture carries the problem's title."""
        header, scene = frame[0], self.painter.scene
        step = f", step {header['step']:,}"
        if self._name == "input":
            return Caption(scene["title"], ": input") if is_first else Caption("Input")
        if self._name == "gaps":
            totals = [*map(ticks.typeset, self.painter.totals(frame))]
            return Caption(scene["title"] if is_first else "Local gaps", step, totals)
        reference, name = labelling_on_show(header["status"], scene["against"], header)
        refined = self._refined(frame)
        error = (refined or header[reference])["errorPercent"]
        name = "No labelling is allowed" if header["status"] == "infeasible" else REFINED.title if refined else name
        words = name + step * names_step + ("" if error is None else f": {error:.1f}% {scene['errorWords']}")
        caveat = refined["caveat"] if refined else ""
        return Caption(scene["title"], "", [words], caveat) if is_first else Caption("", "", [words], caveat)

    def prepare(self, captions: Iterable[Caption], samples: Iterable[Payload], phase: str) -> None:
        """Keep the captions, and collect the legend's entries by painting sample frames on scratch axes."""
        self._captions, self._phase = list(captions), phase
        scrap = Figure().add_axes((0, 0, 1, 1))
        for frame in samples if self._name != "input" else ():
            self.painter.paint(scrap, frame, self._only(frame), phase)
            allow_stop()

    def measure(self, width: float) -> tuple[float, float]:
        em = self._sheet.em
        self._height = min(width / self._aspect, _TALLEST * em, width / 0.7)
        self._width = min(width, max(self._height * self._aspect, 20 * em))
        self._indent = (width - self._width) / 2
        self._line_count = max(len(self._heading(caption)) for caption in self._captions)
        return self._line_count * self._sheet.lettering.line, self._height

    def place(self, left: float, top: float, height: float) -> float:
        sheet, painter, left = self._sheet, self.painter, left + self._indent
        across = self._height * self._aspect
        self._scale = float(np.clip(max(across, self._height) / _PLAIN_WIDTH, 0.4, 3))
        self._axes = [sheet.axes(left, top, across, self._height)]
        self._above = sheet.lines(left, top, self._line_count)
        if self._inset:
            self._place_inset(self._inset, left, top, across)
        bottom = top + self._height
        for name, scale in painter.bars.items():
            bottom = sheet.bar(scale, name, self._ticks(scale), left, bottom, self._width)
        names = painter.scene["labelNames"] if painter.names else []
        for handles, words in ((painter.names, names), ([*painter.swatches.values()], [*painter.swatches])):
            if handles:
                bottom = sheet.legend(handles, words, left, bottom, self._width)
        count = max(len(sheet.lettering.wrap(caption.caveat, self._width)) for caption in self._captions)
        bottom += count * sheet.lettering.line + 0.3 * sheet.em * bool(count)
        self._below = sheet.lines(left, bottom, count, color="0.35")
        self.moving = [*self._axes, *self._above, *self._below]
        return bottom

    def show(self, frame: Payload, caption: Caption) -> None:
        for axes, zoom in zip(self._axes, (1, *(self._inset or ())[:1]), strict=True):
            for artist in [*axes.images, *axes.collections]:
                artist.remove()
            if self._name == "input":
                self.painter.paint_input(axes)
            else:
                self.painter.paint(axes, frame, self._only(frame), self._phase, self._scale, zoom)
            allow_stop()
        if self._inset:
            (left, top), side = self._spot.get_xy(), self._spot.get_width()
            self._axes[1].set(xlim=(left, left + side), ylim=(top + side, top))
        self._sheet.write(self._above, self._heading(caption))
        self._sheet.write(self._below, self._sheet.lettering.wrap(caption.caveat, self._width))

    def _place_inset(self, inset: tuple[float, ...], left: float, top: float, across: float) -> None:
        """Put a square inset in the corner farthest from the spot that it magnifies, and frame both alike."""
        (zoom, x, y), scene = inset, self.painter.scene
        x0, x1, y0, y1 = window(scene["width"], scene["height"], self.painter.view)
        side, rim = inset_side(across, self._height), max(1.3 * self._scale, 0.7)
        seen = side / across * (x1 - x0) / zoom
        corner = float(np.clip(x - seen / 2, x0, x1 - seen)), float(np.clip(y - seen / 2, y0, y1 - seen))
        casing = [withStroke(linewidth=2 * rim, foreground="black")]
        self._spot = Rectangle(corner, seen, seen, fill=False, color="white", lw=rim, path_effects=casing, zorder=9)
        self._axes[0].add_artist(self._spot)
        pad = min(2 * rim, side / 10)
        left += pad if x > (x0 + x1) / 2 else across - side - pad
        top += pad if y > (y0 + y1) / 2 else self._height - side - pad
        self._axes.append(self._sheet.axes(left, top, side, side))
        self._axes[1].spines[:].set(color="white", linewidth=rim, zorder=9)

    def _heading(self, caption: Caption) -> list[str]:
        lettering = self._sheet.lettering
        lines = lettering.shortened(caption.title, caption.ending, self._width, 2)
        return lines + [line for total in caption.totals for line in lettering.balanced(total, self._width)]

    def _refined(self, frame: Payload) -> dict | None:
        reference, _ = labelling_on_show(frame[0]["status"], self.painter.scene["against"], frame[0])
        return frame[0].get("refined") if reference == "best" else None

    def _only(self, frame: Payload) -> Layer | None:
        return None if self._name == "gaps" else REFINED if self._refined(frame) else LAYERS[0]

    def _ticks(self, scale: ScalarMappable) -> ticks.Ticks:
        low, high = np.array(scale.get_clim(), float).tolist()
        most = int(np.clip(self._width / (4.6 * self._sheet.em), 3, 6))
        if isinstance(scale.norm, LogNorm):
            return ticks.logarithmic(low, high, most)
        if isinstance(scale.norm, SymLogNorm) or low == -high != -0.5:
            return ticks.Ticks([low, 0, high], ticks.ends(low, 0, high))
        return ticks.linear(low, high, most + 1, is_whole=True)


def inset_side(width: float, height: float) -> float:
    return min(0.55 * min(width, height), 0.4 * max(width, height))


def inset_on_largest_gap(painter: Painter, frame: Payload) -> tuple[float, ...]:
    """Return (zoom, x, y) for an inset about a dozen nodes across, on the part of the view with the most gap."""
    left, right, top, bottom = window(painter.scene["width"], painter.scene["height"], painter.view)
    side = inset_side(right - left, bottom - top)
    zoom = float(np.clip(side / 12, 2, 6))
    points, gaps = painter.hot_spots(frame)
    is_shown = ((points >= [left, top]) & (points <= [right, bottom])).all(axis=1) & (gaps > 0)
    strongest = np.flatnonzero(is_shown)[np.argsort(-gaps[is_shown], kind="stable")[:1000]]
    if not len(strongest):
        return zoom, (left + right) / 2, (top + bottom) / 2
    points, gaps = points[strongest], gaps[strongest].clip(max=1e30)
    nearness = (1 - np.abs(points[:, None] - points).max(axis=2) / (side / zoom / 2)).clip(min=0)
    return zoom, *points[np.argmax(nearness @ gaps)].tolist()

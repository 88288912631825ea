"""Lays out a figure's panels in rows. Lengths are in points from the top left, and text is not scaled to fit."""

import itertools
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox

from lpdg_viz.exports.lettering import Lettering
from lpdg_viz.exports.ticks import Ticks

POINTS = 72  # in an inch
_MOST_IN_ROW = 3
_HANDLE, _PAD, _SPACING = 1.2, 0.4, 1.1  # ems, in a legend


def type_size(inches: float) -> float:
    """Return the font size in points for a figure of this width."""
    return float(np.interp(inches, [3.3, 7, 10, 20], [7, 8, 10, 18]))


class Panel(Protocol):
    is_picture: bool
    least_width: float

    def measure(self, width: float) -> tuple[float, float]:
        """Take a column's width, and return the heights that the heading and the body want."""

    def place(self, left: float, top: float, height: float) -> float:
        """Draw the body from `top` down, with the heading above and the key below. Return where that ends."""


class Sheet:
    """The page on which panels are placed. It grows downwards, so what has been placed stays where it is."""

    def __init__(self, inches: float, lettering: Lettering, margin: float) -> None:
        self._margin = margin
        self.figure, self.lettering, self.em = Figure((inches, 1)), lettering, lettering.size
        self._width, self._flip = POINTS * inches - 2 * margin, Affine2D().scale(1 / POINTS, -1 / POINTS)
        self._points = self._flip + self.figure.dpi_scale_trans

    def arrange(self, panels: Sequence[Panel], note: str) -> None:
        gutter = 1.1 * self.em
        bottom = self._margin - gutter
        for row in self._rows(panels, gutter):
            width = (self._width + gutter) / len(row) - gutter
            headings, bodies = zip(*(panel.measure(width) for panel in row), strict=True)
            top = bottom + gutter + max(headings)
            lefts = self._margin + (width + gutter) * np.arange(len(row))
            bottom = max(panel.place(left, top, max(bodies)) for panel, left in zip(row, lefts, strict=True))
        if lines := self.lettering.wrap(note, self._width):
            bottom += 0.4 * self.em + len(lines) * self.lettering.line
            self.write(self.lines(self._margin, bottom, len(lines), color="0.35"), lines)
        height = np.ceil(bottom + self._margin) / POINTS
        self.figure.set_figheight(height)
        self._flip.translate(0, height)

    def _rows(self, panels: Sequence[Panel], gutter: float) -> list[Sequence[Panel]]:
        """Split the panels, in order, into as few rows as fit.

        Among such splits, prefer rows of equal length that keep pictures apart from charts.
        """

        def cost(row: Sequence[Panel]) -> float:
            room = (self._width + gutter) / len(row) - gutter
            if len(row) > _MOST_IN_ROW or (len(row) > 1 and room < max(panel.least_width for panel in row)):
                return np.inf
            return 1 + 0.4 * (len({panel.is_picture for panel in row}) - 1) + 0.01 * len(row) ** 2

        count = len(panels)
        cuts = (some for size in range(count) for some in itertools.combinations(range(1, count), size))
        ways = ([panels[start:stop] for start, stop in itertools.pairwise([0, *some, count])] for some in cuts)
        return min(ways, key=lambda rows: round(sum(map(cost, rows)), 6))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        box = Bbox.from_bounds(left, top, width, height)
        axes = self.figure.add_axes((0, 0, 1, 1))
        axes.set_axes_locator(
            lambda *_: Bbox(np.sort((self._points - self.figure.transFigure).transform(box.get_points()), axis=0))
        )
        return axes

    def lines(self, left: float, bottom: float, count: int, color: str = "black") -> list[Text]:
        """Reserve `count` empty lines of text above `bottom`, for `write` to fill."""
        baselines = bottom - 0.4 * self.em - self.lettering.line * np.arange(count)[::-1]
        return [self.figure.text(left, y, "", transform=self._points, color=color) for y in baselines]

    def write(self, room: Sequence[Text], lines: Sequence[str]) -> None:
        for text, line in zip(room, [""] * (len(room) - len(lines)) + [*lines], strict=True):
            text.set_text(line)

    def legend_rows(self, names: Sequence[str], width: float) -> int:
        """Return the fewest rows in which a legend of these names fits the width."""
        widths = np.array([self.lettering.width(name) + (_HANDLE + _PAD + _SPACING) * self.em for name in names])
        for rows in range(1, len(names)):
            columns = np.array_split(widths, -(-len(names) // rows))
            if sum(column.max() for column in columns) - _SPACING * self.em <= width:
                return rows
        return len(names)

    def legend(self, handles: Sequence[Artist], names: Sequence[str], left: float, top: float, width: float) -> float:
        """Draw a legend below `top`, and return the position of its lower edge."""
        names = [self.lettering.cut(name, min(width - (_HANDLE + _PAD) * self.em, 16 * self.em)) for name in names]
        key = self.figure.legend(
            handles,
            [" "] * len(names),  # older releases of matplotlib drop a name that begins with an underscore
            loc="upper left",
            bbox_to_anchor=(left + 0.5, top + 0.4 * self.em),
            bbox_transform=self._points,
            ncols=-(-len(names) // self.legend_rows(names, width)),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=_HANDLE,
            handletextpad=_PAD,
            columnspacing=_SPACING,
            labelspacing=0.3,
        )
        self.write(key.get_texts(), names)
        return top + 0.4 * self.em + key.get_window_extent().height * POINTS / self.figure.dpi

    def bar(self, scale: ScalarMappable, name: str, ticks: Ticks, left: float, top: float, width: float) -> float:
        """Draw a colour bar with its name before it or, if room is short, under it.

        Return its lower edge's position.
        """
        em, name = self.em, self.lettering.cut(name, width)
        first, last = (self.lettering.width(ticks.labels[end]) / 2 for end in (0, -1))
        before = self.lettering.width(name) + 0.6 * em
        is_inline = width - before - last >= 1.1 * len(ticks.labels) * max(map(self.lettering.width, ticks.labels))
        is_inline &= before < width / 2
        start = max(before * is_inline, first)
        axes = self.axes(left + start, top + 0.5 * em, min(width - start - last, 26 * em), 0.6 * em)
        made = self.figure.colorbar(scale, cax=axes, orientation="horizontal")
        made.set_ticks(ticks.places, labels=ticks.labels)
        made.minorticks_off()
        bottom = top + 2.7 * em + (0 if is_inline else self.lettering.line)
        self.write(self.lines(left, top + 1.55 * em if is_inline else bottom, 1), [name])
        return bottom

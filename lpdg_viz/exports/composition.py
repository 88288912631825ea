"""Arranges a figure's panels in rows. matplotlib places them, and the page then gets the height that they need.

Lengths are in points, and an em is the size of the type.
"""

import io
import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams, style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from lpdg_viz.exports import ticks
from lpdg_viz.exports.charts import Chart
from lpdg_viz.exports.design import PICTURES, Design
from lpdg_viz.exports.lettering import Lettering
from lpdg_viz.exports.painter import colour_scale, legend_handle
from lpdg_viz.exports.picture_panel import Caption, PicturePanel, draw_list, inset_on_largest_gap
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.shapes import Bar, Swatch
from lpdg_viz.figures.view import View
from lpdg_viz.history.trace import Trace
from lpdg_viz.slices import allow_stop, tracked

_LOCK = threading.Lock()  # matplotlib's settings are global
_MOST_IN_ROW = 3
_TALLEST, _ROOMY = 34, 21  # ems: a picture's greatest height, and a width that suits any panel
_GREY = "0.35"


def type_size(inches: float) -> float:
    """Return the font size in points for a figure of this width."""
    return float(np.interp(inches, [3.3, 7, 10, 20], [7, 8, 10, 18]))


@contextmanager
def styled(inches: float) -> Iterator[None]:
    """Apply our matplotlib settings: text is never read as mathematics, and fonts are embedded as publishers ask.

    The user's matplotlibrc is set aside, since it could crop the page or change the type.
    """
    em = type_size(inches)
    marks = {"major.size": 0.3 * em, "major.pad": 0.25 * em, "major.width": 0.07 * em}
    settings: dict[str, Any] = {f"{axis}tick.{name}": value for axis in "xy" for name, value in marks.items()}
    settings |= {"text.parse_math": False, "text.hinting": "no_hinting", "pdf.fonttype": 42, "font.size": em}
    settings |= {"axes.linewidth": 0.07 * em, "grid.linewidth": 0.07 * em, "lines.linewidth": 0.15 * em}
    settings |= {"axes.titlesize": em, "axes.titlelocation": "left", "axes.titlepad": 0.4 * em, "axes.titley": 1}
    settings |= {"axes.labelpad": 0.25 * em, "figure.titlesize": 1.15 * em, "figure.labelsize": em}
    settings |= {
        "legend.frameon": False,
        "legend.borderpad": 0.1,
        "legend.borderaxespad": 0,
        "legend.handlelength": 1.2,
    }
    settings |= {"legend.handletextpad": 0.4, "legend.columnspacing": 1.1, "legend.labelspacing": 0.3}
    with _LOCK, style.context(["default", settings]):
        yield


class Cell(NamedTuple):
    """A panel to be drawn. A movie's has many captions, and its legend is gathered from a sample of its frames."""

    name: str
    frames: Sequence[Payload]
    captions: Sequence[Caption]


class Composition:
    """A figure whose panels are laid out once, and can then show any of their frames."""

    def __init__(self, scene: Payload, view: View, design: Design, phase: str, loose: Payload) -> None:
        """An automatic inset magnifies the largest gaps of the frame `loose`."""
        header, names = scene[0], scene[0]["labelNames"] or ()
        self._lettering = lettering = Lettering(type_size(design.width), [header["title"], header["labelName"], *names])
        rcParams["font.family"] = lettering.families
        texts = {name: lettering.legible(header[name]) for name in ("title", "labelName")}
        self.lists = DrawLists((header | texts | {"labelNames": [*map(lettering.legible, names)]}, scene[1]), view)
        self._design, self._phase, self._em = design, phase, lettering.size
        self._inset = inset_on_largest_gap(self.lists, loose) if design.inset == "auto" else design.inset
        self.figure = Figure((design.width, 10), layout="constrained")
        self.canvas = FigureCanvasAgg(self.figure)
        self.pictures: list[tuple[PicturePanel, Cell]] = []
        self.charts: list[Chart] = []

    def rows_of(self, cells: Sequence[Cell]) -> list[list[Cell]]:
        """Put the panels in one row if they fit, and otherwise pictures and charts each in as few as fit."""
        aspect = float(np.divide(*self.lists.drawing.size))
        ems = 72 * self._design.width / self._em
        most = int(np.clip(ems // np.clip(8 * aspect, 16, _ROOMY), 1, _MOST_IN_ROW))
        # Upright pictures would leave much of a row empty, so the charts join them.
        most += aspect < 0.9 and most == _MOST_IN_ROW
        is_one_row = len(cells) <= (most if aspect < 0.9 else min(most, ems / _ROOMY))
        kinds = itertools.groupby(cells, lambda cell: is_one_row or cell.name in PICTURES)
        groups = [list(group) for _, group in kinds]
        parts = ((group, np.array_split(range(len(group)), -(-len(group) // most))) for group in groups)
        return [[group[place] for place in part] for group, split in parts for part in split]

    def arrange(self, rows: list[list[Cell]], trace: Trace | None, title: str, note: str, margin: float = 0.25) -> None:
        """Lay out the rows, with a title above and a note below. The `margin` is in ems."""
        figure, lettering, width = self.figure, self._lettering, 72 * self._design.width - 2 * margin * self._em
        pad, left = margin * self._em / 72, margin * self._em / 72 / self._design.width
        figure.set_layout_engine("constrained", w_pad=pad, h_pad=pad, wspace=2 * self._em / width, hspace=0.03)
        if title:
            figure.suptitle("\n".join(lettering.shortened(title, "", width / 1.15, 2)), x=left, ha="left")
        if note:
            figure.supxlabel("\n".join(lettering.wrap(note, width)), x=left, ha="left", color=_GREY)
        page = figure.add_gridspec(len(rows))
        fits = [
            self._add_row(page[place], row, trace) for place, row in tracked("laying out panels", [*enumerate(rows)])
        ]
        words = 1.5 * self._em * len(f"{figure.get_suptitle()}\n{figure.get_supxlabel()}".splitlines())
        heights = np.full(len(rows), 400.0)
        for fit in fits:  # which replaces matplotlib's own ticks, whose unparsed mathematics would leave no room
            fit()
        for turn in range(4):  # words are wrapped to the widths of the last turn, and heights follow
            page.set_height_ratios(heights)
            figure.set_figheight(np.ceil(heights.sum() + words) / 72)
            figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
            heights += [fit() for fit in fits] if turn < 3 else 0
            allow_stop()
        figure.set_layout_engine("none")

    def show(self, frames: Sequence[Payload], captions: Sequence[Caption]) -> None:
        """Paint a frame in each picture, in the order of the rows."""
        for (panel, cell), frame, caption in zip(self.pictures, frames, captions, strict=True):
            self._write(panel, cell, caption)
            panel.show(frame, self._phase)

    def saved(self, suffix: str) -> bytes:
        """Return the file of a figure whose cells each have one frame."""
        self.show([cell.frames[0] for _, cell in self.pictures], [cell.captions[0] for _, cell in self.pictures])
        self.figure.savefig(stream := io.BytesIO(), format=suffix, dpi=np.clip(2000 / self._design.width, 200, 600))
        return stream.getvalue()

    def _size(self, axes: Axes) -> np.ndarray:
        return 72 * np.array(axes.get_position(original=True).size) * self.figure.get_size_inches()

    def _keys(self, name: str, frames: Sequence[Payload]) -> dict[str, Bar | Swatch]:
        """A key that the labelling's panel has is not repeated under the gaps."""
        theirs = self._keys("labelling", frames[:1]) if name == "gaps" and "labelling" in self._design.panels else {}
        lists = (draw_list(name, self.lists, frame, self._phase) for frame in frames)
        return {words: key for made in lists for words, key in made.keys.items() if words not in theirs}

    def _write(self, panel: PicturePanel, cell: Cell, caption: Caption) -> None:
        """Every caption of a cell takes as many lines as its longest, so that nothing moves in a movie."""
        lettering, width = self._lettering, self._size(panel.axes)[0]
        lines = [
            (each.heading(lettering, width), lettering.wrap(each.caveat, width)) for each in (caption, *cell.captions)
        ]
        (heading, caveat), (above, below) = lines[0], np.max([[*map(len, each)] for each in lines], axis=0)
        panel.axes.set_title("\n".join([" "] * (above - len(heading)) + heading))
        panel.axes.set_xlabel("\n".join(caveat + [" "] * (below - len(caveat))), loc="left", color=_GREY)

    def _add_row(self, place: Any, cells: list[Cell], trace: Trace | None) -> Callable[[], float]:
        """Add a row's panels, and under them their keys. Returns a function that says how much height the row lacks."""
        spans: dict[str, list[int]] = {}  # the steps of one panel share their keys
        for column, cell in enumerate(cells):
            spans.setdefault(cell.name, []).append(column)
        lines: list[list[tuple[slice, Callable[[Axes], Callable[[], float]]]]] = [[]]
        for panel, columns in spans.items():
            lines[0] += [(slice(at, at + 1), partial(self._add_panel, cells[at], trace)) for at in columns]
            found = self._keys(panel, [frame for at in columns for frame in cells[at].frames] * (panel in PICTURES))
            swatches = {name: key for name, key in found.items() if isinstance(key, Swatch)}
            adds = [partial(self._add_bar, name, key) for name, key in found.items() if isinstance(key, Bar)]
            for line, add in enumerate([*adds, *[partial(self._add_legend, swatches)] * bool(swatches)], 1):
                lines += [[]] * (line == len(lines))
                lines[line] = [*lines[line], (slice(columns[0], columns[-1] + 1), add)]
        grid = place.subgridspec(len(lines), len(cells), hspace=0)
        made = [
            [(axes := self.figure.add_subplot(grid[row, span]), add(axes)) for span, add in line]
            for row, line in enumerate(lines)
        ]

        def fit() -> float:
            wanted = [max(measure() for _, measure in line) for line in made]
            grid.set_height_ratios(wanted)
            return sum(wanted) - sum(self._size(line[0][0])[1] for line in made)

        return fit

    def _add_panel(self, cell: Cell, trace: Trace | None, axes: Axes) -> Callable[[], float]:
        if cell.name not in PICTURES and trace is not None:
            self.charts.append(chart := Chart(axes, self._lettering, cell.name, trace, self._design.x))
            return lambda: chart.fit(*self._size(axes))
        self.pictures.append((panel := PicturePanel(axes, cell.name, self.lists, self._inset), cell))

        def measure() -> float:
            self._write(panel, cell, cell.captions[0])
            return min(self._size(axes)[0] / max(np.divide(*self.lists.drawing.size), 0.7), _TALLEST * self._em)

        return measure

    def _add_bar(self, name: str, bar: Bar, axes: Axes) -> Callable[[], float]:
        axes.set_axis_off()
        inner, beside = axes.inset_axes((0, 0, 1, 1)), axes.text(0, 0.4, "", va="center", in_layout=False)
        made = self.figure.colorbar(colour_scale(bar), cax=inner, orientation="horizontal")

        def measure() -> float:
            width, em = self._size(axes)[0], self._em
            most = int(np.clip(width / (4.6 * em), 3, 6))
            marks = ticks.of_bar(bar, most)
            first, last = (self._lettering.width(marks.labels[end]) / 2 for end in (0, -1))
            before = self._lettering.width(name) + 0.8 * em
            is_inline = width - before - last >= (1 + len(marks.labels)) * max(2 * em, first + last)
            start = max(before * is_inline, first)
            length = min(width - start - last, 26 * em)
            box = Bbox.from_bounds(start / width, 0, length / width, 1)
            inner.set_axes_locator(lambda *_: box.transformed(axes.transAxes - self.figure.transFigure))
            made.set_ticks(marks.places, labels=marks.labels)
            made.minorticks_off()
            made.set_label("" if is_inline else self._lettering.cut(name, length))
            beside.set_text(name if is_inline else "")
            return 0.6 * em

        return measure

    def _add_legend(self, swatches: dict[str, Swatch], axes: Axes) -> Callable[[], float]:
        axes.set_axis_off()

        def measure() -> float:
            width, handles = self._size(axes)[0], [*map(legend_handle, swatches.values())]
            for columns in range(len(swatches), 0, -1):
                # Older releases of matplotlib drop a name that begins with an underscore.
                legend = axes.legend(handles, [" "] * len(handles), loc="upper left", ncols=columns)
                for text, name in zip(legend.get_texts(), swatches, strict=True):
                    text.set_text(self._lettering.cut(name, min(width - 2 * self._em, 16 * self._em)))
                legend.set_in_layout(False)
                if (size := np.array(legend.get_window_extent().size) * 72 / self.figure.dpi)[0] <= width:
                    break
            return size[1]

        return measure

"""Draws a packed frame's layers on matplotlib axes, as viewer/src/paint.js draws them on a canvas."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, SymLogNorm, to_rgba
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from plotly.colors import convert_colors_to_same_type

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.exports.design import window
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.layers import COLOURS, LAYERS, RAMPS, Layer
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.style import KEYS, RESIDUAL_RANGE, colour_table
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import gap_against, labelling_on_show
from lpdg_viz.history.packing import decode_gaps
from lpdg_viz.solver.methods import uses_inequalities


class Painter:
    """Paints the frames of one scene. `bars` and `swatches` collect the legend's entries for what it has painted."""

    def __init__(self, scene: Payload, view: View) -> None:
        self.scene, self._arrays = scene
        self.view, self.bars = view, dict[str, ScalarMappable]()
        self.swatches: dict[str, Patch] = {}
        self.names: list[Patch] = []  # a swatch for each named label
        self._low, self._high = map(float, view.gap_range or self.scene["gapRange"])
        self._most = self.scene["most"]
        self.table = cache(lambda scale: colour_table(self.scene, scale, self._low, self._high) / 255)
        self._drawing = Drawing(scene)
        self._points, self._layout = self._drawing.points, self._drawing.layout
        shown = view.layers or [layer["key"] for layer in self.scene["layers"] if layer["visible"]]
        self.layers = [layer for layer in LAYERS if layer.key in shown and layer.key in view.opacities]

    def paint(
        self,
        axes: Axes,
        frame: Payload,
        only: Layer | None = None,
        phase: str = "tighten",
        size: float = 1,
        magnified: float = 1,
    ) -> None:
        """Draw the view's layers over the picture, or the layer `only` by itself.

        Unless the user chose the layers, `phase` decides which are dimmed. Lines and marks grow with the panel's
        `size`, and with an inset's zoom, `magnified`.
        """
        self._zoom = magnified * (self.view.camera or (1,))[0]
        self._size, self._pen = size, size * min(magnified, 4) ** 0.5
        strengths = {} if only or self.view.layers is not None else self.scene["story"][phase]
        self._axes, self._frame = axes, frame[1]
        self._against, _ = labelling_on_show(frame[0]["status"], self.scene["against"], frame[0])
        self._is_alone = only is not None
        has_vectors = uses_inequalities(frame[0].get("method", ""))
        self._backdrop()
        for layer in [only] if only else self.layers:
            opacity = 1 if only else self.view.opacities[layer.key]
            opacity, newest = (opacity * strengths.get(key, 1) for key in (layer.key, "chosen"))
            values = self._frame.get(layer.plane.format(self._against))
            if not opacity:
                continue
            if has_vectors and layer.kind == "shapes":
                self._inequalities(layer.key, opacity, newest, None if frame[0]["status"] else frame[0]["phase"])
            elif not layer.plane:
                self._clusters(opacity, 0 if frame[0]["status"] else newest)
            elif values is not None:
                draw = {"nodes": self._nodes, "edges": self._edges, "shapes": self._candidates, "outline": self._core}
                draw[layer.kind](layer, values, opacity)
        self._frame_view()

    def paint_input(self, axes: Axes) -> None:
        """Draw the problem's picture in its own colours."""
        self._axes, image = axes, self._arrays["image"]
        self._photograph(np.broadcast_to(image, (*image.shape[:2], 3)) / 255)
        self._frame_view()

    def hot_spots(self, frame: Payload) -> tuple[Floats, Floats]:
        """Return the points at which gaps are drawn, and the gap at each."""
        header, arrays = frame
        against, _ = labelling_on_show(header["status"], self.scene["against"], header)
        ends = self._arrays["ends"]
        if self._layout == "matrix" and (gaps := decode_gaps(arrays[f"{against}.edge"][: len(ends)])).any():
            return ends + 0.5, gaps
        return self._points, decode_gaps(arrays[f"{against}.share"])

    def _frame_view(self) -> None:
        left, right, top, bottom = window(self.scene["width"], self.scene["height"], self.view)
        self._axes.set(xlim=(left, right), ylim=(bottom, top), aspect=1)
        self._axes.set(xticks=[], yticks=[], facecolor=COLOURS["backdrop"])

    def _photograph(self, pixels: Floats) -> None:
        self._show(pixels, is_smooth=pixels.shape[:2] != (self.scene["height"], self.scene["width"]))

    def totals(self, frame: Payload) -> list[str]:
        """Return caption lines that give the total gap against each labelling that the layers use."""
        (header, arrays), lines = frame, []
        reference, name = labelling_on_show(header["status"], self.scene["against"], header)
        shows_truth = "truth" in self.view.opacities and "truth.share" in arrays
        if not shows_truth or any(layer.plane.startswith("{}") for layer in self.layers):
            energy, gap = header[reference]["energy"], header["gap"]
            if reference != "best":
                gap = None if energy is None else max(energy - header["bound"], 0)
            lines.append(gap_against(name, np.inf if gap is None else gap))
        if shows_truth:  # a packed frame holds three digits
            lines.append(gap_against("truth", float(f"{decode_gaps(arrays['truth.share']).sum():.3g}")))
        return lines

    def _backdrop(self) -> None:
        photograph, ends = self._drawing.photograph(), self._arrays["ends"]
        faint = self.table("label")[self._frame[f"{self._against}.labels"]] * [1, 1, 1, self.scene["faintLabels"]]
        if photograph is not None:
            self._photograph(photograph)
        elif self._drawing.cells is not None:
            self._show(self._drawing.spread(faint))
        if self._layout == "graph":
            colour = COLOURS["link" if photograph is None else "node"]
            lines = self._points[ends[: self._most["links"]]]
            self._axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6 * self._pen, zorder=1))
            factors = np.arange(len(self._arrays["factors.cycle"]))[: self._most["links"]]
            self._shapes("factors", factors, edgecolors=colour, linewidths=0.6 * self._pen, zorder=1)
        elif self._layout == "matrix" and not self._is_alone:
            cells = self._drawing.matrix(ends, np.array([to_rgba(COLOURS["link"], 0.3)]))
            self._show(cells + cells.swapaxes(0, 1))
        elif self._layout == "segments":
            self._show(self._drawing.seams()[..., None] * [0, 0, 0, self.scene["seams"]], is_smooth=True)
        if self._drawing.cells is None:
            self._discs(COLOURS["node"], rim=self._pen)  # or a dark label would vanish
            self._discs(faint)

    def _show(self, pixels: Floats, is_smooth: bool = False) -> None:
        extent = (0, self.scene["width"], self.scene["height"], 0)
        self._axes.imshow(pixels, extent=extent, interpolation="antialiased" if is_smooth else "none")

    @property
    def _disc_area(self) -> float:
        diameter = (220 if self._layout == "matrix" else 130) / max(self._drawing.size)
        return float(self._size * np.clip(self._zoom * diameter, 2, 20)) ** 2

    def _discs(self, colours: Any, rim: float = 0) -> None:
        x, y = self._points.T
        self._axes.scatter(x, y, s=self._disc_area, c=colours, linewidths=rim, zorder=3)

    def _colours(self, scale: str, codes: np.ndarray, opacity: float) -> Floats:
        """Return RGBA for each encoded value, and add the scale's colour bar or swatch to the legend."""
        low, high, count = self._low, self._high, self.scene["labelCount"]
        if scale in ("error", "differs", "occluded"):
            self.swatches[KEYS[scale]] = Patch(color=COLOURS[scale])
        elif scale == "label" and self.scene["labelNames"] and count <= self._most["names"]:
            self.names = [Patch(facecolor=colour, edgecolor="0.4", linewidth=0.5) for colour in self.table(scale)]
        elif scale in ("label", "refined"):
            start = self.scene["firstLabel"] - 0.5
            bar = _bar(self.scene["ramps"]["label"], Normalize(start, start + count), max(count, 2))
            self.bars.setdefault(self.scene["labelName"][:1].upper() + self.scene["labelName"][1:], bar)
        elif scale == "residual":
            self.bars.setdefault(KEYS[scale], _bar(RAMPS[scale], Normalize(-RESIDUAL_RANGE, RESIDUAL_RANGE)))
        else:
            norm = SymLogNorm(low, 0.01, -high, high) if scale == "change" else LogNorm(low, high)
            self.bars.setdefault(KEYS[scale], _bar(RAMPS[scale], norm))
        if scale == "gap" and np.isinf(decode_gaps(codes)).any():
            self.swatches[KEYS["infinite"]] = Patch(facecolor=COLOURS["infinite"], edgecolor="black")
        return self.table(scale)[codes] * [1, 1, 1, opacity]

    def _strongest(self, codes: np.ndarray, most: int) -> Ints:
        """Return the indices of up to `most` of the largest gaps that are visible, in ascending order of gap."""
        visible = np.flatnonzero(codes)
        visible = visible[decode_gaps(codes[visible]) > self._low * self.scene["faintest"]]
        return visible[np.argsort(codes[visible], kind="stable")][-most:]

    @property
    def _is_far(self) -> bool:
        """Whether one pixel is too small to be seen."""
        return self.scene["isGrid"] and self.scene["width"] / self._zoom > 90

    def _nodes(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        colours = self._colours(layer.scale, codes, opacity)
        if self._drawing.cells is None:
            if self._layout == "matrix" and self._is_alone:
                self._show(colours[:, None] * [1, 1, 1, 0.6])
            return self._discs(colours)
        self._show(self._drawing.spread(colours), is_smooth=self._layout == "segments")
        most = self._most["halos"]
        if layer.scale == "gap" and self._is_far and len(hot := self._strongest(codes, most + 1)) <= most:
            cells = self._points[hot[::-1]] // (self.scene["width"] / 25)
            hot = hot[::-1][np.unique(cells, axis=0, return_index=True)[1]]
            x, y = self._points[hot].T
            rims = colours[hot, :3].tolist()
            self._axes.scatter(x, y, s=130 * self._size**2, c="none", edgecolors=rims, linewidths=1.2 * self._pen)

    def _edges(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        shown = self._strongest(codes, self._most["edges"])
        ends = np.concatenate([self._arrays["ends"], self._frame["chords"].reshape(-1, 2)])
        colours = self._colours(layer.scale, codes[shown], opacity)
        width = self._pen * (3 if self.scene["isTiny"] else 1)
        if self._layout == "matrix":
            self._show(self._drawing.matrix(ends[shown], colours))
        else:
            lines = self._drawing.lines(shown, ends)
            self._axes.add_collection(LineCollection(lines, colors=colours, linewidths=width, capstyle="round"))
        factors = self._frame[f"{self._against}.factor"]
        shown = self._strongest(factors, self._most["factors"])
        self._shapes("factors", shown, facecolors=self._colours(layer.scale, factors[shown], 0.4 * opacity))

    def _candidates(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        shown = self._strongest(codes, self._most["candidates"])
        is_filled = layer.key == "sontag"
        plain = np.array([to_rgba(COLOURS["candidates"], opacity)])
        colours = self._colours(layer.scale, codes[shown], opacity) if is_filled else plain
        style = {"facecolors": colours} if is_filled else {"edgecolors": colours, "linestyles": ":"}
        self._shapes("candidates", shown, 1, **style)
        if len(shown):
            strongest = tuple(colours[-1, :3]) if is_filled else "0.3"  # white would vanish on the page
            self.swatches[KEYS[layer.key]] = Patch(fill=is_filled, color=strongest, linestyle="-" if is_filled else ":")

    def _clusters(self, opacity: float, of_chosen: float) -> None:
        frozen = self._frame["clusters.frozen"]
        newest = np.arange(len(frozen))[-self._most["clusters"] :]
        room, faintest = self.scene["crowd"]
        crowding = np.clip(room / (len(frozen) + 1), faintest, 1)
        groups = (
            ("frozen", "clusters", newest[frozen[newest] == 1], opacity * crowding),
            ("cluster", "clusters", newest[frozen[newest] == 0], opacity * crowding),
            ("chosen", "chosen", np.arange(len(self._frame["chosen.cycle"]) if of_chosen else 0), of_chosen),
        )
        for kind, name, which, strength in groups:
            if len(which):
                self._shapes(name, which, self.scene["inset"], edgecolors=[to_rgba(COLOURS[kind], strength)])
                self.swatches[KEYS[kind]] = Patch(fill=False, edgecolor=COLOURS[kind], linewidth=1.5)

    def _inequalities(self, key: str, opacity: float, of_chosen: float, phase: str | None) -> None:
        """Draw a few of the thousands of inequalities: the loosest, and the most violated of the current round's."""
        most, groups = self._most["inequalities"], []
        first = np.arange(len(self._frame["chosen.cycle"]))[:most]
        if key == "clusters":
            groups.append(("cluster", "clusters", self._strongest(self._frame[f"{self._against}.cluster"], most)))
        if (key, phase) in (("candidates", "score"), ("clusters", "add"), ("clusters", "tighten")):
            groups.append(("candidates" if phase == "score" else "chosen", "chosen", first))
        for kind, name, which in (group for group in groups if len(group[2])):
            colour = COLOURS["cluster" if kind == "cluster" else "chosen"]
            dash: Any = ":" if kind == "candidates" else "-"
            faded = to_rgba(colour, of_chosen if kind == "chosen" else opacity)
            self._shapes(name, which, self.scene["inset"], edgecolors=[faded], linestyles=dash)
            self.swatches[self.scene["spinKeys"][kind]] = Patch(fill=False, color=colour, linewidth=1.5, linestyle=dash)

    def _core(self, layer: Layer, is_inside: np.ndarray, opacity: float) -> None:
        """Outline the core's nodes: a line round their areas, or a ring round each disc."""
        colour, casing = to_rgba(COLOURS[layer.scale], opacity), [withStroke(linewidth=2.4, foreground="0.15")]
        style: dict[str, Any] = {"linewidths": 1.2 * self._pen, "zorder": 4}
        style["path_effects"] = [withStroke(linewidth=2.4 * self._pen, foreground="0.15")]
        if self._drawing.cells is None:
            x, y = self._points[is_inside != 0].T
            self._axes.scatter(x, y, s=1.5 * self._disc_area, c="none", edgecolors=[colour], **style)
        else:
            rim = np.pad(self._drawing.rim(is_inside), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
            self._axes.add_collection(LineCollection([rim], colors=[colour], capstyle="projecting", **style))
        self.swatches[KEYS[layer.key]] = Patch(fill=False, edgecolor=colour, linewidth=1.2, path_effects=casing)

    def _shapes(self, name: str, which: Ints, inset: float = 1, **style: Any) -> None:
        arrays = self._arrays if name == "factors" else self._frame
        starts, nodes, is_cycle = (arrays[f"{name}.{part}"] for part in ("starts", "nodes", "cycle"))
        rings = [self._drawing.outline(nodes[starts[index] : starts[index + 1]], is_cycle[index]) for index in which]
        rings = [inset * ring + (1 - inset) * ring.mean(axis=0) for ring in rings]
        plain: dict[str, Any] = {"facecolors": "none", "edgecolors": "none", "linewidths": 0.8 * self._pen, "zorder": 2}
        self._axes.add_collection(PolyCollection(rings, **plain | style))


def _bar(ramp: list[str], norm: Normalize, size: int = 256) -> ScalarMappable:
    colours = convert_colors_to_same_type(list(ramp), "tuple")[0]
    return ScalarMappable(norm, LinearSegmentedColormap.from_list("", colours, size))

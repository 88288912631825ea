"""A compact frame's layers on matplotlib's axes, as viewer/paint.js draws them on a canvas."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, LogNorm, Normalize, SymLogNorm, to_rgba
from matplotlib.patches import Patch
from plotly.colors import convert_colors_to_same_type

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.figures.layers import COLOURS, LAYERS, RAMPS, Layer, label_ramp
from lpdg_viz.figures.planes import Planes
from lpdg_viz.figures.positions import outline
from lpdg_viz.figures.view import View
from lpdg_viz.history.packing import decode_gaps

_BAR_TITLES = {"gap": "Local gap", "doubt": "Lead of the best label", "change": "Change of the share"}
_MOST_RINGED = 240


class Painter:
    """Paints the frames of one scene. `bars` and `swatches` gather the key to what it has painted."""

    def __init__(self, scene: Planes, view: View) -> None:
        self.scene, self._arrays = scene
        self.view, self.bars = view, dict[str, ScalarMappable]()
        self.swatches: dict[str, Patch] = {}
        self._low, self._high = map(float, view.gap_range or self.scene["gapRange"])
        if self.scene["isGrid"]:
            self._points = np.stack(np.divmod(np.arange(self.scene["nodeCount"]), self.scene["width"])[::-1], 1) + 0.5
        else:
            self._points = self._arrays["positions"]
        self.layers = [layer for layer in LAYERS if layer.key in view.opacities]

    def reference(self, frame: Planes) -> str:
        """Once a run is certified, the labelling on show is the optimum."""
        return "best" if frame[0]["status"] == "optimal" else self.scene["against"]

    def paint(self, axes: Axes, frame: Planes, only: Layer | None = None) -> None:
        """The view's layers over the picture, or one layer by itself."""
        self._axes, self._frame, self._against = axes, frame[1], self.reference(frame)
        self._backdrop()
        for layer in [only] if only else self.layers:
            opacity = 1 if only else self.view.opacities[layer.key]
            values = self._frame.get(layer.plane.format(self._against))
            if not layer.plane:
                self._clusters(opacity, is_over=bool(frame[0]["status"]))
            elif values is not None:
                {"nodes": self._nodes, "edges": self._edges, "shapes": self._candidates}[layer.kind](
                    layer, values, opacity
                )
        width, height = self.scene["width"], self.scene["height"]
        zoom, x, y = self.view.camera or (1, width / 2, height / 2)
        across, down = np.array([-width, width]) / (2 * zoom), np.array([height, -height]) / (2 * zoom)
        axes.set(xlim=x + across, ylim=y + down, xticks=[], yticks=[], aspect=1, facecolor=COLOURS["backdrop"])

    def _backdrop(self) -> None:
        if (image := self._arrays.get("image")) is not None:
            self._show(
                np.broadcast_to(12 + 0.5 * image.mean(2, keepdims=True) + 0.25 * image, (*image.shape[:2], 3)) / 255
            )
        elif not self.scene["isGrid"]:
            lines = self._points[np.concatenate([self._arrays["ends"], self._frame["chords"].reshape(-1, 2)])[:20000]]
            self._axes.add_collection(LineCollection(lines, colors=COLOURS["link"], linewidths=0.6, zorder=1))
            self._discs(COLOURS["node"])

    def _show(self, pixels: Floats) -> None:
        self._axes.imshow(pixels, extent=(0, self.scene["width"], self.scene["height"], 0), interpolation="none")

    def _discs(self, colours: Any) -> None:
        x, y = self._points.T
        self._axes.scatter(x, y, s=np.clip(6000 / len(x), 4, 400), c=colours, linewidths=0, zorder=3)

    def _colours(self, scale: str, codes: np.ndarray, opacity: float) -> Floats:
        """RGBA for each value. Gaps fade out below the range."""
        if scale == "error":
            self.swatches["Wrong"] = Patch(color=COLOURS[scale])
            return np.outer(codes, to_rgba(COLOURS[scale], opacity))
        if scale == "label":
            count = self.scene["labelCount"]
            bar = _bar(label_ramp(count), Normalize(-0.5, count - 0.5), max(count, 2))
            return self.bars.setdefault(self.scene["labelName"].capitalize(), bar).to_rgba(codes, opacity)
        gaps = decode_gaps(codes)
        clipped = gaps.clip(self._low / 3, self._high)
        position = np.log(clipped / self._low) / np.log(self._high / self._low)
        norm = (
            SymLogNorm(self._low, 0.01, -self._high, self._high)
            if scale == "change"
            else LogNorm(self._low, self._high)
        )
        bar = self.bars.setdefault(_BAR_TITLES[scale], _bar(RAMPS[scale], norm))
        colours = bar.to_rgba(clipped * np.where(codes % 2, 1, -1) if scale == "change" else clipped)
        fading = np.where(gaps > self._low / 3, 0.55 + position * np.where(position < 0, 4, 1), 0)
        colours[:, 3] = opacity * (3 * (0.85 - position) if scale == "doubt" else fading).clip(0, 1)
        if scale == "gap" and np.isinf(gaps).any():
            colours[np.isinf(gaps)] = to_rgba(COLOURS["infinite"], opacity)
            self.swatches["Forbidden"] = Patch(facecolor=COLOURS["infinite"], edgecolor="black")
        return colours

    def _strongest(self, codes: np.ndarray, most: int) -> Ints:
        """The largest gaps that can be seen, the weakest first."""
        visible = np.flatnonzero(codes)
        visible = visible[decode_gaps(codes[visible]) > self._low / 3]
        return visible[np.argsort(codes[visible], kind="stable")][-most:]

    @property
    def _is_far(self) -> bool:
        """Whether one pixel is too small to be seen."""
        return self.scene["isGrid"] and self.scene["width"] / (self.view.camera or (1,))[0] > 90

    def _nodes(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        colours = self._colours(layer.scale, codes, opacity)
        if not self.scene["isGrid"]:
            return self._discs(colours)
        self._show(colours.reshape(self.scene["height"], -1, 4))
        if (
            layer.scale == "gap"
            and self._is_far
            and len(hot := self._strongest(codes, _MOST_RINGED + 1)) <= _MOST_RINGED
        ):
            cells = self._points[hot[::-1]] // (self.scene["width"] / 25)
            hot = hot[::-1][np.unique(cells, axis=0, return_index=True)[1]]
            x, y = self._points[hot].T
            self._axes.scatter(x, y, s=130, c="none", edgecolors=colours[hot, :3].tolist(), linewidths=1.2)

    def _edges(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        shown = self._strongest(codes, 120 if self.scene["isGrid"] and not self.scene["isFourConnected"] else 1500)
        lines = self._points[np.concatenate([self._arrays["ends"], self._frame["chords"].reshape(-1, 2)])[shown]]
        if self.scene["isFourConnected"]:
            middles = lines.mean(axis=1, keepdims=True)
            lines = middles + (lines - middles)[..., ::-1]
        colours, width = self._colours(layer.scale, codes[shown], opacity), 3 if len(self._points) < 20 else 1
        self._axes.add_collection(LineCollection(lines, colors=colours, linewidths=width))
        factors = self._frame[f"{self._against}.factor"]
        shown = self._strongest(factors, 500)
        self._shapes("factors", shown, facecolors=self._colours(layer.scale, factors[shown], 0.4 * opacity))

    def _candidates(self, layer: Layer, codes: np.ndarray, opacity: float) -> None:
        shown = self._strongest(codes, 100)
        colours = self._colours(layer.scale, codes[shown], opacity)
        if layer.key == "sontag":
            return self._shapes("candidates", shown, facecolors=colours)
        self._shapes("candidates", shown, edgecolors=colours, linestyles=":")
        if len(shown):
            self.swatches["Candidate"] = Patch(fill=False, edgecolor=RAMPS["gap"][-3], linestyle=":")

    def _clusters(self, opacity: float, is_over: bool) -> None:
        frozen = self._frame["clusters.frozen"]
        crowding = np.clip((0.25 * len(self._points) + 10) / (len(frozen) + 1), 0.3, 1)
        groups = (
            ("Frozen", "frozen", "clusters", np.flatnonzero(frozen)[-4000:], crowding),
            ("Cluster", "cluster", "clusters", np.flatnonzero(frozen == 0)[-4000:], crowding),
            ("Just chosen", "chosen", "chosen", np.arange(0 if is_over else len(self._frame["chosen.cycle"])), 1),
        )
        for title, colour, name, which, strength in groups:
            if len(which):
                self._shapes(name, which, edgecolors=[to_rgba(COLOURS[colour], opacity * strength)])
                self.swatches[title] = Patch(fill=False, edgecolor=COLOURS[colour], linewidth=1.5)

    def _shapes(self, name: str, which: Ints, **style: Any) -> None:
        arrays = self._arrays if name == "factors" else self._frame
        starts, nodes, is_cycle = (arrays[f"{name}.{part}"] for part in ("starts", "nodes", "cycle"))
        rings = [outline(self._points[nodes[starts[index] : starts[index + 1]]], is_cycle[index]) for index in which]
        if len(self._points) < 20:
            rings = [0.72 * ring + 0.28 * ring.mean(axis=0) for ring in rings]
        plain: dict[str, Any] = {"facecolors": "none", "edgecolors": "none", "linewidths": 0.8, "zorder": 2}
        self._axes.add_collection(PolyCollection(rings, **plain | style))


def _bar(ramp: list[str], norm: Normalize, size: int = 256) -> ScalarMappable:
    colours = convert_colors_to_same_type(list(ramp), "tuple")[0]
    return ScalarMappable(norm, LinearSegmentedColormap.from_list("", colours, size))

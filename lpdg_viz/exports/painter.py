"""Paints a draw list with matplotlib."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize, SymLogNorm
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from lpdg_viz.figures.shapes import PANEL_WIDTH, Bar, Discs, Image, Lines, Polygons, Shape, Swatch, Texts

_THINNEST = 0.45  # points for each pixel of a shape's width; a small panel's lines must still print


def paint(axes: Axes, shapes: list[Shape], size: tuple[float, float], width: float) -> None:
    """Paint the shapes of a scene of this `size`, on axes that are `width` points across."""
    pen = max(width / PANEL_WIDTH, _THINNEST)
    for order, shape in enumerate(shapes):
        match shape:
            case Image(pixels, is_smooth):
                blending = "antialiased" if is_smooth else "none"
                axes.imshow(pixels, extent=(0, size[0], size[1], 0), interpolation=blending, zorder=order)
            case Lines(paths, colours, thickness, is_dashed, is_cased):
                lines = LineCollection(paths, joinstyle="round", capstyle="round", zorder=order)
                if is_cased:
                    casing = LineCollection(paths, joinstyle="round", capstyle="round", zorder=order)
                    casing.set(color="black", alpha=0.65 * colours[:, 3].max(), linewidth=pen * (thickness + 1.6))
                    axes.add_collection(casing, autolim=False)
                lines.set(color=colours, linewidth=pen * thickness, linestyle=(0, (1.5, 2.2)) if is_dashed else "-")
                axes.add_collection(lines, autolim=False)
            case Polygons(rings, colours):
                axes.add_collection(PolyCollection(rings, facecolors=colours, zorder=order), autolim=False)
            case Discs(points, colours, radius, thickness):
                inks = {"facecolors": "none", "edgecolors": colours} if thickness else {"c": colours}
                area = (2 * radius * width / PANEL_WIDTH) ** 2
                axes.scatter(*points.T, s=area, linewidths=pen * thickness, zorder=order, **inks)  # type: ignore[misc]
            case Texts(points, texts, height):
                look: dict[str, Any] = {"color": "white", "weight": "bold", "size": pen * height, "clip_on": True}
                look |= {"path_effects": [withStroke(linewidth=pen * height / 4, foreground="black")], "zorder": order}
                for (x, y), text in zip(points, texts, strict=True):
                    axes.text(x, y, text, ha="center", va="center_baseline", **look).set_in_layout(False)


def colour_scale(bar: Bar) -> ScalarMappable:
    """Return what matplotlib needs to draw a colour bar."""
    norms = {
        "log": lambda: LogNorm(bar.low, bar.high),
        "signed": lambda: SymLogNorm(bar.low, 0.01, -bar.high, bar.high),
    }
    return ScalarMappable(norms.get(bar.axis, lambda: Normalize(bar.low, bar.high))(), ListedColormap(bar.colours))


def legend_handle(swatch: Swatch) -> Patch:
    """Return a sample that looks like the mark, whose dark casing also lets white show on the page."""
    colour: Any = swatch.colour
    if swatch.style == "filled":
        return Patch(facecolor=colour, edgecolor="0.4", linewidth=0.5)
    casing = [withStroke(linewidth=2.4, foreground="0.25", dashes={"dash_offset": 0, "dash_list": None})]
    dashes: Any = (0, (1.5, 1.5)) if swatch.style == "dashed" else "-"
    return Patch(fill=False, edgecolor=colour, linewidth=1.2, linestyle=dashes, path_effects=casing)

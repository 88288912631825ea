"""Paints draw lists with Plotly, for notebooks."""

import base64
import html
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL.Image
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from lpdg_viz.arrays import Floats
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.shapes import PANEL_WIDTH, Bar, Discs, DrawList, Image, Lines, Polygons, Shape, Swatch, Texts
from lpdg_viz.figures.style import COLOURS

_MOST_READINGS = 700  # along a side of a picture
_BAR_SPACING = 60  # pixels


def paint(figure: go.Figure, panels: dict[str, DrawList], drawing: Drawing) -> go.Figure:
    """Fill a figure with panels, by their titles, that zoom together."""
    make_subplots(1, len(panels), horizontal_spacing=0.02, subplot_titles=[*map(html.escape, panels)], figure=figure)
    (width, height), shown = drawing.size, set()
    for column, panel in enumerate(panels.values(), 1):
        traces = [*(trace for shape in panel.shapes for trace in traces_of(shape, drawing)), *_tooltips(panel, drawing)]
        for name, key in panel.keys.items():
            traces += [] if name in shown else [_key(html.escape(name), key, column, len(panels), traces)]
            shown.add(name)
        figure.add_traces(traces, 1, column)
    figure.update_xaxes(visible=False, range=[0, width], constrain="domain", matches="x")
    figure.update_yaxes(visible=False, range=[height, 0], constrain="domain", constraintoward="top", matches="y")
    bars = max(sum(isinstance(key, Bar) for key in panel.keys.values()) for panel in panels.values())
    return figure.update_layout(
        height=130 + _BAR_SPACING * bars + round(PANEL_WIDTH * min(height / width, 1.2)),
        yaxis={"scaleanchor": "x", "matches": None},
        xaxis_matches=None,
        plot_bgcolor=COLOURS["backdrop"],
        legend={"itemclick": False, "itemdoubleclick": False, "bgcolor": COLOURS["link"], "font_color": "white"},
        margin={"l": 20, "r": 20, "t": 90, "b": 20},
    )


def _css(colour: Any) -> str:
    return "rgba({:.0f},{:.0f},{:.0f},{:.3g})".format(*np.multiply(colour, [255, 255, 255, 1]))


def _by_colour(paths: list[Floats], colours: Floats) -> Iterator[tuple[str, Floats]]:
    """A trace has one colour, so paths of nearly the same are joined, with NaN between them."""
    groups: dict[str, list[Any]] = {}
    for path, colour in zip(paths, np.broadcast_to(colours, (len(paths), 4)), strict=True):
        groups.setdefault(_css(np.rint(colour * 51) / 51), []).extend([path, [np.nan] * 2])
    return ((colour, np.vstack(parts).T) for colour, parts in groups.items())


def traces_of(shape: Shape, drawing: Drawing) -> Iterator[Any]:
    """Yield the traces that paint one shape."""
    silent = {"hoverinfo": "skip", "showlegend": False}
    match shape:
        case Image(pixels, is_smooth):
            PIL.Image.fromarray(np.rint(255 * pixels).astype(np.uint8)).save(stream := io.BytesIO(), "png")
            source = f"data:image/png;base64,{base64.b64encode(stream.getvalue()).decode()}"
            yield go.Image(source=source, zsmooth=is_smooth and "fast", hoverinfo="skip", **_cells(pixels, drawing))
        case Lines(paths, colours, width, is_dashed, is_cased):
            for colour, (x, y) in _by_colour(paths, colours):
                casing = [{"color": _css([0, 0, 0, 0.65 * colours[:, 3].max()]), "width": width + 1.6}] * is_cased
                for line in [*casing, {"color": colour, "width": width, "dash": "dot" if is_dashed else "solid"}]:
                    yield go.Scatter(x=x, y=y, mode="lines", line=line, **silent)
        case Polygons(rings, colours):
            for colour, (x, y) in _by_colour(rings, colours):
                yield go.Scatter(x=x, y=y, mode="none", fill="toself", fillcolor=colour, **silent)
        case Discs(points, colours, radius, width):
            inks = [*map(_css, np.broadcast_to(colours, (len(points), 4)))]
            marker = {"color": inks, "size": 2 * radius, "symbol": "circle-open" if width else "circle", "opacity": 1}
            yield go.Scatter(
                x=points[:, 0], y=points[:, 1], mode="markers", marker=marker, marker_line_width=width, **silent
            )
        case Texts(points, texts, size):
            font = {"color": "white", "size": size, "weight": "bold", "shadow": "0 0 2px black, 0 0 2px black"}
            yield go.Scatter(x=points[:, 0], y=points[:, 1], mode="text", text=texts, textfont=font, **silent)


def _cells(pixels: np.ndarray, drawing: Drawing) -> dict[str, float]:
    dx, dy = np.divide(drawing.size, pixels.shape[1::-1])
    return {"x0": dx / 2, "dx": dx, "y0": dy / 2, "dy": dy}


def _tooltips(panel: DrawList, drawing: Drawing) -> Iterator[Any]:
    """Yield an invisible trace that holds each node's values."""
    if panel.readings:
        values = np.stack([*panel.readings.values()], axis=-1).astype(np.float32)
        rows = (
            f"{html.escape(name).replace('%', '&#37;')}: %{{customdata[{place}]:.3~g}}"
            for place, name in enumerate(panel.readings)
        )
        hover = {"hovertemplate": f"{'<br>'.join(rows)}<extra></extra>", "opacity": 0, "showlegend": False}
        if drawing.cells is None:
            yield go.Scatter(x=drawing.points[:, 0], y=drawing.points[:, 1], mode="markers", customdata=values, **hover)
        else:
            stride = -(-max(drawing.cells.shape) // _MOST_READINGS) if drawing.layout == "segments" else 1
            values = drawing.spread(values, np.nan)[::stride, ::stride]
            yield go.Heatmap(z=values[..., 0], customdata=values, showscale=False, **hover, **_cells(values, drawing))


def _key(name: str, key: Bar | Swatch, column: int, columns: int, earlier: list[Any]) -> go.Scatter:
    """Return a trace with no points, which brings up a colour bar under its panel, or an entry in the legend."""
    if isinstance(key, Swatch):
        line = {"color": _css(key.colour), "dash": "dot" if key.style == "dashed" else "solid"}
        mode = "markers" if key.style == "filled" else "lines"
        return go.Scatter(x=[None], y=[None], name=name, mode=mode, line=line, marker_symbol="square", showlegend=True)
    colours = key.colours[np.linspace(0, len(key.colours) - 1, min(len(key.colours), 64)).round().astype(int)]
    stops = [((place + side) / len(colours), _css(colour)) for place, colour in enumerate(colours) for side in (0, 1)]
    bar: dict[str, Any] = {"title_text": name, "orientation": "h", "thickness": 12, "len": 0.9 / columns}
    below = sum(trace.type == "scatter" and bool(trace.marker.showscale) for trace in earlier)
    bar |= {"x": (column - 0.5) / columns, "y": 0, "yanchor": "top", "ypad": 8 + _BAR_SPACING * below}
    low, high = (key.low, key.high) if key.axis in ("linear", "whole") else (0, 2)
    if key.axis in ("log", "signed"):
        ticks = np.geomspace(key.low, key.high, 3) if key.axis == "log" else (-key.high, 0, key.high)
        bar |= {"tickvals": [0, 1, 2], "ticktext": [f"{tick:.3g}" for tick in ticks]}
    elif key.axis == "whole" and len(key.colours) < 8:
        bar |= {"dtick": 1}
    marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": stops, "showscale": True, "colorbar": bar}
    return go.Scatter(x=[None], y=[None], name=name, mode="markers", marker=marker, showlegend=False)

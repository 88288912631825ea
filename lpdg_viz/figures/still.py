"""A Plotly figure that stays visible when its notebook is exported.

Plotly gives a notebook only its own format, which an export to HTML leaves out. Its remedies are 5 MB of script, a
network, or a browser on the kernel's machine. So matplotlib draws the same heatmaps, lines and markers as a PNG.
"""

import base64
import contextlib
import html
import io
import textwrap
import warnings
from typing import Any

import numpy as np
import plotly.graph_objects as go
import plotly.io
from PIL import Image, ImageColor

_PLOTLY_FORMAT = "application/vnd.plotly.v1+json"
_POINTS_PER_PIXEL = 0.75


class Figure(go.Figure):
    """A `plotly.graph_objects.Figure` whose output in a notebook also holds a still picture of it."""

    def show(self, *args: Any, **kwargs: Any) -> None:
        """Show the figure as Plotly does. In a notebook, and given no arguments, add the still picture."""
        if args or kwargs or plotly.io.renderers.default not in ("plotly_mimetype", "jupyterlab", "vscode", "nteract"):
            return super().show(*args, **kwargs)
        from IPython.display import display

        display(self._repr_mimebundle_(), raw=True)

    def _ipython_display_(self) -> None:
        if plotly.io.renderers.render_on_display and plotly.io.renderers.default:
            return self.show()
        super()._ipython_display_()

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        formats = super()._repr_mimebundle_(*args, **kwargs)
        if list(formats) == [_PLOTLY_FORMAT]:
            # Given as "image/png", it would be shown in JupyterLab too, until the pointer entered the figure.
            # A figure that was restyled past what `as_png` can draw must still be shown.
            with contextlib.suppress(ValueError, TypeError, IndexError, OSError):
                formats["text/html"] = image_element(as_png(self), html.unescape(self.layout.title.text or ""))
        return formats


def image_element(png: bytes, description: str, css_class: str = "") -> str:
    """HTML that shows a PNG, with no other file."""
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    style = "width: 100%; max-width: 900px"
    return f'<img class="{css_class}" alt="{html.escape(description)}" style="{style}" src="{source}">'


def as_png(figure: go.Figure) -> bytes:
    """Draw the two panels of a figure from `plot`. Other kinds of trace, added since, are left out."""
    from matplotlib.figure import Figure as Canvas  # slow to import

    layout, canvas = figure.layout, Canvas(figsize=(10, 4.6), layout="compressed")
    canvas.suptitle(textwrap.fill(html.unescape(layout.title.text or ""), 110), parse_math=False)
    panels = dict(zip(("x", "x2"), canvas.subplots(1, 2), strict=True))
    for image in layout.images[:1]:
        pixels = Image.open(io.BytesIO(base64.b64decode(image.source.partition(",")[2])))
        panels["x"].imshow(pixels, extent=(0, image.sizex, image.sizey, 0), zorder=-1)
    bars: dict[tuple[Any, str], tuple[Any, Any]] = {}
    for order, trace in enumerate(figure.data):
        if trace.type in ("heatmap", "scatter") and (axes := panels.get(trace.xaxis or "x")):
            coloured = trace if trace.type == "heatmap" else trace.marker
            scale = layout[coloured.coloraxis] if coloured.coloraxis else coloured
            draw = _draw_heatmap if trace.type == "heatmap" else _draw_scatter
            drawn = draw(axes, trace, scale, {"alpha": trace.opacity, "zorder": order})
            if scale.colorscale and scale.showscale is not False:
                bars[axes, coloured.coloraxis or str(order)] = drawn, scale.colorbar
    for (axes, _), (drawn, wanted) in bars.items():
        bar = canvas.colorbar(drawn, ax=axes)
        bar.set_label(html.unescape(wanted.title.text or ""), parse_math=False)
        if wanted.ticktext:
            bar.set_ticks(wanted.tickvals, labels=[*map(html.unescape, wanted.ticktext)], parse_math=False)
    for axes, title in zip(panels.values(), layout.annotations, strict=False):
        axes.set_title(html.unescape(title.text or ""), parse_math=False, fontsize="medium")
    for axes in panels.values():
        axes.set(xlim=layout.xaxis.range, ylim=layout.yaxis.range, xticks=[], yticks=[], aspect="equal")
        axes.set_facecolor(_colour(layout.plot_bgcolor))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the figure itself uses the browser's fonts
        canvas.savefig(stream := io.BytesIO(), format="png", dpi=110)
    return stream.getvalue()


def _draw_heatmap(axes: Any, trace: go.Heatmap, scale: Any, style: dict[str, Any]) -> Any:
    values, dx, dy = np.asarray(trace.z, float), trace.dx or 1, trace.dy or 1
    left, top = (trace.x0 or 0) - dx / 2, (trace.y0 or 0) - dy / 2
    extent = left, left + dx * values.shape[1], top + dy * values.shape[0], top
    return axes.imshow(values, extent=extent, interpolation="nearest", **_colouring(scale), **style)


def _draw_scatter(axes: Any, trace: go.Scatter, scale: Any, style: dict[str, Any]) -> Any:
    x, y, marker, line = np.asarray(trace.x, float), np.asarray(trace.y, float), trace.marker, trace.line
    if trace.mode == "lines":
        width, dashes = _POINTS_PER_PIXEL * (line.width or 2), ":" if line.dash else "-"
        return axes.plot(x, y, color=_colour(line.color), linewidth=width, linestyle=dashes, **style)
    areas = (_POINTS_PER_PIXEL * np.asarray(6 if marker.size is None else marker.size)) ** 2
    colours = {"c": marker.color, **_colouring(scale)} if scale.colorscale else {"color": _colour(marker.color)}
    return axes.scatter(x, y, areas, linewidths=0, **colours, **style)


def _colouring(scale: Any) -> dict[str, Any]:
    """Convert a Plotly colour scale and its range to matplotlib's arguments."""
    from matplotlib.colors import LinearSegmentedColormap

    stops = [(place, _colour(colour)) for place, colour in scale.colorscale or ((0, "black"), (1, "white"))]
    low, high = (scale.zmin, scale.zmax) if "zmin" in scale else (scale.cmin, scale.cmax)
    return {"cmap": LinearSegmentedColormap.from_list("", stops), "vmin": low, "vmax": high}


def _colour(css: str | None) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(css or "grey"))

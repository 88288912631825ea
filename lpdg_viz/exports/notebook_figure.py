"""A Plotly figure that stays visible when its notebook is exported.

Plotly gives a notebook only its own format, which an export to HTML leaves out. Its remedies are 5 MB of script, a
network, or a browser on the kernel's machine. So matplotlib paints the same draw lists as a PNG.
"""

import base64
import html
from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import plotly.io

_PLOTLY_FORMAT = "application/vnd.plotly.v1+json"


class Figure(go.Figure):
    """A `plotly.graph_objects.Figure` whose output in a notebook also holds a still picture of it."""

    _still: Callable[[], bytes] | None = None

    def with_still(self, draw: Callable[[], bytes]) -> "Figure":
        """Return this figure, whose still picture is now the PNG that `draw` makes."""
        self._still = draw
        return self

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
        # Given as "image/png", it would be shown in JupyterLab too, until the pointer entered the figure.
        if list(formats) == [_PLOTLY_FORMAT] and self._still:
            formats["text/html"] = image_element(self._still(), html.unescape(self.layout.title.text or ""))
        return formats


def image_element(png: bytes, description: str, css_class: str = "") -> str:
    """HTML that shows a PNG, with no other file."""
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    style = "width: 100%; max-width: 900px"
    return f'<img class="{css_class}" alt="{html.escape(description)}" style="{style}" src="{source}">'

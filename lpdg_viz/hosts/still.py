"""A still picture of a live viewer, which stands in for it where there is no kernel: in an export, or on GitHub.

The picture is an output of its own. As an alternative within the widget's output, it would be dropped from the HTML
of `jupyter nbconvert --execute`, which prefers the widget and then cannot run it.
"""

import base64
import secrets
from collections.abc import Callable
from typing import Any

from IPython import get_ipython
from IPython.display import display, update_display

from lpdg_viz.errors import InputError
from lpdg_viz.exports.notebook_figure import image_element


class StillPicture:
    """A notebook output that keeps a picture of the viewer up to date.

    `draw` returns a PNG and its description. It is called again after any cell that changed the value of `subject()`.
    """

    def __init__(self, subject: Callable[[], object], draw: Callable[[], tuple[bytes, str]]) -> None:
        self.name = f"lpdg-still-{secrets.token_hex(8)}"  # both its CSS class and its name as an output
        self._subject, self._draw = subject, draw
        self._drawn: object = None
        self._shell: Any = None

    def show(self) -> None:
        """Add the picture to the outputs of the running cell."""
        display(self._output(), raw=True, display_id=self.name)
        if self._shell is None and (shell := get_ipython()):
            self._shell = shell
            shell.events.register("post_run_cell", self._renew)

    def close(self) -> None:
        if self._shell:
            self._shell.events.unregister("post_run_cell", self._renew)
            self._shell = None
            update_display({"text/plain": ""}, raw=True, display_id=self.name)

    def _renew(self, _result: object) -> None:
        if self._subject() not in (None, self._drawn):
            update_display(self._output(), raw=True, display_id=self.name)

    def _output(self) -> dict[str, Any]:
        self._drawn = self._subject()
        try:
            png, description = self._draw()
        except InputError:  # a score of the user's failed on the way to this step, which the viewer itself reports
            return {"text/plain": ""}
        return {"text/html": image_element(png, description, self.name), "image/png": base64.b64encode(png).decode()}

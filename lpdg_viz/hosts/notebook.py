"""The explorer as a notebook's widget. viewer/src/notebook.js is the other end.

Colab delivers nothing that a background thread sends, and no kernel takes messages while a cell runs. So there is
no thread: the viewer asks, and each answer holds one slice of work and says when to ask again.
"""

import time
from collections.abc import Mapping
from typing import Any

import anywidget
import traitlets

from lpdg_viz.errors import InputError
from lpdg_viz.solver.frame import Frame
from lpdg_viz.solver.options import Options
from lpdg_viz.viewer import BUNDLE
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.page import news_of

_MOST_VIEWS = 8  # a view that is closed says nothing, so the oldest are forgotten
# Each question makes a notebook redraw its kernel's status, so in play one is answered with this much of the run.
_BURST_SECONDS = 0.4


class Viewer(anywidget.AnyWidget):
    """The live explorer. `step` and `options` can be set; `frame` and `selection` tell what is on show."""

    _esm = BUNDLE
    height = traitlets.Int(min=360).tag(sync=True)

    def __init__(self, page: Explorer, height: int) -> None:
        super().__init__(height=height)
        self._page = page
        self._sent: dict[str, Mapping[str, bytes]] = {}  # by view: one widget may be shown in several places
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return f"Viewer({self._page.playback.problem.title!r}, step={self.step})"

    @property
    def step(self) -> int:
        """The step on show. One past the latest is solved for, as far as the run goes."""
        return self._page.playback.position

    @step.setter
    def step(self, step: int) -> None:
        if not (hasattr(step, "__index__") and step >= 0):
            raise InputError(f"the step must be a whole number from 0 on, not {step!r}")
        self._page.close()  # or this would wait for a search to end
        self._page.playback.go_to(int(step))
        self._page.settle()
        self.send({})
        if self._page.notice:
            raise InputError(self._page.notice)

    @property
    def options(self) -> Options:
        """Those in force at the step on show. New ones act from there on."""
        return self._page.playback.options

    @options.setter
    def options(self, options: Options) -> None:
        if not isinstance(options, Options):
            raise InputError(f"the options must be an Options, not {options!r}")
        self._page.retune("the change of options", options)
        self.send({})

    @property
    def frame(self) -> Frame:
        """The exact frame of the step on show."""
        run = self._page.playback.ready(self._page.run_budget)
        if not run.can_reach(self.step):
            raise InputError("this step of the saved run cannot be retraced, so it has no exact frame")
        run.seek(self.step)
        return run.solver.frame()

    @property
    def selection(self) -> tuple[int, ...]:
        """The nodes of the pixel, edge or cluster in the inspector."""
        return tuple(self._page.selection.nodes) if self._page.selection else ()

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        page, view = self._page, str(message["view"])
        for request in message["requests"]:
            page.command(request)
        deadline, is_stir, has_more = time.monotonic() + _BURST_SECONDS, bool(message["requests"]), True
        while has_more:
            if (due := page.due()) is not None and due <= time.monotonic():
                page.take_turn()
            page.announce()
            news = news_of(page.blocks, self._sent.pop(view, {}))
            self._sent = dict([*self._sent.items(), (view, page.blocks)][-_MOST_VIEWS:])
            wait = None if (due := page.due()) is None else max(due - time.monotonic(), 0)
            has_more = page.playback.mode == "play" and wait is not None and time.monotonic() + wait < deadline
            answer = {"view": view, "names": list(news), "wait": wait and 1000 * wait, "hasMore": has_more}
            self.send(answer | {"isStir": is_stir and not has_more}, [*news.values()])
            time.sleep(wait if wait and has_more else 0)

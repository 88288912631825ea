"""The explorer as a notebook widget. Its browser side is viewer/src/notebook.js.

Colab delivers nothing that a background thread sends, so this module starts no thread. Instead the browser polls. Each
answer does one slice of work and says when to poll again.

Most kernels deliver those polls only between cells. ipykernel 7 does so on a second thread, while a cell runs. Every
use of the page therefore holds the viewer's lock.
"""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from lpdg_viz.errors import InputError
from lpdg_viz.exports import EXPORTS
from lpdg_viz.exports.stored_frames import stored_frame
from lpdg_viz.figures.view import View
from lpdg_viz.hosts.still import StillPicture
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Frame
from lpdg_viz.solver.options import Options
from lpdg_viz.viewer import BUNDLE
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.page import unsent_blocks

_MOST_VIEWS = 8  # the browser does not report a closed view, so the oldest are forgotten
# Each poll makes a notebook redraw its kernel's status, so during play one poll is answered with frames for this long.
_BURST_SECONDS = 0.4


class Viewer(anywidget.AnyWidget):
    """The live explorer. `step` and `options` can be set; `frame`, `problem` and `selection` tell what is on show."""

    _esm = BUNDLE
    height = traitlets.Int(min=360).tag(sync=True)
    still_class = traitlets.Unicode().tag(sync=True)  # the CSS class of the still picture, which a live viewer hides

    def __init__(self, page: Explorer, height: int) -> None:
        self._page, self._lock = page, threading.RLock()
        self._sent: dict[str, Mapping[str, bytes]] = {}  # by view: one widget may be shown in several places
        self._still = StillPicture(self._subject, self._draw)
        super().__init__(height=height, still_class=self._still.name)
        self.on_msg(self._answer)

    def __repr__(self) -> str:
        return f"Viewer({self._page.playback.problem.title!r}, step={self.step})"

    @property
    def step(self) -> int:
        """The step on show. Setting it past the latest step solves that far, or until the run ends."""
        with self._lock:
            return self._page.playback.position

    @step.setter
    def step(self, step: int) -> None:
        if not (hasattr(step, "__index__") and step >= 0):
            raise InputError(f"the step must be a whole number from 0 on, not {step!r}")
        with self._changing() as page:
            page.close()  # or this would wait for a search to end
            page.playback.go_to(int(step))
            page.settle()
            if page.notice:
                raise InputError(page.notice)

    @property
    def options(self) -> Options:
        """The options in force at the step on show. Setting them changes the run from that step on."""
        with self._lock:
            return self._page.playback.options

    @options.setter
    def options(self, options: Options) -> None:
        if not isinstance(options, Options):
            raise InputError(f"the options must be an Options, not {options!r}")
        with self._changing() as page:
            page.retune("the change of options", options)

    @property
    def frame(self) -> Frame:
        """The exact frame of the step on show. If a saved run cannot be replayed to it, the frame in the file."""
        with self._lock, self._surviving_lack_of_memory():
            run = self._page.playback.ready(self._page.run_budget)
            run.seek(self.step)
            return run.solver.frame() if run.can_reach(self.step) else stored_frame(run, self.step)

    @property
    def problem(self) -> Problem:
        """The problem of the step on show, with the pins, costs and parameters that were set in the viewer."""
        with self._lock:
            return self._page.playback.shown_problem

    @property
    def selection(self) -> tuple[int, ...]:
        """The nodes of the pixel, edge or cluster in the inspector."""
        with self._lock:
            return tuple(self._page.selection.nodes) if self._page.selection else ()

    def close(self) -> None:
        """Take the viewer off the screen, and end any search that it started."""
        with self._lock:
            self._page.close()
        self._still.close()
        super().close()

    def _ipython_display_(self) -> None:
        data, metadata = self._repr_mimebundle_()
        # The step is left out of the text, which a saved notebook keeps whatever the viewer goes on to show.
        display(data | {"text/plain": f"Viewer({self._page.playback.problem.title!r})"}, metadata=metadata, raw=True)
        self._still.show()

    @contextmanager
    def _changing(self) -> Iterator[Explorer]:
        """Change the page from a cell. Like a click, that clears the last error. The browser is told afterwards."""
        with self._lock:
            self._page.notice = ""
            try:
                with self._surviving_lack_of_memory():
                    yield self._page
            finally:
                self.send({})

    @contextmanager
    def _surviving_lack_of_memory(self) -> Iterator[None]:
        """A rewind frees the solver before it makes the next, so the page must recover if that fails."""
        try:
            yield
        except MemoryError as error:
            self._page.give_up(error)
            raise

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        view, requests = str(message["view"]), message["requests"]
        deadline = time.monotonic() + _BURST_SECONDS
        with self._lock:
            for request in requests:
                self._page.command(request)
        while (wait := self._send_slice(view, deadline, bool(requests))) is not None:
            time.sleep(wait)

    def _send_slice(self, view: str, deadline: float, was_commanded: bool) -> float | None:
        """Do one slice of work and send its result. If this answer has more to come, return the seconds until then."""
        with self._lock:
            page = self._page
            if (due := page.due()) is not None and due <= time.monotonic():
                page.take_turn()
            page.announce()
            unsent = unsent_blocks(page.blocks, self._sent.pop(view, {}))
            self._sent = dict([*self._sent.items(), (view, page.blocks)][-_MOST_VIEWS:])
            wait = None if (due := page.due()) is None else max(due - time.monotonic(), 0)
            has_more = page.playback.mode == "play" and wait is not None and time.monotonic() + wait < deadline
            answer = {"view": view, "names": list(unsent), "wait": wait and 1000 * wait, "hasMore": has_more}
            self.send(answer | {"isStir": was_commanded and not has_more}, [*unsent.values()])
            return wait if has_more else None

    def _subject(self) -> object:
        """Return all that the still picture depends on, or None while the run is playing."""
        with self._lock:
            playback = self._page.playback
            if playback.mode != "paused":
                return None
            return playback, playback.position, playback.head, dict(playback.record.events), self._page.view or View()

    def _draw(self) -> tuple[bytes, str]:
        """Return the still picture as a PNG, and its description."""
        with self._lock:
            request = self._page.export_request()
        description = f"{request.problem.title} at step {request.shown_step:,}"
        # A certified step has no gaps left, so the figure shows the first ones too, as the screen does.
        if request.view.layers is None and request.is_certified:
            request = replace(request, step=None)
        return EXPORTS["figure.png"].make(request), description

"""The base class of the Explore, Compare and Lesson pages, and all that a host needs to know about them.

A host passes the viewer's requests to `command`, and calls `take_turn` whenever `due` says that there is work. It then
calls `announce`, and sends the viewer whichever of the page's `blocks` have changed. A block is a named message made by
`history.packing.pack`, such as "scene", "frame" or "state".
"""

import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.formats.files import File
from lpdg_viz.history.packing import pack
from lpdg_viz.history.run import DEFAULT_BUDGET

Request = Mapping[str, Any]
_LOGGER = logging.getLogger(__name__)


def unsent_blocks(blocks: Mapping[str, bytes], sent: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the blocks that differ from those already `sent`. A new scene clears the viewer, so then return all."""
    is_cleared = sent.get("scene") is not blocks.get("scene")
    return {name: block for name, block in blocks.items() if is_cleared or sent.get(name) is not block}


def sentence_for(error: BaseException) -> str:
    """Return a sentence for the viewer on what went wrong. A fault of the program's own is logged too."""
    if isinstance(error, InputError):
        return as_sentence(str(error))
    if isinstance(error, MemoryError):
        return "This machine has too little memory for the problem; reduce its size."
    _LOGGER.error("a request or a step failed", exc_info=error)
    return f"That failed: {error!r}"


class Page:
    """One page of one visitor. Use it from one thread at a time.

    It starts no thread, so a notebook or a test can drive it as well as a server.
    """

    def __init__(self) -> None:
        self.blocks: Mapping[str, bytes] = {}  # the latest of each name, in the order in which a viewer needs them
        self.notice = ""
        self.budget = DEFAULT_BUDGET  # bytes of history
        self.is_interrupted: Callable[[], bool] = lambda: False  # whether `work` should return as soon as it can
        self.waited = 0.0  # seconds spent waiting for a core before this turn
        self._described: dict[str, Any] = {}

    @property
    def lead(self) -> int:
        """How many frames may go to a viewer before it asks for them."""
        return 0

    def command(self, request: Request, file: File | None = None) -> None:
        """Act on a viewer's request. If that fails, `notice` says why and all else is as it was."""
        try:
            self.handle(request, file)
        except MemoryError as error:  # a rewind may have freed the run's solver and failed to make the next
            self.give_up(error)
        except Exception as error:
            self.notice = sentence_for(error)

    def take_turn(self) -> None:
        """Do a slice of work. A fault in one run must not end the page."""
        try:
            self.work()
        except Exception as error:
            self.give_up(error)

    def give_up(self, error: BaseException) -> None:
        """Stop the work under way, and say why."""
        self.notice = sentence_for(error)
        self.halt()

    def settle(self) -> None:
        """Work until nothing is left to do."""
        while (due := self.due()) is not None:
            time.sleep(max(due - time.monotonic(), 0))
            self.take_turn()
        self.announce()

    def handle(self, request: Request, file: File | None) -> None:
        """Carry out one request, or raise `InputError`. Subclasses pass on the requests that they do not know."""
        raise InputError("the viewer sent a request that this server does not know; reload the page")

    def due(self) -> float | None:
        """Return the `time.monotonic` at which there is next work to do, or None if there is none."""
        raise NotImplementedError

    def work(self) -> None:
        raise NotImplementedError

    def halt(self) -> None:
        """Give up the work that failed."""
        raise NotImplementedError

    def close(self) -> None:
        """End any work that goes on outside the page's turns."""

    def fit_budget(self) -> None:
        """Drop history until the page's memory is within `budget`."""
        raise NotImplementedError

    def announce(self) -> None:
        """Bring `blocks` up to date."""
        raise NotImplementedError

    def publish(self, **blocks: bytes) -> None:
        self.blocks = {**self.blocks, **blocks}

    def describe(self, name: str, header: dict[str, Any]) -> None:
        """Publish `header` as a block with no arrays, unless it is unchanged."""
        if name not in self.blocks or header != self._described[name]:
            self._described[name] = header
            self.publish(**{name: pack(header, {})})

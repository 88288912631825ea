"""Work that a page does a slice at a time, with its progress on show."""

import time
from collections.abc import Callable, Generator
from typing import Any

from lpdg_viz.workspace.messages import Progress
from lpdg_viz.workspace.playback import SLICE_SECONDS


class Job:
    """Runs a generator that yields the part that is done and what it is doing, and then passes on what it returns."""

    def __init__(self, work: Generator[tuple[float, str], None, Any], then: Callable[[Any], None]) -> None:
        self._work, self._then = work, then
        self.progress: Progress = {"done": 0, "text": "Setting up the solver"}

    def advance(self, is_interrupted: Callable[[], bool]) -> bool:
        """Work for a slice of time, and return whether any work is left."""
        deadline = time.monotonic() + SLICE_SECONDS
        try:
            while time.monotonic() < deadline and not is_interrupted():
                done, text = next(self._work)
                self.progress = {"done": done, "text": text}
        except StopIteration as end:
            self._then(end.value)
            return False
        return True

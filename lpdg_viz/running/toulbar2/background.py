"""A search by toulbar2 that goes on in the background, while its owner does other work."""

import math
import threading
import time
from concurrent.futures import Future, wait

from lpdg_viz.arrays import Ints
from lpdg_viz.model import MRF
from lpdg_viz.running.toulbar2.finding import Finding, search


class Search:
    """One search of at most `seconds`. The semaphore `places`, if given, limits how many searches run at once."""

    def __init__(self, mrf: MRF, seconds: float = math.inf, places: threading.Semaphore | None = None) -> None:
        self._mrf, self._seconds, self._places = mrf, seconds, places or threading.Semaphore()
        self._cancelled = threading.Event()
        self._answer: Future[Finding | None] = Future()
        self.is_started = False
        self.began_at: float | None = None  # by `time.monotonic`, once it has acquired the semaphore
        self.energy = math.inf  # the best so far

    @property
    def is_over(self) -> bool:
        return self._answer.done()

    def start(self, labelling: Ints) -> None:
        """Look for a better labelling than this one, or a proof that there is none."""
        threading.Thread(target=self._run, args=(labelling,), name="lpdg-search", daemon=True).start()
        self.is_started = True

    def poll(self, seconds: float | None = 0) -> Finding | None:
        """Return the finding, if it comes within this time. A search that was cancelled while it waited has none."""
        return self._answer.result() if wait([self._answer], seconds).done else None

    def cancel(self) -> None:
        """Ask the search to end. Its finding follows shortly."""
        self._cancelled.set()
        if not (self.is_started or self.is_over):
            self._answer.set_result(None)

    def _run(self, labelling: Ints) -> None:
        while not self._places.acquire(timeout=0.1):
            if self._cancelled.is_set():
                return self._answer.set_result(None)
        try:
            self.began_at = time.monotonic()
            self._answer.set_result(search(self._mrf, labelling, self._seconds, self._watch))
        except BaseException as error:
            self._answer.set_exception(error)
        finally:
            self._places.release()

    def _watch(self, energy: float) -> bool:
        self.energy = energy
        return self._cancelled.is_set()

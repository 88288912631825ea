"""The app's visitors. Each browser tab is one visitor, whose workspace can be reached only with its secret token."""

import gc
import secrets
import threading
import time
from dataclasses import dataclass, field

from lpdg_viz.heaps import trim_heaps
from lpdg_viz.hosts.streamlit.memory import is_memory_short
from lpdg_viz.workspace.undo import Snapshot
from lpdg_viz.workspace.workspace import Workspace

GRACE_SECONDS = 30.0  # before a disconnected tab counts as absent, so that a reload never costs its place
MOST_VISITORS = 40
SHARED_BUDGET = 2**30  # bytes of history, for all visitors together


@dataclass(eq=False)
class Visitor:
    load: str  # an ID that the browser makes anew each time it loads the page
    workspace: Workspace
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def is_connected(self) -> bool:
        return any(worker.listeners for worker in self.workspace.workers.values())

    @property
    def is_absent(self) -> bool:
        return not self.is_connected and time.monotonic() - self.last_seen > GRACE_SECONDS


class Visitors:
    """Admits visitors, and shares the history budget among those who are present.

    The server cannot tell a closed tab from one that will come back. So an absent visitor's work is suspended, and
    kept until a newcomer needs the place or memory is short. The visitor who has been absent longest goes first.
    """

    def __init__(self) -> None:
        self.most = MOST_VISITORS
        self.opening: Snapshot | None = None
        self._by_token: dict[str, Visitor] = {}
        self._lock = threading.Lock()
        self._needs_gc = False

    def find(self, token: str) -> Visitor | None:
        return self._by_token.get(token)

    def admit(self, token: str, load: str, is_reload: bool = False) -> Visitor | None:
        """Return the visitor that this tab was before, or a new one, or None if the server is full.

        A duplicated tab inherits the token, but becomes a new visitor, since the original is still connected.
        """
        with self._lock:
            visitor = next((each for each in self._by_token.values() if each.load == load), None)
            if visitor is None and (before := self.find(token)) and (is_reload or not before.is_connected):
                visitor = before
            if visitor is None:
                if len(self._by_token) >= self.most and not self._dismiss_longest_absent():
                    return None
                visitor = Visitor(load, Workspace(self.opening))
                self._by_token[visitor.token] = visitor
            visitor.load, visitor.last_seen = load, time.monotonic()
            self._share_out()
        return visitor

    def tidy(self) -> None:
        """Note who is absent, and dismiss one of them if memory is short. The next call frees that one's memory."""
        if self._needs_gc:
            self._needs_gc = False
            gc.collect()
        trim_heaps()  # dropping frames from a long history also leaves free memory to hand back
        with self._lock:
            for visitor in self._by_token.values():
                if visitor.is_connected:
                    visitor.last_seen = time.monotonic()
            if is_memory_short():
                self._dismiss_longest_absent()
            self._share_out()

    def dismiss_all(self) -> None:
        with self._lock:
            while self._by_token:
                self._by_token.popitem()[1].workspace.close()

    def _dismiss_longest_absent(self) -> bool:
        """Close the workspace of the visitor who has been absent longest. Return False if nobody is absent."""
        absent = [visitor for visitor in self._by_token.values() if visitor.is_absent]
        if absent:
            longest = min(absent, key=lambda visitor: visitor.last_seen)
            self._by_token.pop(longest.token).workspace.close()
            self._needs_gc = True
        return bool(absent)

    def _share_out(self) -> None:
        """Give the cores and the history budget to the visitors who are present."""
        present = [visitor for visitor in self._by_token.values() if not visitor.is_absent]
        for visitor in self._by_token.values():
            visitor.workspace.suspend(visitor not in present)
        for visitor in present:
            visitor.workspace.allow(SHARED_BUDGET // len(present))


VISITORS = Visitors()

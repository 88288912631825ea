"""Who is here. Each browser tab has a secret token, and nothing is reached without it."""

import gc
import secrets
import threading
import time
from dataclasses import dataclass, field

from lpdg_viz.heaps import trim_heaps
from lpdg_viz.workspace.undo import Snapshot
from lpdg_viz.workspace.workspace import Workspace

GRACE_SECONDS = 30.0  # outlasts a reload, and a stumble of the network
MOST_VISITORS = 40
SHARED_BUDGET = 2**30


@dataclass(eq=False)
class Visitor:
    load: str  # names the loading of the page that holds the place
    workspace: Workspace
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def is_connected(self) -> bool:
        return any(worker.listeners for worker in self.workspace.workers.values())


class Visitors:
    """Admits visitors, shares the history budget among them, and frees the memory of those who have left."""

    def __init__(self) -> None:
        self.most = MOST_VISITORS
        self.opening: Snapshot | None = None
        self._by_token: dict[str, Visitor] = {}
        self._lock = threading.Lock()
        self._has_litter = False

    def find(self, token: str) -> Visitor | None:
        return self._by_token.get(token)

    def admit(self, token: str, load: str, is_reload: bool = False) -> Visitor | None:
        """The place that this tab had, or a new one unless the room is full.

        A copy of a tab inherits its token, but not its place: the original is still connected.
        """
        with self._lock:
            visitor = next((each for each in self._by_token.values() if each.load == load), None)
            if visitor is None and (before := self.find(token)) and (is_reload or not before.is_connected):
                visitor = before
            if visitor is None:
                if len(self._by_token) >= self.most:
                    return None
                visitor = Visitor(load, Workspace(self.opening))
                self._by_token[visitor.token] = visitor
                self._share_budget()
            visitor.load, visitor.last_seen = load, time.monotonic()
        return visitor

    def tidy(self) -> None:
        """Dismiss those who have left. Their threads have ended by the next call, which frees their memory."""
        if self._has_litter:
            self._has_litter = False
            gc.collect()
        trim_heaps()  # thinning a long history leaves holes too
        now = time.monotonic()
        with self._lock:
            for token, visitor in list(self._by_token.items()):
                if visitor.is_connected:
                    visitor.last_seen = now
                elif now - visitor.last_seen > GRACE_SECONDS:
                    self._by_token.pop(token).workspace.close()
                    self._has_litter = True
            if self._has_litter:
                self._share_budget()

    def _share_budget(self) -> None:
        for visitor in self._by_token.values():
            visitor.workspace.allow(SHARED_BUDGET // len(self._by_token))


VISITORS = Visitors()

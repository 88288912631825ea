"""Who is here. Each browser tab has a secret token, and nothing is reached without it."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from lpdg_viz.problems.problem import Problem
from lpdg_viz.ui.comparer import Comparer
from lpdg_viz.ui.player import Player
from lpdg_viz.ui.recipe import Recipe
from lpdg_viz.ui.worker import Worker

GRACE_SECONDS = 60.0


@dataclass(eq=False)
class Visitor:
    """One tab's workers, and what it last asked of them."""

    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))
    player: Player = field(default_factory=Player)
    comparer: Comparer = field(default_factory=Comparer)
    compared: tuple[str, Recipe] | None = None
    recipe: Recipe | None = None
    problem: Problem | None = None
    earlier: list[tuple[Recipe, Problem]] = field(default_factory=list)  # for undo, oldest first
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def workers(self) -> dict[str, Worker]:
        return {"explore": self.player, "compare": self.comparer}


class Visitors:
    """Admits visitors, and frees the memory of those whose viewers have been gone for a while."""

    def __init__(self) -> None:
        self._by_token: dict[str, Visitor] = {}
        self._lock = threading.Lock()

    def find(self, token: object) -> Visitor | None:
        visitor = self._by_token.get(token) if isinstance(token, str) else None
        if visitor:
            visitor.last_seen = time.monotonic()
        return visitor

    def admit(self) -> Visitor:
        visitor = Visitor()
        with self._lock:
            self._by_token[visitor.token] = visitor
        return visitor

    def sweep(self) -> None:
        """Dismiss those who have left."""
        now = time.monotonic()
        with self._lock:
            for token, visitor in list(self._by_token.items()):
                if any(worker.listeners for worker in visitor.workers.values()):
                    visitor.last_seen = now
                elif now - visitor.last_seen > GRACE_SECONDS:
                    for worker in self._by_token.pop(token).workers.values():
                        worker.close()


VISITORS = Visitors()

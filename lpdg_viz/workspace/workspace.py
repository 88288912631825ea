"""All that one visitor has: three pages, each served by a thread of its own."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.exports import EXPORTS, check_available, is_drawn
from lpdg_viz.exports.design import Design
from lpdg_viz.exports.page import lesson_page
from lpdg_viz.history.run import DEFAULT_BUDGET
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.slices import watching
from lpdg_viz.workspace.compare import Comparison
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.lesson import Lesson
from lpdg_viz.workspace.undo import Snapshot
from lpdg_viz.workspace.worker import TURNS, Worker

_PARTS = {"explore": 4, "compare": 1, "lesson": 1}  # of the budget
# Each export copies a solver, so a class waits in line for them, holding no core. matplotlib draws one figure at a
# time, and figures are slow, so they have a line of their own.
_FIGURES, _DATA = threading.Lock(), threading.Lock()


class Workspace:
    def __init__(self, opening: Snapshot | None = None) -> None:
        self.explore, self.compare = Worker(Explorer(opening)), Worker(Comparison(self._explored))
        self.workers: Mapping[str, Worker[Any]] = {
            "explore": self.explore,
            "compare": self.compare,
            "lesson": Worker(Lesson()),
        }
        self.progress: dict[str, tuple[str, float]] = {}  # of each download under way: its stage, and the part done

    def allow(self, budget: int) -> None:
        """Share out this many bytes of history."""
        part = min(budget // sum(_PARTS.values()), DEFAULT_BUDGET // _PARTS["explore"])
        for name, worker in self.workers.items():
            worker.allow(_PARTS[name] * part)

    def export(self, name: str, choices: Mapping[str, str] | None = None) -> bytes:
        """The content of a download, made on the caller's thread from a copy of the run. `choices` are a `Design`'s."""
        design = Design()
        for setting, text in (choices or {}).items():
            design = design.with_text(setting, text)
        try:
            with watching(lambda what, done: self.progress.update({name: (what, done)})):
                return self._export(name, design)
        finally:
            self.progress.pop(name, None)

    def _export(self, name: str, design: Design) -> bytes:
        if name == "race.csv":
            return self.compare.ask(self.compare.page.csv).result()
        if name in ("race.html", "lesson.html"):
            make = lesson_page if name == "lesson.html" else self.compare.ask(self.compare.page.page).result()
            with _FIGURES, TURNS.taken(threading.Event()):
                return make()
        if name not in EXPORTS or not self._explored():
            raise InputError("there is no such download")
        with _FIGURES if name.startswith("figure.") else _DATA:
            request = self.explore.ask(self.explore.page.export_request).result()
            check_available(name, request.problem)
            design.check(request.problem, request.view)
            with TURNS.taken(threading.Event()):
                # A certified step has no gaps left, so the screen sets the first beside its labelling.
                if is_drawn(name) and request.view.layers is None and request.is_certified:
                    request = replace(request, step=None)
                return EXPORTS[name].make(replace(request, design=design))

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()

    def _explored(self) -> tuple[Recipe, Problem, str] | None:
        page = self.explore.page
        if not hasattr(page, "recipe"):
            return None
        return page.recipe, page.playback.problem, page.playback.options.score

"""One visitor's workspace: three pages, each served by a thread of its own, and the visitor's downloads."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.exports import EXPORTS, check_available, is_drawn
from lpdg_viz.exports.design import Design
from lpdg_viz.exports.page import lesson_page
from lpdg_viz.history.run import DEFAULT_BUDGET
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.slices import Stopped, watching
from lpdg_viz.workspace.compare import Comparison
from lpdg_viz.workspace.explore import Explorer
from lpdg_viz.workspace.lesson import Lesson
from lpdg_viz.workspace.undo import Snapshot
from lpdg_viz.workspace.worker import TURNS, Worker

_PARTS = {"explore": 4, "compare": 1, "lesson": 1}  # each page's share of the memory budget
# Each export copies a solver, so visitors queue for exports, holding no core. matplotlib draws one figure at a
# time, and figures are slow, so they have a queue of their own.
_FIGURES, _DATA = threading.Lock(), threading.Lock()
_POLL_SECONDS = 0.1  # how often a waiting export looks whether it was cancelled
_Answer = TypeVar("_Answer")


def _result_of(answer: Future[_Answer], check: Callable[[], None]) -> _Answer:
    """Wait for a page's answer. `check` is called meanwhile, and may raise."""
    while not wait([answer], _POLL_SECONDS).done:
        check()
    return answer.result()


@contextmanager
def _holding(lock: threading.Lock, check: Callable[[], None]) -> Iterator[None]:
    """Wait for a lock and hold it. `check` is called meanwhile, and may raise."""
    while not lock.acquire(timeout=_POLL_SECONDS):
        check()
    try:
        yield
    finally:
        lock.release()


class Workspace:
    def __init__(self, opening: Snapshot | None = None) -> None:
        self.explore, self.compare = Worker(Explorer(opening)), Worker(Comparison(self._explored, opening))
        self.workers: Mapping[str, Worker[Any]] = {
            "explore": self.explore,
            "compare": self.compare,
            "lesson": Worker(Lesson()),
        }
        self.progress: dict[str, tuple[str, float]] = {}  # of each download under way: its stage, and the part done
        self._cancellations: set[threading.Event] = set()  # one for each download under way

    def allow(self, budget: int) -> None:
        """Divide a memory budget for history, in bytes, among the pages."""
        part = min(budget // sum(_PARTS.values()), DEFAULT_BUDGET // _PARTS["explore"])
        for name, worker in self.workers.items():
            worker.allow(_PARTS[name] * part)

    def suspend(self, is_suspended: bool) -> None:
        """Stop or resume all play and experiments. Nothing is lost."""
        for worker in self.workers.values():
            worker.suspend(is_suspended)

    def export(
        self, name: str, choices: Mapping[str, str] | None = None, cancelled: threading.Event | None = None
    ) -> bytes:
        """Return the content of a download, made on the caller's thread from a copy of the run.

        `choices` are the settings of a `Design`. Setting `cancelled` ends the export with an `InputError`.
        """
        design, cancellation = Design(), cancelled or threading.Event()
        for setting, text in (choices or {}).items():
            design = design.with_text(setting, text)

        def stop_if_cancelled() -> None:
            if cancellation.is_set():
                raise Stopped

        def note_progress(what: str, done: float) -> None:
            stop_if_cancelled()
            self.progress[name] = what, done

        self._cancellations.add(cancellation)
        try:
            # The page's notice says when a download is made from a stored frame. The server's console need not.
            with watching(note_progress), collecting_warnings():
                return self._export(name, design, stop_if_cancelled)
        except Stopped:
            raise InputError("the download was cancelled") from None
        finally:
            self._cancellations.discard(cancellation)
            self.progress.pop(name, None)

    def _export(self, name: str, design: Design, check: Callable[[], None]) -> bytes:
        if name == "race.csv":
            return _result_of(self.compare.ask(self.compare.page.csv), check)
        if name in ("race.html", "lesson.html"):
            make = lesson_page if name == "lesson.html" else _result_of(self.compare.ask(self.compare.page.page), check)
            with _holding(_FIGURES, check), TURNS.taken(threading.Event()):
                return make()
        if name not in EXPORTS or not self._explored():
            raise InputError("there is no such download")
        # If the page is busy, with a large upload for example, wait for it before holding up anybody else.
        _result_of(self.explore.ask(lambda: None), check)
        with _holding(_FIGURES if name.startswith("figure.") else _DATA, check):
            request = _result_of(self.explore.ask(self.explore.page.export_request), check)
            check_available(name, request.problem)
            design.check(request.problem, request.view)
            with TURNS.taken(threading.Event()):
                # A certified step has no gaps left, so the figure shows the first ones too, as the screen does.
                if is_drawn(name) and (design.steps or (request.view.layers is None and request.is_certified)):
                    request = replace(request, step=None)
                return EXPORTS[name].make(replace(request, design=design))

    def cancel_exports(self) -> None:
        for cancellation in list(self._cancellations):
            cancellation.set()

    def close(self) -> None:
        self.cancel_exports()
        for worker in self.workers.values():
            worker.close()

    def _explored(self) -> tuple[Recipe, Problem, str] | None:
        page = self.explore.page
        if not hasattr(page, "recipe"):
            return None
        return page.shown_recipe, page.playback.shown_problem, page.playback.options.score

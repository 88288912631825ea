"""The thread that serves one page of one visitor, and the queue in which such threads take turns on the cores."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, Generic, TypeVar

from lpdg_viz.errors import InputError
from lpdg_viz.slices import between_slices
from lpdg_viz.solver.warmup import Stage, is_ready, needing, warm_up_in_background, warm_up_progress
from lpdg_viz.workspace.needed_kernels import stage_for
from lpdg_viz.workspace.page import Page

Answer = TypeVar("Answer")
Served = TypeVar("Served", bound=Page)
_SLICE_SECONDS = 0.1
# While child processes compile kernels, turns are at least this far apart. Faster play would take
# the cores from them, and then stall when its first scoring needs their kernels.
_EARLY_TURN_SECONDS = 1 / 24


class Turns:
    """Hands out the cores in order of asking, so that visitors share them evenly."""

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._queue: list[threading.Event] = []
        self._lock = threading.Lock()

    def is_up(self, wakeup: threading.Event) -> bool:
        """Join the queue if need be, and return whether the caller has a core. `wakeup` is set when it gets one."""
        with self._lock:
            if wakeup not in self._queue:
                self._queue.append(wakeup)
            return self._queue.index(wakeup) < self._cores

    def leave(self, wakeup: threading.Event) -> None:
        with self._lock:
            if wakeup in self._queue:
                self._queue.remove(wakeup)
            for waiting in self._queue[: self._cores]:
                waiting.set()

    @contextmanager
    def taken(self, wakeup: threading.Event) -> Iterator[None]:
        """Hold a core within this context, but go to the back of the queue after each slice of work."""

        def wait() -> float:
            while not self.is_up(wakeup):
                wakeup.wait()
                wakeup.clear()
            return time.monotonic()

        since = wait()

        def give_way() -> None:
            nonlocal since
            if time.monotonic() - since > _SLICE_SECONDS:
                self.leave(wakeup)
                since = wait()

        try:
            with between_slices(give_way):
                yield
        finally:
            self.leave(wakeup)


TURNS = Turns(os.cpu_count() or 1)


class Worker(Generic[Served]):
    """Runs commands at once, and the page's work in turns between them. Other threads only read `page.blocks`."""

    def __init__(self, page: Served) -> None:
        self.page = page
        self.listeners: set[Callable[[], None]] = set()
        self._commands: deque[tuple[Callable[[], object], Future[Any]]] = deque()
        self._wakeup = threading.Event()
        self._is_started = self._is_suspended = self._is_closed = False
        self._lock = threading.Lock()  # so that no command joins the queue after `close` has emptied it
        self._announced_progress: tuple[float, str] | None = None
        page.is_interrupted = lambda: bool(self._commands or self._is_closed or warm_up_progress())

    def ask(self, action: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        """Have the worker's thread call `action`. The answer always comes: after `close` it is an `InputError`."""
        answer: Future[Answer] = Future()
        answer.set_running_or_notify_cancel()
        with self._lock:
            if not (self._is_started or self._is_closed):
                threading.Thread(target=self._serve, name="lpdg-worker", daemon=True).start()
                self._is_started = True
            self._commands.append((partial(action, *arguments), answer))
            self._refuse_commands_if_closed()
        self._wakeup.set()
        return answer

    def allow(self, budget: int) -> None:
        """Set the page's memory budget in bytes, from any thread."""
        before, self.page.budget = self.page.budget, budget
        if budget != before and self._is_started:
            self.ask(self.page.fit_budget)

    def suspend(self, is_suspended: bool) -> None:
        """Stop or resume the page's turns, from any thread. Commands are run either way."""
        if is_suspended != self._is_suspended:
            self._is_suspended = is_suspended
            self._wakeup.set()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._refuse_commands_if_closed()
        self._wakeup.set()

    def _refuse_commands_if_closed(self) -> None:
        while self._is_closed and self._commands:
            self._commands.popleft()[1].set_exception(InputError("the server has forgotten this tab; reload the page"))

    def _serve(self) -> None:
        warm_up_in_background()
        with needing(lambda: stage_for(self.page)):
            while not self._is_closed:
                try:
                    self._act_or_wait()
                except BaseException as error:  # a user's score may even call sys.exit
                    self._recover(error)
                self._wakeup.clear()  # before the state is read, so that a later change sets it again
        TURNS.leave(self._wakeup)
        self.page.close()

    def _recover(self, error: BaseException) -> None:
        """Tell the viewer if that is possible, and then rest until the next command, since the failure may repeat."""
        TURNS.leave(self._wakeup)
        with suppress(Exception):
            self.page.give_up(error)
            self._announce()
        self._wakeup.clear()
        if not (self._commands or self._is_closed):
            self._wakeup.wait()

    def _run_commands(self) -> None:
        while True:
            with self._lock:
                if not self._commands:
                    return
                action, answer = self._commands.popleft()
            try:
                answer.set_result(action())
            except BaseException as error:
                answer.set_exception(error)

    def _act_or_wait(self) -> None:
        if self._commands:
            self._run_commands()
            self._announce()
        due = None if self._is_suspended else self.page.due()
        if (progress := warm_up_progress()) != self._announced_progress:
            self._announce()
        elif progress:
            TURNS.leave(self._wakeup)
            self._wakeup.wait(0.05)
        elif due is None or due > time.monotonic():
            TURNS.leave(self._wakeup)
            self._wakeup.wait(None if due is None else due - time.monotonic())
        elif TURNS.is_up(self._wakeup):
            start = time.monotonic()
            with TURNS.taken(self._wakeup):
                self.page.take_turn()
            self.page.waited = 0.0
            self._announce()
            if not is_ready(Stage.TRIPLETS):
                self._wakeup.wait(start + _EARLY_TURN_SECONDS - time.monotonic())
        else:
            start = time.monotonic()
            self._wakeup.wait()
            self.page.waited += time.monotonic() - start

    def _announce(self) -> None:
        self._announced_progress = warm_up_progress()
        self.page.announce()
        for listener in list(self.listeners):
            listener()

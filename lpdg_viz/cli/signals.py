"""Requests to stop a command: Ctrl-C, SIGTERM from `timeout` or a batch queue, and the closing of its terminal.

All of them are treated alike. What they do depends on how much there is to lose:

    before solving    the command ends at once                     `stopping_at_once`
    while solving     the run ends with the best result so far     `interruptible`
    while saving      only a second request gives the files up     `stopping_if_repeated`
"""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from types import FrameType

from lpdg_viz.cli.console import say

# `timeout` and some launchers pass one request on twice: to the process, and then to its group.
_SAME_REQUEST_SECONDS = 0.5


def stopping_at_once() -> AbstractContextManager[None]:
    """Raise `KeyboardInterrupt` on a request to stop, so that unfinished files are removed on the way out."""

    def stop() -> None:
        raise KeyboardInterrupt

    return _on_request(stop)


@contextmanager
def interruptible() -> Iterator[threading.Event]:
    """Set an event on a request to stop, so that work can end between steps with its state whole."""
    interrupted = threading.Event()
    with _on_request(interrupted.set):
        yield interrupted


def stopping_if_repeated(notice: str) -> AbstractContextManager[None]:
    """Answer the first request to stop with a notice, and raise `KeyboardInterrupt` on the next."""
    has_told = False

    def answer() -> None:
        nonlocal has_told
        if has_told:
            raise KeyboardInterrupt
        has_told = True
        with suppress(RuntimeError):  # the signal came in the middle of another write to standard error
            say(notice)

    return _on_request(answer)


@contextmanager
def _on_request(answer: Callable[[], None]) -> Iterator[None]:
    answered_at = -math.inf

    def handle(_number: int, _frame: FrameType | None) -> None:
        nonlocal answered_at
        if time.monotonic() - answered_at > _SAME_REQUEST_SECONDS:
            answered_at = time.monotonic()
            answer()

    previous = {number: signal.signal(number, handle) for number in _signals()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _signals() -> list[int]:
    if threading.current_thread() is not threading.main_thread():  # Python delivers signals to no other
        return []
    hangup = getattr(signal, "SIGHUP", None)  # Windows has none, and `nohup` asks that it be ignored
    hangups = [hangup] if hangup and signal.getsignal(hangup) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *hangups]

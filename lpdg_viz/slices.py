"""Let long computations be paused, cancelled and watched.

Long work calls `allow_stop` about every 100 ms; the work between two calls is a slice. Whoever runs the work uses
`between_slices` to say what happens at those calls, and `watching` to hear of its progress.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np

from lpdg_viz.arrays import Ints

_BETWEEN: ContextVar[Callable[[], None]] = ContextVar("between", default=lambda: None)
_WATCHER: ContextVar[Callable[[str, float], None]] = ContextVar("watcher", default=lambda _what, _done: None)
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Stopped(Exception):
    """Raised from `allow_stop` when the caller has cancelled the work or run out of time."""


def allow_stop() -> None:
    """Let the caller pause or cancel the work here, by running the action given to `between_slices`."""
    _BETWEEN.get()()


@contextmanager
def between_slices(action: Callable[[], None]) -> Iterator[None]:
    """Call `action` after each slice of this thread's work. It may wait, or raise `Stopped`."""
    token = _BETWEEN.set(action)
    try:
        yield
    finally:
        _BETWEEN.reset(token)


@contextmanager
def watching(watcher: Callable[[str, float], None]) -> Iterator[None]:
    """Tell `watcher` what stage this thread's work is at, and the fraction of that stage that is done."""
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def tracked(what: str, items: Sequence[_Item]) -> Iterator[_Item]:
    """Yield the items, and report to the watcher what fraction is done, under the name `what`."""
    for count, item in enumerate(items):
        _WATCHER.get()(what, count / len(items))
        yield item


@contextmanager
def stage(what: str, done: Callable[[], float]) -> Iterator[None]:
    """Report the progress of a block whose loop lies in other code. After each slice, `done()` gives the fraction."""
    outer = _BETWEEN.get()

    def report() -> None:
        _WATCHER.get()(what, min(done(), 1))
        outer()

    with between_slices(report):
        yield


def finish(work: Generator[_Item, None, _Result], tell: Callable[[_Item], object] = lambda _: None) -> _Result:
    """Run a generator to its end, `tell` each item that it yields, and return what it returns."""
    while True:
        try:
            tell(next(work))
        except StopIteration as end:
            return end.value
        allow_stop()


def slices(sizes: Ints, most: int) -> Iterator[slice]:
    """Split items into consecutive ranges whose sizes add up to about `most`, and call `allow_stop` between them."""
    ends, start = np.cumsum(sizes), 0
    while start < len(ends):
        if start:
            allow_stop()
        stop = max(int(np.searchsorted(ends, ends[start] - sizes[start] + most, side="right")), start + 1)
        yield slice(start, stop)
        start = stop

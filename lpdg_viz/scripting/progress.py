"""A progress line on standard error, shown only if the work takes more than a second."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lpdg_viz.solver.warmup import compiling_note, warm_up


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Compile the kernels if needed, then yield a function that updates the line at most once a second.

    The line is erased when the block ends.
    """
    start, last, width = time.monotonic(), time.monotonic(), 0

    def tell(text: str) -> None:
        nonlocal last, width
        if time.monotonic() - last > 1:
            last = time.monotonic()
            width = max(width, len(line := f"{last - start:3.0f} s  {text}"))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        warm_up(lambda done, what: tell(f"preparing {what}, {done:.0%} ({compiling_note()})"))
        yield tell
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

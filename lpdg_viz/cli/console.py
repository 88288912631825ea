"""Standard output and standard error, whose faults must never cost a result."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from lpdg_viz.errors import InputError


@contextmanager
def importing() -> Iterator[None]:
    """Imports make many objects and no garbage, so looking for some would only slow them."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def escape_unencodable() -> None:
    """Treat a character that the console lacks as Python does on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    """Progress goes to standard error, so that standard output stays a result."""
    with suppress(OSError):
        _write(sys.stderr, text)


def show(text: str) -> None:
    """Print a result. A reader that has left, as `head` does, is no fault."""
    try:
        with suppress(BrokenPipeError):
            _write(sys.stdout, text)
    except OSError as error:
        raise InputError(f"standard output: {error.strerror}") from None


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        print(text, file=stream, flush=True)
    except OSError:
        # Python would try what is left in the buffer again on exit, and fail aloud.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        raise

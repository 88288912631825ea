"""Writing to standard output and standard error, in such a way that a failed write never loses a result."""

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
    """Pause the garbage collector during imports, which make many objects and no garbage, to speed them up."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def escape_unencodable() -> None:
    """Make standard output escape characters that the console cannot encode, as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(text: str) -> None:
    """Print progress or a warning on standard error, so that standard output holds only the result."""
    with suppress(OSError):
        _write(sys.stderr, text)


def show(text: str) -> None:
    """Print a result on standard output. A pipe that its reader has closed, as `head` does, is not an error."""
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

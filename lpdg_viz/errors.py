"""Faults in what the user supplied: an error where it cannot be used, and a warning where it looks wrong."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_COLLECTED: ContextVar[list[str] | None] = ContextVar("collected", default=None)


class InputError(ValueError):
    """A model, file or option cannot be used. The message is one line that names the cause.

    Examples
    --------
    >>> from lpdg_viz import InputError, Options
    >>> try:
    ...     Options(batch=0)
    ... except InputError as error:
    ...     print(error)
    batch must be a whole number from 1 to 100,000, not 0
    """


class PluginError(InputError):
    """A score or family that you wrote has failed, or is not registered.

    The solver stays at the step before the failure, so the work so far is not lost.

    Attributes
    ----------
    result : Result or None
        The result so far, if `solve` or `record` raised the error.
    run : RecordedRun or None
        The run so far, if `record` raised the error.

    Examples
    --------
    >>> from lpdg_viz import Options, PluginError, example, solve
    >>> try:
    ...     solve(example("triangle"), Options.paper(score=lambda candidates: None))
    ... except PluginError as error:
    ...     print(round(error.result.lower_bound, 3))
    3.0
    """

    result: Any = None
    run: Any = None


class InputWarning(UserWarning):
    """The input can be used, but is probably not what was meant.

    Examples
    --------
    Treat such input as an error:

    >>> import warnings
    >>> from lpdg_viz import InputWarning
    >>> warnings.simplefilter("error", InputWarning)
    """


def as_sentence(text: str) -> str:
    """Give a message a capital letter and a full stop. A file name at its start keeps its case."""
    text = f"{text[:1].upper()}{text[1:]}" if text.split(" ")[0].isalpha() else text
    return f"{text.removesuffix('.')}."


def warn(sentence: str) -> None:
    """Add a warning to the enclosing `collecting_warnings` block or, outside one, issue an `InputWarning`."""
    collected = _COLLECTED.get()
    if collected is None:
        warnings.warn(sentence, InputWarning, stacklevel=3)
    elif sentence not in collected:
        collected.append(sentence)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in a list. `warnings.catch_warnings` would mix those of the app's visitors."""
    collected: list[str] = []
    token = _COLLECTED.set(collected)
    try:
        yield collected
    finally:
        _COLLECTED.reset(token)

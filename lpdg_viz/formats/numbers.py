"""Quickly parse long texts of numbers separated by white space, such as UAI files."""

import math
import re
from contextlib import suppress
from decimal import MAX_EMAX, MIN_EMIN, Context
from functools import lru_cache

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError

# NumPy 2.0 stops silently at a bad token. This number is appended to the text, so reading it shows that all was read.
_END = -7.216094385172903e-271


def parse_numbers(text: str, tokens_before: int = 0) -> Floats:
    """Every token as a float, or an error that names the first which is not one."""
    with suppress(ValueError, DeprecationWarning):
        numbers = np.fromstring(f"{text} {_END}", sep=" ")
        if len(numbers) and numbers[-1] == _END:
            return numbers[:-1]
    # Each repetition is possessive, or a long run of digits before a letter would take quadratic time.
    number = r"[-+]?(?:(?:\d++(?:\.\d*+)?|\.\d++)(?:e[-+]?\d++)?|inf(?:inity)?|nan)"
    good = re.match(rf"\s*+(?:{number}(?:\s++|$))*+", text, re.IGNORECASE | re.ASCII)
    end = good.end() if good else 0
    token = re.split(r"\s", text[end : end + 20], flags=re.ASCII)[0]
    position, line = tokens_before + len(text[:end].split()) + 1, text.count("\n", 0, end) + 1
    raise InputError(f"token {position} on line {line}, {token!r}, is not a number")


def tokens_at(text: str, places: Ints) -> list[str]:
    """Return the tokens at some indices of a text of numbers. Splitting the whole text could take gigabytes."""
    if not len(places):
        return []
    is_space = np.frombuffer(f" {text} ".encode(), np.uint8) <= ord(" ")
    spans = np.flatnonzero(is_space[1:] != is_space[:-1]).reshape(-1, 2)[places]
    return [text[start:end] for start, end in zip(*spans.T.tolist(), strict=True)]


@lru_cache(maxsize=256)
def log_of(token: str) -> float:
    """The natural logarithm of a number as it is written, however small or large. NaN if it is negative."""
    digits, _, exponent = token.lower().partition("e")
    # The digits are rounded first: the logarithm of 1.000...01 would otherwise be worked out to all of them.
    context = Context(prec=20, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[])
    return float(context.create_decimal(digits).ln(context)) + float(exponent or 0) * math.log(10)

"""Array types, and helpers for ragged arrays, which hold pieces of different sizes end to end in one flat array."""

import itertools
import math
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Array = TypeVar("Array", bound=np.ndarray)


def starts_of(sizes: Ints) -> Ints:
    """Return where each piece of a ragged array begins, and then the total size: [2, 3] gives [0, 2, 5]."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The concatenation of `arange(start, start + size)` for each piece."""
    packed = starts_of(sizes)
    return np.arange(packed[-1]) + np.repeat(starts - packed[:-1], sizes)


def exact_sum(values: Floats, *more: float) -> float:
    """Sum with a single rounding, so that a small cost is not lost beside a huge one."""
    return math.fsum(itertools.chain(values[values != 0].data, more))


def read_only(array: Array) -> Array:
    """Lock an array against writing, and return it."""
    array.flags.writeable = False
    return array

"""Array types, and helpers for ragged arrays, which hold pieces of different sizes end to end in one flat array."""

import functools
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


def reduced(pick: np.ufunc, values: Floats, starts: Ints) -> Floats:
    """Return `pick.reduceat(values, starts)`. That is slow on many short pieces, so equal ones are taken as columns."""
    size = len(values) // max(len(starts), 1)
    if not (1 < size <= 8 and size * len(starts) == len(values) and (np.diff(starts) == size).all()):
        return pick.reduceat(values, starts)
    return functools.reduce(pick, values.reshape(-1, size).T)


def end_to_end(pieces: list[Floats]) -> Floats:
    """Concatenate flat arrays. No copy is made if only the first has entries, or if they lie in order in one array."""
    if not any(map(len, pieces[1:])):
        return pieces[0]
    whole, starts = pieces[0].base, starts_of(np.array([piece.nbytes for piece in pieces])).tolist()
    if isinstance(whole, np.ndarray) and whole.shape == (sum(map(len, pieces)),) and whole.dtype == pieces[0].dtype:
        offsets = [piece.ctypes.data - whole.ctypes.data for piece in pieces if piece.flags.c_contiguous]
        if offsets == starts[:-1]:
            return whole
    return np.concatenate(pieces)


def exact_sum(values: Floats, *more: float) -> float:
    """Sum with a single rounding, so that a small cost is not lost beside a huge one."""
    return math.fsum(itertools.chain(values[values != 0].data, more))


def read_only(array: Array) -> Array:
    """Lock an array against writing, and return it."""
    array.flags.writeable = False
    return array

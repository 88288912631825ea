"""Turning what a user passes (lists, masked arrays, data frames) into plain arrays of numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError


def as_numbers(values: ArrayLike, what: str, masked: float | None = np.nan) -> np.ndarray:
    """Return an array of real numbers, without a copy where the values already are one.

    Entries that a masked array hides become `masked`, or are refused if that is None.
    `what` names the values in errors.
    """
    try:
        array = np.asarray(_without_masks(values, what, masked))
        array = array.astype(np.float64) if array.dtype == object else array
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be an array of real numbers, with rows of one length and none missing") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{what} must be an array of real numbers, not of {array.dtype}")
    return array


def as_costs(values: ArrayLike, what: str) -> np.ndarray:
    """Return an array of costs. A masked cost forbids its state, as `-np.ma.log(0)` means to."""
    return as_numbers(values, what, masked=np.inf)


def as_integers(array: np.ndarray, what: str) -> Ints:
    """Return a copy of an array as 64-bit integers. Floats are accepted if they are whole."""
    if array.dtype.kind == "f":
        is_whole = (array == np.rint(array)) & (np.abs(array) < np.float64(2**63))
        if not is_whole.all():
            raise InputError(f"{what} must be whole numbers, not {array[~is_whole][0]:g}")
    return array.astype(np.int64)


def has_shape(array: np.ndarray, shape: tuple[int, ...] | None) -> bool:
    """Whether an array has this shape, apart from axes of length 1, which cannot change the order of its values."""
    return shape is not None and array.squeeze().shape == tuple(side for side in shape if side != 1)


def _without_masks(values: Any, what: str, masked: float | None) -> Any:
    """Replace masked entries by `masked`, inside lists too. `np.asarray` would drop the masks silently."""
    if isinstance(values, list | tuple) and not set(map(type, values)) <= {int, float}:
        return [_without_masks(each, what, masked) for each in values]
    if not (isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values)):
        return values
    if masked is None:
        raise InputError(f"{what} must have no masked entries; fill them, as with .filled(0), or leave them out")
    return np.where(values.mask, masked, values.data)

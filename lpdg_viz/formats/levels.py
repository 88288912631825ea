"""Interpret the numbers of an image file or an array as brightness, as disparities or as a mask."""

import numpy as np

from lpdg_viz.arrays import Bools, Floats
from lpdg_viz.errors import warn

_CAMERA_BITS = (8, 10, 12, 14, 16)
_MARKER_SIZE = 1e9  # the largest float or 32-bit integer stands for an invalid pixel


def white_level(top: float, may_overshoot: bool, what: str) -> float:
    """Guess which value is white in pictures whose brightest value is `top`, and warn if the guess is unsure."""
    # Noise and interpolation carry computed pictures past 1 or 255.
    if may_overshoot and top < 2 * 255:
        return 1 if 0 < top < 2 else 255
    bits = next((bits for bits in _CAMERA_BITS if top < 2**bits), None)
    white = top if bits is None else 2**bits - 1
    if bits != 16 and top > 0:
        warn(f"{what}: the brightest value is {top:.6g}, so {white:.6g} is read as white")
    return white


def is_centred(low: float, high: float) -> bool:
    """Whether a picture with these extremes is further below 0 than noise would take it, as after normalisation."""
    return low < high and low < -0.75 * high


def stretched(values: np.ndarray, low: float, high: float) -> Floats:
    """Return a picture with `low` at 0 and `high` at 255."""
    return (values.astype(np.float64) - low) / (high - low) * 255


def without_opaque_alpha(values: np.ndarray) -> np.ndarray:
    """Drop the last channel of a grey-and-alpha or RGBA array if it hides nothing."""
    if values.shape[2:] in ((2,), (4,)) and values.size:
        alpha = values[..., -1]
        if alpha.min() == alpha.max() and alpha.max().item() in (1, 255, 65535):
            return values[..., :-1]
    return values


def as_plane(values: np.ndarray) -> np.ndarray:
    """Return a grey picture as (rows, columns), however many channels it is stored in. Other arrays pass through."""
    colours = without_opaque_alpha(values)
    if colours.shape[2:] not in ((1,), (3,)):
        return values
    plane = colours[..., 0]
    is_grey = all(np.array_equal(plane, other, equal_nan=True) for other in np.moveaxis(colours, 2, 0)[1:])
    return plane if is_grey else values


def as_disparities(values: np.ndarray, signed: bool = False) -> Floats:
    """Return true disparities as floats, with NaN for the values that various programs use for "unknown".

    Unless `signed`, a map that is stored negative has its sign changed, and other negative values become NaN.
    """
    values = np.where(np.abs(values := as_plane(values).astype(np.float64)) < _MARKER_SIZE, values, np.nan)
    if signed:
        return values
    # Distinct values are counted, not pixels, because a mark for "unknown" such as -1 may fill most of the map.
    if (values < 0).any() and len(np.unique(values[values < 0])) > len(np.unique(values[values > 0])):
        warn("the ground truth is stored negative, so its sign is changed; check that it belongs to the left view")
        values = 0.0 - values
    if (negative := values < 0).any():
        warn(f"the ground truth is negative at {negative.sum():,} of its pixels, which are read as unknown")
    return np.where(negative, np.nan, values)


def as_mask(values: np.ndarray) -> Bools:
    """Return True where a mask is white. Middlebury marks occluded pixels grey and unknown ones black."""
    levels = np.nan_to_num(without_opaque_alpha(values).mean(axis=2) if values.ndim == 3 else values)
    return (levels > 0) & (levels > 0.75 * levels.max(initial=0))

"""Checking, cropping and shrinking the arrays that problems are built from."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from PIL import Image

from lpdg_viz.arrays import Floats
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.levels import is_centred, white_level, without_opaque_alpha
from lpdg_viz.model.conversion import as_numbers
from lpdg_viz.settings import Settings, setting

_MAX_SIDE = 100_000
NEARLY_BLACK = 16
LONGEST_SIDE = 1400  # of a picture or a map of segments, as it is sent to a painter


@dataclass(frozen=True, kw_only=True)
class Framing(Settings):
    """The part of a picture to solve, and at what size."""

    scale: float = setting(1.0, "Scale", "shrink the picture by this factor; 0.25 is a quarter", low=0.001, high=1)
    crop_left: int = setting(0, "Crop: left", "the first column to keep, counted before scaling", high=_MAX_SIDE)
    crop_top: int = setting(0, "Crop: top", "the first row to keep, counted before scaling", high=_MAX_SIDE)
    crop_width: int = setting(0, "Crop: width", "how many columns to keep; 0 keeps the rest", high=_MAX_SIDE)
    crop_height: int = setting(0, "Crop: height", "how many rows to keep; 0 keeps the rest", high=_MAX_SIDE)

    def window(self, shape: tuple[int, ...]) -> tuple[slice, slice]:
        """The rows and columns to keep of the scaled picture, given the original's shape."""
        if self.crop_top >= shape[0] or self.crop_left >= shape[1]:
            raise InputError(f"the crop begins outside the picture, which is {size_of(shape)}")

        def span(start: int, length: int, whole: int) -> slice:
            end = _scaled(min(start + length, whole) if length else whole, self.scale)
            return slice(min(int(start * self.scale), end - 1), end)

        return span(self.crop_top, self.crop_height, shape[0]), span(self.crop_left, self.crop_width, shape[1])

    def solved_shape(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """The rows and columns that remain."""
        rows, columns = self.window(shape)
        return rows.stop - rows.start, columns.stop - columns.start


def size_of(shape: tuple[int, ...]) -> str:
    """A picture's size as people write it: width first."""
    return f"{shape[1]}x{shape[0]}"


def as_picture(picture: ArrayLike, what: str) -> np.ndarray:
    """Check a picture and return it with the shape (rows, columns, 1 or 3). An opaque alpha channel is dropped."""
    array = without_opaque_alpha(as_numbers(picture, what))
    if array.shape[2:] in ((2,), (4,)):
        raise InputError(
            f"{what} has the shape {array.shape}, and its last channel is not an opaque alpha; "
            "lay it on a background, or leave that channel out"
        )
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or array.shape[2] not in (1, 3) or not array.size:
        raise InputError(f"{what} must be a grey or RGB array of numbers, not of the shape {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{what} holds values that are not finite")
    return array


def in_byte_range(picture: np.ndarray, top: float, what: str) -> np.ndarray:
    """Scale a picture to 0..255. `top` is the brightest value in it and in any other from the same source."""
    if picture.dtype == bool:
        return picture * np.uint8(255)
    if picture.dtype.kind != "f" and top <= 255:
        return picture
    white = white_level(top, picture.dtype != np.uint16, what)
    return picture if white == 255 else picture.astype(np.float64) * 255 / white


def check_contrast(picture: np.ndarray, what: str) -> None:
    """Warn if a picture is blank, normalised or nearly black, since its best labelling would show nothing."""
    low, high = float(picture.min()), float(picture.max())
    if low == high:
        warn(f"{what} is blank: every value is {high:.4g}")
    elif is_centred(low, high):
        warn(f"{what} runs from {low:.4g} to {high:.4g}, where black is 0 and white is 255; undo its normalisation")
    elif high <= NEARLY_BLACK:
        warn(f"{what} is nearly black: its values run from {low:.4g} to {high:.4g}, where white is 255")


def shrink(picture: np.ndarray, scale: float) -> Floats:
    """Shrink a (rows, columns, channels) picture by averaging boxes. The result is float, so cannot overflow."""
    if scale == 1:
        return picture.astype(np.float64)
    rows, columns = (_scaled(side, scale) for side in picture.shape[:2])
    box = (0, 0, min(columns / scale, picture.shape[1]), min(rows / scale, picture.shape[0]))
    channels = [Image.fromarray(channel.astype(np.float32)) for channel in np.moveaxis(picture, 2, 0)]
    return np.dstack([np.asarray(each.resize((columns, rows), Image.Resampling.BOX, box), float) for each in channels])


def sample(values: np.ndarray, scale: float) -> np.ndarray:
    """Shrink a map that must not be averaged, by taking the value at the centre of each box of `shrink`."""
    centres = [
        ((np.arange(_scaled(side, scale)) + 0.5) / scale).astype(int).clip(max=side - 1) for side in values.shape
    ]
    return values[np.ix_(*centres)]


def neighbours(values: np.ndarray, side: int) -> list[np.ndarray]:
    """Return one shifted view of a 2-D array for each offset in a square of this side. The border is repeated."""
    shifted = sliding_window_view(np.pad(values, side // 2, mode="edge"), values.shape)
    return [each for row in shifted for each in row]


def to_bytes(picture: np.ndarray) -> np.ndarray:
    """Round and clip a picture to bytes, for display."""
    return np.rint(picture).clip(0, 255).astype(np.uint8)


def for_painters(picture: np.ndarray, grid: tuple[int, int] | None) -> np.ndarray:
    """Shrink a picture of bytes that is larger than a screen needs, but never below the size of the model's grid."""
    longest = max(LONGEST_SIDE, *(grid or (0,)))
    return picture if max(picture.shape) <= longest else to_bytes(shrink(picture, longest / max(picture.shape)))


def _scaled(length: int, scale: float) -> int:
    return max(1, int(length * scale + 1e-6))

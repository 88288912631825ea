"""What an image file stores, in one form for every format."""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.errors import InputError

MAX_IMAGE_PIXELS = 64_000_000
TOO_LARGE = f"more than {MAX_IMAGE_PIXELS // 10**6} megapixels; save a smaller copy"


@dataclass(frozen=True)
class Raster:
    """The first picture of a file, upright, with its numbers as they are stored."""

    values: np.ndarray  # (rows, columns, 1 or 3); with a palette, its indices
    opacity: np.ndarray | None = None  # (rows, columns, 1), from 0 to 1
    palette: np.ndarray | None = None  # (colours, 3) bytes
    white: int | None = None  # the value of white, where the file states one that is not the top of its type
    is_inverted: bool = False  # whether 0 is white
    is_lossy: bool = False
    is_labelling: bool = False  # whether this program saved it as a labelling
    has_more: bool = False  # whether further pictures follow

    @property
    def colours(self) -> np.ndarray:
        """The values, looked up in the palette if there is one."""
        return self.values if self.palette is None else self.palette.take(self.values[..., 0], axis=0, mode="clip")


def check_pixel_count(count: int) -> None:
    """Refuse a picture that is too large to decode."""
    if count > MAX_IMAGE_PIXELS:
        raise InputError(TOO_LARGE)


def as_opacity(alpha: np.ndarray) -> np.ndarray | None:
    """Return an alpha channel from 0 to 1, or None if it hides nothing."""
    opaque = np.iinfo(alpha.dtype).max if alpha.dtype.kind in "iu" else 1
    return None if alpha.min() >= opaque else (alpha.astype(np.float32) / opaque).clip(0, 1)


def upright(values: np.ndarray, orientation: object) -> np.ndarray:
    """Turn (rows, columns, channels) as the orientation tag of TIFF and EXIF says."""
    if orientation in (5, 6, 7, 8):
        values = values.swapaxes(0, 1)
    return values[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]

"""Pictures, disparity maps, masks and blur kernels, as arrays."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageOps

from lpdg_viz.arrays import Bools, Floats
from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import File, FilePath, load, naming

MAX_IMAGE_PIXELS = 64_000_000
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "PPM", "GIF")


def read_image(source: File | FilePath) -> np.ndarray:
    """A picture as a viewer shows it, on white: (rows, columns, 1 or 3), from 0 to 255."""
    with _opened(load(source)) as stored:
        image = ImageOps.exif_transpose(stored)
        if image.mode == "F" or image.mode.startswith("I"):
            return _deep_grey(image)[..., None]
        is_grey = image.mode in ("1", "L", "LA")
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.atleast_3d(np.asarray(image.convert("L" if is_grey else "RGB")))


def read_disparity(source: File | FilePath, scale: float = 1.0) -> Floats:
    """Ground truth in pixels: the stored value over `scale`. Unknown pixels are NaN.

    They are stored as 0 in images of integers, and as infinity or NaN in PFM and NPY files.
    """
    if not 0 < scale < np.inf:
        raise InputError(f"the truth scale must be a positive number, not {scale}")
    file = load(source)
    if file.format == ".npy":
        values = _read_array(file)
    else:
        with _opened(file) as image:
            values = _stored_values(image)
    unknown = ~np.isfinite(values) if values.dtype.kind == "f" else values == 0
    return np.where(unknown, np.nan, values / scale)


def read_mask(source: File | FilePath) -> Bools:
    """The pixels that count: the white ones. Middlebury marks occluded pixels grey and unknown ones black."""
    levels = read_image(source).mean(axis=2)
    return (levels > 0) & (levels > 0.75 * levels.max())


def read_kernel(source: File | FilePath) -> Floats:
    """A table of numbers, one row to a line, set apart by spaces, tabs, commas or semicolons."""
    file = load(source)
    with naming(file.name):
        text = file.text()
        if hole := re.search(r"\d *([,;])(?: *\1)+ *[-.\d]", text):
            raise InputError(f"line {len(text[: hole.end()].splitlines())} has an empty cell; write 0 for no weight")
        # Spreadsheets that separate by semicolons or tabs write decimal commas.
        text = text.replace(",", "." if ";" in text or "\t" in text else " ").replace(";", " ").replace('"', " ")
        try:
            with warnings.catch_warnings(action="ignore"):
                return np.loadtxt(text.splitlines(), ndmin=2, comments="# ")  # "#N/A" is no comment
        except ValueError as error:
            raise InputError(f"not a table of numbers: {str(error).split(';')[0]}") from None


@contextmanager
def _opened(file: File) -> Iterator[Image.Image]:
    too_large = f"more than {MAX_IMAGE_PIXELS // 10**6} megapixels; save a smaller copy"
    with naming(file.name), warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(io.BytesIO(file.content), formats=_FORMATS) as image:
                if image.width * image.height > MAX_IMAGE_PIXELS:
                    raise InputError(too_large)
                yield image
        except InputError:
            raise
        except Image.DecompressionBombError:
            raise InputError(too_large) from None
        except Image.UnidentifiedImageError:
            raise InputError("not an image that can be read (PNG, JPEG, TIFF, WebP, BMP, GIF, PGM, PPM, PFM)") from None
        except (OSError, ValueError, SyntaxError, EOFError) as error:
            raise InputError(f"the image is damaged ({error})") from None


def _deep_grey(image: Image.Image) -> np.ndarray:
    """A grey image of more than 8 bits, which Pillow's own conversion would clip to white."""
    values = np.array(image, np.float32)
    if not np.isfinite(values).all():
        raise InputError("the image holds values that are not finite")
    if image.mode == "F":
        return (values * 255 if values.max() <= 1 else values).clip(0, 255)
    if "transparency" in image.info:
        values[values == image.info["transparency"]] = 65535
    return (values / 257).clip(0, 255)


def _stored_values(stored: Image.Image) -> np.ndarray:
    """The numbers in a one-channel image: through its palette, and before any stretch to full range."""
    codec, arguments = stored.tile[0][::3] if getattr(stored, "tile", None) else ("", None)  # type: ignore[attr-defined]
    image = ImageOps.exif_transpose(stored)
    if image.mode != "F" and not image.mode.startswith("I"):
        colours = np.asarray(image.convert("RGB"))
        if (colours != colours[..., :1]).any():
            raise InputError("ground truth must be a grey image of disparities, not a colour picture of them")
        image = Image.fromarray(colours[..., 0])
    values = np.asarray(image)
    if codec in ("ppm", "ppm_plain") and isinstance(arguments, tuple):
        return np.rint(values * (arguments[-1] / (255 if image.mode == "L" else 65535))).astype(np.int64)
    return values


def _read_array(file: File) -> np.ndarray:
    with naming(file.name):
        try:
            values = np.squeeze(np.lib.format.read_array(io.BytesIO(file.content), allow_pickle=False))
        except (ValueError, EOFError, MemoryError) as error:
            raise InputError(f"not a NumPy array that can be read ({error})") from None
        if values.ndim != 2 or values.dtype.kind not in "fiu":
            raise InputError(f"ground truth must be a 2-D array of numbers, not {values.dtype} {values.shape}")
        return values

"""Read pictures, disparity maps, masks, segments and blur kernels from files into arrays."""

import io
from collections.abc import Callable
from tokenize import TokenError

import numpy as np
from PIL import Image

from lpdg_viz.arrays import Bools, Floats
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.decoding import FORMATS, decode
from lpdg_viz.formats.files import File, FilePath, load, naming
from lpdg_viz.formats.levels import as_disparities, as_mask, as_plane, is_centred, stretched, white_level
from lpdg_viz.formats.raster import Raster
from lpdg_viz.formats.tables import parse_positions, parse_table

_FAINT_ON_WHITE = 224 / 255  # a transparent picture brighter than this is laid on black, not on white


def read_image(source: File | FilePath) -> np.ndarray:
    """Read a picture as an image viewer would show it.

    Parameters
    ----------
    source : str or path
        An image file, such as a PNG, JPEG, TIFF or PGM.

    Returns
    -------
    ndarray, shape (rows, columns, 1 or 3)
        Grey levels or colours from 0 to 255, whatever the file's bit depth.

    Examples
    --------
    >>> from PIL import Image
    >>> from lpdg_viz import read_image
    >>> Image.new("RGB", (3, 2), "red").save("red.png")
    >>> read_image("red.png").shape
    (2, 3, 3)
    """
    return read_images(source)[0]


def read_images(*sources: File | FilePath) -> list[np.ndarray]:
    """Read pictures that belong together, such as a stereo pair.

    Pictures of the same number type share one white level. Otherwise the darker one would be stretched more.
    """
    files = [load(source) for source in sources]
    rasters, pictures = [_decoded(file) for file in files], []
    stored = [raster.colours for raster in rasters]
    for file, values in zip(files, stored, strict=True):
        if not np.isfinite(values).all():
            raise InputError(f"{file.name}: the image holds values that are not finite")
    for raster, values in zip(rasters, stored, strict=True):
        if raster.white and raster.palette is None:
            values = values * (np.float32(255) / raster.white)
            values = np.rint(values).astype(np.uint8) if raster.white < 255 else values
        elif values.dtype != np.uint8:
            alike = [index for index, other in enumerate(stored) if other.dtype == values.dtype]
            names = " and ".join(files[index].name for index in alike)
            values = _in_byte_range(values, [stored[index] for index in alike], names)
        pictures.append(_as_shown(raster, values, 255))
    return pictures


def read_disparity(source: File | FilePath, scale: float = 1.0, *, signed: bool = False) -> Floats:
    """Read a map of true disparities, for the `truth` of `stereo_problem`.

    Parameters
    ----------
    source : str or path
        A grey image, a PFM file or a NumPy .npy file.
    scale : float, default 1
        The stored value that stands for a disparity of one pixel.
    signed : bool, default False
        Whether to keep negative disparities. Otherwise they count as unknown.

    Returns
    -------
    ndarray of float, shape (rows, columns)
        The disparities in pixels, with NaN where they are unknown. In a file of integers, 0 usually means unknown.

    Examples
    --------
    >>> import numpy as np
    >>> from PIL import Image
    >>> from lpdg_viz import read_disparity
    >>> Image.fromarray(np.array([[0, 16, 40]], np.uint8)).save("truth.png")
    >>> read_disparity("truth.png", scale=16).tolist()
    [[nan, 1.0, 2.5]]
    """
    if not 0 < scale < np.inf:
        raise InputError(f"the truth scale must be a positive number, not {scale}")
    file = load(source)
    if file.format == ".npy":
        values = _read_array(file, "fiu")
        if values.dtype.kind == "i" and values.min() == 0 and not signed:
            warn(f"{file.name}: 0 is read as unknown among integers; save floats if it is a disparity")
    else:
        raster = decode(file)
        if raster.is_labelling:
            return raster.values[..., 0] / scale
        if raster.is_lossy:
            warn(f"{file.name}: JPEG changes the stored values; save ground truth as PNG")
        values = raster.colours
        if raster.opacity is not None:
            values = np.where(raster.opacity > 0, values, np.nan if values.dtype.kind == "f" else 0)
        values = _grey(file, values, "ground truth must be a grey image of disparities, not a colour picture of them")
    if values.dtype.kind != "f":
        marks = [2**15 - 1, -(2**15), 2**16 - 1] + [0] * (not (signed and file.format == ".npy"))
        values = np.where(np.isin(values, marks), np.nan, values)
    return as_disparities(values, signed) / scale


def read_mask(source: File | FilePath) -> Bools:
    """Read a mask that says at which pixels to compare with the ground truth."""
    file = load(source)
    return as_mask(_read_array(file, "fiub") if file.format == ".npy" else _brightness(file))


def read_segments(source: File | FilePath) -> np.ndarray:
    """Each pixel's segment: an array, or the stored values of a grey or indexed image."""
    file = load(source)
    if file.format == ".npy":
        return _read_array(file, "fiub")
    if (raster := decode(file)).is_lossy:
        raise InputError(f"{file.name}: JPEG changes the stored values; save the segments as PNG or NPY")
    return _grey(
        file, raster.values, "the segments must be stored as numbers, not as colours; save 16-bit grey, or NPY"
    )


def read_positions(source: File | FilePath) -> Floats:
    """Each node's x and y, as text with or without a header, or as a NumPy array."""
    return _read_table(load(source), parse_positions)


def read_kernel(source: File | FilePath) -> Floats:
    """Read a blur kernel's weights from a text table or a NumPy file."""
    return _read_table(load(source), parse_table)


def read_blur(file: File) -> Floats:
    """Read a blur kernel from a table, or from a picture whose brightness is the weight."""
    if Image.registered_extensions().get(file.format) not in FORMATS:
        return read_kernel(file)
    weights = _brightness(file).mean(axis=2, dtype=np.float64)
    if min(weights.shape) > 2 and weights[[0, -1]][:, [0, -1]].min() == weights.max() > weights.min():
        raise InputError(f"{file.name}: a kernel must be drawn bright on black, not dark on white")
    return weights


def read_indices(file: File) -> np.ndarray:
    """The numbers that an image stores: a palette's indices, or else levels of grey."""
    if (raster := decode(file)).is_lossy:
        raise InputError(f"{file.name}: JPEG changes the stored values; save the labelling as PNG or NPY")
    return _grey(file, raster.values, "labels must be grey levels or a palette's indices, not colours")


def read_numbers(file: File) -> np.ndarray:
    """Read a .npy file of any shape, without running pickled code."""
    try:
        return np.lib.format.read_array(io.BytesIO(file.content), allow_pickle=False)
    except (ValueError, EOFError, MemoryError, OverflowError, TypeError, SyntaxError, TokenError) as error:
        raise InputError(f"not a NumPy array that can be read ({error})") from None


def _decoded(file: File) -> Raster:
    if (raster := decode(file)).has_more:
        warn(f"{file.name} holds several pictures, and only the first is read")
    return raster


def _in_byte_range(values: np.ndarray, alike: list[np.ndarray], names: str) -> np.ndarray:
    """Bring a picture of more than 8 bits to the range 0 to 255, by the extremes of all that are stored alike."""
    low, high = min(float(each.min()) for each in alike), max(float(each.max()) for each in alike)
    if is_centred(low, high):
        warn(f"{names}: the values run from {low:.6g} to {high:.6g}, which are read as black and white")
        return stretched(values, low, high)
    white, values = white_level(high, values.dtype.kind == "f", names), values.astype(np.float32)
    return (values * 255 if white == 1 else values / (white / 255)).clip(0, 255)


def _brightness(file: File) -> np.ndarray:
    """Read a picture without rescaling it to 0..255, for masks and kernels, where only ratios matter."""
    raster = _decoded(file)
    colours = raster.colours
    return _as_shown(raster, colours, raster.white or (255 if colours.dtype == np.uint8 else colours.max().item()))


def _as_shown(raster: Raster, colours: np.ndarray, white: float) -> np.ndarray:
    """Make 0 black, and lay a transparent picture on white, or on black if its ink is nearly white."""
    colours, opacity = white - colours if raster.is_inverted else colours, raster.opacity
    if opacity is None:
        return colours
    ink = colours * opacity
    is_faint = ink.mean() > _FAINT_ON_WHITE * white * opacity.mean()
    shown = ink if is_faint else ink + white * (1 - opacity)
    return np.rint(shown).astype(np.uint8) if colours.dtype == np.uint8 else shown


def _grey(file: File, values: np.ndarray, refusal: str) -> np.ndarray:
    if (plane := as_plane(values)).ndim != 2:
        raise InputError(f"{file.name}: {refusal}")
    return plane


def _read_table(file: File, parse: Callable[[str], Floats]) -> Floats:
    if file.format == ".npy":
        return _read_array(file, "fiub").astype(np.float64)
    with naming(file.name):
        return parse(file.text())


def _read_array(file: File, kinds: str) -> np.ndarray:
    with naming(file.name):
        values = read_numbers(file)
        values = as_plane(np.squeeze(values)) if values.ndim > 2 else values
        if values.ndim != 2 or not values.size or values.dtype.kind not in kinds:
            raise InputError(f"must be a 2-D array of numbers, not {values.dtype} {values.shape}")
        return values

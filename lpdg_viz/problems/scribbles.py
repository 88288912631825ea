"""Checking and reading the scribbles and the class probabilities of a segmentation, as users' programs make them."""

import numpy as np
import scipy
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.decoding import decode
from lpdg_viz.formats.files import File, FilePath, load, naming
from lpdg_viz.formats.images import read_numbers
from lpdg_viz.model.conversion import as_integers, as_numbers
from lpdg_viz.problems.edits import FREE
from lpdg_viz.problems.pictures import size_of

MOST_LABELS = 256
_SAME_COLOUR = 24  # levels by which a copy of the photograph may differ from it, once decoded by another program
_FEW_COLOURS = 12  # strokes with more colours than this have soft rims


def as_scribbles(values: ArrayLike, shape: tuple[int, int]) -> Ints:
    """Return a label or -1 for each pixel of a photograph of this shape."""
    marks = as_numbers(values, "the scribbles", masked=FREE)
    marks = marks[..., 0] if marks.shape[2:] == (1,) else marks
    if marks.ndim != 2:
        raise InputError(f"the scribbles must hold one label for each pixel, but their shape is {marks.shape}")
    if marks.shape != shape:
        hint = "; rows come first, so transpose them" if marks.shape == shape[::-1] else ""
        raise InputError(f"the scribbles are {size_of(marks.shape)}, but the photograph is {size_of(shape)}{hint}")
    marks = as_integers(np.where(np.isnan(marks), FREE, marks), "scribbles")
    if marks.min() != FREE or marks.max() >= MOST_LABELS:
        found = f"these run from {marks.min()} to {marks.max()}"
        raise InputError(f"scribbles must be -1 where nothing is marked, and elsewhere labels from 0; {found}")
    return marks


def as_probabilities(values: ArrayLike, shape: tuple[int, int]) -> Floats:
    """Return probabilities of the shape (rows, columns, labels), given any usual output of a network."""
    given = as_numbers(values, "the probabilities")
    given = given[0] if given.ndim == 4 and len(given) == 1 else given
    given = given[..., None] if given.ndim == 2 else given
    orders = (
        [each for each in (given, np.moveaxis(given, 0, -1)) if each.shape[:-1] == shape] if given.ndim == 3 else []
    )
    if not orders:
        raise InputError(
            f"the probabilities have the shape {np.shape(values)}, but a photograph of {size_of(shape)} needs "
            f"({shape[0]}, {shape[1]}, labels) or (labels, {shape[0]}, {shape[1]})"
        )
    if not (given < np.inf).all():
        raise InputError("the probabilities hold values that are not finite")
    scores = min(orders, key=lambda each: np.ptp(each.sum(axis=2, dtype=float))).astype(np.float32)
    is_whole = given.dtype.kind in "iu" and given.min() >= 0
    if scores.shape[2] == 1:
        if is_whole and given.max() > 1 and given.dtype != np.uint8:
            raise InputError("the probabilities are one whole number for each pixel, which looks like a labelling")
        top = 255 if is_whole and given.max() > 1 else 1
        scores = np.dstack([top - scores, scores] if 0 <= scores.min() <= scores.max() <= top else [0 * scores, scores])
    sums = scores.sum(axis=2, keepdims=True)
    if scores.min() >= 0 and np.allclose(sums, sums.mean(), rtol=0.03) and sums.mean() > 0:
        return scores / sums
    if scores.min() >= 0 and (scores.max() <= 1 or is_whole):
        warn("the probabilities of a pixel do not sum to 1, so they were scaled to do so")
        return (scores + 1e-9) / (scores + 1e-9).sum(axis=2, keepdims=True)
    warn("the probabilities lie outside 0 to 1, so they were taken for logits and passed through a softmax")
    return scipy.special.softmax(scores.clip(min=-1e30), axis=2)


def read_probabilities(source: File | FilePath) -> np.ndarray:
    """Read a NumPy .npy file of class probabilities, without running pickled code."""
    with naming((file := load(source)).name):
        if file.format != ".npy":
            raise InputError("probabilities must be an NPY file, as numpy.save writes it")
        return read_numbers(file)


def read_scribbles(source: File | FilePath, photo: ArrayLike | None = None) -> Ints:
    """Read a file of scribbles, for `segmentation_problem`.

    Parameters
    ----------
    source : str or path
        A NumPy .npy file, or a PNG with strokes on a plain or transparent background. Each colour is a label, in the
        order of the stored values. In an array that holds no -1, the commonest value means "not marked".
    photo : array_like, optional
        The photograph. With it, the strokes may also be painted on a copy of the photograph.

    Returns
    -------
    ndarray of int, shape (rows, columns)
        The label of each marked pixel, and -1 elsewhere.

    Examples
    --------
    >>> import numpy as np
    >>> from PIL import Image
    >>> from lpdg_viz import read_scribbles
    >>> Image.fromarray(np.array([[1, 0, 0, 0, 2]], np.uint8)).save("marks.png")
    >>> read_scribbles("marks.png").tolist()
    [[0, -1, -1, -1, 1]]
    """
    file = load(source)
    raster = None if file.format == ".npy" else decode(file)
    with naming(file.name):
        if raster is None:
            values = as_numbers(read_numbers(file), "the scribbles")
            is_ready = values.ndim != 2 or not values.size or not values.min() >= 0
            return values if is_ready else _ranked(values, values != _background(values))
        if raster.is_lossy:
            raise InputError("JPEG changes the colours of the strokes; save the scribbles as PNG or NPY")
        codes = raster.values.astype(np.int64) @ (2**16) ** np.arange(raster.values.shape[2])
        if raster.opacity is not None:
            is_marked = raster.opacity[..., 0] > raster.opacity.max() / 2
        elif photo is not None and (is_unlike := _unlike(raster.colours, np.asarray(photo))) is not None:
            is_marked = is_unlike
        else:
            is_marked = codes != _background(codes)
        return _ranked(codes, _without_rims(codes, is_marked))


def _background(values: np.ndarray) -> np.ndarray:
    found, counts = np.unique(values, return_counts=True)
    if 2 * counts.max() < values.size:
        raise InputError("scribbles must be drawn on a plain or transparent background, which covers half or more")
    return found[counts.argmax()]


def _unlike(colours: np.ndarray, photo: np.ndarray) -> np.ndarray | None:
    """Flag where a picture differs from the photograph, if it is a copy of that with strokes on it."""
    if colours.shape[:2] != photo.shape[:2]:
        return None
    differs = np.abs(colours.astype(np.float32) - np.atleast_3d(photo)).max(axis=2) > _SAME_COLOUR
    is_plain = 2 * np.count_nonzero((colours == np.median(colours, axis=(0, 1))).all(axis=2)) >= differs.size
    is_exact_copy = (colours == np.atleast_3d(photo)).all(axis=2).mean() >= 0.5 > differs.mean()
    return differs if differs.mean() < 0.5 and (is_exact_copy or not is_plain) else None


def _without_rims(codes: Ints, is_marked: np.ndarray) -> np.ndarray:
    """Unmark the blended colours with which a painting program softens its strokes, if there are any."""
    found, index = np.unique(codes[is_marked], return_inverse=True)
    if len(found) <= _FEW_COLOURS:
        return is_marked
    is_flat = scipy.ndimage.minimum_filter(codes, 2) == scipy.ndimage.maximum_filter(codes, 2)
    is_solid, kept = np.bincount(index, is_flat[is_marked]) > np.bincount(index) / 4, np.zeros_like(is_marked)
    kept[is_marked] = is_solid[index]
    if len(found) <= MOST_LABELS and np.ptp(found) < len(found) + 2:  # whole numbers in a row are labels, not shades
        return is_marked
    if not kept.any():
        raise InputError("the strokes have no solid colour; draw them wider, or with a hard brush")
    return kept


def _ranked(codes: np.ndarray, is_marked: np.ndarray) -> Ints:
    found, labels = np.unique(codes[is_marked], return_inverse=True)
    if len(found) > MOST_LABELS:
        raise InputError(f"the strokes have {len(found):,} colours; draw each label in one solid colour")
    marks = np.full(codes.shape, FREE)
    marks[is_marked] = labels
    return marks

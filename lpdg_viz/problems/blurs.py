"""Blur kernels: reading them from a name, a formula or text, checking them, and writing a blur as a matrix."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.formats.tables import could_be_decimals, parse_table
from lpdg_viz.model.conversion import as_numbers
from lpdg_viz.model.grid import MAX_REACH

BORDERS = {"zero": "Paper", "reflect": "Its mirror image"}
FORMULAS = ("motion:LENGTH,DEGREES", "gauss:SIGMA", "disc:RADIUS")
_MAX_SIDE = MAX_REACH + 1
_MAX_EDGES = 128  # for each pixel; a full 8x8 kernel makes 112
_SAMPLES = 32  # across a pixel, to find how much of it a line or a disc covers


def _gaussian(sigma: float) -> Floats:
    radius = max(round(2 * sigma), 1)
    profile = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * sigma**2))
    return np.outer(profile, profile)


def _points_per_pixel(down: Floats, right: Floats) -> Floats:
    """Make a kernel by counting how many of these points, given as offsets from the centre, lie in each pixel."""
    counts, _, _ = np.histogram2d(down, right, _MAX_SIDE, [(-_MAX_SIDE / 2, _MAX_SIDE / 2)] * 2)
    return _trimmed(counts)


def _sample_points(length: float) -> Floats:
    count = 2 * math.ceil(_SAMPLES * length / 2)
    return length * ((np.arange(count) + 0.5) / count - 0.5)


def _motion(length: float, degrees: float) -> Floats:
    along, angle = _sample_points(length), math.radians(degrees)
    return _points_per_pixel(-math.sin(angle) * along, math.cos(angle) * along)


def _disc(radius: float) -> Floats:
    down, right = np.meshgrid(_sample_points(2 * radius), _sample_points(2 * radius))
    inside = np.hypot(down, right) <= radius
    return _points_per_pixel(down[inside], right[inside])


_NAMED = {"box3": np.ones((3, 3)), "box5": np.ones((5, 5)), "gauss3": _gaussian(0.7), "gauss5": _gaussian(1)}


def _formula_weights(text: str) -> Floats:
    name, _, rest = text.partition(":")
    try:
        numbers = [float(word) for word in rest.split(",")]
    except ValueError:
        numbers = []
    match name, numbers:
        case "motion", [length, degrees] if 1 <= length <= _MAX_SIDE and abs(degrees) <= 360:
            return _motion(length, degrees)
        case "gauss", [sigma] if 0.1 <= sigma <= 1.7:
            return _gaussian(sigma)
        case "disc", [radius] if 0.5 <= radius <= 4:
            return _disc(radius)
    raise InputError(
        f"kernel must be motion:LENGTH,DEGREES with a length from 1 to {_MAX_SIDE} and an angle within ±360, "
        f"gauss:SIGMA from 0.1 to 1.7, or disc:RADIUS from 0.5 to 4, not {text!r}"
    )


def _is_formula(text: str) -> bool:
    name, colon, _ = text.partition(":")
    return bool(colon) and name.strip().isalpha()


def _weights(kernel: ArrayLike) -> ArrayLike:
    """Return a kernel's weights, given its name, a formula or rows of numbers. An array passes through."""
    if not isinstance(kernel, str):
        return kernel
    if (text := kernel.strip(" \r\n")) in _NAMED:
        return _NAMED[text]
    if _is_formula(text):
        return _formula_weights(text)
    try:
        return parse_table(text)
    except InputError as error:
        if text and not text[0].isalpha():
            raise InputError(f"the kernel's weights cannot be read: {error}") from None
        allowed = f"one of {', '.join((*_NAMED, *FORMULAS))}, or weights such as 1,2,1;2,4,2;1,2,1"
        raise InputError(f"kernel must be {allowed}, not {text[:200]!r}") from None


def _trimmed(weights: Floats) -> Floats:
    """Remove a kernel's margins of zeros, equally on opposite sides so that its centre does not move."""
    spans = []
    for used, side in zip(np.nonzero(weights), weights.shape, strict=True):
        margin = min(used.min(), side - 1 - used.max())
        spans.append(slice(margin, side - margin))
    return weights[tuple(spans)]


def edges_per_pixel(weights: Floats) -> int:
    """Count the model's edges for each pixel under a kernel. Two pixels share an edge if the blur mixes them."""
    places = np.argwhere(weights)
    return len(np.unique((places[:, None] - places).reshape(-1, 2), axis=0)) // 2


def _checked(kernel: ArrayLike) -> Floats:
    weights = as_numbers(_weights(kernel), "a kernel").astype(np.float64)
    if weights.ndim != 2:
        raise InputError(f"a kernel needs rows and columns, not the shape {weights.shape}")
    if not (np.isfinite(weights).all() and weights.sum() > 1e-6 * np.abs(weights).sum()):
        raise InputError("a kernel needs a number in every cell, and a positive sum")
    weights = _trimmed(weights) if max(weights.shape) > _MAX_SIDE else weights
    if max(weights.shape) > _MAX_SIDE:
        size = "x".join(map(str, weights.shape))
        raise InputError(f"a kernel needs at most {_MAX_SIDE} rows and columns round its centre, not {size}")
    if (edges := edges_per_pixel(weights)) > _MAX_EDGES:
        raise InputError(
            f"a kernel needs to make at most {_MAX_EDGES} edges for each pixel, not {edges}; "
            "set its faintest weights to 0, or shrink it with the picture"
        )
    return weights


def normalised(kernel: ArrayLike) -> Floats:
    """A kernel's checked weights, scaled to sum to 1."""
    weights = _checked(kernel)
    return weights / weights.sum()


def weights_text(kernel: ArrayLike) -> str:
    """Write a kernel's checked weights as text, such as 1,2,1;2,4,2, that reads back exactly."""
    weights = _checked(kernel).tolist()
    rows = [",".join(repr(each).removesuffix(".0") for each in row) for row in weights]
    return ";".join((",".join(map(repr, row)) for row in weights) if could_be_decimals(rows) else rows)


def kernel_text(kernel: ArrayLike) -> str:
    """Check a kernel and return the text that a setting stores: a formula as it is, or else the weights."""
    text = weights_text(kernel)
    return "".join(kernel.split()) if isinstance(kernel, str) and _is_formula(kernel) else text


def blur_matrix(shape: tuple[int, ...], kernel: Floats, border: str) -> sparse.csr_array:
    """Return the matrix that blurs a picture flattened row by row.

    A kernel with an even side has its centre just before the middle.
    """
    pixels = np.arange(math.prod(shape)).reshape(shape)
    margins = [(side // 2, (side - 1) // 2) for side in kernel.shape]
    padded = np.pad(pixels, margins, "symmetric") if border == "reflect" else np.pad(pixels + 1, margins) - 1
    flipped = kernel[::-1, ::-1]
    sources = np.lib.stride_tricks.sliding_window_view(padded, kernel.shape)[..., flipped != 0].reshape(pixels.size, -1)
    rows, taps = np.nonzero(sources >= 0)
    return sparse.csr_array((flipped[flipped != 0][taps], (rows, sources[rows, taps])), shape=(pixels.size,) * 2)


@dataclass(frozen=True, eq=False)
class Observation:
    """The blurred picture that a deconvolution restores, with the blur that is assumed to have made it."""

    values: Floats  # (rows, columns), with paper at 0 and ink at 1
    kernel: Floats
    border: str
    is_ink_dark: bool

    def __post_init__(self) -> None:
        _checked(self.kernel)
        if self.border not in BORDERS or not np.isfinite(self.values).all():
            raise InputError("an observation needs finite values and a known border")

    @cached_property
    def blur(self) -> sparse.csr_array:
        return blur_matrix(self.values.shape, self.kernel, self.border)

    def residual(self, labelling: Ints) -> Floats:
        """How much brighter each pixel is than the blurred labelling, in units of the contrast."""
        excess = self.values.ravel() - self.blur @ labelling
        return -excess if self.is_ink_dark else excess

"""Stereo matching on a rectified pair. Left column c matches right column c - d.

E(d) = sum_p cost(p, d_p) + sum_pq w_pq * min(|d_p - d_q|, cap)
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.levels import as_disparities, as_mask
from lpdg_viz.model import MRF
from lpdg_viz.model.arguments import check_grid_size
from lpdg_viz.problems.disparities import Disparities, DisparitySettings
from lpdg_viz.problems.pictures import (
    as_numbers,
    as_picture,
    check_contrast,
    in_byte_range,
    neighbours,
    sample,
    shrink,
    size_of,
    to_bytes,
)
from lpdg_viz.problems.problem import Problem, keeping_warnings
from lpdg_viz.settings import setting

_CENSUS_SIDE = 5
# The differences of colour and of census bits at which each half of the census term has risen by 63%.
_COLOUR_SCALE, _CENSUS_SCALE = 20, 6
_ACCURATE = {
    "data_term": "census",
    "data_cap": 40.0,
    "outside_cost": 21.0,
    "smoothness_term": "linear",
    "smoothness": 4.0,
    "smoothness_cap": 5.0,
    "contrast_threshold": 8.0,
    "contrast_factor": 3.0,
}
# The energy that the Middlebury MRF study (Szeliski and others, 2006) gives to Tsukuba.
_STUDY = {
    "data_term": "birchfield-tomasi-sum",
    "data_cap": 765.0,
    "outside_cost": 765.0,
    "smoothness_term": "linear",
    "smoothness": 20.0,
    "smoothness_cap": 2.0,
    "contrast_threshold": 8.0,
    "contrast_factor": 2.0,
}


@dataclass(frozen=True, kw_only=True)
class _Energy(DisparitySettings):
    """The fields of `Stereo`. They have a class of their own so that its presets can read their defaults."""

    labels: int = setting(
        16, "Disparities", "how many disparities a pixel may take, in pixels of the scaled picture", low=2, high=512
    )
    data_term: str = setting(
        "absolute",
        "Data term",
        "how two pixels are compared",
        choices={
            "absolute": "Absolute difference",
            "birchfield-tomasi": "Birchfield-Tomasi",
            "birchfield-tomasi-sum": "Birchfield-Tomasi, summed",
            "census": "Census and colour",
        },
    )
    data_cap: float = setting(15.0, "Data cap", "the most that a pixel pays for a poor match", high=765)
    outside_cost: float = setting(
        0.0,
        "Cost outside",
        "the cost of a match that falls outside the right picture; with 0 the pixel is matched to its border",
        high=765,
    )
    smoothness_term: str = setting(
        "linear",
        "Smoothness term",
        "how the cost of two neighbours grows with the difference of their disparities",
        choices={"potts": "Potts", "linear": "Truncated linear"},
    )
    smoothness: float = setting(
        3.0, "Smoothness", "how strongly neighbours are held to the same disparity", high=10_000, slider=(0, 50, 0.5)
    )
    smoothness_cap: float = setting(
        2.0, "Linear cap", "the difference in disparity beyond which the linear cost stops growing", low=1, high=512
    )
    contrast_threshold: float = setting(
        8.0,
        "Contrast threshold",
        "neighbours count as alike if their colours differ by less than this (root mean square)",
        high=255,
    )
    contrast_factor: float = setting(
        3.0, "Contrast factor", "multiplies the smoothness between neighbours whose colours are alike", high=100
    )


@dataclass(frozen=True, kw_only=True)
class Stereo(_Energy):
    """The settings of a stereo energy, for `stereo_problem`. Intensities run from 0 to 255.

    The energy is sum_p cost(p, d_p) + sum_pq w_pq * min(|d_p - d_q|, cap), over the disparities d.

    Parameters
    ----------
    scale : float, default 1
        The factor by which the pictures are shrunk before solving.
    crop_left, crop_top, crop_width, crop_height : int, default 0
        The part to solve, in pixels of the original. A width or height of 0 keeps the rest.
    min_disparity : int, default 0
        The disparity of label 0, at the solved size. It may be negative.
    fill_occlusions : bool, default False
        Whether to give occluded pixels the farther neighbour's disparity after solving.
    subpixel : bool, default False
        Whether to refine each disparity by up to half a pixel after solving.
    labels : int, default 16
        The number of disparities, at the solved size.
    data_term : {"absolute", "birchfield-tomasi", "birchfield-tomasi-sum", "census"}, default "absolute"
        How two pixels are compared. Differences are averaged over the colours, except that "birchfield-tomasi-sum"
        adds them up and rounds intensities down, as the Middlebury MRF study does, so its costs are whole numbers.
    data_cap : float, default 15
        The most that one pixel's match costs.
    outside_cost : float, default 0
        The cost of a match outside the right picture. With 0, the picture's border is matched instead.
    smoothness_term : {"linear", "potts"}, default "linear"
        Whether a larger step in disparity costs more, or all steps cost the same.
    smoothness : float, default 3
        The weight w of a step in disparity.
    smoothness_cap : float, default 2
        The step at which the linear term stops growing.
    contrast_threshold, contrast_factor : float, default 8 and 3
        The weight is multiplied by the factor between neighbours whose colours differ by less than the threshold (root
        mean square).

    Examples
    --------
    >>> from lpdg_viz import Stereo
    >>> Stereo(labels=32, scale=0.5).data_term
    'absolute'
    """

    main: ClassVar[tuple[str, ...]] = (
        *("preset", "smoothness", "labels", "min_disparity"),
        *("data_term", "smoothness_term", "fill_occlusions", "subpixel"),
    )
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "plain": {name: getattr(_Energy, name) for name in _ACCURATE},
        "accurate": _ACCURATE,
        "study": _STUDY,
    }

    @classmethod
    def accurate(cls, **changes: Any) -> Self:
        """Return the settings that suit photographs: the census data term, with weights to match.

        Parameters
        ----------
        **changes
            Any fields of `Stereo` to set otherwise.

        Returns
        -------
        Stereo

        Examples
        --------
        >>> from lpdg_viz import Stereo
        >>> Stereo.accurate(labels=64).data_term
        'census'
        """
        return cls().with_values({"preset": "accurate", **changes})


@keeping_warnings
def stereo_problem(
    left: ArrayLike,
    right: ArrayLike,
    settings: Stereo | None = None,
    *,
    truth: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    title: str = "Stereo",
) -> Problem:
    """Build the problem of finding each left pixel's disparity in a rectified pair of pictures.

    At the disparity d, column c of the left picture matches column c - d of the right one.

    Parameters
    ----------
    left, right : array_like
        Grey or colour pictures of the same size, usually from 0 to 255.
    settings : Stereo, optional
        The energy, the range of disparities, and any scaling or cropping.
    truth : array_like, optional
        The true disparities in pixels of the original, with NaN where they are unknown.
    mask : array_like, optional
        The pixels at which to compare with the truth.
    title : str, default "Stereo"
        The title in the viewer and in figures.

    Returns
    -------
    Problem
        A grid model whose labels count from `settings.min_disparity`.

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import Stereo, solve, stereo_problem
    >>> left = np.random.default_rng(0).integers(0, 256, (4, 12))
    >>> problem = stereo_problem(left, np.roll(left, -2, axis=1), Stereo(labels=4))
    >>> float(np.median(solve(problem).labelling))
    2.0
    """
    settings = settings or Stereo()
    left, right = as_pair(left, right)
    rows, columns = settings.window(left.shape)
    check_grid_size(*settings.solved_shape(left.shape), settings.labels)
    _check_pair(left, right)
    mapped = {name: getattr(settings, name) for name in DisparitySettings.specs()}
    disparities = Disparities(**mapped, height=left.shape[0], width=left.shape[1])
    known = _scaled_truth(truth, mask, left.shape, settings)
    left, right = shrink(left, settings.scale), shrink(right, settings.scale)
    _check_range(columns, left.shape[1], settings)
    view = left[rows, columns]
    steps = [np.sqrt(np.mean(np.diff(view, axis=axis) ** 2, axis=2)) for axis in (1, 0)]
    across, down = (
        settings.smoothness * np.where(step < settings.contrast_threshold, settings.contrast_factor, 1.0)
        for step in steps
    )
    cap = settings.smoothness_cap if settings.smoothness_term == "linear" else 1
    mrf = MRF.from_cost_volume(_cost_volume(left, right, rows, columns, settings), across, down, cap)
    if known is not None:
        _check_truth(known, settings)
        known = known - settings.min_disparity
    return Problem(
        title, mrf, to_bytes(view), known, error_threshold=1.0, label_name="disparity", disparities=disparities
    )


def as_pair(left: ArrayLike, right: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Check that two pictures have one size, and scale them to 0..255. If only one has colour, both become grey."""
    pair = as_picture(left, "the left image"), as_picture(right, "the right image")
    if pair[0].shape[:2] != pair[1].shape[:2]:
        sizes = f"the left is {size_of(pair[0].shape)} and the right is {size_of(pair[1].shape)}"
        raise InputError(f"the two images must have the same size, but {sizes}")
    tops = [max(float(other.max()) for other in pair if other.dtype == picture.dtype) for picture in pair]
    pair = in_byte_range(pair[0], tops[0], "the pair"), in_byte_range(pair[1], tops[1], "the pair")
    if pair[0].shape != pair[1].shape:
        luma = np.array([[0.299], [0.587], [0.114]], np.float32)
        first, second = (picture @ luma if picture.shape[2] == 3 else picture for picture in pair)
        return first, second
    return pair


def _check_pair(left: np.ndarray, right: np.ndarray) -> None:
    check_contrast(left, "the left image")
    check_contrast(right, "the right image")
    means = float(left.mean()), float(right.mean())
    if max(means) > 2 * min(means) > 0:
        warn(f"the images differ in brightness, with means of {means[0]:.3g} and {means[1]:.3g}: store both alike")


def _check_range(columns: slice, width: int, settings: Stereo) -> None:
    least, most = settings.min_disparity, settings.min_disparity + settings.labels - 1
    if least >= columns.stop or columns.start - most >= width:
        raise InputError(
            f"disparities {least} to {most} put every match outside the right image, "
            f"which is {width} pixels wide at the solved size"
        )


def _cost_volume(left: Floats, right: Floats, rows: slice, columns: slice, settings: Stereo) -> Floats:
    """Costs of shape (rows, columns, labels). A cropped pixel may match one outside the crop."""
    own, last = np.arange(left.shape[1])[columns], left.shape[1] - 1
    cost = _matcher(left, right, rows, own, settings)
    volume = np.empty((rows.stop - rows.start, len(own), settings.labels))
    for label in range(settings.labels):
        other = own - label - settings.min_disparity
        volume[..., label] = np.minimum(cost(other.clip(0, last)), settings.data_cap)
        if settings.outside_cost:
            volume[:, (other < 0) | (other > last), label] = settings.outside_cost
    return volume


def _matcher(left: Floats, right: Floats, rows: slice, own: Ints, settings: Stereo) -> Callable[[Ints], Floats]:
    """Return a function that gives the cost of matching the left columns `own` with given right columns."""
    view, band = left[rows, own], right[rows]

    def absolute(other: Ints) -> Floats:
        return np.abs(view - band[:, other]).mean(axis=2)

    if settings.data_term == "absolute":
        return absolute
    if settings.data_term == "census":
        own_bits, bits = _census(left)[rows, own], _census(right)[rows]

        def census(other: Ints) -> Floats:
            unlike = np.bitwise_count(own_bits ^ bits[:, other]) / _CENSUS_SCALE
            return settings.data_cap / 2 * (2 - np.exp(-absolute(other) / _COLOUR_SCALE) - np.exp(-unlike))

        return census
    is_summed = settings.data_term == "birchfield-tomasi-sum"
    ranges = [_half_pixel_range(left[rows])[:, :, own], _half_pixel_range(band)]
    if is_summed:
        view, band, *ranges = map(np.floor, (view, band, *ranges))
    (view_low, view_high), (low, high) = ranges

    def birchfield_tomasi(other: Ints) -> Floats:
        match, forward = band[:, other], np.abs(view - view.clip(low[:, other], high[:, other]))
        by_colour = np.minimum(forward, np.abs(match - match.clip(view_low, view_high)))
        return by_colour.sum(axis=2) if is_summed else by_colour.mean(axis=2)

    return birchfield_tomasi


def _census(picture: Floats) -> np.ndarray:
    """Give each pixel a bit for each nearby pixel, set if that one is darker (Zabih and Woodfill 1994)."""
    grey = picture.mean(axis=2)
    bits = np.zeros(grey.shape, np.uint32)
    for neighbour in neighbours(grey, _CENSUS_SIDE):
        bits = bits << 1 | (neighbour < grey)
    return bits


def _half_pixel_range(picture: Floats) -> Floats:
    """The least and greatest intensity within half a pixel along the row (Birchfield and Tomasi 1998)."""
    padded = np.pad(picture, ((0, 0), (1, 1), (0, 0)), mode="edge")
    samples = np.stack([picture, (picture + padded[:, :-2]) / 2, (picture + padded[:, 2:]) / 2])
    return np.stack([samples.min(axis=0), samples.max(axis=0)])


def _scaled_truth(
    truth: ArrayLike | None, mask: ArrayLike | None, shape: tuple[int, ...], settings: Stereo
) -> Floats | None:
    """Return the true disparity of each node at the solved size, with NaN where it is unknown or masked."""
    if truth is None:
        if mask is not None:
            raise InputError("a mask needs ground truth to go with it")
        return None
    values = as_disparities(as_numbers(truth, "the ground truth"), signed=settings.min_disparity < 0)
    values = values[..., 0] if values.shape[2:] == (1,) else values
    counted = np.ones(values.shape, bool) if mask is None else as_mask(as_numbers(mask, "the mask"))
    for what, array in (("ground truth", values), ("mask", counted)):
        if array.shape != shape[:2]:
            size = size_of(array.shape) if array.ndim == 2 else f"of the shape {array.shape}"
            raise InputError(f"the {what} is {size}, but the images are {size_of(shape)}")
    values = np.where(counted, values, np.nan)
    values = settings.scale * sample(values, settings.scale)[settings.window(shape)].ravel()
    if np.isnan(values).all():
        raise InputError("the ground truth has no known, unmasked pixel in the solved part")
    return values


def _check_truth(truth: Floats, settings: Stereo) -> None:
    known, least, labels = truth[~np.isnan(truth)], settings.min_disparity, settings.labels
    if np.percentile(known, 95) > least + labels or known.max() > least + 2 * labels:
        warn(
            f"the ground truth reaches {known.max():.4g}, past the largest disparity ({least + labels - 1}): "
            "check the truth scale and the mark of unknown pixels, or allow more labels"
        )
    if np.percentile(known, 5) < least - 1:
        warn(f"the ground truth falls to {known.min():.4g}, below the least disparity ({least})")
    # Whole numbers may be a made-up scene, in which 0 and 1 are disparities like any other.
    pixels = known / settings.scale
    if np.allclose(pixels, np.rint(pixels)):
        return
    if np.abs(pixels).max() <= 1:
        warn("the ground truth stays within one pixel: check the truth scale, and that it was not normalised")
    elif pixels.min() == 0 and pixels[pixels > 0].min() > 1:
        warn("0 counts as a disparity in this ground truth; write NaN if it marks unknown pixels")

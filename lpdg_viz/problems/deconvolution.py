"""Binary deconvolution: restore x in {0, 1} from y = K x + noise.

E(x) = 81 |K x - y|^2 + smoothness * (the number of unequal 4-neighbours)

With Gaussian noise of deviation s, and a prior that charges c for each unequal pair, minus the log posterior is
|K x - y|^2 / (2 s^2) + c * (unequal pairs). So the most probable x has the least energy if smoothness = 162 s^2 c.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
import skimage
from numpy.typing import ArrayLike
from scipy import sparse

from lpdg_viz.arrays import Bools, Floats
from lpdg_viz.errors import InputError
from lpdg_viz.formats.images import read_blur
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.grid import neighbour_pairs
from lpdg_viz.model.parts import Edges
from lpdg_viz.problems.blurs import (
    BORDERS,
    FORMULAS,
    Observation,
    blur_matrix,
    edges_per_pixel,
    kernel_text,
    normalised,
    weights_text,
)
from lpdg_viz.problems.lighting import LEVELS, full_range, levels_for, levels_text
from lpdg_viz.problems.pictures import (
    Framing,
    as_picture,
    check_contrast,
    in_byte_range,
    shrink,
    size_of,
    to_bytes,
)
from lpdg_viz.problems.problem import Problem, keeping_warnings
from lpdg_viz.settings import Spec, setting

# This weight makes the coefficients of a 3x3 box blur whole numbers.
_DATA_WEIGHT = 81.0
AUTO = "auto"
# The default smoothness and noise. By the formula above, they set the prior's charge c to 2.5.
USUAL_SMOOTHNESS, _USUAL_NOISE = 4.0, 0.1
# With less smoothness, the relaxation is so loose that even a clean picture is slow to solve.
_LEAST_SMOOTHNESS = 0.5
_SMOOTHNESS = Spec(
    float, "Smoothness", "the cost of two neighbours with different labels", high=10_000, slider=(0, 20, 0.25)
)
_KERNELS = {
    "box3": "Box 3×3",
    "box5": "Box 5×5",
    "gauss3": "Gaussian 3×3",
    "gauss5": "Gaussian 5×5",
    "motion:5,0": "Motion, 5 pixels across",
    "motion:9,0": "Motion, 9 pixels across",
    "motion:5,45": "Motion, 5 pixels at 45°",
    "disc:1.5": "Disc of radius 1.5",
}


def kernel_setting(default: str, label: str, help: str) -> Any:
    """Declare a setting that holds a blur kernel, as a name, a formula or rows of weights."""
    return setting(
        default,
        label,
        help,
        choices=_KERNELS,
        other=kernel_text,
        formulas=FORMULAS,
        as_table=weights_text,
        from_file=lambda file: weights_text(read_blur(file)),
    )


class _SmoothnessOrAuto(Spec):
    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value.strip().lower() in (AUTO, ""):
            return AUTO
        try:
            return _SMOOTHNESS.parse(name, value) if isinstance(value, str) else _SMOOTHNESS.check(name, value)
        except InputError:
            raise InputError(
                f"{name} must be auto, or a number from 0 to {_SMOOTHNESS.high:,}, not {value!r}"
            ) from None


_SMOOTHNESS_OR_AUTO = _SmoothnessOrAuto(
    str,
    _SMOOTHNESS.label,
    f"{_SMOOTHNESS.help}; auto follows the noise of an already blurred picture, and is otherwise {USUAL_SMOOTHNESS:g}",
    high=40,
    formulas=(AUTO, "X"),
    slider=_SMOOTHNESS.slider,
)


def smoothness_setting(default: float) -> Any:
    """Declare a smoothness setting that cannot be "auto", for the built-in examples."""
    return field(default=default, metadata={"spec": _SMOOTHNESS})


@dataclass(frozen=True, kw_only=True)
class Deconvolution(Framing):
    """The settings for restoring a blurred black-and-white picture, for `deconvolution_problem`.

    The energy of a picture x is 81 |K x - y|^2 + smoothness * (the number of unequal neighbours), where K is the blur
    and y is the blurred, noisy picture.

    Parameters
    ----------
    scale : float, default 1
        The factor by which the picture is shrunk before solving.
    crop_left, crop_top, crop_width, crop_height : int, default 0
        The part to solve, in pixels of the original. A width or height of 0 keeps the rest.
    kernel : str or array_like, default "box3"
        The blur: a name such as "box5", "gauss3" or "motion:5,45", rows of weights, or their text, as in
        "1,2,1;2,4,2;1,2,1".
    noise : float, default 0.1
        The standard deviation of the noise that is added after blurring, where ink is 1 and paper is 0.
    smoothness : float or "auto", default "auto"
        The cost of two unequal neighbours. "auto" follows the noise of an already blurred picture, and is otherwise 4.
    seed : int, default 0
        The seed of the noise.
    invert : bool, default False
        Whether dark pixels, not bright ones, are the ink (label 1). It applies only if `levels` is "full".
    blurred : bool, default False
        Whether the picture is already blurred. If so, no blur or noise is added.
    levels : str, default "full"
        The grey levels of ink and paper: "full" for black and white, two numbers as "INK,PAPER", or "auto" to
        estimate them.
    border : str, default "zero"
        What lies outside the picture: "zero" for paper, or "reflect" for its mirror image.

    Examples
    --------
    >>> from lpdg_viz import Deconvolution
    >>> Deconvolution(kernel="gauss3", noise=0.05).smoothness
    'auto'
    """

    main: ClassVar[tuple[str, ...]] = ("kernel", "noise", "smoothness", "seed")
    kernel: str = kernel_setting("box3", "Blur kernel", "the blur, by name or as rows of weights: 1,2,1;2,4,2;1,2,1")
    noise: float = setting(
        _USUAL_NOISE, "Noise", "standard deviation of the noise added to the blurred picture", high=10
    )
    smoothness: float | str = field(default=AUTO, metadata={"spec": _SMOOTHNESS_OR_AUTO})
    seed: int = setting(0, "Noise seed", "the seed for the random noise", high=2**32 - 1)
    invert: bool = setting(
        False,
        "Dark is ink",
        "give label 1 to the dark pixels, not the bright ones; this applies only to black and white grey levels",
    )
    blurred: bool = setting(False, "Already blurred", "restore the picture as it is, without blurring it first")
    levels: str = setting(
        "full",
        "Grey levels",
        "the grey levels of ink and paper: black and white, estimated from the picture, or given from 0 to 255",
        choices=LEVELS,
        other=levels_text,
        formulas=("INK,PAPER",),
    )
    border: str = setting(
        "zero",
        "Beyond the border",
        "what the blur sees outside the picture: blank paper, or the picture's mirror image",
        choices=BORDERS,
    )


@keeping_warnings
def deconvolution_problem(
    picture: ArrayLike,
    settings: Deconvolution | None = None,
    *,
    kernel: ArrayLike | None = None,
    title: str = "Deconvolution",
) -> Problem:
    """Build the problem of restoring a black-and-white picture from a blurred, noisy one.

    Parameters
    ----------
    picture : array_like
        Booleans, or a grey or colour picture from 0 to 255. It is thresholded, kept as the ground truth, and blurred,
        unless `settings.blurred` says that it is blurred already.
    settings : Deconvolution, optional
        The blur, the noise and the smoothness.
    kernel : array_like, optional
        The weights of a blur to use in place of `settings.kernel`.
    title : str, default "Deconvolution"
        The title in the viewer and in figures.

    Returns
    -------
    Problem
        A model with one node for each pixel, where the label 1 is ink.

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import Deconvolution, deconvolution_problem, solve
    >>> square = np.pad(np.ones((4, 4), bool), 2)
    >>> print(solve(deconvolution_problem(square, Deconvolution(noise=0.01))).error_percent)
    0.0
    """
    settings = settings or Deconvolution()
    weights = normalised(settings.kernel if kernel is None else kernel)
    picture = as_picture(picture, "the picture")
    shape = settings.solved_shape(picture.shape)
    _check_size(shape, weights)
    levels = in_byte_range(picture, float(picture.max()), "the picture")
    if settings.blurred or levels.min() == levels.max():  # a threshold copes with any other range
        check_contrast(levels, "the picture")
    picture = picture if picture.dtype == bool else levels
    blur, grey, truth = blur_matrix(shape, weights, settings.border), grey_levels(picture, settings), None
    if not settings.blurred:
        ink, is_ink_dark = binarise(picture, settings)
        truth = ink.ravel().astype(float)
        observed = blur @ truth + np.random.default_rng(settings.seed).normal(0, settings.noise, truth.size)
        grey, smoothness = 255 * (1 - observed if is_ink_dark else observed), USUAL_SMOOTHNESS
    else:
        is_full = settings.levels == "full"
        found = full_range(grey, blur, settings.invert) if is_full else levels_for(grey, blur, settings.levels)
        observed, is_ink_dark = found.ink_in(grey), found.is_ink_dark
        smoothness = _smoothness_for(found.noise / found.contrast)
    if settings.smoothness != AUTO:
        smoothness = float(settings.smoothness)
    mrf, image = _model(shape, blur, observed.ravel(), smoothness), to_bytes(grey.reshape(*shape, 1))
    observation = Observation(observed.reshape(shape), weights, settings.border, is_ink_dark)
    return Problem(title, mrf, image, truth, label_name="ink", observation=observation)


def _smoothness_for(noise: float) -> float:
    """Choose a smoothness, given the noise as a fraction of the contrast. Two digits make it easy to type again."""
    smoothness = np.clip(USUAL_SMOOTHNESS * (noise / _USUAL_NOISE) ** 2, _LEAST_SMOOTHNESS, _SMOOTHNESS.high)
    return float(f"{smoothness:.2g}")


def smoothness_of(problem: Problem) -> float:
    """Read a deconvolution's smoothness from its model, where it is the only cost of an edge at labels (0, 1)."""
    return float((problem.edits.built if problem.edits else problem.mrf).edges.tables[1::4].max(initial=0))


def grey_levels(picture: np.ndarray, settings: Deconvolution) -> Floats:
    """Return the picture scaled, cropped and grey, from 0 to 255."""
    grey = shrink(picture, settings.scale)[settings.window(picture.shape)].mean(axis=2)
    return 255 * grey if picture.dtype == bool else grey


def binarise(picture: np.ndarray, settings: Deconvolution) -> tuple[Bools, bool]:
    """Return which pixels of a sharp picture are ink, and whether ink is dark.

    Otsu's threshold decides, unless the settings give or estimate the levels of ink and paper.
    """
    grey = grey_levels(picture, settings)
    if settings.levels != "full":
        found = levels_for(grey, sparse.eye_array(grey.size, format="csr"), settings.levels)
        return found.ink_in(grey) > 0.5, found.is_ink_dark
    ink = 1 - grey / 255 if settings.invert else grey / 255
    is_plain = picture.dtype == bool or np.ptp(ink) == 0
    return ink > (0.5 if is_plain else skimage.filters.threshold_otsu(ink)), settings.invert


def most_pixels(kernel: ArrayLike) -> int:
    """The size of the largest picture that can be restored under this kernel, within the limit on memory."""
    weights, fixed = normalised(kernel), limits.memory_needed(0, 0, 0)
    return (limits.MAX_MEMORY - fixed) // (limits.memory_needed(*_solver_size(1, weights)) - fixed)


def _check_size(shape: tuple[int, int], kernel: Floats) -> None:
    advice = f"crop the {size_of(shape)} picture or reduce the scale"
    limits.check_memory(*_solver_size(shape[0] * shape[1], kernel), advice)


def _solver_size(pixels: int, kernel: Floats) -> tuple[int, int, int]:
    """Estimate the solver's counts of regions, table entries and message entries, for the memory limit."""
    edges = pixels * max(2, edges_per_pixel(kernel))
    # Clusters come to cover nearly every pixel here, and take several times the model's memory.
    return pixels + edges, 4 * edges, 40 * edges


def _model(shape: tuple[int, int], blur: sparse.csr_array, observed: Floats, smoothness: float) -> MRF:
    """Write the energy as a pairwise model, by expanding |K x - y|^2 and using x^2 = x for binary x."""
    gram = _DATA_WEIGHT * (blur.T @ blur)
    pairs = np.concatenate([neighbour_pairs(shape, 0, 1), neighbour_pairs(shape, 1, 0)])
    prior = sparse.csr_array((np.full(len(pairs), smoothness), tuple(pairs.T)), shape=gram.shape)
    coupling = sparse.triu(2 * gram, k=1, format="csr")
    joined = (abs(coupling) + prior).tocoo()
    ends = np.stack(joined.coords, axis=1).astype(np.int64)[np.lexsort(joined.coords[::-1])]
    tables = np.zeros((len(ends), 4))
    if len(ends):
        tables[:, 1] = tables[:, 2] = prior[tuple(ends.T)]
        tables[:, 3] = coupling[tuple(ends.T)]
    unary = np.zeros((len(observed), 2))
    unary[:, 1] = gram.diagonal() - 2 * _DATA_WEIGHT * (blur.T @ observed)
    edges = Edges(ends, np.zeros(len(ends)), np.ones(len(ends)), 4 * np.arange(len(ends)), tables.ravel())
    constant = _DATA_WEIGHT * float(np.square(observed).sum())
    return MRF(np.full(len(observed), 2), unary.ravel(), edges, constant=constant, shape=shape)

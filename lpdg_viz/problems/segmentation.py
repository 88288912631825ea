"""Segmenting a photograph, from scribbles on it or from a network's class probabilities (Boykov and Jolly 2001).

E(x) = sum_p cost(p, x_p) + sum_pq w_pq * [x_p != x_q], where w_pq falls with the contrast between p and q.
"""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import skimage
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints, read_only
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.model.arguments import check_grid_size
from lpdg_viz.model.grid import neighbour_pairs
from lpdg_viz.problems.colour_models import lab_colours, segment_means
from lpdg_viz.problems.edits import FREE, Edits
from lpdg_viz.problems.pictures import shrink, to_bytes
from lpdg_viz.problems.placing import as_photograph
from lpdg_viz.problems.problem import Problem, keeping_warnings
from lpdg_viz.problems.scribbles import MOST_LABELS, as_probabilities, as_scribbles
from lpdg_viz.settings import Settings, setting

_LEAST_PROBABILITY = 1e-6
_LEAST_LIKENESS = 0.02  # so that even across a strong contour the shortest border wins


@dataclass(frozen=True, kw_only=True)
class Segmentation(Settings):
    """The settings of a segmentation energy, for `segmentation_problem`.

    Parameters
    ----------
    smoothness : float, default 8
        The cost of different labels on neighbours of the same colour. It falls towards 0 as their colours part.
    repulsion : float, default 0
        The reward for different labels across a contour, as a multiple of the smoothness.
    superpixels : int, default 0
        Roughly how many segments to cut the photograph into. With 0, each pixel is a node.
    label_names : str, default ""
        A name for each label, with commas between. By default there are as many labels as the scribbles or the
        probabilities have, and at least two.
    most_pixels : int, default 135000
        A larger photograph is shrunk to this many pixels.

    Examples
    --------
    >>> from lpdg_viz import Segmentation
    >>> Segmentation(superpixels=900).smoothness
    8.0
    """

    main: ClassVar[tuple[str, ...]] = ("smoothness", "repulsion", "superpixels", "label_names")
    smoothness: float = setting(
        8.0,
        "Smoothness",
        "the cost of different labels on neighbours of the same colour",
        high=1000,
        slider=(0, 40, 0.5),
    )
    repulsion: float = setting(
        0.0,
        "Repulsion",
        "the reward for different labels across a contour, as a multiple of the smoothness",
        high=10,
        slider=(0, 1, 0.02),
    )
    superpixels: int = setting(
        0, "Superpixels", "roughly how many segments the photograph is cut into; 0 labels each pixel", high=20_000
    )
    label_names: str = setting("", "Label names", "a name for each label, with commas between", high=10_000)
    most_pixels: int = setting(
        135_000, "Most pixels", "a larger photograph is shrunk to this many pixels", low=4, high=4_000_000
    )


@keeping_warnings
def segmentation_problem(
    photo: ArrayLike,
    settings: Segmentation | None = None,
    *,
    scribbles: ArrayLike | None = None,
    probabilities: ArrayLike | None = None,
    title: str = "Segmentation",
) -> Problem:
    """Build the problem of giving each pixel of a photograph a label, such as "object" or "background".

    Scribbles pin their pixels. Unless probabilities are given, each label's colours are learnt from its scribbles too.
    More can be added with `Problem.with_pins`, or with the brush in `explore`.

    Parameters
    ----------
    photo : array_like
        A grey or colour picture.
    settings : Segmentation, optional
        The smoothness, the names of the labels, and whether the nodes are pixels or superpixels.
    scribbles : array_like of int, shape (rows, columns), optional
        The label of each marked pixel, and -1 where nothing is marked.
    probabilities : array_like, shape (rows, columns, labels), optional
        Each pixel's probability of each label. Labels may also come first, and logits are converted, with a warning.
    title : str, default "Segmentation"
        The title in the viewer and in figures.

    Returns
    -------
    Problem

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import segmentation_problem, solve
    >>> photo = np.array([[20, 20, 20, 200, 200]] * 2, np.uint8)
    >>> marks = [[0, -1, -1, -1, -1], [-1, -1, -1, -1, 1]]
    >>> solve(segmentation_problem(photo, scribbles=marks)).labelling[:5].tolist()
    [0, 0, 0, 1, 1]
    """
    if not isinstance(settings, Segmentation | None):
        raise InputError("the second argument is a Segmentation; give the scribbles as scribbles=")
    settings, whole = settings or Segmentation(), as_photograph(photo)
    shape = whole.shape[0], whole.shape[1]
    marks = None if scribbles is None else as_scribbles(scribbles, shape)
    likely = None if probabilities is None else as_probabilities(probabilities, shape)
    names = _names(settings.label_names, marks, likely)
    scale = min(math.sqrt(settings.most_pixels / math.prod(shape)), 1)
    picture = whole if scale == 1 else to_bytes(shrink(whole, scale))
    rows, columns = picture.shape[:2]
    check_grid_size(rows, columns, len(names))
    colours = np.broadcast_to(picture, (rows, columns, 3))
    if settings.superpixels:
        segments = skimage.segmentation.slic(colours, settings.superpixels, compactness=18, sigma=1, start_label=0)
    else:
        segments = np.arange(rows * columns).reshape(rows, columns)
    unary = np.zeros((segments.max() + 1, len(names)))
    if likely is not None:
        unary = -np.log(segment_means(shrink(likely, scale).reshape(-1, len(names)), segments).clip(_LEAST_PROBABILITY))
    mrf = _contrast_potts(unary, colours, segments, settings)
    unpinned = Edits.none_of(mrf)
    problem = Problem(
        title,
        mrf,
        picture,
        segments=segments if settings.superpixels else None,
        label_names=names,
        edits=replace(unpinned, learnt_from=unpinned.pins if likely is None else None),
        original_shape=shape,
    )
    return problem if marks is None else with_scribbles(problem, marks)


def with_scribbles(problem: Problem, marks: Ints) -> Problem:
    """Replace a segmentation's pins by marks on a picture of any size. A node takes the commonest mark on it."""
    cells, (rows, columns) = cells_of(problem), np.nonzero(marks != FREE)
    if cells.size > marks.size:
        return with_scribbles(problem, resampled(marks, cells.shape))
    places = (
        ((2 * axis + 1) * size) // (2 * length)
        for axis, size, length in zip((rows, columns), cells.shape, marks.shape, strict=True)
    )
    votes = np.zeros((problem.mrf.node_count, int(problem.mrf.label_counts.max())), np.int32)
    np.add.at(votes, (cells[tuple(places)], marks[rows, columns]), 1)
    pins = np.where(votes.any(axis=1), votes.argmax(axis=1), FREE).astype(np.int16)
    return problem.with_edits(replace(problem.present_edits, pins=read_only(pins))).with_pins([], None)


def cells_of(problem: Problem) -> Ints:
    """Return each pixel's node."""
    return (
        np.arange(problem.mrf.node_count).reshape(problem.mrf.shape or -1)
        if problem.segments is None
        else problem.segments
    )


def resampled(values: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Bring a map of labels to another size, by taking the nearest pixel."""
    return values[
        np.ix_(*((2 * np.arange(new) + 1) * old // (2 * new) for new, old in zip(shape, values.shape, strict=True)))
    ]


def _names(text: str, marks: Ints | None, likely: Floats | None) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    needed = max(2, 0 if marks is None else int(marks.max()) + 1)
    if likely is not None and max(needed, len(names)) > likely.shape[2]:
        raise InputError(f"the probabilities have {likely.shape[2]} labels, but the scribbles or the names have more")
    count = max(needed if likely is None else likely.shape[2], len(names))
    if count > MOST_LABELS:
        raise InputError(f"a segmentation takes at most {MOST_LABELS} labels, not {count:,}")
    usual = ["background", "object"] if count == 2 else [f"label {label}" for label in range(count)]
    return names + usual[len(names) :]


def _contrast_potts(unary: Floats, colours: np.ndarray, segments: Ints, settings: Segmentation) -> MRF:
    """Join neighbouring nodes by Potts edges. Contrast is measured against the photograph's own mean contrast."""
    ends = segments.ravel()[np.concatenate([neighbour_pairs(segments.shape, *step) for step in ((0, 1), (1, 0))])]
    if settings.superpixels:
        ends = np.unique(np.sort(ends[ends[:, 0] != ends[:, 1]]), axis=0)
    means = lab_colours(colours, segments)
    contrasts = np.square(means[ends[:, 0]] - means[ends[:, 1]]).sum(axis=1)
    likeness = np.exp(-contrasts / max(2 * contrasts.sum() / max(len(ends), 1), 1))
    weights = settings.smoothness * (likeness.clip(_LEAST_LIKENESS) - settings.repulsion * (1 - likeness))
    if settings.superpixels:
        return replace(MRF.from_edges(unary, ends, weights), shape=None)
    (rows, columns), across = segments.shape, segments[:, 1:].size
    horizontal, vertical = weights[:across].reshape(rows, columns - 1), weights[across:].reshape(rows - 1, columns)
    return MRF.from_cost_volume(unary.reshape(rows, columns, -1), horizontal, vertical)

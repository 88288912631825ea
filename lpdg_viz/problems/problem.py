"""`Problem`: a model with the picture, ground truth and names that give it meaning."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial, wraps
from numbers import Real
from typing import ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.errors import InputError, collecting_warnings, warn
from lpdg_viz.formats.labelling_png import label_ramp
from lpdg_viz.formats.levels import as_mask, as_plane
from lpdg_viz.formats.raster import check_pixel_count
from lpdg_viz.model import MRF
from lpdg_viz.model.changes import has_same_graph, is_equal, sharing
from lpdg_viz.model.conversion import as_numbers, has_shape
from lpdg_viz.problems.appearance import Pictures, Render, RenderedPictures, as_label_colors
from lpdg_viz.problems.blurs import Observation
from lpdg_viz.problems.colour_models import learnt_costs
from lpdg_viz.problems.disparities import Disparities
from lpdg_viz.problems.edits import Edits
from lpdg_viz.problems.pictures import size_of
from lpdg_viz.problems.placing import (
    as_names,
    as_photograph,
    as_positions,
    as_segments,
    as_text,
    by_segment,
    check_covers,
)
from lpdg_viz.problems.truth import truth_in_labels

_Arguments = ParamSpec("_Arguments")
NO_DISPARITIES = "only a stereo problem that knows the size of its pair has a disparity map"


@dataclass(frozen=True, eq=False)
class Problem:
    """A model together with the picture that it came from and, where known, the right answer.

    A problem can be passed wherever an `MRF` can. The viewer then draws the gaps over its picture.

    Parameters
    ----------
    title : str
        The title in the viewer and in figures.
    mrf : MRF
        The model.
    image : array_like, optional
        A grey or colour picture. Under a grid or segments it has their size, or is an enlargement.
    truth : array_like, optional
        The right label of each node, with NaN where it is unknown.
    error_threshold : float, default 0
        A label further than this from the truth counts as wrong.
    label_name : str, default "label"
        What a label stands for, such as "disparity".
    warnings : tuple of str, optional
        Warnings about the input, to show with the problem.
    segments : array_like of int, optional
        Each pixel's node, numbered from 0 or from 1, with -1 for none. The problem keeps them counted from 0.
    positions : array_like of shape (nodes, 2), optional
        The (x, y) of each node, with y downwards and in the image's pixels if there is one. Give positions or segments,
        not both.
    label_names : sequence of str, optional
        A name for each label, which then gets a colour of its own.
    label_colors : array_like of shape (labels,) or (labels, 3), optional
        The grey level or the red, green and blue of each label, from 0 to 255, in which labellings are drawn.
    render : callable, optional
        A function that turns a labelling into the picture to show for it, such as a montage. It gets integers of the
        shape (rows, columns) for a grid, and otherwise one for each node. It returns a grey or colour picture, from 0
        to 255 or from 0 to 1, of the size of the grid, segments or image, or an enlargement. It is tried once here,
        on an arbitrary labelling. If it fails later, that labelling is drawn in its labels' colours, with a warning.
    mask : array_like, optional
        True or white at the nodes whose errors count, in the shape of the truth. Elsewhere the truth becomes unknown.
    pictures : optional
        Set by `open_run`: the pictures that a saved run holds in place of `render`.
    disparities, observation : optional
        Set by `stereo_problem` and `deconvolution_problem`: how labels become disparities, and the blurred picture with
        its kernel.
    edits, original_shape : optional
        Set by `with_pins`, `with_costs` and `segmentation_problem`: how `mrf` came from the model as it was built, and
        the rows and columns of a photograph before it was shrunk.

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import MRF, Problem, solve
    >>> image = np.array([[0.1, 0.9], [0.2, 0.8]])
    >>> mrf = MRF.from_cost_volume(np.stack([image, 1 - image], axis=2), 0.1, 0.1)
    >>> print(solve(Problem("Halves", mrf, image, truth=[[0, 1], [0, 1]])).error_percent)
    0.0

    Draw the two labels in black and white, and count errors only in the top row:

    >>> problem = Problem("Halves", mrf, truth=[[0, 1], [1, 1]], mask=[[1, 1], [0, 0]], label_colors=[0, 255])
    >>> print(solve(problem).error_percent)
    0.0
    """

    title: str
    mrf: MRF
    image: np.ndarray | None = field(default=None, repr=False)  # uint8 (rows, columns, 1 or 3)
    truth: Floats | None = field(default=None, repr=False)  # per node, in labels; NaN where unknown or masked
    error_threshold: float = 0.0  # a label further than this from the truth is wrong
    label_name: str = "label"
    warnings: tuple[str, ...] = ()
    _: KW_ONLY
    segments: np.ndarray | None = field(default=None, repr=False)  # each pixel's node, or -1; kept counted from 0
    positions: Floats | None = field(default=None, repr=False)  # (x, y) of each node; over an image, in its pixels
    label_names: Sequence[str] | None = None
    label_colors: np.ndarray | None = field(default=None, repr=False)  # uint8 (labels, 3)
    render: Render | None = field(default=None, repr=False)
    mask: Bools | None = field(default=None, repr=False)  # per node
    pictures: Pictures | None = field(default=None, repr=False)  # those of `render`, or of a saved run
    disparities: Disparities | None = field(default=None, repr=False)  # what the labels of a stereo model mean
    observation: Observation | None = field(default=None, repr=False)  # of a deconvolution
    edits: Edits | None = field(default=None, repr=False)
    original_shape: tuple[int, int] | None = field(default=None, repr=False)  # of a segmentation's photograph

    def __post_init__(self) -> None:
        if not isinstance(self.mrf, MRF):
            raise InputError(f"a Problem takes a title and then an MRF, not a {type(self.mrf).__name__}")
        keep, count = partial(object.__setattr__, self), self.mrf.node_count
        keep("title", as_text(self.title))
        if self.edits and self.edits.mrf is not self.mrf:  # `replace` has changed the model
            keep("edits", None)
        keep("label_name", as_text(self.label_name))
        if not (isinstance(self.error_threshold, Real) and 0 <= float(self.error_threshold) < np.inf):
            raise InputError(f"the error threshold must be a number of at least 0, not {self.error_threshold!r}")
        keep("error_threshold", float(self.error_threshold))
        if self.label_names is not None:
            keep("label_names", as_names(self.label_names, int(self.mrf.label_counts.max())))
        if self.label_colors is not None:
            keep("label_colors", as_label_colors(self.label_colors, int(self.mrf.label_counts.max())))
        if self.image is not None:
            keep("image", as_photograph(self.image))
        if self.segments is not None and self.positions is not None:
            raise InputError("give the segments or the positions, not both")
        if self.segments is not None:
            keep("segments", as_segments(self.segments, count))
        if self.positions is not None:
            keep("positions", as_positions(self.positions, count, self.image))
        elif self.image is not None:
            self._check_covered(self.image)
        if self.disparities and (self.disparities.shape != self.mrf.shape or np.ptp(self.mrf.label_counts)):
            raise InputError("the disparities do not fit the model's grid")
        if self.original_shape:
            check_pixel_count(math.prod(self.original_shape))
            if self.image is None or (np.less(self.original_shape, self.image.shape[:2])).any():
                raise InputError("the original shape is smaller than the image")
        if self.mask is not None:
            if self.truth is None:
                raise InputError("a mask says where errors count, so it needs a truth to go with it")
            keep("mask", as_mask(self.mrf.by_node(self._plane(self.mask, "the mask"), "the mask")))
        if self.truth is not None:
            keep("truth", self._checked_truth(self.truth))
        keep("pictures", self._pictures())

    def _pictures(self) -> Pictures | None:
        known = self.pictures  # from the problem that this one is a changed copy of, or from a saved run
        if self.render is None:
            return None if isinstance(known, RenderedPictures) else known
        under = self.image if self.positions is not None else self.segments
        cells = under.shape[:2] if under is not None else self.mrf.shape if self.positions is None else None
        if isinstance(known, RenderedPictures) and (known.render, known.mrf, known.cells) == (
            self.render,
            self.mrf,
            cells,
        ):
            return known
        return RenderedPictures(self.render, self.mrf, cells)

    def _checked_truth(self, values: ArrayLike) -> Floats:
        truth = self.mrf.by_node(self._plane(values, "the truth"), "the truth").astype(np.float64)
        truth[~np.isfinite(truth)] = np.nan
        if self.mask is not None:
            truth[~self.mask] = np.nan
        if not self.disparities:  # stereo_problem has already marked unknown pixels, and -1 or 255 may be real there
            truth = truth_in_labels(truth, self.mrf.label_counts, self.error_threshold)
        if np.isnan(truth).all():
            raise InputError(f"the truth has no known value{'' if self.mask is None else ' where the mask is true'}")
        return truth

    def _plane(self, values: ArrayLike, what: str) -> np.ndarray:
        """The values as an array, with one channel if they are a grey picture of the grid or of the segments."""
        array = as_numbers(values, what)
        is_picture = array.shape[:2] in (self.mrf.shape, getattr(self.segments, "shape", None))
        return as_plane(array) if is_picture else array

    def _check_covered(self, image: np.ndarray) -> None:
        if self.segments is not None:
            check_covers(image, self.segments.shape, f"the segments are {size_of(self.segments.shape)}")
        elif self.mrf.shape:
            check_covers(image, self.mrf.shape, f"the model is a {size_of(self.mrf.shape)} grid")
        else:
            raise InputError(
                f"the image is {size_of(image.shape)}, but the model is not a grid; give its segments or positions too"
            )

    @property
    def is_ink_dark(self) -> bool:
        """Whether label 1 is drawn dark, and label 0 bright."""
        return self.observation is not None and self.observation.is_ink_dark

    @property
    def label_ramp(self) -> list[str]:
        """The colours of the labels from first to last: one for each, or stops to interpolate between."""
        if self.label_colors is not None:
            return [f"#{colour.tobytes().hex()}" for colour in self.label_colors]
        return label_ramp(int(self.mrf.label_counts.max()), bool(self.label_names), self.is_ink_dark)

    @property
    def node_word(self) -> str:
        """What sentences call a node."""
        return (
            "segment" if self.segments is not None else "pixel" if self.mrf.shape and self.positions is None else "node"
        )

    def name_of_label(self, label: int) -> str:
        """Return what the screen calls a label."""
        first = self.disparities.min_disparity if self.disparities else 0
        return self.label_names[label] if self.label_names else str(first + label)

    def with_pins(self, nodes: ArrayLike, label: int | None) -> "Problem":
        """Pin some nodes to a label, as the explorer's brush does. A new pin replaces a node's old one.

        Parameters
        ----------
        nodes : array_like of int or of bool
            The numbers of the nodes, or a flag for each node, flat or in the shape of the grid.
        label : int or None
            The label that they must take. None frees them.

        Returns
        -------
        Problem
            A new problem on the same graph, for `solve` or `Solver.update`.

        Examples
        --------
        >>> from lpdg_viz import example, solve
        >>> pinned = example("triangle").with_pins([0, 1, 2], 1)
        >>> solve(pinned).energy, solve(pinned.with_pins([0, 1, 2], None)).energy
        (18.0, 5.0)
        """
        return self.with_edits(self._learning(self.present_edits.with_pins(nodes, label)))

    def with_costs(self, nodes: Iterable[int], costs: ArrayLike) -> "Problem":
        """Replace the costs of one node or one edge, as typing them in the inspector does. Any pins stay.

        Parameters
        ----------
        nodes : iterable of int
            One node, or the two nodes of an edge.
        costs : array_like
            The new table, with one axis for each of these nodes.

        Returns
        -------
        Problem
            A new problem on the same graph.

        Examples
        --------
        >>> from lpdg_viz import example, solve
        >>> solve(example("triangle").with_costs([0, 1], [[0, 0], [0, 0]])).energy
        3.0
        """
        return self.with_edits(self.present_edits.with_costs(nodes, costs))

    def with_edits_of(self, earlier: "Problem") -> "Problem":
        """Give this problem the pins and the typed costs of another one on the same graph.

        Parameters
        ----------
        earlier : Problem
            Usually the same problem, built with other settings.

        Returns
        -------
        Problem

        Examples
        --------
        >>> from lpdg_viz import example, solve
        >>> pinned = example("junction").with_pins([0], 1)
        >>> int(solve(example("junction").with_edits_of(pinned)).labelling[0])
        1
        """
        own, theirs = self.present_edits, earlier.present_edits
        if not has_same_graph(own.built, theirs.built):
            raise InputError("the two problems have different graphs, so the edits of one do not fit the other")
        built, learnt_from = own.built, own.learnt_from
        if learnt_from is not None and theirs.learnt_from is not None and is_equal(self.image, earlier.image):
            built, learnt_from = replace(built, unary=theirs.built.unary), theirs.learnt_from
        edits = replace(theirs, built=sharing(built, theirs.built), learnt_from=learnt_from)
        return self.with_edits(self._learning(edits))

    @property
    def present_edits(self) -> Edits:
        """The edits that gave `mrf`, even if there are none."""
        return self.edits or Edits.none_of(self.mrf)

    def with_edits(self, edits: Edits | None) -> "Problem":
        """Return this problem with the model that these edits make, which has the same graph. None changes nothing."""
        if edits is None or edits is self.edits:
            return self
        edited = copy.copy(self)  # all else has been checked
        vars(edited).update(mrf=edits.mrf, edits=edits)
        return edited

    def _learning(self, edits: Edits) -> Edits:
        if self.image is None or not edits.needs_learning:
            return edits
        return edits.having_learnt(learnt_costs(self.image, self.segments, edits.pins, int(self.mrf.label_counts[0])))

    def check_labelling(self, labelling: ArrayLike) -> Ints:
        """Return a label for each node, as `MRF.check_labelling` does. Over segments, each pixel may have a label."""
        labels = self._plane(labelling, "the labelling")
        if self.segments is not None and labels.shape != (self.mrf.node_count,):
            if has_shape(labels, self.segments.shape):
                labels = by_segment(labels, self.segments, self.mrf)
            elif labels.size != self.mrf.node_count:
                wanted = f"{self.segments.shape} or {(self.mrf.node_count,)}"
                raise InputError(f"the labelling has the shape {labels.shape}, but the model needs {wanted}")
        return self.mrf.check_labelling(labels)

    def disparity_map(self, labelling: ArrayLike) -> Floats:
        """Convert a stereo labelling to disparities, filled and refined as the problem's settings ask.

        Parameters
        ----------
        labelling : array_like of int
            One label for each node. Labels count from `min_disparity`.

        Returns
        -------
        ndarray of float, shape (rows, columns)
            The disparities, at the size and in the pixels of the original pictures.

        Examples
        --------
        >>> import numpy as np
        >>> from lpdg_viz import Stereo, stereo_problem
        >>> left = np.random.default_rng(0).integers(0, 256, (4, 12))
        >>> problem = stereo_problem(left, np.roll(left, -2, axis=1), Stereo(labels=3, min_disparity=1))
        >>> float(problem.disparity_map(np.ones((4, 12)))[0, 5])
        2.0
        """
        if not self.disparities:
            raise InputError(NO_DISPARITIES)
        return self.disparities.at_original_size(self.mrf, self.check_labelling(labelling))

    def refined(self, labelling: ArrayLike) -> Floats | None:
        """The labels after filling and sub-pixel refinement, or None if neither is asked for."""
        mapped = self.disparities
        return mapped.refined(self.mrf, self.check_labelling(labelling)) if mapped and mapped.refinements else None

    def errors(self, labelling: ArrayLike) -> Bools | None:
        """Which nodes are wrong, or None without a truth."""
        if self.truth is None:
            return None
        values = as_numbers(labelling, "the labelling")
        # With a threshold the labels measure something, and values between them, such as `refined`, can be scored.
        is_refined = self.error_threshold > 0 and values.dtype.kind == "f" and values.size == self.mrf.node_count
        if is_refined and np.isfinite(values).all():
            off = self.mrf.by_node(values, "the labelling") - self.truth
        else:
            off = self.check_labelling(values) - self.truth
        return np.abs(off, out=off) > self.error_threshold

    def error_percent(self, labelling: ArrayLike) -> float | None:
        """Compare a labelling with the ground truth.

        Parameters
        ----------
        labelling : array_like
            One label for each node.

        Returns
        -------
        float or None
            The percentage of wrong nodes among those whose truth is known, or None without a truth.

        Examples
        --------
        >>> from lpdg_viz import MRF, Problem
        >>> problem = Problem("Four nodes", MRF.from_factors([2] * 4, []), truth=[0, 0, 1, 1])
        >>> print(problem.error_percent([0, 1, 1, 1]))
        25.0
        """
        errors = self.errors(labelling)
        if errors is None or self.truth is None:
            return None
        return 100 * np.count_nonzero(errors) / np.count_nonzero(np.isfinite(self.truth))

    def truth_labelling(self, fallback: ArrayLike) -> Ints | None:
        """Turn the ground truth into a labelling, by rounding it and clipping it to the labels.

        Parameters
        ----------
        fallback : array_like of int
            A labelling that supplies the labels where the truth is unknown.

        Returns
        -------
        ndarray of int or None
            One label for each node, or None without a truth.

        Examples
        --------
        >>> from lpdg_viz import MRF, Problem
        >>> problem = Problem("Three nodes", MRF.from_factors([2] * 3, []), truth=[1, float("nan"), 1])
        >>> problem.truth_labelling(fallback=[0, 0, 0]).tolist()
        [1, 0, 1]
        """
        if self.truth is None:
            return None
        labels = np.where(np.isnan(self.truth), self.check_labelling(fallback), np.rint(self.truth))
        return labels.clip(0, self.mrf.label_counts - 1).astype(np.int64)


def with_warnings(build: Callable[[], Problem]) -> Problem:
    """Call `build`, and store the warnings that it gives in the problem, for the app or command to show."""
    with collecting_warnings() as told:
        problem = build()
    return replace(problem, warnings=tuple(dict.fromkeys((*told, *problem.warnings)))) if told else problem


def keeping_warnings(builder: Callable[_Arguments, Problem]) -> Callable[_Arguments, Problem]:
    """Make a public builder keep its warnings in the problem, besides telling its caller."""

    @wraps(builder)
    def build(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> Problem:
        problem = with_warnings(lambda: builder(*arguments, **keywords))
        for sentence in problem.warnings:
            warn(sentence)
        return problem

    return build


def as_problem(model: Problem | MRF) -> Problem:
    """Return a problem as it is, and a bare model as a problem with no picture."""
    return model if isinstance(model, Problem) else Problem("Model", model)

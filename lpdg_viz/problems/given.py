"""Check a labelling that the user supplies, and compare it with a run."""

import itertools
from collections.abc import Iterable
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Ints, read_only
from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import File, FilePath, load, naming
from lpdg_viz.formats.images import read_numbers
from lpdg_viz.formats.labelling_files import PICTURE_SUFFIXES, read_labels
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.truth import with_white_as_one
from lpdg_viz.solver.frame import Frame, gap_between
from lpdg_viz.solver.result import Result

MOST_AUDITED, MOST_AUDITED_LABELS = 10_000, 2**27


class Standing(NamedTuple):
    """How a labelling compares with a run's bound and its best labelling."""

    energy: float
    gap: float  # its energy less the lower bound
    above_best: float  # its energy less that of the run's best labelling
    differing: int  # the number of nodes at which the two differ


def standing_of(problem: Problem, labelling: Ints, run: Frame | Result) -> Standing:
    energy, differing = problem.mrf.energy(labelling), int(np.count_nonzero(labelling != run.labelling))
    above_best = energy - run.energy if differing and energy != run.energy else 0.0
    return Standing(energy, gap_between(energy, run.lower_bound), above_best, differing)


def labelling_for(problem: Problem | MRF, source: ArrayLike | File | FilePath) -> Ints:
    """Read a labelling from an array or a file, and check that it fits a model.

    Parameters
    ----------
    problem : Problem or MRF
        The model that the labelling is for.
    source : array_like or path
        The labels: flat, in the shape of the grid, or one for each pixel if the problem has segments. docs/formats.md
        lists the kinds of file.

    Returns
    -------
    ndarray of int, shape (nodes,)
        The label of each node, read-only.

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import MRF, labelling_for
    >>> grid = MRF.from_cost_volume(np.zeros((2, 2, 3)), 1, 1)
    >>> labelling_for(grid, [[0, 1], [2, 0]]).tolist()
    [0, 1, 2, 0]
    """
    problem = Problem("", problem) if isinstance(problem, MRF) else problem
    if not isinstance(source, File | str | PathLike):
        return read_only(problem.check_labelling(source))
    file = load(source)
    labels = read_labels(file)
    if file.format in PICTURE_SUFFIXES:
        labels = with_white_as_one(labels, problem.mrf.label_counts)
    with naming(file.name):
        return read_only(problem.check_labelling(labels))


def labellings_for(problem: Problem, source: Iterable[ArrayLike] | File | FilePath) -> Ints:
    """Return a stack of labellings, (steps, nodes), from an NPY file or from labellings in order."""
    if isinstance(source, File | str | PathLike):
        with naming((file := load(source)).name):
            if file.format != ".npy":
                raise InputError("a stack of labellings must be an NPY file, with one labelling after another")
            return labellings_for(problem, read_numbers(file))
    if not isinstance(source, Iterable) or getattr(source, "ndim", 2) < 2:
        raise InputError("an audit needs several labellings, one after another along the first axis")
    most, stack = min(MOST_AUDITED, MOST_AUDITED_LABELS // problem.mrf.node_count), []
    for step, labelling in enumerate(itertools.islice(source, most + 1)):
        with naming(f"labelling {step}"):
            stack.append(problem.check_labelling(labelling).astype(np.int16))
    if not 0 < len(stack) <= most:
        raise InputError(f"an audit of this model takes from 1 to {most:,} labellings")
    return read_only(np.stack(stack))

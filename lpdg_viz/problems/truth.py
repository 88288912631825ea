"""Reading a ground truth as labels, with the marks that data sets use for unknown pixels."""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import warn

_WHITES = (255, 65535)
_MARKS = (-1, *_WHITES)


def with_white_as_one(values: np.ndarray, label_counts: Ints) -> np.ndarray:
    """For a model with two labels, read a black-and-white mask as 0 and 1. Other values are left as they are."""
    if label_counts.max() == 2 and not (values == 1).any():
        for white in _WHITES:
            if (values == white).any():
                return np.where(values == white, 1, values)
    return values


def truth_in_labels(truth: Floats, label_counts: Ints, threshold: float) -> Floats:
    """Return a flat truth with NaN for every unknown node.

    A value that is no label cannot be matched, so counting it would make a perfect labelling look wrong. Only where
    errors have a `threshold` is the truth a measurement, which may lie between the labels or beyond them.
    """
    most = int(label_counts.max())
    truth = with_white_as_one(truth, label_counts)
    truth = np.where(np.isin(truth, _MARKS) & ((truth < 0) | (truth >= label_counts + threshold)), np.nan, truth)
    known = truth[~np.isnan(truth)]
    if threshold > 0 or not len(known):
        return truth
    if (known.min(), known.max()) == (1, most) and (known == np.rint(known)).all():
        warn(f"the truth runs from 1 to {most}, but labels count from 0, so 1 is taken off each of its values")
        truth = truth - 1
    is_stray = ~np.isnan(truth) & ((truth < 0) | (truth >= label_counts) | (truth != np.rint(truth)))
    if is_stray.any():
        warn(
            f"the truth is not a label at {is_stray.sum():,} of the nodes, which are read as unknown: "
            f"it holds {truth[is_stray][0]:g}, but the labels go from 0 to {label_counts[is_stray][0] - 1}"
        )
    return np.where(is_stray, np.nan, truth)

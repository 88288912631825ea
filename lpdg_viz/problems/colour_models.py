"""Colour models: what each label costs at each node of a segmentation, as learnt from the scribbles."""

import math

import numpy as np
import scipy
import skimage

from lpdg_viz.arrays import Bools, Floats, Ints

_BINS = 32  # for each of red, green and blue
_BLUR = 1.2  # in bins; a scribble's colour also speaks for the colours near it
_UNSEEN = 0.03  # the density of a colour that no scribble has, where all colours alike would have 1
_FAR = 12  # the cost of lying a whole diagonal from a label's nearest scribble
_COLOUR_STEP = 15  # the distance in Lab that costs a segment 1
_UNPINNED = 4  # what a segment pays for a label that has no pin


def learnt_costs(picture: np.ndarray, segments: Ints | None, pins: Ints, label_count: int) -> Floats:
    """Return costs of the shape (nodes, labels), for the pixels of a picture of bytes or else for its segments."""
    colours, flags = np.broadcast_to(picture, (*picture.shape[:2], 3)), pins == np.arange(label_count)[:, None]
    costs = _by_histograms(colours, flags) if segments is None else _by_nearest_pins(colours, segments, flags)
    # Beside a single label with pins, those with none stand for everything else. Beside several, they are not used.
    if (has_pins := flags.any(axis=1)).sum() > 1:
        costs[~has_pins] = costs.max(axis=0)
    return np.ascontiguousarray((costs - costs.min(axis=0)).T)


def _by_histograms(colours: np.ndarray, flags: Bools) -> Floats:
    """A pixel pays -log P(colour | label), and a little for its distance from the label's pins."""
    bins = np.ravel_multi_index(tuple(colours.reshape(-1, 3).T // (256 // _BINS)), (_BINS,) * 3)
    shape, costs = colours.shape[:2], np.zeros(flags.shape)
    for label in np.flatnonzero(flags.any(axis=1)):
        counts = np.bincount(bins[flags[label]], minlength=_BINS**3).reshape((_BINS,) * 3)
        histogram = scipy.ndimage.gaussian_filter(counts / counts.mean(), _BLUR)
        distances = scipy.ndimage.distance_transform_edt(~flags[label].reshape(shape)).ravel()
        costs[label] = _FAR / math.hypot(*shape) * distances - np.log(histogram + _UNSEEN).ravel()[bins]
    return costs


def _by_nearest_pins(colours: np.ndarray, segments: Ints, flags: Bools) -> Floats:
    """A segment pays its distance, in colour and place, from the label's nearest pin. Clicks make no histogram."""
    places = segment_means(np.indices(segments.shape).reshape(2, -1).T, segments) / math.hypot(*segments.shape)
    features = np.hstack([lab_colours(colours, segments) / _COLOUR_STEP, _FAR * places])
    costs = np.full(flags.shape, float(_UNPINNED))
    for label in np.flatnonzero(flags.any(axis=1)):
        costs[label] = scipy.spatial.KDTree(features[flags[label]]).query(features)[0]
    return costs


def lab_colours(colours: np.ndarray, segments: Ints) -> Floats:
    """Return each segment's mean colour in CIE Lab, where distances follow what the eye sees."""
    return skimage.color.rgb2lab(segment_means(colours.reshape(-1, 3), segments) / 255)


def segment_means(values: np.ndarray, segments: Ints) -> Floats:
    """Average values of the shape (pixels, columns) over each segment."""
    sums = [np.bincount(segments.ravel(), column) for column in values.T]
    return np.stack(sums, axis=1) / np.bincount(segments.ravel())[:, None]

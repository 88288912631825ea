"""A segmentation of a photograph, built as a user would build one: from arrays, `MRF.from_edges` and `Problem`."""

from dataclasses import dataclass

import numpy as np
import skimage

from lpdg_viz.arrays import Floats
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.settings import Settings, setting

# A few clicks (x, y) on each thing in the photograph.
_CLICKS = {
    "floor": [(20, 20), (80, 15), (10, 70)],
    "coffee": [(285, 160), (235, 130), (330, 130)],
    "table": [(40, 170), (50, 330), (160, 15), (480, 40), (560, 180), (530, 340), (420, 385), (110, 375),
              (70, 280), (200, 392), (130, 345), (495, 250)],
    "cup": [(285, 45), (200, 85), (375, 90), (290, 200), (275, 235), (220, 265), (360, 205)],
    "saucer": [(120, 200), (140, 290), (250, 345), (340, 355), (445, 200), (440, 270), (150, 120),
               (200, 335), (290, 310), (100, 240)],
    "spoon": [(365, 280), (350, 300), (410, 85)],
}  # fmt: skip
_COLOUR_STEP, _PIXEL_STEP = 15, 60  # distances in Lab and in the picture that cost 1
_CLICK_WEIGHT = 10  # overruling a click costs as much as this many cuts


@dataclass(frozen=True, kw_only=True)
class Superpixels(Settings):
    superpixels: int = setting(
        900, "Superpixels", "roughly how many segments the photograph is cut into", low=20, high=20_000
    )
    smoothness: float = setting(
        5.0, "Smoothness", "the cost of different labels on neighbouring segments of the same colour", high=1000
    )
    repulsion: float = setting(
        0.3, "Repulsion", "the reward for different labels across a contour, as a multiple of the smoothness", high=10
    )


def coffee(settings: Superpixels) -> Problem:
    """Return the problem of labelling the things in a photograph of a cup of coffee.

    Neighbours of similar colour attract, and others repel. Cycles with one repelling edge make the relaxation loose.
    """
    photo = skimage.data.coffee()
    segments = skimage.segmentation.slic(photo, settings.superpixels, compactness=18, sigma=1, start_label=0)
    places = np.moveaxis(np.indices(segments.shape), 0, 2) / _PIXEL_STEP
    features = _means(np.dstack([skimage.color.rgb2lab(photo) / _COLOUR_STEP, places]), segments)
    clicked = [[segments[y, x] for x, y in clicks] for clicks in _CLICKS.values()]
    unary = np.stack([np.linalg.norm(features[:, None] - features[own], axis=2).min(axis=1) for own in clicked], axis=1)
    for label, own in enumerate(clicked):
        unary[own] += _CLICK_WEIGHT * settings.smoothness * (np.arange(len(clicked)) != label)
    pairs = np.hstack([[each[:-1].ravel(), each[1:].ravel()] for each in (segments, segments.T)]).T
    edges = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
    likeness = np.exp(-0.5 * np.square(features[edges[:, 0], :3] - features[edges[:, 1], :3]).sum(axis=1))
    weights = settings.smoothness * (likeness - settings.repulsion * (1 - likeness))
    mrf = MRF.from_edges(unary, edges, weights)
    return Problem("Coffee", mrf, image=photo, segments=segments, label_names=list(_CLICKS))


def _means(values: Floats, segments: np.ndarray) -> Floats:
    sums = [np.bincount(segments.ravel(), channel.ravel()) for channel in np.moveaxis(values, 2, 0)]
    return np.stack(sums, axis=1) / np.bincount(segments.ravel())[:, None]

"""Turn a stereo model's labelling into a map of disparities.

Filling occlusions and sub-pixel refinement come after the solve, so no proof of optimality covers them.
"""

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.problems.pictures import Framing, neighbours
from lpdg_viz.settings import setting

_WINDOW = 5  # the side of the square over which sub-pixel estimates are averaged


@dataclass(frozen=True, kw_only=True)
class DisparitySettings(Framing):
    """The settings that say how labels become disparities."""

    min_disparity: int = setting(
        0,
        "Least disparity",
        "the disparity of label 0, in pixels of the scaled picture; it may be negative",
        low=-100_000,
        high=100_000,
    )
    fill_occlusions: bool = setting(
        False,
        "Fill occlusions",
        "after solving, give each occluded pixel the disparity of the farther surface beside it",
    )
    subpixel: bool = setting(
        False, "Sub-pixel refinement", "after solving, adjust each disparity by up to half a pixel"
    )


@dataclass(frozen=True, kw_only=True)
class Disparities(DisparitySettings):
    """How the labels of one stereo model become disparities: the settings, and the size of the pair.

    These and the model's costs are all that is needed, so a saved run need not hold the right picture.
    """

    height: int = setting(1, "Height", "of the original pictures", low=1, high=10**8)
    width: int = setting(1, "Width", "of the original pictures", low=1, high=10**8)

    @property
    def shape(self) -> tuple[int, int]:
        return self.solved_shape((self.height, self.width))

    @property
    def refinements(self) -> str:
        """What is done after the solve, in words. Empty if nothing is."""
        return " and ".join(["filling"] * self.fill_occlusions + ["sub-pixel refinement"] * self.subpixel)

    def occluded(self, mrf: MRF, labelling: Ints) -> Bools:
        """Find the left pixels that the right camera does not see, by a left-right check.

        Each right pixel takes the disparity of the cheapest left pixel that matches it. A left pixel is occluded if
        that disparity is more than 1 from its own, or if its match is outside the right picture.
        """
        labels, whole = labelling.reshape(self.shape), Framing(scale=self.scale).solved_shape((1, self.width))[1]
        rows, columns = np.indices(self.shape)
        match = columns + self.window((self.height, self.width))[1].start - labels - self.min_disparity
        claimed = rows * (whole + 2) + match.clip(-1, whole) + 1
        costs = sum(neighbours(_costs_at(mrf, labels), 3), np.zeros(self.shape))
        least, seen = np.full(len(labels) * (whole + 2), np.inf), np.zeros(len(labels) * (whole + 2), np.int64)
        np.minimum.at(least, claimed.ravel(), costs.ravel())
        wins = costs == least[claimed]
        np.maximum.at(seen, claimed[wins], labels[wins].astype(np.int64))
        return ((np.abs(seen[claimed] - labels) > 1) | (match < 0) | (match >= whole)).ravel()

    def refined(self, mrf: MRF, labelling: Ints) -> Floats:
        """Each node's label after the refinements that are asked for."""
        labels = labelling.reshape(self.shape).astype(np.int64)
        values = _between_labels(mrf, labels) if self.subpixel else labels.astype(np.float64)
        if self.fill_occlusions:
            values = _filled(values, self.occluded(mrf, labels).reshape(self.shape))
        return values.ravel()

    def at_original_size(self, mrf: MRF, labelling: Ints) -> Floats:
        """The refined disparities in pixels of the original, one for each of its pixels within the crop."""
        values = (self.refined(mrf, labelling).reshape(self.shape) + self.min_disparity) / self.scale
        original = self.height, self.width
        crop = Framing(**{name: getattr(self, name) for name in Framing.specs() if name != "scale"}).window(original)
        nearest = [
            ((np.arange(kept.start, kept.stop) + 0.5) * self.scale).astype(int).clip(solved.start, solved.stop - 1)
            - solved.start
            for kept, solved in zip(crop, self.window(original), strict=True)
        ]
        return values[np.ix_(*nearest)]


def _costs_at(mrf: MRF, labels: Ints) -> Floats:
    return mrf.unary[mrf.unary_starts[:-1].reshape(labels.shape) + labels].astype(np.float64)


def _between_labels(mrf: MRF, labels: Ints) -> Floats:
    """Refine each label to a fraction of a pixel.

    A V is fitted through the costs of the label and the two beside it. Its tip is averaged over nearby pixels of the
    same surface, each weighted by the steepness of its V.
    """
    last = int(mrf.label_counts[0]) - 1
    below, own, above = (_costs_at(mrf, (labels + step).clip(0, last)) for step in (-1, 0, 1))
    slope = (np.maximum(below, above) - own).clip(min=1e-6)
    tips = labels + np.where((labels > 0) & (labels < last), (below - above) / (2 * slope), 0).clip(-0.5, 0.5)
    total, weights = np.zeros(labels.shape), np.zeros(labels.shape)
    for label, tip, weight in zip(*(neighbours(each, _WINDOW) for each in (labels, tips, slope)), strict=True):
        counted = weight * (np.abs(label - labels) <= 1)
        total += counted * tip
        weights += counted
    return (total / weights).clip(labels - 0.5, labels + 0.5)


def _filled(values: Floats, occluded: Bools) -> Floats:
    """Give each occluded pixel the lesser of the nearest visible disparities in its row, since it lies behind."""
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.inf)
    columns = np.arange(1, values.shape[1] + 1)
    before = np.maximum.accumulate(np.where(occluded, 0, columns), axis=1)
    after = np.minimum.accumulate(np.where(occluded, len(columns) + 1, columns)[:, ::-1], axis=1)[:, ::-1]
    behind = np.minimum(np.take_along_axis(padded, before, 1), np.take_along_axis(padded, after, 1))
    return np.where(np.isfinite(behind), behind, values)

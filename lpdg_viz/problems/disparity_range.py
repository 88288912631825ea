"""Estimate a stereo pair's range of disparities before it is solved, and warn if it looks swapped or unrectified."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lpdg_viz.arrays import Floats
from lpdg_viz.problems.pictures import shrink
from lpdg_viz.problems.stereo import Stereo, as_pair

_WIDTH = 400  # patches are matched at about this size
_PATCH, _PATCHES_ACROSS, _ROWS_SEARCHED = 15, 12, 16
_FEWEST_MATCHES = 8
_FEWEST_AGREEING = 3  # this many patches with one shift are a real surface, not a false match
# The most pixels times labels that the app plays smoothly: a little over Middlebury's Teddy with 64 labels.
_MOST_COSTS = 11_000_000
_SWAPPED = "the left and right images look swapped: things shift the wrong way; if not, allow negative disparities"


class Advice(NamedTuple):
    """The range of disparities that a stereo pair seems to need, and any warnings about the pair."""

    disparity: float | None  # the largest to expect, in pixels of the original
    warnings: tuple[str, ...]
    least: float = 0.0  # the least disparity to expect, in the same pixels

    def least_at(self, scale: float) -> int:
        return math.floor(self.least * scale)

    def labels_at(self, scale: float) -> int | None:
        if self.disparity is None:
            return None
        return int(np.clip(math.ceil(self.disparity * scale) + 1 - self.least_at(scale), 2, 512))

    def notes(self, settings: Stereo) -> tuple[str, ...]:
        """Return the warnings, with one more if the settings miss either end of the estimated range."""
        labels, least, start = self.labels_at(settings.scale), self.least_at(settings.scale), settings.min_disparity
        if _SWAPPED in self.warnings and start < 0:
            return tuple(warning for warning in self.warnings if warning != _SWAPPED)
        if labels is None:
            return self.warnings
        # The range has a margin, which the settings need not cover.
        is_short = least + labels - start > 1.25 * settings.labels
        if not (is_short or start > (least / 1.25 + 1 if least < 0 else least + labels / 2)):
            return self.warnings
        need = f"the pair seems to need about {labels} labels at this scale"
        if least == start:
            return (*self.warnings, f"{need}, not {settings.labels}")
        return (*self.warnings, f"{need} from a least disparity of {least}, not {settings.labels} from {start}")


def advise(left: np.ndarray, right: np.ndarray) -> Advice:
    """Estimate the range of disparities, by matching textured patches of the left image in the right one."""
    pair = as_pair(left, right)
    scale = 1 / math.ceil(max(pair[0].shape[:2]) / (1.25 * _WIDTH))
    shifts = _patch_shifts(*(shrink(picture, scale).mean(axis=2) for picture in pair))
    if len(shifts) < _FEWEST_MATCHES:
        return Advice(None, ("too few patches match between the images to check that they are a rectified pair",))
    down, disparity = shifts.T
    warnings = []
    if np.mean(down != 0) > 0.5:
        warnings.append(
            f"the pair does not look rectified: matches lie about {np.median(np.abs(down)) / scale:.0f} rows apart"
        )
    agreed = disparity[(np.abs(disparity[:, None] - disparity) <= 1).sum(axis=1) >= _FEWEST_AGREEING]
    if np.mean(disparity < 0) > 0.7 and not (agreed > 0).any():
        warnings.append(_SWAPPED)
        disparity, agreed = -disparity, -agreed
    high = agreed.max(initial=max(np.percentile(disparity, 95), 0))
    low = agreed.min() if len(agreed) else 0
    # A far background often has no texture to match, so a positive end gets a wide margin.
    least = 1.25 * low - 1 if low < 0 else max(0.75 * low - 0.5 * (high - low) - 2, 0)
    return Advice((1.25 * high + 1) / scale, tuple(warnings), least / scale)


def quick_settings(shape: tuple[int, ...], disparity: float | None, least: float = 0.0) -> Stereo:
    """Settings for the largest scale of 1, 1/2, 1/3 and so on at which the pair is quick to solve."""
    advice, divisor = Advice(disparity, (), least), 1
    while shape[0] * shape[1] / divisor**2 * max(advice.labels_at(1 / divisor) or 16, 32) > _MOST_COSTS:
        divisor += 1
    scale = max(round(1 / divisor, 3), 0.001)
    return Stereo(scale=scale, labels=advice.labels_at(scale) or 16, min_disparity=advice.least_at(scale))


def _patch_shifts(left: Floats, right: Floats) -> Floats:
    """Return the shift (rows down, columns leftwards) of each left patch that has one clear match on the right."""
    shifts = []
    if min(left.shape) >= _PATCH:
        patches = sliding_window_view(left, (_PATCH, _PATCH))
        places = [np.unique(np.linspace(0, side - 1, _PATCHES_ACROSS).astype(int)) for side in patches.shape[:2]]
        for row in places[0]:
            top, columns = max(row - _ROWS_SEARCHED, 0), places[1][patches[row, places[1]].std(axis=(1, 2)) >= 4]
            likenesses = _correlations(right[top : row + _ROWS_SEARCHED + _PATCH], patches[row, columns])
            for column, likeness in zip(columns, likenesses, strict=True):
                y, x = np.unravel_index(likeness.argmax(), likeness.shape)
                best = likeness[y, x]
                likeness[max(y - 3, 0) : y + 4, max(x - 3, 0) : x + 4] = -1
                if best > 0.8 and 1 - likeness.max() > 1.5 * (1 - best) + 0.01:
                    shifts.append((top + y - row, column - x))
    return np.array(shifts, float).reshape(-1, 2)


def _correlations(band: Floats, patches: Floats) -> Floats:
    """Return the normalised correlation of each patch with each window of a band of rows.

    skimage's `match_template` does the same, but would import 35 MB of SciPy.
    """

    def unit_vectors(squares: Floats) -> Floats:
        vectors = (squares - squares.mean(axis=(1, 2), keepdims=True)).reshape(-1, _PATCH**2)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)

    wanted = unit_vectors(patches)
    return np.stack([wanted @ unit_vectors(row).T for row in sliding_window_view(band, (_PATCH, _PATCH))], axis=1)

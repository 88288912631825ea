"""For each label a, the minimum over b of second[b] + an edge's excess at (a, b), without writing out its table.

`second` and the results are (labels, edges), so that one call serves many edges.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.model.parts import band_reach, quadratic_form
from lpdg_viz.slices import allow_stop


def min_sums_over_distances(second: Floats, weights: Floats, caps: Floats) -> Floats:
    """Return min over b of second[b] + the excess of weight * min(|a - b|, cap), for each label a."""
    near, distance = np.minimum(second, second.min(axis=0) + weights * caps), 1
    while distance < caps.max():
        np.minimum(near[distance:], near[:-distance] + weights * distance, out=near[distance:])
        np.minimum(near[:-distance], near[distance:] + weights * distance, out=near[:-distance])
        distance *= 2
    # Only a Potts edge can have a negative weight. Then equal labels have an excess, and different labels have none.
    if len(repelling := np.flatnonzero(weights < 0)):
        second = second[:, repelling]
        least = second - weights[repelling] * (len(second) > 1)
        np.minimum(least[1:], np.minimum.accumulate(second)[:-1], out=least[1:])
        np.minimum(least[:-1], np.minimum.accumulate(second[::-1])[-2::-1], out=least[:-1])
        near[:, repelling] = least
    return near


class SharedMatrix:
    """The matrix of label costs that edges share. Where only a band of it can hold a minimum, the rest is skipped."""

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix

    @cached_property
    def _reach(self) -> int:
        """The distance from the diagonal beyond which all entries are the matrix's greatest."""
        return band_reach(self._matrix) if self._matrix[0, -1] == self._matrix.max() else len(self._matrix)

    @cached_property
    def _slope(self) -> float:
        return form[0] if (form := quadratic_form(self._matrix)) else 0.0

    @cached_property
    def _diagonals(self) -> dict[int, Floats]:
        """Each diagonal as a column, or as one entry if all are the same."""
        found = {offset: self._matrix.diagonal(offset)[:, None] for offset in range(-self._reach, self._reach + 1)}
        return {offset: column[:1] if (column == column[:1]).all() else column for offset, column in found.items()}

    def min_sums(self, second: Floats, weights: Floats, excess_of: Callable[[Floats], Floats]) -> Floats:
        """`excess_of` turns a column of the matrix's entries into each edge's excess there."""
        labels, reach = len(second), self._reach if weights.min() > 0 else len(second)
        if self._slope and reach < labels:
            # From the distance d to d - 1 a quadratic cost falls by weight * slope * (2d - 1). Unless `second` can
            # rise by more between two labels, that step towards a is no worse, and so d need not be tried.
            steepest = np.abs(np.diff(second, axis=0)).max(axis=0)
            reach = int(min(reach, (steepest / weights).max() / self._slope / 2 + 2))
        if 2 * reach >= labels:
            min_sums = np.empty_like(second)
            for label, costs in enumerate(self._matrix):
                min_sums[label] = (excess_of(costs[:, None]) + second).min(axis=0)
                allow_stop()
            return min_sums
        min_sums, sums = np.empty_like(second), np.empty_like(second)
        min_sums[:] = second.min(axis=0) + excess_of(self._matrix[:1, -1:])
        for offset in range(-reach, reach + 1):
            low, high = max(-offset, 0), labels - max(offset, 0)
            np.add(second[low + offset : high + offset], excess_of(self._diagonals[offset]), out=sums[low:high])
            np.minimum(min_sums[low:high], sums[low:high], out=min_sums[low:high])
        allow_stop()
        return min_sums

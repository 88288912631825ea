"""Turning multipliers into a lower bound and local gaps. `certificate/spins.py` derives the identity behind both:

energy - bound = sum over nodes of (L's + z)_i^2 + sum over inequalities of multiplier * slack.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from lpdg_viz.arrays import Floats
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.blas import one_thread
from lpdg_viz.solver.methods.semidefinite.inequalities import Inequalities
from lpdg_viz.solver.methods.semidefinite.spins import Spins

LEAST_SHIFT = 1e-13


@dataclass(frozen=True, eq=False)
class Squares:
    """The energy written as a sum of squares, by a Cholesky factor, and the bound that this proves."""

    diagonal: Floats
    factor: Floats  # L in LAPACK's banded form, with the rows in `Spins.order`
    offsets: Floats  # z
    bound: float  # on the sum of J_ij s_i s_j

    def __deepcopy__(self, _memo: object) -> Squares:
        return self

    @one_thread()
    def of_nodes(self, spins: Spins, signs: Floats) -> Floats:
        """Return (L's + z)_i^2 for each node i, which is that node's local gap at the spins `signs`."""
        squares = np.empty(spins.count)
        products = blas.dtbmv(spins.band, self.factor, signs[spins.order], lower=True, trans=True)
        squares[spins.order] = (products + self.offsets) ** 2
        return squares


class Remainder:
    """The couplings less the weighted inequalities, as a banded matrix whose diagonal is still to be chosen."""

    def __init__(self, spins: Spins, held: Inequalities, multipliers: Floats) -> None:
        taken = np.bincount(held.pairs, held.signs * np.repeat(multipliers, held.pair_counts), len(spins.couplings))
        self._spins, self._halves = spins, (spins.couplings - taken) / 2
        self._constant = -float((multipliers * (held.sizes // 2)).sum())
        self.factorings = 0

    def squares(self, diagonal: Floats) -> Squares | None:
        """Factor the matrix with this diagonal. Returns None if it is not positive definite."""
        spins, self.factorings = self._spins, self.factorings + 1
        entries = np.zeros(spins.count * (spins.band + 2))
        entries[spins.places] = self._halves
        matrix, fields = entries[: -spins.count].reshape(spins.count, -1), entries[-spins.count :]
        matrix[:, 0] = diagonal[spins.order]
        with one_thread():
            factor, failure = lapack.dpbtrf(matrix.T, lower=True, overwrite_ab=True)
        allow_stop()
        if failure:
            return None
        offsets = blas.dtbsv(spins.band, factor, fields, lower=True)
        reach = np.abs(factor).sum(axis=0) + np.abs(offsets)
        rounding = 2.0**-51 * ((spins.band + 8) * (reach**2).sum() + 64 * abs(self._constant))
        return Squares(
            diagonal, factor, offsets, float(self._constant - diagonal.sum() - (offsets**2).sum() - rounding)
        )

    def best_squares(self, products: Floats, shift: float) -> tuple[Squares, float]:
        """Factor the matrix with the diagonal that the vectors' `products` suggest, plus a constant shift.

        A few shifts near the given one are tried. Returns the squares with the best bound, and their shift.
        """
        spins, parts = self._spins, self._halves * products
        diagonal = -(np.bincount(spins.first, parts) + np.bincount(spins.second, parts)[:-1])
        best, has_risen = self.squares(diagonal + shift), False
        while best is None:
            shift, has_risen = 3 * shift, True
            best = self.squares(diagonal + shift)
        # The bound is concave in the shift, with the slope |M^-1 b|^2 - n.
        is_rising = (blas.dtbsv(spins.band, best.factor, best.offsets, lower=True, trans=True) ** 2).sum() > spins.count
        for factor in (1.5,) if is_rising else () if has_risen else (1 / 2, 1 / 4):
            other = self.squares(diagonal + shift * factor)
            if other is None or other.bound <= best.bound:
                break
            best, shift = other, shift * factor
        return best, max(shift, LEAST_SHIFT)

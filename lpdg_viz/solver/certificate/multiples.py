"""Rounding a bound up where all costs are whole multiples of one number, the cost step.

The energies of any two labellings then differ by a whole number of steps. So a gap of 2.7 steps is really at most 2,
and a gap below one step proves the labelling optimal. Costs such as 0.1 or 1/3 are multiples only up to their last
digits, and the gap allows for that.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.model import MRF, limits
from lpdg_viz.solver.certificate.sums import CHUNK

_NEAR = 2.0**-46  # how far a cost may lie from a multiple, as a fraction of that cost
_MOST_PARTS = 2**20  # into which the search may divide a cost that is not a whole number


class CostStep(NamedTuple):
    """The largest number of which all finite costs are multiples. Its size is 0 if none was found."""

    size: float
    is_exact: bool  # no cost differs from its multiple at all


_NO_STEP = CostStep(0.0, False)
_KNOWN: WeakKeyDictionary[MRF, CostStep] = WeakKeyDictionary()


def rounded_gap(mrf: MRF, costs: Floats, gap: float) -> float:
    """Return a gap that is no larger, given a proven one for the labelling that pays `costs`."""
    size, is_exact = cost_step(mrf)
    if not size or gap == np.inf:
        return gap
    # A better labelling pays a smaller excess, so the magnitudes of its costs sum to less than this too.
    magnitude = float(np.abs(mrf.least_costs).sum() + (costs - mrf.least_costs).sum())
    error = 0.0 if is_exact and gap < size * 2**40 else 8 * _NEAR * (magnitude + gap)
    return min(gap, (gap + error) // size * size + error)


def cost_step(mrf: MRF) -> CostStep:
    """Find the cost step from the model's costs alone. The model's constant need not be a multiple."""
    return _KNOWN.get(mrf) or _KNOWN.setdefault(mrf, _cost_step(mrf))


def _cost_step(mrf: MRF) -> CostStep:
    edges = mrf.edges
    is_compact = edges.table_starts < 0
    is_compact[edges.on_matrix] = False
    weights, caps = edges.weights[is_compact], edges.caps[is_compact]
    is_capped = caps < mrf.label_counts[edges.ends[is_compact, 0]]
    arrays = [weights, weights[is_capped] * caps[is_capped], mrf.unary, edges.tables]
    arrays += [table.ravel() for _, table in mrf.factors]
    if not len(edges.on_matrix):
        return _step_of(arrays)
    # Each cost of such an edge is a whole number of times its weight times the matrix's own step.
    size, is_exact = _step_of([edges.matrix.ravel()])
    largest = np.abs(edges.matrix).max(initial=0, where=edges.matrix < np.inf)
    weights = edges.weights[edges.on_matrix]
    found = _step_of([size * weights, largest * weights, *arrays]) if size or not largest else _NO_STEP
    return CostStep(found.size, found.is_exact and (is_exact or not largest))


def _step_of(arrays: Iterable[Floats]) -> CostStep:
    step, parts, largest, is_exact = Fraction(0), 1, 0.0, True
    for chunk in (np.abs(array[start : start + CHUNK]) for array in arrays for start in range(0, len(array), CHUNK)):
        chunk = chunk if chunk.max() < np.inf else chunk[chunk < np.inf]
        if not (greatest := float(chunk.max(initial=0))):
            continue
        step, largest = step or Fraction(chunk[chunk > 0].min()), max(largest, greatest)
        if not float(step) > 1e-100:
            return _NO_STEP
        while (misses := chunk - np.rint(chunk / float(step)) * float(step)).any():
            if not (is_far := np.abs(misses) > _NEAR * chunk).any():
                is_exact = False
                break
            cost = Fraction(chunk[is_far].min())
            if step.denominator == cost.denominator == 1:
                step = Fraction(math.gcd(step.numerator, cost.numerator))
                continue
            divisor = (cost / step).limit_denominator(_MOST_PARTS).denominator
            step, parts = step / divisor, parts * divisor
            if divisor == 1 or parts > _MOST_PARTS:
                return _NO_STEP
    # Products of such a step are exact, so a miss of 0 was not the luck of rounding.
    is_short = step.denominator.bit_count() == 1 and largest * limits.MAX_LABELS < 2**53 / step.denominator
    return CostStep(float(step), is_exact and is_short)

"""Edges on a shared matrix that has one value everywhere outside a band round its diagonal.

A message takes O(k * the band's width). The costs are scaled as in `matrix.py`, and stored in blocks like those there.
After its header, a block holds the band's reach, the value outside the band, and then the band's diagonals.
"""

from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools, Floats
from lpdg_viz.model import MRF
from lpdg_viz.model.parts import band_reach
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, as_int, helper, inlined
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, rowwise
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges import matrix
from lpdg_viz.solver.dual.edges.interface import EdgeType

_REACH, _OUTSIDE, _DIAGONALS = matrix.HEADER, matrix.HEADER + 1, 2 * matrix.HEADER


def _takes(mrf: MRF, costs: Costs) -> Bools:
    """A band of over half the labels is left to `matrix.py`, which can skip whole rows."""
    shared = mrf.edges.matrix
    return matrix.TYPE.takes(mrf, costs) & (len(shared) > 0 and 2 * (2 * band_reach(shared) + 1) <= len(shared))


def _diagonals(shared: Floats) -> Floats:
    """Row reach + d of the diagonals holds shared[b + d, b] for each b, and anything where there is no such entry."""
    reach, labels = band_reach(shared), np.arange(len(shared))
    others = (labels + np.arange(-reach, reach + 1)[:, None]).clip(0, len(shared) - 1)
    return np.append([reach, shared[0, -1], *[0] * (_DIAGONALS - _OUTSIDE - 1)], shared[others, labels])


@inlined
def _cost(block: Row, edge: Record, first_label: int, second_label: int) -> float:
    reach, offset = as_int(block[_REACH]), first_label - second_label
    place = _DIAGONALS + (reach + offset) * edge.rows + second_label if abs(offset) <= reach else _OUTSIDE
    return min(edge.weight * block[place] - matrix.cost_range(block, edge.weight)[0], edge.ceiling)


@rowwise(writes=1)
def _lower_by_diagonal(
    out: Lanes, source: Lanes, costs: Lanes, weight: Scalar, base: Scalar, most: Scalar
) -> rows.Results:
    return (out.min((costs * weight - base).min(most) + source),)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    block, labels, weight = matrix.block_towards(numbers, to_first), as_int(edge.rows), edge.weight
    (base, _, greatest), reach = matrix.cost_range(block, weight), as_int(block[_REACH])
    outside = min(weight * block[_OUTSIDE] - base, edge.ceiling)
    rows.fill(work, np.inf, labels + 2 * reach)
    least = rows.copy(after(work, reach), source, labels)
    if outside >= min(greatest, edge.ceiling):  # no pair costs more, so the best source may be taken wherever it lies
        rows.fill(out, least + outside, labels)
    else:
        rows.fill(out, np.inf, labels)
        below, above = np.inf, np.inf
        for low in range(labels - reach - 1):
            high = labels - 1 - low
            below, above = min(below, source[low]), min(above, source[high])
            out[low + reach + 1] = min(out[low + reach + 1], below + outside)
            out[high - reach - 1] = min(out[high - reach - 1], above + outside)
    for index in range(2 * reach + 1):
        diagonal = after(block, _DIAGONALS + index * labels)
        _lower_by_diagonal(out, after(work, index), diagonal, weight, base, edge.ceiling, labels)


TYPE = EdgeType(takes=_takes, storage=partial(matrix.blocks_for, arrange=_diagonals), cost=_cost, min_sum=_min_sum)

"""Edges that cost weight * matrix[a, b], with one matrix for all. A message takes up to O(k^2).

The kernels see min(weight * matrix[a, b] - base, ceiling). The ceiling is the penalty that stands for a forbidden pair.
The base is 0 until huge costs are lowered, and then the edge's least cost. The pool holds three blocks: the matrix, its
transpose, and the matrix again. So whichever way an edge lies, the block after its own holds the transpose.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.parts import finite_range
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, rowwise
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges.interface import EdgeType, Storage

# A block opens with a header: the matrix's least and greatest entry, whether edges have a base, and its length.
_LEAST, _GREATEST, _HAS_BASE, _LENGTH = range(4)
HEADER = 8  # a cache line
# Stands for +inf in the matrix. Times any weight that the model allows there, it exceeds the ceiling.
_FORBIDDEN = 1e49 / limits.LEAST_FORBIDDING_WEIGHT


def _takes(mrf: MRF, costs: Costs) -> Bools:
    return np.bincount(mrf.edges.on_matrix, minlength=len(mrf.edges)) > 0


def blocks_for(mrf: MRF, costs: Costs, edges: Ints, arrange: Callable[[Floats], Floats]) -> Storage:
    """Store the three blocks, each with the numbers that `arrange` makes of the matrix or of its transpose."""
    matrix, header = mrf.edges.matrix.clip(max=_FORBIDDEN), np.zeros(HEADER)
    own, turned = arrange(matrix), arrange(matrix.T)
    header[:4] = finite_range(mrf.edges.matrix)[0], matrix.max(), bool(costs.narrowed_to), HEADER + own.size
    blocks = np.stack([np.append(header, block) for block in (own, turned, own)])
    is_turned = mrf.edges.is_turned[mrf.edges.on_matrix.searchsorted(edges)]
    return Storage(mrf.edges.weights[edges], costs.penalty, len(matrix), blocks.ravel(), blocks.shape[1] * is_turned)


@inlined
def block_towards(numbers: Row, to_first: bool) -> Row:
    """Return the block whose rows are the labels of the node that a message comes from."""
    return after(numbers, np.int64(numbers[_LENGTH]) * to_first)


@inlined
def cost_range(block: Row, weight: float) -> tuple[float, float, float]:
    """An edge's base, and the least and the greatest of weight * matrix - base."""
    one, other = weight * block[_LEAST], weight * block[_GREATEST]
    base = min(one, other) * block[_HAS_BASE]
    return base, min(one, other) - base, max(one, other) - base


@inlined
def _cost(block: Row, edge: Record, first_label: int, second_label: int) -> float:
    cost = edge.weight * block[HEADER + first_label * edge.columns + second_label]
    return min(cost - cost_range(block, edge.weight)[0], edge.ceiling)


@rowwise(writes=1)
def _lower_by_row(out: Lanes, costs: Lanes, weight: Scalar, base: Scalar, message: Scalar) -> rows.Results:
    return (out.min(costs * weight - base + message),)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    block, labels, weight = block_towards(numbers, to_first), edge.rows, edge.weight
    base, least, greatest = cost_range(block, weight)
    most = rows.smallest(source, labels) + min(greatest, edge.ceiling)
    rows.fill(out, most, labels)
    for label in range(labels):
        # Where the node's labels differ by more than the edge can charge, most rows cannot matter.
        if source[label] + least < most:
            _lower_by_row(out, after(block, HEADER + label * labels), weight, base, source[label], labels)


TYPE = EdgeType(takes=_takes, storage=partial(blocks_for, arrange=np.ravel), cost=_cost, min_sum=_min_sum)

"""Minimising the augmented Lagrangian over unit vectors, by L-BFGS.

With X_p the inner product of a pair's vectors, inequality t has the slack g_t = offset_t + sum of sign * X_p, and

    L = sum_p J_p X_p + sum_t (max(0, m_t - rho_t g_t)^2 - m_t^2) / (2 rho_t).

The vectors are the rows of a free matrix, normalised. The last one is the constant spin's, and stays as it is.

J_p is the coupling of pair p, and m_t and rho_t are the multiplier and the penalty of inequality t.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Row, helper, inlined, kernel
from lpdg_viz.solver.compiling.signatures import FloatTable, Ints32
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, row, rowwise

MEMORY = 6  # moves that L-BFGS remembers
WORK_ROWS = 4 + 2 * MEMORY


class Lagrangian(NamedTuple):
    """The arrays that define L, and those that an evaluation of it fills in."""

    first: Ints32  # the lower spin of each pair
    second: Ints32
    couplings: Floats
    used: Ints  # the pairs that some inequality has
    starts: Ints  # where each inequality's terms begin in `pairs` and `signs`
    pairs: Ints
    signs: Floats
    offsets: Floats
    multipliers: Floats
    penalties: Floats
    # What an evaluation leaves behind:
    vectors: FloatTable  # (spins + 1, rank)
    products: Floats
    weights: Floats  # dL / dX_p
    pulls: Floats  # max(0, m_t - rho_t g_t), the next multipliers
    lengths: Floats


@rowwise(writes=2)
def _pull_together(one: Lanes, other: Lanes, to_one: Lanes, to_other: Lanes, weight: Scalar) -> tuple[Lanes, ...]:
    return one + to_one * weight, other + to_other * weight


@rowwise(writes=1)
def _combine(out: Lanes, first: Lanes, second: Lanes, factor: Scalar) -> tuple[Lanes, ...]:
    return (first + second * factor,)


@inlined
def _multiply(vectors: FloatTable, first: Ints32, second: Ints32, which: Ints, out: Floats) -> None:
    rank, values = vectors.shape[1], row(vectors, 0)
    for pair in which:
        out[pair] = rows.dot(after(values, first[pair] * rank), after(values, second[pair] * rank), rank)


@kernel
def measure_products(vectors: FloatTable, first: Ints32, second: Ints32, which: Ints, out: Floats) -> None:
    """out[p] = v_first[p] . v_second[p], for the pairs p in `which`. `vectors` is (spins + 1, rank)."""
    _multiply(vectors, first, second, which, out)


@helper
def _evaluate(problem: Lagrangian, point: Row, gradient: Row) -> float:
    """Return L at `point` and write its gradient. Both arrays are (spins + 1, rank), flattened."""
    count, rank = problem.vectors.shape
    vectors, weights, value = row(problem.vectors, 0), problem.weights, 0.0
    for spin in range(count):
        free, unit = after(point, spin * rank), after(vectors, spin * rank)
        problem.lengths[spin] = np.sqrt(rows.dot(free, free, rank))
        rows.copy(unit, free, rank)
        rows.scale(unit, 1 / problem.lengths[spin], rank)
    _multiply(problem.vectors, problem.first, problem.second, problem.used, problem.products)
    rows.copy(row(weights, 0), row(problem.couplings, 0), len(weights))
    for index in range(len(problem.offsets)):
        terms, total = range(problem.starts[index], problem.starts[index + 1]), 0.0
        for term in terms:
            total += problem.signs[term] * problem.products[problem.pairs[term]]
        multiplier, penalty = problem.multipliers[index], problem.penalties[index]
        pull = problem.pulls[index] = max(multiplier - penalty * (problem.offsets[index] + total), 0.0)
        # The weights will count -pull * total, which is no part of L.
        value += (pull - multiplier) * (pull + multiplier) / (2 * penalty) + pull * total
        for term in terms:
            weights[problem.pairs[term]] -= pull * problem.signs[term]
    rows.fill(gradient, 0.0, count * rank)
    for pair in range(len(weights)):
        one, other = problem.first[pair] * rank, problem.second[pair] * rank
        sums = after(gradient, one), after(gradient, other)
        _pull_together(*sums, after(vectors, other), after(vectors, one), weights[pair], rank)
    for spin in range(count):
        slope, unit = after(gradient, spin * rank), after(vectors, spin * rank)
        along = rows.dot(slope, unit, rank)
        value += along / 2
        rows.add_scaled(slope, unit, -along, rank)
        rows.scale(slope, (spin < count - 1) / problem.lengths[spin], rank)
    return value


@kernel
def descend(problem: Lagrangian, steps: int, scales: Floats, work: FloatTable, numbers: Floats) -> int:
    """Lower L by at most `steps` steps of L-BFGS on `problem.vectors`, and return the number of evaluations.

    `scales` (spins + 1,) estimates each vector's inverse curvature. `work` (WORK_ROWS, vectors.size) and `numbers` (2 *
    MEMORY,) are work space.
    """
    (count, rank), size = problem.vectors.shape, work.shape[1]
    point, gradient, direction, scaled = row(work, 0), row(work, size), row(work, 2 * size), row(work, 3 * size)
    moves, changes = row(work, 4 * size), row(work, (4 + MEMORY) * size)
    inverses, parts = row(numbers, 0), row(numbers, MEMORY)
    rows.copy(point, row(problem.vectors, 0), size)
    value, evaluations, newest, known, reach = _evaluate(problem, point, gradient), 1, 0, 0, 1.0
    for _ in range(steps):
        rows.copy(direction, gradient, size)
        for age in range(known):
            slot = (newest - age) % MEMORY
            parts[slot] = inverses[slot] * rows.dot(after(moves, slot * size), direction, size)
            rows.add_scaled(direction, after(changes, slot * size), -parts[slot], size)
        for spin in range(count):
            rows.scale(after(direction, spin * rank), reach * scales[spin], rank)
        for age in range(known - 1, -1, -1):
            slot = (newest - age) % MEMORY
            part = parts[slot] - inverses[slot] * rows.dot(after(changes, slot * size), direction, size)
            rows.add_scaled(direction, after(moves, slot * size), part, size)
        newest = (newest + 1) % MEMORY
        move, change = after(moves, newest * size), after(changes, newest * size)
        slope, length, reached = rows.dot(direction, gradient, size), 1.0, np.inf
        while length > 1e-3:
            _combine(move, point, direction, -length, size)
            reached, evaluations = _evaluate(problem, move, scaled), evaluations + 1
            if reached <= value - 1e-4 * length * slope + 1e-14 * abs(value):
                break
            length /= 3
        _combine(change, scaled, gradient, -1.0, size)
        rows.copy(gradient, scaled, size)
        rows.copy(point, move, size)
        rows.copy(move, direction, size)
        rows.scale(move, -length, size)
        value, curvature, spread = reached, rows.dot(move, change, size), 0.0
        for spin in range(count):
            spread += scales[spin] * rows.dot(after(change, spin * rank), after(change, spin * rank), rank)
        if length <= 1e-3 or spread < 1e-200:
            break
        if curvature > 0:
            inverses[newest], known, reach = 1 / curvature, min(known + 1, MEMORY), curvature / spread
        else:
            known = 0
    return evaluations

"""The lower bound that a sum of squares proves for a binary pairwise model: the semidefinite relaxation's proof.

With spins s = +-1, a labelling's excess is c + sum of J_ij s_i s_j + sum of h_i s_i. A signed sum of an odd number of
spins is never 0, so subtracting m/2 * ((that sum)^2 - 1) with m >= 0 raises no energy. Adding d_i (s_i^2 - 1) changes
none. Write what is left as c' + s'Ms + 2b's. If M = LL' and Lz = b, that is c' + |L's + z|^2 - |z|^2 >= c' - |z|^2.

In float64, LL' and Lz are off by at most (band + 2) * 2^-53 times the same products of magnitudes (Higham, Accuracy
and Stability of Numerical Algorithms, theorems 10.3 and 8.5). Twice that is taken off the bound.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from lpdg_viz.arrays import Floats, Ints, exact_sum
from lpdg_viz.model import MRF
from lpdg_viz.solver.blas import one_thread
from lpdg_viz.solver.certificate.sums import ROUNDING

MOST_BAND, MOST_FACTORING = 2**25, 2**33  # entries of the banded matrix, and operations to factor it
LARGEST_SET = 7


class SumOfSquares(NamedTuple):
    """A semidefinite proof: odd sets of signed spins, their multipliers m, and the diagonal d.

    Spin -1 is a node's first allowed label, and 1 its last. One more spin follows the nodes', and is always 1.
    """

    sets: Ints  # (sets, LARGEST_SET): each member is +-(spin + 1), and 0 pads
    multipliers: Floats
    diagonal: Floats
    order: Ints  # of the nodes, as rows of the matrix


class Factored(NamedTuple):
    """A checked proof. Every labelling's excess is at least `rise` + |L's + z|^2 + the sets' terms."""

    rise: float
    factor: Floats  # L, with L[i + d, i] at [d, i]
    offsets: Floats  # z
    rounding: float  # by how much float64 can get |L's + z|^2 wrong


@one_thread()
def factor_squares(mrf: MRF, proof: SumOfSquares) -> Factored | None:
    """Write a model's excess as the sum of squares that a proof describes. Returns None if the proof is invalid."""
    count, (sets, multipliers, diagonal, order) = mrf.node_count, proof
    if mrf.label_counts.max() > 2 or mrf.factors or not is_well_formed(proof, count):
        return None
    sizes, spins, signs = np.count_nonzero(sets, axis=1), np.abs(sets) - 1, np.sign(sets)
    terms = _products(mrf)
    for a, b in itertools.combinations(range(LARGEST_SET), 2):
        both = np.flatnonzero(signs[:, a] * signs[:, b])
        terms.append((spins[both, a], spins[both, b], -(multipliers * signs[:, a] * signs[:, b])[both]))
    first, second, weights = map(np.concatenate, zip(*terms, strict=True))
    ranks = np.append(np.argsort(order), count)
    low, high = np.sort([ranks[first], ranks[second]], axis=0)
    is_pair, is_field = high < count, (high == count) & (low < count)
    band = int((high - low)[is_pair].max(initial=0))
    if count * (band + 1) > MOST_BAND or count * band**2 > MOST_FACTORING or not (np.abs(weights) < 1e100).all():
        return None
    places = (low * (band + 1) + high - low)[is_pair]
    matrix = np.bincount(places, weights[is_pair] / 2, count * (band + 1)).astype(float).reshape(count, -1)
    matrix[:, 0] += diagonal[order]
    factor, failure = lapack.dpbtrf(matrix.T, lower=True, overwrite_ab=True)
    if failure:
        return None
    fields = np.bincount(low[is_field], weights[is_field] / 2, count)
    offsets = lapack.dtbtrs(factor, fields[:, None], uplo="L")[0][:, 0]
    reach = np.abs(factor).sum(axis=0) + np.abs(offsets)
    constants = np.concatenate([weights[low == count], -multipliers * (sizes // 2), -diagonal, -(offsets**2)])
    summands = max(np.bincount(places).max(initial=0), np.bincount(low[is_field]).max(initial=0))
    error = (band + 4) * (reach @ reach) + (summands + 4) * np.abs(weights).sum() + np.abs(constants).sum()
    if not error < np.inf:
        return None
    rounding = 4 * ROUNDING * (band + 4) * float(reach @ reach)
    return Factored(exact_sum(constants, -2 * ROUNDING * error), factor, offsets, rounding)


def is_well_formed(proof: SumOfSquares, count: int) -> bool:
    """Whether the sets are odd and of distinct spins, no multiplier is negative, and the order has each node once."""
    sets, multipliers, diagonal, order = proof
    if sets.shape != (len(multipliers), LARGEST_SET) or diagonal.shape != (count,):
        return False
    members = np.sort(np.abs(sets), axis=1)
    return bool(
        ((members >= 0) & (members <= count + 1)).all()
        and ((np.diff(members) > 0) | (members[:, 1:] == 0)).all()
        and (np.count_nonzero(sets, axis=1) % 2).all()
        and ((multipliers >= 0) & (multipliers < 1e100)).all()
        and (np.abs(diagonal) < 1e100).all()
        and np.array_equal(np.sort(order), np.arange(count))
    )


def labels_of_spins(mrf: MRF) -> dict[int, Ints]:
    """Return each node's label at the spin -1 and at 1. They are equal if the node has one allowed label."""
    starts, last = mrf.unary_starts[:-1], mrf.label_counts - 1
    return {-1: last * (mrf.unary[starts] == np.inf), 1: last * (mrf.unary[starts + last] < np.inf)}


def _products(mrf: MRF) -> list[tuple[Ints, Ints, Floats]]:
    """Write the excess as weighted products of two spins. A node's labels have indicators (1 - s)/2 and (1 + s)/2."""
    count, starts, (left, right) = mrf.node_count, mrf.unary_starts[:-1], mrf.edges.ends.T
    labels, nodes, one, terms = labels_of_spins(mrf), np.arange(count), np.full(count, count), []
    for sign in (-1, 1):
        half = (mrf.unary[starts + labels[sign]] - mrf.least_costs[:count]) / 2
        terms += [(one, one, half), (nodes, one, sign * half)]
    one = one[left]
    for a, b in itertools.product((-1, 1), repeat=2):
        costs = mrf.edges.costs_at(labels[a][left], labels[b][right], mrf.label_counts)
        part = (costs - mrf.least_costs[count:]) / 4
        terms += [(one, one, part), (left, one, a * part), (right, one, b * part), (left, right, a * b * part)]
    return terms

"""Branch and bound on a sum of squares, which closes the gap that the semidefinite relaxation leaves.

`spins.py` writes a labelling's excess as a constant plus terms that are never negative: a square for each node, and one
for each odd set. Each term involves only spins within one band of the matrix. So the spins are fixed one by one, from
the last row to the first, and each partial labelling adds up the terms that it has settled. One whose sum reaches the
gap cannot beat the best labelling, and is dropped. Of two that agree within the band, only the cheaper is kept.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints, exact_sum
from lpdg_viz.model import MRF
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.blas import one_thread
from lpdg_viz.solver.certificate.multiples import cost_step
from lpdg_viz.solver.certificate.spins import SumOfSquares, factor_squares, labels_of_spins
from lpdg_viz.solver.certificate.sums import ROUNDING

# Limits on the spins and terms of all partial labellings: at one node, and at all nodes together.
MOST_AT_ONCE, MOST_IN_ALL = 2**22, 2**29


class Searched(NamedTuple):
    """What a search found."""

    rise: float  # a lower bound on every labelling's excess; -inf if the search was given up
    labelling: Ints | None  # the best one, if the search kept any to the end
    entries: int  # that it took, counted as in the limits


def search(mrf: MRF, proof: SumOfSquares, costs: Floats, round_up: bool, most: float = MOST_IN_ALL) -> Searched:
    """Look through all labellings that could beat one that pays `costs`, and give up after `most` entries."""
    if (factored := factor_squares(mrf, proof)) is None:
        return Searched(-np.inf, None, 0)
    (width, count), labels = factored.factor.shape, labels_of_spins(mrf)
    gap = exact_sum(costs - mrf.least_costs, -factored.rise) - 0.99 * round_up * cost_step(mrf).size
    # A partial labelling is a row: the latest spin, the others within the band, and the constant spin.
    states, sums, choices, entries = np.ones((1, width + 1), np.int8), np.zeros(1), [], 0
    for row, (forms, weights) in zip(reversed(range(count)), _sets_by_row(proof, width), strict=True):
        node, size = proof.order[row], len(states) * (width + len(weights))
        if (entries := entries + size) > min(most, MOST_IN_ALL) or size > MOST_AT_ONCE:
            return Searched(-np.inf, None, entries)
        square = np.append(factored.factor[:, row] * (row + np.arange(width) < count), factored.offsets[row])
        forms, states[:, 1:-1] = np.column_stack([square, forms]), states[:, :-2].copy()
        spins = np.array([1] if labels[1][node] == labels[-1][node] else [1, -1], np.int8)
        with one_thread():
            terms = np.square(states[:, 1:] @ forms[1:] + spins[:, None, None] * forms[0])
            totals = sums + terms[..., 0] + (terms[..., 1:] - 1) @ weights
        choice, parents = np.nonzero(totals < gap)
        states, sums = states[parents], totals[choice, parents]
        states[:, 0] = spins[choice]
        kept = _cheapest_of_equals(states[:, : max(width - 1, 1)], sums)
        states, sums = states[kept], sums[kept]
        choices.append((parents[kept].astype(np.int32), states[:, 0].copy()))
        allow_stop()
    least = float(sums.min(initial=max(gap, 0.0))) * (1 - 2 * ROUNDING * (2 * count + len(proof.sets) + 4))
    rise = exact_sum(np.array([factored.rise, least, -factored.rounding]))
    if not len(sums):
        return Searched(rise, None, entries)
    labelling, state = np.empty(count, np.int64), int(sums.argmin())
    for node, (earlier, signs) in zip(proof.order, reversed(choices), strict=True):
        labelling[node], state = labels[int(signs[state])][node], earlier[state]
    return Searched(rise, labelling, entries)


def _sets_by_row(proof: SumOfSquares, width: int) -> Iterator[tuple[Floats, Floats]]:
    """For each row from the last, yield the signs (width + 1, sets) and weights of the sets that its spin settles."""
    count, sets = len(proof.order), proof.sets
    rows = np.where(sets, np.append(np.argsort(proof.order), count)[np.abs(sets) - 1], count)
    by_first_row = np.argsort(rows.min(axis=1, initial=count), kind="stable")
    starts = np.searchsorted(rows.min(axis=1, initial=count)[by_first_row], np.arange(count + 1))
    for row in reversed(range(count)):
        which = by_first_row[starts[row] : starts[row + 1]]
        forms, places = np.zeros((width + 1, len(which))), np.where(rows[which] < count, rows[which] - row, width)
        np.add.at(forms, (places, np.arange(len(which))[:, None]), np.sign(sets[which]))
        yield forms, proof.multipliers[which] / 2


def _cheapest_of_equals(spins: np.ndarray, sums: Floats) -> Ints:
    order = np.argsort(sums, kind="stable")
    keys = np.packbits(spins > 0, axis=1)[order]
    return order[np.unique(keys.view(f"V{keys.shape[1]}"), return_index=True)[1]]

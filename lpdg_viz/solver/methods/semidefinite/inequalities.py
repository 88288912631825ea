"""The inequalities that tighten the semidefinite relaxation: a signed sum of an odd number of spins is never zero.

`kernels/separation.py` finds the inequalities that the vectors violate.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, starts_of
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate.spins import LARGEST_SET
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.methods.semidefinite.kernels import separation
from lpdg_viz.solver.methods.semidefinite.spins import Spins

_FIRST, _SECOND = np.triu_indices(LARGEST_SET, 1)
_HASH = np.random.default_rng(0).integers(2**62, size=LARGEST_SET)
_VIOLATED = -1e-7


@dataclass(frozen=True, eq=False)
class Inequalities:
    """A list of inequalities, which is never changed once built.

    Each reads (size - 1) / 2 + sum of sign * X_pair >= 0, where X_pair is the inner product of two of its spins'
    vectors. The left side is its slack.
    """

    sets: Ints  # (count, LARGEST_SET): +-(spin + 1) by ascending spin, the first positive, padded with 0
    pairs: Ints  # the pairs of all inequalities, end to end
    signs: Floats

    def __len__(self) -> int:
        return len(self.sets)

    def __deepcopy__(self, _memo: object) -> Inequalities:
        return self

    @classmethod
    def on(cls, spins: Spins, sets: Ints) -> Inequalities:
        """Build the inequality of each set of signed spins."""
        first, second = sets[:, _FIRST], sets[:, _SECOND]
        first, second = first[second != 0], second[second != 0]
        return cls(sets, spins.pair_of(np.abs(first) - 1, np.abs(second) - 1), np.sign(first * second) * 1.0)

    @property
    def sizes(self) -> Ints:
        return np.count_nonzero(self.sets, axis=1)

    @property
    def pair_counts(self) -> Ints:
        sizes = self.sizes
        return sizes * (sizes - 1) // 2

    def slacks(self, products: Floats) -> Floats:
        starts = starts_of(self.pair_counts)[:-1]
        return np.add.reduceat(self.signs * products[self.pairs], starts) + (self.sizes - 1.0) / 2

    def renewed(self, is_kept: Bools, added: Inequalities) -> Inequalities:
        """Return the inequalities that `is_kept` flags, followed by `added`."""
        terms = np.repeat(is_kept, self.pair_counts)
        sets = np.concatenate([self.sets[is_kept], added.sets])
        return Inequalities(sets, np.append(self.pairs[terms], added.pairs), np.append(self.signs[terms], added.signs))


def scopes_of(sets: Ints, count: int) -> tuple[Scopes, Bools]:
    """Return the nodes of the sets that have at least three besides the constant spin, and flags for those sets."""
    is_node = (sets != 0) & (np.abs(sets) <= count)
    sizes = is_node.sum(axis=1)
    nodes = np.abs(sets[is_node & (sizes > 2)[:, None]]) - 1
    return Scopes(starts_of(sizes[sizes > 2]), nodes, np.zeros((sizes > 2).sum(), bool)), sizes > 2


def most_violated(
    spins: Spins, vectors: Floats, products: Floats, held: Inequalities, random: np.random.Generator
) -> tuple[Ints, Floats]:
    """Return the most violated new sets and their slacks. They are triplets, or `held` sets with two more spins."""
    count, links = spins.count, spins.links
    beside, fields, counts = products[links.data], np.zeros(count + 1 + vectors.shape[1]), np.zeros(count + 1, np.int64)

    def extended(sets: Ints, answers: Ints) -> tuple[Ints, Floats]:
        found, slacks = np.zeros((len(answers), 2), np.int64), np.full(len(answers), _VIOLATED)
        separation.extend(vectors, links.indptr, links.indices, beside, sets, fields, counts, found, slacks)
        best = np.flatnonzero(slacks < _VIOLATED)
        if len(best) > (
            most := 6 * tuning.INEQUALITIES_PER_SPIN * count
        ):  # each triplet is found three times, and some are held
            best = np.sort(best[np.argpartition(slacks[best], most)[:most]])
        return _canonical(np.hstack([sets[answers[best]], found[best]])), slacks[best]

    sets, slacks = extended(np.arange(count)[:, None] + 1, np.repeat(np.arange(count), np.diff(links.indptr[:-1])))
    if slacks.min(initial=0) > tuning.NEARLY_MET:
        seeds = random.permutation(np.flatnonzero(held.sizes < LARGEST_SET))[
            : tuning.INEQUALITIES_PER_SPIN * count // 2
        ]
        larger = extended(np.ascontiguousarray(held.sets[seeds, :-2]), np.arange(len(seeds)))
        sets, slacks = np.concatenate([sets, larger[0]]), np.concatenate([slacks, larger[1]])
    keys, new = np.unique(sets @ _HASH, return_index=True)
    new = new[~np.isin(keys, held.sets @ _HASH)]
    new = new[np.argsort(slacks[new], kind="stable")][: tuning.INEQUALITIES_PER_SPIN * count]
    return sets[new], slacks[new]


def _canonical(sets: Ints) -> Ints:
    sets = np.take_along_axis(sets, np.argsort(np.where(sets, np.abs(sets), 2**62), axis=1), axis=1)
    return np.pad(sets * np.sign(sets[:, :1]), ((0, 0), (0, LARGEST_SET - sets.shape[1])))

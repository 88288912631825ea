"""The state of the semidefinite relaxation: a unit vector for each spin, and a multiplier for each inequality.

The vectors have a low rank (Burer and Monteiro 2003), and an augmented Lagrangian holds them to the inequalities.
Costs are in `Spins.unit`.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Floats, Ints, starts_of
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver import tuning
from lpdg_viz.solver.certificate.spins import LARGEST_SET, SumOfSquares, is_well_formed
from lpdg_viz.solver.methods.semidefinite.inequalities import Inequalities, most_violated
from lpdg_viz.solver.methods.semidefinite.kernels import descent
from lpdg_viz.solver.methods.semidefinite.spins import Spins
from lpdg_viz.solver.methods.semidefinite.squares import LEAST_SHIFT, Remainder, Squares
from lpdg_viz.solver.snapshot import checked, finite, require, unsaved, whole_numbers

_NO_SETS = np.zeros((0, LARGEST_SET), np.int64)


def first_step_cost(spins: Spins) -> float:
    """Return the operations that the relaxation's first step takes."""
    return tuning.DESCENTS * tuning.MOVES * spins.operations(_rank(spins))


def _rank(spins: Spins) -> int:
    return min(tuning.RANK if spins.count <= tuning.MANY_SPINS else tuning.LARGE_RANK, spins.count // 8 * 8 + 8)


@dataclass
class Vectors:
    """The vectors, the inequalities that constrain them, and the best proof found so far."""

    spins: Spins = unsaved()
    seed: int = 0
    steps: int = 0
    spent: float = 0.0  # operations
    shift: float = 1.0  # the addition to the diagonal that last made the matrix positive definite
    value: float = np.inf  # the objective at the current vectors, which is not a bound
    bound: float = -np.inf  # of `proof`
    added_at: Ints = checked(whole_numbers, _NO_SETS[:, 0])  # the step that added each inequality
    chosen: Ints = checked(whole_numbers, _NO_SETS)  # the sets that the next addition adds
    violations: Floats = checked(lambda _, values: finite(values), np.zeros(0))  # of the chosen sets
    rows: Floats = checked(lambda _, values: finite(values), np.zeros(0))  # (spins + 1, rank)
    multipliers: Floats = checked(lambda _, values: finite(values), np.zeros(0))
    # A snapshot holds the sets and the diagonal of the next two, and `resume` makes the rest.
    held: Inequalities = checked(whole_numbers, None, lambda held: held.sets)
    squares: Squares = checked(lambda _, values: finite(values), None, lambda squares: squares.diagonal)
    proof: SumOfSquares = unsaved(None)

    def __post_init__(self) -> None:
        self.rows = np.zeros((self.spins.count + 1, _rank(self.spins)))
        self._displace(self._random().normal(size=self.rows.shape))
        self.held = Inequalities.on(self.spins, _NO_SETS)
        self.squares = Remainder(self.spins, self.held, self.multipliers).best_squares(self._products(), 1.0)[0]
        self.proof, self.bound = self._proof(), self.squares.bound

    @property
    def lower_bound(self) -> float:
        """The best bound so far, in the model's terms."""
        return self.spins.energy_below(self.bound)

    def adopt(self, proof: SumOfSquares, labelling: Ints) -> None:
        """Continue from a saved proof, recomputing its bound, with vectors that start near a labelling."""
        require(is_well_formed(proof, self.spins.count), "the semidefinite proof")
        self.held, self.multipliers = self._checked(proof.sets, proof.multipliers), proof.multipliers / self.spins.unit
        self.added_at = np.zeros(len(self.held), np.int64)
        self.squares = self._squares(self.held, self.multipliers, proof.diagonal / self.spins.unit)
        self.proof, self.bound = self._proof(), self.squares.bound
        self._displace(np.outer(2 * self.spins.signs_of(labelling), np.arange(self.rows.shape[1]) == 0))

    def resume(self) -> None:
        """Check the fields that a snapshot has set, and rebuild those that it holds only in part. Follows `adopt`."""
        sets, diagonal = np.asarray(self.held), np.asarray(self.squares)
        require(self.rows.shape == (self.spins.count + 1, _rank(self.spins)) and self.shift >= LEAST_SHIFT, "a vector")
        self.held, self.chosen = self._checked(sets, self.multipliers), self._checked(self.chosen, self.violations).sets
        self.squares, (sets, multipliers, diagonal, _) = (
            self._squares(self.held, self.multipliers, diagonal),
            self.proof,
        )
        proved = self._squares(
            self._checked(sets, multipliers), multipliers / self.spins.unit, diagonal / self.spins.unit
        )
        require(np.isclose(self.bound, proved.bound, rtol=1e-13, atol=1e-12), "the semidefinite bound")

    def _checked(self, sets: Ints, weights: Floats) -> Inequalities:
        sets, count = sets.reshape(-1, LARGEST_SET), self.spins.count
        require(is_well_formed(self.proof._replace(sets=sets, multipliers=weights), count), "an inequality")
        members = np.where(sets, np.abs(sets), count + 2)
        require((np.diff(members) >= 0).all() and sets[:, :3].all(), "an inequality")
        held = Inequalities.on(self.spins, sets)
        require((held.pairs >= 0).all(), "an inequality")
        return held

    def _squares(self, held: Inequalities, multipliers: Floats, diagonal: Floats) -> Squares:
        squares = Remainder(self.spins, held, multipliers).squares(diagonal)
        require(squares, "the semidefinite proof")
        assert squares
        return squares

    def decoded(self) -> Ints:
        """Round to a labelling: a spin is 1 if its vector leans towards the constant spin's, the first axis."""
        return np.where(self.rows[:-1, 0] > 0, self.spins.labels[:, 1], self.spins.labels[:, 0])

    def choose(self) -> None:
        """Find the inequalities that the vectors violate most."""
        self.chosen, slacks = most_violated(self.spins, self.rows, self._products(), self.held, self._random())
        self.violations, degrees = -slacks, np.diff(self.spins.links.indptr[:-1]).astype(float)
        self.spent += 2 * (degrees**2).sum() + 100 * degrees.sum() + 300 * len(self.held) + 500_000

    def add_chosen(self, step: int) -> None:
        """Add the chosen inequalities with zero multipliers, so the bound stays, and drop the inactive ones."""
        is_kept = (self.multipliers > 0) | (self.held.slacks(self._products()) < 0)
        self.held = self.held.renewed(is_kept, Inequalities.on(self.spins, self.chosen))
        self.multipliers = np.append(self.multipliers[is_kept], np.zeros(len(self.chosen)))
        self.added_at = np.append(self.added_at[is_kept], np.full(len(self.chosen), step))

    def descend(self, labelling: Ints) -> None:
        """Move the vectors, then the multipliers, and find the bound that those prove."""
        spins, signs = self.spins, self.spins.signs_of(labelling)
        self.steps += 1
        energy = float((spins.couplings * spins.products_of(signs)).sum())
        gap = max(energy - self.bound, 0.0)
        moves = tuning.NOISE * np.sqrt(min(gap / self.rows.size, 1)) * self._random().normal(size=self.rows.shape)
        self._displace(moves * bool(len(self.held)))
        multipliers = self._minimise()
        products, remainder = self._products(), Remainder(spins, self.held, multipliers)
        self.squares, self.shift = remainder.best_squares(products, self.shift)
        self.multipliers, self.value = multipliers, float((spins.couplings * products).sum())
        self.spent += remainder.factorings * spins.count * (spins.band + 40) ** 2 / 10 + 1_000_000
        if self.squares.bound > self.bound:
            self.proof, self.bound = self._proof(), self.squares.bound

    def _minimise(self) -> Floats:
        """Minimise the augmented Lagrangian over the vectors a few times, and return the updated multipliers."""
        spins, held, count = self.spins, self.held, len(self.rows)
        used = np.flatnonzero(np.bincount(held.pairs, minlength=1))
        multipliers, penalties = self.multipliers.copy(), tuning.PENALTY / held.pair_counts
        given = spins.first, spins.second, spins.couplings, used, starts_of(held.pair_counts), held.pairs, held.signs
        results = np.empty(len(spins.first)), np.empty(len(spins.first)), np.empty(len(held)), np.empty(count)
        problem = descent.Lagrangian(
            *given, (held.sizes // 2).astype(np.float64), multipliers, penalties, self.rows, *results
        )
        work, numbers = np.empty((descent.WORK_ROWS, self.rows.size)), np.empty(2 * descent.MEMORY)
        for _ in range(tuning.DESCENTS):
            active = np.repeat(penalties * (multipliers > 0), LARGEST_SET)
            curvatures = np.bincount(np.abs(held.sets).ravel(), active, count + 1)[1:] / 2 + 2 * spins.strengths + 1
            evaluations = descent.descend(problem, tuning.MOVES, 1 / curvatures, work, numbers)
            multipliers[:] = problem.pulls
            self.spent += evaluations * spins.operations(self.rows.shape[1], len(used), len(held.pairs))
            allow_stop()
        return multipliers

    def _displace(self, moves: Floats) -> None:
        self.rows += moves
        self.rows /= np.linalg.norm(self.rows, axis=1, keepdims=True)
        self.rows[-1] = np.arange(self.rows.shape[1]) == 0

    def _products(self) -> Floats:
        spins, products = self.spins, np.empty(len(self.spins.first))
        descent.measure_products(self.rows, spins.first, spins.second, np.arange(len(products)), products)
        return products

    def _proof(self) -> SumOfSquares:
        unit, active = self.spins.unit, self.multipliers > 0
        sets, multipliers = self.held.sets[active], unit * self.multipliers[active]
        return SumOfSquares(sets, multipliers, unit * self.squares.diagonal, self.spins.order)

    def _random(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, self.steps])

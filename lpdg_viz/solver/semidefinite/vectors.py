"""The state of the semidefinite relaxation: a unit vector for each spin, and a multiplier for each inequality.

The vectors have a low rank (Burer and Monteiro 2003), and an augmented Lagrangian holds them to the inequalities.
Costs are in `Spins.unit`.
"""

from __future__ import annotations

import numpy as np

from lpdg_viz.arrays import Floats, Ints, starts_of
from lpdg_viz.slices import breathe
from lpdg_viz.solver.certificate.spins import LARGEST_SET, SumOfSquares, is_well_formed
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.semidefinite.inequalities import Inequalities, most_violated
from lpdg_viz.solver.semidefinite.kernels import descent
from lpdg_viz.solver.semidefinite.spins import Spins
from lpdg_viz.solver.semidefinite.squares import LEAST_SHIFT, Remainder, Squares

_RANK, _LARGE_RANK, _LARGE = 48, 32, 4000  # beyond that many spins, speed is worth more than the last digits
_DESCENTS, _MOVES = 2, 50  # in a step; the multipliers are updated after each descent
_PENALTY = 4.5  # over the number of an inequality's pairs
_NOISE = 0.1  # lets the vectors regain a rank that they have lost
_SNAP, _ASTRAY = 0.7, 0.1
_NO_SETS = np.zeros((0, LARGEST_SET), np.int64)


def first_step(spins: Spins) -> float:
    """The operations that it takes."""
    return _DESCENTS * _MOVES * spins.operations(_rank(spins))


def _rank(spins: Spins) -> int:
    return min(_RANK if spins.count <= _LARGE else _LARGE_RANK, spins.count // 8 * 8 + 8)


class Vectors:
    def __init__(self, spins: Spins, seed: int) -> None:
        self.spins, self._seed = spins, seed
        self.steps, self.spent = 0, 0.0  # operations
        self.rows = np.zeros((spins.count + 1, _rank(spins)))
        self._displace(self._random().normal(size=self.rows.shape))
        self.held, self.multipliers = Inequalities.on(spins, _NO_SETS), np.zeros(0)
        self.added_at: Ints = np.zeros(0, np.int64)
        self.chosen: Ints = _NO_SETS
        self.violations = np.zeros(0)  # of the chosen sets
        self.shift = 1.0
        self.value = np.inf  # of the vectors, which is no bound
        self.squares: Squares = Remainder(spins, self.held, self.multipliers).best_squares(self._products(), 1.0)[0]
        self.proof, self.bound = self._proof(), self.squares.bound  # the best so far

    @property
    def lower_bound(self) -> float:
        """In the model's terms."""
        return self.spins.energy_below(self.bound)

    @property
    def nbytes(self) -> int:
        parts = self.rows, self.squares.factor, self.proof.sets, *vars(self.held).values()
        return sum(part.nbytes for part in parts)

    def notes(self) -> Noted:
        arrays = {"rows": self.rows.copy(), "sets": self.held.sets, "diagonal": self.squares.diagonal}
        names = "multipliers", "added_at", "chosen", "violations", "steps", "spent", "shift", "value", "bound", "_seed"
        noted = arrays | {name.lstrip("_"): getattr(self, name) for name in names}
        return {f"spin_{name}": value for name, value in noted.items()}

    def recall(self, notes: Notes) -> None:
        """Once the proof is adopted."""
        self.rows = notes.costs("spin_rows", self.rows.size).reshape(self.rows.shape)
        require(np.allclose(np.linalg.norm(self.rows, axis=1), 1), "spin_rows")
        self.multipliers, self.violations = notes.costs("spin_multipliers"), notes.costs("spin_violations")
        self.added_at = notes.array("spin_added_at", np.int64, len(self.multipliers))
        self.held, chosen = (
            self._checked(notes.array(f"spin_{name}", np.int64, LARGEST_SET * len(weights)), weights)
            for name, weights in (("sets", self.multipliers), ("chosen", self.violations))
        )
        self.chosen = chosen.sets
        self.squares = self._squares(self.held, self.multipliers, notes.costs("spin_diagonal", self.spins.count))
        self.steps, self._seed = notes.count("spin_steps"), notes.count("spin_seed", 0, 2**32)
        self.spent, self.shift, self.value = (notes.number(f"spin_{name}") for name in ("spent", "shift", "value"))
        require(LEAST_SHIFT <= self.shift < 1e100, "spin_shift")
        require(np.isclose(notes.number("spin_bound"), self.bound, rtol=1e-13, atol=1e-12), "spin_bound")
        self.bound = notes.number("spin_bound")

    def adopt(self, proof: SumOfSquares) -> None:
        """Go on from a proof in a file, whose bound is computed afresh."""
        require(is_well_formed(proof, self.spins.count), "the semidefinite proof")
        self.held, self.multipliers = self._checked(proof.sets, proof.multipliers), proof.multipliers / self.spins.unit
        self.added_at = np.zeros(len(self.held), np.int64)
        self.squares = self._squares(self.held, self.multipliers, proof.diagonal / self.spins.unit)
        self.proof, self.bound = self._proof(), self.squares.bound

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

    def decoded(self, tilt: float = 0.0) -> Ints:
        """Each spin by its side of the constant spin's vector, which may be tilted at random."""
        direction = self.rows[-1] + tilt * self._random().normal(size=self.rows.shape[1])
        sides = (self.rows * direction).sum(axis=1) > 0
        return np.where(sides[:-1] == sides[-1], self.spins.labels[:, 1], self.spins.labels[:, 0])

    def margins(self) -> Floats:
        """About what each spin would pay to turn over, as far as its vector has taken a side."""
        squares = np.empty(self.spins.count)
        squares[self.spins.order] = self.squares.factor[0] ** 2
        return 4 * self.spins.unit * squares * np.abs(self.rows[:-1, 0])

    def choose(self) -> None:
        """Find the inequalities that the vectors violate most."""
        self.chosen, slacks = most_violated(self.spins, self.rows, self._products(), self.held, self._random())
        self.violations, degrees = -slacks, np.diff(self.spins.links.indptr[:-1]).astype(float)
        self.spent += 2 * (degrees**2).sum() + 100 * degrees.sum() + 300 * len(self.held) + 500_000

    def add_chosen(self, step: int) -> None:
        """With no multiplier yet, so the bound stays. Idle ones leave."""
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
        moves = _NOISE * np.sqrt(min(gap / self.rows.size, 1)) * self._random().normal(size=self.rows.shape)
        if len(self.held) and self.value - energy > _ASTRAY * gap:  # the best labelling is a better solution
            moves -= _SNAP * self.rows
            moves[:, 0] += _SNAP * signs
        self._displace(moves * bool(len(self.held)))
        multipliers = self._minimise()
        products, remainder = self._products(), Remainder(spins, self.held, multipliers)
        self.squares, self.shift = remainder.best_squares(products, self.shift)
        self.multipliers, self.value = multipliers, float((spins.couplings * products).sum())
        self.spent += remainder.factorings * spins.count * (spins.band + 40) ** 2 / 10 + 1_000_000
        if self.squares.bound > self.bound:
            self.proof, self.bound = self._proof(), self.squares.bound

    def _minimise(self) -> Floats:
        """Returns the new multipliers."""
        spins, held, count = self.spins, self.held, len(self.rows)
        used = np.flatnonzero(np.bincount(held.pairs, minlength=1))
        multipliers, penalties = self.multipliers.copy(), _PENALTY / held.pair_counts
        given = spins.first, spins.second, spins.couplings, used, starts_of(held.pair_counts), held.pairs, held.signs
        results = np.empty(len(spins.first)), np.empty(len(spins.first)), np.empty(len(held)), np.empty(count)
        problem = descent.Lagrangian(
            *given, (held.sizes // 2).astype(np.float64), multipliers, penalties, self.rows, *results
        )
        work, numbers = np.empty((descent.WORK_ROWS, self.rows.size)), np.empty(2 * descent.MEMORY)
        for _ in range(_DESCENTS):
            active = np.repeat(penalties * (multipliers > 0), LARGEST_SET)
            curvatures = np.bincount(np.abs(held.sets).ravel(), active, count + 1)[1:] / 2 + 2 * spins.strengths + 1
            evaluations = descent.descend(problem, _MOVES, 1 / curvatures, work, numbers)
            multipliers[:] = problem.pulls
            self.spent += evaluations * spins.operations(self.rows.shape[1], len(used), len(held.pairs))
            breathe()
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
        return np.random.default_rng([self._seed, self.steps])

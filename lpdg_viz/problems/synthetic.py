"""Synthetic examples, which come from no picture."""

import itertools
from dataclasses import dataclass

import numpy as np

from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.settings import Settings, setting


def frustrated_triangle() -> Problem:
    """Three binary nodes that pay 1, 2 and 3 for label 1, and 4 for each pair that agrees.

    Some pair must agree, so the least energy is 5. The relaxation gives each node half of each
    label, lets all three pairs disagree, and pays only 3.
    """
    unary = [([node], [0, node + 1]) for node in range(3)]
    edges = [(pair, [[4, 0], [0, 4]]) for pair in ((0, 1), (1, 2), (0, 2))]
    return Problem("A frustrated triangle", MRF.from_factors([2, 2, 2], [*unary, *edges]))


@dataclass(frozen=True, kw_only=True)
class RandomModel(Settings):
    seed: int = setting(0, "Seed", "seeds the costs", high=2**32 - 1)


def complete_graph(settings: RandomModel) -> Problem:
    """The paper's K30: 20 labels, node costs of variance 1 and edge costs of variance 4."""
    random = np.random.default_rng(settings.seed)
    scopes = [scope for arity in (1, 2) for scope in itertools.combinations(range(30), arity)]
    factors = [(scope, random.normal(0, len(scope), [20] * len(scope))) for scope in scopes]
    return Problem("K30", MRF.from_factors([20] * 30, factors))


@dataclass(frozen=True, kw_only=True)
class SpinGlass(RandomModel):
    main = ("spins", "seed")
    spins: int = setting(40, "Spins", "the number of spins, each coupled to all others", low=3, high=300)


def spin_glass(settings: SpinGlass) -> Problem:
    """E(s) = sum of h_i s_i + sum of J_ij s_i s_j over all pairs, with s = -1 or 1, and standard normal h and J."""
    random, spin = np.random.default_rng(settings.seed), np.array([-1.0, 1.0])
    fields = [([node], random.normal() * spin) for node in range(settings.spins)]
    pairs = itertools.combinations(range(settings.spins), 2)
    couplings = [(pair, random.normal() * np.outer(spin, spin)) for pair in pairs]
    mrf = MRF.from_factors([2] * settings.spins, [*fields, *couplings])
    return Problem("Spin glass", mrf, label_name="spin", label_names=["down", "up"])


def potts_grid(settings: RandomModel) -> Problem:
    """The paper's 20x20 grid: 50 labels, standard normal node costs, and Potts weights from -1 to 1."""
    random = np.random.default_rng(settings.seed)
    weights = random.uniform(-1, 1, (20, 19)), random.uniform(-1, 1, (19, 20))
    return Problem("Potts grid", MRF.from_cost_volume(random.normal(size=(20, 20, 50)), *weights))

"""Compares LPDG and Sontag's score with a triplet's exact gain, by solving linear programs on small complete graphs."""

import itertools
from collections.abc import Iterator

import numpy as np
import scipy

from lpdg_viz.arrays import Floats
from lpdg_viz.experiments.quality import Sample, converge
from lpdg_viz.model import MRF
from lpdg_viz.solver.options import Options

_NODES, _LABELS = 6, 3


def exact_samples(seed: int, models: int) -> Iterator[Sample]:
    """Yield a sample for every loose triplet of random models, skipping models whose LP the messages do not solve."""
    random = np.random.default_rng(seed)
    for _ in range(models):
        scopes = [scope for arity in (1, 2) for scope in itertools.combinations(range(_NODES), arity)]
        costs = {scope: random.normal(0, len(scope), [_LABELS] * len(scope)) for scope in scopes}
        *_, solver = converge(MRF.from_factors([_LABELS] * _NODES, costs.items()), Options.paper())
        pairwise, ranking = _lp_optimum(costs), solver.frame().candidates
        for index in range(len(ranking) if pairwise - solver.lower_bound < 1e-7 else 0):
            nodes = ranking.nodes[index]
            gain = _lp_optimum(costs | {nodes: np.zeros([_LABELS] * 3)}) - pairwise
            yield Sample(nodes, float(ranking.lpdg[index]), float(ranking.sontag[index]), gain, {})


def _lp_optimum(costs: dict[tuple[int, ...], Floats]) -> float:
    """Solve the LP of the paper's Equation 4: each table's marginals agree with the tables of one node fewer."""
    objective = np.concatenate([table.ravel() for table in costs.values()])
    pieces = np.split(np.eye(len(objective)), np.cumsum([table.size for table in costs.values()])[:-1])
    beliefs = {scope: piece.reshape(*costs[scope].shape, -1) for scope, piece in zip(costs, pieces, strict=True)}
    totals = [belief.sum(axis=0) for scope, belief in beliefs.items() if len(scope) == 1]
    agreements = [
        (belief.sum(axis=axis) - beliefs[scope[:axis] + scope[axis + 1 :]]).reshape(-1, len(objective))
        for scope, belief in beliefs.items()
        for axis in range(len(scope) if len(scope) > 1 else 0)
    ]
    matrix = np.vstack([*totals, *agreements])
    return float(scipy.optimize.linprog(objective, A_eq=matrix, b_eq=np.arange(len(matrix)) < len(totals)).fun)

"""The lesson's two small models, with every table that the solver passes through on them."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from lpdg_viz.model import MRF
from lpdg_viz.problems.synthetic import frustrated_triangle
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import without_compiling

State = dict[str, list[float]]  # each region's flattened table, keyed by its nodes, such as "01"
_SWEEPS = 30
_OPTIONS = Options.paper(tighten=False, stopping="never")


@cache
@without_compiling()
def lesson_tables() -> dict[str, Any]:
    """Return each model's tables, sweep by sweep: on the pairwise relaxation, and after adding each triplet."""
    triangle = frustrated_triangle().mrf
    own = [((node,), costs) for node, costs in enumerate(triangle.unary.reshape(3, 2))]
    own += zip(map(tuple, triangle.edges.ends), triangle.edges.tables.reshape(3, 2, 2), strict=True)
    # The second triangle is not frustrated: its new node agrees with node 0, and differs from node 2.
    kite = MRF.from_factors([2] * 4, [*own, ((0, 3), 2 - 2 * np.eye(2)), ((2, 3), 2 * np.eye(2))])
    return {"triangle": _tables_of(triangle, ["012"]), "kite": _tables_of(kite, ["012", "023"])}


def _tables_of(mrf: MRF, triplets: list[str]) -> dict[str, list[State]]:
    solver = Solver(mrf, _OPTIONS)
    states = {"relax": _sweep(solver)}
    for triplet in triplets:
        twin = solver.copy()
        twin.options = replace(_OPTIONS, sweeps_per_round=_SWEEPS)
        twin.add_cluster(map(int, triplet))
        states[triplet] = _sweep(twin)
    return states


def _sweep(solver: Solver) -> list[State]:
    """Run sweeps and return the state after each, leaving out those too close to the last to look different."""
    states = [_state(solver)]
    for _ in range(_SWEEPS):
        solver.advance()
        states.append(_state(solver))
    flat = np.array([np.concatenate(list(state.values())) for state in states])
    is_settled = np.abs(flat - flat[-1]).max(axis=1) < 2e-3
    return [*states[: max(int(is_settled.argmax()), 1)], states[-1]]


def _state(solver: Solver) -> State:
    tables = solver.inspect().tables()
    regions = range(len(tables))
    names = ("".join(map(str, sorted(tables.nodes(region)))) for region in regions)
    return {name: tables.reparameterised(region).ravel().tolist() for name, region in zip(names, regions, strict=True)}

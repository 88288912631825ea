"""What a round would gain from different starts, tried on copies of a solver."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

from lpdg_viz.solver.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.pursuit import Pursuit
from lpdg_viz.solver.solver import Solver


class Trial(NamedTuple):
    """Rises of the bound over one round."""

    chosen: float
    own_pick: float
    own_nodes: tuple[int, ...]
    sweeps_alone: float
    sweeps: int


def compare_with_own_pick(solver: Solver, options: Options, nodes: Sequence[int]) -> Generator[None, None, Trial]:
    """A round with this cluster, with the score's best one, and with none. Yields after each sweep.

    The solver is copied before the first yield, and may move on after it.
    """
    solver = solver.copy()
    solver.options = options
    yield
    pursuit = Pursuit(solver.options.seed)
    pursuit.choose(solver._relaxation, replace(solver.options, batch=1), solver._reference, solver._reference_gaps)
    gains = []
    for candidates in (solver._candidate_on(nodes), pursuit.chosen, NO_CANDIDATES):
        gains.append((yield from _round_with(solver, candidates)))
    own_nodes = pursuit.chosen.scopes()[0] if pursuit.chosen else ()
    return Trial(gains[0], gains[1], own_nodes, gains[2], solver.options.sweeps_per_round)


def _round_with(solver: Solver, candidates: Candidates) -> Generator[None, None, float]:
    trial = solver.copy()
    trial._add_foreign(candidates)
    while trial._next == "tighten" and trial.status is None:
        trial.advance()
        yield
    return max(trial._bound - solver._bound, 0.0)

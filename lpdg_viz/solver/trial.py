"""Experiments on copies of a solver, such as how much a cluster would raise the bound. The run itself is unchanged."""

import copy
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.dual.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import lpdg_of
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import Trws
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.methods.clusters.pursuit import Pursuit
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.strategies.families import Search
from lpdg_viz.solver.strategies.own import score_named
from lpdg_viz.solver.strategies.scores import OpenCandidates, highest

_ROUNDING = 1e-7  # a built-in score below this is 0, so that such candidates tie


class Trial(NamedTuple):
    """How much one round raises the bound with the user's cluster, with the score's own pick, and with no cluster."""

    chosen: float
    own_pick: float
    own_nodes: tuple[int, ...]
    sweeps_alone: float
    sweeps: int


class Sample(NamedTuple):
    """One candidate's scores, and the gain in the bound that adding it really gave."""

    nodes: tuple[int, ...]
    lpdg: float
    sontag: float
    gain: float
    scores: dict[str, float]  # any further scores that the caller asked for, by name


def _copy_of(solver: Solver) -> Scheduler:
    return copy.deepcopy(solver.inspect().scheduler())


def compare_with_own_pick(solver: Solver, options: Options, nodes: Sequence[int]) -> Generator[None, None, Trial]:
    """Try a round with this cluster, with the score's best one, and with none. Yields after each sweep.

    The solver is copied before the first yield, and may move on after it.
    """
    solver = Solver.resume(scheduler := _copy_of(solver))
    solver.options = options
    yield
    pursuit = Pursuit()
    pursuit.choose(scheduler.state, replace(options, batch=1))
    gains = []
    for candidates in (solver.inspect().candidate_on(nodes), pursuit.chosen, NO_CANDIDATES):
        gains.append((yield from _round_with(copy.deepcopy(scheduler), candidates)))
    own_nodes = pursuit.chosen.scopes()[0] if pursuit.chosen else ()
    return Trial(gains[0], gains[1], own_nodes, gains[2], options.sweeps_per_round)


def _round_with(scheduler: Scheduler, candidates: Candidates) -> Generator[None, None, float]:
    before = scheduler.state.bound
    scheduler.add_next(candidates)
    scheduler.take_step()
    while scheduler.clusters.next_phase == "tighten" and scheduler.state.progress.status is None:
        scheduler.take_step()
        yield
    return max(scheduler.state.bound - before, 0.0)


def bound_after_sweeps(solver: Solver, sweeps: int) -> float:
    """Return the bound after further sweeps with no new cluster."""
    scheduler = _copy_of(solver)
    for _ in range(sweeps):
        scheduler.clusters.sweep(scheduler.state)
    return scheduler.state.lower_bound


def scored(solver: Solver) -> Solver:
    """Return a copy whose candidates are listed and scored, with no step taken."""
    state = (scheduler := _copy_of(solver)).state
    state.options = replace(state.options, score="lpdg")
    scheduler.clusters.pursuit.choose(state, state.options)
    return Solver.resume(scheduler)


def samples(
    solver: Solver, count: int, sweeps: int, scores: Mapping[str, str] | None = None
) -> Iterator[Sample | None]:
    """Measure the true gain of `count` candidates: half with the highest LPDG, and the rest chosen at random.

    Yields a `Sample` for each, and None after every sweep so that the caller can pause.

    The true gain is the bound after adding the cluster and `sweeps` accelerated sweeps, less the bound of a
    control that got the same sweeps and no cluster. Each of `scores` sees all candidates, as in a run.
    """
    scheduler = _copy_of(solver)
    state, pursuit = scheduler.state, scheduler.clusters.pursuit
    relaxation, candidates = state.relaxation, pursuit.candidates
    lpdg, available = lpdg_of(relaxation, candidates, state.reference_gaps()), np.flatnonzero(pursuit.is_open)
    best = highest(available, lpdg[available], count // 2)
    others = np.random.default_rng(state.options.seed).permutation(np.setdiff1d(available, best))
    # Among the others, those with any gap come first: in stereo, chance would find none.
    which = np.concatenate([best, others[np.argsort(lpdg[others] == 0, kind="stable")][: count - len(best)]])
    options = state.options
    search = Search(relaxation, state.reference, state.reference_gaps, options.top_k, options.max_states)
    columns = {"lpdg": lpdg[which], "sontag": relaxation.sontag_scores(candidates, which)}
    columns = {name: np.where(column > _ROUNDING, column, 0.0) for name, column in columns.items()}
    values = {}
    for name, score in (scores or {}).items():
        # The batch is all candidates, since a score that returns ranks gives 0 to those outside its batch.
        offered = OpenCandidates(
            search, candidates, available, len(available), False, np.random.default_rng(options.seed)
        )
        values[name] = (
            columns[score] if score in columns else score_named(score)(offered)[available.searchsorted(which)]
        )
    control = yield from _bound_with(relaxation, NO_CANDIDATES, sweeps)
    for place, index in enumerate(which):
        cluster = candidates.take(index[None])
        bound = yield from _bound_with(relaxation, cluster, sweeps)
        own = {name: float(column[place]) for name, column in values.items()}
        yield Sample(
            cluster.scopes()[0], float(columns["lpdg"][place]), float(columns["sontag"][place]), bound - control, own
        )


def _bound_with(start: Relaxation, clusters: Candidates, sweeps: int) -> Generator[None, None, float]:
    relaxation = copy.deepcopy(start)
    relaxation.add_clusters(clusters)
    sweeper, bound = Sweeper(Focus.everywhere(relaxation)), relaxation.lower_bound()
    for _ in range(sweeps):
        bound = Trws().sweep(relaxation, sweeper, bound)
        yield
    return bound


def with_labelling(solver: Solver, labelling: Ints) -> Solver:
    """Return a copy that takes this labelling if it is better, but no proof from the search that found it."""
    state = (scheduler := _copy_of(solver)).state
    state.best.offer(state.relaxation, labelling)
    state.fit_precision()
    if state.progress.status:
        scheduler.end(state.progress.status)
    return Solver.resume(scheduler)

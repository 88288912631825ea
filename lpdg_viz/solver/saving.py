"""A solver as a saved run holds it. docs/saved-runs.md defines the format.

The clusters, the messages and the proofs depend on the model alone, and suffice to go on. With a snapshot from this
build, a run goes on exactly as if it had not been saved.
"""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver import snapshot
from lpdg_viz.solver.certificate import CERTIFICATE_GAP, Proofs
from lpdg_viz.solver.dual import exact_state
from lpdg_viz.solver.dual.costs import finite_costs
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.frame import PROOFS, STOPPED, Phase, Scopes, Status
from lpdg_viz.solver.methods import METHODS, allowed_methods, check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.solver.snapshot import Snapshot, require
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.state import Progress as Progress
from lpdg_viz.solver.state import State


@dataclass(frozen=True, eq=False)
class SavedSolver:
    """What `restore` needs to take a run on."""

    progress: Progress
    method: str  # of the last step
    labelling: Ints
    clusters: Scopes
    added_at: Ints  # the step, for each cluster
    messages: Floats
    proofs: Proofs
    snapshot: Snapshot | None = None

    @property
    def step(self) -> int:
        """The last step."""
        return self.progress.step

    @property
    def status(self) -> Status | None:
        """Why the run ended, if it has."""
        return self.progress.status

    def with_status(self, status: Status | None) -> "SavedSolver":
        """Return the same state with another reason to have ended."""
        return replace(self, progress=replace(self.progress, status=status))


def save(solver: Solver) -> SavedSolver:
    """Return a solver's state, sharing nothing that it will change."""
    scheduler = solver.inspect().scheduler()
    state, held = scheduler.state, scheduler.clusters.view(scheduler.state).clusters()
    exact = snapshot.write({"relaxation": exact_state.saved(state.relaxation), "scheduler": scheduler})
    found = state.labelling.copy(), held.nodes, held.added_at, state.relaxation.messages(), scheduler.proofs()
    return SavedSolver(replace(state.progress), scheduler.latest, *found, exact)


def restore(mrf: MRF, options: Options, saved: SavedSolver) -> Solver:
    """Return a solver in a saved state. Its bound is checked, and any certificate is computed afresh."""
    is_known = saved.progress.phase in get_args(Phase) and saved.status in (None, *get_args(Status))
    if not (is_known and saved.method in METHODS):
        raise InputError("the phase, the method or the status is unknown")
    check_methods(mrf, [options])
    # Rounding grows with the messages, so huge ones could pass for any bound.
    largest = 2**20 * (len(mrf.least_costs) + len(saved.clusters)) * (finite_costs(mrf).largest + 1)
    if not (np.abs(saved.messages) <= largest).all():
        raise InputError("the messages do not fit the model")
    if saved.snapshot is None:
        return Solver.resume(_from_messages(mrf, options, saved, rounding=largest * 2**-64))
    try:
        return Solver.resume(_from_snapshot(mrf, options, saved, saved.snapshot))
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise error if isinstance(error, InputError) else InputError("the snapshot does not fit the run") from None


def _scheduler(state: State, saved: SavedSolver) -> Scheduler:
    state.progress = replace(saved.progress, status=None)
    scheduler = Scheduler(state, allowed_methods(state.options)[0], saved.method)
    regions = state.relaxation.clusters.tolist()
    scheduler.clusters.pursuit.additions = list(zip(regions, saved.added_at.tolist(), strict=True))
    for method in scheduler.methods.values():
        method.adopt(state, saved.proofs)
        state.other_bound = max(state.other_bound, method.lower_bound())
    return scheduler


def _from_messages(mrf: MRF, options: Options, saved: SavedSolver, rounding: float) -> Scheduler:
    """Begin a round, or go on relaxing, with no memory of earlier ones."""
    state = State.start(relaxation := Relaxation(mrf, is_sequential=False), options)
    relaxation.add_checked(saved.clusters)
    state.best.adopt(relaxation, mrf.check_labelling(saved.labelling))
    state.fit_precision()
    relaxation.put_messages(saved.messages)
    relaxation.rebuild()
    state.take_decoding()
    state.restart_sweeps()
    scheduler, state.reviewed_bounds = _scheduler(state, saved), [state.bound]
    if options.tighten and saved.progress.phase not in ("start", "relax"):
        scheduler.clusters.next_phase = "score"
    if saved.status not in (None, *STOPPED):
        scheduler.end("stalled" if saved.status in PROOFS else saved.status)
        # A claim that fails only by rounding, or by the threshold of small costs, was made in good faith.
        is_near = saved.status == "optimal" and state.energy - state.lower_bound <= CERTIFICATE_GAP + rounding
        if saved.status in PROOFS and state.progress.status != saved.status and not is_near:
            raise InputError(f"the messages do not prove that it is {saved.status}")
    return scheduler


def _from_snapshot(mrf: MRF, options: Options, saved: SavedSolver, exact: Snapshot) -> Scheduler:
    """Be the solver that wrote the snapshot, once its bound and energy are known to be true."""
    values = snapshot.read(exact)
    relaxation = exact_state.restored(mrf, saved.messages, values["relaxation"])
    state = State.start(relaxation, options, mrf.check_labelling(saved.labelling))
    scheduler = _scheduler(state, saved)
    snapshot.fill(scheduler, values["scheduler"], relaxation)
    require(0 <= state.precision.unit <= 1 and state.bound == relaxation.lower_bound(), "the bound")
    require(np.array_equal(state.labelling, saved.labelling), "the labelling")
    state.precision.set_unit(relaxation, state.precision.unit)
    paid = np.abs(mrf.costs(saved.labelling)).sum() + abs(relaxation.costs.constant)
    require(
        np.isclose(
            state.energy, mrf.energy(saved.labelling), 0, np.nan_to_num(1e-12 * paid, posinf=0) + relaxation.graph.tiny
        ),
        "the energy",
    )
    state.sweeper.momentum.check(relaxation, state.sweeper.focus)
    for method in scheduler.methods.values():
        method.resume(state)
    state.other_bound = max(method.lower_bound() for method in scheduler.methods.values())
    if saved.status not in (None, *STOPPED):
        state.progress.status, state.verdict = saved.status, scheduler.check()
        require(state.verdict.status == (saved.status if saved.status in PROOFS else None), "the status")
    return scheduler

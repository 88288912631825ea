"""A solver's state as a file holds it. docs/saved-runs.md defines it.

The messages depend on the model alone, and suffice to go on. With the notes, a run goes on to the bit.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import get_args

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver import stopping
from lpdg_viz.solver.certificate import CERTIFICATE_GAP, Proofs
from lpdg_viz.solver.checked import add_checked
from lpdg_viz.solver.dual.costs import finite_costs
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.frame import Phase, Scopes, Status
from lpdg_viz.solver.notes import Notes, require
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.state import State

# A run that was stopped from outside goes on when it is asked to.
STOPPED: tuple[Status, ...] = ("time_limit", "interrupted")
PROOFS = ("optimal", "infeasible")


@dataclass(frozen=True, eq=False)
class Messages:
    step: int
    sweeps: int
    rounds: int
    phase: Phase
    status: Status | None
    pairwise_bound: float | None
    labelling: Ints
    clusters: Scopes
    added_at: Ints
    values: Floats
    notes: Mapping[str, np.ndarray] | None = None
    proofs: Proofs = field(default_factory=Proofs)


def messages_of(solver: Solver) -> Messages:
    """What `restore` needs to take a run on from here."""
    view = solver.inspect()
    counts, held = (
        (view.step, view.sweeps, view.rounds, view.phase, solver.status, view.pairwise_bound),
        view.clusters(),
    )
    return Messages(*counts, view.labelling(), held.nodes, held.added_at, view.messages(), view.notes(), view.proofs())


def restore(mrf: MRF, options: Options, messages: Messages) -> Solver:
    """A solver with these clusters and messages. Its bound is checked, and any certificate computed afresh."""
    if messages.phase not in get_args(Phase) or messages.status not in (None, *get_args(Status)):
        raise InputError("the phase or the status is unknown")
    state = State(mrf, options, may_fold="folded" in (messages.notes or ()))
    progress = state.progress
    progress.step, progress.sweeps, progress.rounds = messages.step, messages.sweeps, messages.rounds
    progress.phase, progress.pairwise_bound = messages.phase, messages.pairwise_bound
    state.beyond.adopt(mrf, messages.proofs, options.seed)
    if messages.notes is None:
        _start_from(state, messages)
    else:
        _recall(state, messages, Notes(messages.notes))
    progress.additions = list(zip(state.relaxation.clusters.tolist(), messages.added_at.tolist(), strict=True))
    return Solver.resume(state)


def _start_from(state: State, messages: Messages) -> None:
    """Begin a round, or go on relaxing, with no memory of earlier ones."""
    relaxation, progress = state.relaxation, state.progress
    add_checked(relaxation, messages.clusters)
    state.best.adopt(relaxation, relaxation.mrf.check_labelling(messages.labelling))
    state.follow_best()
    reach = _put_messages(relaxation, messages.values)
    progress.bound = relaxation.rebuild()
    state.take_decoding()
    state.sweeper, progress.marks = Sweeper(relaxation), [progress.bound]
    progress.next_phase = "score" if state.options.tighten and messages.phase not in ("start", "relax") else "relax"
    if messages.status not in (None, *STOPPED):
        is_proof = messages.status in PROOFS
        stopping.end(state, "stalled" if is_proof else messages.status)
        # A claim that fails only by rounding, or by the threshold of small costs, was made in good faith.
        is_near = state.energy - state.lower_bound <= CERTIFICATE_GAP + reach * 2**-64
        if is_proof and progress.status != messages.status and not (is_near and messages.status == "optimal"):
            raise InputError(f"the messages do not prove that it is {messages.status}")


def _recall(state: State, messages: Messages, notes: Notes) -> None:
    """Be the solver that wrote the notes."""
    relaxation, progress = state.relaxation, state.progress
    labelling = relaxation.mrf.check_labelling(notes.array("incumbent", np.int64))
    add_checked(relaxation, notes.scopes("added"))
    require(len(relaxation.clusters) == len(messages.added_at), "added")
    state.precision.recall(relaxation, notes, labelling)
    _put_messages(relaxation, messages.values)
    relaxation.recall(notes)
    state.best.adopt(relaxation, labelling)
    state.sweeper = Sweeper(relaxation)
    for part in (state.best, state.lookout, state.sweeper, state.pursuit, progress, state.beyond):
        part.recall(relaxation, notes)
    is_core_next = state.beyond.next_method == "elimination"
    require(is_core_next == (progress.next_phase == "eliminate") <= len(state.beyond.core.planned), "next_phase")
    require(np.array_equal(state.labelling, messages.labelling), "incumbent")
    if messages.status not in (None, *STOPPED):
        progress.status, progress.verdict = messages.status, state.check()
        require(progress.verdict.status == (messages.status if messages.status in PROOFS else None), "status")


def _put_messages(relaxation: Relaxation, values: Floats) -> float:
    """Returns the largest size that is allowed: rounding grows with messages, so huge ones could pass for any bound."""
    reach = 2**20 * relaxation.region_count * (finite_costs(relaxation.mrf).largest + 1)
    if not (np.abs(values) <= reach).all():
        raise InputError("the messages do not fit the model")
    relaxation.put_messages(values)
    return reach

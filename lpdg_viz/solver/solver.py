"""Algorithm 1, one step at a time.

A step is one sweep, scoring, addition or elimination. Every decision counts work, never seconds, so
a run depends only on the model, the options and the steps at which they changed.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from lpdg_viz.errors import PluginError
from lpdg_viz.model import MRF, HasModel, model_of
from lpdg_viz.slices import Stopped
from lpdg_viz.solver import choice, stopping
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.frame import Frame, Gaps, Status
from lpdg_viz.solver.inspect import Inspector
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.state import State


def take_step(state: State) -> None:
    """Relax; then score, add and tighten, round after round, until the gap is closed."""
    progress = state.progress
    progress.step, progress.phase, progress.verdict = progress.step + 1, progress.next_phase, None
    state.beyond.method, state.beyond.core.is_closed = state.beyond.next_method, False
    _STEPS[state.beyond.method](state)
    stopping.end_if_proven(state)


def _step_with_clusters(state: State) -> None:
    progress = state.progress
    match progress.phase:
        case "relax":  # pass messages on the pairwise relaxation until its bound stops rising
            state.sweep()
            if stopping.is_relaxed(state):
                progress.next_phase = "score"
                stopping.end_relaxation(state)
        case "score":  # rank the candidate clusters, and choose a batch
            state.choose_clusters()
            progress.next_phase = "add"
        case "add":  # with zero messages, so the bound stays
            state.add_chosen()
            progress.next_phase = "tighten"
        case "tighten":  # pass messages from that warm start
            state.sweep()
            if progress.unreviewed_sweeps >= state.options.sweeps_per_round:
                progress.next_phase = "score"
                stopping.end_round(state)


def _step_with_vectors(state: State) -> None:
    """The same loop on the semidefinite relaxation, with inequalities for clusters."""
    progress = state.progress
    match progress.phase:
        case "score":
            state.vectors.choose()
            progress.next_phase = "add"
        case "add":
            state.add_inequalities()
            progress.next_phase = "tighten"
        case _:
            state.move_vectors()
            stopping.end_descent(state)


def _step_with_core(state: State) -> None:
    before = state.labelling.copy()
    solution = state.eliminate()
    stopping.end_elimination(state, solution, has_improved=bool((state.labelling != before).any()))


_STEPS = {"clusters": _step_with_clusters, "semidefinite": _step_with_vectors, "elimination": _step_with_core}


def impose(state: State, clusters: Candidates) -> None:
    """Make the next step add these clusters, in place of any that the score chose."""
    state.pursuit.note_foreign(clusters)
    state.beyond.next_method = "clusters"
    state.progress.status, state.progress.next_phase, state.progress.marks = None, "add", [state.progress.bound]


class Solver:
    """Cluster pursuit on one model. Use it from one thread at a time."""

    def __init__(self, mrf: MRF | HasModel, options: Options | None = None, initial: ArrayLike | None = None) -> None:
        """The best labelling is never worse than `initial`."""
        labelling = None if initial is None else mrf.check_labelling(initial).copy()
        self._state = State(model_of(mrf), options or Options(), labelling)

    @classmethod
    def resume(cls, state: State) -> Solver:
        """A solver that takes over a state."""
        solver: Solver = cls.__new__(cls)
        solver._state = state
        return solver

    @property
    def options(self) -> Options:
        """New options take effect at the next step, and reopen a run that ended uncertified."""
        return self._state.options

    @options.setter
    def options(self, options: Options) -> None:
        state = self._state
        self.inspect().check_relaxation(options)
        if stopping.is_reopened_by(state, options):
            state.progress.status, state.progress.marks = None, [state.progress.bound]
        before, state.options = state.options, options
        if options.seed != before.seed:
            state.pursuit.reseed(options.seed)
        if (options.methods, options.relaxation, options.elimination) != (
            before.methods,
            before.relaxation,
            before.elimination,
        ):
            choice.follow_options(state)
        if options.schedule != before.schedule:
            state.aim()

    @property
    def status(self) -> Status | None:
        """Why the run ended, or None while it goes on."""
        return self._state.progress.status

    @property
    def lower_bound(self) -> float:
        """No labelling has a lower energy."""
        return self._state.lower_bound

    @property
    def energy(self) -> float:
        """The energy of the best labelling so far."""
        return self._state.energy

    def steps(self) -> Iterator[Frame]:
        """The frame of each step, until the run ends."""
        while self.status is None:
            yield self.step()

    def step(self) -> Frame:
        """Take one step and return its frame."""
        self.advance()
        return self.frame()

    def advance(self) -> None:
        """Take one step without the cost of a frame. After the end it does nothing."""
        progress = self._state.progress
        before = progress.step, progress.phase
        try:
            if progress.status is None:
                take_step(self._state)
        except Stopped:
            (progress.step, progress.phase), progress.is_torn = before, True
            raise
        except PluginError:
            progress.step, progress.phase = before
            raise

    def add_cluster(self, nodes: Iterable[int]) -> None:
        """As the next step, add the cluster on these nodes and begin a round. It replaces any pending choice."""
        impose(self._state, self.inspect().candidate_on(nodes))
        self.advance()

    def interrupt(self, reason: Status = "interrupted", *, improve: bool = True) -> None:
        """End now, with the best labelling that the messages give or, without `improve`, with the present one."""
        stopping.interrupt(self._state, reason, improve)

    def frame(self) -> Frame:
        """The frame of the latest step. Asking for it does not affect the run."""
        return self.inspect().frame()

    def gaps(self, labelling: ArrayLike) -> Gaps:
        """The local gaps of the present relaxation against any labelling."""
        return self.inspect().gaps(labelling)

    def inspect(self) -> Inspector:
        """A read-only view of the state, for the rest of the package."""
        return Inspector(self._state)

    @property
    def nbytes(self) -> int:
        """About how much memory a copy takes."""
        relaxation = self._state.relaxation
        per_region = 8 * relaxation.region_count + 64 * relaxation.mrf.node_count
        vectors = self._state.beyond.vectors
        return relaxation.nbytes + self._state.sweeper.nbytes + per_region + (vectors.nbytes if vectors else 0)

    def copy(self) -> Solver:
        """An independent solver in the same state."""
        return copy.deepcopy(self)

"""A run as a function of its events.

The solver is deterministic, so the first options and the events fix every step. One solver serves
as a cursor: it goes back by restarting from a checkpoint, or from the start, and replaying.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from lpdg_viz.arrays import Floats
from lpdg_viz.history.shelf import Shelf
from lpdg_viz.history.trace import Trace
from lpdg_viz.model import MRF
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal import decode_independently
from lpdg_viz.solver.solver import Solver

DEFAULT_BUDGET = 256 * 2**20
_MOST_FRAMES, _MOST_CHECKPOINTS = 1500, 24
_CHECKPOINT_EVERY = 40
_MOST_BRANCHES = 6


@dataclass(frozen=True)
class Event:
    """What the user did between a step and the next."""

    options: Options | None = None
    cluster: tuple[int, ...] | None = None  # adding it is the next step


@dataclass
class Past:
    """All that is needed to show a run again and to take it further, without its solver."""

    first_options: Options
    events: dict[int, Event] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)
    frames: Shelf[bytes] = field(default_factory=lambda: Shelf(0, _MOST_FRAMES))
    branches: list[Floats] = field(default_factory=list)  # the curves of abandoned futures


class Cursor:
    """A solver, with each pixel's share of the gap when its latest round began."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self.baseline = self._shares()

    def advance(self, event: Event) -> None:
        if event.options:
            self.solver.options = event.options
        if event.cluster:
            self.solver.add_cluster(event.cluster)
        else:
            self.solver.advance()
        if self.solver._phase == "add":
            self.baseline = self._shares()

    def _shares(self) -> dict[str, Floats]:
        solver = self.solver
        labellings = {"best": solver._best.labelling, "decoded": decode_independently(solver._relaxation)}
        return {name: solver.gaps(labelling).per_pixel for name, labelling in labellings.items()}


class Run:
    """Events, trace, compact frames and checkpoints. The last two share a memory budget."""

    def __init__(
        self, mrf: MRF, start: Options | Past, picture: Callable[[Run], bytes], budget: int = DEFAULT_BUDGET
    ) -> None:
        past = start if isinstance(start, Past) else Past(start)
        self.mrf, self._picture = mrf, picture
        self.first_options, self.events, self.trace = past.first_options, past.events, past.trace
        self.frames, self.branches = past.frames, past.branches
        self._checkpoints: Shelf[Cursor] = Shelf(0, _MOST_CHECKPOINTS)
        self.cursor = Cursor(Solver(mrf, self.first_options))
        if not len(self.trace):
            self.trace.append(self.solver)
        self.set_budget(budget)

    @property
    def past(self) -> Past:
        return Past(self.first_options, self.events, self.trace, self.frames, self.branches)

    @property
    def solver(self) -> Solver:
        return self.cursor.solver

    @property
    def step(self) -> int:
        """Where the cursor is."""
        return self.solver._step

    @property
    def head(self) -> int:
        """The latest step that has been computed."""
        return len(self.trace) - 1

    @property
    def nbytes(self) -> int:
        """The memory that history takes, beside the cursor."""
        return self.frames.nbytes + self._checkpoints.nbytes + self.trace.rows.nbytes

    @property
    def has_ended(self) -> bool:
        """Whether no step follows the cursor's."""
        event = self.events.get(self.step, Event())
        is_reopened = event.cluster or (event.options and self.solver._is_reopened_by(event.options))
        return self.solver.status is not None and not is_reopened

    def set_budget(self, budget: int) -> None:
        """Give half to checkpoints if one fits in that, and the rest to frames."""
        self.budget = budget
        self._checkpoints.budget = budget // 2 if self.solver.nbytes < budget // 2 else 0
        self.frames.budget = budget - self._checkpoints.budget - self.trace.rows.nbytes
        self._checkpoints.thin()
        self.frames.thin()

    def options_after(self, step: int) -> Options:
        """The options of the step that follows this one."""
        changes = [at for at, event in self.events.items() if at <= step and event.options]
        return (self.events[max(changes)].options if changes else None) or self.first_options

    def advance(self) -> None:
        """Take the cursor one step on, whether that is new or a replay."""
        if self.has_ended:
            return
        self.cursor.advance(self.events.get(self.step, Event()))
        if self.step > self.head:
            self.trace.append(self.solver)
        if self.step % _CHECKPOINT_EVERY == 0:
            self._keep_checkpoint()

    def approach(self, step: int) -> None:
        """Put the cursor as near before a step as it can be without solving."""
        start = self._checkpoints.at_or_before(step)
        if (start or 0) <= self.step <= step:
            return
        if self.step == self.head:
            self._keep_checkpoint()
            start = self._checkpoints.at_or_before(step)
        del self.cursor  # so that two solvers never take memory at once
        self.cursor = (
            Cursor(Solver(self.mrf, self.first_options)) if start is None else copy.deepcopy(self._checkpoints[start])
        )

    def seek(self, step: int) -> None:
        """Put the cursor at a step, or at the end if that comes first."""
        self.approach(step)
        while self.step < step and not self.has_ended:
            self.advance()

    def picture(self) -> bytes:
        """The compact frame of the cursor's step, which is kept for scrubbing."""
        if self.step in self.frames:
            return self.frames[self.step]
        frame = self._picture(self)
        self.frames.put(self.step, frame, len(frame))
        self.set_budget(self.budget)
        return frame

    def retune(self, step: int, options: Options) -> None:
        """Use these options from a step on. Before the head, that starts a branch."""
        if options != self.options_after(step) or options != self.options_after(self.head):
            self._branch(step)
            self.events[step] = replace(self.events.get(step, Event()), options=options)

    def add_cluster(self, nodes: Sequence[int]) -> None:
        """Make the cluster on these nodes the step after the cursor's. Before the head, that starts a branch."""
        options = self.options_after(self.step)
        self.solver._candidate_on(nodes, options.max_states)
        self._branch(self.step)
        self.events[self.step] = Event(options if options != self.solver.options else None, tuple(sorted(set(nodes))))

    def _branch(self, step: int) -> None:
        """Forget what followed a step, but for its curve."""
        if step < self.head:
            self.branches = [*self.branches[1 - _MOST_BRANCHES :], self.trace.curve()]
            self.trace = Trace(self.trace.rows[: step + 1])
            self.events = {at: event for at, event in self.events.items() if at < step}
            self.frames.cut_after(step)
            self._checkpoints.cut_after(step)
            self.approach(step)

    def _keep_checkpoint(self) -> None:
        if self.step not in self._checkpoints and self.solver.nbytes <= self._checkpoints.budget:
            self._checkpoints.put(self.step, copy.deepcopy(self.cursor), self.solver.nbytes)

"""A run as a function of its events.

The solver is deterministic, so the first options and the events fix every step. One solver serves
as a cursor: it goes back by restarting from a checkpoint, or from the start, and replaying.

A run from a file also has its last state, from which the cursor goes on. The kernels that made
its earlier steps may have rounded differently; from the first step at which the replay departs from
the trace, only the saved frames are shown.
"""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError, PluginError
from lpdg_viz.formats.files import File
from lpdg_viz.history.cursor import Cursor
from lpdg_viz.history.events import Event
from lpdg_viz.history.packing import pack, unpack
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.history.trace import Trace
from lpdg_viz.model import MRF
from lpdg_viz.slices import allow_stop, between_slices
from lpdg_viz.solver.frame import Status
from lpdg_viz.solver.methods import check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.saving import SavedSolver, restore
from lpdg_viz.solver.solver import Solver

DEFAULT_BUDGET = 256 * 2**20
_MOST_FRAMES, _MOST_CHECKPOINTS = 1500, 24
_CHECKPOINT_EVERY = 40
_BYTES_PER_SECOND = 5e7  # of checkpoints, for each second of replay that they save: copying is about ten times as fast
_MOST_BRANCHES = 6


@dataclass
class RunRecord:
    """All that is needed to show a run again and to take it further, without its solver."""

    first_options: Options
    events: dict[int, Event] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)
    frames: StepStore[bytes] = field(default_factory=lambda: StepStore(0, _MOST_FRAMES))
    branches: list[Floats] = field(default_factory=list)  # the curves of abandoned futures
    saved: SavedSolver | None = None  # where a run from a file goes on
    saved_baseline: dict[str, Floats] | None = None  # the cursor's, there
    initial: Ints | None = None  # the labelling that the solver starts from
    given: Ints | None = None  # one to measure gaps against, which the solver never sees
    files: Mapping[str, File] = field(default_factory=dict)  # those that "initial" and "given" were read from
    outdated: frozenset[int] = frozenset()  # steps whose frames were made before `given` was

    def copy(self) -> RunRecord:
        """An independent snapshot, which shares the frames' bytes and the labellings: nothing writes to those."""
        trace, frames = Trace(self.trace.rows), self.frames.copy()
        return replace(self, events=dict(self.events), trace=trace, frames=frames, branches=list(self.branches))

    def afresh(self, options: Options) -> RunRecord:
        """A run yet to begin, with the same labellings."""
        return RunRecord(options, initial=self.initial, given=self.given, files=self.files)

    def files_with(self, role: str, file: File | None) -> dict[str, File]:
        return {name: each for name, each in {**self.files, role: file}.items() if each}

    def with_given(self, labelling: Ints | None, file: File | None = None) -> RunRecord:
        """The same run with another given labelling. Frames stay without one, since not all can be made again."""
        frames = self.frames.copy()
        for step in self.frames.steps if self.given is not None else ():
            if step not in self.outdated:
                header, arrays = unpack(frames[step])
                header.pop("given", None)
                frame = pack(header, {name: array for name, array in arrays.items() if not name.startswith("given.")})
                frames.put(step, frame, len(frame))
        outdated = frozenset(() if labelling is None else frames.steps)
        return replace(self, frames=frames, given=labelling, files=self.files_with("given", file), outdated=outdated)

    @property
    def last_options(self) -> Options:
        return self.options_after(math.inf)

    def options_after(self, step: float) -> Options:
        """The options of the step that follows this one."""
        changes = [at for at, event in self.events.items() if at <= step and event.options]
        return (self.events[max(changes)].options if changes else None) or self.first_options


class Run:
    """Events, trace, compact frames and checkpoints. The last two share a memory budget."""

    def __init__(
        self, mrf: MRF, start: Options | RunRecord, pack_frame: Callable[[Run], bytes], budget: int = DEFAULT_BUDGET
    ) -> None:
        record = start if isinstance(start, RunRecord) else RunRecord(start)
        check_methods(mrf, (event.options for event in record.events.values()))
        self.mrf, self._pack_frame = mrf, pack_frame
        self.first_options, self.events, self.trace = record.first_options, record.events, record.trace
        self.frames, self.branches, self.saved = record.frames, record.branches, record.saved
        self.initial, self.given = record.initial, record.given
        self._files, self._outdated = record.files, record.outdated
        self.checkpoints: StepStore[Cursor] = StepStore(0, _MOST_CHECKPOINTS)
        self._saved_baseline, self._departs_at = record.saved_baseline, math.inf
        self.stopped_for: Status | None = None
        self._unstopped: Cursor | None = None
        began = time.perf_counter()
        self.cursor = self._cursor_at(self.saved.step if self.saved else 0)
        if not len(self.trace):
            self.trace.append(self.solver, time.perf_counter() - began)
        self.set_budget(budget)

    @property
    def record(self) -> RunRecord:
        rest = self.saved, self._saved_baseline, self.initial, self.given, self._files, self._outdated
        return RunRecord(self.first_options, self.events, self.trace, self.frames, self.branches, *rest)

    def give(self, labelling: Ints | None, file: File | None = None) -> None:
        """Measure gaps against this labelling too. The solver is not touched."""
        record = self.record.with_given(labelling, file)
        self.given, self.frames, self._files, self._outdated = labelling, record.frames, record.files, record.outdated

    def has_packed_frame(self, step: int) -> bool:
        """Whether a step's frame is kept, with all that belongs in it."""
        return step in self.frames and step not in self._outdated

    def fork(self) -> Run:
        """A run in the same state, which another thread may use."""
        twin = copy.copy(self)
        twin.events, twin.trace, twin.cursor = dict(self.events), Trace(self.trace.rows), copy.deepcopy(self.cursor)
        twin.frames, twin.checkpoints = self.frames.copy(), self.checkpoints.copy()
        twin.set_budget(max(self.budget, DEFAULT_BUDGET))
        return twin

    @property
    def solver(self) -> Solver:
        return self.cursor.solver

    @property
    def step(self) -> int:
        """Where the cursor is."""
        return self.solver.inspect().step

    @property
    def head(self) -> int:
        """The latest step that has been computed."""
        return len(self.trace) - 1

    @property
    def nbytes(self) -> int:
        """The memory that history takes, beside the cursor."""
        return self.frames.nbytes + self.checkpoints.nbytes + self.trace.rows.nbytes

    @property
    def has_ended(self) -> bool:
        """Whether no step follows the cursor's."""
        event = self.events.get(self.step, Event())
        is_reopened = event.cluster or (event.options and self.solver.inspect().is_reopened_by(event.options))
        return self.solver.status is not None and not is_reopened

    def set_budget(self, budget: int) -> None:
        """Give half to checkpoints if one fits in that, and the rest to frames."""
        self.budget = budget
        self.checkpoints.budget = budget // 2 if self.solver.nbytes < budget // 2 else 0
        self.frames.budget = budget - self.checkpoints.budget - self.trace.rows.nbytes
        self.checkpoints.thin()
        self.frames.thin()

    def options_after(self, step: int) -> Options:
        """The options of the step that follows this one."""
        return self.record.options_after(step)

    def can_reach(self, step: int) -> bool:
        """Whether the cursor can be put at a step, as far as is known."""
        return self.saved is None or not self._departs_at <= step < self.saved.step

    def advance(self) -> None:
        """Take the cursor one step on, whether that is new or a replay. It passes over what it cannot reach."""
        saved_step = self.saved.step if self.saved else 0
        if self.has_ended:
            return
        event = self.events.get(self.step, Event())
        try:
            seconds = self.cursor.advance(event)
        except PluginError:
            if self.step >= saved_step:
                raise
            self._departs_at = self.step + 1
            return self._restart(saved_step)
        except InputError as error:
            self.events[self.step] = Event(event.options)
            raise InputError(f"the cluster after step {self.step} cannot be added: {error}") from None
        if self.step > self.head:
            self.trace.append(self.solver, seconds)
        if self.step < saved_step and (self.has_ended or not self.trace.agrees_with(self.solver)):
            self._departs_at = self.step
        if self.step == saved_step or not self.can_reach(self.step):
            self._restart(saved_step)
        elif self.step % _CHECKPOINT_EVERY == 0 and self._is_worth_a_checkpoint():
            self._keep_checkpoint()

    def stop(self, reason: Status) -> None:
        """End at the head, from outside. No replay does that, so only excursions may leave the head afterwards."""
        self.stopped_for, self._unstopped = (
            reason,
            None if self.solver.inspect().is_in_mid_step else copy.deepcopy(self.cursor),
        )
        self.solver.interrupt(reason)
        self.trace.amend(self.solver)
        self.frames.cut_after(self.step - 1)
        self.checkpoints.cut_after(self.step - 1)

    def before_stop(self) -> Run:
        """The run as it was before a `stop` that proved nothing, from where it goes on as if unbroken."""
        if not self.stopped_for or self.solver.status != self.stopped_for:
            return self
        twin = self.fork()
        if self._unstopped:
            twin.cursor = self._unstopped
        else:
            twin.redo()
        twin.trace.amend(twin.solver)
        twin.frames.cut_after(twin.step - 1)
        return twin

    def redo(self) -> None:
        """Make the cursor's step again, by a replay."""
        step = self.step
        self._restart(self._start_for(step))
        self.seek(step)

    def cut_at(self, step: int) -> None:
        """Make an earlier step the head."""
        self.seek_exactly(step)
        self._branch(step)

    def seek_exactly(self, step: int) -> None:
        """Like `seek`, but refuses a step of which there is only a picture."""
        self.seek(step)
        if not self.can_reach(step):
            raise InputError(
                f"this solver does not retrace step {step} of the saved run, so it cannot be cut or changed there; "
                "--step still exports what the file stores"
            )

    def approach(self, step: int) -> None:
        """Put the cursor as near before a step as it can be without solving."""
        if self._start_for(step) <= self.step <= step:
            return
        if self.step == self.head:
            self._keep_checkpoint()
        self._restart(self._start_for(step))

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Let the cursor go back to earlier steps, and then be where it was."""
        cursor = self.cursor
        if self.step < self.head:
            self.cursor = copy.deepcopy(cursor)
        try:
            yield
        finally:
            self.cursor = cursor

    def fill_in(self, steps: Sequence[int]) -> None:
        """Make the frames of those of these ascending steps that have none."""
        if self.step in steps:
            self.packed_frame()
        with self.excursion():
            for step in steps:
                if not self.has_packed_frame(step) and self.can_reach(step):
                    self.seek(step)
                    self.packed_frame()

    def seek(self, step: int) -> None:
        """Put the cursor at a step, or at the end if that comes first."""
        self.approach(step)
        while self.step < step and not self.has_ended:
            self.advance()
            allow_stop()

    def packed_frame(self) -> bytes:
        """The compact frame of the cursor's step, which is kept for scrubbing."""
        if self.has_packed_frame(self.step):
            return self.frames[self.step]
        frame = self._pack_frame(self)
        self.frames.put(self.step, frame, len(frame))
        self._outdated -= {self.step}
        self.set_budget(self.budget)
        return frame

    def retune(self, step: int, options: Options) -> None:
        """Use these options from a step on. Before the head, that starts a branch."""
        check_methods(self.mrf, [options])
        if options != self.options_after(step) or options != self.record.last_options:
            if self.saved and step < self.saved.step:
                self.seek(step)
                step = self.step
            self._branch(step)
            self.events[step] = replace(self.events.get(step, Event()), options=options)

    def steer(self, events: Mapping[int, Event]) -> None:
        """Let these events replace all from the first one's step on."""
        check_methods(self.mrf, (event.options for event in events.values()))
        self.seek_exactly(first := min(*events, self.head))
        self._branch(first)
        self.events |= events

    def add_cluster(self, nodes: Sequence[int]) -> None:
        """Make the cluster on these nodes the step after the cursor's. Before the head, that starts a branch."""
        options = self.options_after(self.step)
        self.solver.inspect().candidate_on(nodes, options.max_states)
        self._branch(self.step)
        self.events[self.step] = Event(options if options != self.solver.options else None, tuple(sorted(set(nodes))))

    def _branch(self, step: int) -> None:
        """Forget what followed a step, but for its curve. If memory runs out on the way, nothing is forgotten."""
        events = {at: event for at, event in self.events.items() if at < step + (step == self.head)}
        if step < self.head:
            if self.step > step:
                self._restart(self._start_for(step))
            branches = [*self.branches[1 - _MOST_BRANCHES :], self.trace.curve()]
            self.trace, self.branches = Trace(self.trace.rows[: step + 1]), branches
            self.saved = self.saved if self.saved and self.saved.step <= step else None
            self.frames.cut_after(step)
            self.checkpoints.cut_after(step)
        self.events = events

    def _start_for(self, step: int) -> int:
        saved = self.saved.step if self.saved and (step >= self.saved.step or not self.can_reach(step)) else 0
        return max(self.checkpoints.at_or_before(step) or 0, saved)

    def _restart(self, step: int) -> None:
        del self.cursor  # so that two solvers never take memory at once
        kept = step in self.checkpoints
        with between_slices(lambda: None):  # a run without a cursor can be neither watched nor left
            self.cursor = copy.deepcopy(self.checkpoints[step]) if kept else self._cursor_at(step)

    def _cursor_at(self, step: int) -> Cursor:
        """At the start, or where the run was saved."""
        if self.saved and step == self.saved.step:
            return Cursor(restore(self.mrf, self.options_after(step - 1), self.saved), self._saved_baseline)
        return Cursor(Solver(self.mrf, self.first_options, self.initial))

    def _is_worth_a_checkpoint(self) -> bool:
        seconds = self.trace.rows["seconds"]
        return seconds[self.step] - seconds[self._start_for(self.step)] > self.solver.nbytes / _BYTES_PER_SECOND

    def _keep_checkpoint(self) -> None:
        if self.step not in self.checkpoints and self.solver.nbytes <= self.checkpoints.budget:
            self.checkpoints.put(self.step, copy.deepcopy(self.cursor), self.solver.nbytes)

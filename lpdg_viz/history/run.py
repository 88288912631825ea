"""A run that can be rewound to any step, and changed from there.

The solver is deterministic, so the first options and the user's changes (the events) fix every step. The head is the
latest step that has been computed. One live solver, the cursor, moves between steps. It goes back by restarting from a
checkpoint (a copy of the solver) or from step 0, and replaying. A change before the head starts a branch, which
discards the later steps.

A run from a file also has the solver's last state, from which the cursor goes on. The kernels that made its earlier
steps may have rounded differently. From the first step at which a replay departs from the saved trace, the cursor
cannot be used, and only the packed frames in the file are shown.
"""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError, PluginError
from lpdg_viz.formats.files import File
from lpdg_viz.history.cursor import Cursor
from lpdg_viz.history.events import Event
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.rounds import rounds_until
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.history.trace import Trace
from lpdg_viz.model import MRF
from lpdg_viz.slices import allow_stop, between_slices
from lpdg_viz.solver.auditing import UNCHANGEABLE
from lpdg_viz.solver.frame import Status
from lpdg_viz.solver.methods import check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.saving import restore
from lpdg_viz.solver.solver import Solver

DEFAULT_BUDGET = 256 * 2**20
_MOST_CHECKPOINTS = 24
_CHECKPOINT_EVERY = 40
# A checkpoint must save a second of replay for this many of its bytes. Copying it is about ten times as fast.
_BYTES_PER_SECOND = 5e7
_MOST_BRANCHES = 6


class Run:
    """A `RunRecord` with a live solver that can be moved to any of its steps.

    `pack_frame` makes the packed frame of the cursor's step. Packed frames and checkpoints share `budget` bytes.
    `mrf` is the model of step 0. Edits change its costs, but never its graph.
    """

    def __init__(
        self, mrf: MRF, start: Options | RunRecord, pack_frame: Callable[[Run], bytes], budget: int = DEFAULT_BUDGET
    ) -> None:
        record = start if isinstance(start, RunRecord) else RunRecord(start)
        check_methods(mrf, (event.options for event in record.events.values()))
        self.mrf, self._pack_frame = mrf, pack_frame
        self.first_options, self.events, self.trace = record.first_options, record.events, record.trace
        self.frames, self.branches, self.saved = record.frames, record.branches, record.saved
        self.initial, self.given, self.rounds, self.audit = record.initial, record.given, record.rounds, record.audit
        self._files, self._outdated = record.files, record.outdated
        self.checkpoints: StepStore[Cursor] = StepStore(0, _MOST_CHECKPOINTS)
        self._saved_baseline, self._departs_at = record.saved_baseline, math.inf
        self.stopped_for: Status | None = None
        self._cursor_before_stop: Cursor | None = None
        began = time.perf_counter()
        self.cursor = self._cursor_at(self.saved.step if self.saved else 0)
        if not len(self.trace):
            self.trace.append(self.solver, time.perf_counter() - began)
        self.set_budget(budget)

    @property
    def record(self) -> RunRecord:
        rest = self.saved, self._saved_baseline, self.initial, self.given, self._files, self._outdated
        return RunRecord(
            self.first_options, self.events, self.trace, self.frames, self.branches, *rest, self.rounds, self.audit
        )

    def give(self, labelling: Ints | None, file: File | None = None) -> None:
        """Set the user's labelling, against which gaps are also measured. The solver is not affected."""
        record = self.record.with_given(labelling, file)
        self.given, self.frames, self._files, self._outdated = labelling, record.frames, record.files, record.outdated

    def labelling(self, name: str) -> Ints | None:
        """Return the "best" or the "decoded" labelling at the cursor, or the "given" one."""
        return self.given if name == "given" else self.solver.inspect().labelling(name)

    def model_at(self, step: int) -> MRF:
        """Return the model of a step, with the edits that came before it."""
        return edits.mrf if (edits := self.record.edits_at(step)) else self.mrf

    def checked_step(self, step: int) -> int:
        """Return the step that a user means, where negative ones count from the end."""
        if not (isinstance(step, Integral) and -self.head - 1 <= step <= self.head):
            raise InputError(f"the step must be a whole number from 0 to {self.head:,}, not {step!r}")
        return int(step) % (self.head + 1)

    def has_packed_frame(self, step: int) -> bool:
        """Whether a step's packed frame is kept and is up to date with the given labelling."""
        return step in self.frames and step not in self._outdated

    def checkpoints_for(self, record: RunRecord) -> StepStore[Cursor]:
        """Return those of the checkpoints that another record of the same model passes through too."""
        kept, own = self.checkpoints.copy(), self.record
        has_same_start = record.first_options == own.first_options and record.initial is own.initial
        steps = {*own.events, *record.events}
        differing = [step for step in steps if own.events.get(step) is not record.events.get(step)]
        is_replayed = has_same_start and not (own.saved or record.saved or own.audit or record.audit)
        kept.cut_after(min([len(record.trace) - 1, *differing]) if is_replayed else -1)
        return kept

    def fork(self) -> Run:
        """Return a copy of the run, which another thread may use."""
        twin = copy.copy(self)
        twin.events, twin.trace, twin.cursor = dict(self.events), Trace(self.trace.rows), copy.deepcopy(self.cursor)
        twin.frames, twin.checkpoints, twin.rounds = self.frames.copy(), self.checkpoints.copy(), dict(self.rounds)
        twin.set_budget(max(self.budget, DEFAULT_BUDGET))
        return twin

    @property
    def solver(self) -> Solver:
        return self.cursor.solver

    @property
    def step(self) -> int:
        """The step at which the cursor stands."""
        return self.solver.inspect().step

    @property
    def head(self) -> int:
        """The latest step that has been computed."""
        return len(self.trace) - 1

    @property
    def nbytes(self) -> int:
        """The memory of the packed frames, checkpoints and trace. The cursor is not counted."""
        return self.frames.nbytes + self.checkpoints.nbytes + self.trace.rows.nbytes

    @property
    def has_ended(self) -> bool:
        """Whether no step follows the cursor's."""
        event = self.events.get(self.step, Event())
        is_reopened = event.is_a_step or (event.options and self.solver.inspect().is_reopened_by(event.options))
        return self.solver.status is not None and not is_reopened

    def set_budget(self, budget: int) -> None:
        """Limit the history to `budget` bytes: half for checkpoints if one fits in that, and the rest for frames."""
        self.budget = budget
        self.checkpoints.budget = budget // 2 if self.solver.nbytes < budget // 2 else 0
        self.frames.budget = budget - self.checkpoints.budget - self.trace.rows.nbytes
        self.checkpoints.thin()
        self.frames.thin()

    def options_after(self, step: int) -> Options:
        """Return the options in force for the step that follows `step`."""
        return self.record.options_after(step)

    def can_reach(self, step: int) -> bool:
        """Whether the cursor can be put at a step, as far as is known."""
        return self.saved is None or not self._departs_at <= step < self.saved.step

    def advance(self) -> None:
        """Move the cursor one step on, by solving or replaying.

        If a replay departs from a saved run's trace, the cursor skips to the step at which that run was saved.
        """
        saved_step = self.saved.step if self.saved else 0
        if self.has_ended:
            return
        event = self.events.get(self.step, Event())
        if event.edits and self.solver.status:  # Undo comes back here
            self._keep_checkpoint()
        try:
            seconds = self.cursor.advance(event, self.rounds)
        except PluginError:
            if self.step >= saved_step:
                raise
            self._departs_at = self.step + 1
            return self._restart(saved_step)
        except InputError as error:
            self.events[self.step] = Event(event.options)
            what = "cluster after step {} cannot be added" if event.cluster else "change after step {} cannot be made"
            raise InputError(f"the {what.format(self.step)}: {error}") from None
        if self.step > self.head:
            self.trace.append(self.solver, seconds)
        if self.step < saved_step and (self.has_ended or not self.trace.agrees_with(self.solver)):
            self._departs_at = self.step
        if self.step == saved_step or not self.can_reach(self.step):
            self._restart(saved_step)
        elif self.step % _CHECKPOINT_EVERY == 0 and self._is_worth_a_checkpoint():
            self._keep_checkpoint()

    def stop(self, reason: Status) -> None:
        """End the run at its head, for an outside reason such as a time limit.

        A replay would not repeat the stop, so afterwards the cursor may leave the head only within `excursion`.
        """
        self.stopped_for, self._cursor_before_stop = (
            reason,
            None if self.solver.inspect().is_in_mid_step else copy.deepcopy(self.cursor),
        )
        self.solver.interrupt(reason)
        self.trace.amend(self.solver)
        self.frames.cut_after(self.step - 1)
        self.checkpoints.cut_after(self.step - 1)

    def before_stop(self) -> Run:
        """Return the run as it was before `stop`, so that it can go on as if unbroken. A stop with a proof stands."""
        if not self.stopped_for or self.solver.status != self.stopped_for:
            return self
        twin = self.fork()
        if self._cursor_before_stop:
            twin.cursor = self._cursor_before_stop
        else:
            twin.redo()
        twin.trace.amend(twin.solver)
        twin.frames.cut_after(twin.step - 1)
        return twin

    def redo(self) -> None:
        """Compute the cursor's step again, by a replay."""
        step = self.step
        self._restart(self._start_for(step))
        self.seek(step)

    def cut_at(self, step: int) -> None:
        """Discard all steps after `step`, which becomes the head."""
        self.seek_exactly(step)
        self._branch(step)

    def seek_exactly(self, step: int) -> None:
        """Like `seek`, but raise `InputError` for a step of a saved run that the solver cannot replay."""
        self.seek(step)
        if not self.can_reach(step):
            raise InputError(
                f"this solver does not retrace step {step} of the saved run, so it cannot be cut or changed there; "
                "--step still exports what the file stores"
            )

    def approach(self, step: int) -> None:
        """Move the cursor to the latest checkpoint or start at or before `step`, unless it is nearer already."""
        if self._start_for(step) <= self.step <= step:
            return
        if self.step == self.head:
            self._keep_checkpoint()
        self._restart(self._start_for(step))

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Within this context the cursor may visit earlier steps. Afterwards it is back where it was."""
        cursor = self.cursor
        if self.step < self.head:
            self.cursor = copy.deepcopy(cursor)
        try:
            yield
        finally:
            self.cursor = cursor

    def fill_in(self, steps: Sequence[int]) -> None:
        """Make any missing packed frames for `steps`, which must be in ascending order."""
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
        """Return the packed frame of the cursor's step, and keep it for when the user drags the timeline."""
        if self.has_packed_frame(self.step):
            return self.frames[self.step]
        frame = self._pack_frame(self)
        self.frames.put(self.step, frame, len(frame))
        self._outdated -= {self.step}
        self.set_budget(self.budget)
        return frame

    def retune(self, step: int, options: Options) -> None:
        """Use these options from a step on. Before the head, that starts a branch."""
        check_methods(self.model_at(step), [options])
        if options != self.options_after(step) or options != self.record.last_options:
            if self.saved and step < self.saved.step:
                self.seek(step)
                step = self.step
            self._branch(step)
            self.events[step] = replace(self.events.get(step, Event()), options=options)

    def steer(self, events: Mapping[int, Event]) -> None:
        """Replace the run's events with `events`, from the step of the earliest new one on."""
        check_methods(self.mrf, (event.options for event in events.values()))
        self.seek_exactly(first := min(*events, self.head))
        self._branch(first)
        self.events |= events

    def add_cluster(self, nodes: Sequence[int]) -> None:
        """Make the cluster on these nodes the step after the cursor's. Before the head, that starts a branch."""
        self.solver.inspect().candidate_on(nodes, self.options_after(self.step).max_states)
        self.take_next(Event(cluster=tuple(sorted(set(nodes)))))

    def take_next(self, event: Event) -> None:
        """Make this event the step after the cursor's. Before the head, that starts a branch."""
        options = self.options_after(self.step)
        self._branch(self.step)
        self.events[self.step] = replace(event, options=options if options != self.solver.options else None)

    def _branch(self, step: int) -> None:
        """Discard all after `step`, keeping only a curve for the chart. If memory runs out, nothing is discarded."""
        if self.audit:
            raise InputError(UNCHANGEABLE)
        events = {at: event for at, event in self.events.items() if at < step + (step == self.head)}
        if step < self.head:
            if self.step > step:
                self._restart(self._start_for(step))
            branches = [*self.branches[1 - _MOST_BRANCHES :], self.trace.curve()]
            self.trace, self.branches = Trace(self.trace.rows[: step + 1]), branches
            self.saved = self.saved if self.saved and self.saved.step <= step else None
            self.rounds = rounds_until(self.rounds, step)
            self.frames.cut_after(step)
            self.checkpoints.cut_after(step)
        self.events = events

    def _start_for(self, step: int) -> int:
        """Return the step from which a replay to `step` begins."""
        saved = self.saved.step if self.saved and (step >= self.saved.step or not self.can_reach(step)) else 0
        return max(self.checkpoints.at_or_before(step) or 0, saved)

    def _restart(self, step: int) -> None:
        del self.cursor  # so that two solvers never take memory at once
        kept = step in self.checkpoints
        with between_slices(lambda: None):  # no progress report or stop is safe while the run has no cursor
            self.cursor = copy.deepcopy(self.checkpoints[step]) if kept else self._cursor_at(step)

    def _cursor_at(self, step: int) -> Cursor:
        """Make a new cursor at the step where the run was saved, or else at step 0."""
        if self.audit:
            return Cursor(self.audit.solver(self.mrf, self.first_options))
        if self.saved and step == self.saved.step:
            solver = restore(self.model_at(step), self.options_after(step - 1), self.saved)
            return Cursor(solver, self._saved_baseline, self.record.edits_at(step))
        return Cursor(Solver(self.mrf, self.first_options, self.initial))

    def _is_worth_a_checkpoint(self) -> bool:
        seconds = self.trace.rows["seconds"]
        return seconds[self.step] - seconds[self._start_for(self.step)] > self.solver.nbytes / _BYTES_PER_SECOND

    def _keep_checkpoint(self) -> None:
        if self.step not in self.checkpoints and self.solver.nbytes <= self.checkpoints.budget:
            self.checkpoints.put(self.step, copy.deepcopy(self.cursor), self.solver.nbytes)

"""Playing, pausing and seeking in one run, at a speed that a person can follow.

A request only sets the wanted step or the mode. `Playback.work` then moves the run's solver there, a slice at a time.
"""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from lpdg_viz.errors import InputError, PluginError
from lpdg_viz.figures.payloads import outlook_of, packed_frame_of
from lpdg_viz.history.cursor import Cursor
from lpdg_viz.history.pacing import SWEEPS_PER_SECOND, seconds_for
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.run import Run
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.loop import steps
from lpdg_viz.solver.options import Options
from lpdg_viz.workspace.messages import Mode, Running

_FRAME_SECONDS = 1 / SWEEPS_PER_SECOND
FRAMES_AHEAD = 4  # the viewer buffers this many frames, so that one slow step or drawing causes no stutter
_LAG_SECONDS = FRAMES_AHEAD * _FRAME_SECONDS  # play catches up on this much delay without skipping a step
SLICE_SECONDS = 0.12  # the length of one turn of work, and the time between frames at full speed
_FIRST_ANSWER_STEPS, _FIRST_ANSWER_SECONDS = 6, 0.04  # after an edit; the labelling is first improved in that many
_SETTLE_SECONDS = 0.15  # a replay begins once the user has stopped dragging the timeline for this long
# After 10 s of solving, a run is paused if its gap looks likely to take over 600 s more to close.
_FAIR_TRY_SECONDS, _PATIENCE_SECONDS = 10, 600


class PlaybackContext(NamedTuple):
    """The settings and callbacks that a page gives to `Playback.work`."""

    speed: float
    budget: int
    waited: float  # seconds that went to other visitors
    is_interrupted: Callable[[], bool]
    partial_frame: Callable[
        [Run], bytes | None
    ]  # a cheaper frame for a step that is only passed through, if one will do
    report_error: Callable[[InputError], None]


class Playback:
    """A run being shown, whose `position` is the step on show.

    The solver is not set up until the first call of `work`, so that the viewer can draw the problem first.
    """

    def __init__(
        self, problem: Problem, record: RunRecord, step: int = 0, checkpoints: StepStore[Cursor] | None = None
    ) -> None:
        self.problem, self._start, self._checkpoints = problem, record, checkpoints
        self.run: Run | None = None
        self.mode: Mode = "paused"
        self.position = 0
        self.frame: bytes | None = None
        self._is_shown = self.is_partial_frame = False
        self.mode_to_resume: Running | None = None  # the mode to resume, after a pause for slow progress
        self.outlook = ""  # the text shown at that pause, which happens at most once
        self._replay_start = 0
        self._more_rounds = 0  # in the mode "round", how many were asked for after the one under way
        self._next_step_at = self._next_frame_at = 0.0
        self.go_to(step)

    @property
    def record(self) -> RunRecord:
        return self.run.record if self.run else self._start

    @property
    def head(self) -> int:
        return max(len(self.record.trace) - 1, 0)

    @property
    def options(self) -> Options:
        """The options in force for the step after the one on show."""
        return self.record.options_after(self.position)

    @property
    def shown_problem(self) -> Problem:
        """The problem with the model of the step on show."""
        return self.problem.with_edits(self.record.edits_at(self.position))

    @property
    def is_exact(self) -> bool:
        """Whether the solver is at the step on show, and that step's own frame has been made."""
        return self.run is not None and self.run.step == self.position and self._is_shown

    @property
    def is_at_end(self) -> bool:
        return self.run is not None and self.run.has_ended and self.position == self.run.step

    @property
    def is_at_rest(self) -> bool:
        return self.mode == "paused" and self._is_shown

    @property
    def replayed(self) -> float | None:
        """The fraction of a replay to `position` that is done, or None if none is under way."""
        if self.run is None or self.run.step >= self.position - 1:
            return None
        return max((self.run.step - self._replay_start) / max(self.position - self._replay_start, 1), 0)

    def ready(self, budget: int) -> Run:
        """Return the run, setting up its solver if that has not been done."""
        self.run = self.run or Run(self.problem.mrf, self._start, partial(packed_frame_of, self.problem), budget)
        if self._checkpoints:
            self.run.checkpoints, self._checkpoints = self._checkpoints, None
            self.run.set_budget(budget)
        return self.run

    def solve_on(self, was_playing: bool) -> None:
        """Go on after an edit. The first steps are taken at once, so that the next frame shows the edit's effect."""
        if run := self.run:
            run.seek(self.position + 1)
            deadline = time.monotonic() + _FIRST_ANSWER_SECONDS
            while not run.has_ended and run.step < self.position + _FIRST_ANSWER_STEPS and time.monotonic() < deadline:
                run.advance()
            self.position, self.outlook = run.step, ""
            self.show_again()
        self.start("play" if was_playing else "end")

    def start(self, mode: Mode) -> None:
        self._more_rounds = self._more_rounds if mode == self.mode else 0
        self.mode, self._next_step_at, self.mode_to_resume = mode, time.monotonic(), None

    def next_round(self) -> None:
        """Run to the end of this round or, if that was asked for already, of one more."""
        self._more_rounds += self.mode == "round"
        self.start("round")

    def previous_round(self) -> None:
        """Go back to the end of the round before, or take back a round that was asked for and has not ended."""
        if self.mode == "round" and self._more_rounds:
            self._more_rounds -= 1
        else:
            latest = self.position if self.mode == "round" else self.position - 1
            self.go_to(max((step for step in self.record.trace.stops if step <= latest), default=0))

    def _end_round(self) -> None:
        if self._more_rounds:
            self._more_rounds -= 1
        else:
            self.mode = "paused"

    def pause(self) -> None:
        self.mode, self._is_shown = "paused", self._is_shown and not self.is_partial_frame
        if self.run and self.position > self.head + 1:
            self.go_to(self.run.step)

    def go_to(self, step: int) -> None:
        """Pause at a step, showing the nearest kept frame until the exact one is there."""
        self.mode, self.position = "paused", max(step, 0)
        self.mode_to_resume = None
        self.show_again()
        if self.position <= self.head and (kept := self.record.frames.at_or_before(self.position)) is not None:
            self.frame, self.is_partial_frame = self.record.frames[kept], False

    def scrub_to(self, step: int) -> None:
        self.go_to(min(step, self.head))
        self._next_frame_at = time.monotonic() + _SETTLE_SECONDS

    def show_again(self) -> None:
        self._is_shown, self._next_frame_at = False, 0.0

    def halt(self) -> None:
        """Pause after a failure. If the failure destroyed the solver, the next request sets it up again."""
        if self.run and not hasattr(self.run, "cursor"):  # a rewind frees one solver before it makes the next
            self._drop_solver()
        frames = self.record.frames
        kept = frames.at_or_before(self.position) or min(frames.steps, default=0)
        self.go_to(self.run.step if self.run else kept)
        self._is_shown = True

    def _drop_solver(self) -> None:
        """Keep the run's record, from which `ready` and a replay make the same solver again."""
        self._start, self.run = self.record, None

    def due(self) -> float | None:
        is_behind = self.run and self.run.step != self.position and self.run.can_reach(self.position)
        if is_behind or not self._is_shown:
            return self._next_frame_at
        if self.mode == "play":
            return max(self._next_step_at, self._next_frame_at)
        return None if self.mode == "paused" else 0.0

    def work(self, context: PlaybackContext) -> None:
        start, run = time.monotonic(), self.ready(context.budget)
        try:
            if not run.can_reach(self.position):
                self._play_stored_frames(run, context)
            elif run.step != self.position:
                self._catch_up(run, context, start + SLICE_SECONDS)
            elif self._is_shown:
                self._play_on(run, context, start + (_FRAME_SECONDS if self.mode == "play" else SLICE_SECONDS))
        except PluginError as error:
            context.report_error(error)
            self.go_to(run.step)
        except BaseException:
            self._drop_solver()  # it may be halfway through a step
            raise
        if run.step == self.position:
            partial_frame = context.partial_frame(run) if self.mode != "paused" else None
            self.frame, self._is_shown, self.is_partial_frame = (
                partial_frame or run.packed_frame(),
                True,
                partial_frame is not None,
            )
            was_due = max(self._next_frame_at, start - _LAG_SECONDS)
            self._next_frame_at = was_due + _FRAME_SECONDS if self.mode == "play" else 0.0

    def _catch_up(self, run: Run, context: PlaybackContext, deadline: float) -> None:
        before = run.step
        run.approach(self.position)
        if run.step != before or self._replay_start > before:
            self._replay_start = run.step
        remaining = _steps(run, context)
        while run.step < self.position and time.monotonic() < deadline and not context.is_interrupted():
            if not next(remaining, False):
                self.position = run.step

    def _play_stored_frames(self, run: Run, context: PlaybackContext) -> None:
        """Play from the frames of a saved run, at steps that the solver cannot replay."""
        if self._is_shown and self.mode != "paused":
            later = [step for step in run.trace.stops if step > self.position]
            self.position = min({"play": [self.position + 1], "round": later, "end": []}[self.mode], default=run.head)
            if self.mode != "play":
                self._end_round()
            self._next_step_at = time.monotonic() + self._seconds(run, context)
        self.is_partial_frame = False
        self.frame, self._is_shown = run.frames[run.frames.at_or_before(self.position) or run.frames.steps[0]], True

    def _seconds(self, run: Run, context: PlaybackContext) -> float:
        """Return how long the present step stays on show."""
        return seconds_for(run.trace.rows[self.position]).item() / context.speed if self.mode == "play" else 0.0

    def _play_on(self, run: Run, context: PlaybackContext, deadline: float) -> None:
        # A slow machine plays for longer, and skips no step. Time lost to other visitors is made up by skipping,
        # since a step is far cheaper than its frame, and a crowded server would otherwise crawl.
        began = time.monotonic()
        self._next_step_at = max(self._next_step_at, began - _LAG_SECONDS - context.waited)
        # Just under a frame, so that rounding never lets a frame take two sweeps.
        shown_until = min(began, self._next_step_at + 0.9 * _FRAME_SECONDS + context.waited)
        remaining = _steps(run, context)
        while self.mode != "paused" and next(remaining, False):
            self.position += 1
            self._next_step_at += self._seconds(run, context)
            if run.step != self.position:
                return
            if run.solver.inspect().phase in ("score", "eliminate"):
                if self.mode == "round":
                    self._end_round()
                elif not self.outlook and _is_too_slow(run):
                    self.mode_to_resume, self.outlook = (
                        self.mode,
                        outlook_of(self.shown_problem, run, run.solver.frame()),
                    )
                    self.mode = "paused"
            if time.monotonic() > deadline or context.is_interrupted() or self._next_step_at > shown_until:
                break
        if run.has_ended:
            self.mode = "paused"


def _is_too_slow(run: Run) -> bool:
    """Whether the gap would take too long to close, at the pace of the last third of the run's time."""
    rows = run.trace.rows[run.trace.model_began() :].copy()
    rows["seconds"] -= rows["seconds"][0]
    seconds = rows["seconds"][-1]
    if run.step < run.head or seconds < _FAIR_TRY_SECONDS or run.solver.options.stopping == "never":
        return False
    earlier = rows[max(int(rows["seconds"].searchsorted(2 / 3 * seconds)) - 1, 0)]
    before, now = (float(row["energy"]) - float(row["lower_bound"]) for row in (earlier, rows[-1]))
    return now == math.inf == before or now * (seconds - earlier["seconds"]) > _PATIENCE_SECONDS * (before - now)


def _steps(run: Run, context: PlaybackContext) -> Iterator[bool]:
    """Take the run's steps. If a link names a cluster that cannot be added, drop it, tell the user and go on."""
    refused_at = None
    while not run.has_ended:
        try:
            for _ in steps(run):
                if run.solver.inspect().phase in ("score", "eliminate") and run.step == run.trace.first_stop:
                    run.packed_frame()  # always keep it: a certified run's last step is shown beside it
                yield True
        except InputError as error:
            if isinstance(error, PluginError) or run.step == refused_at:
                raise
            refused_at = run.step
            context.report_error(error)

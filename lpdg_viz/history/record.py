"""`RunRecord`: all that a run consists of, apart from its live solver."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.formats.files import File
from lpdg_viz.history.cursor import Baseline
from lpdg_viz.history.events import Event
from lpdg_viz.history.packing import pack, unpack
from lpdg_viz.history.rounds import Round
from lpdg_viz.history.step_store import StepStore
from lpdg_viz.history.trace import Trace
from lpdg_viz.problems.edits import Edits
from lpdg_viz.solver.auditing import Audit
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.saving import SavedSolver

_MOST_FRAMES = 1500


@dataclass
class RunRecord:
    """All that is needed to show a run again and to take it further, without its solver."""

    first_options: Options
    events: dict[int, Event] = field(default_factory=dict)
    trace: Trace = field(default_factory=Trace)
    frames: StepStore[bytes] = field(default_factory=lambda: StepStore(0, _MOST_FRAMES))
    branches: list[Floats] = field(default_factory=list)  # the `Trace.curve` of each discarded branch
    saved: SavedSolver | None = None  # the solver's last state, if the run comes from a file
    saved_baseline: Baseline | None = None  # `Cursor.baseline` in that state
    initial: Ints | None = None  # the labelling that the solver starts from
    given: Ints | None = None  # the user's labelling to measure gaps against, which the solver never sees
    files: Mapping[str, File] = field(default_factory=dict)  # the sources of "initial", "given" and "audit"
    outdated: frozenset[int] = frozenset()  # steps whose frames were packed before `given` was set
    rounds: dict[int, Round] = field(default_factory=dict)  # by the step that adds the clusters
    audit: Audit | None = None  # if the steps are another solver's labellings

    def copy(self) -> RunRecord:
        """Return an independent copy. It shares the packed frames and the labellings, which are never modified."""
        trace, frames = Trace(self.trace.rows), self.frames.copy()
        events, rounds = dict(self.events), dict(self.rounds)
        return replace(self, events=events, trace=trace, frames=frames, branches=list(self.branches), rounds=rounds)

    def afresh(self, options: Options) -> RunRecord:
        """Return a record with no steps yet, with these options and the same initial and given labellings."""
        return RunRecord(options, initial=self.initial, given=self.given, files=self.files_with("audit", None))

    def files_with(self, role: str, file: File | None) -> dict[str, File]:
        return {name: each for name, each in {**self.files, role: file}.items() if each}

    def with_given(self, labelling: Ints | None, file: File | None = None) -> RunRecord:
        """Return the same run with another given labelling, or with none.

        Packed frames lose their gaps against the old labelling but are kept, since not all can be made again.
        """
        frames = self.frames.copy()
        for step in self.frames.steps if self.given is not None else ():
            if step not in self.outdated:
                header, arrays = unpack(frames[step])
                header.pop("given", None)
                frame = pack(header, {name: array for name, array in arrays.items() if not name.startswith("given.")})
                frames.put(step, frame, len(frame))
        outdated = frozenset(() if labelling is None else frames.steps)
        return replace(self, frames=frames, given=labelling, files=self.files_with("given", file), outdated=outdated)

    def edits_at(self, step: float = math.inf) -> Edits | None:
        """Return what made the model of a step, by default of the last, or None if that is the first model."""
        made = [at for at, event in self.events.items() if at < step and event.edits]
        return self.events[max(made)].edits if made else None

    @property
    def last_options(self) -> Options:
        return self.options_after(math.inf)

    def options_after(self, step: float) -> Options:
        """Return the options in force for the step that follows `step`."""
        changes = [at for at, event in self.events.items() if at <= step and event.options]
        return (self.events[max(changes)].options if changes else None) or self.first_options

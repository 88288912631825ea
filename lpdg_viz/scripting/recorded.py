"""A run with its history: any step's frame, every export, and the offline viewer in a notebook."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path

from numpy.typing import ArrayLike

from lpdg_viz.errors import InputError, PluginError, warn
from lpdg_viz.exports import EXPORTS, check_available, export_for, is_drawn
from lpdg_viz.exports.design import Design
from lpdg_viz.exports.page import page_of
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import read_run
from lpdg_viz.figures.payloads import packed_frame_of
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import number
from lpdg_viz.formats.files import FilePath
from lpdg_viz.formats.uai_writing import write_uai
from lpdg_viz.formats.writing import check_writable, write_atomically
from lpdg_viz.history.recording import play_out, result_at_head
from lpdg_viz.history.run import DEFAULT_BUDGET, Run, RunRecord
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.scripting.progress import progress
from lpdg_viz.scripting.proving import proved, verdict_of
from lpdg_viz.scripting.solving import completed, with_search_warning
from lpdg_viz.slices import between_slices, watching
from lpdg_viz.solver.frame import STOPPED, Frame
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, Row

Labelling = ArrayLike | FilePath
_REFERENCES = ("best", "decoded", "given")


class RecordedRun:
    """What `record` and `open_run` return."""

    def __init__(self, problem: Problem, run: Run, view: View, result: Result | None = None) -> None:
        self.problem, self._run, self._view, self._result = problem, run, view, result

    @cached_property
    def result(self) -> Result:
        return completed(self._result or result_at_head(self._run), self.problem, self._run.record)

    @property
    def record(self) -> RunRecord:
        """A copy, from which an explorer may go on."""
        return self._run.before_stop().record.copy()

    @property
    def last_step(self) -> int:
        return self._run.head

    def frame(self, step: int = -1) -> Frame:
        """The frame of a step. Negative steps count from the end."""
        with _showing_progress("replaying"):
            return ExportRequest(self.problem, self._run, step=self._step(step)).frame()

    def save(
        self,
        path: FilePath,
        *,
        kind: str | None = None,
        step: int | None = None,
        layers: str | Iterable[str] | Mapping[str, float] | None = None,
        against: Labelling | None = None,
        view: str | Sequence[float] | None = None,
        panels: str | Iterable[str] | None = None,
        width: float | None = None,
        x: str | None = None,
        inset: str | Sequence[float] | None = None,
    ) -> None:
        """Write the export that the suffix names. A PNG is a figure, unless `kind` is "labelling" or "disparity"."""
        name, design = export_for(Path(path), kind), Design()
        for setting, choice in {"panels": panels, "width": width, "x": x, "inset": inset}.items():
            if choice is not None:
                design = design.with_text(setting, _as_text(choice))
                if not is_drawn(name):
                    raise InputError(f"{setting} is for a figure or a movie, and {path} is neither")
        if name.startswith("model."):
            return write_uai(self.problem.mrf, path)
        check_available(name, self.problem)
        check_writable(path)
        run, look = self._run, self._view
        if isinstance(layers, Mapping):
            layers = [f"{key}:{opacity}" for key, opacity in layers.items()]
        for setting, value in (("layers", layers), ("view", view)):
            if value is not None:
                look = look.with_text(setting, _as_text(value))
        design.check(self.problem, look)
        if against is not None:
            if not _is_reference(against):
                run = run.fork()
                run.give(labelling_for(self.problem, against))
            look = _looking_against(look, against, run)
        request = ExportRequest(self.problem, run, look, None if step is None else self._step(step), design)
        with _showing_progress(f"saving {Path(path).name}"):
            write_atomically(path, EXPORTS[name].make(request))

    def _step(self, step: int) -> int:
        if not (isinstance(step, Integral) and -self.last_step - 1 <= step <= self.last_step):
            raise InputError(f"the step must be a whole number from 0 to {self.last_step:,}, not {step!r}")
        return int(step) % (self.last_step + 1)

    def __repr__(self) -> str:
        result = self.result
        numbers = f"energy {number(result.energy)}, gap {number(result.gap)}, step {self.last_step:,}"
        return f"<{self.problem.title}: {verdict_of(result)}; {numbers}>"

    def _repr_html_(self) -> str:
        with _showing_progress("making the viewer"):
            page = page_of(ExportRequest(self.problem, self._run, self._view)).decode()
        return (
            f'<iframe title="{html.escape(self.problem.title)}" srcdoc="{html.escape(page)}" allowfullscreen'
            ' style="width: 100%; height: 720px; border: 0"></iframe>'
        )


def record(
    problem: Problem | MRF,
    options: Options | None = None,
    *,
    time_limit: float = 60.0,
    initial: Labelling | None = None,
    against: Labelling | None = None,
    prove: bool = False,
) -> RecordedRun:
    """Like `solve`, but every step can be seen again. Gaps are shown `against` a labelling, "best" or "decoded"."""
    check_time_limit(time_limit)
    problem = problem if isinstance(problem, Problem) else Problem("Model", problem)
    start = RunRecord(options or Options())
    start.initial = None if initial is None else labelling_for(problem, initial)
    start.given = None if against is None or _is_reference(against) else labelling_for(problem, against)
    problem = with_search_warning(problem) if prove else problem
    with progress() as tell:

        def watch(row: Row, who: str = "") -> bool:
            return bool(tell(f"bound {number(row[1])}   energy {number(row[2])}   {who}".rstrip()))

        run = Run(problem.mrf, start, partial(packed_frame_of, problem))
        view = View() if against is None else _looking_against(View(), against, run)
        try:
            if prove:
                run, result = proved(problem, run, time_limit, watch)
                return RecordedRun(problem, run, view, result)
            play_out(run, time_limit, watch)
        except PluginError as error:
            error.result = error.result and completed(error.result, problem, run.record)
            error.run = RecordedRun(problem, run, view)
            raise
    return RecordedRun(problem, run, view)


def open_run(path: FilePath) -> RecordedRun:
    """A saved run. Nothing in the file is executed."""
    with progress():
        problem, saved = read_run(path)
        run = Run(problem.mrf, saved, partial(packed_frame_of, problem), DEFAULT_BUDGET + 2 * saved.frames.nbytes)
        if run.saved and run.saved.status in STOPPED:
            run.stop(run.saved.status)  # as it did when it was saved
    for sentence in problem.warnings:
        warn(sentence)
    return RecordedRun(problem, run, View(against=None if run.given is None else "given"))


@contextmanager
def _showing_progress(task: str) -> Iterator[None]:
    line = task

    def watch(what: str, done: float) -> None:
        nonlocal line
        tell(line := f"{task}: {what}, {done:.0%}")

    with progress() as tell, watching(watch), between_slices(lambda: tell(line)):
        yield


def _as_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)


def _is_reference(against: Labelling) -> bool:
    return isinstance(against, str) and against in _REFERENCES


def _looking_against(view: View, against: Labelling, run: Run) -> View:
    name = str(against) if _is_reference(against) else "given"
    if name == "given" and run.given is None:
        raise InputError("this run has no given labelling; pass one as against")
    return replace(view, against=name)

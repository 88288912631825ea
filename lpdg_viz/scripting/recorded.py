"""`record` and `open_run`: runs that keep every step, to inspect, export or replay in a notebook."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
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
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.recording import play_out, result_at_head
from lpdg_viz.history.run import DEFAULT_BUDGET, Run
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem, as_problem
from lpdg_viz.running.loop import check_time_limit
from lpdg_viz.scripting.progress import progress
from lpdg_viz.scripting.proving import play_out_with_search, verdict_of
from lpdg_viz.scripting.solving import complete_result, with_search_warning
from lpdg_viz.slices import between_slices, watching
from lpdg_viz.solver.frame import STOPPED, Frame
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.result import Result, Row
from lpdg_viz.solver.solver import Solver

Labelling = ArrayLike | FilePath
_LABELLING_NAMES = ("best", "decoded", "given")


class RecordedRun:
    """A run with all its steps, as `record` and `open_run` return it.

    A notebook shows it as a viewer that needs no kernel. Pass it to `explore` to go on solving.

    Attributes
    ----------
    problem : Problem
        The problem that the run began with. See `problem_at` if its model was edited later.
    result : Result
        How the run ended.
    last_step : int
        The number of the last step. Steps count from 0.

    Examples
    --------
    >>> from lpdg_viz import example, record
    >>> run = record(example("triangle"))
    >>> run.result.energy, run.frame(run.last_step).status
    (5.0, 'optimal')
    """

    def __init__(self, problem: Problem, run: Run, view: View, result: Result | None = None) -> None:
        self.problem, self._run, self._view, self._result = problem, run, view, result

    @cached_property
    def result(self) -> Result:
        """How the run ended, as a `Result`."""
        return complete_result(self._result or result_at_head(self._run), self.problem, self._run.record)

    @property
    def record(self) -> RunRecord:
        """A copy of the run's history, from which `explore` goes on solving."""
        return self._run.before_stop().record.copy()

    @property
    def last_step(self) -> int:
        """The number of the last step. Steps count from 0."""
        return self._run.head

    def frame(self, step: int = -1) -> Frame:
        """Return the solver's state after one step, by replaying the run up to it.

        If the solver does not retrace a saved run, the frame stored in the file is returned, with an `InputWarning`.

        Parameters
        ----------
        step : int, default -1
            The step. Negative steps count from the end.

        Returns
        -------
        Frame

        Examples
        --------
        >>> from lpdg_viz import example, record
        >>> run = record(example("triangle"))
        >>> run.frame(0).phase, run.frame().status
        ('start', 'optimal')
        """
        with _showing_progress("replaying"):
            return ExportRequest(self.problem, self._run, step=self._run.checked_step(step)).frame()

    def problem_at(self, step: int = -1) -> Problem:
        """Return the problem of one step, with the pins, costs and settings that had been edited by then.

        Parameters
        ----------
        step : int, default -1
            The step. Negative steps count from the end.

        Returns
        -------
        Problem

        Examples
        --------
        >>> from lpdg_viz import example, record
        >>> record(example("triangle")).problem_at(0).title
        'Frustrated triangle'
        """
        return self.problem.with_edits(self._run.record.edits_at(self._run.checked_step(step)))

    def solver_at(self, step: int | None = None) -> Solver:
        """Return a solver as it was after one step, to go on from there or to look into it.

        Parameters
        ----------
        step : int, optional
            The step. The default is the one that ends the first relaxation, or else the last.

        Returns
        -------
        Solver
            A copy, which leaves this run as it is.

        Examples
        --------
        >>> from lpdg_viz import example, record
        >>> round(record(example("triangle")).solver_at().lower_bound, 3)
        3.0
        """
        run = self._run
        with _showing_progress("replaying"), run.excursion():
            run.seek_exactly(run.trace.first_stop or run.head if step is None else run.checked_step(step))
            return run.solver.copy()

    def save(
        self,
        path: FilePath,
        *,
        kind: str | None = None,
        step: int | None = None,
        steps: str | Iterable[int] | None = None,
        layers: str | Iterable[str] | Mapping[str, float] | None = None,
        against: Labelling | None = None,
        view: str | Sequence[float] | None = None,
        why: int | bool | None = None,
        panels: str | Iterable[str] | None = None,
        width: float | None = None,
        x: str | None = None,
        inset: str | Sequence[float] | None = None,
    ) -> None:
        """Write the run, a figure, a movie or data to a file. docs/sharing.md describes each export.

        Parameters
        ----------
        path : str or path
            The file, whose suffix chooses the export: .lpdg (the run), .html (a page that replays it), .png, .svg or
            .pdf (a figure), .gif or .mp4 (a movie), .npy or .MPE (the best labelling), .npz (the local gaps), .csv (the
            bounds at each step), and .uai or .uai.LG (the model).
        kind : str, optional
            The export, where the suffix leaves a choice. A PNG is a figure, unless this is "labelling" or "disparity".
        step : int, optional
            The step to export, by default the last. Negative steps count from the end.
        steps : list of int, optional
            Several steps for one figure, which gets a column for each.
        layers : list of str or dict of str to float, optional
            The layers to draw, such as "share" and "clusters", or a dict of their opacities.
        against : "best", "decoded", array_like or path, optional
            The labelling that gaps are measured against.
        view : (zoom, x, y), optional
            The part of the picture to show.
        why : int or True, optional
            Draw the explanation (see `explain`) at this node, or at the hottest, in place of the layers.
        panels : list of str, optional
            The panels of a figure or movie, such as "gaps" and "bounds".
        width : float, optional
            The width of a figure or movie, in inches.
        x : str, optional
            What the horizontal axis of the chart of bounds counts, such as "seconds".
        inset : (zoom, x, y), optional
            A magnified detail to add to a figure or movie.

        Examples
        --------
        >>> from lpdg_viz import example, record
        >>> run = record(example("triangle"))
        >>> run.save("triangle.lpdg")
        >>> run.save("gaps.npz", step=1)
        """
        name, design = export_for(Path(path), kind), Design()
        for setting, choice in {"steps": steps, "panels": panels, "width": width, "x": x, "inset": inset}.items():
            if choice is not None:
                design = design.with_text(setting, _as_text(choice))
                if not is_drawn(name):
                    raise InputError(f"{setting} is for a figure or a movie, and {path} is neither")
        if name.startswith("model."):
            return write_uai(self.problem_at(-1 if step is None else step).mrf, path)
        check_available(name, self.problem)
        check_writable(path)
        run, look = self._run, self._view
        if isinstance(layers, Mapping):
            layers = [f"{key}:{opacity}" for key, opacity in layers.items()]
        for setting, value in (
            ("layers", layers),
            ("view", view),
            ("why", "auto" if why is True else None if why is False else why),
        ):
            if value is not None:
                look = look.with_text(setting, _as_text(value))
        design.check(self.problem, look)
        if against is not None:
            if not _names_a_labelling(against):
                run = run.fork()
                run.give(labelling_for(self.problem, against))
            look = _looking_against(look, against, run)
        request = ExportRequest(self.problem, run, look, None if step is None else self._run.checked_step(step), design)
        with _showing_progress(f"saving {Path(path).name}"):
            write_atomically(path, EXPORTS[name].make(request))

    def __repr__(self) -> str:
        result = self.result
        numbers = f"energy {number(result.energy)}, gap {number(result.gap)}, step {self.last_step:,}"
        return f"<{self.problem.title}: {verdict_of(self.problem_at(), result)}; {numbers}>"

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
    """Solve a model as `solve` does, and keep every step, to inspect, export or replay.

    Parameters
    ----------
    problem : Problem or MRF
        The model to minimise.
    options : Options, optional
        How to solve.
    time_limit : float, default 60
        The seconds after which to stop.
    initial : array_like or path, optional
        A labelling to start from. The result is never worse.
    against : "best", "decoded", array_like or path, optional
        The labelling that the viewer and the exports measure gaps against.
    prove : bool, default False
        Whether the exact solver toulbar2 searches too. The last step takes its labelling if that is better, but only
        the run's `result` holds its proof.

    Returns
    -------
    RecordedRun
        The run, with `result`, `frame(step)` and `save(path)`. A notebook shows it as a viewer.

    Examples
    --------
    >>> from lpdg_viz import example, record
    >>> run = record(example("triangle"))
    >>> run.result.energy, run.frame(0).phase
    (5.0, 'start')
    """
    check_time_limit(time_limit)
    problem = as_problem(problem)
    start = RunRecord(options or Options())
    start.initial = None if initial is None else labelling_for(problem, initial)
    start.given = None if against is None or _names_a_labelling(against) else labelling_for(problem, against)
    problem = with_search_warning(problem) if prove else problem
    with progress() as tell:

        def watch(row: Row, who: str = "") -> bool:
            return bool(tell(f"bound {number(row[1])}   energy {number(row[2])}   {who}".rstrip()))

        run = Run(problem.mrf, start, partial(packed_frame_of, problem))
        view = View() if against is None else _looking_against(View(), against, run)
        try:
            if prove:
                run, result = play_out_with_search(problem, run, time_limit, watch)
                return RecordedRun(problem, run, view, result)
            play_out(run, time_limit, watch)
        except PluginError as error:
            error.result = error.result and complete_result(error.result, problem, run.record)
            error.run = RecordedRun(problem, run, view)
            raise
    return RecordedRun(problem, run, view)


def open_run(path: FilePath) -> RecordedRun:
    """Open a run that was saved as a .lpdg file. Nothing in the file is executed.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    RecordedRun
        The run, as `record` returns one.

    Examples
    --------
    >>> from lpdg_viz import example, open_run, record
    >>> record(example("triangle")).save("triangle.lpdg")
    >>> open_run("triangle.lpdg").result.status
    'optimal'
    """
    with progress():
        problem, saved = read_run(path)
        run = Run(problem.mrf, saved, partial(packed_frame_of, problem), DEFAULT_BUDGET + 2 * saved.frames.nbytes)
        if run.saved and run.saved.status in STOPPED:
            run.stop(run.saved.status)  # the run had been stopped when it was saved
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


def _names_a_labelling(against: Labelling) -> bool:
    return isinstance(against, str) and against in _LABELLING_NAMES


def _looking_against(view: View, against: Labelling, run: Run) -> View:
    name = str(against) if _names_a_labelling(against) else "given"
    if name == "given" and run.given is None:
        raise InputError("this run has no given labelling; pass one as against")
    return replace(view, against=name)

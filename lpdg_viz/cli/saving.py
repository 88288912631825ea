"""The flags that save a run, or something made from it."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from lpdg_viz.cli.console import say, show
from lpdg_viz.cli.signals import stopping_if_repeated
from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.exports import EXPORTS, check_available, export_for, is_drawn
from lpdg_viz.exports.data import labelling_file
from lpdg_viz.exports.design import PANELS, Design
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import SUFFIX
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import REFERENCES
from lpdg_viz.formats.files import FilePath
from lpdg_viz.formats.writing import check_writable, write_atomically
from lpdg_viz.history.run import Run
from lpdg_viz.problems.problem import Problem
from lpdg_viz.slices import watching
from lpdg_viz.solver.result import Result

_SECONDS_PER_LINE = 1
# Files are written in this order: the run first, since all else can be made from it, and the slow figures last.
_KINDS = {
    "run": (f"FILE{SUFFIX}", "the run, for lpdg replay and the app"),
    "labelling": ("FILE", "the best labelling (.png, .npy)"),
    "disparity": ("FILE", "the disparity map at the original size (.pfm, .npy, or .png as in KITTI)"),
    "mask": ("FILE", "a segmentation at the size of its photograph (.png, .npy)"),
    "result": ("FILE.MPE", "the best labelling in UAI's result format"),
    "gaps": ("FILE.NPZ", "the local gaps"),
    "trace": ("FILE.CSV", "the bounds at each step"),
    "figure": ("FILE", "a figure (.png, .svg, .pdf), a movie (.gif, .mp4) or a page that replays the run (.html)"),
}
_VIEW = {
    "layers": ("KEY[:OPACITY],...", "the layers to draw"),
    "against": ("best|decoded|FILE", "the labelling that gaps are measured against; a file is .npy, .png or .MPE"),
    "view": ("ZOOM,X,Y", "the part to show"),
    "range": ("LOW,HIGH", "the ends of the colour scale of gaps"),
    "why": ("auto|NODE", "draw the explanation of the gap at this node, or at the hottest, in place of the layers"),
}
_DESIGN = {
    "steps": ("LIST", "several steps side by side in a figure, such as 40,60,-1; negative ones count from the end"),
    "panels": ("LIST", f"a figure's panels in order, from {','.join(PANELS)} (default: all but input)"),
    "width": ("INCHES", "a figure's width (default: 10)"),
    "x": ("steps|seconds", "what a figure's charts run along (default: steps)"),
    "inset": ("auto|ZOOM,X,Y", "a magnified part in a corner of each picture; auto takes the most gap"),
}


class NotSaved(Exception):
    """Some file could not be written, and the user has been told why."""


def showing_progress(path: Path) -> AbstractContextManager[None]:
    """Report the progress of saving a file, once a second."""
    last = time.monotonic()

    def watch(what: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last > _SECONDS_PER_LINE:
            last = time.monotonic()
            say(f"saving {path.name}: {what}, {done:.0%}")

    return watching(watch)


@contextmanager
def naming_unsaved(paths: Iterable[FilePath]) -> Iterator[list[FilePath]]:
    """On an interruption, tell the user which files were not saved. The caller takes finished ones off the list."""
    waiting = list(paths)
    try:
        yield waiting
    except KeyboardInterrupt:
        for path in waiting:
            say(f"lpdg: {path} was not saved: interrupted")
        raise


@contextmanager
def _printing_warnings() -> Iterator[None]:
    """Print each warning once at the end, however many files gave it."""
    with collecting_warnings() as warnings:
        try:
            yield
        finally:
            for warning in warnings:
                say(f"warning: {warning}")


def deliver(files: Sequence[tuple[Path, Callable[[], bytes]]], report: str) -> None:
    """Make and write each file, then print the report. No failure keeps the rest from being tried."""
    has_failed = False
    notice = "lpdg: saving the files first; interrupt again to give up those that are not yet saved"
    try:
        with naming_unsaved(path for path, _ in files) as waiting, stopping_if_repeated(notice), _printing_warnings():
            for path, make in files:
                try:
                    with showing_progress(path):
                        write_atomically(path, make())
                except Exception as error:
                    cause = str(error).removeprefix(f"{path}: ") if isinstance(error, InputError) else repr(error)
                    say(f"lpdg: {path} was not saved: {cause}")
                    has_failed = True
                waiting.remove(path)
    finally:
        show(report)
    if has_failed:
        raise NotSaved


def add_saving_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("saving")
    group.add_argument(
        "--save-model", action="append", default=[], metavar="FILE", help="the model (.uai, or the shorter .uai.LG)"
    )
    for kind, (placeholder, text) in _KINDS.items():
        group.add_argument(f"--save-{kind}", action="append", type=Path, default=[], metavar=placeholder, help=text)
    group.add_argument("--step", type=int, metavar="N", help="the step that figures, labellings and gaps are of")
    for name, (placeholder, text) in (_VIEW | _DESIGN).items():
        group.add_argument(f"--{name}", metavar=placeholder, help=text)


class Saving:
    """The files that the flags ask for. They are checked before solving, so that a mistake wastes no solving time."""

    def __init__(self, arguments: argparse.Namespace, problem: Problem) -> None:
        self.files = [(export_for(path, kind), path) for kind in _KINDS for path in getattr(arguments, f"save_{kind}")]
        self._problem, self._step, self._view = problem, arguments.step, View()
        if (self._step or 0) < 0:
            raise InputError(f"the step must be at least 0, not {self._step}")
        for name in _VIEW:
            if (text := getattr(arguments, name)) is not None:
                is_file = name == "against" and text not in REFERENCES
                self._view = self._view.with_text(name, "given" if is_file else text)
        self._design = Design()
        for name in _DESIGN:
            if (text := getattr(arguments, name)) is not None:
                self._design = self._design.with_text(name, text)
                if not any(is_drawn(export) for export, _ in self.files):
                    raise InputError(f"--{name} is for a figure or a movie, so it needs --save-figure with one")
        if self._design.steps and (
            self._step is not None or any(name.endswith(("gif", "mp4")) for name, _ in self.files)
        ):
            raise InputError("--steps is for a PNG, SVG or PDF, and takes the place of --step")
        self._design.check(problem, self._view)
        for name, path in self.files:
            check_available(name, problem)
            check_writable(path)

    @property
    def needs_history(self) -> bool:
        """Whether anything but the final labelling is asked for."""
        return any(self._step is not None or not EXPORTS[name].encode for name, _ in self.files)

    def files_of(self, run: Run | Result) -> list[tuple[Path, Callable[[], bytes]]]:
        """Return each path with a function that makes its content. A `Result` is enough unless `needs_history`."""
        if isinstance(run, Result):
            encoders = [(path, EXPORTS[name].encode) for name, path in self.files]
            return [(path, partial(labelling_file, encode, self._problem, run)) for path, encode in encoders if encode]
        request = ExportRequest(self._problem, run, self._view, self._step, self._design)
        return [(path, partial(EXPORTS[name].make, request)) for name, path in self.files]

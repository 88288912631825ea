"""Compile, or load from numba's cache, every kernel, so that no later step waits for one."""

import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numba.core import event

from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling.jit import can_cache
from lpdg_viz.solver.dual import head_start
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.kernels.focus import restore
from lpdg_viz.solver.dual.momentum import Momentum
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.decoding import margins
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.state import State

_STAGES = 11
_lock = threading.Lock()
_progress: tuple[float, str] | None = (0.0, "Preparing the solver")


class _Stages(event.Listener):
    """Follows the stages, and reports each one in which numba compiles a kernel for want of a cached one."""

    def __init__(self, report: Callable[[float, str], None]) -> None:
        self._report = report
        self._unreported: tuple[float, str] | None = None

    def begin(self, done: float, what: str) -> None:
        global _progress
        self._unreported, _progress = (done, what), (done, f"Preparing {what}")

    def on_start(self, compiling: event.Event) -> None:
        global _progress
        if self._unreported and compiling.data["dispatcher"].py_func.__module__.startswith(str(__package__)):
            (done, what), self._unreported = self._unreported, None
            _progress = done, f"Preparing {what} ({compiling_note()})"
            self._report(done, what)

    def on_end(self, compiling: event.Event) -> None:
        pass


def compiling_note() -> str:
    if can_cache():
        return "compiled on the first start only"
    return "compiled on every start; set NUMBA_CACHE_DIR to a writable folder to keep the result"


def warm_up(report: Callable[[float, str], None] = lambda _done, _what: None) -> None:
    """Make all kernels ready. Where some need compiling, `report` is told the fraction done and what they are for."""
    global _progress
    with _lock:
        if _progress:
            with event.install_listener("numba:compile", stages := _Stages(report)):
                for done, what in enumerate(_exercise()):
                    stages.begin(done / _STAGES, what)
        _progress = None


def warm_up_in_background() -> None:
    """Start `warm_up` on a thread of its own, unless it is done or under way."""
    if _progress and not _lock.locked():
        threading.Thread(target=warm_up, name="lpdg-compiler", daemon=True).start()


def warm_up_progress() -> tuple[float, str] | None:
    """How far another thread's `warm_up` has come and a sentence on it, or None once it is done."""
    return _progress


def _exercise() -> Iterator[str]:
    """Run each kernel on a tiny frustrated model. Kernels do not specialise on sizes, so that is enough."""
    yield "the region graph"
    pairs = itertools.combinations(range(5), 2)
    mrf = MRF.from_factors([2] * 5, [(pair, np.eye(2)) for pair in pairs])
    state = State(mrf, Options.paper(stopping="never", first_sweeps=1, sweeps_per_round=1, batch=1))
    solver, relaxation = Solver.resume(state), state.relaxation
    yield "message passing"
    solver.advance()
    focus = Focus.around(relaxation, np.arange(5) == 0, 0)
    Momentum(relaxation, focus, is_lean=True).accelerate(relaxation, lambda: focus.sweep(relaxation, "trws"), 0.0)
    restore(np.zeros(1), np.zeros((0, 2), np.int64), np.zeros(1))
    yield "the scores"
    solver.step()
    yield "cluster updates"
    solver.advance()
    solver.advance()
    relaxation.rebuild()
    yield "decoding"
    state.best.decode(relaxation, focus)
    for _ in range(2):
        state.lookout.look(relaxation, state.best, focus)
    margins(relaxation)
    yield "exact repair"
    state.best.repair(relaxation, np.ones(5), 5, 32, 1, 0)
    for family, what in (("cliques", "greedy search"), ("cycles", "cycle search")):
        yield what
        solver.options = replace(solver.options, family=family, top_k=50)
        state.choose_clusters()
    yield "annealing"
    state.beyond.annealer.spend(relaxation, state.best, np.arange(5), 400_000, 0)
    yield "the semidefinite relaxation"
    state.vectors.descend(state.labelling)
    state.vectors.choose()
    yield "large grids"
    list(head_start.take(Relaxation(MRF.from_cost_volume(np.zeros((3, 3, 2)), 1, 1)), 1))

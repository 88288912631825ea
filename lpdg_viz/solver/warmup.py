"""Getting all kernels ready ahead of use, by loading them from numba's cache or compiling them.

The kernels that the app's opening example needs come first, so that it can start while the others compile.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import IntEnum
from typing import NamedTuple

from lpdg_viz.solver.compiling.compilers import Compilers, Job
from lpdg_viz.solver.compiling.jit import can_cache, is_plain, kernel_named
from lpdg_viz.solver.compiling.jit import without_compiling as without_compiling
from lpdg_viz.solver.dual.threads import thread_count

_MOST_CHILDREN = 2  # each takes about 300 MB


class Stage(IntEnum):
    """Kernels that are needed together. Each stage includes those before it."""

    RELAXING = 1  # the opening example, up to its first scoring
    TRIPLETS = 2  # the rest of the opening example
    ALL = 3


# While the app runs, the child processes have a lower priority than the server and the browser.
_NICENESS = {Stage.RELAXING: 12, Stage.TRIPLETS: 12, Stage.ALL: 15}


class _Part(NamedTuple):
    """A group of kernels that are compiled together, and `what` they are for, as progress messages say it."""

    stage: Stage
    what: str
    kernels: Job


def _part(stage: Stage, what: str, *modules: str) -> _Part:
    """Build a part. Each of `modules` reads "package module kernel ...", for kernels in package/kernels/module.py."""
    kernels = (
        f"lpdg_viz.solver.{package}.kernels.{module}.{name}"
        for package, module, *names in map(str.split, modules)
        for name in names
    )
    return _Part(stage, what, tuple(kernels))


# Within a stage the long parts come first, so that the children finish together.
PARTS = (
    _part(Stage.RELAXING, "message passing", "dual clusters find_simple_minima", "dual sweeps mplp_pass"),
    _part(
        Stage.RELAXING,
        "decoding",
        "dual gaps model_costs measure_gaps",
        "primal decode decode_independently decode_sequentially descend fuse",
    ),
    _part(Stage.RELAXING, "exact repair", "primal eliminate find_component plan_elimination"),
    _part(Stage.RELAXING, "exact repair", "primal eliminate tabulate"),
    _part(Stage.RELAXING, "exact repair", "primal eliminate eliminate"),
    _part(Stage.RELAXING, "the gaps", "dual gaps share_gaps lpdg_scores"),
    _part(Stage.RELAXING, "the gaps", "primal decode measure_margins"),
    _part(Stage.TRIPLETS, "triplets", "dual structure mark_open append_clusters", "dual sweeps rebuild_tables"),
    _part(Stage.TRIPLETS, "triplets", "dual folding read_messages write_messages"),
    _part(Stage.TRIPLETS, "triplets", "dual clusters score_triplets update_triplets"),
    _part(Stage.TRIPLETS, "triplets", "dual structure describe", "strategies enumerate list_short_cycles"),
    _part(Stage.ALL, "larger clusters", "dual clusters find_cluster_minima score_any update_any"),
    _part(
        Stage.ALL,
        "sequential message passing",
        "dual sweeps trws_pass",
        "dual focus dilate list_segments extrapolate restore",
        "dual folding unfold",
        "primal decode decode_again",
    ),
    _part(Stage.ALL, "the inspector", "dual edges spell_out_edge"),
    _part(Stage.ALL, "large moves", "primal cut build_network", "dual flow load_network push_flow"),
    _part(Stage.ALL, "annealing", "primal anneal measure_fields anneal"),
    _part(
        Stage.ALL,
        "the semidefinite relaxation",
        "methods.semidefinite descent measure_products descend",
        "methods.semidefinite separation extend",
    ),
    _part(Stage.ALL, "large grids", "dual diagonals gather_costs pass_messages decode copy_messages"),
    _part(Stage.ALL, "cycle search", "strategies paths measure_preferences close_cycles"),
    _part(Stage.ALL, "greedy search", "strategies grow grow_clusters"),
)

_lock = threading.Lock()
_compilers: Compilers | None = None
_ready = len(PARTS) if is_plain() else 0  # how many of `PARTS` are ready
_is_compiling = False
_needed: ContextVar[Callable[[], Stage]] = ContextVar("needed", default=lambda: Stage.ALL)


def compiling_note() -> str:
    """Return a phrase that tells the user whether compiling happens once or on every start."""
    if can_cache():
        return "compiled on the first start only"
    return "compiled on every start; set NUMBA_CACHE_DIR to a writable folder to keep the result"


def start_compiling() -> None:
    """If the cache is empty, start the child processes at once, so that they work while the app is imported."""
    if not _ready and kernel_named(PARTS[0].kernels[0]).is_new:
        _start_compilers(is_awaited=False)


def warm_up(report: Callable[[float, str], None] = lambda _done, _what: None) -> None:
    """Make all kernels ready. While any compile, `report` gets the fraction done and what the next ones are for."""
    _prepare(report, is_awaited=True)


def warm_up_in_background() -> None:
    """Run `warm_up` on a background thread, unless it is done or under way."""
    if not is_ready(Stage.ALL) and not _lock.locked():
        threading.Thread(target=_prepare, args=(lambda *_: None, False), name="lpdg-compiler", daemon=True).start()


def is_ready(stage: Stage) -> bool:
    """Whether all kernels of this stage and the earlier ones can be called without waiting."""
    return all(part.stage > stage for part in PARTS[_ready:])


@contextmanager
def needing(stage: Callable[[], Stage]) -> Iterator[None]:
    """Within this block, `warm_up_progress` counts only the kernels up to the stage that `stage()` returns."""
    token = _needed.set(stage)
    try:
        yield
    finally:
        _needed.reset(token)


def warm_up_progress() -> tuple[float, str] | None:
    """Return the fraction of this thread's needed kernels that are ready and a message, or None if all are."""
    ready = _ready
    if ready == len(PARTS) or PARTS[ready].stage > (stage := _needed.get()()):
        return None
    note = f" ({compiling_note()})" if _is_compiling else ""
    return ready / sum(part.stage <= stage for part in PARTS), f"Preparing {PARTS[ready].what}{note}"


def _prepare(report: Callable[[float, str], None], is_awaited: bool) -> None:
    global _ready, _is_compiling
    with _lock:
        reported = ""
        for part in PARTS[_ready:]:
            kernels = [kernel_named(name) for name in part.kernels]
            if _compilers or not all(kernel.load() for kernel in kernels):
                _is_compiling = True
                _start_compilers(is_awaited)
                if part.what != reported:
                    report(_ready / len(PARTS), reported := part.what)
                if _compilers:
                    _compilers.wait_for(part.kernels)
                for kernel in kernels:
                    kernel.compile()  # this only loads it, unless the child process failed
            _ready += 1


def _start_compilers(is_awaited: bool) -> None:
    global _compilers
    if not _compilers and can_cache():
        jobs = {part.kernels: 0 if is_awaited else _NICENESS[part.stage] for part in PARTS[_ready:]}
        _compilers = Compilers(jobs, min(thread_count(), _MOST_CHILDREN))

"""The sweep by itself: against memory bandwidth, against the rest of a run, and as the image grows."""

import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.measure import one_thread, print_table
from lpdg_viz import MRF, read_uai, solve
from lpdg_viz.solver.dual.schedules import Trws
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.warmup import warm_up

# Forwards and backwards each read and write the pool, and read costs of half its size. Momentum does both twice.
_POOL_TRANSFERS = 9


def _median_seconds(action: Callable[[], object], repeats: int = 9) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def _sweep(mrf: MRF) -> tuple[float, int, int]:
    """Seconds of a full sweep with momentum, bytes of the pool, and the peak bytes allocated up to its end."""
    tracemalloc.start()
    (solver := Solver(mrf, Options(head_start=0))).advance()
    state = solver.inspect().scheduler().state
    allocated = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    seconds = _median_seconds(lambda: Trws().sweep(state.relaxation, state.sweeper, state.bound))
    return seconds, 8 * state.relaxation.pool_size, allocated


def _share_of_run(mrf: MRF, owner: object, name: str) -> float:
    spent, function = 0.0, getattr(owner, name)

    def timed(*arguments: object) -> object:
        nonlocal spent
        start = time.perf_counter()
        answer = function(*arguments)
        spent += time.perf_counter() - start
        return answer

    with mock.patch.object(owner, name, timed):
        seconds = solve(mrf).seconds
    return spent / seconds


def report(data: Path) -> None:
    warm_up()
    mrf = read_uai(data / "models" / "tsukuba-full.UAI.LG.xz")
    block = np.ones(2**25)
    bandwidth = 2 * block.nbytes / _median_seconds(lambda: np.multiply(block, 1.0, out=block))
    with one_thread():
        alone, pool, _ = _sweep(mrf)
    traffic = _POOL_TRANSFERS * pool / alone
    rows = {
        "A sweep with momentum": f"{1e3 * _sweep(mrf)[0]:.0f} ms; {1e3 * alone:.0f} ms on one thread",
        "Its traffic on one thread": f"{traffic / 1e9:.0f} GB/s, {traffic / bandwidth:.0%} of the "
        f"{bandwidth / 1e9:.0f} GB/s of scaling a 256 MB array in place",
        "Sweeps' share of the run": f"{_share_of_run(mrf, Trws, 'sweep'):.0%}",
        "The check's share": f"{_share_of_run(mrf, Scheduler, 'check'):.0%}",
    }
    volume = mrf.unary.reshape(288, 384, 16)
    for name, part in (("a quarter of it", volume[:144, :192]), ("the whole", volume)):
        small, large = (_sweep(MRF.from_cost_volume(np.tile(part, (*tiles, 1)), 15, 15)) for tiles in ((1, 1), (2, 5)))
        times, _, memory = np.divide(large, small)
        rows[f"Ten tiles of {name}, against one"] = f"{times:.1f}× the time, {memory:.1f}× the memory"
    print_table("Sweeps on tsukuba-full", [{"Measure": name, "Result": value} for name, value in rows.items()])

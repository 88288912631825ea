"""The largest models that are accepted, against their memory estimate and the clock: python -m benchmarks.limits"""

import argparse
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

import numpy as np
import psutil

from benchmarks.measure import measure, print_table
from lpdg_viz import MRF, Potts, solve
from lpdg_viz.cli.signals import interruptible
from lpdg_viz.running.timed_solve import TimedSolve

_RANDOM = np.random.default_rng(0)


def _weights(side: int) -> list[np.ndarray]:
    return [_RANDOM.uniform(-1, 1, shape) for shape in ((side, side - 1), (side - 1, side))]


def _grid(side: int, labels: int) -> MRF:
    return MRF.from_cost_volume(_RANDOM.random((side, side, labels), np.float32) / labels**0.5, *_weights(side))


def _frustrated(side: int, labels: int) -> MRF:
    """Two labels are cheap, so that the signs of the weights make the relaxation loose."""
    costs = 5.0 * (np.arange(labels) > 1) + _RANDOM.random((side, side, labels)) / 100
    return MRF.from_cost_volume(costs, *_weights(side))


def _ring_of_tables() -> MRF:
    table = _RANDOM.random((512, 512))
    return MRF.from_factors([512] * 495, [((node, (node + 1) % 495), table) for node in range(495)])


def _triangle() -> MRF:
    nodes = [((node,), 5.0 * (np.arange(4096) > 1)) for node in range(3)]
    return MRF.from_factors([4096] * 3, [*nodes, Potts(0, 1, -1), Potts(1, 2, -1), Potts(0, 2, -1)])


MODELS: dict[str, Callable[[], MRF]] = {
    "755×755 grid, 64 labels": lambda: _grid(755, 64),
    "1735×1735 grid, 2 labels": lambda: _grid(1735, 2),
    "495 tables of 512×512": _ring_of_tables,
    "30×30 grid, 512 labels": lambda: _frustrated(30, 512),
    "Triangle, 4,096 labels": _triangle,
}


def _child(name: str, seconds: float, is_interrupt: bool) -> None:
    solve(_frustrated(3, 2))
    idle, mrf = psutil.Process().memory_info().rss, MODELS[name]()
    if is_interrupt:
        threading.Timer(seconds, os.kill, (os.getpid(), signal.SIGINT)).start()
    start = time.perf_counter()
    with interruptible() as pressed:
        attempt = TimedSolve(mrf, None, np.inf if is_interrupt else seconds, lambda _: pressed.is_set())
        result = attempt.result()
        late = time.perf_counter() - start - seconds
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        needed = attempt.solver.inspect().memory_needed() if result.sweeps else 0
        print(json.dumps({"late": late, "idle": idle, "needed": needed, "status": result.status}), flush=True)
        os._exit(0)


def _row(name: str) -> dict[str, str]:
    runs = [
        measure([sys.executable, "-m", "benchmarks.limits", name, seconds, *flag])
        for seconds, flag in ((1, ()), (5, ("--interrupt",)), (25, ()))
    ]
    reports = [json.loads(run.output) for run in runs]
    peak = max(run.megabytes - report["idle"] / 2**20 for run, report in zip(runs, reports, strict=True))
    late = [f"{each['late']:.2f} s" if each["late"] > 0 else f"{each['status']} before" for each in reports]
    return {
        "Model": name,
        "Estimate": f"{reports[-1]['needed'] >> 20:,} MB",
        "Peak over idle": f"{peak:,.0f} MB",
        **dict(zip(("Past a limit of 1 s", "Past Ctrl-C at 5 s", "Past a limit of 25 s"), late, strict=True)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", choices=MODELS, help="run only this one, and print JSON")
    parser.add_argument("seconds", nargs="?", type=float, default=1.0)
    parser.add_argument("--interrupt", action="store_true", help="by Ctrl-C, in place of a time limit")
    arguments = parser.parse_args()
    if arguments.model:
        _child(arguments.model, arguments.seconds, arguments.interrupt)
    print_table("At the limits", [_row(name) for name in MODELS])


if __name__ == "__main__":
    main()

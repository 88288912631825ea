"""The standard models of computer vision: python -m benchmarks.field [MODEL ...] [--logs FOLDER]

Each model is built and solved in a process of its own, with the default options on one thread. A peer's log is a file
MODEL.PEER.log with a line of seconds, energy and bound for each iteration; a peer with no bound writes -inf. With logs,
a second table gives the times to the best bound and to the best energy that any peer reached.
"""

import argparse
import json
import math
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import DATA, measure, one_thread, print_table
from benchmarks.models import FIELD_GRAPHS, FIELD_GRIDS, field_arrays, from_arrays
from lpdg_viz import solve
from lpdg_viz.solver.warmup import warm_up


def _solve(name: str, data: Path, time_limit: float) -> dict[str, Any]:
    arrays, start = field_arrays(name, data), time.perf_counter()
    mrf, built = from_arrays(arrays), time.perf_counter() - start
    del arrays
    result = solve(mrf, time_limit=time_limit)
    if not math.isclose(field_arrays(name, data).energy(result.labelling), result.energy):
        raise SystemExit("the model's own script gives the labelling another energy")
    return {"built": built, "status": result.status, "trace": result.trace}


def _row(name: str, run: dict[str, Any], megabytes: float) -> dict[str, str]:
    seconds, bound, energy = run["trace"][-1]
    outcome = f"certified in {seconds:.1f} s" if run["status"] == "optimal" else f"gap {energy - bound:,.1f}"
    row = {"Model": name, "Energy": f"{energy:,.1f}", "Bound": f"{bound:,.1f}", "Outcome": outcome}
    return row | {"Building": f"{run['built']:.2f} s", "Peak memory": f"{megabytes:,.0f} MB"}


def _against_peers(name: str, trace: np.ndarray, logs: dict[str, np.ndarray]) -> dict[str, str]:
    row = {"Model": name}
    for goal, ours, column, sign in (("bound", -trace[:, 1], 2, -1), ("energy", trace[:, 2], 1, 1)):
        best, seconds, peer = min(
            (sign * line[column], line[0], peer) for peer, log in logs.items() for line in log.tolist()
        )
        reached = trace[ours <= best, 0].min(initial=np.inf)
        row[f"The peers' {goal}"] = f"{sign * best:,.1f} in {seconds:.1f} s ({peer})"
        row[f"Our time to that {goal}"] = f"{reached:.1f} s, {seconds / reached:.1f}×" if reached < np.inf else "never"
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", default=[*FIELD_GRIDS, *FIELD_GRAPHS], metavar="MODEL")
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="(default: 60)")
    parser.add_argument("--logs", type=Path, metavar="FOLDER")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    arguments, rows, races = parser.parse_args(), [], []
    warm_up()
    if arguments.child:
        print(json.dumps(_solve(arguments.models[0], arguments.data, arguments.time_limit)))
        return
    for name in arguments.models:
        flags = "--child", "--time-limit", arguments.time_limit, "--data", arguments.data
        with one_thread():
            child = measure([sys.executable, "-m", __spec__.name, name, *flags])
        rows.append(_row(name, run := json.loads(child.output), child.megabytes))
        print(*rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
        paths = arguments.logs.glob(f"{name}.*.log") if arguments.logs else ()
        if logs := {path.suffixes[0][1:]: np.loadtxt(path, ndmin=2) for path in paths}:
            races.append(_against_peers(name, np.array(run["trace"]), logs))
    print_table(f"Within {arguments.time_limit:g} s", rows)
    if races:
        print_table("Against the peers", races)


if __name__ == "__main__":
    main()

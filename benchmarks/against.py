"""This checkout against another, in alternating runs: python -m benchmarks.against FOLDER [MODEL|FILE ...]

Both solve each model with the default options on one thread. The time is the least of several runs, to the certificate
or, where either has none within the limit, to the smallest gap that both reach.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import DATA, print_table
from benchmarks.models import builders

# Answers each line, a model's name, with the status and the trace of a run. Its own folder comes first on its path.
_SOLVING = """
import functools, json, math, pathlib, sys
from benchmarks.models import model_named
from lpdg_viz import solve
model = functools.lru_cache(1)(lambda name: model_named(name, pathlib.Path(sys.argv[1])))
for line in sys.stdin:
    try:
        mrf = model(line.strip())
    except (TypeError, ValueError):
        print(json.dumps(["cannot build it", [[math.inf, 0, 0]]]), flush=True)
        continue
    result = solve(mrf, time_limit=float(sys.argv[2]))
    print(json.dumps([result.status, result.trace]), flush=True)
"""
_ROOT = Path(__file__).parents[1]
_SECONDS, _MOST_RUNS = 2, 5  # runs are repeated until they have taken this long together
Run = tuple[str, list[list[float]]]


def _solve(process: subprocess.Popen[str], name: str) -> Run:
    assert process.stdin and process.stdout
    print(name, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def _row(name: str, processes: list[subprocess.Popen[str]]) -> dict[str, str]:
    pairs: list[list[Run]] = []
    while len(pairs) < _MOST_RUNS and sum(trace[-1][0] for pair in pairs for _, trace in pair) < _SECONDS:
        pairs.append([_solve(process, name) for process in processes])
    is_certified = all(status == "optimal" for pair in pairs for status, _ in pair)
    goal = max(trace[-1][2] - trace[-1][1] for pair in pairs for _, trace in pair)

    def seconds(trace: list[list[float]]) -> float:
        return trace[-1][0] if is_certified else next((at for at, low, high in trace if high - low <= goal), math.inf)

    ours, theirs = (min(seconds(trace) for _, trace in runs) for runs in zip(*pairs, strict=True))
    row = {"Model": Path(name).stem, "Status here, there": ", ".join(status for status, _ in pairs[0])}
    row |= {"Here": f"{ours:.2f} s", "There": f"{theirs:.2f} s", "Ratio": f"{ours / theirs:.2f}"}
    print(*row.values(), sep=" | ", file=sys.stderr, flush=True)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, metavar="FOLDER")
    parser.add_argument("models", nargs="*", default=list(builders(DATA)), metavar="MODEL")
    parser.add_argument("--time-limit", type=float, default=15, metavar="SECONDS", help="(default: 15)")
    arguments = parser.parse_args()
    command = [sys.executable, "-c", _SOLVING, str(DATA), str(arguments.time_limit)]
    settings = os.environ | {"LPDG_THREADS": "1", "PYTHONPATH": str(_ROOT)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": settings}
    with (
        subprocess.Popen(command, cwd=_ROOT, **pipes) as here,
        subprocess.Popen(command, cwd=arguments.other, **pipes) as there,
    ):
        print_table(f"Against {arguments.other.name}", [_row(name, [here, there]) for name in arguments.models])


if __name__ == "__main__":
    main()

"""What the benchmarks share: running a command under a clock and a memory gauge, and printing tables."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

DATA = Path(__file__).parents[2] / "shared" / "data"


class Measured(NamedTuple):
    output: str
    seconds: float
    megabytes: float  # peak resident memory


def measure(command: Sequence[object], cwd: Path | None = None, may_fail: bool = False) -> Measured:
    """Run a command to its end."""
    start = time.perf_counter()
    words = [str(word) for word in command]
    process = subprocess.Popen(words, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    assert process.stdout is not None
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status and not may_fail:
        raise SystemExit(f"failed: {' '.join(words)}")
    return Measured(
        output, time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def lpdg(*words: object, checkout: Path | None = None) -> dict[str, Any]:
    """The JSON result of a solving command, with its peak memory as `megabytes`. Another checkout may refuse it."""
    run = measure([sys.executable, "-m", "lpdg_viz", *words, "--json"], checkout, may_fail=checkout is not None)
    return json.loads(run.output or "{}") | {"megabytes": run.megabytes}


def one_thread() -> AbstractContextManager[object]:
    """Keep this process and its children to one thread."""
    return mock.patch.dict(os.environ, LPDG_THREADS="1")


def print_table(title: str, rows: Sequence[dict[str, str]]) -> None:
    """A Markdown table, ready for docs/performance.md."""
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)

"""Sharing one long sweep among threads, with results that do not depend on how many there are.

These are Python threads that call single-threaded kernels, so any number of solvers may use them at once.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver import tuning

_MOST = 4  # a sweep is bound by memory, which a few cores saturate
_BANDS_PER_THREAD = 6

_POOL = ThreadPoolExecutor(_MOST - 1, thread_name_prefix="lpdg-sweep")


def thread_count() -> int:
    """Return how many threads to use: LPDG_THREADS if set, else this process's cores, and at most four."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("LPDG_THREADS", "")
    return max(1, min(int(asked) if asked.isdecimal() else cores, _MOST))


def run_together(jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """Run independent jobs in parallel. This thread runs the first, and any that a busy pool has not started."""
    if len(jobs) == 1:
        return [jobs[0]()]
    futures = [_POOL.submit(job) for job in jobs[1:]]
    first = jobs[0]()
    return [
        first,
        *(job() if future.cancel() else future.result() for job, future in zip(jobs[1:], futures, strict=True)),
    ]


def run_all(entries: int, *jobs: Callable[[], Any]) -> list[Any]:
    """Return the results of independent jobs, run in parallel if a relaxation of this many `entries` is large."""
    return run_together(jobs) if entries >= tuning.LARGE_MODEL and thread_count() > 1 else [job() for job in jobs]


def wavefronts(shape: tuple[int, int], threads: int) -> Iterator[list[Ints]]:
    """Cut a 4-connected grid into tiles, and yield the tiles of each anti-diagonal as arrays of nodes.

    A pixel depends only on those above and to its left. The tiles of one diagonal are therefore
    independent, and taking the diagonals in turn gives exactly the row-major sweep.
    """
    bands = np.array_split(np.arange(shape[0] * shape[1]).reshape(shape), _BANDS_PER_THREAD * threads)
    tiles = [np.array_split(band, threads, axis=1) for band in bands]
    for diagonal in range(len(bands) + threads - 1):
        yield [
            tiles[diagonal - strip][strip].flatten() for strip in range(threads) if 0 <= diagonal - strip < len(bands)
        ]

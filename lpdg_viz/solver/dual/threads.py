"""Sharing one long sweep among threads, with results that do not depend on how many there are.

These are Python threads round serial kernels, so any number of solvers may use them at once.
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
    """The cores that this process may use, or fewer if LPDG_THREADS says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("LPDG_THREADS", "")
    return max(1, min(int(asked) if asked.isdecimal() else cores, _MOST))


def run_together(jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """Run independent jobs. The caller does the first, and any that other solvers keep the pool from starting."""
    futures = [_POOL.submit(job) for job in jobs[1:]]
    first = jobs[0]()
    return [
        first,
        *(job() if future.cancel() else future.result() for job, future in zip(jobs[1:], futures, strict=True)),
    ]


def run_all(entries: int, *jobs: Callable[[], Any]) -> list[Any]:
    """The results of independent jobs on a solver, which run together if it is large enough for that to pay."""
    return run_together(jobs) if entries >= tuning.LARGE_MODEL and thread_count() > 1 else [job() for job in jobs]


def wavefronts(shape: tuple[int, int], threads: int) -> Iterator[list[Ints]]:
    """Tiles of a 4-connected grid, by anti-diagonal.

    A pixel depends only on those above and to its left. The tiles of one diagonal are therefore
    independent, and taking the diagonals in turn gives exactly the row-major sweep.
    """
    bands = np.array_split(np.arange(shape[0] * shape[1]).reshape(shape), _BANDS_PER_THREAD * threads)
    tiles = [np.array_split(band, threads, axis=1) for band in bands]
    for diagonal in range(len(bands) + threads - 1):
        yield [
            tiles[diagonal - strip][strip].flatten() for strip in range(threads) if 0 <= diagonal - strip < len(bands)
        ]

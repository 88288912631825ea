"""Compiling kernels into numba's cache in child processes. A thread would use one core and hold Python's lock."""

import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress

import numba

from lpdg_viz.solver.compiling import child

Job = tuple[str, ...]  # the names of kernels that share helpers, which a process compiles only once


class Compilers:
    """A pool of `size` child processes that compile jobs in order.

    `jobs` maps each job to its niceness (how low its priority is), which can only rise from one job to the next.
    """

    def __init__(self, jobs: Mapping[Job, int], size: int) -> None:
        self._finished = {job: threading.Event() for job in jobs}
        self._waiting = deque(jobs.items())
        self._threads = [
            threading.Thread(target=self._feed_child, name="lpdg-compilers", daemon=True) for _ in range(size)
        ]
        for thread in self._threads:
            thread.start()

    def wait_for(self, job: Job) -> None:
        """Return once the job's kernels are in the cache, or no child is going to put them there."""
        while not self._finished[job].wait(0.1) and any(thread.is_alive() for thread in self._threads):
            pass

    def _feed_child(self) -> None:
        """Give one child job after job, until none is left or the child fails."""
        with suppress(OSError, IndexError), _start_child() as process:
            assert process.stdin and process.stdout
            try:
                has_answered = True
                while has_answered:
                    job, niceness = self._waiting.popleft()
                    try:
                        process.stdin.write(f"{niceness} {' '.join(job)}\n".encode())
                        has_answered = bool(process.stdout.readline())
                    finally:
                        self._finished[job].set()
            finally:
                process.kill()


def _start_child() -> subprocess.Popen[bytes]:
    if not sys.executable or getattr(sys, "frozen", False):
        raise OSError("there is no interpreter to start")
    settings = {
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
        "NUMBA_CACHE_DIR": numba.config.CACHE_DIR,
        "OPENBLAS_NUM_THREADS": "1",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", child.__name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | settings,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

"""A child process that compiles kernels into numba's cache.

It reads one job per line from standard input, and prints an empty line when that job's kernels are in the cache.
"""

import gc
import os
import queue
import signal
import sys
import threading

_BELOW_NORMAL = 0x4000  # a priority class of Windows


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.disable()  # the compiler makes millions of objects, and keeps most
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines,), daemon=True).start()
    answers, sys.stdout, names = sys.stdout, sys.stderr, _next_job(lines)
    from lpdg_viz.solver.compiling.jit import kernel_named
    from lpdg_viz.solver.compiling.shortcuts import take_shortcuts

    take_shortcuts()
    while True:
        for name in names:
            kernel_named(name).compile()
        print(file=answers, flush=True)
        names = _next_job(lines)


def _listen(lines: queue.SimpleQueue[bytes]) -> None:
    """Queue the lines of standard input, and exit when the pipe closes, as it does however the parent ends."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        for line in pipe:
            lines.put(line)
    os._exit(0)


def _next_job(lines: queue.SimpleQueue[bytes]) -> list[str]:
    """Wait for a line, set the niceness that it starts with, and return the kernel names that follow."""
    niceness, *names = lines.get().decode().split()
    if sys.platform != "win32":
        os.nice(max(int(niceness) - os.nice(0), 0))
    elif int(niceness):
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL)  # -1 is this process
    return names


if __name__ == "__main__":
    main()

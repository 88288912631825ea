"""A process that compiles kernels into numba's cache. It answers each line of names once they are there."""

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
    """The pipe closes with the parent, however that ends."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        for line in pipe:
            lines.put(line)
    os._exit(0)


def _next_job(lines: queue.SimpleQueue[bytes]) -> list[str]:
    """A line has the niceness at which to work, then the kernels' names."""
    niceness, *names = lines.get().decode().split()
    if sys.platform != "win32":
        os.nice(max(int(niceness) - os.nice(0), 0))
    elif int(niceness):
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL)  # -1 is this process
    return names


if __name__ == "__main__":
    main()

"""A process that compiles kernels into numba's cache. It answers each line of names once they are there."""

import gc
import os
import queue
import signal
import sys
import threading

YIELD = "yield"  # among the names: give way to other processes from here on
_BELOW_NORMAL = 0x4000  # a priority class of Windows


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.disable()  # the compiler makes millions of objects, and keeps most
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines,), daemon=True).start()
    answers, sys.stdout = sys.stdout, sys.stderr
    from lpdg_viz.solver.compiling.jit import kernel_named
    from lpdg_viz.solver.compiling.shortcuts import take_shortcuts

    take_shortcuts()
    while True:
        for name in lines.get().decode().split():
            if name == YIELD:
                _give_way()
            else:
                kernel_named(name).compile()
        print(file=answers, flush=True)


def _listen(lines: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes with the parent, however that ends."""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as pipe:
        for line in pipe:
            lines.put(line)
    os._exit(0)


def _give_way() -> None:
    if sys.platform == "win32":
        import ctypes

        ctypes.windll.kernel32.SetPriorityClass(ctypes.c_void_p(-1), _BELOW_NORMAL)  # -1 is this process
    else:
        os.nice(max(15 - os.nice(0), 0))


if __name__ == "__main__":
    main()

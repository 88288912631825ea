"""A script that runs toulbar2. It imports nothing of this package, so it starts at once.

toulbar2 keeps the interpreter's lock while it searches, so no thread beside it could notice that the caller has gone.
So there are two processes. The guard reads the model from standard input and starts the searcher. It kills the
searcher as soon as that input ends or brings one more byte.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading

FINISHED = b"finished"


def guard(arguments: list[str]) -> None:
    size = int(sys.stdin.buffer.readline())
    if len(model := sys.stdin.buffer.read(size)) < size:
        return
    searcher = subprocess.Popen([sys.executable, "-P", __file__, "search", *arguments], stdin=subprocess.PIPE)

    def end_with_the_caller() -> None:
        sys.stdin.buffer.read(1)
        searcher.kill()

    threading.Thread(target=end_with_the_caller, daemon=True).start()
    with contextlib.suppress(OSError), searcher.stdin or contextlib.nullcontext() as pipe:
        pipe.write(model)  # type: ignore[union-attr]
    del model
    os._exit(searcher.wait() != 0)  # a normal exit would wait for the lock on standard input


def search(folder: str, memory: str) -> None:
    """Run toulbar2. It prints each better labelling on a line that begins with a space; we add the least cost last."""
    sys.path.append(folder)
    import pytoulbar2

    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows has no such limit, and macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
    counts, top, tables = pickle.load(sys.stdin.buffer)
    network = pytoulbar2.CFN(top)
    try:
        for node, count in enumerate(counts):
            network.AddVariable(f"x{node}", range(count))
        tables.reverse()
        while tables:
            scope, costs = tables.pop()
            network.AddFunction(scope, memoryview(costs).cast("d").tolist())
        best = network.Solve(showSolutions=1)
    except network.Contradiction:
        best = None
    if not network.Option.limited:
        print(f"\n{FINISHED.decode()} {int(best[1]) if best else top}", flush=True)
    os._exit(0)  # freeing a large network takes seconds


if __name__ == "__main__":
    search(*sys.argv[2:]) if sys.argv[1] == "search" else guard(sys.argv[2:])

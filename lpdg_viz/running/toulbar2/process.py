"""Running toulbar2 in its own process, since it has global state, cannot be interrupted, prints, and may crash."""

import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.running.toulbar2 import child
from lpdg_viz.running.toulbar2.rounding import Rounding
from lpdg_viz.slices import allow_stop


def check_installed() -> Path:
    """Return the folder that holds pytoulbar2, or raise `InputError` if it is not installed."""
    if not ((spec := find_spec("pytoulbar2")) and spec.origin):
        raise InputError('a proof by toulbar2 needs the exact extra: run pip install ".[exact]" in the clone')
    return Path(spec.origin).parents[1]


@contextmanager
def searching(rounding: Rounding) -> Iterator[Iterator[Ints | int]]:
    """Start toulbar2, and give an iterator of ever better labellings and then, if it finishes, the least cost.

    Its processes end with the `with` block.
    """
    model = pickle.dumps((rounding.mrf.label_counts.tolist(), rounding.top, list(rounding.tables())))
    guard = subprocess.Popen(
        [sys.executable, "-P", child.__file__, "guard", str(check_installed()), str(limits.MAX_MEMORY)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # Out of the reach of Ctrl-C, which is the caller's to handle.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    assert guard.stdin and guard.stdout
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    try:
        threading.Thread(target=_read, args=(guard.stdout, lines), daemon=True).start()
        guard.stdin.writelines([b"%d\n" % len(model), model])
        guard.stdin.flush()
        del model
        yield _parsed_output(lines)
    finally:
        with suppress(OSError), guard.stdin:
            guard.stdin.write(b"\n")  # closing would not do, if a fork of this process holds the pipe too
        guard.wait()


def _read(stream: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            if line.startswith((b" ", child.FINISHED)) and line.endswith(b"\n"):
                lines.put(line)
    lines.put(b"")


def _parsed_output(lines: queue.SimpleQueue[bytes]) -> Iterator[Ints | int]:
    while True:
        allow_stop()
        try:
            batch = [lines.get(timeout=0.02)]
        except queue.Empty:
            continue
        batch += [lines.get() for _ in range(lines.qsize())]
        # On a large model, labellings may come faster than they can be scored.
        for line in [line for line in batch if line.startswith(b" ")][-1:]:
            yield np.array(line.split(), np.int64)
        yield from (int(line.split()[1]) for line in batch if line.startswith(child.FINISHED))
        if not batch[-1]:
            return

"""Handing freed memory back to the system, which glibc does only when it is asked."""

import ctypes
import mmap
import sys
from contextlib import suppress

import numpy as np

_M_ARENA_MAX = -8


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def share_one_heap() -> None:
    """Call before threads start. By default they get up to eight heaps a core, each with a top that no trim frees."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def mapped_zeros(count: int, kind: type) -> np.ndarray:
    """Zeros outside the heaps, so that their memory is handed back with them."""
    if sys.platform != "linux":
        return np.zeros(count, kind)
    memory = mmap.mmap(-1, max(count * np.dtype(kind).itemsize, 1), mmap.MAP_PRIVATE)
    with suppress(OSError):  # a kernel without huge pages
        memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, kind, count)


def trim_heaps() -> None:
    _call_glibc("malloc_trim", 0)

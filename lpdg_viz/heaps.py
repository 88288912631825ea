"""Return freed memory to the operating system. On Linux, glibc's allocator keeps it unless it is asked."""

import ctypes
import mmap
import sys
from contextlib import suppress

import numpy as np

_M_ARENA_MAX = -8  # the option of mallopt that limits the number of heaps


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def share_one_heap() -> None:
    """Make all threads allocate from one heap. Call this before any thread starts.

    By default glibc makes up to eight heaps for each core, and `trim_heaps` cannot release the free end of the extra
    ones.
    """
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def mapped_zeros(count: int, kind: type) -> np.ndarray:
    """Allocate zeros directly from the operating system, which gets the memory back as soon as they are freed."""
    if sys.platform != "linux":
        return np.zeros(count, kind)
    memory = mmap.mmap(-1, max(count * np.dtype(kind).itemsize, 1), mmap.MAP_PRIVATE)
    with suppress(OSError):  # a kernel without huge pages
        memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, kind, count)


def trim_heaps() -> None:
    """Give the heaps' free memory back to the operating system."""
    _call_glibc("malloc_trim", 0)

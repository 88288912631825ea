"""Handing freed memory back to the system, which glibc does only when it is asked."""

import ctypes
import sys

import numpy as np

_M_ARENA_MAX = -8
_NEVER_IN_A_HEAP = 2**26  # bytes


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def share_one_heap() -> None:
    """Call before threads start. By default they get up to eight heaps a core, each with a top that no trim frees."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def apart(count: int, kind: type) -> np.ndarray:
    """Zeros outside the heaps, so that their memory is handed back with them. Spare ones cost nothing."""
    return np.zeros(max(count, _NEVER_IN_A_HEAP // np.dtype(kind).itemsize), kind)[:count]


def trim_heaps() -> None:
    _call_glibc("malloc_trim", 0)

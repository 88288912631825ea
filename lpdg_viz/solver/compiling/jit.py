"""How kernels are compiled and cached.

No kernel uses fastmath or numba's thread pool: results are reproducible to the bit, and any
number of Python threads may run kernels at once under any threading layer.
"""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np

Compiled = Callable[..., Any]
Record = Any  # one entry of a record array
Row = Any  # a pointer to consecutive values

_COMMON = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_uncached: list[Compiled] = []


def kernel(function: Compiled) -> Compiled:
    """An entry point that Python calls. It allocates nothing, so it needs no reference counts."""
    return _cached(numba.njit(_nrt=False, **_COMMON)(_stamped(function)))


def helper(function: Compiled) -> Compiled:
    """A function that only kernels call. Calling it from Python would crash."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, **_COMMON)(function)


def inlined(function: Compiled) -> Compiled:
    """A helper in a hot loop, where passing the graph would cost more than the work."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_COMMON)(function)


class _PlainRecord(np.void):  # type: ignore[misc]
    """Fields as attributes, as in a kernel. NumPy's own `record` would hide the field called `size`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name].item() if name in super().__getattribute__("dtype").names else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def record_type(fields: list[tuple[str, str]]) -> np.dtype:
    """The dtype of a record array that kernels read."""
    return np.dtype((_PlainRecord, fields)) if numba.config.DISABLE_JIT else np.dtype(fields)


def can_cache() -> bool:
    """Whether compiled kernels are kept for the next start."""
    return not _uncached


def _cached(dispatcher: Any) -> Compiled:
    try:
        if not numba.config.DISABLE_JIT:
            dispatcher.enable_caching()
    except RuntimeError:  # numba can write neither beside the source nor in the user's cache folder
        _uncached.append(dispatcher)
    return dispatcher


def _stamped(function: Compiled) -> Compiled:
    # numba's cache notices a change only in a kernel's own file, not in the helpers it imports.
    function.__qualname__ += f"_{_stamp(function.__module__):08x}"
    return function


@cache
def _stamp(module_name: str) -> int:
    """A checksum of a kernel module and of the kernel modules that it imports from."""
    module = sys.modules[module_name]
    imported = {
        value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
        for value in vars(module).values()
    }
    stamps = [_stamp(name) for name in sorted(imported - {module_name}) if name.startswith("lpdg_viz.solver.")]
    return zlib.crc32(Path(str(module.__file__)).read_bytes() + repr(stamps).encode())

"""How kernels are compiled and cached.

No kernel uses fastmath or numba's thread pool: results are reproducible to the bit, and any
number of Python threads may run kernels at once under any threading layer.
"""

import pkgutil
import sys
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import event

from lpdg_viz.solver.compiling.plain import PlainRecord, call_plainly
from lpdg_viz.solver.compiling.signatures import signature_of

Compiled = Callable[..., Any]
Record = Any  # one entry of a record array
Row = Any  # a pointer to consecutive values
as_int: Any = np.int64  # in a kernel, `int` would leave a narrower integer as it is

_COMMON = {"nogil": True, "no_rewrites": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_uncached: list[Compiled] = []
_skips_compiling = ContextVar("is_impatient", default=False)


class Kernel:
    """A function that numba compiles, or loads from its cache, at the first call unless that was done earlier."""

    def __init__(self, function: Compiled) -> None:
        self.function, self.__module__ = function, function.__module__
        self.dispatcher = _dispatcher_of(function)
        try:
            self.dispatcher.enable_caching()
        except RuntimeError:  # numba can write neither beside the source nor in the user's cache folder
            _uncached.append(self)

    def __call__(self, *arguments: Any) -> Any:
        if not self.dispatcher.overloads:
            if _skips_compiling.get():
                return call_plainly(self.function, arguments)
            self.compile()
        return self.dispatcher(*arguments)

    @property
    def is_new(self) -> bool:
        """Whether the cache has never held this kernel. This is much quicker to find out than by calling `load`."""
        folder = self.dispatcher.stats.cache_path
        return not (folder and any(Path(folder).glob(f"*.{self.function.__qualname__}-*.nbc")))

    def compile(self) -> None:
        """Load the kernel from the cache, or else compile it. A full or damaged cache only costs time."""
        signature = signature_of(self.function)
        for _ in range(2):
            try:
                self.dispatcher.compile(signature)
                return
            except (_NotCached, numba.NumbaError):
                raise
            except Exception:  # whatever reading or writing a file, or unpickling a damaged one, can raise
                if self.dispatcher.overloads:
                    break
                with suppress(OSError):
                    self.dispatcher.recompile()  # which empties this kernel's index in the cache
        _uncached.append(self)
        if not self.dispatcher.overloads:
            self.dispatcher = _dispatcher_of(self.function)
            self.dispatcher.compile(signature)

    def load(self) -> bool:
        """Load the kernel if that needs no compiling, and return whether it is ready."""
        with suppress(_NotCached), event.install_listener("numba:compile", _CompileBlocker()):
            self.compile()
        return bool(self.dispatcher.overloads)


def _dispatcher_of(function: Compiled) -> Any:
    return numba.njit(_nrt=False, **_COMMON)(function)


class _NotCached(Exception):
    pass


class _CompileBlocker(event.Listener):
    """Raises `_NotCached` when numba is about to compile one of this package's functions on this thread."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, compiling: event.Event) -> None:
        is_ours = compiling.data["dispatcher"].py_func.__module__.startswith("lpdg_viz.")
        if is_ours and threading.current_thread() is self._thread:
            raise _NotCached

    def on_end(self, compiling: event.Event) -> None:
        pass


def kernel(function: Compiled) -> Compiled:
    """Mark a compiled function that Python calls. It must allocate nothing, since it has no reference counts."""
    return function if numba.config.DISABLE_JIT else Kernel(_with_checksum(function))


def kernel_named(name: str) -> Kernel:
    """Return the kernel with this dotted name, such as "lpdg_viz.solver.dual.kernels.sweeps.mplp_pass"."""
    return pkgutil.resolve_name(":".join(name.rsplit(".", 1)))


@contextmanager
def without_compiling() -> Iterator[None]:
    """Within this block, this thread runs kernels that are not ready as plain Python, hundreds of times more slowly."""
    token = _skips_compiling.set(True)
    try:
        yield
    finally:
        _skips_compiling.reset(token)


def helper(function: Compiled) -> Compiled:
    """Mark a compiled function that only kernels call. Calling it from Python would crash."""
    # Unless it is set, `forceinline` is inherited from the caller, which doubles the time to compile.
    return numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=False, **_COMMON)(function)


def inlined(function: Compiled) -> Compiled:
    """Mark a helper to be inlined, for hot loops in which passing the graph would cost more than the work."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=True, **_COMMON)(function)


def record_type(places: Sequence[tuple[str, ...]]) -> np.dtype:
    """Return the dtype of a record array for kernels. Each place is a format, then the fields that share its bytes."""
    offsets = np.cumsum([0, *(np.dtype(form).itemsize for form, *_ in places)]).tolist()
    fields: Any = {
        name: (form, offset) for (form, *names), offset in zip(places, offsets, strict=False) for name in names
    }
    return np.dtype((PlainRecord, fields)) if numba.config.DISABLE_JIT else np.dtype(fields)


def is_plain() -> bool:
    """Whether NUMBA_DISABLE_JIT is set, so that all kernels run as plain Python."""
    return bool(numba.config.DISABLE_JIT)


def can_cache() -> bool:
    """Whether compiled kernels are kept for the next start."""
    return not _uncached


def _with_checksum(function: Compiled) -> Compiled:
    # numba's cache notices a change only in a kernel's own file, not in the helpers it imports.
    function.__qualname__ += f"_{_checksum(function.__module__):08x}"
    return function


@cache
def _checksum(module_name: str) -> int:
    """A checksum of a kernel module and of the kernel modules that it imports from."""
    module = sys.modules[module_name]
    imported = {
        value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
        for value in vars(module).values()
    }
    stamps = [_checksum(name) for name in sorted(imported - {module_name}) if name.startswith("lpdg_viz.solver.")]
    return zlib.crc32(Path(str(module.__file__)).read_bytes() + repr(stamps).encode())

"""Running kernels as plain Python, so that a tiny model need not wait for the compiler."""

import dis
from functools import cache
from types import CellType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

STAND_INS: dict[Any, Any] = {}  # the Python function that replaces each numba intrinsic


class PlainRecord(np.void):  # type: ignore[misc]
    """A record whose fields are attributes, as in a kernel. NumPy's own `record` would hide the field `size`."""

    def __getattribute__(self, name: str) -> Any:
        return self[name].item() if name in super().__getattribute__("dtype").names else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def call_plainly(function: Any, arguments: tuple[Any, ...]) -> Any:
    """Call a kernel's Python function, without compiling it or anything that it calls."""
    return _plain_copy(function)(*map(_with_plain_records, arguments))


def _with_plain_records(value: Any) -> Any:
    if isinstance(value, tuple):
        return type(value)(*map(_with_plain_records, value))
    return value.view((PlainRecord, value.dtype)) if isinstance(value, np.ndarray) and value.dtype.names else value


@cache
def _plain_copy(function: Any) -> Any:
    """Return a copy of a function whose globals and closure refer to plain Python in place of compiled code."""
    known = function.__globals__
    used = {step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"}
    names = {name: _plain(known[name]) for name in used if name in known}
    cells = tuple(CellType(_plain(cell.cell_contents)) for cell in function.__closure__ or ())
    return FunctionType(function.__code__, names, argdefs=function.__defaults__, closure=cells)


def _plain(value: Any) -> Any:
    if isinstance(value, ModuleType) and value.__name__.startswith("lpdg_viz."):
        return SimpleNamespace(**{name: _plain(each) for name, each in vars(value).items() if callable(each)})
    if hasattr(value, "py_func"):
        return _plain_copy(value.py_func)
    return STAND_INS.get(value, value) if callable(value) else value

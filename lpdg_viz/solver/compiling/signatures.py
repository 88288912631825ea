"""Turning a kernel's type annotations into its numba signature, so that it can be compiled before any call.

`Floats`, `Ints` and `Bools` are contiguous, writable vectors of float64, int64 and bool. Any other kind of array is
annotated with an `Array`.
"""

from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types

from lpdg_viz.arrays import Bools, Floats, Ints


class Array(NamedTuple):
    """An annotation that gives the exact type of a kernel's array argument."""

    dtype: Any
    dimensions: int = 1
    is_read_only: bool = False


Ints16 = Annotated[Ints, Array(np.int16)]
Ints32 = Annotated[Ints, Array(np.int32)]
Floats32 = Annotated[np.ndarray, Array(np.float32)]
FixedFloats = Annotated[Floats, Array(np.float64, is_read_only=True)]
FloatTable = Annotated[Floats, Array(np.float64, 2)]
IntTable = Annotated[Ints, Array(np.int64, 2)]
IntTable32 = Annotated[Ints, Array(np.int32, 2)]
BoolTable = Annotated[Bools, Array(np.bool_, 2)]

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_VECTORS = {Floats: Array(np.float64), Ints: Array(np.int64), Bools: Array(np.bool_)}


def signature_of(annotated: Any) -> tuple[Any, ...]:
    """numba's type of each parameter of a function, or of each field of a named tuple."""
    hints = get_type_hints(annotated, include_extras=True)
    return tuple(_type_of(hint) for name, hint in hints.items() if name != "return")


def _type_of(hint: Any) -> Any:
    if hint in _SCALARS:
        return _SCALARS[hint]
    if array := get_args(hint)[1] if get_origin(hint) is Annotated else _VECTORS.get(hint):
        return types.Array(numba.from_dtype(np.dtype(array.dtype)), array.dimensions, "C", array.is_read_only)
    return types.BaseTuple.from_types(signature_of(hint), hint)

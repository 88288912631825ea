"""Vectorised loops over rows of int16. Rows are padded to whole vectors, since few processors can mask int16."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from lpdg_viz.solver.compiling.jit import Compiled
from lpdg_viz.solver.compiling.simd import PlainLanes, intrinsic_or_plain, vector_starts

WIDTH = 16
_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)


class Shorts:
    """Sixteen consecutive int16 entries of a row, with the arithmetic that formulas need. Sums wrap on overflow."""

    def __init__(self, builder: Any, value: Any) -> None:
        self._builder, self.value = builder, value

    def __add__(self, other: Shorts) -> Shorts:
        return Shorts(self._builder, self._builder.add(self.value, other.value))

    def __sub__(self, other: Shorts) -> Shorts:
        return Shorts(self._builder, self._builder.sub(self.value, other.value))

    def __rshift__(self, bits: int) -> Shorts:
        return Shorts(self._builder, self._builder.ashr(self.value, ir.Constant(_VECTOR, [bits] * WIDTH)))

    def min(self, other: Shorts) -> Shorts:
        is_less = self._builder.icmp_signed("<", self.value, other.value)
        return Shorts(self._builder, self._builder.select(is_less, self.value, other.value))


def shortwise(formula: Callable[..., tuple[Shorts, ...]]) -> Compiled:
    """Compile a formula into `operation(*rows, length)`, which stores its results in its first rows.

    The length must be a multiple of `WIDTH`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        *rows, length = cgutils.unpack_tuple(builder, arguments[0])
        with vector_starts(builder, length, WIDTH) as start:
            places = [builder.bitcast(builder.gep(row, [start]), _VECTOR.as_pointer()) for row in rows]
            results = formula(*(Shorts(builder, builder.load(place, align=2)) for place in places))
            for result, place in zip(results, places, strict=False):
                builder.store(result.value, place, align=2)
        return context.get_dummy_value()

    def declare(_context: Any, *arguments: Any) -> Any:
        return types.none(types.StarArgTuple.from_types(arguments)), generate

    def apply_plainly(*arguments: Any) -> None:
        *rows, length = arguments
        places = np.arange(length)
        for result, row in zip(formula(*(row[places].view(PlainLanes) for row in rows)), rows, strict=False):
            row[places] = result

    declare.__name__, declare.__module__ = formula.__name__, formula.__module__
    return intrinsic_or_plain(declare, apply_plainly)

"""Loops over rows of costs, emitted as explicit vector code.

LLVM does not vectorise numba's `min`, and its loops for an unknown length are built for far
longer rows than a node's labels. `rowwise` emits eight lanes at a time and then the rest, so
one compiled kernel serves every label count. LLVM splits the vectors on narrower machines.
In plain Python a pointer is a NumPy view instead, and no row can pass the end of its array.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from lpdg_viz.solver.compiling.jit import Compiled
from lpdg_viz.solver.compiling.plain import STAND_INS

WIDTH = 8
_INDEX, _LANE = ir.IntType(64), ir.IntType(32)
_ROW = types.CPointer(types.float64)
_VECTOR, _SUFFIX = ir.VectorType(ir.DoubleType(), WIDTH), f"v{WIDTH}f64"


class Lanes:
    """Eight consecutive entries of a row, with the arithmetic that formulas need."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    def __add__(self, other: Lanes) -> Lanes:
        return Lanes(self.builder, self.builder.fadd(self.value, other.value))

    def __sub__(self, other: Lanes) -> Lanes:
        return Lanes(self.builder, self.builder.fsub(self.value, other.value))

    def __mul__(self, other: Lanes) -> Lanes:
        return Lanes(self.builder, self.builder.fmul(self.value, other.value))

    def min(self, other: Lanes) -> Lanes:
        """The smaller entry of each lane."""
        # With no NaN to handle, this is one instruction. Infinities stay legal.
        operands = [self.value, other.value]
        return Lanes(self.builder, _call(self.builder, f"minnum.{_SUFFIX}", _VECTOR, operands, ("nnan", "nsz")))

    def pick(self, other: Lanes, places: Iterable[int]) -> Lanes:
        """The entries at these places, where those of `other` follow this one's."""
        return Lanes(self.builder, self.builder.shuffle_vector(self.value, other.value, _lane_numbers(list(places))))

    def first(self, count: Any, spare: float) -> Lanes:
        """The first `count` entries, with `spare` in the other lanes."""
        spares = ir.Constant(_VECTOR, [spare] * WIDTH)
        return Lanes(self.builder, self.builder.select(_first_lanes(self.builder, count), self.value, spares))


class Scalar(Lanes):
    """One number, repeated in every lane."""


_TYPES = {Lanes: _ROW, Scalar: types.float64}
STACK_ROW = 272  # entries


def _row(_context: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        return builder.gep(data, [arguments[1]])

    return types.CPointer(array.dtype)(array, types.int64), generate


def _after(_context: Any, pointer: Any, count: Any) -> Any:
    return pointer(pointer, types.int64), lambda _c, builder, _s, arguments: builder.gep(arguments[0], arguments[1:])


def _stack_row(_context: Any) -> Any:
    return _ROW(), lambda _c, builder, _s, _a: cgutils.alloca_once(builder, ir.DoubleType(), STACK_ROW)


def _prefetch(_context: Any, pointer: Any, count: Any, direction: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        with vector_starts(builder, arguments[1]) as start:
            place = builder.gep(arguments[0], [builder.mul(start, arguments[2])])
            address = builder.bitcast(place, ir.IntType(8).as_pointer())
            _call(builder, "prefetch.p0", ir.VoidType(), [address, _LANE(0), _LANE(3), _LANE(1)])
        return context.get_dummy_value()

    return types.none(pointer, types.int64, types.int64), generate


def intrinsic_or_plain(declaration: Compiled, plain: Compiled) -> Compiled:
    """Return a numba intrinsic, and register `plain` as its replacement when kernels run as plain Python."""
    if config.DISABLE_JIT:
        return plain
    STAND_INS[compiled := intrinsic(declaration)] = plain
    return compiled


# Start loading `count` float64 into the cache, upwards (1) or downwards (-1). The order must be that of their use.
prefetch = intrinsic_or_plain(_prefetch, lambda pointer, count, direction: None)
row = intrinsic_or_plain(_row, lambda array, start: array.ravel()[start:])  # a pointer to array[start]
after = intrinsic_or_plain(_after, lambda pointer, count: pointer[count:])  # the pointer `count` entries further on
stack_row = intrinsic_or_plain(_stack_row, partial(np.empty, STACK_ROW))  # work space until the caller returns


def rowwise(
    writes: int, sums: bool = False, in_pieces: bool = False
) -> Callable[[Callable[..., tuple[Lanes, ...]]], Compiled]:
    """Compile a formula over `Lanes` (rows) and `Scalar`s into `operation(*arguments, length)`.

    The formula's first `writes` results are stored in its first `writes` rows. The operation
    returns the smallest entry of the last result, or with `sums` their sum, which costs nothing when it is unused.

    With `in_pieces`, a row's end is stored without a mask. That is quicker on AMD's processors, but slower to compile.
    """

    def compile_formula(formula: Callable[..., tuple[Lanes, ...]]) -> Compiled:
        parameters = inspect.signature(formula).parameters.values()
        is_row = [parameter.annotation is not Scalar for parameter in parameters]
        packed = types.Tuple([*(_TYPES[parameter.annotation] for parameter in parameters), types.int64])

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = zip(cgutils.unpack_tuple(builder, arguments[0]), signature.args[0], packed, strict=True)
            *values, length = (context.cast(builder, *cast) for cast in given)
            return _emit_loop(builder, formula, writes, sums, in_pieces, values, is_row, length)

        def declare(_context: Any, *arguments: Any) -> Any:
            return types.float64(types.StarArgTuple.from_types(arguments)), generate

        declare.__name__, declare.__module__ = formula.__name__, formula.__module__
        return intrinsic_or_plain(declare, partial(_apply_plainly, formula, writes, sums, is_row))

    return compile_formula


class PlainLanes(np.ndarray):
    """What formulas get in place of `Lanes` in plain Python: an array whose `min` is elementwise."""

    def min(self, other: Any) -> Any:  # type: ignore[override]
        return np.minimum(self, other)


def _apply_plainly(formula: Any, writes: int, sums: bool, is_row: list[bool], *arguments: Any) -> float:
    *values, length = arguments
    places = np.arange(length)
    loaded = (value[places] if flag else np.full(length, value) for value, flag in zip(values, is_row, strict=True))
    results = formula(*(entries.astype(float).view(PlainLanes) for entries in loaded))
    for result, value in zip(results[:writes], values, strict=False):
        value[places] = result
    last = np.asarray(results[-1])
    return float(last.sum() if sums else last.min(initial=np.inf))


def _emit_loop(
    builder: Any,
    formula: Any,
    writes: int,
    sums: bool,
    in_pieces: bool,
    values: list[Any],
    is_row: list[bool],
    length: Any,
) -> Any:
    """Emit LLVM code that applies a formula along whole rows, and reduces its last result to one number."""
    combine, neutral = (Lanes.__add__, 0.0) if sums else (Lanes.min, float("inf"))
    builder.store(ir.Constant(_VECTOR, [neutral] * WIDTH), so_far := cgutils.alloca_once(builder, _VECTOR))

    def apply(start: Any, count: Any = None) -> None:
        places = [builder.gep(value, [start]) if flag else None for value, flag in zip(values, is_row, strict=True)]
        loaded = [
            _splat(builder, value) if place is None else _load(builder, place, count)
            for value, place in zip(values, places, strict=True)
        ]
        results = formula(*(Lanes(builder, entries) for entries in loaded))
        for result, place in zip(results[:writes], places, strict=False):
            _store(builder, result.value, place, count, in_pieces)
        last = results[-1] if count is None else results[-1].first(count, neutral)
        builder.store(combine(last, Lanes(builder, builder.load(so_far))).value, so_far)

    whole = builder.and_(length, _INDEX(-WIDTH))
    with vector_starts(builder, whole) as start:
        apply(start)
    with builder.if_then(builder.icmp_signed(">", length, whole)):
        apply(whole, builder.sub(length, whole))
    return _reduced(Lanes(builder, builder.load(so_far)), combine)


def _first_lanes(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", _lane_numbers(range(WIDTH)), _splat(builder, builder.trunc(count, _LANE)))


def _reduced(lanes: Lanes, combine: Callable[[Lanes, Lanes], Lanes]) -> Any:
    for distance in (4, 2, 1):
        lanes = combine(lanes, lanes.pick(lanes, [lane ^ distance for lane in range(WIDTH)]))
    return lanes.builder.extract_element(lanes.value, _LANE(0))


def _small_min_sum(by_rows: bool) -> Compiled:
    """Compile `operation(out, table, source, k)`, a min-plus product with a k by k table that stays in registers.

    k is at most `WIDTH`. If `by_rows`, out[a] = min over b of table[a, b] + source[b], and else of table[b, a] +
    source[b]. It returns the least entry. It overwrites all `WIDTH` entries of `out`, and reads up to `WIDTH` entries
    past the end of the table, which must be finite: whole vectors are quicker than parts of them.
    """

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        out, table, source, count = arguments
        sums, last = [], builder.sub(count, _INDEX(1))
        sources = Lanes(builder, _load(builder, source, count)).first(count, np.inf)
        for index in map(_INDEX, range(WIDTH)):
            index = builder.select(builder.icmp_signed("<", index, last), index, last)  # spare rows repeat the last
            costs = Lanes(builder, _load(builder, builder.gep(table, [builder.mul(index, count)])))
            offset = Lanes(builder, _splat(builder, builder.load(builder.gep(source, [index]))))
            sums.append(costs + (sources if by_rows else offset))
        while len(sums) > 1:
            pairs = list(zip(sums[::2], sums[1::2], strict=True))
            if by_rows:  # taking the even and the odd entries of two vectors halves each row, and keeps them in order
                pairs = [(one.pick(other, range(0, 16, 2)), one.pick(other, range(1, 16, 2))) for one, other in pairs]
            sums = [one.min(other) for one, other in pairs]
        _store(builder, sums[0].value, out)
        return _reduced(sums[0] if by_rows else sums[0].first(count, np.inf), Lanes.min)

    def plainly(out: Any, table: Any, source: Any, count: int) -> float:
        costs = table[: count * count].reshape(count, count)
        out[:count] = ((costs if by_rows else costs.T) + source[:count]).min(axis=1)
        return float(out[:count].min())

    def declare(_context: Any, out: Any, table: Any, source: Any, count: Any) -> Any:
        return types.float64(_ROW, _ROW, _ROW, types.int64), generate

    return intrinsic_or_plain(declare, plainly)


min_sum_by_rows, min_sum_by_columns = _small_min_sum(by_rows=True), _small_min_sum(by_rows=False)


@contextmanager
def vector_starts(builder: Any, length: Any, width: int = WIDTH) -> Iterator[Any]:
    """Emit a loop over every `width`-th index. Unrolling it would double the compile time and slow down short rows."""
    with cgutils.for_range_slice(builder, _INDEX(0), length, _INDEX(width)) as (start, _):
        yield start
        body = builder.block
    hint = builder.module.add_metadata([ir.MetaDataString(builder.module, "llvm.loop.unroll.disable")])
    loop = ir.MDValue(builder.module, [], name=str(len(builder.module.metadata)))
    loop.operands = (loop, hint)
    body.terminator.set_metadata("llvm.loop", loop)


def _lane_numbers(numbers: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(_LANE, len(numbers)), list(numbers))


def _splat(builder: Any, value: Any) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, WIDTH), None), value, _LANE(0))
    return builder.shuffle_vector(single, single, _lane_numbers([0] * WIDTH))


def _load(builder: Any, place: Any, count: Any = None) -> Any:
    """Load a vector, or only its first `count` entries."""
    pointer = builder.bitcast(place, _VECTOR.as_pointer())
    if count is None:
        return builder.load(pointer, align=8)
    arguments = [pointer, _LANE(8), _first_lanes(builder, count), ir.Constant(_VECTOR, None)]
    return _call(builder, f"masked.load.{_SUFFIX}.p0", _VECTOR, arguments)


def _store(builder: Any, value: Any, place: Any, count: Any = None, in_pieces: bool = False) -> None:
    """Store a vector, or only its first `count` entries: under a mask, or `in_pieces`."""
    pointer = builder.bitcast(place, _VECTOR.as_pointer())
    if count is None:
        builder.store(value, pointer, align=8)
    elif in_pieces:
        _store_in_pieces(builder, value, place, count)
    else:
        arguments = [value, pointer, _LANE(8), _first_lanes(builder, count)]
        _call(builder, f"masked.store.{_SUFFIX}.p0", ir.VoidType(), arguments)


def _store_in_pieces(builder: Any, value: Any, place: Any, count: Any) -> None:
    """Store 4, then 2, then 1 of a vector's entries, each if that binary digit of `count` is set."""
    for size in (4, 2, 1):
        front, rest = (builder.shuffle_vector(value, value, _lane_numbers(range(at, at + size))) for at in (0, size))
        stored = builder.and_(count, _INDEX(size))
        with builder.if_then(is_stored := builder.icmp_signed("!=", stored, _INDEX(0))):
            builder.store(front, builder.bitcast(place, front.type.as_pointer()), align=8)
        value, place = builder.select(is_stored, rest, front), builder.gep(place, [stored])


def _call(builder: Any, name: str, returns: Any, arguments: list[Any], flags: tuple[str, ...] = ()) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, arguments, fastmath=flags)

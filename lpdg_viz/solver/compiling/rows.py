"""Operations on rows of costs. Each is called with the rows' length as a further, last argument."""

from lpdg_viz.solver.compiling.jit import Row, inlined
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, prefetch, rowwise

Results = tuple[Lanes, ...]
_LEAD = 32  # rows between a prefetch and its use


@inlined
def expect_later(values: Row, length: int) -> None:
    """Start loading a row further on. The processor does not foresee a walk that skips rows."""
    for offset in range(0, length, 8):
        prefetch(after(values, _LEAD * length + offset))


@inlined
def first_at_most(values: Row, ceiling: float, length: int) -> int:
    """The place of the first such entry, or else the last place."""
    place = 0
    while values[place] > ceiling and place < length - 1:
        place += 1
    return place


@rowwise(writes=0)
def smallest(values: Lanes) -> Results:
    return (values,)


@rowwise(writes=0)
def smallest_sum(first: Lanes, second: Lanes) -> Results:
    return (first + second,)


@rowwise(writes=0, sums=True)
def dot(first: Lanes, second: Lanes) -> Results:
    return (first * second,)


@rowwise(writes=1)
def fill(out: Lanes, value: Scalar) -> Results:
    return (value,)


@rowwise(writes=1)
def copy(out: Lanes, values: Lanes) -> Results:
    return (values,)


@rowwise(writes=1)
def shift(out: Lanes, values: Lanes, offset: Scalar) -> Results:
    return (values + offset,)


@rowwise(writes=1)
def add(out: Lanes, first: Lanes, second: Lanes) -> Results:
    return (first + second,)


@rowwise(writes=1)
def add_shifted(out: Lanes, values: Lanes, offset: Scalar) -> Results:
    return (out + values + offset,)


@rowwise(writes=1)
def add_scaled(out: Lanes, values: Lanes, factor: Scalar) -> Results:
    return (out + values * factor,)


@rowwise(writes=1)
def scale(out: Lanes, factor: Scalar) -> Results:
    return (out * factor,)


@rowwise(writes=1)
def subtract_from(out: Lanes, value: Scalar) -> Results:
    return (value - out,)


@rowwise(writes=1)
def clip(out: Lanes, values: Lanes, ceiling: Scalar) -> Results:
    return (values.min(ceiling),)


@rowwise(writes=1)
def lower(out: Lanes, values: Lanes, offset: Scalar) -> Results:
    return (out.min(values + offset),)


@rowwise(writes=1)
def lower_by_two(out: Lanes, first: Lanes, second: Lanes, to_first: Scalar, to_second: Scalar) -> Results:
    return (out.min((first + to_first).min(second + to_second)),)


@rowwise(writes=2)
def take_back(message: Lanes, belief: Lanes, reply: Lanes, floor: Scalar, ceiling: Scalar) -> Results:
    """Move an edge's min-marginal, less its minimum, into a node. `reply` is clipped on the way."""
    updated = floor - reply.min(ceiling)
    return updated, belief + (message - updated)


@rowwise(writes=2)
def take_half(message: Lanes, belief: Lanes, reply: Lanes, floor: Scalar, half: Scalar) -> Results:
    """Give an emptied node half of an edge's min-marginal, less its minimum."""
    share = (message + reply - floor) * half
    return message - share, share


@rowwise(writes=2)
def hand_down(message: Lanes, table: Lanes, taken: Lanes, marginal: Lanes, floor: Scalar, share: Scalar) -> Results:
    """Give a child, whose costs were `taken`, its share of a cluster's min-marginal, less its minimum."""
    part = (marginal - floor) * share
    return message - part, table + (part - taken)

"""Vectorised operations on rows of costs, for use in kernels.

Each function under `rowwise` is a formula for one entry, and is called with the rows' length as an extra last argument.
For example, `add(out, first, second, n)` sets out[:n] = first[:n] + second[:n] and returns the minimum.
"""

from lpdg_viz.solver.compiling.jit import Row, inlined
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, prefetch, rowwise

Results = tuple[Lanes, ...]
_PREFETCH_DISTANCE = 32  # rows between a prefetch and its use


@inlined
def prefetch_later_row(values: Row, length: int) -> None:
    """Prefetch a row that will be needed soon. The processor cannot predict a loop that skips rows."""
    prefetch(after(values, _PREFETCH_DISTANCE * length), length, 1)


@inlined
def first_at_most(values: Row, ceiling: float, length: int) -> int:
    """Return the index of the first entry that is at most `ceiling`, or the last index if there is none."""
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


@rowwise(writes=1, in_pieces=True)
def shift(out: Lanes, values: Lanes, offset: Scalar) -> Results:
    return (values + offset,)


@rowwise(writes=1, in_pieces=True)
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


@rowwise(writes=1, in_pieces=True)
def lower(out: Lanes, values: Lanes, offset: Scalar) -> Results:
    return (out.min(values + offset),)


@rowwise(writes=1, in_pieces=True)
def lower_by_two(out: Lanes, first: Lanes, second: Lanes, to_first: Scalar, to_second: Scalar) -> Results:
    return (out.min((first + to_first).min(second + to_second)),)


@rowwise(writes=2)
def move_to_node(message: Lanes, belief: Lanes, min_sum: Lanes, floor: Scalar, ceiling: Scalar) -> Results:
    """Move an edge's min-marginal, less its minimum `floor`, into a node's belief.

    `min_sum` is the minimum, over the other node's labels, of the edge's table plus that node's message. It is clipped
    at `ceiling` here.
    """
    updated = floor - min_sum.min(ceiling)
    return updated, belief + (message - updated)


@rowwise(writes=2)
def take_half(message: Lanes, belief: Lanes, min_sum: Lanes, floor: Scalar, half: Scalar) -> Results:
    """Set a node's belief, which has been moved into `message`, to `half` of (the edge's min-marginal - `floor`)."""
    share = (message + min_sum - floor) * half
    return message - share, share


@rowwise(writes=2, in_pieces=True)
def give_to_child(message: Lanes, table: Lanes, taken: Lanes, marginal: Lanes, floor: Scalar, share: Scalar) -> Results:
    """Replace a child's costs, `taken`, which the cluster has received, by `share` * (min-marginal - `floor`)."""
    part = (marginal - floor) * share
    return message - part, table + (part - taken)

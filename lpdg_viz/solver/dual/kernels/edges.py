"""Messages between an edge and its two nodes: O(k) for an edge that is given by weight and cap."""

import numpy as np

from lpdg_viz.solver.compiling import rows
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.compiling.rows import Results, smallest
from lpdg_viz.solver.compiling.simd import STACK_ROW, Lanes, Scalar, after, row, rowwise, stack_row
from lpdg_viz.solver.dual.kernels.layout import GREATEST, HAS_BASE, HEADER, LEAST, Graph

# Up to this cap, shifted vector minima beat the two scalar passes of a distance transform.
_SHORT_CAP = 8


@inlined
def distance_cost(edge: Record, first_label: int, second_label: int) -> float:
    """The cost of an edge that the model gives by weight and cap."""
    return edge.weight * min(abs(first_label - second_label), edge.cap)


@inlined
def _matrix_range(block: Row, weight: float) -> tuple[float, float, float]:
    """An edge's base, and the least and the greatest of weight * matrix - base."""
    one, other = weight * block[LEAST], weight * block[GREATEST]
    base = min(one, other) * block[HAS_BASE]
    return base, min(one, other) - base, max(one, other) - base


@inlined
def implicit_cost(pool: Row, edge: Record, first_label: int, second_label: int) -> float:
    """The cost of an edge for which the model stores no table."""
    if not edge.start:
        return distance_cost(edge, first_label, second_label)
    block = after(pool, edge.start)
    cost = edge.weight * block[HEADER + first_label * edge.columns + second_label]
    return min(cost - _matrix_range(block, edge.weight)[0], edge.cap)


@rowwise(writes=1)
def _lower_by_row(out: Lanes, costs: Lanes, weight: Scalar, base: Scalar, message: Scalar) -> Results:
    return (out.min(costs * weight - base + message),)


@helper
def _matrix_reply(block: Row, source: Row, out: Row, labels: int, weight: float, cap: float) -> None:
    """out[a] = min over b of source[b] + min(weight * matrix[b, a] - base, cap)."""
    base, least, greatest = _matrix_range(block, weight)
    ceiling = smallest(source, labels) + min(greatest, cap)
    rows.fill(out, ceiling, labels)
    for label in range(labels):
        # Where the node's labels differ by more than the edge can charge, most rows cannot matter.
        if source[label] + least < ceiling:
            _lower_by_row(out, after(block, HEADER + label * labels), weight, base, source[label], labels)


@helper
def _potts_reply(source: Row, out: Row, labels: int, weight: float) -> None:
    # With a negative weight, the best other label may be the runner-up.
    best, runner_up, best_label = np.inf, np.inf, 0
    for label in range(labels):
        if source[label] < best:
            best, runner_up, best_label = source[label], best, label
        elif source[label] < runner_up:
            runner_up = source[label]
    rows.clip(out, source, best + weight, labels)
    out[best_label] = min(best, runner_up + weight)


@rowwise(writes=1)
def _lower_by_both(out: Lanes, middle: Lanes, below: Lanes, above: Lanes, cost: Scalar, ceiling: Scalar) -> Results:
    return (middle.min(ceiling).min(below.min(above) + cost),)


@helper
def linear_reply(source: Row, out: Row, labels: int, weight: float, cap: float) -> None:
    """out[a] = min over b of source[b] + weight * min(|a - b|, cap)."""
    if cap <= _SHORT_CAP and labels + 2 * _SHORT_CAP <= STACK_ROW:
        # Shifted loads from a padded copy: shifted stores would stall the next load, and masked ones are slow.
        padded = stack_row()
        rows.fill(padded, np.inf, _SHORT_CAP)
        rows.fill(after(padded, _SHORT_CAP + labels), np.inf, _SHORT_CAP)
        ceiling, so_far = rows.copy(after(padded, _SHORT_CAP), source, labels) + weight * cap, source
        for distance in range(1, max(int(np.ceil(cap)), 2)):
            below, above = after(padded, _SHORT_CAP - distance), after(padded, _SHORT_CAP + distance)
            _lower_by_both(out, so_far, below, above, weight * distance, ceiling, labels)
            so_far = out
        return
    rows.clip(out, source, smallest(source, labels) + weight * cap, labels)
    for label in range(1, labels):
        out[label] = min(out[label], out[label - 1] + weight)
    for label in range(labels - 2, -1, -1):
        out[label] = min(out[label], out[label + 1] + weight)


@helper
def reply(pool: Row, edge: Record, to_first: bool, source: Row, out: Row) -> None:
    """out[a] = min over b of the edge's table at (a, b) plus source[b], the other node's message."""
    if edge.table >= 0:
        table = after(pool, edge.table)
        if to_first:
            for label in range(edge.rows):
                out[label] = rows.smallest_sum(after(table, label * edge.columns), source, edge.columns)
        else:
            rows.shift(out, table, source[0], edge.columns)
            for label in range(1, edge.rows):
                rows.lower(out, after(table, label * edge.columns), source[label], edge.columns)
    elif edge.start:
        block = after(pool, edge.start + (HEADER + edge.size if to_first else 0))
        _matrix_reply(block, source, out, edge.rows, edge.weight, edge.cap)
    elif edge.cap == 1:
        _potts_reply(source, out, edge.rows, edge.weight)
    else:
        linear_reply(source, out, edge.rows, edge.weight, edge.cap)


@helper
def pulled(pool: Row, edge: Record, to_first: bool, source: Row, out: Row) -> float:
    """out = the message that `pull` leaves on a folded edge. Returns the edge's minimum under it."""
    reply(pool, edge, to_first, source, out)
    floor = smallest(out, edge.rows)
    rows.subtract_from(out, floor, edge.rows)
    return floor


@inlined
def second_message(pool: Row, edge: Record) -> Row:
    return after(pool, edge.messages + (0 if edge.folded else edge.rows))


@inlined
def first_message(pool: Row, edge: Record, spare: Row) -> Row:
    """If it is implied, it is written to `spare`."""
    if not edge.folded:
        return after(pool, edge.messages)
    pulled(pool, edge, np.bool_(True), after(pool, edge.messages), spare)
    return spare


@inlined
def implied_at(pool: Row, edge: Record, floor: float, label: int) -> float:
    """One entry of `first_message`, for a folded edge whose minimum is `floor`."""
    source, least, reach = after(pool, edge.messages), np.inf, np.int64(edge.rows)
    if not edge.start:
        least, reach = floor + edge.weight * edge.cap, np.int64(np.ceil(edge.cap)) - 1
    for other in range(max(label - int(reach), 0), min(label + int(reach) + 1, edge.rows)):
        least = min(least, source[other] + implicit_cost(pool, edge, label, other))
    return floor - least


@inlined
def is_binary(edge: Record) -> bool:
    """Whether the edge is a 2x2 table, for which scalars beat masked vectors."""
    return edge.rows == 2 and edge.columns == 2 and edge.table >= 0


@inlined
def _binary_reply(pool: Row, edge: Record, to_first: bool) -> tuple[float, float]:
    table, source = after(pool, edge.table), after(pool, edge.messages + (2 if to_first else 0))
    upper, lower = (table[1], table[2]) if to_first else (table[2], table[1])
    return min(table[0] + source[0], upper + source[1]), min(lower + source[0], table[3] + source[1])


@inlined
def pull(pool: Row, edge: Record, to_first: bool, belief: Row, labels: int, scratch: Row) -> float:
    """Move the edge's min-marginal into one of its nodes, and return the edge's new minimum."""
    message = after(pool, edge.messages + (0 if to_first else edge.rows))
    source = after(pool, edge.messages + (edge.rows if to_first else 0))
    if edge.table < 0 and edge.cap == 1 and edge.weight >= 0 and not edge.start:
        floor = smallest(source, labels)
        rows.take_back(message, belief, source, floor, floor + edge.weight, labels)
    elif is_binary(edge):
        at_zero, at_one = _binary_reply(pool, edge, to_first)
        floor = min(at_zero, at_one)
        belief[0] += message[0] - (floor - at_zero)
        belief[1] += message[1] - (floor - at_one)
        message[0], message[1] = floor - at_zero, floor - at_one
    else:
        reply(pool, edge, to_first, source, scratch)
        floor = smallest(scratch, labels)
        rows.take_back(message, belief, scratch, floor, np.inf, labels)
    return floor


@inlined
def mplp_update(graph: Graph, edge: Record) -> float:
    """Pool both nodes in the edge and give each half of its min-marginal. Returns the edge's new minimum."""
    pool = row(graph.pool, 0)
    first, second = (
        after(pool, graph.regions[edge.first].table),
        after(pool, graph.regions[edge.second].table),
    )
    from_first, from_second = after(pool, edge.messages), after(pool, edge.messages + edge.rows)
    if is_binary(edge):
        for label in range(2):
            from_first[label] += first[label]
            from_second[label] += second[label]
        replies = _binary_reply(pool, edge, np.bool_(True)), _binary_reply(pool, edge, np.bool_(False))
        floor = min(from_first[0] + replies[0][0], from_first[1] + replies[0][1])
        for label in range(2):
            first[label] = 0.5 * (from_first[label] + replies[0][label] - floor)
            second[label] = 0.5 * (from_second[label] + replies[1][label] - floor)
            from_first[label] -= first[label]
            from_second[label] -= second[label]
        return floor
    rows.add(from_first, from_first, first, edge.rows)
    rows.add(from_second, from_second, second, edge.columns)
    to_first, to_second = row(graph.scratch, 0), row(graph.scratch, edge.rows)
    reply(pool, edge, np.bool_(True), from_second, to_first)
    reply(pool, edge, np.bool_(False), from_first, to_second)
    floor = rows.smallest_sum(from_first, to_first, edge.rows)
    rows.take_half(from_first, first, to_first, floor, 0.5, edge.rows)
    rows.take_half(from_second, second, to_second, floor, 0.5, edge.columns)
    return floor


@helper
def edge_table(pool: Row, edge: Record, out: Row) -> None:
    """The edge's table without its messages, spelled out."""
    if edge.table >= 0:
        rows.copy(out, after(pool, edge.table), edge.size)
        return
    for first in range(edge.rows):
        for second in range(edge.columns):
            out[first * edge.columns + second] = implicit_cost(pool, edge, first, second)


@helper
def edge_reparameterised(pool: Row, edge: Record, out: Row, spare: Row) -> None:
    """The edge's full reparameterised table."""
    from_first, from_second = first_message(pool, edge, spare), second_message(pool, edge)
    if is_binary(edge):
        for entry in range(4):
            out[entry] = pool[edge.table + entry] + from_second[entry % 2] + from_first[entry // 2]
        return
    edge_table(pool, edge, out)
    for label in range(edge.rows):
        rows.add_shifted(after(out, label * edge.columns), from_second, from_first[label], edge.columns)


@inlined
def add_slice(pool: Row, tables: Row, start: int, edge: Record, to_first: bool, other_label: int, out: Row) -> None:
    """Add to `out` the edge's costs, up to a constant, with the other node's label fixed.

    `start` locates the edge's table, if it has one, in `tables`: the pool or the costs.
    """
    if start >= 0 and to_first:
        for label in range(edge.rows):
            out[label] += tables[start + label * edge.columns + other_label]
    elif start >= 0:
        for label in range(edge.columns):
            out[label] += tables[start + other_label * edge.columns + label]
    elif edge.start:
        for label in range(edge.rows):
            first, second = (label if to_first else other_label), (other_label if to_first else label)
            out[label] += implicit_cost(pool, edge, first, second)
    else:
        reach = int(np.ceil(edge.cap)) - 1
        for label in range(max(other_label - reach, 0), min(other_label + reach + 1, edge.rows)):
            out[label] -= edge.weight * (edge.cap - abs(label - other_label))

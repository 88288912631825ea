"""Kernels for the focus, the nodes near the gaps that sweeps visit, and for momentum on the messages there."""

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.compiling.jit import inlined, kernel
from lpdg_viz.solver.compiling.rows import Results, copy
from lpdg_viz.solver.compiling.signatures import IntTable
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, after, row, rowwise
from lpdg_viz.solver.dual.layout import Graph


@kernel
def dilate(graph: Graph, active: Bools, queue: Ints, count: int, radius: int, most: int) -> None:
    """Activate all nodes within `radius` edges of the first `count` nodes in `queue`, which are already active.

    `active` and `queue` are (node_count,). The radius stops growing once more than `most` nodes are active.
    """
    head = 0
    for _ in range(radius):
        if count > most:
            return
        end = count
        while head < end:
            node = graph.regions[queue[head]]
            head += 1
            for place in range(node.first_link, node.first_link + node.degree):
                neighbour = graph.incident[place].neighbour
                if not active[neighbour]:
                    active[neighbour], queue[count] = True, neighbour
                    count += 1


@inlined
def _append(segments: IntTable, count: int, start: int, length: int) -> int:
    if count and segments[count - 1, 0] + segments[count - 1, 1] == start:
        segments[count - 1, 1] += length
        return count
    segments[count, 0], segments[count, 1] = start, length
    return count + 1


@kernel
def list_segments(graph: Graph, nodes: Ints, active: Bools, clusters: Ints, out: IntTable) -> int:
    """List the pieces of the pool that a sweep reads and changes, and return their number.

    `out` is (room, 2), and gets the start and the length of each piece.
    """
    count = 0
    for index in nodes:
        node = graph.regions[index]
        if not node.folded_edges:
            count = _append(out, count, node.table, node.size)
        for place in range(node.first_link, node.first_link + node.degree):
            link = graph.incident[place]
            edge = graph.regions[link.edge]
            if edge.is_folded:
                # An inactive node's table is computed from its edges' messages, implied ones too.
                if link.neighbour > index and active[link.neighbour]:
                    count = _append(out, count, edge.messages, edge.columns)
            elif link.neighbour > index or not active[link.neighbour]:
                count = _append(out, count, edge.messages, edge.rows + edge.columns)
                if edge.is_held:
                    count = _append(out, count, edge.table, edge.size)
    for index in clusters:
        cluster = graph.regions[index]
        count = _append(out, count, cluster.messages, cluster.message_size)
        if cluster.table >= 0:
            count = _append(out, count, cluster.table, cluster.size)
    return count


@rowwise(writes=2)
def _add_momentum(current: Lanes, previous: Lanes, factor: Scalar) -> Results:
    return current + (current - previous) * factor, current


@kernel
def extrapolate(pool: Floats, segments: IntTable, previous: Floats, factor: float) -> None:
    """pool, previous <- pool + factor * (pool - previous), pool.

    Only the `segments` (n, 2) of the pool change, and `previous` holds them end to end.
    """
    saved = row(previous, 0)
    for index in range(len(segments)):
        _add_momentum(row(pool, segments[index, 0]), saved, factor, segments[index, 1])
        saved = after(saved, segments[index, 1])


@kernel
def restore(pool: Floats, segments: IntTable, previous: Floats) -> None:
    """pool <- previous on the `segments` (n, 2), which undoes the last `extrapolate` and everything since."""
    saved = row(previous, 0)
    for index in range(len(segments)):
        copy(row(pool, segments[index, 0]), saved, segments[index, 1])
        saved = after(saved, segments[index, 1])

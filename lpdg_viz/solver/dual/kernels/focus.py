"""The neighbourhood of the gaps: the part of the graph where sweeps can still raise the bound."""

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.compiling.jit import kernel
from lpdg_viz.solver.compiling.rows import Results, copy, expect_later
from lpdg_viz.solver.compiling.signatures import Floats32, IntTable
from lpdg_viz.solver.compiling.simd import Lanes, Scalar, Singles, after, row, rowwise
from lpdg_viz.solver.dual.kernels.layout import Graph


@kernel
def dilate(graph: Graph, active: Bools, queue: Ints, count: int, radius: int, most: int) -> int:
    """Activate all nodes within `radius` edges of the first `count` in `queue`, which are active.

    Returns the radius, which is less if more than `most` nodes are active before that.
    """
    head = 0
    for reached in range(radius):
        if count > most:
            return reached
        end = count
        while head < end:
            node = graph.regions[queue[head]]
            head += 1
            for place in range(node.start, node.start + node.arity):
                neighbour = graph.incident[place].neighbour
                if not active[neighbour]:
                    active[neighbour], queue[count] = True, neighbour
                    count += 1
    return radius


@kernel
def mark_enclosed(graph: Graph, clusters: Ints, active: Bools, enclosed: Bools) -> None:
    """Flag the clusters whose nodes are all active."""
    for position in range(len(clusters)):
        cluster = graph.regions[clusters[position]]
        enclosed[position] = True
        for place in range(cluster.start, cluster.start + cluster.arity):
            enclosed[position] &= active[graph.members[place]]


@kernel
def list_segments(graph: Graph, nodes: Ints, active: Bools, clusters: Ints, with_nodes: bool, out: IntTable) -> int:
    """Write (start, length) of each piece of the pool that a sweep can change, and return their number.

    Without `with_nodes`, those are only what the clusters exchange with their children.
    """
    count = 0
    for index in nodes:
        node = graph.regions[index]
        if with_nodes:
            out[count, 0], out[count, 1], count = node.table, node.size, count + 1
        for place in range(node.start, node.start + node.arity):
            link = graph.incident[place]
            if link.neighbour > index or not active[link.neighbour]:
                edge = graph.regions[link.edge]
                if with_nodes:
                    out[count, 0], out[count, 1], count = edge.messages, edge.rows + edge.columns, count + 1
                if edge.held:
                    out[count, 0], out[count, 1], count = edge.table, edge.size, count + 1
    for index in clusters:
        cluster = graph.regions[index]
        out[count, 0], out[count, 1], count = cluster.messages, cluster.message_size, count + 1
        if cluster.table >= 0:
            out[count, 0], out[count, 1], count = cluster.table, cluster.size, count + 1
    return count


@rowwise(writes=3)
def _lead(message: Lanes, belief: Lanes, previous: Singles, factor: Scalar, is_restoring: Scalar) -> Results:
    change = (message - previous) * factor
    return message + change, belief - change, message + change * is_restoring


@kernel
def extrapolate_leading(graph: Graph, nodes: Ints, active: Bools, previous: Floats32, factor: float) -> int:
    """m += factor * (m - previous), at the cost of the sender's table, for the messages that lead a forward pass.

    The pass takes back the others before it reads them, except round an edge that a cluster holds. A factor of -1
    restores. Returns the number of values; with an empty `previous` it only counts them.
    """
    count = 0
    for index in nodes:
        node, is_shared = graph.regions[index], False
        for place in range(node.start, node.start + node.arity):
            is_shared |= graph.regions[graph.incident[place].edge].held != 0
        for place in range(node.start, node.start + node.arity):
            link = graph.incident[place]
            if not (active[link.neighbour] and (link.neighbour > index or is_shared)):
                continue
            edge = graph.regions[link.edge]
            message = row(graph.pool, edge.messages + (0 if link.neighbour > index else edge.rows))
            if len(previous):
                expect_later(message, node.rows)
                _lead(message, row(graph.pool, node.table), row(previous, count), factor, factor < 0, node.rows)
            count += node.rows
    return count


@rowwise(writes=2)
def _carry_on(current: Lanes, previous: Lanes, factor: Scalar) -> Results:
    return current + (current - previous) * factor, current


@kernel
def extrapolate(pool: Floats, segments: IntTable, previous: Floats, factor: float) -> None:
    """pool, previous <- pool + factor * (pool - previous), pool. `previous` holds the segments end to end."""
    saved = row(previous, 0)
    for index in range(len(segments)):
        _carry_on(row(pool, segments[index, 0]), saved, factor, segments[index, 1])
        saved = after(saved, segments[index, 1])


@kernel
def restore(pool: Floats, segments: IntTable, previous: Floats) -> None:
    """pool <- previous, which undoes everything since the last `extrapolate`."""
    saved = row(previous, 0)
    for index in range(len(segments)):
        copy(row(pool, segments[index, 0]), saved, segments[index, 1])
        saved = after(saved, segments[index, 1])

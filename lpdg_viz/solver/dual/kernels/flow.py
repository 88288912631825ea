"""Maximum flows and minimum cuts, by two search trees that are kept from path to path (Boykov and Kolmogorov 2004).

Arcs come in pairs, so a ^ 1 is the reverse of the arc a. docs/solver.md says why no library does this work.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.compiling.jit import Record, as_int, helper, inlined, kernel, record_type
from lpdg_viz.solver.compiling.signatures import Array, Ints32, IntTable

SOURCE, FREE, SINK = 1, 0, -1  # the tree that a vertex is in
_NONE, _TERMINAL = -1, -2  # in place of an arc to a parent
_HEAD, _WAITING, _CLOCK, _WORK = range(4)  # of `Network.counts`: the queue's start and length, paths so far, arcs seen
_SLICE = 2**22  # arcs that one call of the kernel looks at
VERTEX = record_type(
    [
        ("f8", "supply"),  # the capacity that is left from the source or, if negative, to the sink
        ("i4", "first_arc"),
        ("i4", "parent"),  # the arc that leads to it
        ("i4", "checked_at"),  # the clock when `depth` was last known to be right
        ("i4", "depth"),
        ("i4", "next_orphan"),
        ("i2", "tree"),
        ("i2", "is_waiting"),
    ]
)
ARC = record_type([("f8", "capacity"), ("i4", "target"), ("i4", "next")])


class Network(NamedTuple):
    """A vertex for each node of the model, room for two arcs for each edge, and the state of the search."""

    vertices: Annotated[np.ndarray, Array(VERTEX)]
    arcs: Annotated[np.ndarray, Array(ARC)]
    queue: Ints32  # (nodes,), a ring of the vertices from which a tree may grow
    counts: Ints  # (4,)


def empty_network(nodes: int, edges: int) -> Network:
    """Return room for networks of up to this size."""
    return Network(np.zeros(nodes, VERTEX), np.zeros(2 * edges, ARC), np.zeros(nodes, np.int32), np.zeros(4, np.int64))


def find_cut(network: Network) -> int:
    """Push a maximum flow, and return how many arcs that looked at. The source's tree is then its side of the cut."""
    work, is_done = 0, False
    while not is_done:
        allow_stop()
        arcs, is_done = push_flow(network, _SLICE)
        work += arcs
    return work


@inlined
def _enqueue(network: Network, index: int) -> None:
    if not network.vertices[index].is_waiting:
        place = network.counts[_HEAD] + network.counts[_WAITING]
        network.queue[place if place < len(network.queue) else place - len(network.queue)] = index
        network.vertices[index].is_waiting = 1
        network.counts[_WAITING] += 1


@inlined
def add_arcs(network: Network, index: int, start: int, target: int, forth: float, back: float) -> None:
    """Make the arcs `index` and `index + 1` lead from `start` to `target` and back, with these capacities."""
    there, home, vertices = network.arcs[index], network.arcs[index + 1], network.vertices
    there.capacity, there.target, there.next = forth, target, vertices[start].first_arc
    home.capacity, home.target, home.next = back, start, vertices[target].first_arc
    vertices[start].first_arc, vertices[target].first_arc = index, index + 1


@inlined
def clear(network: Network, nodes: Ints) -> None:
    """Begin a network on these vertices, with no arc and no supply."""
    for place in range(4):
        network.counts[place] = 0
    for index in nodes:
        vertex = network.vertices[index]
        vertex.supply, vertex.first_arc, vertex.checked_at, vertex.depth, vertex.is_waiting = 0.0, _NONE, 0, 1, 0


@inlined
def plant(network: Network, index: int) -> None:
    """Make a vertex a root of the source's or the sink's tree, if its final supply joins it to either."""
    vertex = network.vertices[index]
    vertex.tree = SOURCE if vertex.supply > 0 else SINK if vertex.supply < 0 else FREE
    vertex.parent = _TERMINAL if vertex.tree else _NONE
    if vertex.tree:
        _enqueue(network, index)


@kernel
def load_network(network: Network, nodes: Ints, supplies: Floats, ends: IntTable, forth: Floats, back: Floats) -> None:
    """Set up a network on all `nodes`. Row e of `ends` gets the arcs 2e and 2e + 1, with these two capacities."""
    clear(network, nodes)
    for edge in range(len(ends)):
        add_arcs(network, 2 * edge, ends[edge, 0], ends[edge, 1], forth[edge], back[edge])
    for index in nodes:
        network.vertices[index].supply = supplies[index]
        plant(network, index)


@inlined
def _along_flow(arc: int, tree: int) -> int:
    """Given an arc from a parent to a child in this tree, return the one of the pair that points as the flow does."""
    return arc ^ (tree == SINK)


@inlined
def _make_orphan(vertex: Record, index: int, orphans: int) -> int:
    """Cut a vertex from its parent and put it at the front of the list that begins with `orphans`."""
    vertex.parent, vertex.next_orphan = _NONE, orphans
    return index


@helper
def _augment(network: Network, bridge: int) -> int:
    """Push all that fits along the path through the arc `bridge`. Returns the first of the orphans that this makes."""
    vertices, arcs, orphans = network.vertices, network.arcs, as_int(_NONE)
    flow, ends = arcs[bridge].capacity, (as_int(arcs[bridge ^ 1].target), as_int(arcs[bridge].target))
    for index in ends:
        vertex = vertices[index]
        while vertex.parent != _TERMINAL:
            flow = min(flow, arcs[_along_flow(vertex.parent ^ 1, vertex.tree)].capacity)
            vertex = vertices[arcs[vertex.parent].target]
            network.counts[_WORK] += 2
        flow = min(flow, abs(vertex.supply))
    arcs[bridge].capacity -= flow
    arcs[bridge ^ 1].capacity += flow
    for end in ends:
        index, vertex = end, vertices[end]
        while vertex.parent != _TERMINAL:
            arc, above = _along_flow(vertex.parent ^ 1, vertex.tree), as_int(arcs[vertex.parent].target)
            arcs[arc].capacity -= flow
            arcs[arc ^ 1].capacity += flow
            if arcs[arc].capacity <= 0:
                orphans = _make_orphan(vertex, index, orphans)
            index, vertex = above, vertices[above]
        vertex.supply -= vertex.tree * flow
        if vertex.supply == 0:
            orphans = _make_orphan(vertex, index, orphans)
    return orphans


@inlined
def _depth(network: Network, start: int) -> int:
    """Return a vertex's distance from its terminal, and note it along the way; or 0 if the way ends at an orphan."""
    vertices, arcs, clock = network.vertices, network.arcs, network.counts[_CLOCK]
    vertex, steps = vertices[start], 0
    while vertex.checked_at != clock and vertex.parent >= 0:
        vertex, steps = vertices[arcs[vertex.parent].target], steps + 1
    network.counts[_WORK] += steps
    if vertex.parent == _NONE:
        return 0
    depth = steps + (1 if vertex.parent == _TERMINAL else vertex.depth)
    vertex = vertices[start]
    for step in range(steps):
        vertex.checked_at, vertex.depth = clock, depth - step
        vertex = vertices[arcs[vertex.parent].target]
    return depth


@helper
def _adopt(network: Network, orphans: int) -> None:
    """Give each orphan the nearest parent in its tree, or else set it free, which makes orphans of its children."""
    vertices, arcs = network.vertices, network.arcs
    last = as_int(_NONE)  # of the children that wait behind the present orphan of the path
    while orphans != _NONE:
        index, vertex = orphans, vertices[orphans]
        last = _NONE if last == index else last
        orphans, tree, arc = as_int(vertex.next_orphan), vertex.tree, vertex.first_arc
        chosen, least = _NONE, 2**31 - 2
        while arc != _NONE:
            can_carry = vertices[arcs[arc].target].tree == tree and arcs[_along_flow(arc ^ 1, tree)].capacity > 0
            depth = _depth(network, as_int(arcs[arc].target)) if can_carry else 0
            if 0 < depth < least:
                chosen, least = arc, depth
            arc = arcs[arc].next
            network.counts[_WORK] += 1
        if chosen != _NONE:
            vertex.parent, vertex.checked_at, vertex.depth = chosen, network.counts[_CLOCK], least + 1
            continue
        vertex.tree, arc = FREE, vertex.first_arc
        while arc != _NONE:
            other = as_int(arcs[arc].target)
            if vertices[other].tree == tree:
                if arcs[_along_flow(arc ^ 1, tree)].capacity > 0:
                    _enqueue(network, other)
                if vertices[other].parent >= 0 and arcs[vertices[other].parent].target == index:
                    if last == _NONE:
                        last = orphans = _make_orphan(vertices[other], other, orphans)
                    else:
                        vertices[last].next_orphan = _make_orphan(vertices[other], other, vertices[last].next_orphan)
                        last = other
            arc = arcs[arc].next


@kernel
def push_flow(network: Network, most: int) -> tuple[int, bool]:
    """Push flow until about `most` more arcs have been looked at. Returns their number, and whether it is done."""
    vertices, arcs, counts = network.vertices, network.arcs, network.counts
    counts[_WORK] = 0
    while counts[_WAITING] and counts[_WORK] < most:
        vertex = vertices[network.queue[counts[_HEAD]]]
        tree, arc = vertex.tree, vertex.first_arc if vertex.tree else np.int32(_NONE)
        while arc != _NONE:
            other = vertices[arcs[arc].target]
            counts[_WORK] += 1
            if arcs[_along_flow(arc, tree)].capacity > 0:
                if other.tree == -tree:
                    break
                if other.tree == FREE:
                    _enqueue(network, arcs[arc].target)
                if other.tree == FREE or (other.checked_at <= vertex.checked_at and other.depth > vertex.depth + 1):
                    other.tree, other.parent = tree, arc ^ 1
                    other.checked_at, other.depth = vertex.checked_at, vertex.depth + 1
            arc = arcs[arc].next
        if arc != _NONE:
            counts[_CLOCK] += 1
            _adopt(network, _augment(network, as_int(_along_flow(arc, tree))))
        else:
            vertex.is_waiting = 0
            counts[_HEAD] = counts[_HEAD] + 1 if counts[_HEAD] + 1 < len(network.queue) else 0
            counts[_WAITING] -= 1
    return counts[_WORK], counts[_WAITING] == 0

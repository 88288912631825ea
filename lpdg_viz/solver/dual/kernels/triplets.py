"""A fast path for triplets of binary nodes, which are most of the work in the paper's deconvolution runs.

Each 2x2 table is a tuple of four numbers, row by row, so that the compiler keeps it in registers.
"""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling.jit import Record, Row, helper, inlined
from lpdg_viz.solver.compiling.simd import after, row
from lpdg_viz.solver.dual.layout import CYCLE, Graph

Table = tuple[float, float, float, float]


@inlined
def is_binary_triplet(cluster: Record, members: Ints) -> bool:
    """Whether a cluster is a cycle round binary nodes a < b < c, so that its children are ab, bc and ac."""
    if cluster.kind != CYCLE or cluster.arity != 3 or cluster.fewest_labels != 2 or cluster.most_labels != 2:
        return False
    return members[cluster.start] < members[cluster.start + 1] < members[cluster.start + 2]


@inlined
def _reparameterised(pool: Row, edge: Record) -> Table:
    sent, table, unequal = after(pool, edge.messages), after(pool, edge.table), edge.ceiling
    own = (table[0], table[1], table[2], table[3]) if edge.table >= 0 else (0.0, unequal, unequal, 0.0)
    return (
        own[0] + sent[2] + sent[0],
        own[1] + sent[3] + sent[0],
        own[2] + sent[2] + sent[1],
        own[3] + sent[3] + sent[1],
    )


@inlined
def _marginals(ab: Table, bc: Table, ac: Table) -> tuple[Table, Table, Table]:
    """Return the min-marginals of ab + bc + ac on each of the three edges."""
    s000, s001, s010, s011 = ab[0] + bc[0] + ac[0], ab[0] + bc[1] + ac[1], ab[1] + bc[2] + ac[0], ab[1] + bc[3] + ac[1]
    s100, s101, s110, s111 = ab[2] + bc[0] + ac[2], ab[2] + bc[1] + ac[3], ab[3] + bc[2] + ac[2], ab[3] + bc[3] + ac[3]
    return (
        (min(s000, s001), min(s010, s011), min(s100, s101), min(s110, s111)),
        (min(s000, s100), min(s001, s101), min(s010, s110), min(s011, s111)),
        (min(s000, s010), min(s001, s011), min(s100, s110), min(s101, s111)),
    )


@inlined
def _plus(table: Table, values: Row) -> Table:
    return table[0] + values[0], table[1] + values[1], table[2] + values[2], table[3] + values[3]


@helper
def triplet_minimum(pool: Row, ab: Record, bc: Record, ac: Record) -> float:
    """Return the minimum over a, b and c of t_ab + t_bc + t_ac."""
    return min(_marginals(_reparameterised(pool, ab), _reparameterised(pool, bc), _reparameterised(pool, ac))[0])


@inlined
def added_triplet_minimum(messages: Row) -> float:
    """Return min t_r of an added triplet from its 12 message entries, summing in the order of `cycle_marginals`."""
    least = np.inf
    for ab in range(4):
        bc, ac = after(messages, 4 + 2 * (ab % 2)), after(messages, 8 + 2 * (ab // 2))
        least = min(least, min(bc[0] + ac[0], bc[1] + ac[1]) + messages[ab])
    return least


@inlined
def update_triplet(graph: Graph, cluster: Record) -> float:
    """t_e <- (min of J given x_e - min J) / 3 for each edge e, where J = t_r + the sum of t_e. Returns min J."""
    pool, messages, children = (
        row(graph.pool, 0),
        row(graph.pool, cluster.messages),
        row(graph.members, cluster.start + 3),
    )
    ab, bc, ac = graph.regions[children[0]], graph.regions[children[1]], graph.regions[children[2]]
    taken = _reparameterised(pool, ab), _reparameterised(pool, bc), _reparameterised(pool, ac)
    marginals = _marginals(
        _plus(taken[0], messages), _plus(taken[1], after(messages, 4)), _plus(taken[2], after(messages, 8))
    )
    floor = min(marginals[0])
    for child, start in enumerate((ab.table, bc.table, ac.table)):
        for entry in range(4):
            moved = taken[child][entry] - (marginals[child][entry] - floor) * (1 / 3)
            messages[4 * child + entry] += moved
            pool[start + entry] -= moved
    return floor

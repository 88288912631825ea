"""The lower bound that messages prove together with exact elimination on a set of nodes, called the core.

Messages between regions inside the core are dropped. Each node, edge and factor that touches the core then gives its
reparameterised table, minimised over its nodes outside. The least sum of those tables, plus the minima of all other
regions, is a lower bound.
"""

import math

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, exact_sum, starts_of
from lpdg_viz.model import MRF
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.certificate.regions import Regions
from lpdg_viz.solver.certificate.sums import ROUNDING, Term, least_sum, spread

# Limits on an elimination: the entries of its largest table, and of all its tables together.
MOST_ENTRIES, MOST_IN_ALL = 2**25, 2**29


def core_bound(regions: Regions, order: Ints, costs: Floats) -> tuple[Floats, float]:
    """Return a base cost for each of the model's tables, and the least that any labelling pays above their sum.

    `order` lists the core's nodes in the order of elimination. Inside the core the base is `costs`, what the labelling
    under test pays, so that rounding does not weaken the proof of that labelling.
    """
    mrf, dual, ends = regions.mrf, regions.dual, regions.ends
    count, nothing = mrf.node_count, (mrf.least_costs, -np.inf)
    if not (len(order) == len(np.unique(order)) > 0 and 0 <= order.min() <= order.max() < count):
        return nothing
    is_core, starts, first_parent = np.isin(np.arange(count), order), starts_of(dual.arities), count + len(ends)
    is_touched, is_inside = (
        np.concatenate([is_core, joined(*is_core[ends].T), joined.reduceat(is_core[dual.nodes], starts[:-1])])
        for joined in (np.logical_or, np.logical_and)
    )
    is_touched[first_parent + len(mrf.factors) :] = False
    # A dropped message is between two regions inside the core, so it affects none of these minima.
    minima = regions.minima[~is_touched & ~is_inside]
    # Each link has a parent and a child. Those of edges come first, two for each.
    edges = np.flatnonzero(is_touched[count:first_parent])
    larger = first_parent + np.repeat(np.arange(len(dual.arities)), dual.child_counts)
    parents = np.concatenate([np.repeat(count + edges, 2), larger])
    children = np.concatenate([ends[edges].ravel(), count + dual.children])
    from_nodes: dict[int, Floats] = {}
    for labels in np.unique(counts := mrf.label_counts[ends[edges].ravel()]).tolist():
        alike = np.flatnonzero(counts == labels)
        from_nodes |= zip(alike.tolist(), regions.sent_to_edges(edges[alike // 2], alike % 2 > 0, labels), strict=True)

    def scope_of(at: int) -> list[int]:
        if at >= first_parent:
            return dual.nodes[starts[at - first_parent] : starts[at - first_parent + 1]].tolist()
        return [at] if at < count else ends[at - count].tolist()

    own = np.append(np.arange(count + len(mrf.edges)), first_parent + np.arange(len(mrf.factors)))
    base = np.where(is_inside[own] & (costs < np.inf), costs, mrf.least_costs)
    scopes = {at: scope_of(at) for at in np.flatnonzero(is_touched).tolist()}
    links = np.flatnonzero(~is_inside[parents] & (is_touched[parents] | is_touched[children]))
    slack = ROUNDING * (len(scopes) + 2 * len(links) + 4)
    tables = {at: np.zeros((*mrf.label_counts[scope], 1)) for at, scope in scopes.items()}
    for place in np.flatnonzero(is_touched[own]).tolist():
        excess = _table(mrf, place) - base[place]
        tables[own[place]] += (excess * (1 - slack * np.sign(excess)))[..., None]
    for link, parent, child in np.stack([links, parents[links], children[links]], axis=1).tolist():
        shape = mrf.label_counts[scope := scope_of(child)]
        values = from_nodes[link] if child < count else dual.values[dual.child_starts[link - len(from_nodes)] :]
        message = values[: shape.prod()].reshape(*shape, 1)
        if child in tables:
            tables[child] -= message + slack * np.abs(message)
        if parent in tables:
            tables[parent] += spread(message - slack * np.abs(message), scope, scopes[parent])
    allow_stop()
    is_allowed = {node: _table(mrf, node) < np.inf for scope in scopes.values() for node in scope}
    terms = [_projected(scopes[at], table, is_core, is_allowed) for at, table in tables.items()]
    if not _fits(terms, order.tolist()):
        return nothing
    return base, exact_sum(minima, float(least_sum(terms, order.tolist())[0]))


def _table(mrf: MRF, place: int) -> Floats:
    """Return the model's table with this index, counting nodes, then edges, then factors, as `MRF.costs` does."""
    edge = place - mrf.node_count
    if edge < 0:
        return mrf.unary[mrf.unary_starts[place] : mrf.unary_starts[place + 1]]
    if edge < len(mrf.edges):
        return mrf.edges.table(edge, *mrf.label_counts[mrf.edges.ends[edge]].tolist())
    return mrf.factors[edge - len(mrf.edges)].table


def _projected(scope: list[int], table: Floats, is_core: Bools, is_allowed: dict[int, Bools]) -> Term:
    """Drop a table's forbidden labels, and minimise it over nodes that are outside the core or have one label."""
    for axis, node in enumerate(scope):
        table = table.compress(is_allowed[node], axis)
    gone = tuple(axis for axis, node in enumerate(scope) if table.shape[axis] < 2 or not is_core[node])
    return tuple(node for axis, node in enumerate(scope) if axis not in gone), table.min(gone, initial=np.inf)


def _fits(terms: list[Term], order: list[int]) -> bool:
    """Whether the tables of the elimination keep to the limits, which an order from a file may not."""
    ranks, total = {node: rank for rank, node in enumerate(order)}, 0
    counts = {ranks[node]: size for scope, table in terms for node, size in zip(scope, table.shape, strict=False)}
    buckets: list[set[int]] = [set() for _ in order]
    for scope in ({ranks[node] for node in scope} for scope, _ in terms if scope):
        buckets[min(scope)] |= scope
    for rank, bucket in enumerate(buckets):
        total += (entries := math.prod(counts[other] for other in bucket) if bucket else 0)
        if entries > MOST_ENTRIES or total > MOST_IN_ALL:
            return False
        if rest := bucket - {rank}:
            buckets[min(rest)] |= rest
    return True

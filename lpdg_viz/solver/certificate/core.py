"""What messages prove together with a core: a set of nodes, and an order in which to eliminate them.

Messages between regions inside the core are dropped. Each node, edge and factor that touches the core then gives its
reparameterised table, minimised over its nodes outside. The least sum of those tables, plus the minima of all other
regions, is a lower bound.
"""

import math

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, exact_sum, ranges, starts_of
from lpdg_viz.model import MRF
from lpdg_viz.slices import breathe
from lpdg_viz.solver.certificate.regions import Dual, Regions
from lpdg_viz.solver.certificate.sums import ROUNDING, Term, least_sum, spread

# Entries of the tables of an elimination: of the largest, and of all.
MOST_ENTRIES, MOST_IN_ALL = 2**25, 2**29


def core_bound(mrf: MRF, dual: Dual, order: Ints, costs: Floats) -> tuple[Floats, float]:
    """A base for each of the model's tables, and the least that any labelling pays above their sum.

    Inside the core the base is what a labelling pays, its `costs`, so that rounding takes nothing from its proof.
    """
    count, nothing = mrf.node_count, (mrf.least_costs, -np.inf)
    if not (len(order) == len(np.unique(order)) > 0 and 0 <= order.min() <= order.max() < count):
        return nothing
    is_core, regions = np.isin(np.arange(count), order), Regions(mrf, dual)
    arities = np.concatenate([np.ones(count, np.int64), np.full(len(regions.ends), 2), dual.arities])
    nodes, starts = np.concatenate([np.arange(count), regions.ends.ravel(), dual.nodes]), starts_of(arities)
    held = np.add.reduceat(is_core[nodes].astype(np.int64), starts[:-1])
    is_inside, first_parent = held == arities, count + len(regions.ends)
    is_touched = (held > 0) & (np.arange(len(held)) < first_parent + len(mrf.factors))
    # Each link: the parent, the child, and where its message lies.
    parents = np.repeat(np.arange(count, len(held)), np.append(np.full(len(regions.ends), 2), dual.child_counts))
    children = np.concatenate([regions.ends.ravel(), count + dual.children])
    of_edges = dual.edge_starts[:, None] + mrf.label_counts[regions.ends[:, :1]] * [0, 1]
    places, values = np.concatenate([of_edges.ravel(), dual.child_starts]), dual.values.copy()
    is_dropped, sizes = is_inside[parents], np.concatenate([mrf.label_counts, regions.sizes])
    values[ranges(places[is_dropped], sizes[children[is_dropped]])] = 0
    minima = Regions(mrf, dual._replace(values=values)).minima()[~is_touched & ~is_inside]

    own = np.append(np.arange(count + len(mrf.edges)), first_parent + np.arange(len(mrf.factors)))
    base = np.where(is_inside[own] & (costs < np.inf), costs, mrf.least_costs)
    scopes = {at: nodes[starts[at] : starts[at + 1]].tolist() for at in np.flatnonzero(is_touched).tolist()}
    links = np.flatnonzero(~is_dropped & (is_touched[parents] | is_touched[children]))
    slack = ROUNDING * (len(scopes) + 2 * len(links) + 4)
    tables = {at: np.zeros((*mrf.label_counts[scope], 1)) for at, scope in scopes.items()}
    for place in np.flatnonzero(is_touched[own]).tolist():
        excess = _table(mrf, place) - base[place]
        tables[own[place]] += (excess * (1 - slack * np.sign(excess)))[..., None]
    for parent, child, place in np.stack([parents, children, places], axis=1)[links].tolist():
        scope = nodes[starts[child] : starts[child + 1]].tolist()
        message = values[place:][: sizes[child]].reshape(*mrf.label_counts[scope], 1)
        if child in tables:
            tables[child] -= message + slack * np.abs(message)
        if parent in tables:
            tables[parent] += spread(message - slack * np.abs(message), scope, scopes[parent])
    breathe()
    is_allowed = np.split(mrf.unary < np.inf, mrf.unary_starts[1:-1])
    terms = [_projected(scopes[at], table, is_core, is_allowed) for at, table in tables.items()]
    if not _fits(terms, order.tolist()):
        return nothing
    return base, exact_sum(minima, float(least_sum(terms, order.tolist())[0]))


def _table(mrf: MRF, place: int) -> Floats:
    """The table at a place of `MRF.costs`."""
    edge = place - mrf.node_count
    if edge < 0:
        return mrf.unary[mrf.unary_starts[place] : mrf.unary_starts[place + 1]]
    if edge < len(mrf.edges):
        return mrf.edges.table(edge, *mrf.label_counts[mrf.edges.ends[edge]].tolist())
    return mrf.factors[edge - len(mrf.edges)].table


def _projected(scope: list[int], table: Floats, is_core: Bools, is_allowed: list[Bools]) -> Term:
    """Without forbidden labels, and minimised over nodes that are outside the core or have no choice."""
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

"""The cost tables of a core, the set of nodes that elimination solves exactly.

`certificate/core.py` states the lower bound that minimising their sum proves.
"""

import math
from collections.abc import Iterator

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, ranges, starts_of
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual.candidates import scopes_of
from lpdg_viz.solver.dual.gaps import region_gaps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.methods.elimination.buckets import Table

# Operations to solve and to check: for each entry of the elimination, and for each region that touches the core.
PER_ENTRY, _PER_REGION = 12, 150_000


def gaps_outside(relaxation: Relaxation, labelling: Ints, is_left_out: Bools) -> Floats:
    """Return each region's gap, with 0 for the regions that `is_left_out` flags."""
    gaps = region_gaps(relaxation, labelling)
    gaps[is_left_out] = 0
    return gaps


def regions_in(relaxation: Relaxation, is_core: Bools) -> tuple[Bools, Bools]:
    """Flag the regions that have some node in the core, and the regions that have all their nodes in it."""
    some, every = np.zeros((2, relaxation.region_count), bool)
    some[: len(is_core)] = every[: len(is_core)] = is_core
    first, second = is_core[relaxation.ends.T]
    edges = slice(len(is_core), len(is_core) + len(first))
    some[edges], every[edges] = first | second, first & second
    if len(larger := relaxation.larger_regions):
        scopes = scopes_of(relaxation.graph.regions[larger], relaxation.graph.members)
        some[larger] = np.logical_or.reduceat(is_core[scopes.nodes], scopes.starts[:-1])
        every[larger] = np.logical_and.reduceat(is_core[scopes.nodes], scopes.starts[:-1])
    return some, every


def price_of_tables(relaxation: Relaxation, is_core: Bools) -> float:
    """Estimate the operations to write out the tables that touch a core, or return inf if they are too many."""
    is_touched = regions_in(relaxation, is_core)[0]
    is_touched[relaxation.clusters] = False
    count, entries = int(is_touched.sum()), int(relaxation.graph.regions["size"][: len(is_touched)][is_touched].sum())
    return (
        _PER_REGION * count + 4 * PER_ENTRY * entries
        if count <= tuning.MOST_CORE_REGIONS and entries <= 2**26
        else math.inf
    )


def tables_of(relaxation: Relaxation, is_touched: Bools, is_inside: Bools) -> Iterator[tuple[list[int], Floats]]:
    """Yield the nodes and the table of each region that touches the core.

    If the core is the whole model, these are the model's own tables. Otherwise they are the reparameterised ones, with
    the messages to clusters inside the core added back.
    """
    tables, graph, is_whole = Tables(relaxation), relaxation.graph, is_inside[: relaxation.mrf.node_count].all()
    inner = graph.regions[relaxation.clusters[is_inside[relaxation.clusters] & ~is_whole]]
    children = graph.members[ranges(inner["start"] + inner["arity"], inner["children"])]
    sizes = graph.regions["size"]
    starts = starts_of(sizes[touched := np.flatnonzero(is_touched)])
    messages = graph.pool[ranges(inner["messages"], inner["message_size"])]
    taken = np.bincount(ranges(starts[touched.searchsorted(children)], sizes[children]), messages, starts[-1])
    for count, region in enumerate(touched.tolist()):
        table = tables.original(region) if is_whole else tables.reparameterised(region)
        yield tables.nodes(region), table + taken[starts[count] :][: table.size].reshape(table.shape)
        if count % 1024 == 0:
            allow_stop()


def domain_of(relaxation: Relaxation, node: int, first: int) -> list[int]:
    """Return a node's allowed labels with `first` in front, so that it wins ties; or [0] if none is allowed."""
    mrf = relaxation.mrf
    costs = mrf.unary[mrf.unary_starts[node] : mrf.unary_starts[node + 1]].tolist()
    return sorted((label for label, cost in enumerate(costs) if cost < np.inf), key=lambda label: label != first) or [0]


def restricted(nodes: list[int], table: Floats, domains: dict[int, list[int]]) -> Table:
    """Restrict a table to the labels in `domains`, and minimise it over nodes outside the core or with one label."""
    for axis, node in enumerate(nodes):
        table = table.take(domains[node], axis) if node in domains else table
    gone = tuple(axis for axis, node in enumerate(nodes) if len(domains.get(node, ())) < 2)
    return [node for axis, node in enumerate(nodes) if axis not in gone], table.min(gone)

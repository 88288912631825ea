"""Clusters that a person chooses."""

import math
from collections.abc import Iterable

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.model.limits import MAX_ARITY
from lpdg_viz.solver.dual.candidates import MAX_LENGTH, Candidates
from lpdg_viz.solver.dual.layout import CYCLE, TABLE
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.strategies.families import checked_nodes


def candidate_on(relaxation: Relaxation, nodes: Iterable[int], max_states: int) -> Candidates:
    """Return the candidate on these nodes: a cycle if their edges form a ring, and else a full table.

    Raises an `InputError` that says why, if no such cluster can be added.
    """
    scope = checked_nodes(relaxation, nodes)
    if not (ring := ring_through(scope, Tables(relaxation))):
        check_table(relaxation, scope, max_states)
    kind, members = (CYCLE, ring) if ring else (TABLE, scope)
    candidate = Candidates.describe(relaxation.graph, kind, np.array([len(scope)]), np.array(members))
    if not relaxation.open_among(candidate)[0]:
        raise InputError("a cluster or factor in the relaxation already ties these nodes together")
    if not relaxation.affordable(candidate):
        raise InputError("this cluster would take the solver past its memory limit")
    return candidate


def ring_through(scope: list[int], tables: Tables) -> list[int] | None:
    """Return the nodes in order if their edges form a ring, else None. Refuses nodes that no cluster would help."""
    if not 3 <= len(scope) <= MAX_LENGTH:
        raise InputError(f"a cluster needs 3 to {MAX_LENGTH} nodes, not {len(scope):,}")
    around = {node: [other for other in scope if tables.edge_between(node, other)] for node in scope}
    order, frontier = [], [scope[0]]
    while frontier:
        if (node := frontier.pop()) not in order:
            order.append(node)
            frontier += reversed(around[node])
    if len(order) < len(scope):
        raise InputError("these nodes are not connected by edges, so a cluster on them would tie nothing together")
    if sum(map(len, around.values())) < 2 * len(scope):
        raise InputError("these nodes contain no cycle, and on a tree the relaxation is already exact")
    return order if all(len(others) == 2 for others in around.values()) else None


def check_table(relaxation: Relaxation, scope: list[int], max_states: int) -> None:
    """Raise an `InputError` if a full table on these nodes would be too large."""
    states = math.prod(relaxation.mrf.label_counts[scope].tolist())
    if states > max_states or len(scope) > MAX_ARITY:
        raise InputError(
            f"these {len(scope)} nodes have {states:.3g} joint states, over the limit of {max_states:,}: "
            "choose fewer nodes, or allow larger clusters"
        )

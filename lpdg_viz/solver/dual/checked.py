"""Validating clusters that come from a file. Kernels check no index, so all that they rely on is checked here."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints, ranges
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.solver.dual.candidates import MAX_LENGTH, NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.layout import CYCLE, TABLE, Graph
from lpdg_viz.solver.frame import Scopes


def checked_candidates(relaxation: Any, saved: Mapping[str, np.ndarray]) -> Candidates:
    """Return the candidates whose scopes a snapshot holds. They must be of one kind."""
    found, *others = [*checked_batches(relaxation.graph, relaxation.mrf.label_counts, Scopes(**saved))] or [
        NO_CANDIDATES
    ]
    if others:
        raise InputError("the candidates are of several kinds")
    return found


def checked_batches(graph: Graph, counts: Ints, scopes: Scopes) -> Iterator[Candidates]:
    """Validate scopes and yield them as candidates, one batch for each run of cycles or of other clusters.

    `counts` is the number of labels of each node.
    """
    if not len(scopes):
        return
    nodes, sizes = scopes.nodes, np.diff(scopes.starts)
    longest = np.where(scopes.is_cycle, MAX_LENGTH, limits.MAX_ARITY)
    is_valid = scopes.starts[0] == 0 and scopes.starts[-1] == len(nodes) and ((sizes > 2) & (sizes <= longest)).all()
    if not (is_valid and nodes.min() >= 0 and nodes.max() < len(counts)):
        raise InputError("a cluster names no proper set of nodes")
    owners = np.repeat(np.arange(len(sizes)), sizes)
    keys, is_table = owners * len(counts) + nodes, ~scopes.is_cycle
    states = np.bincount(owners, np.log2(counts[nodes]))[is_table]
    if len(np.unique(keys)) < len(keys) or (np.diff(keys[is_table[owners]]) < 0).any() or (states > 24).any():
        raise InputError("a cluster repeats a node, is out of order or is too large")
    for run in np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(scopes.is_cycle)) + 1):
        kind = CYCLE if scopes.is_cycle[run[0]] else TABLE
        found = Candidates.describe(graph, kind, sizes[run], nodes[ranges(scopes.starts[run], sizes[run])])
        if (found.records["children"] < (sizes[run] if kind == CYCLE else 2)).any():
            raise InputError("a cluster lacks its edges")
        yield found

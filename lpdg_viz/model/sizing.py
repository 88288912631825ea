"""Checking that a model will fit in memory, from its scopes alone and before any of it is built."""

from collections.abc import Iterable, Iterator

import numpy as np

from lpdg_viz.arrays import Ints, starts_of
from lpdg_viz.model import limits
from lpdg_viz.slices import allow_stop

_CHUNK = 2**20  # pairs at a time
_ADVICE = "reduce the number of variables, labels, edges or factors"


def check_pairs(
    label_counts: Ints, pairs: Iterable[Ints], factors: int = 0, table_entries: int = 0, message_entries: int = 0
) -> None:
    """Refuse a model that would not fit with an edge for each distinct pair of nodes.

    The pairs come in chunks of the shape (pairs, 2), so counting ends as soon as the limit is passed.
    The other arguments count what the model holds besides its nodes and the messages of those edges.
    """
    node_count, keys = len(label_counts), np.empty(0, np.int64)
    table_entries += int(label_counts.sum())
    limits.check_memory(factors + node_count, table_entries, message_entries, _ADVICE)
    for chunk in pairs:
        first, second = chunk[chunk[:, 0] != chunk[:, 1]].T
        new = _distinct(np.minimum(first, second) * node_count + np.maximum(first, second))
        if len(keys):
            allow_stop()
            new = new[keys[np.searchsorted(keys, new).clip(max=len(keys) - 1)] != new]
        keys = np.insert(keys, np.searchsorted(keys, new), new)
        message_entries += int(label_counts[new // node_count].sum() + label_counts[new % node_count].sum())
        limits.check_memory(factors + node_count + len(keys), table_entries, message_entries, _ADVICE)


def in_chunks(ends: np.ndarray) -> Iterator[np.ndarray]:
    """Cut an array of pairs into pieces whose copies take little memory."""
    return (ends[start : start + _CHUNK] for start in range(0, len(ends), _CHUNK))


def check_scopes(label_counts: Ints, arities: Ints, scopes: Ints, edge_entries: int = 0) -> None:
    """Refuse factors that would not fit. `scopes` holds the nodes of every factor, end to end.

    The solver ties each two nodes of a larger factor with an edge, and passes a message from the factor to that edge.
    A factor of 32 variables therefore brings 496 edges. `edge_entries` is the size of the tables of the model's edges.
    """
    starts, groups = starts_of(arities)[:-1], []
    factors, tables, messages = 0, edge_entries, 0
    for arity in np.unique(arities[arities >= 2]).tolist():
        nodes = scopes[starts[arities == arity, None] + np.arange(arity)]
        if arity > 2:
            nodes = np.unique(np.sort(nodes, axis=1), axis=0)  # factors on one scope are added up
            counts = label_counts[nodes]
            pair_entries = int((counts.sum(axis=1) ** 2 - (counts**2).sum(axis=1)).sum()) // 2
            factors += len(nodes)
            tables += int(counts.prod(axis=1).sum())
            # Each pair has a message from the factor and, at worst, a table of its own of the same size.
            messages += 2 * pair_entries + limits.ENTRIES_PER_TIE * len(nodes) * arity * (arity - 1) // 2
        groups.append(nodes)
    check_pairs(label_counts, (chunk for nodes in groups for chunk in _pairs_within(nodes)), factors, tables, messages)


def _pairs_within(scopes: Ints) -> Iterator[Ints]:
    places = np.transpose(np.triu_indices(scopes.shape[1], 1))
    step = _CHUNK // len(places)
    return (scopes[start : start + step, places].reshape(-1, 2) for start in range(0, len(scopes), step))


def _distinct(keys: Ints) -> Ints:
    """Return the sorted distinct keys, like `np.unique`, whose hashing is several times slower than a sort here."""
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) != 0]

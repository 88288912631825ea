"""A part of a model, with the rest held at a labelling."""

from dataclasses import replace

import numpy as np

from lpdg_viz.arrays import Ints, ranges, starts_of
from lpdg_viz.model.mrf import MRF
from lpdg_viz.model.parts import Factor


def held_outside(mrf: MRF, nodes: Ints, labelling: Ints) -> tuple[MRF, Ints]:
    """Return the model of all costs at `nodes`, in which their other neighbours must keep their labels.

    Its nodes are numbered anew, so their numbers in `mrf` are returned too.
    """
    is_free = np.isin(np.arange(mrf.node_count), nodes)
    edges = mrf.edges.taken(np.flatnonzero(is_free[mrf.edges.ends].any(axis=1)))
    factors = [factor for factor in mrf.factors if is_free[list(factor.scope)].any()]
    kept = np.unique(np.concatenate([nodes, edges.ends.ravel(), *(factor.scope for factor in factors)]))
    counts, is_dense = mrf.label_counts[kept], edges.table_starts >= 0
    sizes = mrf.label_counts[edges.ends].prod(axis=1) * is_dense
    edges = replace(
        edges,
        ends=kept.searchsorted(edges.ends),
        tables=edges.tables[ranges(edges.table_starts, sizes)],
        table_starts=np.where(is_dense, starts_of(sizes)[:-1], -1),
    )
    is_allowed = np.repeat(is_free[kept], counts) | (ranges(0 * counts, counts) == np.repeat(labelling[kept], counts))
    unary = np.where(is_allowed, mrf.unary[ranges(mrf.unary_starts[kept], counts)], np.inf)
    moved = tuple(Factor(tuple(kept.searchsorted(scope).tolist()), table) for scope, table in factors)
    return MRF(counts, unary, edges, moved), kept

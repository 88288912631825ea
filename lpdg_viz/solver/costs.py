"""The model's costs as finite numbers, so that no kernel can form inf - inf.

A forbidden state costs a penalty that exceeds every allowed energy. Lowering a cost keeps any
lower bound valid, and a bound above every allowed energy proves that the model is infeasible.
"""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.model import MRF

# Some tools write a huge number for "forbidden". Left as it is, it would swamp float64.
_HUGE = 1e9


class FiniteCosts(NamedTuple):
    values: Floats  # unary, edge tables and factor tables, end to end
    constant: float
    penalty: float  # what stands for a forbidden state; infinite if there is none
    ceiling: float  # no labelling without a penalty has a higher energy
    only_forbidden: bool  # no finite cost was replaced, so passing the ceiling proves infeasibility


def finite_costs(mrf: MRF) -> FiniteCosts:
    """The costs with the penalty in place of each forbidden state."""
    tables = [mrf.edges.tables, *(factor.table.ravel() for factor in mrf.factors)]
    values = np.concatenate([mrf.unary, *tables]) if any(map(len, tables)) else mrf.unary
    if mrf.constant == np.inf:
        return FiniteCosts(values.clip(max=_HUGE), np.inf, _HUGE, -np.inf, True)
    if values.max() < _HUGE:
        return FiniteCosts(values, mrf.constant, np.inf, np.inf, True)
    edges = mrf.edges
    distances = float((np.abs(edges.weights) * np.minimum(edges.caps, mrf.label_counts.max())).sum())
    sizes = [factor.table.size for factor in mrf.factors]
    first_factor = len(mrf.unary) + len(edges.tables)
    starts = np.concatenate(
        [
            mrf.unary_starts[:-1],
            len(mrf.unary) + edges.table_starts[edges.table_starts >= 0],
            first_factor + np.cumsum([0, *sizes])[:-1],
        ]
    )

    def extent(below: float) -> float:
        return distances + float(np.maximum.reduceat(np.where(values < below, np.abs(values), 0), starts).sum())

    reach = extent(_HUGE)
    set_apart = 0 < 4 * (reach + 1) < values[values >= _HUGE].min() and reach > 0
    reach = reach if set_apart else extent(np.inf)
    penalty = 4 * (reach + 1)
    only_forbidden = bool(np.isinf(values[values > penalty]).all())
    return FiniteCosts(values.clip(max=penalty), mrf.constant, penalty, mrf.constant + reach + 1, only_forbidden)

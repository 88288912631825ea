"""The factors that `MRF.from_factors` takes, and the checks on them."""

from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Ints, starts_of
from lpdg_viz.errors import InputError
from lpdg_viz.model import limits
from lpdg_viz.model.arguments import check_cap
from lpdg_viz.model.conversion import as_costs, as_integers, as_numbers
from lpdg_viz.model.parts import FactorList
from lpdg_viz.model.sizing import check_scopes


class Potts(NamedTuple):
    """An edge that costs `weight` where its two nodes have different labels, for `MRF.from_factors`.

    Parameters
    ----------
    first, second : int
        The two nodes.
    weight : float
        The cost of different labels. A negative weight rewards them.

    Examples
    --------
    >>> from lpdg_viz import MRF, Potts
    >>> mrf = MRF.from_factors([2, 2], [Potts(0, 1, 1.5)])
    >>> mrf.energy([0, 0]), mrf.energy([0, 1])
    (0.0, 1.5)
    """

    first: int
    second: int
    weight: float


class TruncatedLinear(NamedTuple):
    """An edge that costs weight * min(|a - b|, cap) at the labels a and b, for `MRF.from_factors`.

    Parameters
    ----------
    first, second : int
        The two nodes.
    weight : float
        The cost of each unit of difference between the labels.
    cap : float
        The difference at which the cost stops growing; at least 1.

    Examples
    --------
    >>> from lpdg_viz import MRF, TruncatedLinear
    >>> mrf = MRF.from_factors([5, 5], [TruncatedLinear(0, 1, weight=0.5, cap=2)])
    >>> mrf.energy([0, 1]), mrf.energy([0, 4])
    (0.5, 1.0)
    """

    first: int
    second: int
    weight: float
    cap: float


AnyFactor = Potts | TruncatedLinear | tuple[Sequence[int], ArrayLike]


def listed_factors(counts: Ints, factors: Iterable[AnyFactor]) -> FactorList:
    """Check each factor against the nodes' label `counts`, and pack all of them into flat arrays."""
    advice = "use fewer factors or smaller tables, or Potts and TruncatedLinear edges"
    limits.check_memory(len(factors) if isinstance(factors, Sized) else 0, 0, 0, advice)
    arities, nodes, tables, sizes, weights, caps, entries = [], [], [], [], [], [], 0
    for index, factor in enumerate(factors):
        try:
            scope, table, weight, cap = _unpack(factor, counts)
        except (ValueError, TypeError, LookupError) as error:
            raise InputError(f"factor {index}: {error}") from None
        sizes.append(0 if table is None else table.size)
        entries += sizes[-1]
        limits.check_memory(index, entries, 0, advice)
        arities.append(len(scope))
        nodes += scope
        tables += [] if table is None else [table]
        weights.append(weight)
        caps.append(cap)
    arity_array, scopes, size_array = (np.array(each, np.int64) for each in (arities, nodes, sizes))
    check_scopes(counts, arity_array, scopes)
    return FactorList(
        arities=arity_array,
        scopes=scopes,
        table_starts=np.where(size_array > 0, starts_of(size_array)[:-1], -1),
        values=np.concatenate([np.empty(0), *tables], axis=None, dtype=np.float64),
        weights=np.array(weights, np.float64),
        caps=np.array(caps, np.float64),
    )


def _unpack(factor: AnyFactor, label_counts: Ints) -> tuple[list[int], np.ndarray | None, float, float]:
    """Check a factor, and return its nodes, table, weight and cap. The table is not copied, and may be None."""
    if isinstance(factor, Potts | TruncatedLinear):
        scope = _check_scope(factor[:2], len(label_counts))
        cap = factor.cap if isinstance(factor, TruncatedLinear) else 1.0
        check_cap(cap)
        weight = as_numbers(factor.weight, "the weight", masked=None)
        limits.check_costs(weight, "the weight")
        return scope, None, weight.item(), cap
    scope = _check_scope(factor[0], len(label_counts))
    table, shape = as_costs(factor[1], "the table"), tuple(label_counts[scope].tolist())
    if table.shape != shape:
        raise InputError(f"the table must have the shape {shape}, not {table.shape}")
    if table.size > limits.MAX_TABLE_SIZE:
        raise InputError(f"the table has {table.size:,} entries; the limit is {limits.MAX_TABLE_SIZE:,}")
    limits.check_costs(table, "costs")
    return scope, table, 0.0, 1.0


def _check_scope(nodes: Sequence[int], node_count: int) -> list[int]:
    given = as_numbers(nodes, "variables", masked=None)
    if given.size > limits.MAX_ARITY:
        raise InputError(f"the scope has {given.size} variables; the limit is {limits.MAX_ARITY}")
    scope: list[int] = as_integers(given, "variables").ravel().tolist()
    if len(set(scope)) < len(scope) or not all(0 <= node < node_count for node in scope):
        raise InputError(f"the scope must hold distinct variables below {node_count}, not {scope}")
    return scope

"""Rounding a model's costs to the whole numbers that toulbar2 needs.

A cost's excess is that cost minus the least cost in its table. Each excess is multiplied by a power of two and rounded
down. No labelling becomes more costly, so a lower bound on the rounded model is a lower bound on ours, however coarse
the rounding.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lpdg_viz.arrays import Floats, Ints, exact_sum
from lpdg_viz.model import MRF
from lpdg_viz.slices import slices
from lpdg_viz.solver.certificate import CERTIFICATE_GAP, unit_of

_BITS = 53  # of the upper bound: exact as a float, and toulbar2's sums of forbidden costs stay far from 2^63
SPARE_BITS = 3  # a better labelling may have a smaller threshold
_MOST_ENTRIES, _MOST_TABLES = 2**25, 500_000

Table = tuple[list[int], bytes]  # nodes, and whole numbers as float64


def refusal_of(mrf: MRF) -> str | None:
    """Return a sentence that says why a model is too large for toulbar2, or None if it is not."""
    for count, most, what in (
        (len(mrf.least_costs), _MOST_TABLES, "tables"),
        (_sizes(mrf).sum(), _MOST_ENTRIES, "table entries"),
    ):
        if count > most:
            return f"This model is too large for toulbar2: it would take {count:,} {what}, and the limit is {most:,}."
    return None


@dataclass(frozen=True, eq=False)
class Rounding:
    """A model whose excess costs are multiplied by 2**exponent and rounded down."""

    mrf: MRF
    exponent: int
    top: int  # only labellings that cost less are sought

    @classmethod
    def below(cls, mrf: MRF, labelling: Ints) -> "Rounding":
        """Choose a rounding fine enough to prove `labelling` optimal, or else the finest whose numbers fit."""
        excess = _excess(mrf, labelling)
        is_allowed, allowed = excess.max() < np.inf, excess[excess < np.inf]
        most = exact_sum(excess) if is_allowed else _largest_excess(mrf)
        fine = math.ceil(math.log2(len(excess) / CERTIFICATE_GAP) - math.log2(unit_of(allowed) or 1)) + SPARE_BITS
        exponent = min(fine, _BITS - math.frexp(most)[1])
        top = _whole(excess, exponent).sum() if is_allowed else 1.001 * math.ldexp(most, exponent) + 1
        return cls(mrf, exponent, int(top))

    def tables(self) -> Iterator[Table]:
        """Yield the rounded tables. As in toulbar2's own file readers, nodes come last and `3 * top` forbids."""
        mrf, counts = self.mrf, self.mrf.label_counts.tolist()
        pairs = (
            (ends, mrf.edges.table(edge, counts[ends[0]], counts[ends[1]]))
            for edge, ends in enumerate(mrf.edges.ends.tolist())
        )
        starts = itertools.pairwise(mrf.unary_starts.tolist())
        nodes = (([node], mrf.unary[start:stop]) for node, (start, stop) in enumerate(starts))
        waiting = itertools.chain(pairs, mrf.factors, nodes)
        sizes, least = np.roll(_sizes(mrf), -mrf.node_count), np.roll(mrf.least_costs, -mrf.node_count)
        for part in slices(sizes + 500, 2**21):  # a table takes as long as some hundreds of entries
            scopes, tables = zip(*itertools.islice(waiting, len(sizes[part])), strict=True)
            excess = np.concatenate([table.ravel() for table in tables]) - np.repeat(least[part], sizes[part])
            costs = np.minimum(_whole(excess, self.exponent), 3.0 * self.top)
            for scope, table in zip(scopes, np.split(costs, np.cumsum(sizes[part])[:-1]), strict=True):
                yield list(scope), table.tobytes()

    def cost(self, labelling: Ints) -> float:
        return float(_whole(_excess(self.mrf, labelling), self.exponent).sum())

    def gap(self, labelling: Ints, least: float) -> tuple[float, bool]:
        """Return an allowed labelling's gap, and whether it is small enough for a certificate.

        `least` is a lower bound on the rounded cost of every labelling.
        """
        excess = _excess(self.mrf, labelling)
        # Each excess, and their sum, was rounded once.
        gap = max(exact_sum(excess) * (1 + 2.0**-51) - math.ldexp(least, -self.exponent), 0.0)
        # Only half, since taking the gap from a large energy may round it to twice its size.
        return gap, gap <= CERTIFICATE_GAP * unit_of(excess) / 2


def _excess(mrf: MRF, labelling: Ints) -> Floats:
    return mrf.costs(labelling) - mrf.least_costs


def _whole(excess: Floats, exponent: int) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.floor(np.ldexp(excess, exponent))


def _sizes(mrf: MRF) -> Ints:
    """Return the number of entries in each table, in the order of `MRF.costs`."""
    larger = np.array([factor.table.size for factor in mrf.factors], np.int64)
    return np.concatenate([mrf.label_counts, mrf.label_counts[mrf.edges.ends].prod(axis=1), larger])


def _largest_excess(mrf: MRF) -> float:
    """Return an upper bound on the total excess of any allowed labelling, up to floating-point error."""
    values, starts, places = mrf.tables()
    edges = mrf.edges
    stored = np.maximum.reduceat(np.where(values < np.inf, values, -np.inf), starts) - mrf.least_costs[places]
    distances = np.abs(edges.weights) * np.minimum(edges.caps, mrf.label_counts[edges.ends].max(axis=1, initial=1))
    distances[edges.on_matrix] = np.ptp(edges.matrix_range(), axis=0)
    return float(stored.clip(min=0).sum() + distances.sum())

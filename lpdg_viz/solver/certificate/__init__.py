"""The independent check that a labelling is optimal, or that a model is infeasible.

Only this package gives those verdicts. It shares no code with the solver, so a bug there cannot fake a proof. The
"excess" of a cost is how far it lies above its table's minimum, and a "rise" is a lower bound on the total excess.
"""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints, exact_sum
from lpdg_viz.model import MRF
from lpdg_viz.solver.certificate.branching import search
from lpdg_viz.solver.certificate.core import core_bound
from lpdg_viz.solver.certificate.multiples import rounded_gap
from lpdg_viz.solver.certificate.regions import Dual, Regions
from lpdg_viz.solver.certificate.reuse import Checked as Checked
from lpdg_viz.solver.certificate.spins import SumOfSquares, factor_squares
from lpdg_viz.solver.certificate.sums import ROUNDING
from lpdg_viz.solver.frame import Proof

CERTIFICATE_GAP = 1e-4


class Proofs(NamedTuple):
    """The proofs to check in addition to the messages."""

    core: Ints | None = None  # nodes, in the order of their elimination
    squares: SumOfSquares | None = None
    is_branched: bool | None = None  # branch and bound on those squares closes the gap


class Verdict(NamedTuple):
    """The outcome of a check. `status` is None if nothing was proved beyond the bound."""

    status: Literal["optimal", "infeasible"] | None
    lower_bound: float
    energy: float
    threshold: float  # the largest gap that counts as optimal
    proof: Proof  # the kind of proof that gave the bound
    rounded_up_by: float = 0.0  # the part of the bound that is due to all costs being multiples of one number
    checked: Checked | None = None  # with which a later check need not repeat all of this one


def unit_of(excess: Floats) -> float:
    """Return the typical size of a model's costs, at most 1, judged by the excesses that a labelling pays."""
    return min(1.0, 4 * float(excess.sum()) / max(int(np.count_nonzero(excess)), 1))


def check(
    mrf: MRF,
    dual: Dual,
    labelling: Ints,
    proofs: Proofs | None = None,
    round_up: bool = False,
    earlier: Checked | None = None,
) -> Verdict:
    """Return the strongest verdict on a labelling that the messages or one of the other proofs support.

    With `round_up`, the bound is raised to the next energy that the model's costs can add up to.
    """
    core, squares, is_branched = proofs or Proofs()
    # With no messages the minima sum to 0, so messages that are not finite prove a rise of 0 too.
    is_usable = -1e100 < dual.values.min() <= dual.values.max() < 1e100
    regions = Regions(mrf, dual, earlier)
    rise = max(exact_sum(regions.minima), 0.0) if is_usable else 0.0
    costs = mrf.costs(labelling)
    judge = partial(_verdict, mrf, costs, round_up)
    verdicts = [judge(mrf.least_costs, rise, "messages")]
    if squares is not None and not verdicts[0].status and (factored := factor_squares(mrf, squares)):
        verdicts.append(judge(mrf.least_costs, factored.rise, "semidefinite"))
        if is_branched and not verdicts[-1].status:
            verdicts.append(judge(mrf.least_costs, search(mrf, squares, costs, round_up).rise, "branching"))
    if core is not None and is_usable and not verdicts[-1].status:
        verdicts.append(judge(*core_bound(regions, core, costs), "elimination"))
    strongest = max(verdicts, key=lambda verdict: (verdict.status is not None, verdict.lower_bound))
    return strongest._replace(checked=regions.inputs.kept(regions.minima) if is_usable else None)


def _verdict(mrf: MRF, costs: Floats, round_up: bool, base: Floats, rise: float, proof: Proof) -> Verdict:
    """Judge a labelling's `costs`, given that every energy is at least constant + sum(base) + rise."""
    energy, threshold = exact_sum(costs, mrf.constant), CERTIFICATE_GAP * unit_of(costs - mrf.least_costs)
    rise *= 1 - np.sign(rise) * 4 * ROUNDING
    # No base is below its table's minimum.
    if energy == np.inf and (mrf.constant == np.inf or rise > _largest_excess(mrf)):
        return Verdict("infeasible", np.inf, energy, threshold, proof)
    bound = exact_sum(base, mrf.constant, rise)
    gap = max(exact_sum(costs - base) * (1 + 4 * ROUNDING) - rise, energy - bound)
    rounded_up_by = 0.0
    if round_up and gap > 0 and (less := rounded_gap(mrf, costs, gap)) < gap:
        rounded_up_by, gap = gap - less, less
        bound = max(bound, exact_sum(costs, mrf.constant, -less))
    is_closed = max(gap, energy - bound) <= threshold
    return Verdict("optimal" if is_closed else None, bound, energy, threshold, proof, rounded_up_by)


def _largest_excess(mrf: MRF) -> float:
    """Return an upper bound on the total excess of any labelling of finite energy."""
    values, starts, regions = mrf.tables()
    edges, counts = mrf.edges, mrf.label_counts[mrf.edges.ends[:, 0]]
    excess = np.zeros(len(mrf.least_costs))
    excess[mrf.node_count :][: len(edges)] = np.abs(edges.weights) * np.minimum(edges.caps, counts - 1)
    least, greatest = edges.matrix_range()
    excess[mrf.node_count + edges.on_matrix] = greatest - least
    excess[regions] = np.maximum.reduceat(np.where(values < np.inf, values, -np.inf), starts) - mrf.least_costs[regions]
    return exact_sum(excess.clip(min=0)) * (1 + 8 * ROUNDING)

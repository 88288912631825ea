"""Local primal-dual gaps (equation 8), and their sums over candidates (equation 9).

A region's gap is t_r(x) - min t_r: how far labelling x is from the best state of its reparameterised cost. The gaps
of all regions sum to the energy less the lower bound.
"""

from functools import partial

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.kernels import gaps as kernels
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.threads import run_all
from lpdg_viz.solver.frame import Gaps

_WORTH_HALVING = 50_000  # from this many nodes on, two threads measure the gaps


def measure_gaps(relaxation: Relaxation, labelling: Ints, active: Bools, out: Floats | None = None) -> Floats:
    """Update `out` with the gaps of all regions at the active nodes."""
    out = np.zeros(relaxation.region_count) if out is None else out
    nodes, larger = np.flatnonzero(active), relaxation.larger_regions
    # Each region is written by one node alone, so the halves are independent.
    halves = [(nodes[: len(nodes) // 2], larger), (nodes[len(nodes) // 2 :], larger[:0])]
    parts = halves if len(nodes) >= _WORTH_HALVING else [(nodes, larger)]
    jobs = (partial(kernels.measure_gaps, relaxation.graph, labelling, some, active, rest, out) for some, rest in parts)
    run_all(relaxation.entries, *jobs)
    return out


def shares_of(relaxation: Relaxation, gaps: Floats, floor: float = 0.0) -> Floats:
    """Return each node's share of the gap: its own, plus an equal part of the gap of each region that contains it."""
    shares = np.zeros(relaxation.mrf.node_count)
    kernels.share_gaps(relaxation.graph, gaps, floor, shares)
    return shares


def model_costs(relaxation: Relaxation, labelling: Ints, shift: int = 0) -> Floats:
    """Return a labelling's cost in each block of 2 ** shift regions. A forbidden state costs the finite penalty."""
    count = relaxation.region_count
    costs = np.zeros(((count - 1) >> shift) + 1)
    # A user's labelling reaches this kernel first. It may be read-only, which would make numba compile again.
    kernels.model_costs(relaxation.graph, np.require(labelling, np.int64, ["C", "W"]), count, shift, costs)
    return costs


def energy_of(relaxation: Relaxation, labelling: Ints) -> float:
    """Return a labelling's energy under the kernels' finite costs, without the model's constant."""
    return float(model_costs(relaxation, labelling, 4).sum())


def region_gaps(relaxation: Relaxation, labelling: Ints, known: tuple[Ints, Floats] | None = None) -> Floats:
    """Return every region's gap under the kernels' finite costs.

    `known` is another labelling and its gaps, which are reused where the two labellings agree.
    """
    active = labelling != known[0] if known else np.ones(len(labelling), bool)
    return measure_gaps(relaxation, labelling, active, known[1].copy() if known else None)


def full_gaps(relaxation: Relaxation, labelling: Ints, gaps: Floats) -> Floats:
    """Convert `gaps` to the model's own costs, by adding back what was cut off where a cost was lowered."""
    if relaxation.costs.penalty < np.inf:
        mrf, gaps = relaxation.mrf, gaps.copy()
        excess = mrf.costs(labelling) - mrf.least_costs
        lowered = np.flatnonzero(excess >= relaxation.costs.penalty)
        regions = np.append(np.arange(mrf.node_count + len(mrf.edges)), relaxation.factors)[lowered]
        records = relaxation.graph.regions[regions]
        # A repelling Potts edge's excess is counted from its weight.
        charged = model_costs(relaxation, labelling)[regions] - records["ceiling"].clip(max=0)
        gaps[regions] += excess[lowered] - charged
    return gaps


def split_gaps(relaxation: Relaxation, labelling: Ints, gaps: Floats) -> Gaps:
    """Return the `full_gaps` by kind of region. Those of the nodes and the edges may be views of `gaps`."""
    gaps = full_gaps(relaxation, labelling, gaps)
    return Gaps(
        per_node=gaps[: relaxation.mrf.node_count],
        per_edge=gaps[relaxation.mrf.node_count :][: len(relaxation.ends)],
        per_factor=gaps[relaxation.factors],
        per_cluster=gaps[relaxation.clusters],
        per_pixel=shares_of(relaxation, gaps),
    )


def lpdg_of(relaxation: Relaxation, candidates: Candidates, gaps: Floats) -> Floats:
    """Return each candidate's LPDG score (equation 9), the sum of the gaps of the regions inside it."""
    scores = np.empty(len(candidates))
    kernels.lpdg_scores(relaxation.graph, candidates.records, candidates.members, gaps, scores)
    return scores

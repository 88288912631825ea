"""The method of Batra, Nowozin and Kohli (2011) for pairwise models, in plain NumPy.

This module is for reading. It is slow, it takes only finite costs, and it uses nothing else of the package.
The fast solver takes the same steps under `Options.paper()`. Equation numbers are those of the paper.

**The problem.** Give each node i a label x_i, so that the energy is as low as possible:

    E(x) = sum over nodes of theta_i(x_i) + sum over edges of theta_ij(x_i, x_j)

**The bound.** A *region* A is a node, an edge or a cluster of nodes, and theta_A is its table of costs. Moving cost
from one table to another so that E(x) stays the same for every x is a *reparameterisation* (equation 5). No labelling
can do better than the least entry of every table, so each reparameterisation proves a lower bound:

    D = sum over regions of min theta_A  <=  E(x)

D is the dual objective of a linear programming (LP) relaxation, and message passing raises it. If D reaches the energy
of a labelling, that labelling is optimal. If D stops short, a new cluster lets it rise further. The paper's idea is
that the gap E(x) - D splits into one *local gap* for each region, and that these show where to put the cluster.

**Notation.** A region is a tuple of nodes: `(i,)`, `(i, j)` with i < j, or the nodes of a cycle in order round it.
`theta` maps each region to an array with one axis for each of its nodes, and `x[i]` is the label of node i.

Examples
--------
Three nodes with two labels pay 1 for each pair that agrees. One pair must agree, but no single edge can see that.

>>> theta = {(i,): np.zeros(2) for i in range(3)} | {edge: np.eye(2) for edge in [(0, 1), (0, 2), (1, 2)]}
>>> theta[0,], theta[1,] = np.array([0, 0.25]), np.array([0.25, 0])
>>> for step in cluster_pursuit(theta, triplets(theta)):
...     print(step.phase, round(step.lower_bound, 2), step.chosen, step.status)  # doctest: +ELLIPSIS
relax ...
score 0.25 [(0, 1, 2)] None
add 0.25 [(0, 1, 2)] None
tighten 1.0 [(0, 1, 2)] optimal
"""

from collections.abc import Iterator
from itertools import combinations, count
from typing import NamedTuple

import numpy as np

Region = tuple[int, ...]
Tables = dict[Region, np.ndarray]

SCORES = ("sontag", "crisp-sontag", "lpdg", "hybrid", "random")
TOLERANCE = 1e-4  # the paper counts a smaller gap as closed, and a smaller gain as none
ROUNDING = 1e-9  # a smaller difference is an error of floating point


# Bounds and local gaps


def lower_bound(theta: Tables) -> float:
    """D = sum over A of min theta_A."""
    return float(sum(table.min() for table in theta.values()))


def energy(theta: Tables, x: list[int]) -> float:
    """E(x) = sum over A of theta_A(x_A)."""
    return float(sum(table[tuple(x[i] for i in region)] for region, table in theta.items()))


def decode(theta: Tables) -> list[int]:
    """x_i = argmin theta_i, for each node on its own."""
    return [int(theta[node].argmin()) for node in sorted(theta) if len(node) == 1]


def local_gaps(theta: Tables, x: list[int]) -> dict[Region, float]:
    """l(A) = theta_A(x_A) - min theta_A (equation 8). None is negative, and together they make E(x) - D."""
    return {region: float(table[tuple(x[i] for i in region)] - table.min()) for region, table in theta.items()}


# Message passing


def children(region: Region) -> list[Region]:
    """The regions that a region trades cost with: the two nodes of an edge, or the edges round a cluster."""
    if len(region) == 2:
        return [(i,) for i in region]
    return [(min(i, j), max(i, j)) for i, j in zip(region, region[1:] + region[:1], strict=True)]


def spread(table: np.ndarray, child: Region, region: Region) -> np.ndarray:
    """View a child's table with the axes of the region, so that it can be added to the region's table."""
    padded = table.reshape(table.shape + (1,) * (len(region) - len(child)))
    return np.moveaxis(padded, range(len(child)), [region.index(i) for i in child])


def min_marginal(table: np.ndarray, region: Region, child: Region) -> np.ndarray:
    """For each labelling of a child, the least entry of the region's table that agrees with it."""
    child_first = np.moveaxis(table, [region.index(i) for i in child], range(len(child)))
    return child_first.min(axis=tuple(range(len(child), len(region))))


def pooled(theta: Tables, region: Region) -> np.ndarray:
    """The sum of the tables of a region's children, as one table over the region."""
    return np.asarray(sum(spread(theta[child], child, region) for child in children(region)))


def mplp_update(theta: Tables, region: Region) -> None:
    """Raise D as far as one edge or cluster can, by max-product linear programming (MPLP).

    The region pools its children's costs with its own, and hands each child B an equal share of its min-marginal:

        J       = theta_A + sum over B of theta_B
        theta_B = (min of J given x_B - min J) / number of children
        theta_A = J - sum over B of theta_B

    What moves between two tables is a *message*. The last line keeps every energy as it was.
    """
    joint = theta[region] + pooled(theta, region)
    for child in children(region):
        theta[child] = (min_marginal(joint, region, child) - joint.min()) / len(children(region))
    theta[region] = joint - pooled(theta, region)


def sweep(theta: Tables) -> None:
    """Update every cluster, newest first, and then every edge."""
    for region in [cluster for cluster in reversed(theta) if len(cluster) > 2] + edges(theta):
        mplp_update(theta, region)


# Candidate clusters


def edges(theta: Tables) -> list[Region]:
    """All edges, in ascending order."""
    return sorted(region for region in theta if len(region) == 2)


def neighbours(theta: Tables, i: int) -> list[int]:
    """The nodes that share an edge with node i, in ascending order."""
    return [j for edge in edges(theta) if i in edge for j in edge if j != i]


def triplets(theta: Tables) -> list[Region]:
    """All triangles of the graph (the paper's example 1)."""
    return [(i, j, k) for i, j in edges(theta) for k in neighbours(theta, j) if k > j and (i, k) in theta]


def four_cycles(theta: Tables) -> list[Region]:
    """All cycles a - b - c - d that have no diagonal, such as the squares of a grid (the paper's example 2)."""
    return [
        (a, b, c, d)
        for a in sorted({edge[0] for edge in edges(theta)})
        for b, d in combinations(neighbours(theta, a), 2)
        for c in neighbours(theta, b)
        if a < min(b, c) and c in neighbours(theta, d) and (a, c) not in theta and (b, d) not in theta
    ]


# Scores


def lpdg_score(gaps: dict[Region, float], cluster: Region) -> float:
    """The local primal-dual gap (LPDG) score: the sum of l(B) over a cluster's nodes and edges (equation 9)."""
    score = sum(gaps[i,] for i in cluster) + sum(gaps[edge] for edge in children(cluster))
    return score if score > ROUNDING else 0.0


def sontag_score(theta: Tables, cluster: Region) -> float:
    """min (sum of theta_e) - sum of (min theta_e), over a cluster's edges e (equation 10, for minimising).

    This is the gain in D from the cluster's first update. It visits every labelling of the cluster, so it is slow.
    """
    score = float(pooled(theta, cluster).min() - sum(theta[edge].min() for edge in children(cluster)))
    return score if score > ROUNDING else 0.0


def choose(
    theta: Tables, candidates: list[Region], score: str, batch: int, top_k: int, random: np.random.Generator
) -> list[Region]:
    """Return the best `batch` candidates under one of the five scores. Ties go to the earlier candidate."""
    gaps = local_gaps(theta, decode(theta))
    with_gap = [cluster for cluster in candidates if lpdg_score(gaps, cluster) > 0]
    by_lpdg = sorted(with_gap, key=lambda cluster: -lpdg_score(gaps, cluster))
    match score:
        case "random":
            return [candidates[i] for i in random.choice(len(candidates), min(batch, len(candidates)), replace=False)]
        case "lpdg":
            return by_lpdg[:batch]
        case "sontag":
            shortlist = candidates
        case "crisp-sontag":  # where LPDG is 0, so is Sontag's score
            shortlist = with_gap
        case "hybrid":  # the quick score proposes, and the slow one decides
            shortlist = sorted(by_lpdg[: max(top_k, batch)], key=candidates.index)
        case _:
            raise ValueError(f"the score must be one of {', '.join(SCORES)}, not {score!r}")
    return sorted(shortlist, key=lambda cluster: -sontag_score(theta, cluster))[:batch]


# Algorithm 1


class Step(NamedTuple):
    """Where cluster pursuit stands after one step."""

    phase: str  # what the step did: "relax", "score", "add" or "tighten"
    lower_bound: float
    energy: float  # of the best labelling so far
    labelling: list[int]  # the best so far
    gaps: dict[Region, float]  # against that labelling
    chosen: list[Region]  # in the latest round
    status: str | None  # in the last step, why it is the last: "optimal", "exhausted" or "stalled"


def cluster_pursuit(
    model: Tables,
    candidates: list[Region],
    score: str = "hybrid",
    *,
    batch: int = 20,
    top_k: int = 60,
    first_sweeps: int = 1000,
    sweeps_per_round: int = 20,
    seed: int = 0,
) -> Iterator[Step]:
    """Run Algorithm 1 on a model's node and edge tables, and yield each step. The model is left as it is."""
    theta, best = dict(model), decode(model)
    chosen: list[Region] = []

    def report(phase: str, status: str | None = None) -> Step:
        nonlocal best
        if energy(model, x := decode(theta)) < energy(model, best) - ROUNDING:
            best = x
        bound, least = lower_bound(theta), energy(model, best)
        status = "optimal" if least - bound <= TOLERANCE else status  # lines 10 to 12
        return Step(phase, bound, least, best, local_gaps(theta, best), chosen, status)

    for _ in range(first_sweeps):  # line 9: solve the relaxation that has only nodes and edges
        before = lower_bound(theta)
        sweep(theta)
        yield (step := report("relax"))
        if step.status:
            return
        if step.lower_bound - before < TOLERANCE:
            break

    for rounds in count():
        chosen = choose(theta, candidates, score, batch, top_k, np.random.default_rng([seed, rounds]))  # line 13
        yield report("score")

        for cluster in chosen:  # line 17: a table of zeros changes neither the bound nor any energy
            theta[cluster] = np.zeros([len(theta[i,]) for i in cluster])
        candidates = [cluster for cluster in candidates if cluster not in chosen]
        yield report("add")

        before = lower_bound(theta)
        for sweeps in range(1, sweeps_per_round + 1):  # line 9 again, starting from the present tables
            sweep(theta)
            status = None
            if sweeps == sweeps_per_round and not candidates:
                status = "exhausted"
            elif sweeps == sweeps_per_round and lower_bound(theta) - before <= TOLERANCE:  # in place of line 14
                status = "stalled"
            yield (step := report("tighten", status))
            if step.status:
                return

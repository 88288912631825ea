"""`Frame`, the state of a run after one step, and its parts. They are immutable and share nothing with the solver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, read_only, starts_of

Phase = Literal["start", "relax", "score", "add", "tighten", "eliminate", "accept", "audit", "edit"]
Status = Literal[
    "optimal",
    "within_tolerance",
    "stalled",
    "exhausted",
    "time_limit",
    "interrupted",
    "infeasible",
    "relaxed",
    "audited",
]
Proof = Literal["messages", "elimination", "semidefinite", "branching", "search"]
PROOFS: tuple[Status, ...] = ("optimal", "infeasible")
STOPPED: tuple[Status, ...] = ("time_limit", "interrupted")  # stopped from outside; such a run can be continued


@dataclass(frozen=True, eq=False)
class _ReadOnlyArrays:
    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                read_only(value)


@dataclass(frozen=True, eq=False)
class Scopes(_ReadOnlyArrays):
    """An immutable sequence of tuples of nodes, stored in flat arrays. A cycle's nodes are in order round it."""

    starts: Ints  # where each tuple begins in `nodes`, and then the length of `nodes`
    nodes: Ints
    is_cycle: Bools  # for each tuple; a cluster that is no cycle covers all edges among its nodes

    @classmethod
    def joined(cls, parts: Sequence[Scopes]) -> Scopes:
        """Return the sets of all these sequences, in order."""
        sizes = np.concatenate([np.zeros(0, np.int64), *(np.diff(part.starts) for part in parts)])
        nodes = np.concatenate([sizes[:0], *(part.nodes for part in parts)])
        return cls(starts_of(sizes), nodes, np.concatenate([sizes[:0] > 0, *(part.is_cycle for part in parts)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        nodes = self.nodes.tolist()
        return (tuple(nodes[start:stop]) for start, stop in pairwise(self.starts.tolist()))

    def __getitem__(self, index: int) -> tuple[int, ...]:
        index = range(len(self))[index]
        return tuple(self.nodes[self.starts[index] : self.starts[index + 1]].tolist())


@dataclass(frozen=True, eq=False)
class Gaps(_ReadOnlyArrays):
    """Local primal-dual gaps: where a labelling's energy exceeds the lower bound (equation 8 of the paper).

    The local gap of a node, edge, factor or cluster is its reparameterised cost at the labelling, less its least
    reparameterised cost. A forbidden state has an infinite gap.

    Attributes
    ----------
    per_node : ndarray of float
        The gap of each node.
    per_edge : ndarray of float
        The gap of each row of `Frame.edges`.
    per_factor : ndarray of float
        The gap of each of `MRF.factors`.
    per_cluster : ndarray of float
        The gap of each of `Frame.clusters`.
    per_pixel : ndarray of float
        Each node's share of all the gaps above, to draw as a picture. It sums to `total` by itself.
    total : float
        The sum of the first four arrays, which is the labelling's energy less the lower bound.

    Examples
    --------
    >>> from lpdg_viz import Options, example, solve
    >>> gaps = solve(example("triangle"), Options(tighten=False)).frame.gaps
    >>> len(gaps.per_edge), round(gaps.total, 3)
    (3, 2.0)
    """

    per_node: Floats
    per_edge: Floats
    per_factor: Floats
    per_cluster: Floats
    per_pixel: Floats

    @property
    def total(self) -> float:
        """The labelling's energy less the lower bound (Proposition 2)."""
        return float(self.per_pixel.sum())


@dataclass(frozen=True, eq=False)
class Clusters(_ReadOnlyArrays):
    """The clusters in the relaxation, oldest first."""

    nodes: Scopes
    is_frozen: Bools  # sweeps skip a frozen cluster, but it still counts in the bound
    added_at: Ints  # the step at which each was added

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False)
class Ranking(_ReadOnlyArrays):
    """The candidates with the highest LPDG at this step, best first."""

    nodes: Scopes
    lpdg: Floats
    sontag: Floats
    open_count: int  # how many candidates are not yet added, listed here or not
    loose_count: int  # how many of them have an LPDG above zero

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False, repr=False)
class Frame(_ReadOnlyArrays):
    """The immutable state of a run after one step, from `Solver.step`, `Result.frame` or a recorded run.

    Attributes
    ----------
    step, sweeps, rounds : int
        The counts so far of steps, of sweeps of message passing, and of rounds of adding clusters.
    phase : str
        What the step did: "start", "relax" (a sweep before any cluster), "score", "add", "tighten" (a later sweep),
        "eliminate", "accept" (see `Solver.offer`), "edit" (see `Solver.update`) or "audit".
    status : str or None
        Why the run ended (see `Result`), or None while it goes on.
    lower_bound, gap : float
        The lower bound on the energy, and `energy - lower_bound`.
    labelling, energy, gaps : ndarray of int, float, Gaps
        The best labelling so far, its energy and its local gaps.
    decoded, decoded_energy, decoded_gaps : ndarray of int, float, Gaps
        The same for the labelling in which each node independently takes the label that the relaxation prefers.
    edges : ndarray of int, shape (edges, 2)
        The model's edges, then any that the solver added.
    clusters : Clusters
        The clusters in the relaxation, oldest first: their `nodes`, the step they were `added_at`, and `is_frozen` for
        those that sweeps skip.
    candidates : Ranking
        The candidate clusters with the highest local primal-dual gap: their `nodes`, and the scores `lpdg` and
        `sontag`. `open_count` counts all candidates, and `loose_count` those with a gap.
    chosen : sequence of tuple of int
        The nodes of the clusters that the latest round chose.
    method : str
        The method that took the step.
    beyond : tuple of str
        What the run has used that the paper lacks: "annealing", "large moves", "elimination", "semidefinite",
        "branch and bound" or "rounding".
    core : ndarray of int
        The nodes that this step solved exactly.
    proof : str or None
        What proves the status "optimal" or "infeasible" (see `Result`).

    Examples
    --------
    >>> from lpdg_viz import Options, example, solve
    >>> frame = solve(example("triangle"), Options.paper()).frame
    >>> frame.energy, list(frame.clusters.nodes)
    (5.0, [(0, 1, 2)])
    """

    step: int
    phase: Phase
    status: Status | None
    sweeps: int
    rounds: int
    lower_bound: float
    energy: float
    labelling: Ints
    gaps: Gaps
    decoded_energy: float
    decoded: Ints
    decoded_gaps: Gaps
    edges: Ints
    clusters: Clusters
    candidates: Ranking
    chosen: Scopes
    method: str = "clusters"
    beyond: tuple[str, ...] = ()
    core: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    proof: Proof | None = None

    @property
    def gap(self) -> float:
        """The best energy less the lower bound."""
        return gap_between(self.energy, self.lower_bound)

    def __repr__(self) -> str:
        return f"Frame(step={self.step}, phase={self.phase!r}, lower_bound={self.lower_bound}, gap={self.gap})"


def summing_to(gaps: Gaps, total: float, noise: float) -> Gaps:
    """Adjust local gaps so that they sum to `total`, when the reported bound is not the one that they came from.

    They are scaled in proportion. But if most of the total is missing, the missing part is an allowance for rounding,
    which belongs to no one place, and scaling would magnify noise. The nodes then share that part equally, provided
    that it exceeds `noise`.
    """
    own = gaps.total
    if max(own, total) == np.inf or own == total:
        return gaps
    if total - own > max(own, noise):
        share = (total - own) / len(gaps.per_node)
        return replace(gaps, per_node=gaps.per_node + share, per_pixel=gaps.per_pixel + share)
    if not own or abs(total - own) <= 1e-10 * total:  # they sum to it already, to ten digits
        return gaps
    return replace(gaps, **{name: total / own * values for name, values in vars(gaps).items()})


def gap_between(energy: float, lower_bound: float) -> float:
    """Return energy - lower_bound, but at least 0, and infinite if no feasible labelling is known."""
    return np.inf if energy == np.inf else max(energy - lower_bound, 0.0)

"""What one step leaves behind. Frames are immutable and share nothing with the solver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints, read_only, starts_of

Phase = Literal["start", "relax", "score", "add", "tighten", "eliminate"]
Status = Literal[
    "optimal",
    "within_tolerance",
    "stalled",
    "exhausted",
    "time_limit",
    "interrupted",
    "infeasible",
    "relaxed",
]
Proof = Literal["messages", "elimination", "semidefinite", "search"]
PROOFS: tuple[Status, ...] = ("optimal", "infeasible")
STOPPED: tuple[Status, ...] = ("time_limit", "interrupted")  # from outside, so the run goes on when it is asked to


@dataclass(frozen=True, eq=False)
class _Locked:
    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                read_only(value)


@dataclass(frozen=True, eq=False)
class Scopes(_Locked):
    """An immutable sequence of sets of nodes. A cycle's nodes are in order round it."""

    starts: Ints
    nodes: Ints
    is_cycle: Bools  # otherwise a cluster covers all edges among its nodes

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
class Gaps(_Locked):
    """Local primal-dual gaps (equation 8) against one labelling. A forbidden state has an infinite gap."""

    per_node: Floats
    per_edge: Floats  # one for each row of `Frame.edges`
    per_factor: Floats  # one for each of `MRF.factors`
    per_cluster: Floats  # one for each of `Frame.clusters`
    per_pixel: Floats  # each node's share of all the above

    @property
    def total(self) -> float:
        """The labelling's energy less the lower bound (Proposition 2)."""
        return float(self.per_pixel.sum())


@dataclass(frozen=True, eq=False)
class Clusters(_Locked):
    """The clusters in the relaxation, oldest first."""

    nodes: Scopes
    is_frozen: Bools  # sweeps pass it over, but it counts in the bound
    added_at: Ints  # the step

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False)
class Ranking(_Locked):
    """The candidates with the highest LPDG at this step, best first."""

    nodes: Scopes
    lpdg: Floats
    sontag: Floats
    open_count: int  # of all candidates not yet added
    loose_count: int  # of those whose LPDG is not zero

    def __len__(self) -> int:
        return len(self.nodes)


@dataclass(frozen=True, eq=False, repr=False)
class Frame(_Locked):
    """The solver's state after one step."""

    step: int
    phase: Phase  # what the step did
    status: Status | None  # why the run ended, if it has
    sweeps: int
    rounds: int
    lower_bound: float
    energy: float
    labelling: Ints  # the best so far
    gaps: Gaps
    decoded_energy: float
    decoded: Ints  # the relaxation's own, independent decoding
    decoded_gaps: Gaps
    edges: Ints  # (edges, 2): the model's, then chords that the solver added
    clusters: Clusters
    candidates: Ranking
    chosen: Scopes  # the latest round's picks
    method: str = "clusters"  # which took the step
    beyond: tuple[str, ...] = ()  # what the run has used that the paper lacks: annealing, elimination, semidefinite
    core: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # the nodes that this step solved exactly
    proof: Proof | None = None  # of a status that is optimal or infeasible

    @property
    def gap(self) -> float:
        """The best energy less the lower bound."""
        return gap_between(self.energy, self.lower_bound)

    def __repr__(self) -> str:
        return f"Frame(step={self.step}, phase={self.phase!r}, lower_bound={self.lower_bound}, gap={self.gap})"


def summing_to(gaps: Gaps, total: float, noise: float) -> Gaps:
    """Return gaps that sum to `total`: the gap to a bound other than the one that they were measured against.

    They are scaled in proportion. If most of the total is missing, it is an allowance for rounding, which belongs
    to no place, and scaling would magnify noise. The nodes then share it equally. A difference within `noise` is left.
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
    """The difference, never negative by rounding, and infinite without a feasible labelling."""
    return np.inf if energy == np.inf else max(energy - lower_bound, 0.0)

"""The read-only view through which everything outside this package sees a solver."""

import copy
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver import stopping
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.dual.candidates import Candidates, scopes_of
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of, full_gaps, lpdg_of, region_gaps, split_gaps
from lpdg_viz.solver.dual.kernels.layout import CYCLE
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.dual.threads import run_all
from lpdg_viz.solver.frame import Clusters, Frame, Gaps, Method, Phase, Proof, Ranking, Scopes, gap_between, summing_to
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.decoding import decode_independently, margins
from lpdg_viz.solver.semidefinite.gaps import SpinParts, spin_clusters, spin_gaps, spin_parts, spin_ranking
from lpdg_viz.solver.semidefinite.inequalities import scopes_of as spin_scopes
from lpdg_viz.solver.semidefinite.spins import spins_of
from lpdg_viz.solver.state import State
from lpdg_viz.solver.strategies import manual
from lpdg_viz.solver.strategies.scores import best_of

# A frame lists this many candidates, or fewer if their tables would pass this many entries.
_RANKED = 300
_NOISE = 1e-9  # of the unit of the costs
_RANKED_ENTRIES = 2**20
_UNRANKED = Ranking(
    Scopes(np.zeros(1, np.int64), np.zeros(0, np.int64), np.zeros(0, bool)), np.zeros(0), np.zeros(0), 0, 0
)


def check_relaxations(mrf: MRF, planned: Iterable[Options | None]) -> None:
    """Says why if the model cannot take a relaxation that any of these options name. It needs no solver."""
    if any(options and options.relaxation == "semidefinite" for options in planned):
        spins_of(mrf)


class ClusterParts(NamedTuple):
    kind: str  # "factor", "cluster" or "candidate"
    ring: list[int] | None  # a cycle's nodes, in order round it
    children: list[int]
    terms: list[int]  # the regions whose gaps its LPDG sums
    sontag: float
    added_at: int | None


class Glance:
    """The best labelling's gaps at the last look. While the sweeps keep their focus, only those within it change."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._labelling: Ints = np.zeros(0, np.int64)
        self._gaps = np.zeros(0)

    def renew(self, state: State, labelling: Ints) -> Floats:
        focus = state.sweeper.focus
        # No label is -1, so the nodes in the focus count as changed.
        known = (np.where(focus.active, -1, self._labelling), self._gaps) if focus is self._focus else None
        self._gaps = region_gaps(state.relaxation, labelling, known)
        self._focus, self._labelling = focus, labelling
        return self._gaps


class Inspector:
    """It follows the solver as that moves on, and nothing asked of it affects the run."""

    def __init__(self, state: State) -> None:
        self._state, self._progress = state, state.progress
        self.mrf = state.relaxation.mrf

    @property
    def _relaxation(self) -> Relaxation:
        return self._state.relaxation

    @property
    def step(self) -> int:
        return self._progress.step

    @property
    def phase(self) -> Phase:
        return self._progress.phase

    @property
    def next_phase(self) -> Phase:
        return self._progress.next_phase

    @property
    def sweeps(self) -> int:
        return self._progress.sweeps

    @property
    def rounds(self) -> int:
        return self._progress.rounds

    @property
    def method(self) -> Method:
        return self._state.beyond.method

    @property
    def beyond(self) -> tuple[str, ...]:
        return self._state.beyond.used

    @property
    def cluster_count(self) -> int:
        return len(spin_clusters(self._state.vectors) if self._has_vectors else self._relaxation.clusters)

    @property
    def _has_vectors(self) -> bool:
        return self.method == "semidefinite"

    @property
    def gap(self) -> float:
        return self._state.gap

    @property
    def pairwise_bound(self) -> float | None:
        """The bound when the first round began."""
        return self._progress.pairwise_bound

    @property
    def proof(self) -> Proof | None:
        """What shows that the run's status is optimal or infeasible."""
        verdict = self._progress.verdict
        return verdict.proof if verdict and self._progress.status in ("optimal", "infeasible") else None

    @property
    def is_torn(self) -> bool:
        """Whether a step was given up halfway."""
        return self._progress.is_torn

    def is_reopened_by(self, options: Options) -> bool:
        return stopping.is_reopened_by(self._state, options)

    def check_relaxation(self, options: Options) -> None:
        """Says why if the model cannot take the relaxation that these options name."""
        if options.relaxation == "semidefinite":
            self._state.beyond.spins(self.mrf)

    def memory_needed(self) -> int:
        return int(self._relaxation.memory_needed() + self._relaxation.graph.scratch.nbytes)

    def copy_state(self) -> State:
        """A state of the caller's own, to try things on."""
        return copy.deepcopy(self._state)

    def tables(self) -> Tables:
        """The regions' tables, until the next step."""
        return Tables(self._relaxation)

    def messages(self) -> Floats:
        return self._relaxation.messages()

    def proofs(self) -> Proofs:
        return self._state.beyond.proofs()

    def clusters(self) -> Clusters:
        """Those that the messages pass through, whichever method took the step."""
        relaxation = self._relaxation
        return Clusters(
            nodes=scopes_of(relaxation.graph.regions[relaxation.clusters], relaxation.graph.members),
            is_frozen=~np.isin(relaxation.clusters, self._state.sweeper.focus.clusters),
            added_at=self._added_at(relaxation.clusters),
        )

    def notes(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(value) for name, value in self._state.notes().items() if value is not None}

    def labelling(self, against: str = "best") -> Ints:
        """The "best" labelling, or the "decoded" one."""
        if against == "best":
            return self._state.labelling.copy()
        return self._state.vectors.decoded() if self._has_vectors else decode_independently(self._relaxation)

    def region_gaps(self, labelling: Ints) -> Floats:
        return region_gaps(self._relaxation, labelling)

    def shown_gaps(self, labelling: Ints) -> Floats:
        """Each region's gap under the model's own costs, or under the penalty where a state is forbidden."""
        gaps = self.region_gaps(labelling)
        full = full_gaps(self._relaxation, labelling, gaps)
        return np.where(full < np.inf, full, gaps)

    def gaps(self, labelling: ArrayLike) -> Gaps:
        return self._split(self.mrf.check_labelling(labelling))

    def _split(self, labelling: Ints, gaps: Floats | None = None, energy: float | None = None) -> Gaps:
        """They sum to the energy less the run's bound, which may have another proof, or an allowance for rounding."""
        return summing_to(self._own_split(labelling, gaps), self._gap_of(labelling, energy), _NOISE * self._unit)

    @property
    def _unit(self) -> float:
        return self._state.precision.unit

    def _own_split(self, labelling: Ints, gaps: Floats | None = None) -> Gaps:
        if self._has_vectors:
            return spin_gaps(self._state.vectors, self.mrf, self._relaxation.ends, labelling)
        return split_gaps(self._relaxation, labelling, self.region_gaps(labelling) if gaps is None else gaps)

    @property
    def _has_other_proof(self) -> bool:
        return bool(self._state.beyond.vectors or self._state.beyond.core.is_closed)

    def _gap_of(self, labelling: Ints, energy: float | None = None) -> float:
        return gap_between(self._energy(labelling) if energy is None else energy, self._state.lower_bound)

    def shrinkage(self, labelling: Ints) -> float:
        """What a frame's gaps are of the relaxation's own: less than 1 where another proof gives a higher bound."""
        own = self._own_split(labelling).total if self._has_other_proof else 0.0
        return self._gap_of(labelling) / own if 0 < own < np.inf else 1.0

    def spins_at(self, nodes: list[int], labelling: Ints) -> SpinParts:
        """Only after a step of the semidefinite relaxation."""
        return spin_parts(self._state.vectors, nodes, labelling)

    def checked_nodes(self, nodes: Iterable[int]) -> list[int]:
        return manual.checked_nodes(self._relaxation, nodes)

    def edge_index(self, first: int, second: int) -> int:
        """The row of `Frame.edges` that joins two nodes."""
        edge = self.tables().edge_between(first, second)
        assert edge is not None
        return edge - self.mrf.node_count

    def candidate_on(self, nodes: Iterable[int], max_states: int | None = None) -> Candidates:
        """The cluster that could be added on these nodes. Says why if there is none."""
        if self._progress.status in ("optimal", "infeasible"):
            raise InputError("the run is over and needs no further cluster; go back to an earlier step")
        if self._has_vectors:
            raise InputError(
                "the semidefinite relaxation finds its own inequalities; choose the local one to add a cluster"
            )
        return manual.candidate_on(self._relaxation, nodes, max_states or self._state.options.max_states)

    def cluster_on(self, scope: list[int]) -> ClusterParts:
        """The factor or cluster on these ascending nodes, or else the candidate."""
        graph, tables = self._relaxation.graph, self.tables()
        region = tables.region_on(scope)
        cluster = self.candidate_on(scope) if region is None else Candidates(graph.regions[[region]], graph.members)
        record, nodes = cluster.records[0], list(cluster.scopes()[0])
        children = cluster.members[record["start"] + record["arity"] :][: record["children"]].tolist()
        terms, ring = [*nodes, *children], nodes if record["kind"] == CYCLE else None
        if region is None and not ring:
            terms += [inner for inner in self._relaxation.clusters.tolist() if set(tables.nodes(inner)) <= set(scope)]
        kind = "candidate" if region is None else "factor" if record["cost"] >= 0 else "cluster"
        sontag = max(float(self._relaxation.sontag_scores(cluster, np.zeros(1, np.int64))[0]), 0.0)
        added_at = int(self._added_at(np.array([region]))[0]) if kind == "cluster" else None
        return ClusterParts(kind, ring, children, terms, sontag, added_at)

    def frame(self, decode: bool = True, rank: bool = True, glance: Glance | None = None) -> Frame:
        """Of the latest step. Without `decode` the best labelling stands in; without `rank` there are no candidates."""
        best = self.labelling()
        gaps = glance.renew(self._state, best) if glance else self.region_gaps(best)
        return self._frame(best, gaps, self.labelling("decoded") if decode else None, rank)

    def frame_and_more(self, truth_near: Callable[[Ints], Ints | None]) -> tuple[Frame, Floats, Floats | None]:
        """The frame, each node's margin, and its share of the gap against the truth, on several threads."""
        relaxation, best = self._relaxation, self.labelling()
        gaps, (decoded, margin, truth) = run_all(
            relaxation.entries,
            lambda: self.region_gaps(best),
            lambda: (self.labelling("decoded"), self._margins(), truth_near(best)),
        )

        def against_truth() -> Floats | None:
            if truth is None:
                return None
            return self._split(truth, region_gaps(relaxation, truth, (best, gaps))).per_pixel

        frame, shares = run_all(relaxation.entries, lambda: self._frame(best, gaps, decoded), against_truth)
        return frame, margin, shares

    def _margins(self) -> Floats:
        return self._state.vectors.margins() if self._has_vectors else margins(self._relaxation)

    def _frame(self, best: Ints, best_gaps: Floats, decoded: Ints | None, rank: bool = True) -> Frame:
        state, relaxation = self._state, self._relaxation
        energy = state.energy if decoded is None else self._energy(decoded)
        gaps = best_gaps if decoded is None else region_gaps(relaxation, decoded, (best, best_gaps))
        ranking = self._ranking(best_gaps if state.options.score_against == "best" else gaps) if rank else _UNRANKED
        decoded_split = None if decoded is None else self._split(decoded, gaps, energy)
        del gaps  # the last frame is the peak of a run's memory
        split = self._split(best, best_gaps, state.energy)
        return Frame(
            step=self.step,
            phase=self.phase,
            status=self._progress.status,
            sweeps=self.sweeps,
            rounds=self.rounds,
            lower_bound=state.lower_bound,
            energy=state.energy,
            labelling=best,
            gaps=split,
            decoded_energy=energy,
            decoded=best if decoded is None else decoded,
            decoded_gaps=decoded_split or split,
            edges=relaxation.ends,
            clusters=spin_clusters(state.vectors) if self._has_vectors else self.clusters(),
            candidates=ranking,
            chosen=self._chosen(),
            method=self.method,
            beyond=self.beyond,
            core=np.sort(state.beyond.core.order[: None if self.method == "elimination" else 0]),
            proof=self.proof,
        )

    def _chosen(self) -> Scopes:
        if self._has_vectors:
            return spin_scopes(self._state.vectors.chosen, self.mrf.node_count)[0]
        return self._state.pursuit.chosen.scopes()

    def _energy(self, labelling: Ints) -> float:
        """The kernels' sum is quicker than the exact one, and will do unless a cost was lowered."""
        if self._relaxation.costs.penalty < np.inf or self._progress.verdict:
            return self.mrf.energy(labelling)
        return self._relaxation.costs.constant + energy_of(self._relaxation, labelling)

    def _added_at(self, clusters: Ints) -> Ints:
        firsts, steps = np.array(self._progress.additions, np.int64).reshape(-1, 2).T
        return steps[np.searchsorted(firsts, clusters, side="right") - 1]

    def _ranking(self, gaps: Floats) -> Ranking:
        if self._has_vectors:
            return spin_ranking(self._state.vectors, _RANKED)
        candidates, is_open = self._state.pursuit.candidates, self._state.pursuit.is_open
        scores = np.where(is_open, lpdg_of(self._relaxation, candidates, gaps), 0.0)
        top = best_of(scores, _RANKED)
        top = top[np.cumsum(candidates.records["size"][top]) <= _RANKED_ENTRIES]
        return Ranking(
            nodes=candidates.take(top).scopes(),
            lpdg=scores[top],
            sontag=self._relaxation.sontag_scores(candidates, top).clip(min=0),
            open_count=int(is_open.sum()),
            loose_count=int((scores > 0).sum()),
        )

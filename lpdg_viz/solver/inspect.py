"""The read-only view through which everything outside this package sees a solver."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.solver.dual.candidates import NO_CANDIDATES, Candidates
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import energy_of, full_gaps, lpdg_of, region_gaps
from lpdg_viz.solver.dual.layout import CYCLE
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.dual.threads import run_all
from lpdg_viz.solver.frame import PROOFS, Frame, Gaps, Phase, Proof, Ranking, Scopes, gap_between, summing_to
from lpdg_viz.solver.methods import uses_inequalities
from lpdg_viz.solver.methods.interface import View
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.scheduler import PAPER_METHOD, Scheduler
from lpdg_viz.solver.state import State
from lpdg_viz.solver.strategies import manual

_RANKED = 300  # candidates that a frame lists at most
_NOISE = 1e-9  # a smaller gap, relative to the unit of the costs, is rounding error
_UNRANKED = Ranking(NO_CANDIDATES.scopes(), np.zeros(0), np.zeros(0), 0, 0)


class ClusterParts(NamedTuple):
    """What the inspector panel shows about a factor, a cluster or a candidate."""

    kind: str  # "factor", "cluster" or "candidate"
    ring: list[int] | None  # a cycle's nodes, in order round it
    children: list[int]
    terms: list[int]  # the regions whose gaps its LPDG sums
    sontag: float
    added_at: int | None


class GapCache:
    """Keeps the best labelling's gaps between frames. While the focus stays, only the gaps within it can change."""

    def __init__(self) -> None:
        self._focus: Focus | None = None
        self._labelling: Ints = np.zeros(0, np.int64)
        self._gaps = np.zeros(0)

    def renew(self, state: State, labelling: Ints) -> Floats:
        """Return each region's gap, recomputing only those in the focus or at a changed label."""
        focus = state.sweeper.focus
        # No label is -1, so the nodes in the focus count as changed.
        known = (np.where(focus.active, -1, self._labelling), self._gaps) if focus is self._focus else None
        self._gaps = region_gaps(state.relaxation, labelling, known)
        self._focus, self._labelling = focus, labelling
        return self._gaps


class Inspector:
    """Read-only access to a solver's current state. It follows the solver's steps, and never affects the run."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._state, self.mrf = scheduler, scheduler.state, scheduler.state.relaxation.mrf

    @property
    def _relaxation(self) -> Relaxation:
        return self._state.relaxation

    @property
    def _view(self) -> View:
        """The relaxation of the method that took the latest step."""
        return self._scheduler.methods[self.method].view(self._state) or self._scheduler.clusters.view(self._state)

    @property
    def step(self) -> int:
        return self._state.progress.step

    @property
    def phase(self) -> Phase:
        return self._state.progress.phase

    @property
    def next_phase(self) -> Phase:
        return self._scheduler.methods[self._scheduler.upcoming].next_phase

    @property
    def sweeps(self) -> int:
        return self._state.progress.sweeps

    @property
    def rounds(self) -> int:
        return self._state.progress.rounds

    @property
    def method(self) -> str:
        """The name of the method that took the latest step."""
        return self._scheduler.latest

    @property
    def beyond(self) -> tuple[str, ...]:
        """The names of the methods and searches that the run has used and that the paper lacks."""
        return self._state.progress.beyond

    @property
    def cluster_count(self) -> int:
        return self._view.cluster_count()

    @property
    def gap(self) -> float:
        """The gap that the messages leave."""
        return self._state.gap

    @property
    def message_bound(self) -> float:
        """The bound that the messages prove by themselves."""
        return self._relaxation.costs.constant + self._state.bound

    @property
    def pairwise_bound(self) -> float | None:
        """The bound when the first round began or, if the run ended before that, the bound before it was rounded."""
        progress, verdict = self._state.progress, self._state.verdict
        if progress.pairwise_bound is None and progress.status and verdict and verdict.rounded_up_by:
            return verdict.lower_bound - verdict.rounded_up_by
        return progress.pairwise_bound

    @property
    def proof(self) -> Proof | None:
        """The kind of proof behind a status of optimal or infeasible, or None for any other status."""
        verdict = self._state.verdict
        return verdict.proof if verdict and self._state.progress.status in PROOFS else None

    @property
    def is_in_mid_step(self) -> bool:
        """Whether a step was given up halfway."""
        return self._scheduler.is_in_mid_step

    def is_reopened_by(self, options: Options) -> bool:
        """Whether the run has ended, and would go on under these options."""
        return self._scheduler.is_reopened_by(options)

    def memory_needed(self) -> int:
        """Return the most bytes that the model and its solver take."""
        return int(self._relaxation.memory_needed() + self._relaxation.graph.scratch.nbytes)

    def scheduler(self) -> Scheduler:
        """Return the run itself, for use in this package only. Copy it before changing anything."""
        return self._scheduler

    def tables(self) -> Tables:
        """Return the regions' cost tables, which are valid until the next step."""
        return Tables(self._relaxation)

    def messages(self) -> Floats:
        return self._relaxation.messages()

    def labelling(self, against: str = "best") -> Ints:
        """Return the "best" labelling, or the "decoded" one."""
        return self._state.labelling.copy() if against == "best" else self._view.decoded()

    def region_gaps(self, labelling: Ints) -> Floats:
        return region_gaps(self._relaxation, labelling)

    def shown_gaps(self, labelling: Ints) -> Floats:
        """Return each region's gap under the model's own costs, with a finite penalty for forbidden states."""
        gaps = self.region_gaps(labelling)
        full = full_gaps(self._relaxation, labelling, gaps)
        return np.where(full < np.inf, full, gaps)

    def gaps(self, labelling: ArrayLike) -> Gaps:
        """Return the local gaps of any labelling, by kind of region."""
        return self._split(self.mrf.check_labelling(labelling))

    def _split(self, labelling: Ints, gaps: Floats | None = None, energy: float | None = None) -> Gaps:
        """Return the gaps by kind of region, scaled to sum to the energy less the run's bound.

        That bound can differ from the messages' own, since it allows for rounding and may come from another proof.
        """
        split = self._view.gaps(labelling, gaps)
        return summing_to(split, self._gap_of(labelling, energy), _NOISE * self._state.precision.unit)

    def _gap_of(self, labelling: Ints, energy: float | None = None) -> float:
        return gap_between(self._energy(labelling) if energy is None else energy, self._state.lower_bound)

    def shrinkage(self, labelling: Ints) -> float:
        """Return the factor by which frames scale the gaps. It is below 1 if another proof gives a higher bound."""
        has_other_proof = any(proof is not None for proof in self._scheduler.proofs())
        has_other_proof |= "rounding" in self.beyond
        own = self._view.gaps(labelling, None).total if has_other_proof else 0.0
        return self._gap_of(labelling) / own if 0 < own < np.inf else 1.0

    def details(self, nodes: list[int], labelling: Ints) -> dict[str, Any] | None:
        """Return the inspector panel's data for these nodes, or None if the panel should show `tables`."""
        return self._view.details(nodes, labelling)

    def checked_nodes(self, nodes: Iterable[int]) -> list[int]:
        return manual.checked_nodes(self._relaxation, nodes)

    def edge_index(self, first: int, second: int) -> int:
        """The row of `Frame.edges` that joins two nodes."""
        edge = self.tables().edge_between(first, second)
        assert edge is not None
        return edge - self.mrf.node_count

    def candidate_on(self, nodes: Iterable[int], max_states: int | None = None) -> Candidates:
        """Return the cluster that could be added on these nodes, or raise an `InputError` that says why none can."""
        if self._state.progress.status in PROOFS:
            raise InputError("the run is over and needs no further cluster; go back to an earlier step")
        if uses_inequalities(self.method):
            raise InputError(
                f"the {self.method} relaxation finds its own inequalities; choose the local one to add a cluster"
            )
        return manual.candidate_on(self._relaxation, nodes, max_states or self._state.options.max_states)

    def next_choice(self, nodes: Iterable[int] | None = None) -> tuple[Scopes, Floats, Floats] | None:
        """Return the clusters that the next step adds, or the one on these nodes, with their two scores."""
        pursuit, is_due = self._scheduler.clusters, self._scheduler.upcoming == PAPER_METHOD
        if not (nodes or (is_due and pursuit.next_phase == "add")):
            return None
        chosen = self.candidate_on(nodes) if nodes else pursuit.pursuit.chosen
        lpdg = lpdg_of(self._relaxation, chosen, self._state.reference_gaps()) if chosen else np.zeros(0)
        return chosen.scopes(), lpdg, self._relaxation.sontag_scores(chosen, np.arange(len(chosen))).clip(min=0)

    def cluster_on(self, scope: list[int]) -> ClusterParts:
        """Describe the factor or cluster on these ascending nodes or, if there is none, the candidate on them."""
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
        added_at = int(self._scheduler.clusters.pursuit.added_at(np.array([region]))[0]) if kind == "cluster" else None
        return ClusterParts(kind, ring, children, terms, sontag, added_at)

    def frame(self, decode: bool = True, rank: bool = True, gap_cache: GapCache | None = None) -> Frame:
        """Return the frame of the latest step.

        Without `decode`, the best labelling stands in for the decoded one. Without `rank`, no candidates are listed.
        """
        best = self.labelling()
        gaps = gap_cache.renew(self._state, best) if gap_cache else self.region_gaps(best)
        return self._frame(best, gaps, self.labelling("decoded") if decode else None, rank)

    def frame_and_more(self, truth_near: Callable[[Ints], Ints | None]) -> tuple[Frame, Floats, Floats | None]:
        """Return the frame, each node's margin, and each node's share of the ground truth's gap.

        `truth_near` maps the best labelling to the ground truth, or to None. Large models use several threads.
        """
        relaxation, best = self._relaxation, self.labelling()
        gaps, (decoded, margin, truth) = run_all(
            relaxation.entries,
            lambda: self.region_gaps(best),
            lambda: (self.labelling("decoded"), self._view.margins(), truth_near(best)),
        )

        def against_truth() -> Floats | None:
            if truth is None:
                return None
            return self._split(truth, region_gaps(relaxation, truth, (best, gaps))).per_pixel

        frame, shares = run_all(relaxation.entries, lambda: self._frame(best, gaps, decoded), against_truth)
        return frame, margin, shares

    def _frame(self, best: Ints, best_gaps: Floats, decoded: Ints | None, rank: bool = True) -> Frame:
        state, relaxation, view = self._state, self._relaxation, self._view
        energy = state.energy if decoded is None else self._energy(decoded)
        gaps = best_gaps if decoded is None else region_gaps(relaxation, decoded, (best, best_gaps))
        ranking = (
            view.ranking(best_gaps if state.options.score_against == "best" else gaps, _RANKED) if rank else _UNRANKED
        )
        decoded_split = None if decoded is None else self._split(decoded, gaps, energy)
        del gaps  # the last frame is the peak of a run's memory
        split = self._split(best, best_gaps, state.energy)
        return Frame(
            step=self.step,
            phase=self.phase,
            status=state.progress.status,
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
            clusters=view.clusters(),
            candidates=ranking,
            chosen=view.chosen(),
            method=self.method,
            beyond=self.beyond,
            core=self._scheduler.methods[self.method].solved_nodes(),
            proof=self.proof,
        )

    def _energy(self, labelling: Ints) -> float:
        """Return a labelling's energy by the kernels' quick sum, or exactly if a cost was lowered or a check made."""
        if self._relaxation.costs.penalty < np.inf or self._state.verdict:
            return self.mrf.energy(labelling)
        return self._relaxation.costs.constant + energy_of(self._relaxation, labelling)

"""What all methods share: the messages, the best labelling, and how far the run has come."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.certificate import Verdict
from lpdg_viz.solver.certificate.multiples import cost_step
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import region_gaps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import SCHEDULES, Schedule
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.frame import Phase, Status, gap_between
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.decoding import decode_independently
from lpdg_viz.solver.primal.latest import Decodings
from lpdg_viz.solver.primal.precision import Precision
from lpdg_viz.solver.primal.searches import SEARCHES, LabellingSearch
from lpdg_viz.solver.snapshot import unsaved

_NEARLY_ONE = 0.999  # a gap of exactly one step of the costs is common, and proves nothing


@dataclass
class Progress:
    """Where a run stands, as a saved run documents it."""

    step: int = 0
    sweeps: int = 0
    rounds: int = 0
    phase: Phase = "start"  # of the latest step
    status: Status | None = None
    pairwise_bound: float | None = None  # the bound when the first round began
    beyond: tuple[str, ...] = ()  # the methods and searches that the paper lacks, and that have had a part in the run

    def note_use_of(self, name: str) -> None:
        """Add a method or a search to `beyond`."""
        self.beyond = tuple(sorted({*self.beyond, name}))


@dataclass
class State:
    """A run's state, apart from what belongs to one method alone.

    `bound`, `gap` and the energies of `best` and `decodings` are as the kernels see them, without the model's constant.
    `lower_bound` and `energy` are in the model's own terms.
    """

    sweeper: Sweeper
    best: BestLabelling
    bound: float  # of the messages
    reviewed_bounds: list[float]  # the same at the latest reviews
    options: Options = unsaved()
    relaxation: Relaxation = unsaved()
    progress: Progress = unsaved()
    verdict: Verdict | None = unsaved(None)  # of the check that followed the latest step, if one did
    other_bound: float = unsaved(-np.inf)  # the highest that any method has proved by other means than messages
    settled_at: int = -1  # the last step that ended the first relaxation or a round of clusters
    trusts_rounding: bool = True  # until the check refuses a gap that seemed to be below the step of the costs
    decodings: Decodings = field(default_factory=Decodings)
    precision: Precision = field(default_factory=Precision)
    searches: dict[str, LabellingSearch] = field(
        default_factory=lambda: {name: new() for name, new in SEARCHES.items()}
    )

    @classmethod
    def start(cls, relaxation: Relaxation, options: Options, initial: Ints | None = None) -> State:
        """Begin from a relaxation's messages, with a labelling that is no worse than `initial`."""
        best, bound = BestLabelling.decoded_from(relaxation), relaxation.lower_bound()
        best.offer(relaxation, initial)
        return cls(Sweeper(Focus.everywhere(relaxation)), best, bound, [bound], options, relaxation, Progress())

    @property
    def schedule(self) -> Schedule:
        """The schedule that the options name."""
        return SCHEDULES[self.options.schedule]

    @property
    def lower_bound(self) -> float:
        """The highest bound that is proved, less an allowance for rounding."""
        if self.verdict and self.progress.status:
            return self.verdict.lower_bound
        costs = self.relaxation.costs
        return max(
            costs.constant + max(self.bound - self.precision.drift(self.relaxation), costs.floor), self.other_bound
        )

    @property
    def energy(self) -> float:
        """The energy of `labelling`, which is infinite if that takes a forbidden state."""
        if self.verdict and self.progress.status:
            return self.verdict.energy
        costs = self.relaxation.costs
        return costs.constant + self._least_energy if self._least_energy <= costs.ceiling else np.inf

    @property
    def labelling(self) -> Ints:
        """The best labelling so far, which may be a decoding that no review has seen yet."""
        decoding = self.decodings.labelling
        return decoding if decoding is not None and self.decodings.energy < self.best.energy else self.best.labelling

    @property
    def _least_energy(self) -> float:
        return min(self.best.energy, self.decodings.energy)

    @property
    def gap(self) -> float:
        """The gap that the messages leave."""
        return gap_between(self._least_energy, self.bound)

    @property
    def relative_gap(self) -> float:
        """The gap as a part of the best labelling's excess, which is what it pays over the tables' minima."""
        return self.gap / max(self._least_energy - self.relaxation.costs.floor, self.gap, 1e-300)

    @property
    def target(self) -> float:
        """The gap at which to ask for a check."""
        drift, may_round = self.precision.drift(self.relaxation), self.options.round_bound and self.trusts_rounding
        step = cost_step(self.relaxation.mrf).size if may_round else 0.0
        return max(self.precision.target(self.options.tolerance), drift, _NEARLY_ONE * step - 2 * drift)

    @property
    def is_closed(self) -> bool:
        """Whether the solver believes that the gap is closed, or that every labelling is forbidden."""
        ceiling, gap = self.relaxation.costs.ceiling, min(self.gap, gap_between(self.energy, self.other_bound))
        return (gap <= self.target and self._least_energy <= ceiling) or self.bound > ceiling

    def reference(self) -> Ints:
        """Return the labelling that scores are taken against."""
        return self.labelling if self.options.score_against == "best" else decode_independently(self.relaxation)

    def reference_gaps(self) -> Floats:
        """Return the gap of each region against that labelling."""
        return region_gaps(self.relaxation, self.reference())

    def begin_round(self) -> None:
        """Count a round, and before the first keep the bound of the pairwise relaxation."""
        self.note_pairwise_bound()
        self.progress.rounds += 1

    def note_pairwise_bound(self) -> None:
        """Keep the bound, if nothing has tightened the relaxation yet."""
        if self.progress.pairwise_bound is None:
            self.progress.pairwise_bound = self.lower_bound

    def restart_sweeps(self) -> None:
        """Go on from messages that were set anew, with sweeps of all nodes and no momentum."""
        self.sweeper, self.bound = Sweeper(Focus.everywhere(self.relaxation)), self.relaxation.lower_bound()
        self.best.forget_gaps()

    def refocus(self, everywhere: bool = False, also: Ints | None = None) -> None:
        """Point the sweeps at the gaps, and `also` at the nodes of new clusters."""
        loose = self.schedule.worth_sweeping(self.best.loose)
        if loose is not None and also is not None:
            loose = loose.copy()
            loose[also] = True
        self.sweeper.refocus(self.relaxation, loose, everywhere, graph_changed=also is not None)

    def take_decoding(self) -> None:
        """Make `best` at least as good as every decoding, past or present."""
        self.best.offer(self.relaxation, self.decodings.take())
        self.best.offer(self.relaxation, decode_independently(self.relaxation))
        self.decodings.latest = None

    def search_labellings(self, nodes: Ints, operations: float) -> None:
        """Let each search that the options allow spend this many operations on the labels of these nodes."""
        for name, search in self.searches.items():
            before = self.best.energy
            if search.is_allowed(self.options):
                search.spend(self.relaxation, self.best, nodes, int(operations), self.options.seed)
            self.note_gain_of(name, before)

    def note_gain_of(self, search: str, before: float) -> None:
        """If a search has lowered the best energy from `before`, sum that afresh and give the search its credit."""
        if self.best.energy < before:
            self.best.rescore(self.relaxation)
            self.best.forget_gaps()
            self.progress.note_use_of(search)

    def fit_precision(self) -> bool:
        """Judge anew what counts as small. Returns whether huge costs were lowered, which resets the messages."""
        if is_reset := self.precision.follow(self.relaxation, self.best):
            self.take_decoding()
            self.restart_sweeps()
            self.reviewed_bounds = [-np.inf]
        return is_reset

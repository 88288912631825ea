"""All that a run knows, and the moves that Algorithm 1 makes on it."""

from dataclasses import dataclass, field
from typing import cast, get_args

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.beyond import Beyond
from lpdg_viz.solver.certificate import Verdict, check
from lpdg_viz.solver.checked import checked_candidates
from lpdg_viz.solver.dual import head_start
from lpdg_viz.solver.dual.gaps import region_gaps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.sweeper import Sweeper
from lpdg_viz.solver.frame import Phase, Status, gap_between
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.decoding import decode_independently
from lpdg_viz.solver.primal.incumbent import Incumbent
from lpdg_viz.solver.primal.lookout import Lookout
from lpdg_viz.solver.primal.precision import Precision
from lpdg_viz.solver.pursuit import Pursuit
from lpdg_viz.solver.semidefinite.vectors import Vectors

_TILT = 0.2  # of the second rounding of the vectors


@dataclass
class Progress:
    """Where a run stands, in plain values."""

    bound: float  # the kernels' own, without the model's constant
    marks: list[float]  # the bound at recent reviews
    step: int = 0
    sweeps: int = 0
    rounds: int = 0
    phase: Phase = "start"
    next_phase: Phase = "relax"
    status: Status | None = None
    pairwise_bound: float | None = None
    unreviewed_sweeps: int = 0
    last_gain: float = np.inf
    additions: list[tuple[int, int]] = field(default_factory=list)  # the first region of each, and its step
    verdict: Verdict | None = None  # of the check that ended the run
    next_check: int = 0
    refused_gap: float = np.nan
    is_torn: bool = False  # a step was given up halfway

    def notes(self) -> Noted:
        names = "bound", "marks", "next_phase", "unreviewed_sweeps", "last_gain", "next_check", "refused_gap"
        return {name: getattr(self, name) for name in names}

    def recall(self, relaxation: Relaxation, notes: Notes) -> None:
        self.bound, self.marks = notes.number("bound"), notes.array("marks", np.float64).tolist()
        self.next_phase = cast(Phase, notes.text("next_phase"))
        self.unreviewed_sweeps, self.next_check = notes.count("unreviewed_sweeps"), notes.count("next_check")
        self.last_gain, self.refused_gap = notes.number("last_gain"), notes.number("refused_gap")
        require(self.bound == relaxation.lower_bound(), "bound")
        require(self.marks, "marks")
        require(self.next_phase in get_args(Phase)[1:], "next_phase")


class State:
    def __init__(self, mrf: MRF, options: Options, initial: Ints | None = None, may_fold: bool | None = None) -> None:
        self.options, self.beyond = options, Beyond()
        if options.relaxation == "semidefinite":
            self.beyond.spins(mrf)
            self.beyond.next_method = "semidefinite"
        self.relaxation = Relaxation(mrf, options.schedule == "trws" if may_fold is None else may_fold)
        self.best = Incumbent(self.relaxation)
        self.best.consider(self.relaxation, initial)
        self.lookout = Lookout()
        self.precision = Precision()
        self.precision.follow(self.relaxation, self.best)
        self.sweeper = Sweeper(self.relaxation)
        self.pursuit = Pursuit(options.seed)
        self.progress = Progress(bound := self.relaxation.lower_bound(), [bound])

    @property
    def lower_bound(self) -> float:
        if self.progress.verdict and self.progress.status:
            return self.progress.verdict.lower_bound
        costs = self.relaxation.costs
        own = costs.constant + max(self.progress.bound - self.precision.drift(self.relaxation), costs.floor)
        return max(own, self.beyond.lower_bound)

    @property
    def energy(self) -> float:
        if self.progress.verdict and self.progress.status:
            return self.progress.verdict.energy
        costs = self.relaxation.costs
        return costs.constant + self.leader.energy if self.leader.energy <= costs.ceiling else np.inf

    @property
    def leader(self) -> Incumbent | Lookout:
        """Whichever has the best labelling."""
        return self.lookout if self.lookout.energy < self.best.energy else self.best

    @property
    def labelling(self) -> Ints:
        labelling = self.leader.labelling
        assert labelling is not None
        return labelling

    @property
    def gap(self) -> float:
        """To the bound of the messages, as the kernels see it."""
        return gap_between(self.leader.energy, self.progress.bound)

    @property
    def target(self) -> float:
        """The gap at which to ask for a check."""
        return max(self.precision.target(self.options.tolerance), self.precision.drift(self.relaxation))

    @property
    def is_closed(self) -> bool:
        """Whether the solver believes that the gap is closed, or that nothing is allowed."""
        ceiling, gap = self.relaxation.costs.ceiling, min(self.gap, gap_between(self.energy, self.beyond.lower_bound))
        return (gap <= self.target and self.leader.energy <= ceiling) or self.progress.bound > ceiling

    @property
    def vectors(self) -> Vectors:
        """The semidefinite relaxation, which is set up when it is first asked for."""
        beyond = self.beyond
        beyond.vectors = beyond.vectors or Vectors(beyond.spins(self.relaxation.mrf), self.options.seed)
        return beyond.vectors

    def check(self) -> Verdict:
        """What the independent check makes of all the proofs."""
        return check(self.relaxation.mrf, self.relaxation.dual(), self.labelling, self.beyond.proofs())

    def notes(self) -> Noted:
        """What a run needs beside its messages to go on to the bit."""
        parts = self.relaxation, self.precision, self.best, self.lookout, self.sweeper, self.pursuit, self.progress
        noted = {name: value for part in (*parts, self.beyond) for name, value in part.notes().items()}
        return noted | {"incumbent": self.best.labelling.copy()}

    def reference(self) -> Ints:
        """The labelling that scores are taken against."""
        return self.labelling if self.options.score_against == "best" else decode_independently(self.relaxation)

    def reference_gaps(self) -> Floats:
        return region_gaps(self.relaxation, self.reference())

    def sweep(self) -> None:
        """Pass messages once. The paper's decoding is all it has; otherwise better ones wait for a review."""
        self._fold_for_schedule()
        relaxation, options, progress = self.relaxation, self.options, self.progress
        quick = self._head_start() if progress.sweeps == 0 else 0
        bound = self.sweeper.sweep(relaxation, options.schedule, progress.bound)
        if quick and bound < progress.bound:
            relaxation.replace_costs(relaxation.costs)
            self.sweeper.halt()
            bound = self.sweeper.sweep(relaxation, options.schedule, progress.bound)
        progress.sweeps += quick + 1
        progress.unreviewed_sweeps += quick // head_start.SWEEPS_PER_SWEEP + 1
        progress.last_gain, progress.bound = bound - progress.bound, bound
        if options.schedule == "mplp" or options.decoder == "independent":
            self.take_decoding()
            self.best.forget_gaps()
            self.follow_best()
        else:
            self.lookout.look(relaxation, self.best, self.sweeper.focus)

    def _fold_for_schedule(self) -> None:
        """Move a lattice's messages to the layout that the schedule needs. Folding them cannot lower the bound."""
        old, is_folded = self.relaxation, self.options.schedule == "trws"
        if not old.lattice.columns or old.is_folded == is_folded:
            return
        self.sweeper.halt()
        new = Relaxation(old.mrf, is_folded)
        new.replace_costs(old.costs)
        new.set_tiny(old.graph.tiny)
        for batch in old.batches:
            new.add_clusters(checked_candidates(new, batch))
        self.relaxation = new
        self.take_messages(old.messages())

    def take_messages(self, values: Floats) -> None:
        """Go on from these, with sweeps that begin everywhere."""
        self.relaxation.put_messages(values)
        self.sweeper, self.progress.bound = Sweeper(self.relaxation), self.relaxation.rebuild()
        self.best.forget_gaps()

    def _head_start(self) -> int:
        """Returns the number of quick sweeps."""
        relaxation, options = self.relaxation, self.options
        sweeps = min(options.head_start, options.first_sweeps - 1)
        if not (sweeps and options.schedule == "trws" and head_start.is_worthwhile(relaxation)):
            return 0
        for turn, labelling in enumerate(head_start.take(relaxation, sweeps)):
            if options.decoder != "independent":
                (self.best.merge if turn else self.best.consider)(relaxation, labelling)
        self.best.rescore(relaxation)
        self.sweeper.is_narrow = relaxation.is_large_grid
        return sweeps

    def take_decoding(self) -> None:
        """Let no decoding, past or present, be better than the incumbent."""
        self.best.consider(self.relaxation, self.lookout.hand_over())
        self.best.consider(self.relaxation, decode_independently(self.relaxation))
        self.lookout.lose_track()

    def choose_clusters(self) -> None:
        self.pursuit.choose(self.relaxation, self.options, self.reference, self.reference_gaps)

    def add_chosen(self) -> None:
        """Put the chosen clusters into the relaxation, and begin a round."""
        progress, first = self.progress, self.relaxation.region_count
        self._note_first_bound()
        if self.pursuit.chosen:
            self.sweeper.halt()  # the pool may need its room to grow
        if len(self.pursuit.add(self.relaxation)):
            progress.additions.append((first, progress.step))
            progress.bound = self.relaxation.lower_bound()
            self.aim(also=self.pursuit.chosen.scopes().nodes)
        else:
            self.aim(everywhere=self.sweeper.is_cheap(self.relaxation))
        progress.rounds, progress.unreviewed_sweeps = progress.rounds + 1, 0

    def move_vectors(self) -> None:
        """One step of the semidefinite relaxation, and the labellings that it suggests."""
        relaxation, vectors, best, before = self.relaxation, self.vectors, self.best, self.vectors.spent
        best.consider(relaxation, self.lookout.hand_over())
        vectors.descend(best.labelling)
        self.progress.sweeps += 1
        if self.options.decoder == "independent":
            best.consider(relaxation, vectors.decoded())
        else:
            nodes = np.arange(relaxation.mrf.node_count)
            for tilt in (0, _TILT):
                best.polish(relaxation, vectors.decoded(tilt), nodes)
            best.rescore(relaxation)
            best.forget_gaps()
            self.anneal(nodes, (vectors.spent - before) / 8)
        self.follow_best()

    def add_inequalities(self) -> None:
        """Put the chosen ones into the semidefinite relaxation, and begin a round."""
        self._note_first_bound()
        self.vectors.add_chosen(self.progress.step)
        self.progress.rounds += 1

    def anneal(self, nodes: Ints, operations: float) -> None:
        if "annealing" in self.options.methods and self.options.decoder == "repair":
            self.beyond.annealer.spend(self.relaxation, self.best, nodes, int(operations), self.options.seed)

    def eliminate(self) -> Ints:
        """Solve the planned core, and return the labelling that it would have."""
        self._note_first_bound()
        self.best.consider(self.relaxation, self.lookout.hand_over())
        return self.beyond.core.solve(self.relaxation, self.best, self.target)

    def _note_first_bound(self) -> None:
        if self.progress.pairwise_bound is None:
            self.progress.pairwise_bound = self.lower_bound

    def aim(self, everywhere: bool = False, also: Ints | None = None) -> None:
        """Point the sweeps at the gaps, and `also` at the nodes of new clusters."""
        loose = None if self.options.schedule == "mplp" else self.best.loose
        if loose is not None and also is not None:
            loose = loose.copy()
            loose[also] = True
        self.sweeper.aim(self.relaxation, loose, everywhere, graph_changed=also is not None)

    def follow_best(self) -> None:
        """Fit the precision to the best labelling, which may start the messages afresh."""
        if self.precision.follow(self.relaxation, self.best):
            self.best.forget_gaps()
            self.take_decoding()
            self.sweeper, self.progress.bound = Sweeper(self.relaxation), self.relaxation.lower_bound()
            self.progress.marks, self.progress.last_gain = [-np.inf], np.inf

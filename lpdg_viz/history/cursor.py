"""The cursor: the one live solver of a run, which is moved to whichever step is wanted."""

import time

import numpy as np

from lpdg_viz.history.events import Event
from lpdg_viz.history.rounds import Round, latest_round
from lpdg_viz.problems.edits import Edits
from lpdg_viz.solver.solver import Solver

BASELINE_NAMES = ("best", "decoded", "best_labels", "decoded_labels", "labels_before_edit", "unpinned_optimum")
Baseline = dict[str, np.ndarray]


class Cursor:
    """A solver, and a `baseline` from which the viewer shows what has changed in this round.

    The baseline holds the best and the decoded labelling when the round began, and each pixel's share of their gaps.
    After an edit it holds the best labelling before that, and the least energy without any pins if that is known.
    `edits` made the solver's model, if it has been edited.
    """

    def __init__(self, solver: Solver, baseline: Baseline | None = None, edits: Edits | None = None) -> None:
        self.solver, self.edits = solver, edits
        self.baseline = self._present() | (baseline or {})

    def advance(self, event: Event, rounds: dict[int, Round]) -> float:
        """Take the next step, note what it does in `rounds`, and return the seconds that the solver spent on it."""
        solver, view, before = self.solver, self.solver.inspect(), self.baseline
        if event.options:
            solver.options = event.options
        if event.is_a_step:
            self._end_round(rounds)
        if event.labels or view.phase == "audit":
            before = before | self._present()
        has_no_choice = view.step + 1 in rounds or view.phase == "audit" or event.edits
        choice = None if has_no_choice else view.next_choice(event.cluster)
        start = time.perf_counter()
        if event.edits:
            before, view = self._edit(event.edits), solver.inspect()
        elif event.labels:
            solver.offer(dict(event.labels))
        elif event.cluster:
            solver.add_cluster(event.cluster)
        else:
            solver.advance()
        seconds = time.perf_counter() - start
        self.baseline = before | self._present() if view.phase in ("add", "edit") else before
        if choice and view.phase == "add":
            rounds[view.step] = Round(view.step, *choice, view.message_bound)
        if solver.status or view.next_phase != "tighten":
            self._end_round(rounds)
        return seconds

    def _edit(self, edits: Edits) -> Baseline:
        """Give the solver the edited model, and return what the baseline keeps of the earlier ones."""
        solver, view, kept = self.solver, self.solver.inspect(), dict(self.baseline)
        if solver.status or "labels_before_edit" not in kept:  # edits in quick succession count as one
            kept["labels_before_edit"] = view.labelling().astype(np.int16)
        earlier = self.edits or Edits.none_of(view.mrf)
        if solver.status == "optimal" and not earlier.pin_count:
            kept["unpinned_optimum"] = np.array([solver.energy])
        if not edits.has_costs_of(earlier):
            kept.pop("unpinned_optimum", None)
        solver.update(edits.mrf, keep_clusters=solver.options.tighten)
        self.edits = edits
        return kept

    def _end_round(self, rounds: dict[int, Round]) -> None:
        view = self.solver.inspect()
        latest = latest_round(rounds, view.step)
        if latest and not latest.has_ended:
            best, decoded = (
                int((view.labelling(name) != self.baseline[f"{name}_labels"]).sum()) for name in ("best", "decoded")
            )
            gain = max(view.message_bound - latest.bound, 0.0)
            rounds[latest.step] = latest._replace(
                last_step=view.step, gain=gain, best_changed=best, decoded_changed=decoded
            )

    def _present(self) -> Baseline:
        view = self.solver.inspect()
        labellings = {name: view.labelling(name) for name in ("best", "decoded")}
        shares: Baseline = {name: view.gaps(labelling).per_pixel for name, labelling in labellings.items()}
        return shares | {f"{name}_labels": labelling.astype(np.int16) for name, labelling in labellings.items()}

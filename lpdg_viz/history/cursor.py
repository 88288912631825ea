"""The cursor: the one live solver of a run, which is moved to whichever step is wanted."""

import time

import numpy as np

from lpdg_viz.history.events import Event
from lpdg_viz.history.rounds import Round
from lpdg_viz.solver.solver import Solver

BASELINE_NAMES = ("best", "decoded", "best_labels", "decoded_labels")
Baseline = dict[str, np.ndarray]


class Cursor:
    """A solver, and a `baseline` from which the viewer shows what has changed in this round.

    The baseline holds the best and the decoded labelling when the round began, and each pixel's share of their gaps.
    """

    def __init__(self, solver: Solver, baseline: Baseline | None = None) -> None:
        self.solver = solver
        self.baseline = self._present() | (baseline or {})

    def advance(self, event: Event, rounds: dict[int, Round]) -> float:
        """Take the next step, note what it does in `rounds`, and return the seconds that the solver spent on it."""
        solver, view, before = self.solver, self.solver.inspect(), self.baseline
        if event.options:
            solver.options = event.options
        if event.is_a_step:
            self._end_round(rounds)
        if event.labels or view.phase == "audit":
            before = self._present()
        choice = None if view.step + 1 in rounds or view.phase == "audit" else view.next_choice(event.cluster)
        start = time.perf_counter()
        if event.labels:
            solver.offer(dict(event.labels))
        elif event.cluster:
            solver.add_cluster(event.cluster)
        else:
            solver.advance()
        seconds, self.baseline = time.perf_counter() - start, self._present() if view.phase == "add" else before
        if choice and view.phase == "add":
            rounds[view.step] = Round(view.step, *choice, view.message_bound)
        if solver.status or view.next_phase != "tighten":
            self._end_round(rounds)
        return seconds

    def _end_round(self, rounds: dict[int, Round]) -> None:
        view = self.solver.inspect()
        latest = rounds.get(max((step for step in rounds if step <= view.step), default=-1))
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

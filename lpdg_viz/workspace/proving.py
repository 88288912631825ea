"""Proving the explorer's best labelling optimal with toulbar2. The search runs in the background and is polled."""

import os
import threading
import time
from dataclasses import replace
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.figures.words import number
from lpdg_viz.running.toulbar2.background import Search
from lpdg_viz.running.toulbar2.finding import Finding
from lpdg_viz.running.toulbar2.process import check_installed
from lpdg_viz.running.toulbar2.rounding import refusal_of
from lpdg_viz.solver.frame import PROOFS
from lpdg_viz.workspace.playback import Playback

_SECONDS, _POLL_SECONDS = 60, 0.1
# A search cannot take turns as workers do, so all visitors' searches together get half of the cores.
PLACES = threading.Semaphore(max((os.cpu_count() or 1) // 2, 1))


def can_search(playback: Playback) -> bool:
    """Whether toulbar2 can be offered: the run is paused at its latest step, and a gap remains."""
    if not (playback.run and playback.is_exact and playback.is_at_rest and 0 < playback.position == playback.head):
        return False
    solver = playback.run.solver
    return not playback.run.audit and solver.status not in PROOFS and solver.lower_bound < solver.energy


class Proof:
    """toulbar2's proof of a model's least energy. It holds in any run whose best labelling has that energy."""

    def __init__(self, finding: Finding, step: int) -> None:
        self._finding, self._step = finding, step
        self._is_least: dict[float, bool] = {}  # for each best energy that a run's trace has shown

    def state(self, playback: Playback) -> dict[str, Any]:
        """Return what the viewer shows of the proof. `isReached` is false at steps before the search."""
        run, position = playback.run, playback.position
        status = run.solver.status if run and run.step == position else None
        if status in PROOFS or not self._holds_at_position(playback):
            return {}
        state = {"proof": self._finding.outcome, "isReached": position >= min(self._step, playback.head)}
        if playback.mode != "paused" or not (status or position == self._step):
            return state  # the sentence under the picture goes on telling what each step did
        finding = self._finding if position == self._step else replace(self._finding, is_better=False)
        return state | {"text": f"{finding.sentence} The bound on show is still ours."}

    def _holds_at_position(self, playback: Playback) -> bool:
        run = playback.run
        if run is None or playback.position > playback.head:
            return False
        energy = float(run.trace.rows["energy"][playback.position])
        if energy not in self._is_least and run.step == playback.position:
            # The solver's sum rounds differently from the model's, which is the one that the search used.
            view = run.solver.inspect()
            self._is_least[energy] = view.mrf.energy(view.labelling()) <= self._finding.energy
        return self._is_least.get(energy, False)


class ProofSearch:
    """One search by toulbar2, started from the best labelling at a run's latest step."""

    def __init__(self, playback: Playback) -> None:
        check_installed()
        if refusal := refusal_of(playback.shown_problem.mrf):
            raise InputError(refusal)
        assert playback.run is not None
        self._playback, self._head, self._events = playback, playback.head, dict(playback.record.events)
        self.finding: Finding | None = None
        self.due: float | None = 0.0  # when to poll next; None once the search is over
        self._energy, self._search = playback.run.solver.energy, Search(playback.shown_problem.mrf, _SECONDS, PLACES)
        self._search.start(playback.run.solver.inspect().labelling())

    def is_about(self, playback: Playback) -> bool:
        """Whether `playback` is still the run that the search started from, with no new steps or events."""
        return (playback, playback.head, playback.record.events) == (self._playback, self._head, self._events)

    def cancel(self) -> None:
        self._search.cancel()

    def poll(self) -> Finding | None:
        """Return the finding if the search has ended. Otherwise schedule the next poll and return None."""
        self.due = None if self._search.is_over else time.monotonic() + _POLL_SECONDS
        self.finding = self._search.poll() if self.due is None else None
        return self.finding

    def state(self) -> dict[str, Any]:
        """Return what the viewer shows of the search: its progress, or why it gave no proof."""
        if self.due is not None:
            if self._search.began_at is None:
                return {"isWorking": True, "done": 0, "text": "Waiting for another visitor's search to end"}
            seconds, energy = time.monotonic() - self._search.began_at, min(self._energy, self._search.energy)
            text = f"toulbar2 is searching: {seconds:.0f} of {_SECONDS} s, best energy {number(energy, 3)}"
            return {"isWorking": True, "done": seconds / _SECONDS, "text": text}
        if not self.finding or self.finding.outcome in PROOFS or self._playback.position != self._head:
            return {}
        return {"text": self.finding.sentence}

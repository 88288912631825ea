"""The explorer's search by toulbar2: a thread waits for it, and the page looks in now and then."""

import os
import threading
import time
from concurrent.futures import Future
from typing import Any

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError
from lpdg_viz.figures.words import number
from lpdg_viz.model import MRF
from lpdg_viz.solver.messages import PROOFS
from lpdg_viz.solver.search.finding import Finding, search
from lpdg_viz.solver.search.process import check_installed
from lpdg_viz.solver.search.rounding import refusal_of
from lpdg_viz.workspace.playback import Playback

_SECONDS, _LOOK_SECONDS = 60, 0.1
# A search cannot take turns as workers do, so all visitors' searches together get half of the cores.
PLACES = threading.Semaphore(max((os.cpu_count() or 1) // 2, 1))


def is_open(playback: Playback) -> bool:
    """Whether the run rests at its latest step, with something left to prove."""
    if not (playback.run and playback.is_exact and playback.is_at_rest and 0 < playback.position == playback.head):
        return False
    solver = playback.run.solver
    return solver.status not in PROOFS and solver.lower_bound < solver.energy


class Proving:
    """One search, from the head of one run."""

    def __init__(self, playback: Playback) -> None:
        check_installed()
        if refusal := refusal_of(playback.problem.mrf):
            raise InputError(refusal)
        assert playback.run is not None
        self._playback, self._head, self._events = playback, playback.head, dict(playback.record.events)
        self._energy, self._began = playback.run.solver.energy, 0.0
        self._cancelled = threading.Event()
        self._answer: Future[Finding | None] = Future()
        self.finding: Finding | None = None
        self.due: float | None = 0.0  # when to look in; None once it is over
        arguments = playback.problem.mrf, playback.run.solver.inspect().labelling()
        threading.Thread(target=self._run, args=arguments, name="lpdg-search", daemon=True).start()

    def is_about(self, playback: Playback) -> bool:
        return (playback, playback.head, playback.record.events) == (self._playback, self._head, self._events)

    def cancel(self) -> None:
        self._cancelled.set()

    def look(self) -> Finding | None:
        """The finding, if it has just come."""
        self.due = None if self._answer.done() else time.monotonic() + _LOOK_SECONDS
        self.finding = self._answer.result() if self.due is None else None
        return self.finding

    def state(self) -> dict[str, Any]:
        """For the viewer. The outcome belongs to the head, so no earlier step shows it."""
        if self.due is not None:
            if not self._began:
                return {"isWorking": True, "done": 0, "text": "Waiting for another visitor's search to end"}
            seconds = time.monotonic() - self._began
            text = f"toulbar2 is searching: {seconds:.0f} of {_SECONDS} s, best energy {number(self._energy, 3)}"
            return {"isWorking": True, "done": seconds / _SECONDS, "text": text}
        if not self.finding or self._playback.position != self._head:
            return {}
        if self.finding.outcome not in PROOFS:
            return {"text": self.finding.sentence}
        return {"proof": self.finding.outcome, "text": f"{self.finding.sentence} The bound on show is still ours."}

    def _run(self, mrf: MRF, labelling: Ints) -> None:
        while not PLACES.acquire(timeout=_LOOK_SECONDS):
            if self._cancelled.is_set():
                return self._answer.set_result(None)
        try:
            self._began = time.monotonic()
            self._answer.set_result(search(mrf, labelling, _SECONDS, self._watch))
        except Exception as error:
            self._answer.set_exception(error)
        finally:
            PLACES.release()

    def _watch(self, energy: float) -> bool:
        self._energy = energy
        return self._cancelled.is_set()

"""The question "Why?" about a place at the step on show, and its answer so far."""

import time
from collections.abc import Callable, Iterator

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.figures.explaining import explanation_payload, explanations_at
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.history.packing import pack
from lpdg_viz.history.run import Run
from lpdg_viz.solver.why.explanation import Explanation
from lpdg_viz.solver.why.search import WINDOWS
from lpdg_viz.workspace.playback import SLICE_SECONDS, Playback


class Why:
    """A question about some nodes or, with none, about the hottest spot.

    It waits until the playback is at rest. From then on it belongs to that step, and is void at any other.
    """

    def __init__(self, playback: Playback, nodes: list[int], against: str) -> None:
        self.playback, self.nodes, self.against = playback, nodes, against
        self.step: int | None = None
        self.answer: Explanation | None = None
        self.is_working = True
        self._search: Iterator[Explanation | None] = iter(())
        self._windows, self._refusal, self._block = 0, "", b""
        self._offers: dict[str, object] = {}

    def is_about(self, playback: Playback | None) -> bool:
        """Whether the question still holds for what is on show."""
        position, mode = self.playback.position, self.playback.mode
        is_there = mode in ("paused", "round") if self.step is None else (position, mode) == (self.step, "paused")
        return playback is self.playback and is_there

    @property
    def can_work(self) -> bool:
        return self.is_working and self.playback.is_at_rest

    def work(self, is_interrupted: Callable[[], bool]) -> None:
        """Search for a slice of time, or until there is a fuller answer."""
        run, deadline = self.playback.run, time.monotonic() + SLICE_SECONDS
        assert run is not None
        try:
            if self.step is None:
                self._begin(run)
            for found in self._search:
                if found:
                    self.answer, self._windows, self._block = found, self._windows + 1, b""
                    self._offers = self._offers_for(found, run)
                if found or time.monotonic() > deadline or is_interrupted():
                    return
        except InputError as error:
            self._refusal = as_sentence(str(error))
        self.stop()

    def stop(self) -> None:
        """Keep the answer so far, and try no larger window."""
        self.is_working, self._search, self._block = False, iter(()), b""

    def block(self) -> bytes:
        """Return the "why" block. It is the same object until something has changed."""
        if not self._block:
            header, arrays = (
                explanation_payload(self.answer, self.playback.problem.mrf.node_count) if self.answer else ({}, {})
            )
            header |= {"isAsked": True, "step": self.step, "refusal": self._refusal, "isWorking": self.is_working}
            header |= {"against": self.against, "done": self._windows / len(WINDOWS), **self._offers}
            self._block = pack(header, arrays)
        return self._block

    def _begin(self, run: Run) -> None:
        self.step, solver = self.playback.position, run.solver
        if run.step != self.step:
            raise InputError("this solver does not retrace the saved run here, so it has no messages to explain")
        asked = "best" if self.against == "given" and run.given is None else self.against
        self.against = labelling_on_show(solver.status, asked)[0]
        labelling = run.labelling(self.against)
        nodes = solver.inspect().checked_nodes(self.nodes) if self.nodes else []
        node = nodes[int(solver.gaps(labelling).per_pixel[nodes].argmax())] if nodes and labelling is not None else None
        self._search = explanations_at(self.playback.problem, solver, node, labelling)

    def _offers_for(self, found: Explanation, run: Run) -> dict[str, object]:
        """Say whether the better labelling can be accepted, and whether the cycle can be added or why not."""
        offers = {"canAccept": bool(found.better) and self.against == "best" and not run.audit, "cycleRefusal": ""}
        try:
            if found.cycle and not run.audit:
                run.solver.inspect().candidate_on(found.cycle)
                return offers | {"canAdd": True}
        except InputError as error:
            return offers | {"cycleRefusal": f"The cycle cannot be added: {error}."}
        return offers

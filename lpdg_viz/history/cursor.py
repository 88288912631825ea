"""The cursor: the one live solver of a run, which is moved to whichever step is wanted."""

import time

from lpdg_viz.arrays import Floats
from lpdg_viz.history.events import Event
from lpdg_viz.solver.solver import Solver


class Cursor:
    """A solver, and a `baseline` from which the viewer shows how the gaps have changed in this round.

    The baseline holds each pixel's share of the gap when the round began, for the best and the decoded labelling.
    """

    def __init__(self, solver: Solver, baseline: dict[str, Floats] | None = None) -> None:
        self.solver = solver
        self.baseline = baseline or self._shares()

    def advance(self, event: Event) -> float:
        """Take the next step, and return the seconds that the solver spent on it."""
        start = time.perf_counter()
        if event.options:
            self.solver.options = event.options
        if event.cluster:
            self.solver.add_cluster(event.cluster)
        else:
            self.solver.advance()
        seconds = time.perf_counter() - start
        if self.solver.inspect().phase == "add":
            self.baseline = self._shares()
        return seconds

    def _shares(self) -> dict[str, Floats]:
        view = self.solver.inspect()
        return {name: view.gaps(view.labelling(name)).per_pixel for name in ("best", "decoded")}

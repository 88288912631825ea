"""`Solver`, the public face of a run that goes one step at a time.

A step is one sweep, scoring, addition or elimination. `methods/clusters/method.py` has the steps of the paper's
Algorithm 1, and `scheduler.py` decides when another method takes one. Every decision counts work, never seconds, so a
run depends only on the model, the options and the steps at which they changed.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator

from numpy.typing import ArrayLike

from lpdg_viz.errors import PluginError
from lpdg_viz.model import MRF, HasModel, model_of
from lpdg_viz.slices import Stopped
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import SCHEDULES
from lpdg_viz.solver.frame import Frame, Gaps, Status
from lpdg_viz.solver.inspect import Inspector
from lpdg_viz.solver.methods import allowed_methods, check_methods
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.scheduler import Scheduler
from lpdg_viz.solver.state import State


class Solver:
    """Cluster pursuit on one model. Use it from one thread at a time."""

    def __init__(self, mrf: MRF | HasModel, options: Options | None = None, initial: ArrayLike | None = None) -> None:
        """The best labelling is never worse than `initial`."""
        initial = None if initial is None else mrf.check_labelling(initial)
        mrf, options = model_of(mrf), options or Options()
        check_methods(mrf, [options])
        state = State.start(Relaxation(mrf, SCHEDULES[options.schedule].is_sequential), options, initial)
        state.fit_precision()
        state.reviewed_bounds = [state.bound]
        self._scheduler = Scheduler(state, allowed_methods(options)[0])

    @classmethod
    def resume(cls, scheduler: Scheduler) -> Solver:
        """Return a solver that takes over a run. This is for the rest of the package."""
        solver: Solver = cls.__new__(cls)
        solver._scheduler = scheduler
        return solver

    @property
    def _state(self) -> State:
        return self._scheduler.state

    @property
    def options(self) -> Options:
        """New options take effect at the next step, and reopen a run that ended uncertified."""
        return self._state.options

    @options.setter
    def options(self, options: Options) -> None:
        self._scheduler.change_options(options)

    @property
    def status(self) -> Status | None:
        """Why the run ended, or None while it goes on."""
        return self._state.progress.status

    @property
    def lower_bound(self) -> float:
        """No labelling has a lower energy."""
        return self._state.lower_bound

    @property
    def energy(self) -> float:
        """The energy of the best labelling so far."""
        return self._state.energy

    def steps(self) -> Iterator[Frame]:
        """The frame of each step, until the run ends."""
        while self.status is None:
            yield self.step()

    def step(self) -> Frame:
        """Take one step and return its frame."""
        self.advance()
        return self.frame()

    def advance(self) -> None:
        """Take one step without the cost of a frame. After the end it does nothing."""
        progress = self._state.progress
        before = progress.step, progress.phase
        try:
            if progress.status is None:
                self._scheduler.take_step()
        except Stopped:
            (progress.step, progress.phase), self._scheduler.is_in_mid_step = before, True
            raise
        except PluginError:
            progress.step, progress.phase = before
            raise

    def add_cluster(self, nodes: Iterable[int]) -> None:
        """As the next step, add the cluster on these nodes and begin a round. It replaces any pending choice."""
        self._scheduler.add_next(self.inspect().candidate_on(nodes))
        self.advance()

    def interrupt(self, reason: Status = "interrupted", *, improve: bool = True) -> None:
        """End now, with the best labelling that the messages give or, without `improve`, with the present one."""
        self._scheduler.interrupt(reason, improve)

    def frame(self) -> Frame:
        """The frame of the latest step. Asking for it does not affect the run."""
        return self.inspect().frame()

    def gaps(self, labelling: ArrayLike) -> Gaps:
        """The local gaps of the present relaxation against any labelling."""
        return self.inspect().gaps(labelling)

    def inspect(self) -> Inspector:
        """A read-only view of the state, for the rest of the package."""
        return Inspector(self._scheduler)

    @property
    def nbytes(self) -> int:
        """About how much memory a copy takes."""
        relaxation = self._state.relaxation
        per_region = 8 * relaxation.region_count + 64 * relaxation.mrf.node_count
        own = sum(method.nbytes() for method in self._scheduler.methods.values())
        return relaxation.nbytes + self._state.sweeper.momentum.nbytes + per_region + own

    def copy(self) -> Solver:
        """An independent solver in the same state."""
        return copy.deepcopy(self)

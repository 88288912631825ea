"""`Solver`, the public class that solves a model one step at a time.

A step is one sweep of message passing, one scoring of candidates, one addition of clusters or one exact elimination.
`methods/clusters/method.py` has the steps of the paper's Algorithm 1, and `scheduler.py` decides when another method
takes a step. Every decision counts work, never seconds, so a run depends only on the model, the options and the steps
at which they changed.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping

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
from lpdg_viz.solver.updating import updated


class Solver:
    """Solve a model one step at a time, to watch or steer the run. Use it from one thread at a time.

    Parameters
    ----------
    mrf : MRF or Problem
        The model to minimise.
    options : Options, optional
        How to solve.
    initial : array_like, optional
        A labelling to start from. The best labelling is never worse.

    Attributes
    ----------
    options : Options
        Assign to this at any time. New options apply from the next step, and reopen a run that ended without a proof.
    status : str or None
        Why the run ended (see `Result`), or None while it goes on.
    lower_bound : float
        A number that no labelling's energy is below.
    energy : float
        The energy of the best labelling so far.

    Examples
    --------
    >>> from lpdg_viz import Solver, example
    >>> solver = Solver(example("triangle"))
    >>> while solver.status is None:
    ...     solver.advance()
    >>> solver.status, solver.energy
    ('optimal', 5.0)
    """

    def __init__(self, mrf: MRF | HasModel, options: Options | None = None, initial: ArrayLike | None = None) -> None:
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
        """The options in force. New ones apply from the next step, and reopen a run that ended without a proof."""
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
        """A number that no labelling's energy is below."""
        return self._state.lower_bound

    @property
    def energy(self) -> float:
        """The energy of the best labelling so far."""
        return self._state.energy

    def steps(self) -> Iterator[Frame]:
        """Take steps until the run ends.

        Yields
        ------
        Frame
            The state after each step.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> frames = list(Solver(example("triangle")).steps())
        >>> frames[-1].status
        'optimal'
        """
        while self.status is None:
            yield self.step()

    def step(self) -> Frame:
        """Take one step: a sweep of message passing, a scoring, an addition of clusters or an elimination.

        Returns
        -------
        Frame
            The state after the step.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> Solver(example("triangle")).step().phase
        'relax'
        """
        self.advance()
        return self.frame()

    def advance(self) -> None:
        """Take one step without building its frame, which is quicker than `step`. After the end, do nothing.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> solver = Solver(example("triangle"))
        >>> solver.advance()
        >>> solver.frame().step
        1
        """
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
        """Add a cluster of your choice as the next step, and begin a round of sweeps.

        It replaces any clusters that the solver had chosen but not yet added.

        Parameters
        ----------
        nodes : iterable of int
            The cluster's nodes, which must be connected and contain a cycle.

        Raises
        ------
        InputError
            If the cluster cannot be added. The message gives the reason.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> solver = Solver(example("triangle"))
        >>> solver.add_cluster([0, 1, 2])
        >>> list(solver.frame().clusters.nodes)
        [(0, 1, 2)]
        """
        self._scheduler.add_next(self.inspect().candidate_on(nodes))
        self.advance()

    def offer(self, labelling: ArrayLike | Mapping[int, int]) -> None:
        """Take a labelling from elsewhere as the next step. It becomes the best labelling if its energy is lower.

        Parameters
        ----------
        labelling : array_like of int, or dict of int to int
            One label for each node, or the labels of some nodes, such as `Explanation.better`. The others then keep
            their labels in the best labelling.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> solver = Solver(example("triangle"))
        >>> solver.offer({0: 1})
        >>> solver.energy
        5.0
        """
        if isinstance(labelling, Mapping):
            labelling = self.inspect().mrf.relabelled(self._state.labelling, labelling)
        self._scheduler.offer(self.inspect().mrf.check_labelling(labelling))

    def update(self, mrf: MRF | HasModel, *, keep_clusters: bool = True) -> None:
        """Go on with other costs, as the next step. That is usually much quicker than solving the new model afresh.

        The messages, the clusters and the best labelling are kept, and sweeps begin where the costs have changed. Any
        proof is dropped, and the counts of steps and sweeps go on. A model with another graph starts afresh.

        Parameters
        ----------
        mrf : MRF or Problem
            The new model.
        keep_clusters : bool, default True
            With False, the run goes back to the pairwise relaxation.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> mrf = example("triangle").mrf
        >>> solver = Solver(mrf)
        >>> list(solver.steps())[-1].energy
        5.0
        >>> solver.update(mrf.with_evidence({0: 1, 1: 1, 2: 1}))
        >>> list(solver.steps())[-1].energy
        18.0
        """
        self._scheduler = updated(self._scheduler, model_of(mrf), keep_clusters)

    def interrupt(self, reason: Status = "interrupted", *, improve: bool = True) -> None:
        """End the run now, with the status `reason`. With `improve`, first decode the messages once more."""
        self._scheduler.interrupt(reason, improve)

    def frame(self) -> Frame:
        """Describe the latest step. This does not affect the run.

        Returns
        -------
        Frame
            The bound, the labellings, the local gaps and the clusters.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> Solver(example("triangle")).frame().phase
        'start'
        """
        return self.inspect().frame()

    def gaps(self, labelling: ArrayLike) -> Gaps:
        """Split the gap between any labelling's energy and the present lower bound into local gaps.

        Parameters
        ----------
        labelling : array_like of int
            One label for each node.

        Returns
        -------
        Gaps

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> problem = example("triangle")
        >>> solver = Solver(problem)
        >>> gap = problem.mrf.energy([0, 0, 0]) - solver.lower_bound
        >>> abs(solver.gaps([0, 0, 0]).total - gap) < 1e-9
        True
        """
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
        own += checked.values.nbytes if (checked := self._scheduler.checked) else 0
        return relaxation.nbytes + self._state.sweeper.momentum.nbytes + per_region + own

    def copy(self) -> Solver:
        """Copy the solver, for example to try two choices from the same state.

        Returns
        -------
        Solver
            An independent solver in the same state.

        Examples
        --------
        >>> from lpdg_viz import Solver, example
        >>> solver = Solver(example("triangle"))
        >>> solver.copy().step().step, solver.frame().step
        (1, 0)
        """
        return copy.deepcopy(self)

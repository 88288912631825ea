"""An audit: another solver's labellings, shown step by step against the messages of a run that has ended."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver.frame import Status
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.saving import SavedSolver, restore
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.state import State

# The run that gives an audit its bound. Without these two proofs, the local gaps are the whole gap as they stand.
AUDIT_OPTIONS = Options(elimination="never", round_bound=False)
UNCHANGEABLE = "an audit only shows another solver's labellings, so it cannot be steered; Reset returns to our solver"


class Audit(NamedTuple):
    """All that an audit's steps depend on."""

    relaxation: SavedSolver
    labellings: Ints  # (steps, nodes)

    def solver(self, mrf: MRF, options: Options) -> Solver:
        """Return a solver at step 0, whose steps go through the labellings."""
        return _Auditor(restore(mrf, options, self.relaxation), self.labellings)


@dataclass
class _AuditedState(State):
    """A state whose labelling is given from outside."""

    audited: Any = None
    audited_energy: float = np.inf

    @property
    def labelling(self) -> Ints:
        return self.audited

    @property
    def energy(self) -> float:
        return self.audited_energy


class _Auditor(Solver):
    def __init__(self, ours: Solver, labellings: Ints) -> None:
        scheduler, self._labellings = ours.inspect().scheduler(), labellings
        state = _AuditedState(**{each.name: getattr(scheduler.state, each.name) for each in fields(State)})
        self._scheduler = replace(scheduler, state=state)
        self._go_to(0)

    def __deepcopy__(self, _memo: object) -> "_Auditor":
        """The messages never change, so copies share them."""
        twin = copy.copy(self)
        twin._scheduler = replace(self._scheduler, state=copy.copy(self._state))  # noqa: SLF001
        return twin

    def _go_to(self, step: int) -> None:
        state: Any = self._state
        state.audited = self._labellings[step].astype(np.int64)
        state.audited_energy = state.relaxation.mrf.energy(state.audited)
        state.verdict = self._scheduler.check() if step == len(self._labellings) - 1 else None
        status = state.verdict and (state.verdict.status or "audited")
        state.progress = replace(state.progress, step=step, phase="audit", status=status)

    def advance(self) -> None:
        if self.status is None:
            self._go_to(self._state.progress.step + 1)

    def interrupt(self, reason: Status = "interrupted", *, improve: bool = True) -> None:
        self._state.progress = replace(self._state.progress, status=self.status or reason)

    def add_cluster(self, nodes: Iterable[int]) -> NoReturn:
        raise InputError(UNCHANGEABLE)

    def update(self, mrf: Any, *, keep_clusters: bool = True) -> NoReturn:
        raise InputError(UNCHANGEABLE)

    def offer(self, labelling: Any) -> NoReturn:
        raise InputError(UNCHANGEABLE)

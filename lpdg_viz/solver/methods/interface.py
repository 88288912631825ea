"""What a method provides. `__init__.py` lists the methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.frame import Clusters, Gaps, Phase, Ranking, Scopes
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.state import State

Outcome = Literal[
    "working",  # it is in the middle of a round, and takes the next step too
    "paused",  # another method could take over here
    "closed",  # it has a proof, which is to be checked
    "finished",  # it has a proof that nothing could improve, so the run ends whatever the check says
    "stalled",  # it can do no more. Unless another method takes over, the run ends with this status
    "exhausted",  # likewise, for want of candidates
    "relaxed",  # likewise, since the options forbid it to tighten
]


class Offer(NamedTuple):
    """The terms on which the scheduler offers a method the next step."""

    budget: float  # operations that it may spend, which may be infinite
    work: float  # operations that the other methods have spent
    has_turn: bool  # it took the latest step
    is_last_resort: bool  # the run ends if no method takes over


class View(Protocol):
    """A relaxation as frames show it."""

    def gaps(self, labelling: Ints, region_gaps: Floats | None) -> Gaps:
        """Return the local gaps against a labelling. Those of the messages are given if they are at hand."""

    def decoded(self) -> Ints:
        """Return the labelling that the relaxation suggests by itself."""

    def margins(self) -> Floats:
        """Return how far each node's second-best label is behind its best."""

    def cluster_count(self) -> int:
        """Return how many clusters, or things like them, tighten the relaxation."""

    def clusters(self) -> Clusters:
        """Return them."""

    def chosen(self) -> Scopes:
        """Return those that the latest scoring chose."""

    def ranking(self, region_gaps: Floats, most: int) -> Ranking:
        """Return at most this many of the best candidates."""

    def details(self, nodes: Sequence[int], labelling: Ints) -> dict[str, Any] | None:
        """Return what the inspector shows at these nodes, or None if that is the tables of the messages."""


@dataclass
class Method:
    """A way to raise the lower bound. A subclass is a dataclass whose fields have defaults, so snapshots hold them.

    A new method must define `plan` and `step`. It needs `proofs` unless it only moves the shared messages, and
    `lower_bound` if it has a bound of its own before it finishes.
    """

    next_phase: Phase = "eliminate"  # what its next step will do, which chooses the sentence on screen
    spent: float = 0.0  # operations

    uses_inequalities: ClassVar[bool] = False  # in place of clusters, so that pictures and sentences must differ

    @staticmethod
    def is_allowed(options: Options) -> bool:
        """Whether these options let it take steps."""
        return options.is_automatic

    @staticmethod
    def is_asked_for(options: Options) -> bool:
        """Whether these options name it, which lifts its budget."""
        return False

    @staticmethod
    def check_model(mrf: MRF) -> None:
        """Raise an `InputError` that says why, if it cannot take this model."""

    def plan(self, state: State, offer: Offer) -> bool:
        """Prepare a step if one is worth its cost on these terms, and return whether one is."""
        raise NotImplementedError

    def step(self, state: State) -> Outcome:
        """Take one step."""
        raise NotImplementedError

    def reopen(self, state: State) -> None:
        """Forget earlier failures, since the options have changed."""

    def lower_bound(self) -> float:
        """Return what it has proved by other means than the shared messages."""
        return -np.inf

    def proofs(self, state: State) -> Proofs:
        """Return what the certificate needs beside the messages to check that bound."""
        return Proofs()

    def adopt(self, state: State, proofs: Proofs) -> None:
        """Take over its part of the proofs in a saved run, and refuse one that does not fit."""

    def resume(self, state: State) -> None:
        """Check the fields that a snapshot has just set, and make again those that it left out."""

    def view(self, state: State) -> View | None:
        """Return its relaxation for frames to show, or None if it works on the shared messages."""
        return None

    def solved_nodes(self) -> Ints:
        """Return the nodes that its latest step solved exactly."""
        return np.zeros(0, np.int64)

    def nbytes(self) -> int:
        """Return about how much memory a copy of it takes."""
        return 0

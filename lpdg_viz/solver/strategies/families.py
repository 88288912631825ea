"""The registry of families. A family proposes candidate clusters, by listing all of a kind or by following the gaps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.model import MRF
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.gaps import split_gaps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.tables import Tables
from lpdg_viz.solver.frame import Gaps


@dataclass(frozen=True)
class Search:
    """The state that a search for candidates starts from."""

    relaxation: Relaxation
    labelling: Callable[[], Ints]
    gaps: Callable[[], Floats]  # of every region, against the labelling
    count: int  # how many candidates are wanted
    max_states: int


@dataclass(frozen=True)
class Situation:
    """What a user's family sees, and a score too: the model and the present state of its relaxation."""

    _search: Search

    @property
    def mrf(self) -> MRF:
        return self._search.relaxation.mrf

    @property
    def top_k(self) -> int:
        """How many candidates the options ask a search to propose."""
        return self._search.count

    @cached_property
    def labelling(self) -> Ints:
        """The labelling that the option `score_against` names."""
        return self._search.labelling().copy()

    @cached_property
    def gaps(self) -> Gaps:
        """The local gaps against `labelling`."""
        return split_gaps(self._search.relaxation, self._search.labelling(), self._search.gaps())

    def beliefs(self, node: int) -> Floats:
        """Return the reparameterised cost of each of a node's labels."""
        return Tables(self._search.relaxation).reparameterised(*checked_nodes(self._search.relaxation, [node]))

    def neighbours(self, node: int) -> list[int]:
        """Return the nodes that share an edge with a node."""
        return list(Tables(self._search.relaxation).edges_at(*checked_nodes(self._search.relaxation, [node])))


class Family(NamedTuple):
    """A function that proposes candidates, and whether its result can be reused from round to round."""

    propose: Callable[[Search], Candidates]
    exhaustive: bool  # it lists all of its members, whatever the gaps, so the list can be kept


FAMILIES: dict[str, Family] = {}
FAMILY_LABELS = {"auto": "Automatic"}


def checked_nodes(relaxation: Relaxation, nodes: Iterable[int]) -> list[int]:
    """Return the distinct nodes in ascending order, or raise an `InputError` if one does not exist."""
    scope = list(nodes)
    if not all(isinstance(node, int | np.integer) and 0 <= node < relaxation.mrf.node_count for node in scope):
        raise InputError(f"nodes must be whole numbers from 0 to {relaxation.mrf.node_count - 1}")
    return sorted(set(map(int, scope)))


def add_family(name: str, propose: Callable[[Search], Candidates], label: str, exhaustive: bool = False) -> None:
    """Make a family valid in options, flags and menus from now on."""
    FAMILIES[name], FAMILY_LABELS[name] = Family(propose, exhaustive), label

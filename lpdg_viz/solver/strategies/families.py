"""The registry of families. A family proposes candidate clusters, by listing all of a kind or by following the gaps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.solver.dual.candidates import Candidates
from lpdg_viz.solver.dual.relaxation import Relaxation


@dataclass(frozen=True)
class Search:
    """The state that a search for candidates starts from."""

    relaxation: Relaxation
    labelling: Callable[[], Ints]
    gaps: Callable[[], Floats]  # of every region, against the labelling
    count: int  # how many candidates are wanted
    max_states: int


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

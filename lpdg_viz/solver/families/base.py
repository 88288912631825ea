"""What a family is given, and what it is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.candidates import Candidates
from lpdg_viz.solver.relaxation import Relaxation


@dataclass(frozen=True)
class Search:
    """The state that a search for candidates starts from."""

    relaxation: Relaxation
    labelling: Callable[[], Ints]
    gaps: Callable[[], Floats]  # of every region, against the labelling
    count: int  # how many candidates are wanted
    max_states: int


class Family(NamedTuple):
    label: str
    propose: Callable[[Search], Candidates]
    exhaustive: bool = False  # it lists all of its members, whatever the gaps, so the list can be kept

"""Searches for a better labelling where the gap is too wide to repair. To add one, name its class in `SEARCHES`."""

from typing import Protocol

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.primal.annealing import Annealing
from lpdg_viz.solver.primal.best import BestLabelling


class LabellingSearch(Protocol):
    """A dataclass whose fields all have defaults, so that snapshots hold its state."""

    def is_allowed(self, options: Options) -> bool:
        """Whether these options let it run."""

    def spend(self, relaxation: Relaxation, best: BestLabelling, nodes: Ints, operations: int, seed: int) -> None:
        """Try to improve `best` at these nodes, for about this many operations."""


SEARCHES: dict[str, type[LabellingSearch]] = {"annealing": Annealing}

"""`Explanation`: what is known about the cause of the gap at one hot spot."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from lpdg_viz.arrays import Ints

Cause = Literal["relaxation", "labelling", "unexplained"]
Fractions = dict[int, dict[int, float]]
Pairs = dict[tuple[int, int], dict[tuple[int, int], float]]


class Statement(NamedTuple):
    """That a node has a label or, unless `is_so`, that it has any other."""

    node: int
    label: int
    is_so: bool


class Contradiction(NamedTuple):
    """A chain of statements round a cycle, of which each implies the next, and the last denies the first.

    The first statement has the `weight`, and the exceptions to the links of the chain weigh less in all. In a mix of
    real labellings they would weigh at least as much.
    """

    chain: tuple[Statement, ...]
    weight: float
    exceptions: float


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Why there is a gap at one hot spot, as `explain` returns it. Printing it gives the answer in words.

    All nodes outside the `window` are held at the labelling that is explained, and all amounts are in the model's own
    costs.

    Attributes
    ----------
    node : int
        The node that was asked about, or else the hot spot's node with the largest share of the gap.
    cause : {"relaxation", "labelling", "unexplained"}
        The main cause that was found: the relaxation is loose, or a better labelling exists, or neither could be shown.
    gap : float
        The part of the gap that lies at the hot spot. What `saving` leaves of it is not explained.
    saving : float
        How much less than the labelling the relaxation pays, by giving the nodes these `fractions`.
    improvement : float
        How much of that saving a real labelling achieves, by taking the labels in `better`.
    looseness : float
        How much of that saving no real labelling of the window can achieve.
    fractions : dict of int to dict of int to float
        The weight of each label, for every node at which the relaxation's solution differs from the labelling.
    pairs : dict of (int, int) to dict of (int, int) to float
        The weight of each pair of labels, for every edge between two such nodes.
    better : dict of int to int
        The new label of each node at which a better labelling differs. It is empty if none was found.
    cycle : tuple of int, or None
        The nodes round the shortest cycle whose edges' weights no mix of real labellings has.
    window : ndarray of int
        The nodes that were free to move.
    area : ndarray of int
        Those of them that belong to this hot spot: they hold its gap, or the relaxation changes them.
    contradiction : named tuple, or None
        The `chain` of (node, label, is_so) statements round the cycle, the `weight` of the first, and the weight of all
        `exceptions` to the chain, which is less.
    words : str
        The answer in words.

    Examples
    --------
    >>> from lpdg_viz import Options, Solver, example, explain
    >>> solver = Solver(example("triangle"), Options(tighten=False))
    >>> _ = list(solver.steps())
    >>> explain(solver, 0).fractions[0]
    {0: 0.5, 1: 0.5}
    """

    node: int
    gap: float
    saving: float = 0.0
    improvement: float = 0.0
    looseness: float = 0.0
    fractions: Fractions = field(default_factory=dict)
    pairs: Pairs = field(default_factory=dict)
    better: dict[int, int] = field(default_factory=dict)
    contradiction: Contradiction | None = None
    window: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    area: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    words: str = ""

    @property
    def cause(self) -> Cause:
        """The main cause that was found."""
        if not (self.improvement or self.looseness):
            return "unexplained"
        return "labelling" if self.improvement >= self.looseness else "relaxation"

    @property
    def cycle(self) -> tuple[int, ...] | None:
        """The nodes round a contradictory cycle."""
        return self.contradiction and tuple(statement.node for statement in self.contradiction.chain[:-1])

    def __str__(self) -> str:
        return self.words

    def __repr__(self) -> str:
        return f"Explanation(node={self.node}, cause={self.cause!r}, saving={self.saving:.4g}, gap={self.gap:.4g})"

"""What an edge type provides. `__init__.py` lists the types."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling.jit import Compiled
from lpdg_viz.solver.dual.costs import Costs


class Storage(NamedTuple):
    """The fields of some edges' records, each with one value for all or one for each edge, and what they share."""

    weight: Floats | float
    ceiling: Floats | float  # no pair of labels costs more, unless the weight is negative
    reach: Ints | int  # labels that are further apart cost exactly the ceiling; only a Potts cost may have 0
    shared: Floats = np.zeros(0)  # numbers that are put into the pool once, such as a matrix
    offset: Ints | int = 0  # into `shared`; the type's functions get a pointer to that place as `numbers`


class EdgeType(NamedTuple):
    """A form of cost between two nodes.

    Attributes
    ----------
    takes : function (mrf, costs) -> booleans
        Which of the model's edges have this form. The answer must not change when the costs are lowered.
    storage : function (mrf, costs, edges) -> Storage
        What the kernels need to know of those edges. No cost may be above the model's or, where the model forbids a
        pair, above `costs.penalty`. If `costs.narrowed_to` is set, an edge on the shared matrix must subtract its
        least cost.
    cost : compiled function (numbers, edge, a, b) -> float
        The cost where the lower node has the label a, and the higher b.
    min_sum : compiled function (numbers, edge, to_first, source, out, work)
        Sets out[a] = min over b of source[b] + the cost, where a is a label of the lower node if `to_first`, and of
        the higher one if not. This is the heart of every message. `work` has room for three rows of labels and 72 more
        entries.
    """

    takes: Callable[[MRF, Costs], Bools]
    storage: Callable[[MRF, Costs, Ints], Storage]
    cost: Compiled
    min_sum: Compiled

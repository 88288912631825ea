"""Edge types: forms of cost between two nodes, each with its storage, its cost at a labelling and its messages.

To add one, write a file beside `potts.py` that defines `TYPE` as `interface.py` describes, and name it in `_FILES`.
An edge that a cluster holds has a table in the pool, and gets its messages from `table.py` whatever its type.
"""

from importlib import import_module

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.model import MRF
from lpdg_viz.solver.compiling.jit import Compiled, Record, Row, helper, inlined
from lpdg_viz.solver.compiling.simd import WIDTH, row
from lpdg_viz.solver.dual.costs import Costs
from lpdg_viz.solver.dual.edges import table
from lpdg_viz.solver.dual.edges.interface import EdgeType
from lpdg_viz.solver.dual.layout import Graph

# Where several types take an edge, the last one gets it.
_FILES = ["potts", "linear", "matrix", "banded", "quadratic", "table"]
EDGE_TYPES: list[EdgeType] = [import_module(f"{__name__}.{name}").TYPE for name in _FILES]


def describe_edges(mrf: MRF, costs: Costs) -> tuple[dict[str, np.ndarray], Floats]:
    """Return some fields of the records of the model's edges, and the shared numbers that `parameters` counts into."""
    kinds = {
        "edge_type": np.int8,
        "weight": np.float64,
        "ceiling": np.float64,
        "reach": np.int32,
        "parameters": np.int32,
    }
    fields, shared = {name: np.zeros(len(mrf.edges), kind) for name, kind in kinds.items()}, np.zeros(0)
    for index, edge_type in enumerate(EDGE_TYPES):
        fields["edge_type"][edge_type.takes(mrf, costs)] = index
    for index, edge_type in enumerate(EDGE_TYPES):
        if len(edges := np.flatnonzero(fields["edge_type"] == index)):
            weight, ceiling, reach, more, offset = edge_type.storage(mrf, costs, edges)
            fields["weight"][edges], fields["ceiling"][edges], fields["reach"][edges] = weight, ceiling, reach
            fields["parameters"][edges], shared = len(shared) + offset, np.append(shared, more)
    return fields, np.pad(shared, (0, -len(shared) % WIDTH))  # so that the messages after them start on a cache line


def _by_type(operation: str, index: int = 0) -> Compiled:
    """Return a compiled function that calls this operation of an edge's type, if that is `index` or a later one."""
    own: Compiled = getattr(EDGE_TYPES[index], operation)
    if index == len(EDGE_TYPES) - 1:
        return own
    later = _by_type(operation, index + 1)

    def dispatch(numbers: Row, edge: Record, *arguments: object) -> object:
        return own(numbers, edge, *arguments) if edge.edge_type == index else later(numbers, edge, *arguments)

    dispatch.__qualname__ = f"{operation}_from_type_{index}"  # numba names the machine code after it
    return inlined(dispatch)


_typed_cost, _typed_min_sum = _by_type("cost"), _by_type("min_sum")


@inlined
def _numbers_of(graph: Graph, edge: Record) -> Row:
    """Return the model's own table of an edge, or else the numbers that its type shares."""
    return row(graph.costs, edge.cost) if edge.cost >= 0 else row(graph.pool, edge.parameters)


@inlined
def edge_cost(graph: Graph, edge: Record, first_label: int, second_label: int) -> float:
    """Return the model's cost of an edge at the labels of its lower and its higher node."""
    return _typed_cost(_numbers_of(graph, edge), edge, first_label, second_label)


@helper
def _min_sum(numbers: Row, edge: Record, to_first: bool, source: Row, out: Row, work: Row) -> None:
    if edge.table >= 0:
        table.min_sum(numbers, edge, to_first, source, out, work)
    else:
        _typed_min_sum(numbers, edge, to_first, source, out, work)


@inlined
def min_sum(graph: Graph, edge: Record, to_first: bool, source: Row, out: Row) -> None:
    """out[a] = min over b of source[b] + the edge's table, where a is a label of its first node if `to_first`."""
    numbers = row(graph.pool, edge.table) if edge.table >= 0 else _numbers_of(graph, edge)
    _min_sum(numbers, edge, to_first, source, out, row(graph.edge_work, 0))

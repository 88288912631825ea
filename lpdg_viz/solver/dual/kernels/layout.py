"""The region graph as kernels see it.

A region is a node, an edge, a factor of the model or an added cluster. Its reparameterised cost
(equation 5) is its table in `pool` plus the messages that its children have sent up to it:

    node      table                       whatever it sent to edges is already subtracted
    edge      table + from first + from second      the table is implicit until a cluster holds the edge
    factor    table + one message per edge          every pair of its nodes is an edge
    cluster           one message per child         children are edges, then factors

An implicit table is weight * min(|a - b|, cap) or, if the edge has a `start`, min(weight * matrix[a, b] - base, cap).
The matrix follows the model's tables in `pool`, in three blocks: as it is, transposed, and as it is again.
So whichever way an edge lies, the block after its own holds the transpose. Each block opens with a header.

A folded edge stores only its second node's message. The first node's is implied: it is the one that hands that node the
edge's whole min-marginal, as every TRW-S sweep leaves it. Its nodes' tables are implied too. See `folds.py`.

Kernels write t_r for that cost of region r, m_cr for the message from child c, and x for a labelling.
Sending subtracts from the child's table what it adds to the message, so no energy changes.
Updates hand down min-marginals less their minimum: constants that were shared out instead would
circulate, and grow without limit under extrapolation.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import record_type
from lpdg_viz.solver.compiling.signatures import Array, FixedFloats, Ints32

NODE, EDGE, CYCLE, TABLE, RETIRED = range(5)
ABSENT = -1
# A header holds the matrix's least and greatest entry, and 1 if an edge's base is its least cost, or 0 if it has none.
LEAST, GREATEST, HAS_BASE = range(3)
HEADER = 8  # a cache line

# One cache line. The limits on labels and memory keep each field within its range.
REGION = record_type(
    [
        ("kind", "i2"),
        ("held", "i1"),  # edge: a factor or cluster holds it; node: a factor does
        ("folded", "i1"),  # edge: 1 if it is; node: how many of its edges are
        ("rows", "i2"),  # node: labels; edge: labels of first; cluster: fewest labels of a node
        ("columns", "i2"),  # edge: labels of second; cluster: most labels of a node
        ("first", "i4"),  # edge: its lower node; node: its newest entry in `holders`
        ("second", "i4"),  # edge: its higher node; node without a table: its best label
        ("start", "i4"),  # node: into `incident`; edge: its block of the matrix, or 0; cluster: into `members`
        ("arity", "i4"),  # node: its degree; cluster: its nodes, which precede its children in `members`
        ("children", "i4"),
        ("size", "i4"),  # entries of the full table; for a cycle, of the work space that replaces it
        ("table", "i4"),  # into `pool`
        ("cost", "i4"),  # the model's own table, into `costs`
        ("messages", "i4"),  # into `pool`, one after another
        ("message_size", "i4"),
        ("weight", "f8"),  # node: the fraction of its last belief that its table has kept
        ("cap", "f8"),
    ]
)
INCIDENT = record_type([("edge", "i4"), ("neighbour", "i4")])
HOLDER = record_type([("region", "i4"), ("next", "i4")])
Regions = Annotated[np.ndarray, Array(REGION)]


class Graph(NamedTuple):
    """Regions and their numbers. Nodes come first, so a node's index is also its region's."""

    regions: Regions
    incident: Annotated[np.ndarray, Array(INCIDENT)]  # each node's edges, by ascending neighbour
    members: Ints32  # a cycle's nodes and edges go round it; a table's ascend
    holders: Annotated[np.ndarray, Array(HOLDER)]  # beside `members`: a linked list of the clusters at each node
    pool: Floats
    costs: FixedFloats
    minima: Floats  # of each region's reparameterised cost; they sum to the lower bound
    scratch: Floats
    indices: Ints  # scratch for integers
    tiny: float  # a gap or score below this is rounding error

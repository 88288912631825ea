"""The region graph as kernels see it.

A region is a node, an edge, a factor of the model or an added cluster. Its reparameterised cost
(equation 5) is its table in `pool` plus the messages that its children have sent up to it:

    node      table                       whatever it sent to edges is already subtracted
    edge      table + from first + from second      the table is implicit until a cluster holds the edge
    factor    table + one message per edge          every pair of its nodes is an edge
    cluster           one message per child         children are edges, then factors

An implicit table is given by the edge's type: see `dual/edges/`.

A folded edge stores only its second node's message. The first node's is implied: it is the one that hands that node the
edge's whole min-marginal, as every TRW-S sweep leaves it. Its nodes' tables are implied too. See `folding.py`.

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

# A region's record fills one cache line, so fields of different kinds of region share their bytes. Each line below is
# one place in the record, with the fields that use it. The limits on labels and memory keep each within its range.
_PLACES = [
    ("i1", "kind"),
    ("i1", "edge_type"),  # its place in `EDGE_TYPES`
    ("i1", "in_factor", "is_held"),  # a factor holds the node; a factor or cluster holds the edge
    ("i1", "folded_edges", "is_folded"),  # the node's count of them; whether the edge is one
    ("i2", "labels", "rows", "fewest_labels"),  # of the node; of the edge's first node; among the cluster's nodes
    ("i2", "columns", "most_labels"),  # of the edge's second node; among the cluster's nodes
    ("i4", "newest_holder", "first"),  # the node's, in `holders`; the edge's lower node
    ("i4", "best_label", "second"),  # of a node without a table; the edge's higher node
    ("i4", "first_link", "parameters", "start"),  # node: into `incident`; edge: into `pool`; cluster: into `members`
    ("i4", "degree", "arity"),  # the node's neighbours; the nodes of any other region
    ("i4", "children"),  # a cluster's follow its nodes in `members`
    ("i4", "size"),  # entries of the full table; for a cycle, of the work space that replaces it
    ("i4", "table"),  # into `pool`
    ("i4", "cost"),  # the model's own table, into `costs`
    ("i4", "messages"),  # into `pool`, one after another
    ("i4", "reach", "message_size"),  # the edge's, as in `Storage`; entries of all of the cluster's messages
    ("f8", "kept", "weight"),  # the part of its last belief that the node's table has kept; the edge's
    ("f8", "ceiling"),  # the edge's
]
REGION = record_type(_PLACES)
INCIDENT = record_type([("i4", "edge"), ("i4", "neighbour")])
HOLDER = record_type([("i4", "region"), ("i4", "next")])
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

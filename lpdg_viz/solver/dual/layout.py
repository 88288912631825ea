"""The arrays in which kernels keep the regions, their cost tables and their messages.

A region is a node, an edge, a factor of the model or an added cluster. Its children are the smaller regions that send
it messages. Kernels write x for a labelling, m_cr for the message from child c to region r, and t_r for the
reparameterised cost of r (equation 5 of the paper), which for a node is also called its belief:

    t_r = table_r + sum over children c of m_cr,    table_r = cost_r - sum over parents p of m_rp

Sending subtracts from the child's table what it adds to the message, so no labelling's energy changes. Tables and
messages all lie in one vector, `pool`:

    node      a table, and no messages
    edge      a message from each node, and a table if a cluster holds it, or the model gives one and it is unfolded
    factor    a table, and a message from each edge; every pair of its nodes is an edge
    cluster   no table, and a message from each child; edges come first, then factors

An edge without a table computes its costs from its type: see `dual/edges/`. To save memory on grids, an edge may be
"folded", which means that it stores only its second node's message: see `kernels/folding.py`.

A min-marginal of t_r is its minimum over all nodes but those of one child. Updates give children min-marginals less
their minimum, since constants that were shared out too would circulate, and grow without limit under momentum.
"""

from typing import Annotated, NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.solver.compiling.jit import record_type
from lpdg_viz.solver.compiling.signatures import Array, FixedFloats, Ints32

NODE, EDGE, CYCLE, TABLE, RETIRED = range(5)  # kinds of region; a RETIRED cluster was absorbed by a larger one
ABSENT = -1

# A region's record fills one cache line, so fields of different kinds of region share their bytes. Each line below is
# one slot: its format, then the fields that use it. A comment describes those fields in order, and "into" names the
# array that a field indexes. The limits on labels and memory keep each value within the range of its format.
_PLACES = [
    ("i1", "kind"),
    ("i1", "edge_type"),  # the edge's index in `EDGE_TYPES`
    ("i1", "in_factor", "is_held"),  # a factor holds the node; a factor or cluster holds the edge
    ("i1", "folded_edges", "is_folded"),  # the node's number of folded edges; whether the edge is folded
    ("i2", "labels", "rows", "fewest_labels"),  # of the node; of the edge's first node; among the cluster's nodes
    ("i2", "columns", "most_labels"),  # of the edge's second node; among the cluster's nodes
    ("i4", "newest_holder", "first"),  # the head of the node's list in `holders`; the edge's lower node
    ("i4", "best_label", "second"),  # of a node without a table; the edge's higher node
    ("i4", "first_link", "parameters", "start"),  # node: into `incident`; edge: into `pool`; cluster: into `members`
    ("i4", "degree", "arity"),  # the node's number of neighbours; any other region's number of nodes
    ("i4", "children"),  # their number; in `members`, a cluster's children follow its nodes
    ("i4", "size"),  # entries of the full table; for a cycle, of the work space that replaces it
    ("i4", "table"),  # into `pool`
    ("i4", "cost"),  # the model's own table, into `costs`
    ("i4", "messages"),  # into `pool`, one after another
    ("i4", "reach", "message_size"),  # the edge's `Storage.reach`; the total length of the cluster's messages
    ("f8", "kept", "weight"),  # the fraction of its last belief that the node's table has kept; the edge's weight
    ("f8", "ceiling"),  # what an edge without a table costs at labels more than `reach` apart
]
REGION = record_type(_PLACES)
INCIDENT = record_type([("i4", "edge"), ("i4", "neighbour")])
HOLDER = record_type([("i4", "region"), ("i4", "next")])
Regions = Annotated[np.ndarray, Array(REGION)]


class Graph(NamedTuple):
    """All arrays that kernels work on. Nodes are the first regions, so a node's index is also its region's."""

    regions: Regions
    incident: Annotated[np.ndarray, Array(INCIDENT)]  # each node's edges, by ascending neighbour
    members: Ints32  # each cluster's nodes, then its children: in order round a cycle, and else ascending
    holders: Annotated[np.ndarray, Array(HOLDER)]  # parallel to `members`: a linked list of the clusters at each node
    pool: Floats  # all tables and messages
    costs: FixedFloats  # the model's own tables
    minima: Floats  # of each region's reparameterised cost; they sum to the lower bound
    scratch: Floats
    edge_work: Floats  # scratch for the edge types alone
    indices: Ints  # scratch for integers
    tiny: float  # a gap or score below this is rounding error

"""The network whose minimum cut is the best way to let each node either keep its label or take a proposed one."""

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling.jit import kernel
from lpdg_viz.solver.dual.edges import edge_cost
from lpdg_viz.solver.dual.kernels.flow import Network, add_arcs, clear, plant
from lpdg_viz.solver.dual.layout import Graph


@kernel
def build_network(graph: Graph, labels: Ints, proposal: Ints, nodes: Ints, network: Network) -> None:
    """Set up a network whose cuts cost what the mixes of `labels` and `proposal` do, up to a constant.

    A node on the source's side of the cut takes its proposed label.

    `nodes` lists, in ascending order, all nodes at which the two labellings differ. None may be in a factor. A cut can
    express only an edge that charges at least as much for the two mixed choices as for the two pure ones. Any other
    edge is overcharged for its mixed choices, so a minimum cut still cannot raise the energy.
    """
    vertices, used = network.vertices, 0
    clear(network, nodes)
    for index in nodes:
        node, vertex, old, new = graph.regions[index], vertices[index], labels[index], proposal[index]
        vertex.supply += graph.costs[node.cost + old] - graph.costs[node.cost + new]
        for link in graph.incident[node.first_link : node.first_link + node.degree]:
            edge, other = graph.regions[link.edge], np.int64(link.neighbour)
            kept, offered = labels[other], proposal[other]
            if other < index:
                if kept == offered:
                    vertex.supply += edge_cost(graph, edge, kept, old) - edge_cost(graph, edge, kept, new)
                continue
            neither = edge_cost(graph, edge, old, kept)
            own = edge_cost(graph, edge, new, kept) - neither
            if kept == offered:
                vertex.supply -= own
                continue
            theirs, both = (
                edge_cost(graph, edge, old, offered) - neither,
                edge_cost(graph, edge, new, offered) - neither,
            )
            surcharge = max(both - own - theirs, 0.0) / 2
            own, theirs = own + surcharge, theirs + surcharge
            # The cost of both changes is shared between the nodes as evenly as leaves both arcs a capacity.
            part = min(max(both / 2, both - theirs), own)
            vertex.supply -= part
            vertices[other].supply -= both - part
            if own + theirs > both:
                add_arcs(network, used, index, other, own - part, max(theirs - (both - part), 0.0))
                used += 2
        plant(network, index)

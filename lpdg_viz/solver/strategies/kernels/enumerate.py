"""The paper's dictionaries: all triangles, and all chordless 4-cycles.

Each kernel returns how many it found, even if `out` holds fewer, and gives up past `limit`.
"""

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.compiling.jit import kernel
from lpdg_viz.solver.compiling.signatures import IntTable32
from lpdg_viz.solver.dual.kernels.layout import ABSENT, Graph
from lpdg_viz.solver.dual.kernels.structure import edge_between


@kernel
def list_short_cycles(graph: Graph, nodes: Ints, limit: int, out: IntTable32) -> int:
    """Write the cycles as long as `out` is wide (3 or 4), each starting at its lowest node, which is among these."""
    found, squares = 0, out.shape[1] == 4
    for lowest in nodes:
        node = graph.regions[lowest]
        links = graph.incident[node.start : node.start + node.arity]
        for one in range(len(links)):
            left = links[one].neighbour
            for other in range(one + 1, len(links) if left > lowest else 0):
                right = links[other].neighbour
                if (edge_between(graph, left, right) == ABSENT) != squares:
                    continue
                side = graph.regions[left]
                for place in range(side.start, side.start + (side.arity if squares else 1)):
                    far = graph.incident[place].neighbour
                    if squares and (
                        far <= lowest
                        or edge_between(graph, far, right) == ABSENT
                        or edge_between(graph, far, lowest) != ABSENT
                    ):
                        continue
                    if found < len(out):
                        out[found, 0], out[found, 1], out[found, 2] = lowest, left, far
                        out[found, -1] = right
                    found += 1
                if found > limit:
                    return found
    return found

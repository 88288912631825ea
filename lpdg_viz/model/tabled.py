"""Build edges that each have a table of their own, from arrays and with no loop over the edges."""

from collections.abc import Sequence

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import limits
from lpdg_viz.model.parts import Edges
from lpdg_viz.slices import slices

_CHUNK = 2**18  # entries of tables that are converted at a time


def tabled_edges(unary: np.ndarray, ends: Ints, stacks: Sequence[np.ndarray]) -> tuple[Floats, Edges]:
    """Return the flat unary costs and the merged edges.

    `unary` is (nodes, labels). Each of `stacks` is (n, labels, labels), and together they hold a table for each row of
    `ends`. Tables of one pair of nodes add up, and an edge from a node to itself adds its diagonal to that node.
    """
    (nodes, labels), (first, second) = unary.shape, ends.T
    is_loop, edge_of = first == second, np.zeros(len(ends), np.int64)
    keys = (np.minimum(first, second) * nodes + np.maximum(first, second))[~is_loop]
    keys, edge_of[~is_loop] = np.unique(keys, return_inverse=True)
    count, has_repeats = len(keys), len(keys) < (~is_loop).sum()
    advice = "reduce the number of nodes, labels or edges"
    limits.check_memory(nodes + count, unary.size + count * labels**2, 2 * count * labels, advice)

    # All costs share one array, which `MRF.tables` can then return without a copy.
    values = np.zeros(unary.size + count * labels**2)
    own, tables = values[: unary.size].reshape(unary.shape), values[unary.size :].reshape(count, labels, labels)
    own[:], done = unary, 0
    for stack in stacks:
        for part in slices(np.broadcast_to(labels**2, len(stack)), _CHUNK):
            given, edges = stack[part], np.arange(part.start, part.stop) + done
            limits.check_costs(given, "tables")
            if (loops := is_loop[edges]).any():
                np.add.at(own, first[edges[loops]], given[loops].diagonal(axis1=1, axis2=2))
                given, edges = given[~loops], edges[~loops]
            if (is_turned := first[edges] > second[edges]).any():
                given = np.where(is_turned[:, None, None], given.swapaxes(1, 2), given)
            if has_repeats:
                np.add.at(tables, edge_of[edges], given)
            else:
                tables[edge_of[edges]] = given
        done += len(stack)
    merged = np.stack(np.divmod(keys, nodes), axis=1)
    weights, caps = (np.broadcast_to(value, count) for value in (0.0, 1.0))
    return values[: unary.size], Edges(merged, weights, caps, np.arange(count) * labels**2, values[unary.size :])

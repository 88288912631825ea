"""A head start for large grids whose costs are all convex in the label, as in denoising with a quadratic prior.

Such a model has optimal messages that are linear, so one number f for each edge describes them. With d = x_j - x_i, an
edge then costs weight * d^2 - f * d, and its nodes gain the costs -f * x_i and f * x_j. Each f is kept in the range
within which its edge is content with the present labels. Changing f within that range is a flow, and a maximum flow
either contents the nodes too, or its cut gives a set of nodes to move up or down together (Kolmogorov 2005, Primal-dual
Algorithm for Convex Markov Random Fields). Any messages are a reparameterisation, so nothing here can falsify a bound.
"""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model.parts import quadratic_form
from lpdg_viz.solver.dual.kernels import flow
from lpdg_viz.solver.dual.relaxation import Relaxation


def applies(relaxation: Relaxation) -> bool:
    """Whether the model is a large folded grid with no clusters, untruncated quadratic edges and convex nodes."""
    edges, labels = relaxation.mrf.edges, relaxation.lattice.labels
    if not relaxation.is_folded or relaxation.is_small or len(relaxation.clusters) or len(edges.tables):
        return False
    slope, ceiling = quadratic_form(edges.matrix) or (np.inf, 0.0)
    is_quadratic = np.isclose(ceiling, slope * (labels - 1) ** 2, atol=0) and (edges.weights >= 0).all()
    if not is_quadratic or relaxation.costs.penalty < np.inf:
        return False
    rows = relaxation.graph.costs.reshape(-1, relaxation.lattice.columns, labels)
    return all(np.diff(row, 2).min() >= -relaxation.graph.tiny for row in rows)


def take(relaxation: Relaxation) -> Ints:
    """Replace the messages by optimal ones, and return an optimal labelling. An ordinary sweep must follow."""
    lattice, ends = relaxation.lattice, relaxation.ends.copy()
    unary = relaxation.graph.costs.reshape(-1, lattice.labels)
    weights = relaxation.mrf.edges.weights * relaxation.mrf.edges.matrix[0, 1]
    labelling, slopes = unary.argmin(axis=1), np.zeros(len(ends))
    network = flow.empty_network(len(unary), len(ends))
    # Long jumps come first, so that the number of cuts grows only with the logarithm of the number of labels.
    for power in reversed(range(lattice.labels.bit_length() - 1)):
        for jump in (2**power, -(2**power)):
            for _ in range(lattice.labels):
                if not _move(network, unary, ends, weights, labelling, slopes, jump, relaxation.graph.tiny):
                    break
    messages = relaxation.graph.pool[lattice.messages : relaxation.pool_size].reshape(len(ends), -1)
    np.subtract(labelling[ends[:, 1], None], np.arange(lattice.labels, dtype=float), out=messages)
    messages *= slopes[:, None]
    return labelling


def _move(
    network: flow.Network,
    unary: Floats,
    ends: Ints,
    weights: Floats,
    labelling: Ints,
    slopes: Floats,
    jump: int,
    tiny: float,
) -> bool:
    """Add `jump` to the best set of labels, update the `slopes` f, and return whether any label has changed."""
    (count, labels), (first, second), sign = unary.shape, ends.T, np.sign(jump)
    nodes, middles, room = np.arange(count), 2 * weights * (labelling[second] - labelling[first]), weights * abs(jump)
    np.clip(slopes, middles - room, middles + room, out=slopes)
    moved, tilts = labelling + jump, np.bincount(second, slopes, count) - np.bincount(first, slopes, count)
    gains = (unary[nodes, labelling] - unary[nodes, moved.clip(0, labels - 1)]) / abs(jump) - sign * tilts
    gains[np.abs(gains) < tiny], gains[(moved < 0) | (moved >= labels)] = 0, -np.inf
    offsets = (sign * (slopes - middles)).clip(-room, room)
    flow.load_network(network, nodes, gains, ends, room + offsets, room - offsets)
    flow.find_cut(network)
    slopes[:] = middles + sign * (network.arcs["capacity"][::2] - room)
    labelling += jump * (is_moved := network.vertices["tree"] == flow.SOURCE)
    return bool(is_moved.any())

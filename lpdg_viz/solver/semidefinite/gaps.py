"""The local gaps of the semidefinite relaxation, in the terms of a frame."""

from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.frame import Clusters, Gaps, Ranking
from lpdg_viz.solver.semidefinite.inequalities import scopes_of
from lpdg_viz.solver.semidefinite.vectors import Vectors


class SpinParts(NamedTuple):
    """What the relaxation holds at some nodes, in the model's units."""

    squares: Floats
    leans: Floats  # the cosine between each node's vector and the constant spin's
    sides: Ints  # (nodes, 2): the labels at spin -1 and at 1
    product: float | None  # of the vectors of a pair
    sets: Ints  # of the inequalities that hold all the nodes, or no other
    multipliers: Floats
    slacks: Floats


def terms_of(vectors: Vectors, labelling: Ints) -> tuple[Floats, Floats]:
    """Each node's square and each inequality's slack, at a labelling."""
    spins, signs = vectors.spins, vectors.spins.signs_of(labelling)
    return spins.unit * vectors.squares.of_nodes(spins, signs), vectors.held.slacks(spins.products_of(signs))


def spin_parts(vectors: Vectors, nodes: list[int], labelling: Ints) -> SpinParts:
    spins, rows, sets = vectors.spins, vectors.rows, vectors.held.sets
    squares, slacks = terms_of(vectors, labelling)
    members = np.abs(sets) - 1
    shared = np.isin(members, nodes).sum(axis=1)
    is_here = (shared == len(nodes)) | (shared == ((members >= 0) & (members < spins.count)).sum(axis=1))
    product = float(rows[nodes[0]] @ rows[nodes[1]]) if len(nodes) == 2 else None
    held = sets[is_here], spins.unit * vectors.multipliers[is_here], slacks[is_here]
    return SpinParts(squares[nodes], rows[nodes] @ rows[-1], spins.labels[nodes], product, *held)


def spin_gaps(vectors: Vectors, mrf: MRF, ends: Ints, labelling: Ints) -> Gaps:
    """A triplet with the constant spin has two nodes. Its gap goes to their edge, or to them if they have none."""
    count, sets = mrf.node_count, vectors.held.sets
    per_node, slacks = terms_of(vectors, labelling)
    per_node[mrf.unary[mrf.unary_starts[:-1] + labelling] == np.inf] = np.inf
    gaps, (scopes, is_cluster) = vectors.spins.unit * vectors.multipliers * slacks, scopes_of(sets, count)
    pairs, halves, sizes = np.abs(sets[~is_cluster, :2]) - 1, gaps[~is_cluster] / 2, np.diff(scopes.starts)
    per_pixel = per_node + np.bincount(scopes.nodes, np.repeat(gaps[is_cluster] / sizes, sizes), count)
    per_pixel += np.bincount(pairs.ravel(), np.repeat(halves, 2), count)
    edge_of = np.full(len(vectors.spins.first), len(ends))
    edge_of[vectors.spins.pair_of(*mrf.edges.ends.T)] = np.arange(len(mrf.edges))
    edges = edge_of[vectors.spins.pair_of(*pairs.T)]
    per_node += np.bincount(pairs.ravel(), np.repeat(halves * (edges == len(ends)), 2), count)
    per_edge = np.bincount(edges, 2 * halves, len(ends) + 1)[:-1].astype(float)
    return Gaps(per_node, per_edge, np.zeros(0), gaps[is_cluster], per_pixel)


def spin_clusters(vectors: Vectors) -> Clusters:
    scopes, is_cluster = scopes_of(vectors.held.sets, vectors.spins.count)
    return Clusters(scopes, np.zeros(len(scopes), bool), vectors.added_at[is_cluster])


def spin_ranking(vectors: Vectors, most: int) -> Ranking:
    scopes, is_cluster = scopes_of(vectors.chosen[:most], vectors.spins.count)
    violations, found = vectors.violations[:most][is_cluster], len(vectors.chosen)
    return Ranking(scopes, violations, np.zeros(len(scopes)), found, found)

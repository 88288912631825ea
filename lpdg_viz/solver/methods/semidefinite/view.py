"""The semidefinite relaxation as frames show it. Its local gaps are squares at nodes, and slacks of inequalities."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model import MRF
from lpdg_viz.solver.frame import Clusters, Gaps, Ranking, Scopes
from lpdg_viz.solver.methods.semidefinite.inequalities import scopes_of
from lpdg_viz.solver.methods.semidefinite.vectors import Vectors

_SHOWN = 12  # nodes and inequalities in the inspector


@dataclass(frozen=True)
class VectorView:
    """The `View` of the vectors. `ends` are the edges that a frame lists."""

    vectors: Vectors
    mrf: MRF
    ends: Ints

    def _terms(self, labelling: Ints) -> tuple[Floats, Floats]:
        """Each node's square and each inequality's slack, at a labelling."""
        vectors, spins = self.vectors, self.vectors.spins
        signs = spins.signs_of(labelling)
        return spins.unit * vectors.squares.of_nodes(spins, signs), vectors.held.slacks(spins.products_of(signs))

    def gaps(self, labelling: Ints, region_gaps: Floats | None = None) -> Gaps:
        """A triplet with the constant spin has two nodes. Its gap goes to their edge, or to them if they have none."""
        vectors, mrf, ends = self.vectors, self.mrf, self.ends
        count, sets = mrf.node_count, vectors.held.sets
        per_node, slacks = self._terms(labelling)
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

    def decoded(self) -> Ints:
        return self.vectors.decoded()

    def margins(self) -> Floats:
        """About what each spin would pay to turn over, as far as its vector has taken a side."""
        spins, squares = self.vectors.spins, np.empty(self.mrf.node_count)
        squares[spins.order] = self.vectors.squares.factor[0] ** 2
        return 4 * spins.unit * squares * np.abs(self.vectors.rows[:-1, 0])

    def cluster_count(self) -> int:
        return len(self.clusters())

    def clusters(self) -> Clusters:
        scopes, is_cluster = scopes_of(self.vectors.held.sets, self.mrf.node_count)
        return Clusters(scopes, np.zeros(len(scopes), bool), self.vectors.added_at[is_cluster])

    def chosen(self) -> Scopes:
        return scopes_of(self.vectors.chosen, self.mrf.node_count)[0]

    def ranking(self, region_gaps: Floats, most: int) -> Ranking:
        scopes, is_cluster = scopes_of(self.vectors.chosen[:most], self.mrf.node_count)
        violations, found = self.vectors.violations[:most][is_cluster], len(self.vectors.chosen)
        return Ranking(scopes, violations, np.zeros(len(scopes)), found, found)

    def details(self, nodes: Sequence[int], labelling: Ints) -> dict[str, Any]:
        """The squares and vectors of these nodes, and the inequalities that hold all of them or no other node."""
        spins, rows, sets, count = self.vectors.spins, self.vectors.rows, self.vectors.held.sets, self.mrf.node_count
        (squares, slacks), members = self._terms(labelling), np.abs(sets) - 1
        shared = np.isin(members, nodes).sum(axis=1)
        here = np.flatnonzero((shared == len(nodes)) | (shared == ((members >= 0) & (members < count)).sum(axis=1)))
        multipliers = spins.unit * self.vectors.multipliers
        gaps, ends = multipliers * slacks, self.mrf.edges.ends
        inequalities = [
            {
                # The constant spin is no node.
                "members": [[abs(spin) - 1 if abs(spin) <= count else None, spin > 0] for spin in signed if spin],
                "multiplier": multipliers[index],
                "slack": slacks[index],
                "gap": gaps[index],
            }
            for index in here[np.lexsort((-multipliers[here], -gaps[here]))[:_SHOWN]]
            for signed in [sets[index].tolist()]
        ]
        about = [
            {"node": node, "square": squares[node], "lean": rows[node] @ rows[-1], "sides": spins.labels[node].tolist()}
            for node in nodes[:_SHOWN]
        ]
        edges = ends[np.isin(ends, nodes).all(axis=1)].tolist()
        product = float(rows[nodes[0]] @ rows[nodes[1]]) if len(nodes) == 2 else None
        found = {"nodes": about, "product": product, "edges": edges, "inequalities": inequalities}
        kind = "node" if len(nodes) == 1 else "edge" if len(nodes) == 2 and edges else "set"
        return {"kind": kind, "spins": found | {"count": len(here), "gap": gaps[here].sum()}}

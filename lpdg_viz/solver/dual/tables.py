"""The full tables of single regions, for people to look at."""

import bisect

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.solver.dual.kernels.edges import spell_out_edge
from lpdg_viz.solver.dual.kernels.folding import read_messages
from lpdg_viz.solver.dual.layout import EDGE, NODE
from lpdg_viz.solver.dual.relaxation import Relaxation


class Tables:
    """Looks up regions and writes out their tables. A table has an axis for each node, in ascending order."""

    def __init__(self, relaxation: Relaxation) -> None:
        self._relaxation, self._graph = relaxation, relaxation.graph

    def __len__(self) -> int:
        return self._relaxation.region_count

    def edges_at(self, node: int) -> dict[int, int]:
        """Map each of a node's neighbours to the region of the edge between them."""
        record = self._graph.regions[node]
        links = self._graph.incident[record["first_link"] :][: record["degree"]]
        return dict(zip(links["neighbour"].tolist(), links["edge"].tolist(), strict=True))

    def edge_between(self, node: int, other: int) -> int | None:
        """The region of the edge that joins two nodes."""
        record = self._graph.regions[node]
        links = self._graph.incident[record["first_link"] :][: record["degree"]]
        place = bisect.bisect_left(links["neighbour"], other)
        return int(links["edge"][place]) if place < len(links) and links["neighbour"][place] == other else None

    def region_on(self, scope: list[int]) -> int | None:
        """The region on exactly these ascending nodes."""
        if len(scope) in (1, 2):
            return scope[0] if len(scope) == 1 else self.edge_between(*scope)
        entry = self._graph.regions["newest_holder"][scope[0]] if scope else -1
        while entry >= 0:
            region, entry = self._graph.holders[entry].tolist()
            if sorted(self.nodes(region)) == scope and region in self._relaxation.larger_regions:
                return region
        return None

    def minimum(self, region: int) -> float:
        return float(self._graph.minima[region])

    def nodes(self, region: int) -> list[int]:
        record = self._graph.regions[region]
        if record["kind"] == NODE:
            return [region]
        if record["kind"] == EDGE:
            return [int(record["first"]), int(record["second"])]
        return self._graph.members[record["start"] :][: record["arity"]].tolist()

    def children(self, region: int) -> list[int]:
        record = self._graph.regions[region]
        if record["kind"] in (NODE, EDGE):
            return self.nodes(region)[: record["children"]]
        return self._graph.members[record["start"] + record["arity"] :][: record["children"]].tolist()

    def original(self, region: int) -> Floats:
        """Return the model's own costs of a region, which are zero for a cluster or a chord."""
        mrf, shape = self._relaxation.mrf, self._shape(region)
        edges, edge = mrf.edges, region - mrf.node_count
        if edge < 0:
            return mrf.unary[mrf.unary_starts[region] :][: shape[0]]
        if edge >= len(edges):
            factor = edge - len(self._relaxation.ends)
            return mrf.factors[factor].table if 0 <= factor < len(mrf.factors) else np.zeros(shape)
        return edges.table(edge, *shape)

    def messages(self, region: int) -> dict[int, Floats]:
        """Map each child of a region to the message that it has sent to the region."""
        record, position, sent = self._graph.regions[region], 0, {}
        values = self._graph.pool[record["messages"] :]
        if record["kind"] == EDGE and record["is_folded"]:
            read_messages(self._graph, np.array([region]), values := np.empty(2 * record["rows"]))
        for child in self.children(region):
            shape = self._shape(child)
            sent[child] = values[position:][: np.prod(shape)].reshape(shape)
            position += sent[child].size
        return sent

    def reparameterised(self, region: int) -> Floats:
        """Return a region's reparameterised costs (equation 5): its table plus its children's messages."""
        return self._stored(region) + self.summed(self.messages(region), self.nodes(region))

    def summed(self, tables: dict[int, Floats], nodes: list[int]) -> Floats:
        """Add up tables, keyed by region, into one table over `nodes`, which must include all their nodes."""
        scope = sorted(nodes)
        total = np.zeros(self._relaxation.mrf.label_counts[scope])
        for region, table in tables.items():
            inside = self.nodes(region)
            total += np.expand_dims(table, [axis for axis, node in enumerate(scope) if node not in inside])
        return total

    def _shape(self, region: int) -> list[int]:
        return self._relaxation.mrf.label_counts[sorted(self.nodes(region))].tolist()

    def _stored(self, region: int) -> Floats:
        record, shape = self._graph.regions[region], self._shape(region)
        if record["table"] >= 0:
            return self._graph.pool[record["table"] :][: record["size"]].reshape(shape)
        if record["kind"] == NODE:
            sent = sum(self.messages(edge)[region] for edge in self.edges_at(region).values())
            return self._graph.costs[record["cost"] :][: record["size"]] - sent
        table = np.zeros(shape)
        if record["kind"] == EDGE:
            spell_out_edge(self._graph, region, table.ravel())
        return table

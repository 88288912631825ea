"""Slow, obvious twins of the kernels. They work on full tables, one for each region."""

import numpy as np
from oracles import spread

from lpdg_viz.solver.dual.layout import EDGE, NODE, RETIRED


class Twin:
    """A copy of a relaxation's reparameterised costs (equation 5), read from its pool and messages."""

    def __init__(self, relaxation):
        graph = relaxation.graph
        self.counts = relaxation.mrf.label_counts
        self.scopes, self.children, self.tables = {}, {}, {}
        for index, region in enumerate(graph.regions[: relaxation.region_count]):
            if region["kind"] == RETIRED:
                continue
            if region["kind"] == NODE:
                scope, children = [index], []
            elif region["kind"] == EDGE:
                scope = children = [region["first"], region["second"]]
            else:
                members = graph.members[region["start"] :][: region["arity"] + region["children"]]
                scope, children = sorted(members[: region["arity"]]), members[region["arity"] :]
            self.scopes[index], self.children[index] = tuple(map(int, scope)), list(map(int, children))
            table = np.zeros(self.counts[scope])
            if region["table"] >= 0:
                table += graph.pool[region["table"] :][: table.size].reshape(table.shape)
            elif region["kind"] == NODE:
                table += graph.costs[region["cost"] :][: table.size]
            elif region["kind"] == EDGE:
                table += relaxation.mrf.edges.table(index - len(self.counts), *table.shape)
            position, is_folded = region["messages"], region["kind"] == EDGE and region["is_folded"]
            for child in children[::-1] if is_folded else children:
                size, shape = self.tables[child].size, self.tables[child].shape
                is_implied = is_folded and child == children[0]
                sent = table.min() - table.min(axis=1) if is_implied else graph.pool[position:][:size].reshape(shape)
                table += spread(sent, self.scopes[child], self.scopes[index])
                if region["kind"] == EDGE and graph.regions[child]["table"] < 0:
                    self.tables[child] -= sent
                position += size
            self.tables[index] = table
        self.neighbours = {node: {} for node in range(len(self.counts))}
        for edge, (first, second) in zip(relaxation.edges.tolist(), relaxation.ends.tolist(), strict=True):
            self.neighbours[first][second] = self.neighbours[second][first] = edge

    def value(self, region, labelling):
        return self.tables[region][tuple(labelling[node] for node in self.scopes[region])]

    def gap(self, region, labelling):
        return self.value(region, labelling) - self.tables[region].min()

    def bound(self):
        return sum(table.min() for table in self.tables.values())

    def sontag(self, children):
        scope = tuple(sorted({node for child in children for node in self.scopes[child]}))
        joint = sum(spread(self.tables[child], self.scopes[child], scope) for child in children)
        return joint.min() - sum(self.tables[child].min() for child in children)

    def move(self, child, parent, amount):
        """From a child up to its parent."""
        self.tables[child] = self.tables[child] - amount
        self.tables[parent] = self.tables[parent] + spread(amount, self.scopes[child], self.scopes[parent])

    def marginal(self, parent, child):
        others = tuple(axis for axis, node in enumerate(self.scopes[parent]) if node not in self.scopes[child])
        return self.tables[parent].min(axis=others) - self.tables[parent].min()

    def star_update(self, parent):
        """MPLP's update, of an edge or a cluster alike."""
        children = self.children[parent]
        for child in children:
            self.move(child, parent, self.tables[child])
        for child, marginal in [(child, self.marginal(parent, child)) for child in children]:
            self.move(child, parent, -marginal / len(children))

    def mplp_pass(self, active):
        for node in np.flatnonzero(active):
            for other, edge in sorted(self.neighbours[node].items()):
                if not active[other]:
                    self.move(node, edge, -self.marginal(edge, node))
                elif other > node:
                    self.star_update(edge)

    def trws_pass(self, active, forward, retained):
        held = {child for children in self.children.values() for child in children}
        for node in np.flatnonzero(active)[:: 1 if forward else -1]:
            links = sorted(self.neighbours[node].items())
            shared = [edge for other, edge in links if active[other] and edge in held]
            onward = [edge for other, edge in links if active[other] and (other > node) == forward]
            ahead = [edge for edge in onward if edge not in shared]
            behind = [edge for _, edge in links if edge not in shared + ahead]
            for edge in behind:
                self.move(node, edge, -self.marginal(edge, node))
            for edge in onward:
                if edge in shared:
                    self.star_update(edge)
            part = self.tables[node] * (1 - retained) / max(len(ahead) + bool(shared), len(behind), 1)
            for edge in ahead:
                self.move(node, edge, part)

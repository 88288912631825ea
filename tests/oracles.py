"""Random models as plain lists of tables, and exact answers that use none of the solver's code."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from lpdg_viz import MRF, Potts, TruncatedLinear


@dataclass
class Plain:
    counts: list
    factors: list  # as MRF.from_factors takes them

    def mrf(self):
        return MRF.from_factors(self.counts, self.factors)

    def tables(self):
        """Every factor as (scope, table)."""
        for factor in self.factors:
            if isinstance(factor, Potts | TruncatedLinear):
                first, second = np.indices((self.counts[factor.first], self.counts[factor.second]))
                distance = np.minimum(abs(first - second), getattr(factor, "cap", 1))
                yield factor[:2], np.where(distance > 0, factor.weight, 0) * distance
            else:
                yield tuple(factor[0]), np.asarray(factor[1], float)

    def energy(self, labelling):
        return sum(table[tuple(labelling[node] for node in scope)] for scope, table in self.tables())

    def optimum(self):
        """By brute force."""
        everything = tuple(range(len(self.counts)))
        return sum((spread(table, scope, everything) for scope, table in self.tables()), np.zeros(self.counts)).min()

    def lp_bound(self, clusters=()):
        """The LP in which each factor and cluster agrees with the smaller regions inside it."""
        costs = {(node,): np.zeros(count) for node, count in enumerate(self.counts)}
        for scope, table in [*self.tables(), *((cluster, 0.0) for cluster in clusters)]:
            key = tuple(sorted(scope))
            zeros = np.zeros([self.counts[node] for node in key])
            costs[key] = costs.get(key, zeros) + (spread(table, scope, key) if np.ndim(table) or not key else 0)
        starts = dict(zip(costs, np.cumsum([0, *(table.size for table in costs.values())]), strict=False))
        variables = {key: starts[key] + np.arange(table.size).reshape(table.shape) for key, table in costs.items()}
        rows = [dict.fromkeys(block.ravel(), 1) for block in variables.values()]
        for outer, inner in itertools.permutations(costs, 2):
            if inner and set(inner) < set(outer):
                block = np.moveaxis(variables[outer], [outer.index(node) for node in inner], range(len(inner)))
                for state in np.ndindex(variables[inner].shape):
                    rows.append(dict.fromkeys(block[state].ravel(), 1) | {variables[inner][state]: -1})
        objective = np.concatenate([table.ravel() for table in costs.values()])
        matrix = sparse.lil_array((len(rows), len(objective)))
        for index, row in enumerate(rows):
            matrix[index, list(row)] = list(row.values())
        return optimize.linprog(objective, A_eq=matrix, b_eq=np.arange(len(rows)) < len(costs)).fun

    def relaxation_value(self, edges, clusters, weights=None):
        """The LP of these edges and (nodes, is a cycle) clusters, with any nodes' `weights` fixed."""
        costs = {(node,): np.zeros(count) for node, count in enumerate(self.counts)} | {(): np.zeros(())}
        for scope, table in [*self.tables(), *((edge, None) for edge in edges)]:
            key = tuple(sorted(scope))
            zeros = np.zeros([self.counts[node] for node in key])
            costs[key] = costs.get(key, zeros) + (0 if table is None else spread(table, scope, key))
        regions = [
            (key, table, [inner for inner in costs if inner and set(inner) < set(key)]) for key, table in costs.items()
        ]
        for nodes, is_cycle in clusters:
            ring = [tuple(sorted(pair)) for pair in zip(nodes, nodes[1:] + nodes[:1], strict=True)]
            inside = ring if is_cycle else [inner for inner in costs if inner and set(inner) <= set(nodes)]
            regions.append((tuple(sorted(nodes)), np.zeros([self.counts[node] for node in sorted(nodes)]), inside))
        starts = np.cumsum([0, *(table.size for _, table, _ in regions)])
        blocks = [
            start + np.arange(table.size).reshape(table.shape)
            for start, (_, table, _) in zip(starts, regions, strict=False)
        ]
        variables, rows = (
            dict(zip(costs, blocks, strict=False)),
            [(dict.fromkeys(block.ravel(), 1), 1) for block in blocks],
        )
        for block, (key, _, inside) in zip(blocks, regions, strict=True):
            for inner in inside:
                moved = np.moveaxis(block, [key.index(node) for node in inner], range(len(inner)))
                rows += [
                    (dict.fromkeys(moved[state].ravel(), 1) | {variables[inner][state]: -1}, 0)
                    for state in np.ndindex(variables[inner].shape)
                ]
        rows += [
            ({variables[node,][label]: 1}, weight)
            for node, mix in (weights or {}).items()
            for label, weight in mix.items()
        ]
        entries = np.array(
            [(index, column, value) for index, (row, _) in enumerate(rows) for column, value in row.items()]
        ).T
        objective = np.concatenate([np.ravel(table) for _, table, _ in regions])
        bounds = [(0, 0 if cost == np.inf else 1) for cost in objective]
        matrix, totals = sparse.coo_array((entries[2], entries[:2])), [total for _, total in rows]
        return optimize.linprog(np.nan_to_num(objective, posinf=0), A_eq=matrix, b_eq=totals, bounds=bounds).fun


def spread(table, scope, outer):
    """A table over `scope`, with axes such that it broadcasts over `outer`."""
    order = np.argsort([outer.index(node) for node in scope])
    shape = [np.shape(table)[scope.index(node)] if node in scope else 1 for node in outer]
    return np.transpose(table, order.astype(int)).reshape(shape)


def random_model(seed, nodes=6, labels=(2, 4), higher=True, forbidden=0.0):
    """A frustrated model with every kind of factor, unsorted scopes and repeats."""
    random = np.random.default_rng(seed)
    counts = random.integers(labels[0], labels[1] + 1, nodes).tolist()

    def table(*scope, deviation=2.0):
        values = random.normal(0, deviation, [counts[node] for node in scope])
        return scope, np.where(random.random(values.shape) < forbidden, np.inf, values)

    factors = [((), random.normal()), *(table(node, deviation=0.3) for node in range(nodes))]
    for pair in [*itertools.combinations(range(nodes), 2), (0, 1)]:
        first, second = random.permutation(pair).tolist()
        kinds = [
            [],
            [Potts(first, second, random.normal(0, 2))],
            [TruncatedLinear(first, second, random.normal(0.5, 1), random.choice([1.5, 2, 9]))],
            [table(first, second)],
        ]
        factors += kinds[random.choice(4, p=[0.15, 0.2, 0.15, 0.5])]
    for arity in (3, 3, 4) if higher else ():
        factors.append(table(*random.choice(nodes, arity, replace=False).tolist()))
    return Plain(counts, factors)


def random_grid(seed, rows=3, columns=3, labels=3, cap=1, signed=True):
    """A 4-connected grid whose edges store no table."""
    random = np.random.default_rng(seed)
    pixels = np.arange(rows * columns).reshape(rows, columns)
    pairs = [
        *zip(pixels[:, :-1].flat, pixels[:, 1:].flat, strict=True),
        *zip(pixels[:-1].flat, pixels[1:].flat, strict=True),
    ]
    factors = [((node,), random.normal(0, 0.5, labels)) for node in pixels.flat]
    factors += [TruncatedLinear(*pair, random.uniform(-2 if signed else 0, 2), cap) for pair in pairs]
    return Plain([labels] * pixels.size, factors)


def toulbar2_optimum(plain):
    """By toulbar2's branch and bound, rescored here."""
    import pytoulbar2

    network = pytoulbar2.CFN(1e9, resolution=6, verbose=-1)
    for node, count in enumerate(plain.counts):
        network.AddVariable(f"x{node}", list(range(count)))
    for scope, table in plain.tables():
        if scope:
            network.AddFunction([int(node) for node in scope], (table - table.min()).ravel().tolist())
    return plain.energy(network.Solve()[0])


class OnMatrix(Plain):
    """The arguments of `MRF.from_edges`, with a table for each edge worked out here."""

    def __init__(self, unary, edges, weights, matrix):
        self.arguments = unary, edges, weights, matrix
        unary = np.reshape(unary, (-1, np.shape(unary)[-1]))
        factors = [((node,), costs) for node, costs in enumerate(unary)]
        for (first, second), weight in zip(edges, np.broadcast_to(weights, len(edges)), strict=True):
            table = weight * matrix if weight else np.zeros_like(matrix)
            factors.append(((first,), table.diagonal()) if first == second else ((first, second), table))
        super().__init__([len(matrix)] * len(unary), factors)

    def mrf(self):
        return MRF.from_edges(*self.arguments)


def random_on_matrix(seed, nodes=6, labels=3):
    """An asymmetric matrix, with edges in either order, repeats, loops, weights of either sign or 0."""
    random = np.random.default_rng(seed)
    edges = [*map(random.permutation, itertools.combinations(range(nodes), 2)), *random.integers(nodes, size=(4, 2))]
    weights = random.normal(size=len(edges)) * (random.random(len(edges)) < 0.9)
    return OnMatrix(random.normal(0, 0.3, (nodes, labels)), edges, weights, random.normal(0, 2, (labels, labels)))


class WithTables(Plain):
    """The arguments of `MRF.from_edges` with a table for each edge."""

    def __init__(self, unary, edges, tables):
        self.unary, self.edges, self.stack = unary, edges, tables
        unary = np.reshape(unary, (-1, np.shape(unary)[-1]))
        factors = [((node,), costs) for node, costs in enumerate(unary)]
        for (first, second), table in zip(edges, tables, strict=True):
            factors.append(((first,), table.diagonal()) if first == second else ((first, second), table))
        super().__init__([len(unary[0])] * len(unary), factors)

    def mrf(self):
        return MRF.from_edges(self.unary, self.edges, tables=self.stack)


def grid_edges(rows, columns):
    """The horizontal edges, then the vertical ones."""
    pixels = np.arange(rows * columns).reshape(rows, columns)
    return np.c_[np.append(pixels[:, :-1], pixels[:-1]), np.append(pixels[:, 1:], pixels[1:])]


def potts_grid(seed):
    """The arguments of `MRF.from_cost_volume` for one of five kinds of Potts grid, with 3 to 8 labels."""
    random, kind = np.random.default_rng(seed), seed % 5
    side, labels = random.integers(8, 21), random.integers(3, 9)
    shape = side, side, labels
    costs = [4 * random.random(shape), random.normal(size=shape), 1.0 * random.integers(10, size=shape)][
        [0, 0, 1, 2, 1][kind]
    ]
    low, high = [(0, 3), (random.uniform(0.7, 1.5),) * 2, (-1, 1), (3, 3), (0.5, 2)][kind]
    return costs, random.uniform(low, high, (side, side - 1)), random.uniform(low, high, (side - 1, side))


def potts_lp(costs, horizontal, vertical):
    """The value of a Potts grid's pairwise LP."""
    rows, columns, labels = costs.shape
    edges, eye, ones = grid_edges(rows, columns), sparse.identity, np.ones((1, labels))
    ends = [sparse.kron(eye(rows * columns, format="csr")[side], eye(labels)) for side in edges.T]
    sums = [
        sparse.kron(eye(len(edges)), side) for side in (sparse.kron(eye(labels), ones), sparse.kron(ones, eye(labels)))
    ]
    matrix = sparse.bmat([[sparse.kron(eye(rows * columns), ones), None], [-ends[0], sums[0]], [-ends[1], sums[1]]])
    objective = np.append(costs, np.kron(np.append(horizontal, vertical), 1 - np.eye(labels).ravel()))
    return optimize.linprog(objective, A_eq=matrix, b_eq=np.arange(matrix.shape[0]) < rows * columns).fun


def label_matrix(form, labels, random):
    """Label costs that are quadratic, or that have one value outside a band."""
    distances = abs(np.arange(labels)[:, None] - np.arange(labels))
    if "quadratic" in form:
        return np.minimum(distances**2.0, np.inf if form == "quadratic" else (labels / 3) ** 2 + 0.5)
    return np.where(distances <= labels // 5, random.random((labels, labels)), 0.5 if form == "any band" else 1.0)

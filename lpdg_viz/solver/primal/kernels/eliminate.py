"""Exact repair of a labelling: variable elimination on a connected set of nodes with gaps, with all others fixed.

The kernels run in the order of this file. A node is "loose" if it has a share of the gap. The collected nodes are the
variables, and a variable's "slot" is its position in `nodes`. `slots` (node_count,) maps a node to its slot, or to
ABSENT. Row s of `domains` lists the labels that slot s may take, and `sizes[s]` counts them.
"""

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.model.limits import MAX_ARITY
from lpdg_viz.solver.compiling.jit import helper, kernel
from lpdg_viz.solver.compiling.signatures import BoolTable, IntTable, IntTable32
from lpdg_viz.solver.dual.kernels.folding import node_table
from lpdg_viz.solver.dual.kernels.gaps import model_cost
from lpdg_viz.solver.dual.kernels.tables import extend_index
from lpdg_viz.solver.dual.layout import ABSENT, EDGE, NODE, Graph

# A term is a row of integers: its table's offset, the next term of its bucket, its arity, then its scope.
_OFFSET, _NEXT, _ARITY, _SCOPE = range(4)

_TIE = 1e-9  # between logarithms of tables' sizes
TERM_LENGTH = _SCOPE + MAX_ARITY + 1


@helper
def _choose_domain(graph: Graph, index: int, current: int, slack: float, domain: Ints) -> int:
    """Write the current label, then the best others within `slack` of the least belief. Returns their number."""
    node = graph.regions[index]
    belief = node_table(graph, index)
    domain[0], count = current, 1
    for label in range(node.labels):
        if label == current or belief[label] - graph.minima[index] > slack * node.kept:
            continue
        place, count = count, min(count + 1, len(domain))
        while place > 1 and belief[domain[place - 1]] > belief[label]:
            if place < count:
                domain[place] = domain[place - 1]
            place -= 1
        if place < count:
            domain[place] = label
    return count


@kernel
def find_component(
    graph: Graph,
    seed: int,
    labels: Ints,
    shares: Floats,
    slots: Ints,
    nodes: Ints,
    domains: IntTable,
    sizes: Ints,
) -> int:
    """Collect the loose nodes joined to `seed`, then the nodes around them whose label is in doubt.

    A label is in doubt if its belief is within the loose nodes' total gap of the best. `shares` (node_count,) holds
    each node's share of the gap. Fills `nodes`, `slots`, `domains` and `sizes`, and returns the number of variables.
    """
    nodes[0], slots[seed], count, slack = seed, 0, 1, shares[seed]
    for in_doubt in (False, True):
        head = 0
        while head < count:
            index = nodes[head]
            sizes[head] = _choose_domain(graph, index, labels[index], slack + graph.tiny, domains[head])
            head += 1
            node = graph.regions[index]
            for place in range(node.first_link, node.first_link + node.degree):
                other = np.int64(graph.incident[place].neighbour)
                if slots[other] != ABSENT or count == len(nodes):
                    continue
                if shares[other] > 0 or (
                    in_doubt and _choose_domain(graph, other, labels[other], slack + graph.tiny, domains[count]) > 1
                ):
                    nodes[count], slots[other] = other, count
                    slack += shares[other]
                    count += 1
    return count


@kernel
def plan_elimination(
    graph: Graph,
    nodes: Ints,
    slots: Ints,
    sizes: Ints,
    budget: int,
    joined: BoolTable,
    weights: Floats,
    ranks: Ints,
) -> int:
    """Rank the variables by smallest table first, fixing those that would push a table past `budget`.

    A fixed variable gets size 1. Returns the total size of the tables that elimination will build.

    `ranks` (n,) receives the order. `joined` (n, n) and `weights` (n,) are work space.
    """
    count, total = len(nodes), 0
    for slot in range(count):
        ranks[slot], weights[slot] = (ABSENT if sizes[slot] > 1 else count), np.log(sizes[slot])
        for other in range(count):
            joined[slot, other] = False
        node = graph.regions[nodes[slot]]
        for place in range(node.first_link, node.first_link + node.degree):
            other = slots[graph.incident[place].neighbour]
            if other != ABSENT and sizes[other] > 1:
                joined[slot, other] = True
                weights[slot] += np.log(sizes[other])
    around = graph.indices
    for rank in range(count):
        chosen = ABSENT
        for slot in range(count):
            if ranks[slot] == ABSENT and (chosen == ABSENT or weights[slot] < weights[chosen] - _TIE):
                chosen = slot
        if chosen == ABSENT:
            break
        too_large = weights[chosen] > np.log(budget) + _TIE
        if too_large:
            cheapest = chosen
            for slot in range(count):
                if joined[cheapest, slot] and weights[slot] > weights[chosen]:
                    chosen = slot
        else:
            total += int(np.exp(weights[chosen]) + 0.5)
        degree = 0
        for slot in range(count):
            if joined[chosen, slot]:
                joined[slot, chosen], around[degree] = False, slot
                weights[slot] -= np.log(sizes[chosen])
                degree += 1
        ranks[chosen] = rank
        if too_large:
            sizes[chosen] = 1
            continue
        for one in around[:degree]:
            for other in around[:degree]:
                if one != other and not joined[one, other]:
                    joined[one, other] = True
                    weights[one] += np.log(sizes[other])
    return total


@helper
def _put_in_bucket(terms: Ints, term: int, ranks: Ints, buckets: Ints) -> None:
    """Put a term in the bucket of the first of its variables to be eliminated."""
    first = ABSENT
    for slot in terms[term, _SCOPE : _SCOPE + terms[term, _ARITY]]:
        if first == ABSENT or ranks[slot] < ranks[first]:
            first = slot
    if first != ABSENT:
        terms[term, _NEXT], buckets[first] = buckets[first], term


@kernel
def tabulate(
    graph: Graph,
    labels: Ints,
    nodes: Ints,
    slots: Ints,
    domains: IntTable,
    sizes: Ints,
    terms: IntTable32,
    values: Floats,
) -> tuple[int, int]:
    """Write a term, a table of cost_r over the variables' domains, for each region r at a variable that is not fixed.

    `terms` is (room, TERM_LENGTH), and `values` holds the tables end to end.

    Returns the number of terms and of values, even if fewer fit.
    """
    count, used = 0, 0
    for slot in range(len(nodes)):
        node = graph.regions[nodes[slot]]
        entry = node.newest_holder if node.in_factor else ABSENT
        for turn in range(len(graph.members) + node.degree + 1 if sizes[slot] > 1 else 0):
            if turn <= node.degree:
                index = graph.incident[node.first_link + turn - 1].edge if turn else nodes[slot]
            elif entry >= 0:
                index, entry = graph.holders[entry].region, graph.holders[entry].next
            else:
                break
            region, term = graph.regions[index], terms[min(count, len(terms) - 1)]
            arity, size = 0, 1
            for place in range(1 if region.kind == NODE else region.arity):
                if region.kind == NODE:
                    other = slot
                elif region.kind == EDGE:
                    other = slots[region.second if place else region.first]
                else:
                    other = slots[graph.members[region.start + place]] if region.cost >= 0 else ABSENT
                if other != ABSENT and sizes[other] > 1:
                    term[_SCOPE + arity], arity, size = other, arity + 1, size * sizes[other]
            if arity == 0 or term[_SCOPE] != slot:
                continue
            term[_OFFSET], term[_ARITY] = used, arity
            # Counting down ends at entry 0, which restores the current labels.
            for position in range(size - 1 if used + size <= len(values) else -1, -1, -1):
                rest = position
                for other in term[_SCOPE : _SCOPE + arity]:
                    labels[nodes[other]], rest = domains[other, rest % sizes[other]], rest // sizes[other]
                values[used + position] = model_cost(graph, index, labels)
            count, used = count + 1, used + size
    return count, used


@helper
def _stride(term: Ints, sizes: Ints, slot: int) -> int:
    """How far a term's table moves with a variable's label. Its first variable varies fastest."""
    stride = 1
    for other in term[_SCOPE : _SCOPE + term[_ARITY]]:
        if other == slot:
            return stride
        stride *= sizes[other]
    return 0


@kernel
def eliminate(
    order: Ints,
    ranks: Ints,
    sizes: Ints,
    terms: IntTable32,
    count: int,
    values: Floats,
    used: int,
    work: Ints,
    tiny: float,
) -> None:
    """x = argmin of the sum of the first `count` terms, by eliminating the variables in `order`.

    `terms` and `values` are from `tabulate`, with room for the new tables after the `used` values. The start of `work`
    receives each variable's best label, as a position in its domain.
    """
    choices, buckets, index = work[: len(sizes)], work[len(sizes) : 2 * len(sizes)], work[2 * len(sizes) :]
    for slot in range(len(sizes)):
        choices[slot], buckets[slot] = 0, ABSENT
    for term in range(count):
        _put_in_bucket(terms, term, ranks, buckets)
    for slot in order:
        merged, size, term = terms[count], 1, buckets[slot]
        merged[_OFFSET], merged[_ARITY] = used, 0
        while term != ABSENT:
            for other in terms[term, _SCOPE : _SCOPE + terms[term, _ARITY]]:
                if other != slot and _stride(merged, sizes, other) == 0:
                    merged[_SCOPE + merged[_ARITY]] = other
                    merged[_ARITY] += 1
                    size *= sizes[other]
            term = terms[term, _NEXT]
        table, term = values[used : used + size * sizes[slot]], buckets[slot]
        for entry in range(len(table)):
            table[entry] = 0.0
        while term != ABSENT:
            index[0], span = terms[term, _OFFSET], np.int64(1)
            for place in range(merged[_ARITY] + 1):
                other = merged[_SCOPE + place] if place < merged[_ARITY] else slot
                span = extend_index(index, span, sizes[other], _stride(terms[term], sizes, other))
            for entry in range(span):
                table[entry] += values[index[entry]]
            term = terms[term, _NEXT]
        for label in range(1, sizes[slot]):
            for entry in range(size):
                table[entry] = min(table[entry], table[label * size + entry])
        _put_in_bucket(terms, count, ranks, buckets)
        count, used = count + 1, used + size
    for slot in order[::-1]:
        best, least = 0, np.inf
        for label in range(sizes[slot]):
            choices[slot], cost, term = label, 0.0, buckets[slot]
            while term != ABSENT:
                entry, stride = terms[term, _OFFSET], 1
                for other in terms[term, _SCOPE : _SCOPE + terms[term, _ARITY]]:
                    entry, stride = entry + choices[other] * stride, stride * sizes[other]
                cost, term = cost + values[entry], terms[term, _NEXT]
            if cost < least - tiny:
                best, least = label, cost
        choices[slot] = best

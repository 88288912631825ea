"""Finding a cycle whose edges' weights contradict one another.

Take statements such as "node i has the label a" and "node j has not the label b". Along an edge, one implies another
up to *exceptions*: the weight of the pairs of labels in which the first holds and the second does not. If a chain leads
from a statement to its own denial, every real labelling in which the statement holds is an exception to some link. So
the weights are contradictory if all the exceptions weigh less than the statement. That is a shortest-path problem.
"""

import itertools
from collections.abc import Mapping

import numpy as np
import scipy

from lpdg_viz.solver.dual.candidates import MAX_LENGTH
from lpdg_viz.solver.why.explanation import Contradiction, Fractions, Pairs, Statement

_LINK = 1e-4  # added to each link's length, so that the shortest of equally good chains is found
_LEAST_VIOLATION = 1e-2
_MOST_STARTS = 300


def contradiction_in(fractions: Fractions, pairs: Pairs, distances: Mapping[int, float]) -> Contradiction | None:
    """Return the shortest contradictory cycle: among equals the most violated, and then the one at least distance."""
    split = sorted((node for node, weights in fractions.items() if len(weights) > 1), key=distances.__getitem__)
    statements = [
        Statement(node, label, is_so) for node in split for label in fractions[node] for is_so in (True, False)
    ]
    links = _links(fractions, pairs, {statement: index for index, statement in enumerate(statements)})
    if not links:
        return None
    graph = scipy.sparse.csr_array(
        (np.array([*links.values()]) + _LINK, np.array([*links], np.int32).T), shape=(len(statements),) * 2
    )
    starts = np.arange(0, len(statements), 2)[:_MOST_STARTS]  # the statement after each of these is its denial
    lengths, previous = scipy.sparse.csgraph.dijkstra(graph, indices=starts, return_predecessors=True, limit=1)
    found = []
    for row, start in enumerate(starts.tolist()):
        weight, path = fractions[statements[start].node][statements[start].label], [start + 1]
        if lengths[row, start + 1] < weight - _LEAST_VIOLATION:
            while path[0] != start:
                path.insert(0, int(previous[row, path[0]]))
            chain = tuple(statements[index] for index in path)
            if 3 <= len({statement.node for statement in chain}) == len(chain) - 1 <= MAX_LENGTH:
                found.append(Contradiction(chain, weight, sum(links[link] for link in itertools.pairwise(path))))
    return min(found, key=lambda each: (len(each.chain), round(each.exceptions - each.weight, 4)), default=None)


def _links(fractions: Fractions, pairs: Pairs, indices: Mapping[Statement, int]) -> dict[tuple[int, int], float]:
    """Return the weight of the exceptions to each link from one statement to another."""
    links = {}
    for (first, second), weights in pairs.items():
        if len(fractions[first]) == 1 or len(fractions[second]) == 1:
            continue
        for (a, of_a), (b, of_b) in itertools.product(fractions[first].items(), fractions[second].items()):
            both, here, there = weights.get((a, b), 0.0), indices[first, a, True], indices[second, b, True]  # type: ignore[index]
            # Each state of the two statements is the exception to one link in each direction.
            for not_a, not_b, weight in (
                (0, 0, both),
                (0, 1, of_a - both),
                (1, 0, of_b - both),
                (1, 1, 1 - of_a - of_b + both),
            ):
                links[here + not_a, there + 1 - not_b] = links[there + not_b, here + 1 - not_a] = max(weight, 0.0)
    return links

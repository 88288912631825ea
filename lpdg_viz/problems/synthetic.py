"""Models that come from no picture."""

from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem


def frustrated_triangle() -> Problem:
    """Three binary nodes that pay 1, 2 and 3 for label 1, and 4 for each pair that agrees.

    Some pair must agree, so the least energy is 5. The relaxation gives each node half of each
    label, lets all three pairs disagree, and pays only 3.
    """
    unary = [([node], [0, node + 1]) for node in range(3)]
    edges = [(pair, [[4, 0], [0, 4]]) for pair in ((0, 1), (1, 2), (0, 2))]
    return Problem("A frustrated triangle", MRF.from_factors([2, 2, 2], [*unary, *edges]))

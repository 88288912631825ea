"""Where all costs are multiples of one number, a smaller gap than that number is a proof, and no other gap is."""

import numpy as np
import pytest
from oracles import Plain

from lpdg_viz import MRF, Options, Potts, Problem, TruncatedLinear, solve
from lpdg_viz.figures.narration import narrate
from lpdg_viz.history.trace import Trace
from lpdg_viz.solver.certificate.multiples import cost_step, rounded_gap

LP_ONLY = Options(tighten=False, relaxation="local", elimination="never")
SQUARES = (np.arange(3)[:, None] - np.arange(3)) ** 2


@pytest.mark.parametrize(
    ("mrf", "size"),
    [
        (MRF.from_factors([2, 2], [((0,), [6, 0]), ((0, 1), [[0, 9], [np.inf, -12]]), ((), 0.123)]), 3),
        (MRF.from_factors([2, 2], [((0,), [0.3, 0]), Potts(0, 1, 0.7)]), 0.1),
        (MRF.from_factors([4, 4], [((0,), [0, 2, 4, 6]), TruncatedLinear(0, 1, 2, 1.5)]), 1),
        (MRF.from_factors([2] * 3, [Potts(0, 1, 4), ((0, 1, 2), 6 * np.eye(2, 4).reshape(2, 2, 2))]), 2),
        (MRF.from_edges(np.eye(3), [(0, 1)], 0.5, SQUARES / 2), 0.25),
        (MRF.from_edges(np.eye(2), [(0, 1)], tables=[[[0, 0.5], [1, 0]]]), 0.5),
        (MRF.from_factors([3, 2], [((0,), [0, 1, np.pi]), Potts(0, 1, np.e)]), 0),
    ],
)
def test_the_step_counts_every_kind_of_cost_but_not_the_constant(mrf, size):
    assert cost_step(mrf).size == pytest.approx(size)


@pytest.mark.parametrize(("gap", "rounded"), [(0.999, 0), (1, 1), (2.7, 2), (np.inf, np.inf)])
def test_a_gap_is_rounded_down_to_whole_steps(gap, rounded):
    mrf = MRF.from_factors([2, 2], [((0,), [0, 3]), Potts(0, 1, 1)])
    assert rounded_gap(mrf, mrf.costs(np.zeros(2, int)), gap) == rounded


def triangle(scale=1.0, odd=0.0):
    """The LP gives every label the weight 1/2, and pays half a step less than the optimum."""
    factors = [Potts(node, (node + 1) % 3, -scale) for node in range(3)]
    return Plain([2] * 3, [((0,), [odd, scale]), *factors, ((), 0.25)])


@pytest.mark.parametrize("scale", [1, 0.1, 7e6])
def test_half_a_step_proves_the_optimum_and_the_screen_says_why(scale):
    plain = triangle(scale)
    assert plain.lp_bound() == pytest.approx(plain.optimum() - scale / 2)
    result = solve(plain.mrf(), LP_ONLY)
    assert (result.status, result.beyond) == ("optimal", ("rounding",))
    assert plain.optimum() - 1e-9 <= result.lower_bound <= plain.optimum() == pytest.approx(result.energy)
    assert "rounded up" in narrate(result.frame, Problem("", plain.mrf()), Trace().rows, 1)


def test_one_odd_cost_or_the_papers_options_leave_the_gap_open():
    for plain, options in ((triangle(odd=np.pi / 100), LP_ONLY), (triangle(), Options.paper(tighten=False))):
        result = solve(plain.mrf(), options)
        assert (result.status, result.beyond) == ("relaxed", ())
        assert result.lower_bound <= plain.lp_bound() + 1e-9

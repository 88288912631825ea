"""No work is quadratic in the degree of a hub. Kernels run as plain Python here, where their lines can be counted."""

import itertools
import sys

import numpy as np
import pytest

from lpdg_viz import MRF, Options, Solver
from lpdg_viz.slices import between_slices
from lpdg_viz.solver.compiling.jit import Kernel
from lpdg_viz.solver.compiling.plain import call_plainly
from lpdg_viz.solver.methods.elimination.buckets import min_fill


def hub_edges(shape, count):
    others = np.arange(1, count)
    spokes, rim = np.c_[0 * others, others], np.c_[others[:-1], others[1:]]
    edges = {"star": spokes, "wheel": np.r_[spokes, rim], "cog": np.r_[spokes[::2], rim]}[shape.removesuffix(" last")]
    return count - 1 - edges if shape.endswith("last") else edges


def solver_before_scoring(shape, count, family, **options):
    edges, random = hub_edges(shape, count), np.random.default_rng(0)
    mrf = MRF.from_edges(0.1 * random.random((count, 2)), edges, random.normal(size=len(edges)))
    solver = Solver(mrf, Options.paper(family=family, first_sweeps=1, stopping="never", **options))
    solver.advance()
    return solver


def lines_run(work):
    lines = itertools.count()

    def trace(*_):
        next(lines)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return next(lines)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "family"),
    [("star", "dictionary"), ("wheel", "triplets"), ("cog", "squares"), ("cog last", "squares"), ("wheel", "cliques")],
)
def test_scoring_grows_in_proportion_to_a_hub(shape, family, monkeypatch):
    first, few, many = (solver_before_scoring(shape, n, family, top_k=n // 8, batch=1) for n in (240, 240, 480))
    monkeypatch.setattr(Kernel, "__call__", lambda kernel, *arguments: call_plainly(kernel.function, arguments))
    first.advance()  # makes the plain copies of the kernels, which is not part of scoring
    assert lines_run(many.advance) < 2.7 * lines_run(few.advance)


def test_ordering_an_elimination_grows_in_proportion_to_a_hub():
    few, many = (lines_run(lambda n=n: min_fill([2] * n, hub_edges("wheel", n).tolist(), 0)) for n in (100, 400))
    assert many < 5 * few


@pytest.mark.parametrize("shape", ["wheel", "wheel last", "cog", "cog last"])
def test_the_dictionary_round_a_hub_is_whole(shape):
    joined, listed = {frozenset(edge) for edge in hub_edges(shape, 260).tolist()}, []
    solver = solver_before_scoring(shape, 260, "dictionary", score=lambda them: listed.extend(them.nodes) or them.lpdg)
    solver.advance()
    assert len({*map(frozenset, listed)}) == len(listed) == (258 if "wheel" in shape else 129)
    assert all({*pair} in joined for cycle in listed for pair in itertools.pairwise([*cycle, cycle[0]]))


def test_listing_a_large_dictionary_can_be_stopped_on_the_way():
    solver, chances = solver_before_scoring("star", 30_000, "squares"), []
    with between_slices(lambda: chances.append(1)):
        solver.advance()
    assert chances

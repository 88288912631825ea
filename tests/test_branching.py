"""Branch and bound on a sum of squares, against brute force."""

import numpy as np
import pytest
from oracles import WithTables

from lpdg_viz import MRF, open_run, record
from lpdg_viz.solver import certificate
from lpdg_viz.solver.certificate.branching import search
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.methods.semidefinite.spins import spins_of
from lpdg_viz.solver.methods.semidefinite.vectors import Vectors


def glass(seed, nodes=14, reach=None):
    """Spins within `reach` of each other interact. Some models have whole costs, and some a node with one label."""
    random, reach = np.random.default_rng(seed), reach or (1, 3, 5, nodes)[seed % 4]
    edges = np.argwhere(np.tri(nodes, k=-1) - np.tri(nodes, k=-1 - reach))
    unary, tables = random.normal(size=(nodes, 2)), random.normal(size=(len(edges), 2, 2))
    unary[random.integers(nodes), seed % 2] = np.inf if seed % 5 == 0 else 0
    costs = [np.rint(2 * part) if seed % 3 == 0 else part * 10.0 ** (seed % 7 - 3) for part in (unary, tables)]
    return WithTables(costs[0], random.permutation(nodes)[edges], costs[1])


def proof_after(mrf, rounds):
    vectors, labelling = Vectors(spins_of(mrf)), spins_of(mrf).labels[:, 0]
    for step in range(rounds):
        vectors.descend(labelling)
        vectors.choose()
        vectors.add_chosen(step)
    return vectors.proof


@pytest.mark.parametrize("seed", range(24))
def test_any_proof_leads_the_search_to_the_optimum(seed):
    mrf, optimum = (plain := glass(seed)).mrf(), plain.optimum()
    proof, poor = proof_after(mrf, seed // 8), spins_of(mrf).labels[:, 0]
    found, least = search(mrf, proof, mrf.costs(poor), round_up=False), mrf.constant + mrf.least_costs.sum()
    assert plain.energy(found.labelling) == pytest.approx(optimum, rel=1e-12)
    assert optimum - 1e-9 * abs(optimum) < least + found.rise <= optimum

    dual = Relaxation(mrf).dual()
    for labelling, status in ((found.labelling, "optimal"), (poor, None)):
        for round_up in (False, True):
            verdict = certificate.check(mrf, dual, labelling, certificate.Proofs(None, proof, True), round_up)
            assert verdict.status == status and verdict.lower_bound <= optimum


def test_a_search_that_is_given_up_proves_nothing():
    mrf = glass(3).mrf()
    found = search(mrf, proof_after(mrf, 0), mrf.costs(np.zeros(14, int)), round_up=False, most=100)
    assert (found.rise, found.labelling) == (-np.inf, None)


@pytest.mark.slow
def test_the_papers_model_under_a_5x5_blur_is_certified_and_its_saved_run_proves_that_again(shared, tmp_path):
    arrays = np.load(shared / "field" / "binary" / "cvpr5.npz")
    run = record(MRF.from_edges(arrays["unary"], arrays["edges"], tables=arrays["tables"]), time_limit=np.inf)
    run.save(tmp_path / "run.lpdg")
    for result in (run.result, open_run(tmp_path / "run.lpdg").result):
        assert (result.status, result.proof, result.energy) == ("optimal", "branching", 3_875_027)
        assert "branch and bound" in result.beyond and result.frame.gaps.total <= 1e-4

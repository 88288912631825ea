"""Annealing, the loose core and the semidefinite relaxation, against brute force and with corrupted proofs."""

import io
import itertools
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from oracles import Plain, random_grid, random_model, random_on_matrix, toulbar2_optimum
from test_soundness import awkward_model, exact_energies

from lpdg_viz import (
    MRF,
    Deconvolution,
    InputError,
    Options,
    Potts,
    Solver,
    deconvolution_problem,
    open_run,
    record,
    solve,
)
from lpdg_viz.solver import certificate
from lpdg_viz.solver.methods import allowed_methods
from lpdg_viz.solver.methods.elimination.buckets import min_fill, minimise
from lpdg_viz.solver.methods.semidefinite.vectors import first_step_cost
from lpdg_viz.solver.methods.semidefinite.view import VectorView
from lpdg_viz.solver.options import CLUSTERS_ONLY
from lpdg_viz.solver.primal.annealing import Annealing
from lpdg_viz.solver.saving import restore, save

SEMIDEFINITE, ELIMINATION = Options(relaxation="semidefinite"), Options(relaxation="local", elimination="eager")
BY_METHOD = {"clusters": Options(**CLUSTERS_ONLY), "semidefinite": SEMIDEFINITE, "elimination": ELIMINATION}


def glass(seed, spins, field=0.3, density=1.0, scale=1.0):
    random = np.random.default_rng(seed)
    pairs = [pair for pair in itertools.combinations(range(spins), 2) if random.random() < density]
    fields = [((node,), scale * field * random.normal(size=2)) for node in range(spins)]
    return Plain([2] * spins, [*fields, *(Potts(*pair, scale * random.normal()) for pair in pairs)])


def dense(seed, nodes, labels):
    random = np.random.default_rng(seed)
    pairs = itertools.combinations(range(nodes), 2)
    return Plain([labels] * nodes, [(pair, random.normal(size=(labels, labels))) for pair in pairs])


def ended(mrf, options):
    solver = Solver(mrf, options)
    while solver.status is None:
        solver.advance()
    return solver


def checked(solver, labelling=None, **changes):
    state = solver._state
    labelling, proofs = (
        state.labelling if labelling is None else labelling,
        solver._scheduler.proofs()._replace(**changes),
    )
    return certificate.check(state.relaxation.mrf, state.relaxation.dual(), labelling, proofs)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_small_models_end_with_a_proof_even_where_clusters_cannot_help(seed):
    plain = (dense(seed, 8, 3), random_model(seed, 8, forbidden=0.15), glass(seed, 12), dense(seed, 6, 5))[seed % 4]
    result, optimum = solve(plain.mrf(), Options(max_states=8), time_limit=np.inf), plain.optimum()
    assert result.status == ("optimal" if optimum < np.inf else "infeasible")
    assert result.energy == pytest.approx(optimum) and result.lower_bound <= optimum + 1e-12


def test_infeasibility_that_no_small_cluster_shows():
    pigeons = MRF.from_factors([5] * 6, [(pair, np.diag([np.inf] * 5)) for pair in itertools.combinations(range(6), 2)])
    result = solve(pigeons, Options(max_states=8))
    assert (result.status, result.proof) == ("infeasible", "elimination")
    assert solve(pigeons, Options(max_states=8, **CLUSTERS_ONLY)).status != "infeasible"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["semidefinite", "elimination"])
def test_awkward_models_by_name(method):
    proofs, options = [], BY_METHOD[method]
    for seed in range(120):
        plain = awkward_model(seed)
        if options == SEMIDEFINITE:
            random = np.random.default_rng(seed)
            pairs = [(scope, table) for scope, table in plain.tables() if len(scope) < 3]
            counts = np.minimum(plain.counts, 2).tolist()
            tables = [(scope, table[(slice(2),) * len(scope)]) for scope, table in pairs]
            plain = Plain(counts, [(scope, table) for scope, table in tables if table.max() < np.inf])
            plain.factors.append(((0,), [0, np.inf][:: random.choice([1, -1])] if counts[0] > 1 else [0]))
        energies = exact_energies(plain)
        result = solve(plain.mrf(), replace(options, first_sweeps=2), callback=lambda run: run.inspect().step > 60)
        assert result.lower_bound <= energies.min(), seed
        assert result.status != "infeasible" or energies.min() == np.inf, seed
        assert result.status != "optimal" or energies[tuple(result.labelling)] - energies.min() <= 1e-4, seed
        proofs.append(result.proof)
    assert proofs.count(method) > 25


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("slab", [1, 40, 2**20])
def test_elimination_finds_the_least_sum(seed, slab, monkeypatch):
    monkeypatch.setattr("lpdg_viz.solver.methods.elimination.buckets._SLAB", slab)
    plain = random_model(seed, 8)
    tables = [(list(scope), table) for scope, table in plain.tables()]
    pairs = [pair for scope, _ in tables for pair in itertools.combinations(scope, 2)]
    least, labels = minimise(tables, min_fill(list(plain.counts), pairs, seed).variables)
    assert least == pytest.approx(plain.optimum()) == plain.energy([labels[node] for node in range(8)])


def test_min_fill_finds_the_width_of_a_tree_and_gives_up_on_a_large_clique():
    assert min_fill([3] * 200, [(node, (node - 1) // 2) for node in range(1, 200)], 0).entries == 199 * 9 + 3
    assert min_fill([2] * 40, itertools.combinations(range(40), 2), 0).entries == np.inf


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_any_core_gives_a_bound_between_the_messages_and_the_optimum(seed):
    random = np.random.default_rng(seed)
    for plain in (random_model(seed, 7, forbidden=0.05), random_grid(seed), random_on_matrix(seed)):
        solver = Solver(plain.mrf(), Options(stopping="never", first_sweeps=2, sweeps_per_round=1, batch=2))
        for _ in range(2 + 3 * (seed % 3)):
            solver.advance()
        state, optimum, count = solver._state, plain.optimum(), len(plain.counts)
        mrf, dual, labelling = state.relaxation.mrf, state.relaxation.dual(), random.integers(plain.counts)
        for size in range(1, count + 1):
            order = random.permutation(count)[:size]
            base, rise = certificate.core_bound(certificate.Regions(mrf, dual), order, mrf.costs(labelling))
            assert solver.lower_bound - 1e-9 <= mrf.constant + base.sum() + rise <= optimum + 1e-12
            for noise in (1, 1e8, 1e20):
                wrong = dual._replace(values=dual.values + noise * random.normal(size=len(dual.values)))
                assert (
                    certificate.check(mrf, wrong, labelling, certificate.Proofs(order)).lower_bound <= optimum + 1e-12
                )
        assert mrf.constant + base.sum() + rise == pytest.approx(optimum)


def test_the_core_grows_from_the_gap_and_leaves_the_rest_alone():
    random = np.random.default_rng(0)
    sureness = np.full((30, 30, 1), 20.0)
    sureness[10:16, 10:16] = 0.1
    weights = random.normal(size=(30, 29)), random.normal(size=(29, 30))
    mrf = MRF.from_cost_volume(sureness * random.normal(size=(30, 30, 2)), *weights)
    frames = [frame for frame in Solver(mrf, ELIMINATION).steps() if frame.phase == "eliminate"]
    assert all(set(before.core) < set(after.core) for before, after in itertools.pairwise(frames))
    last = frames[-1]
    assert (last.status, last.proof, last.method) == ("optimal", "elimination", "elimination")
    assert 0 < len(last.core) < 200 and last.gaps.total == pytest.approx(last.gap, abs=1e-9)
    assert last.energy == pytest.approx(solve(mrf, Options(**CLUSTERS_ONLY)).energy)


def test_a_corrupted_core_proves_nothing():
    solver = ended(dense(0, 9, 3).mrf(), ELIMINATION)
    order = solver._scheduler.proofs().core
    assert checked(solver).status == checked(solver, core=order[::-1]).status == "optimal"
    for core in (order[:3], order[:0], np.append(order, order[0]), np.append(order, 9), np.append(order, -1), None):
        assert checked(solver, core=core).status is None
    assert checked(solver, (solver.frame().labelling + 1) % 3).status is None
    huge = Solver(glass(0, 40).mrf())
    assert checked(huge, core=np.arange(40)).proof == "messages"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_the_semidefinite_gaps_are_local_and_sum_to_the_gap(seed):
    plain = glass(seed, 14, field=0.3 * (seed % 2), density=1 - seed / 10, scale=10.0 ** (seed - 3))
    solver, optimum, phases = Solver(plain.mrf(), SEMIDEFINITE), exact_energies(plain).min(), []
    other = np.random.default_rng(seed).integers(2, size=14)
    for frame in solver.steps():
        phases.append(frame.phase)
        assert frame.lower_bound <= optimum and frame.method == "semidefinite" and "semidefinite" in frame.beyond
        for gaps, labelling in ((frame.gaps, frame.labelling), (solver.gaps(other), other)):
            parts = np.concatenate([gaps.per_node, gaps.per_edge, gaps.per_cluster])
            assert parts.min() >= 0 and len(gaps.per_cluster) == len(frame.clusters)
            assert parts.sum() == pytest.approx(gaps.total, rel=1e-9, abs=1e-12)
            assert gaps.total == pytest.approx(plain.energy(labelling) - frame.lower_bound, rel=1e-6, abs=1e-9)
    assert (frame.status, frame.proof, frame.energy) == ("optimal", "semidefinite", pytest.approx(optimum))
    assert list(dict.fromkeys(phases)) == ["relax", "score", "add", "tighten"]


def test_the_squares_sum_to_the_gap_before_any_scaling():
    plain = glass(1, 20)
    solver = Solver(mrf := plain.mrf(), replace(SEMIDEFINITE, stopping="never"))
    for _ in range(8):
        labelling, vectors = 1 - solver.step().labelling, solver._scheduler.methods["semidefinite"].vectors
        bound = vectors.spins.energy_below(vectors.squares.bound)
        assert VectorView(vectors, mrf, mrf.edges.ends).gaps(labelling).total == pytest.approx(
            plain.energy(labelling) - bound
        )


def test_the_plain_semidefinite_bound_of_a_five_cycle():
    """Goemans and Williamson's value for its largest cut is (25 + 5 sqrt 5) / 8."""
    ring = MRF.from_factors([2] * 5, [Potts(node, (node + 1) % 5, -1) for node in range(5)])
    result = solve(ring, replace(SEMIDEFINITE, tighten=False, round_bound=False))
    assert result.status == "relaxed" and result.lower_bound == pytest.approx(-(25 + 5 * 5**0.5) / 8, abs=1e-3)
    assert solve(ring, SEMIDEFINITE).lower_bound == pytest.approx(-4, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_corrupted_squares_prove_nothing_false(seed):
    plain, random = glass(seed, 14), np.random.default_rng(seed)
    solver, optimum = ended(plain.mrf(), SEMIDEFINITE), exact_energies(plain).min()
    proof, worse = solver._scheduler.proofs().squares, solver.frame().labelling ^ (np.arange(14) == 0)
    assert checked(solver).status == "optimal" and checked(solver, worse).status is None
    even, repeated = proof.sets.copy(), proof.sets.copy()
    even[:, 2], repeated[:, 1] = 0, repeated[:, 0]
    malformed = [
        *({"sets": sets} for sets in (even, repeated, proof.sets * 20, proof.sets[1:])),
        *({"multipliers": proof.multipliers * factor} for factor in (-1, np.nan, np.inf, 0, 3)),
        *({"diagonal": proof.diagonal + shift} for shift in (-100, np.nan, 1e300, 1)),
        *({"order": order} for order in (proof.order * 0, proof.order[1:])),
        {"sets": np.abs(proof.sets)},
    ]
    for changes in malformed:
        assert checked(solver, squares=proof._replace(**changes)).status is None, changes
    for size in 10.0 ** np.arange(-12, 20, 2):
        multipliers = proof.multipliers + size * random.random(len(proof.sets))
        for diagonal in (proof.diagonal - size, proof.diagonal + 99 * size):
            for wrong in (
                proof._replace(diagonal=diagonal),
                proof._replace(multipliers=multipliers, diagonal=diagonal),
            ):
                assert checked(solver, worse, squares=wrong).lower_bound <= optimum


@pytest.mark.parametrize(
    ("counts", "factors", "reason"),
    [
        ([2, 3], [], "variable 1 has 3 labels"),
        ([2] * 3, [((0, 1, 2), np.ones((2, 2, 2)))], "needs a pairwise model"),
        ([2] * 2, [((0, 1), [[0, np.inf], [1, 0]])], "forbids a pair of labels"),
    ],
)
def test_a_model_that_the_relaxation_cannot_take_is_refused_only_by_name(counts, factors, reason):
    mrf = MRF.from_factors(counts, factors)
    with pytest.raises(InputError, match=reason):
        solve(mrf, SEMIDEFINITE)
    solver = Solver(mrf)
    with pytest.raises(InputError, match=reason):
        solver.options = SEMIDEFINITE
    assert solver.options == Options() and solver.step().status == "optimal"


@pytest.mark.slow
def test_forty_spins_are_certified_by_default_and_the_paper_stays_the_paper():
    mrf = glass(3, 40, field=0).mrf()
    result = solve(mrf, time_limit=np.inf)
    assert (result.status, result.proof) == ("optimal", "semidefinite")
    assert result.pairwise_bound < result.energy - 10
    for options in (Options.paper(), Options(family="triplets"), Options(**CLUSTERS_ONLY)):
        frame = solve(mrf, options, callback=lambda solver: solver.inspect().step > 300).frame
        assert frame.beyond == () and frame.gap > 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "used"),
    [
        ({}, {"annealing", "elimination", "semidefinite"}),
        ({"relaxation": "local", "annealing": False}, {"elimination"}),
        ({"elimination": "never"}, {"annealing", "semidefinite"}),
        ({"relaxation": "semidefinite", "elimination": "eager"}, {"annealing", "semidefinite"}),
    ],
)
def test_each_method_can_be_switched_off(options, used):
    result = solve(glass(0, 20).mrf(), Options(**options), callback=lambda solver: solver.inspect().step > 3000)
    allowed = {*allowed_methods(Options(**options)), *["annealing"] * Annealing.is_allowed(Options(**options))}
    assert allowed - {"clusters"} == used and set(result.frame.beyond) <= used and result.status == "optimal"


@pytest.mark.slow
def test_a_wide_blur_with_little_ink_soon_turns_to_the_vectors():
    sharp = np.zeros((24, 60), bool)
    sharp[4:20, 4:24] = np.random.default_rng(0).random((8, 10)).repeat(2, 0).repeat(2, 1) < 0.6
    solver = Solver(deconvolution_problem(sharp, Deconvolution(kernel="box5")))
    while solver.status is None and solver.inspect().method != "semidefinite":
        solver.advance()
    clusters, _, semidefinite = solver._scheduler.methods.values()
    assert solver.inspect().method == "semidefinite" and clusters.spent < 6 * first_step_cost(
        semidefinite.vectors.spins
    )


def test_a_glass_against_toulbar2():
    plain = glass(5, 24)
    assert solve(plain.mrf(), SEMIDEFINITE).lower_bound == pytest.approx(toulbar2_optimum(plain), abs=2e-4)


@pytest.mark.parametrize("seed", range(4))
def test_annealing_alone_finds_the_optimum_under_every_form_of_cost(seed):
    for plain in (random_model(seed), random_grid(seed, cap=2, signed=False), random_on_matrix(seed), glass(seed, 14)):
        state = Solver(plain.mrf())._state
        state.search_labellings(np.arange(len(plain.counts)), 2 * 10**7)
        assert state.energy == pytest.approx(plain.optimum()) == plain.energy(state.labelling)


def steps_of(solver, count):
    return [(frame.phase, frame.lower_bound, frame.energy) for frame in itertools.islice(solver.steps(), count)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plain", "options"),
    [(glass(0, 50), SEMIDEFINITE), (dense(0, 9, 3), ELIMINATION), (glass(1, 60), Options(first_sweeps=3))],
    ids=["semidefinite", "elimination", "auto"],
)
def test_a_restored_or_copied_run_goes_on_to_the_bit(plain, options):
    solver, seen = Solver(mrf := plain.mrf(), options), set()
    while solver.status is None and len(seen) < 9 and solver.inspect().step < 260:
        solver.advance()
        if (moment := (solver.inspect().method, solver.inspect().phase, solver.inspect().next_phase)) not in seen:
            seen.add(moment)
            assert steps_of(restore(mrf, options, save(solver)), 4) == steps_of(solver.copy(), 4)
    assert {method for method, *_ in seen} - {"clusters"}


def test_changing_the_method_keeps_what_was_proved():
    solver = Solver(glass(0, 50).mrf(), SEMIDEFINITE)
    bound = steps_of(solver, 5)[-1][1]
    for method in ("clusters", "elimination", "semidefinite", "auto"):
        solver.options = replace(BY_METHOD.get(method, Options()), first_sweeps=2)
        for frame in itertools.islice(solver.steps(), 4):
            assert frame.lower_bound >= bound and frame.gaps.total == pytest.approx(frame.gap)
            assert (frame.method == "semidefinite") == (method == "semidefinite")


def rewritten(path, change):
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)


@pytest.mark.parametrize(
    ("plain", "options", "member"),
    [(glass(0, 14), SEMIDEFINITE, "final/squares_multipliers.npy"), (dense(0, 9, 3), ELIMINATION, "final/core.npy")],
    ids=["semidefinite", "elimination"],
)
def test_a_proof_is_saved_and_checked_again(tmp_path, plain, options, member):
    record(plain.mrf(), options).save(path := tmp_path / "run.lpdg")
    for _ in range(2):
        result = open_run(path).result
        assert (result.status, result.proof) == (
            "optimal",
            "semidefinite" if options == SEMIDEFINITE else "elimination",
        )
        rewritten(path, lambda name, content: None if name.startswith("snapshot/") else content)

    def spoiled(name, content):
        if name != member:
            return content
        values = np.load(io.BytesIO(content))
        np.save(stream := io.BytesIO(), values[:2] if values.dtype.kind == "i" else values / 2)
        return stream.getvalue()

    rewritten(path, spoiled)
    with pytest.raises(InputError, match=r"do not prove|does not fit"):
        open_run(path)

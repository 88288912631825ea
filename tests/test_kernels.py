"""Each fast kernel against its slow twin."""

import importlib
import itertools
import pkgutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracles import Plain, label_matrix, random_grid, random_model
from twins import Twin

from lpdg_viz import MRF, Options, Solver, example, solve
from lpdg_viz import solver as package
from lpdg_viz.solver import tuning
from lpdg_viz.solver.compiling.jit import Kernel, kernel_named
from lpdg_viz.solver.dual import convex, head_start, threads
from lpdg_viz.solver.dual.focus import Focus
from lpdg_viz.solver.dual.gaps import region_gaps
from lpdg_viz.solver.dual.kernels.focus import restore
from lpdg_viz.solver.dual.momentum import Momentum
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.dual.schedules import SCHEDULES
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.cuts import Cutter
from lpdg_viz.solver.primal.decoding import margins
from lpdg_viz.solver.primal.repair import repair
from lpdg_viz.solver.strategies.families import FAMILIES, Search
from lpdg_viz.solver.strategies.kernels.paths import measure_preferences
from lpdg_viz.solver.warmup import PARTS

# Label counts on each side of the vector width, for every kind of edge and cluster.
CASES = {
    "binary": (random_model(0, 12, labels=(2, 2), higher=False), ("triplets", "cycles", "cliques")),
    "binary-factors": (random_model(1, 8, labels=(2, 2)), ("patches",)),
    "ragged": (random_model(1, labels=(1, 5)), ("triplets", "patches")),
    "wide": (random_model(2, 8, labels=(7, 11), higher=False), ("triplets", "cliques")),
    "signed-potts": (random_grid(3, labels=9), ("squares",)),
    "long-cycles": (random_grid(4, 3, 4, labels=2), ("cycles", "patches")),
    **{
        f"lattice-{labels}-cap-{cap}": (random_grid(5, 5, 6, labels, cap, signed=False), ())
        for labels, cap in [(2, 1), (8, 1), (19, 1), (16, 2), (13, 3.5), (3, 2), (24, 8), (20, 11)]
    },
    "lattice-too-long-to-pad": (random_grid(7, 3, 3, 260, 5, signed=False), ()),
    "lattice-with-squares": (random_grid(6, 6, 6, 4, signed=False), ("squares",)),
}


def propose(relaxation, family, count=3):
    labelling = np.zeros(relaxation.mrf.node_count, np.int64)
    gaps = region_gaps(relaxation, labelling)
    return FAMILIES[family].propose(Search(relaxation, labelling.copy, gaps.copy, count, 1400))


def assert_same(relaxation, twin):
    """Which region holds a constant is immaterial, so long as the bound is the same."""
    fast = Twin(relaxation)
    assert fast.bound() == pytest.approx(twin.bound(), abs=1e-9)
    for region, table in twin.tables.items():
        least = relaxation.graph.minima[region]
        np.testing.assert_allclose(fast.tables[region] - least, table - table.min(), atol=1e-9)


def sweep_beside_twin(relaxation, schedule, active):
    """Sweep the active nodes, assert that the twin's sweep leaves the same tables, and return the twin."""
    where, twin = Focus.on(relaxation, active), Twin(relaxation)
    SCHEDULES[schedule].pass_messages(relaxation, where)
    for cluster in where.clusters:
        twin.star_update(cluster)
    for forward in (True, False) if schedule == "trws" else ():
        twin.trws_pass(active, forward, tuning.RETAINED)
    if schedule == "mplp":
        twin.mplp_pass(active)
    assert_same(relaxation, twin)
    return twin


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["mplp", "trws"])
@pytest.mark.parametrize("case", CASES)
def test_a_sweep_equals_its_twin(case, schedule):
    plain, families = CASES[case]
    relaxation = Relaxation(plain.mrf(), is_sequential=schedule == "trws")
    assert bool(relaxation.lattice.columns) == case.startswith("lattice")
    for family in (None, *families):
        if family:
            candidates = propose(relaxation, family)
            assert len(relaxation.add_clusters(candidates.take(np.flatnonzero(relaxation.open_among(candidates))[:3])))
        for active in (np.ones(len(plain.counts), bool), np.arange(len(plain.counts)) % 17 != 2):
            twin = sweep_beside_twin(relaxation, schedule, active)
    relaxation.rebuild()
    assert_same(relaxation, twin)


@pytest.mark.parametrize("case", ["ragged", "lattice-with-squares"])
def test_momentum_within_a_focus_preserves_energy_and_never_lowers_the_bound(case):
    plain, families = CASES[case]
    relaxation = Relaxation(plain.mrf())
    relaxation.add_clusters(propose(relaxation, families[0]).take(np.arange(2)))
    where = Focus.on(relaxation, np.arange(len(plain.counts)) != 4)
    momentum, bounds = Momentum(), []
    for _ in range(300):
        momentum.accelerate(
            relaxation, where, lambda: SCHEDULES["trws"].pass_messages(relaxation, where), relaxation.lower_bound()
        )
        bounds.append(relaxation.lower_bound())
    assert np.diff(bounds).min() > -1e-10
    assert relaxation.rebuild() == pytest.approx(bounds[-1], abs=1e-9)


@pytest.mark.parametrize("case", ["ragged", "lattice-with-squares", "lattice-19-cap-1"])
def test_momentum_carried_to_a_wider_focus_holds_the_same_last_move(case):
    plain, families = CASES[case]
    relaxation, momentum, nodes = Relaxation(plain.mrf()), Momentum(), np.arange(len(plain.counts))
    for family in families[:1]:
        relaxation.add_clusters(propose(relaxation, family).take(np.arange(2)))
    narrow, wide = Focus.on(relaxation, nodes < len(nodes) / 2), Focus.on(relaxation, nodes < len(nodes) - 1)
    for _ in range(3):
        momentum.accelerate(relaxation, narrow, lambda: SCHEDULES["trws"].pass_messages(relaxation, narrow), -np.inf)

    def pools():
        restore(earlier := relaxation.graph.pool.copy(), momentum.segments, momentum.previous)
        return earlier, relaxation.graph.pool.copy()

    before, size = pools(), len(momentum.previous)
    momentum.widen(relaxation, wide)
    assert len(momentum.previous) > size and momentum.streak == 3 and not np.allclose(*before)
    np.testing.assert_allclose(pools()[0], before[0], rtol=0, atol=1e-12)
    np.testing.assert_array_equal(pools()[1], before[1])
    momentum.check(relaxation, wide)


@pytest.mark.parametrize("case", ["ragged", "wide", "signed-potts", "lattice-13-cap-3.5"])
@pytest.mark.parametrize("schedule", ["mplp", "trws"])
def test_an_edges_preference_is_that_of_its_table(case, schedule):
    plain, _ = CASES[case]
    relaxation = Relaxation(plain.mrf(), is_sequential=schedule == "trws")
    SCHEDULES[schedule].pass_messages(relaxation, Focus.everywhere(relaxation))
    labelling, found = np.random.default_rng(0).integers(plain.counts), np.zeros(relaxation.region_count)
    twin = Twin(relaxation)
    measure_preferences(relaxation.graph, relaxation.edges, labelling, found)
    for edge, ends in zip(relaxation.edges, relaxation.ends, strict=True):
        table = twin.tables[edge]
        is_alone = np.not_equal.outer(*(np.arange(plain.counts[node]) == labelling[node] for node in ends))
        assert found[edge] == pytest.approx(table[is_alone].min(initial=np.inf) - table[~is_alone].min(), abs=1e-9)
    assert_same(relaxation, twin)


@pytest.mark.parametrize("seed", range(4))
def test_the_dictionaries_hold_every_triangle_and_chordless_square_once(seed):
    random = np.random.default_rng(seed)
    pairs = {pair for pair in itertools.combinations(range(10), 2) if random.random() < 0.45}
    relaxation = Relaxation(Plain([2] * 10, [(pair, np.eye(2)) for pair in pairs]).mrf())
    for family, size in (("triplets", 3), ("squares", 4)):
        rings = [
            nodes
            for nodes in itertools.combinations(range(10), size)
            if all(sum(tuple(sorted((node, other))) in pairs for other in nodes) == 2 for node in nodes)
        ]
        assert sorted(tuple(sorted(scope)) for scope in propose(relaxation, family).scopes()) == rings


@pytest.mark.parametrize("seed", range(10))
def test_repair_is_exact_when_the_component_fits_and_never_worse_when_not(seed):
    plain = random_model(seed, 7)
    relaxation = Relaxation(plain.mrf())
    for table in (8, 4**7):
        primal = BestLabelling.decoded_from(relaxation)
        before = primal.energy
        repair(relaxation, primal, np.full(7, 1e3), 7, table, 1, 0)
        assert plain.mrf().constant + primal.energy == pytest.approx(plain.energy(primal.labelling))
        assert primal.energy <= before
    assert plain.mrf().constant + primal.energy == pytest.approx(plain.optimum())


@pytest.mark.parametrize("seed", range(5))
def test_sequential_decoding_is_exact_on_a_chain_with_ties(seed):
    random = np.random.default_rng(seed)
    plain = Plain([3] * 9, [((node, node + 1), random.integers(0, 3, (3, 3))) for node in range(8)])
    relaxation = Relaxation(plain.mrf())
    primal, where = BestLabelling.decoded_from(relaxation), Focus.everywhere(relaxation)
    for _ in range(5):
        SCHEDULES["trws"].pass_messages(relaxation, where)
    primal.decode(relaxation, where)
    assert plain.energy(primal.labelling) == plain.optimum()


def test_greedy_growth_finds_the_windows_of_a_blur_by_itself():
    solver = Solver(example("deconv-text").mrf, Options(family="cliques"))
    frame = next(frame for frame in solver.steps() if frame.phase == "add")
    sides = {(*(np.ptp(np.divmod(scope, 50), axis=1) + 1), len(scope)) for scope in frame.clusters.nodes}
    assert sides == {(3, 3, 9)}


@pytest.mark.slow
def test_warming_up_compiles_all_that_any_model_needs(monkeypatch):
    called, call = set(), Kernel.__call__
    monkeypatch.setattr(Kernel, "__call__", lambda kernel, *given: (called.add(kernel), call(kernel, *given))[1])
    for name, settings in [("layers", {"labels": 11, "smoothness_term": "linear"}), ("deconv-rings", {})]:
        solve(example(name, **settings).mrf)
    for family in FAMILIES:
        solve(random_model(1, forbidden=0.1).mrf(), Options(family=family))
    # A wrong annotation shows only in a call, as a second signature.
    solver = Solver(example("triangle").mrf, Options(relaxation="semidefinite", stopping="never"))
    state = [solver.step() and solver._state for _ in range(6)][-1]
    Solver(random_grid(0).mrf()).inspect().tables().reparameterised(9)
    for family in ("cliques", "cycles", "greedy"):
        solve(example("potts-grid").mrf, Options.paper(family=family), callback=lambda run: run.inspect().rounds > 0)
    margins(state.relaxation)
    state.relaxation.put_messages(state.relaxation.messages())
    restore(np.zeros(1), np.zeros((0, 2), np.int64), np.zeros(1))
    state.searches["annealing"].spend(state.relaxation, state.best, np.arange(3), 400_000, 0)
    list(head_start.take(Relaxation(MRF.from_cost_volume(np.zeros((3, 3, 2)), 1, 1)), 1))
    Solver(MRF.from_cost_volume(np.zeros((3, 3, 2)), 1, 1)).add_cluster([0, 1, 3, 4])
    Cutter(state.relaxation).fuse(state.best, np.arange(3), np.ones(3, np.int64))
    convex.take(
        Relaxation(MRF.from_cost_volume(np.zeros((3, 3, 3)), 1, 1, label_costs=label_matrix("quadratic", 3, None)))
    )
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(info.name) for info in found]
    kernels = {value for module in modules for value in vars(module).values() if isinstance(value, Kernel)}
    assert kernels == {kernel_named(name) for part in PARTS for name in part.kernels}
    entry_points = [kernel.dispatcher for kernel in kernels]
    assert len(entry_points) > 20
    assert [kernel.function.__name__ for kernel in kernels - called] == []
    assert [kernel.__name__ for kernel in entry_points if len(kernel.signatures) != 1] == []
    assert all(kernel.targetoptions["nogil"] for kernel in entry_points)


@pytest.mark.parametrize("cap", [1, 3])
def test_threads_change_no_bit(monkeypatch, cap):
    mrf = random_grid(0, 23, 17, 9, cap, signed=False).mrf()
    monkeypatch.setattr(tuning, "LARGE_MODEL", 0)

    def pool_after_sweeps():
        solver = Solver(mrf, Options(stopping="never"))
        for _ in range(10):
            solver.advance()
        return solver._state.relaxation.graph.pool.tobytes()

    pools = set()
    for count in (1, 2, 3):
        monkeypatch.setattr(threads, "thread_count", lambda count=count: count)
        with ThreadPoolExecutor(4) as visitors:
            pools |= set(visitors.map(lambda _: pool_after_sweeps(), range(4)))
    assert len(pools) == 1


@pytest.mark.slow
def test_the_default_escalates_and_freezes_by_itself():
    frames = [frame for frame in Solver(example("deconv-rings").mrf).steps() if frame.phase == "add"]
    assert [{len(scope) for scope in frame.chosen} for frame in (frames[0], frames[1])] == [{3}, {9}]
    frames = list(Solver(example("motorcycle").mrf, Options(batch=1)).steps())
    assert frames[-1].status == "optimal"
    assert any(frame.clusters.is_frozen.any() for frame in frames)


def test_a_round_adds_only_a_few_squares_of_many_labels():
    """Each takes megabytes. Two labels are cheap, so the signs of the weights make the relaxation loose."""
    random = np.random.default_rng(0)
    costs = 5.0 * (np.arange(256) > 1) + random.random((8, 8, 256)) / 100
    solver = Solver(MRF.from_cost_volume(costs, random.uniform(-1, 1, (8, 7)), random.uniform(-1, 1, (7, 8))))
    frame = next(frame for frame in solver.steps() if frame.phase == "score")
    assert 0 < len(frame.chosen) <= 4 < frame.candidates.loose_count

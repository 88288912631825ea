"""Minimum cuts against SciPy, and the moves and the convex head start against brute force and the LP."""

import itertools

import numpy as np
import pytest
from oracles import OnMatrix, WithTables, grid_edges, label_matrix, random_grid, random_model
from scipy import sparse

from lpdg_viz import MRF, Options, Solver, solve
from lpdg_viz.solver import tuning
from lpdg_viz.solver.dual import convex
from lpdg_viz.solver.dual.kernels import flow
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal import coarse
from lpdg_viz.solver.primal.best import BestLabelling
from lpdg_viz.solver.primal.cuts import Cutter


@pytest.mark.parametrize("seed", range(20))
def test_a_cut_costs_what_scipys_maximum_flow_carries(seed):
    random = np.random.default_rng(seed)
    ends = grid_edges(15, 20) if seed % 2 else np.argwhere(np.triu(random.random((300, 300)) < 0.02, 1))
    (forth, back), nodes = random.integers(0, 9, (2, len(ends))), np.arange(300)
    supplies = random.integers(-20, 21, 300) * (random.random(300) < (0.05, 1)[seed % 4 < 2])
    network = flow.empty_network(300, len(ends))
    flow.load_network(network, nodes, 1.0 * supplies, np.ascontiguousarray(ends), 1.0 * forth, 1.0 * back)
    flow.find_cut(network)
    capacities = np.zeros((302, 302), np.int32)
    capacities[tuple(ends.T)], capacities[tuple(ends.T[::-1])] = forth, back
    capacities[300, nodes], capacities[nodes, 301] = supplies.clip(min=0), -supplies.clip(max=0)
    side = np.append(network.vertices["tree"] == flow.SOURCE, [True, False])
    most = sparse.csgraph.maximum_flow(sparse.csr_matrix(capacities), 300, 301).flow_value
    assert capacities[side][:, ~side].sum() == most > 0


def best_mix(plain, labelling, proposal):
    """The slow twin of a move: try every choice between the two labels of each node."""
    return min(map(plain.energy, itertools.product(*map(set, zip(labelling, proposal, strict=True)))))


def moved(plain, labelling, proposal):
    relaxation = Relaxation(plain.mrf())
    (best := BestLabelling.decoded_from(relaxation)).adopt(relaxation, labelling)
    Cutter(relaxation).fuse(best, np.arange(len(labelling)), proposal)
    assert all(label in pair for label, *pair in zip(best.labelling, labelling, proposal, strict=True))
    assert relaxation.costs.constant + best.energy == pytest.approx(plain.energy(best.labelling))
    return plain.energy(best.labelling)


@pytest.mark.parametrize("seed", range(8))
def test_an_expansion_under_a_metric_and_a_shift_under_a_convex_cost_are_exact(seed):
    random = np.random.default_rng(seed)
    labelling, matrix = random.integers(1, 4, 9), label_matrix("quadratic", 5, random)
    metric = random_grid(seed, 3, 3, 5, cap=1 + seed % 3, signed=False)
    quadratic = OnMatrix(random.normal(size=(9, 5)), grid_edges(3, 3), random.random(12) / 4, matrix)
    for plain, proposal in ((metric, np.full(9, seed % 5)), (quadratic, labelling + (-1) ** seed)):
        assert moved(plain, labelling, proposal) == pytest.approx(best_mix(plain, labelling, proposal))


def test_a_fusion_of_any_two_labellings_never_raises_the_energy():
    gains = []
    for seed in range(30):
        plain = random_model(seed, 7, higher=seed % 3 == 0)
        labelling, proposal = np.random.default_rng(seed).integers(plain.counts, size=(2, 7))
        before, after = plain.energy(labelling), moved(plain, labelling, proposal)
        assert best_mix(plain, labelling, proposal) - 1e-9 <= after <= before + 1e-9
        gains.append(after < before)
    assert np.mean(gains) > 0.5


def montage(size=100, photos=4, strokes=1e5):
    """Only a few pixels prefer a photograph, so the beliefs of the others say little for many sweeps."""
    random, edges = np.random.default_rng(0), grid_edges(size, size)
    unary = np.zeros((size, size, photos))
    for photo, (row, column) in enumerate(random.integers(size - 20, size=(photos, 2))):
        unary[row : row + 20, column : column + 20] = np.where(np.arange(photos) == photo, 0, strokes)
    colours = random.random((size**2, photos))
    apart = abs(colours[:, :, None] - colours[:, None])
    return WithTables(unary, edges, apart[edges[:, 0]] + apart[edges[:, 1]])


def test_large_moves_mend_a_poor_labelling_and_the_run_says_so(monkeypatch):
    monkeypatch.setattr(tuning, "FIRST_TRY", 0)
    plain, frames = montage(), []
    for options in (Options(), Options(large_moves=False), Options.paper()):
        solver = Solver(plain.mrf(), options)
        frames.append([solver.step() for _ in range(17)][-1])
    assert frames[0].energy == pytest.approx(plain.energy(frames[0].labelling))
    assert frames[0].energy < frames[1].energy
    assert ["large moves" in frame.beyond for frame in frames] == [True, False, False]


@pytest.mark.parametrize(("size", "shift"), [(2, 0), (3, 1), (4, 2)])
def test_a_coarse_grid_sums_its_blocks_and_takes_the_cheapest_line_between_them(size, shift):
    """The slow twin: loop over the blocks, and over the lines from the middle of one to the middle of the next."""
    random = np.random.default_rng(size)
    unary, across, down = random.random((11, 14, 3)), random.random((11, 13, 3, 3)), random.random((10, 14, 3, 3))
    grid = coarse.Grid(unary, across, down, np.arange(11), np.arange(14)).coarser(size, shift)

    def cheapest(tables, band, start):
        lines = [line for line in range(tables.shape[1]) if -size / 2 - 1 < line - start < size // 2]
        return np.min([tables[band, line].sum(axis=0) for line in lines], axis=0)

    for row, column in np.ndindex(grid.unary.shape[:2]):
        rows, columns = np.flatnonzero(grid.rows == row), np.flatnonzero(grid.columns == column)
        assert max(len(rows), len(columns)) <= size
        assert grid.unary[row, column] == pytest.approx(unary[np.ix_(rows, columns)].sum(axis=(0, 1)))
        if column:
            assert grid.horizontal[row, column - 1] == pytest.approx(cheapest(across, rows, columns[0]))
        if row:
            assert grid.vertical[row - 1, column] == pytest.approx(cheapest(down.swapaxes(0, 1), columns, rows[0]))


@pytest.mark.parametrize("strokes", [1e5, 1e30, np.inf])
def test_a_montage_has_a_good_labelling_after_its_first_step(strokes):
    plain = montage(150, strokes=strokes)
    with_grids, without = (Solver(plain.mrf(), Options(large_moves=moves)).step() for moves in (True, False))
    assert with_grids.energy == pytest.approx(plain.energy(with_grids.labelling))
    assert with_grids.energy < 1.05 * solve(montage(150).mrf(), Options(tighten=False)).lower_bound < without.energy
    assert (with_grids.beyond, without.beyond) == (("large moves",), ())


@pytest.mark.parametrize("seed", range(8))
def test_coarse_grids_never_raise_the_energy_whatever_the_tables(seed, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_NEAR_BORDERS", 1)
    random, shape = np.random.default_rng(seed), (3 + 5 * seed, 41 - 4 * seed)
    edges = grid_edges(*shape)
    plain = WithTables(random.normal(size=(*shape, 3)), edges, random.normal(size=(len(edges), 3, 3)))
    best = BestLabelling.decoded_from(relaxation := Relaxation(plain.mrf()))
    before = plain.energy(best.labelling)
    coarse.improve(relaxation, best)
    assert relaxation.costs.constant + best.energy == pytest.approx(plain.energy(best.labelling))
    assert plain.energy(best.labelling) < before


@pytest.mark.parametrize("seed", range(6))
def test_a_convex_grid_is_solved_in_one_step(seed, monkeypatch):
    monkeypatch.setattr(tuning, "SMALL_MODEL", 0)
    random, labels = np.random.default_rng(seed), 3 + seed
    unary = np.cumsum(np.sort(random.normal(0, 5, (12, labels))), axis=1) * (random.random((12, 1)) < 0.7)
    weights, matrix = 0.1 + random.random(17), label_matrix("quadratic", labels, random)
    sides = weights[:9].reshape(3, 3), weights[9:].reshape(2, 4)
    mrf = MRF.from_cost_volume(unary.reshape(3, 4, -1), *sides, label_costs=matrix)
    assert convex.applies(Relaxation(mrf))
    result, optimum = solve(mrf), OnMatrix(unary, grid_edges(3, 4), weights, matrix).lp_bound()
    assert (result.status, result.frame.step, result.energy) == ("optimal", 1, pytest.approx(optimum))
    unary[5, 1] += 100
    assert not convex.applies(Relaxation(MRF.from_cost_volume(unary.reshape(3, 4, -1), *sides, label_costs=matrix)))

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from oracles import Plain, random_grid, random_model

from lpdg_viz import MRF, InputError, Options, Potts, TruncatedLinear, example
from lpdg_viz.model.grid import find_grid


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_energy_is_the_sum_of_the_factors_as_written(seed):
    plain = random_model(seed, labels=(1, 4) if seed % 2 else (3, 3), forbidden=0.02 * (seed % 3))
    mrf = plain.mrf()
    for labelling in np.random.default_rng(seed).integers(0, plain.counts, (30, 6)):
        assert mrf.energy(labelling) == pytest.approx(plain.energy(labelling))


def test_potts_and_truncated_linear_edges_store_no_table():
    mrf = MRF.from_factors([50] * 3, [Potts(0, 1, -1), TruncatedLinear(2, 1, 2, 4)])
    assert len(mrf.edges.tables) == 0
    assert mrf.energy([0, 1, 40]) == -1 + 8


@pytest.mark.parametrize("cap", [1, 2.5])
def test_a_grid_written_as_tables_is_recognised(cap):
    plain = random_grid(0, 4, 5, labels=6, cap=cap, signed=False)
    tables = [
        (scope, np.round(table * 4) / 4 if len(scope) == 1 else 3 + table / table[0, 1])
        for scope, table in plain.tables()
    ]
    spelled = Plain(plain.counts, tables)
    mrf = spelled.mrf()
    assert (mrf.shape, len(mrf.edges.tables)) == ((4, 5), 0)
    labelling = np.arange(20) % 6
    assert mrf.energy(labelling) == pytest.approx(spelled.energy(labelling))


def test_a_blur_graph_is_a_grid_and_a_complete_graph_is_not():
    for kernel in ("box3", "box5"):
        assert find_grid(1000, example("deconv-text", kernel=kernel).mrf.edges.ends) == (20, 50)
    assert find_grid(30, np.argwhere(np.triu(np.ones((30, 30)), 1))) is None


@pytest.mark.parametrize(
    ("counts", "factors", "cause"),
    [
        ([], [], "variables"),
        ([2, 0], [], "variable 1 has 0 labels"),
        ([2.5], [], "whole numbers, not 2.5"),
        ([2], [((0,), [0, np.nan])], "factor 0: costs must not contain NaN"),
        ([2], [((0,), [0, -np.inf])], "factor 0: costs must lie"),
        ([2, 3], [((0, 1), np.zeros((3, 2)))], r"shape \(2, 3\)"),
        ([2, 2], [Potts(0, 0, 1)], "distinct"),
        ([2, 2], [Potts(0, 2, 1)], "below 2"),
        ([2, 2], [TruncatedLinear(0, 1, 1, 0)], "cap"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(counts, factors, cause):
    with pytest.raises(InputError, match=cause):
        MRF.from_factors(counts, factors)


def test_memory_is_checked_before_it_is_asked_for():
    with pytest.raises(InputError, match="over the limit of 4 GB"):
        MRF.from_cost_volume(np.broadcast_to(0.0, (1000, 1000, 64)), 1, 1)
    table = np.random.default_rng(0).random((512, 512))
    tracemalloc.start()
    with pytest.raises(InputError, match="over the limit of 4 GB"):
        MRF.from_factors([512] * 3001, [((node, node + 1), table) for node in range(3000)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**24


def test_a_model_does_not_follow_the_arrays_that_it_was_built_from():
    costs = np.zeros((2, 2, 3))
    mrf = MRF.from_cost_volume(costs, 1.0, [[2.0, 3.0]])
    costs += 1
    assert mrf.energy([[0, 1], [0, 2]]) == 1 + 1 + 3


@pytest.mark.parametrize(
    "bad", [{"batch": 0}, {"batch": 1.5}, {"score": "best"}, {"tolerance": np.nan}, {"tighten": 1}]
)
def test_a_bad_option_is_refused_by_name(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))} must be"):
        Options(**bad)


@pytest.mark.slow
def test_importing_the_library_does_not_import_streamlit():
    code = "import sys, lpdg_viz, lpdg_viz.cli; sys.exit('streamlit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

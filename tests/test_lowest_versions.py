"""A short walk through the product. `.ci/run` also takes it with the lowest version of each dependency."""

import numpy as np
import pytest
from oracles import Plain, random_model
from scipy import sparse

from lpdg_viz import Options, Potts, example, open_run, plot, read_image, record, solve


def glass(nodes=14):
    random = np.random.default_rng(0)
    return Plain([2] * nodes, [Potts(*pair, random.normal()) for pair in zip(*np.triu_indices(nodes, 1), strict=True)])


@pytest.mark.parametrize("leaves_indices_unsorted", [False, True])
def test_the_semidefinite_relaxation_certifies(leaves_indices_unsorted, monkeypatch):
    if leaves_indices_unsorted:  # as SciPy 1.13.0 does when it converts coordinates
        monkeypatch.setattr(sparse.csr_array, "sum_duplicates", lambda _: None)
    result = solve(glass().mrf(), Options(relaxation="semidefinite", annealing=False), time_limit=np.inf)
    assert (result.status, result.energy) == ("optimal", pytest.approx(glass().optimum()))


@pytest.mark.parametrize("options", [Options(), Options(elimination="eager")])
def test_clusters_and_elimination_certify(options):
    result = solve(random_model(1).mrf(), options)
    assert (result.status, result.energy) == ("optimal", pytest.approx(random_model(1).optimum()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings"), [("deconv-rings", {"crop_width": 12, "crop_height": 12}), ("layers", {"scale": 0.3})]
)
def test_a_picture_is_solved_saved_drawn_and_read_back(name, settings, tmp_path):
    run = record(problem := example(name, **settings))
    for file in ("run.lpdg", "figure.png", "page.html"):
        run.save(tmp_path / file)
    assert open_run(tmp_path / "run.lpdg").result.status == run.result.status == "optimal"
    assert read_image(tmp_path / "figure.png").std() > 10 and plot(problem, run.result).data


def test_the_app_and_the_widget_can_be_imported():
    from lpdg_viz.hosts import notebook
    from lpdg_viz.hosts.streamlit import routes, server

    assert {module.__name__.rpartition(".")[2] for module in (notebook, routes, server)} == {
        "notebook",
        "routes",
        "server",
    }

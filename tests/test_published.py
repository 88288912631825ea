"""The published models in the folder of --data: as examples, and in the paper's experiments."""

import runpy

import numpy as np
import pytest
from driving import running
from playwright.sync_api import expect

from lpdg_viz import Options, example
from lpdg_viz.cli import main
from lpdg_viz.experiments.paper import EXPERIMENTS, Plan
from lpdg_viz.figures.paper import draw_experiment
from lpdg_viz.figures.view import View
from lpdg_viz.problems.kinds import found_in
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.workspace.links import Link
from lpdg_viz.workspace.scripts import command_of, python_of

NAMES = ["cvpr3", "cvpr5", "chinese9", "chinese5", "tsukuba-study"]


@pytest.mark.parametrize("name", NAMES)
def test_energies_are_those_of_the_fields_own_definition(name, shared):
    models = runpy.run_path(str(shared / "field" / "models.py"))
    oracle = models["grid"]("tsukuba") if name == "tsukuba-study" else models["graph"](name)
    problem, random = example(name, data=str(shared)), np.random.default_rng(0)
    *shape, labels = oracle.unary.shape
    assert problem.mrf.shape == tuple(shape) and problem.truth is None
    for labelling in random.integers(0, labels, (5, *shape)):
        assert problem.mrf.energy(labelling) == pytest.approx(oracle.energy(labelling), rel=1e-12)


@pytest.mark.parametrize(("name", "optimum"), [("cvpr3", 2_938_244), ("tsukuba-study", 369_218)])
def test_the_known_optima_are_proven(name, optimum, shared, lpdg):
    result = lpdg("example", name, "--data", shared)
    assert (result["status"], result["energy"]) == ("optimal", optimum)


def test_they_are_listed_with_their_authors_beside_the_scenes(shared, capsys):
    assert main(["example", "--list", "--data", str(shared)]) == 0
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "Rother" in lines["cvpr5"] and "Nowozin" in lines["chinese9"] and "Szeliski" in lines["tsukuba-study"]
    assert {"tsukuba", "venus", "triangle"} <= lines.keys()
    assert list(found_in(shared / "field")) == NAMES


def test_copy_as_names_the_folder(shared):
    kind = found_in(shared)["cvpr3"]
    link = Link(Recipe(kind.name, kind.settings, unlisted=kind), Options(**kind.options), {}, View(), 0)
    assert command_of(link) == "lpdg example cvpr3 --data DIR"
    exec(python_of(link).replace("'DIR'", repr(str(shared))), names := {})
    assert names["frame"].energy == 2_938_244


def test_the_gallery_has_a_shelf_for_them_and_links_name_them(shared, visit):
    with running(extra=["--data", shared / "field"]) as server:
        app = visit(url=server.url).open("“CVPR”, 3×3").finish()
        assert app.read("store.frame.best.energy") == 2_938_244
        expect(app.page.locator("h3:text('From the data folder') + .cards button")).to_have_count(len(NAMES))
        assert "example=cvpr3" in app.page.url


def test_each_figure_takes_the_best_model_that_the_folder_holds(shared):
    def models(folder):
        return [Plan(1, 1, found_in(folder)).model_name(f"figure-{number}") for number in range(4, 9)]

    assert models(shared) == ["", "cvpr3", "cvpr5", "tsukuba-study", "cvpr3"]
    assert models(shared / "stereo") == ["", "", "", "Tsukuba", ""]
    assert models(None) == ["", "", "", "motorcycle", ""]


def test_a_folder_without_the_papers_models_is_refused(shared, tmp_path, refusal):
    assert "holds no Middlebury scene" in refusal("reproduce", "--data", tmp_path)
    assert "neither cvpr3.npz nor" in refusal("reproduce", "--data", shared / "stereo" / "venus")


def test_figures_5_and_8_are_of_the_real_model(shared):
    plan = Plan(0.05, 1, found_in(shared))
    race = EXPERIMENTS["figure-5"]("figure-5", plan, 0)
    assert (race["candidates"], race["draws"], race["is_tight"]) == (42_532, 0, False)
    assert race["lanes"]["hybrid"]["curve"][0][2] == pytest.approx(2_834_337.5)

    restored = EXPERIMENTS["figure-8"]("figure-8", plan, 0)
    assert example("cvpr3", data=shared).mrf.energy(restored["pictures"]["proven optimum"]) == 2_938_244
    assert restored["errors"]["pairwise"] == pytest.approx(24.6, abs=2)
    figure = draw_experiment("figure-8", [restored], "cvpr3")
    assert [panel.get_title().split(":")[0] for panel in figure.axes] == ["Proven optimum", "Pairwise", "Tightened"]

"""Kinds of problem, and the recipes that choose among them."""

import gc
import importlib
import io
import shlex
import sys
import weakref

import numpy as np
import pytest
from headless import Tab

from lpdg_viz import Deconvolution, InputError, Options, deconvolution_problem, example, read_image
from lpdg_viz.cli import main
from lpdg_viz.figures.view import View
from lpdg_viz.formats.files import File, load
from lpdg_viz.problems import uploads
from lpdg_viz.problems.examples import DATA
from lpdg_viz.problems.kinds import KINDS, add_scenes
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.strategies.own import PLUGIN_FILES
from lpdg_viz.workspace.links import Link, parameters_of, read_link
from lpdg_viz.workspace.scripts import command_of, python_of

NEW_KINDS = """
from dataclasses import dataclass

import numpy as np

from lpdg_viz import MRF, Problem
from lpdg_viz.formats.files import load
from lpdg_viz.problems.kind import keywords
from lpdg_viz.problems.kinds import Kind, register
from lpdg_viz.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Strip(Settings):
    pixels: int = setting(3, "Pixels", "100% of them", low=2, high=9)
    noise: int = setting(1, "Cost", "shares its name with a fraction elsewhere", high=9)


def strip(settings, costs=None):
    cost = settings.noise * (float(costs.text()) if costs else 1)
    volume = np.full((1, settings.pixels, 2), cost)
    across, down = np.ones((1, settings.pixels - 1)), np.ones((0, settings.pixels))
    return Problem("Strip", MRF.from_cost_volume(volume, across, down))


def python(changes, costs):
    return f"strips.strip(strips.Strip({keywords(changes)}), strips.load({costs!r})).mrf"


register(Kind("strip", "Strip", "A row.", Strip(), strip, {"batch": 2}, module="strips"))
FILES = {"costs": "Costs"}
register(Kind("costs", "Costs", "A row.", Strip(), strip, needed=FILES, command="row", python=python, module="strips"))
"""


@pytest.fixture
def registry():
    before = dict(KINDS)
    yield
    KINDS.clear()
    KINDS.update(before)


@pytest.fixture
def strips(registry, tmp_path, monkeypatch):
    (tmp_path / "strips.py").write_text(NEW_KINDS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    importlib.import_module("strips")
    yield
    del sys.modules["strips"]


def pair():
    recipe = Recipe.of("stereo").with_file("left", load(DATA / "layers-left.png"))
    return recipe.with_file("right", load(DATA / "layers-right.png"))


@pytest.mark.parametrize(("name", "energy"), [("strip", 20), ("costs", 140)])
def test_a_new_kind_takes_one_file(name, energy, strips, lpdg, tmp_path):
    (tmp_path / "c.txt").write_text("7")
    recipe = Recipe.of(name).with_settings(pixels=5, noise=4)
    recipe = recipe.with_file("costs", load("c.txt")) if recipe.missing else recipe
    link = Link(recipe, Options(**recipe.kind.options), {}, View(), 0)
    tab = Tab("example=triangle").open(name)
    tab = tab.upload("costs", "c.txt") if recipe.files else tab
    tab.set("setting", "pixels", 5).set("setting", "noise", 4).send("end")
    assert (tab.values("problem")["pixels"], tab.block("frame")["best"]["energy"]) == (5, energy)
    assert lpdg(*shlex.split(command_of(link))[1:])["energy"] == energy
    exec(python_of(link), names := {})
    assert names["frame"].energy == energy and python_of(link).startswith("import strips\n")
    assert read_link(parameters_of(link)) == (link, []) if name == "strip" else not parameters_of(link)


@pytest.fixture
def plugin(registry, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "c.txt").write_text("7")
    yield tmp_path / "mine.py"
    PLUGIN_FILES.clear()


def test_a_kind_from_a_plugin_has_its_command_and_flags(plugin, lpdg, capsys):
    plugin.write_text(NEW_KINDS)
    assert lpdg("row", "c.txt", "--pixels", 5, "--plugin", "mine.py")["energy"] == 35
    assert lpdg("example", "strip", "--plugin=mine.py", "--pixels", 4)["energy"] == 4
    link = Link(Recipe.of("costs").with_file("costs", load("c.txt")), Options(), {}, View(), 0)
    assert command_of(link) == "lpdg row ./c.txt --plugin ./mine.py"
    with pytest.raises(SystemExit):
        main(["--help", "--plugin", "mine.py"])
    out, err = capsys.readouterr()
    assert "A row." in out and not err


@pytest.mark.parametrize(("own", "taken"), [('"row"', '"replay"'), ("pixels", "batch")])
def test_a_plugin_that_takes_a_name_in_use_is_refused(own, taken, plugin, refusal):
    plugin.write_text(NEW_KINDS.replace(own, taken))
    message = refusal("example", "triangle", "--plugin", plugin)
    assert "name is taken" in message and taken.strip('"') in message


def test_examples_and_scenes_come_before_uploads(strips, tmp_path):
    (folder := tmp_path / "scenes" / "model").mkdir(parents=True)
    for name, side in (("im0", "left"), ("im1", "right")):
        (folder / f"{name}.png").write_bytes((DATA / f"layers-{side}.png").read_bytes())
    add_scenes(folder.parent)
    add_scenes(folder.parent)
    assert list(KINDS)[list(KINDS).index("triangle") :][:7] == [
        "triangle",
        "strip",
        "scenes/model",
        "stereo",
        "picture",
        "segmentation",
        "model",
    ]
    link = Link(Recipe.of("scenes/model"), Options(), {}, View(), 0)
    assert command_of(link) == "lpdg example scenes/model --data DIR"


def test_only_a_new_needed_file_ends_the_old_problem():
    truth, other = load(DATA / "layers-truth.png"), load(DATA / "layers-right.png")
    tuned = pair().with_settings(labels=5, truth_scale=16)
    judged = tuned.with_file("truth", truth)
    assert judged.settings == tuned.settings and judged.build().truth is not None
    assert judged.with_file("left", load(DATA / "layers-left.png")) == judged
    assert judged.with_file("truth", None) == tuned
    assert judged.with_file("left", None).with_file("left", load(DATA / "layers-left.png")) == pair()
    assert "truth" not in dict(judged.with_file("left", other).files)
    early = Recipe.of("stereo").with_file("truth", truth).with_file("right", other)
    assert (early.missing, early.preview(), list(dict(early.files))) == (("left",), None, ["right", "truth"])


def test_bad_input_is_refused_by_name():
    for attempt, cause in (
        (lambda: Recipe.of("x"), "no problem 'x'"),
        (lambda: Recipe.of("triangle").with_settings(noise=1), "no setting 'noise'"),
        (lambda: Recipe.of("deconv-text").with_settings(kernel="1,2;3"), "same number of weights"),
        (lambda: Recipe.of("model").with_file("left", None), "no file 'left'"),
        (lambda: Recipe.of("model").build(), "still needed: Model"),
        (lambda: pair().with_file("left", File("a.png", b"text")), "a.png: not an image"),
    ):
        with pytest.raises(InputError, match=cause):
            attempt()


def test_advice_is_among_the_warnings_and_the_preview():
    recipe = pair().with_settings(labels=2)
    thumbnail, caption = recipe.preview()
    assert thumbnail.dtype == np.uint8 and "disparities are needed" in caption
    assert any("seems to need about" in warning for warning in recipe.build().warnings)


def test_a_picture_is_decoded_once_and_not_kept(monkeypatch):
    decoded, read = [], uploads.read_images

    def watched(*files):
        decoded.append(weakref.ref((pictures := read(*files))[0]))
        return pictures

    monkeypatch.setattr(uploads, "read_images", watched)
    recipe = Recipe.of("picture").with_file("picture", File("own.png", (DATA / "rings.png").read_bytes()))
    for noise in (0.1, 0.2):
        recipe.with_settings(noise=noise).build()
        assert recipe.with_settings(noise=noise).preview()[1].startswith("Ink is white")
    file = weakref.ref(recipe.files[0][1])
    del recipe
    gc.collect()
    assert [each() for each in (file, *decoded)] == [None, None]


def test_every_spelling_of_a_kernel_gives_one_model():
    weights = np.random.default_rng(0).random((3, 3))
    np.savetxt(text := io.BytesIO(), weights)
    from_file = Deconvolution.specs()["kernel"].from_file(File("k.txt", text.getvalue()))
    wanted = deconvolution_problem(read_image(DATA / "rings.png") > 127, kernel=weights).mrf
    labelling = np.random.default_rng(1).integers(2, size=wanted.node_count)
    for kernel in (weights, weights.tolist(), from_file):
        assert example("deconv-rings", kernel=kernel).mrf.energy(labelling) == wanted.energy(labelling)

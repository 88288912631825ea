"""What a new upload keeps of the settings and files of the last, and how much of a picture is solved."""

import io

import numpy as np
import pytest
from headless import Tab
from PIL import Image

from lpdg_viz import Deconvolution, InputError, deconvolution_problem
from lpdg_viz.formats.files import File, load
from lpdg_viz.model import limits
from lpdg_viz.problems.examples import DATA
from lpdg_viz.problems.recipe import Recipe


def squares(rows, columns):
    ink = np.random.default_rng(0).random((rows // 4, columns // 4)) < 0.3
    Image.fromarray(np.uint8(200 - 140 * ink.repeat(4, 0).repeat(4, 1))).save(stream := io.BytesIO(), "png")
    return File(f"{rows}x{columns}.png", stream.getvalue())


def model(labels, name="m.uai"):
    return File(name, f"MARKOV 1 {labels} 1 1 0 {labels} {'1 ' * labels}".encode())


def notes(tab):
    return " ".join(item["label"] for item in tab.items() if item.get("tone") == "warning")


@pytest.mark.parametrize(("shape", "blurred"), [((116, 116), False), ((292, 292), False), ((400, 600), True)])
def test_an_ordinary_picture_is_solved_whole(shape, blurred):
    recipe = Recipe.of("picture").with_file("picture", squares(*shape)).with_settings(blurred=blurred)
    assert recipe.settings.solved_shape(shape) == shape


@pytest.mark.slow
@pytest.mark.parametrize("blurred", [False, True])
def test_the_framing_follows_the_kernel_within_the_limit_on_memory(monkeypatch, blurred):
    monkeypatch.setattr(limits, "MAX_MEMORY", limits.memory_needed(0, 0, 0) + 2**25)
    recipe = Recipe.of("picture").with_file("picture", squares(40, 48)).with_settings(blurred=blurred)
    assert recipe.build().mrf.shape == (40, 48)
    with pytest.raises(InputError, match="over the limit"):
        deconvolution_problem(np.eye(40, 48, dtype=bool), Deconvolution(kernel="box5"))
    wide = recipe.with_settings(kernel="box5")
    for problem in (wide.build(), wide.with_file("picture", squares(60, 60)).build()):
        assert problem.mrf.node_count < 40 * 48
        assert any("would not fit in memory" in warning for warning in problem.warnings) == blurred
    assert wide.with_settings(kernel="box3").build().mrf.shape == (40, 48)


@pytest.mark.slow
@pytest.mark.parametrize("is_removed_first", [False, True])
def test_the_next_picture_keeps_the_blur_and_tells_that_it_drops_the_crop(is_removed_first):
    tab = Tab("example=triangle").open("picture").upload("picture", squares(40, 40))
    chosen = {"kernel": "motion:5,0", "blurred": True, "smoothness": 1.5, "border": "reflect"}
    for name, value in {**chosen, "crop_left": 30}.items():
        tab.set("setting", name, value)
    if is_removed_first:
        tab.upload("picture", None)
    shown = tab.upload("picture", squares(24, 24)).values("problem")
    assert {**chosen, "levels": "auto", "crop_left": 0}.items() <= shown.items()
    assert (tab.errors(), tab.block("scene")["width"]) == ([], 24) and "reset: “Crop: left”." in notes(tab)
    assert "reset" not in notes(tab.upload("picture", squares(28, 28)))


def test_the_next_pair_keeps_the_energy_and_tells_what_it_drops():
    left, right = load(DATA / "layers-left.png"), load(DATA / "layers-right.png")
    first = Recipe.of("stereo").with_file("left", left).with_file("right", right)
    tuned = first.with_settings(preset="plain", subpixel=True).with_settings(smoothness=7, labels=5, truth_scale=16)
    second = tuned.with_file("truth", load(DATA / "layers-truth.png")).with_file("left", File("new.png", left.content))
    assert second.settings == first.with_settings(preset="plain", subpixel=True, smoothness=7).settings
    told = " ".join(second.build().warnings)
    assert "removed: layers-truth.png" in told and "reset: “Disparities”, “Truth scale”" in told


@pytest.mark.parametrize("is_removed_first", [False, True])
def test_label_names_stay_while_they_fit_and_never_block_a_model(is_removed_first):
    tab = Tab("example=triangle").open("model").upload("model", model(2)).set("setting", "label_names", "sea, land")
    assert tab.upload("model", model(2, "again.uai")).block("scene")["labelNames"] == ["sea", "land"]
    tab.upload("evidence", File("seen.evid", b"1 0 1"))
    if is_removed_first:
        tab.upload("model", None)
    scene = tab.upload("model", model(3)).block("scene")
    assert (tab.errors(), scene["labelCount"], scene["labelNames"]) == ([], 3, None)
    assert "“Label names”" in notes(tab) and "seen.evid" in notes(tab)

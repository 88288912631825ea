"""A percentage of stereo errors names its threshold, in the pixels of the disparity map that is downloaded."""

import re

import numpy as np
import pytest
from headless import Tab

from lpdg_viz import example, open_run, read_disparity, record
from lpdg_viz.cli import main
from lpdg_viz.problems.examples import DATA


@pytest.mark.parametrize(("scale", "pixels"), [(1, 1), (0.5, 2), (0.25, 4)])
def test_the_stated_threshold_holds_for_the_downloaded_map(lpdg, capsys, tmp_path, scale, pixels):
    words = ["example", "layers", "--scale", str(scale), "--subpixel"]
    result = lpdg(*words, "--save-disparity", tmp_path / "map.npy")
    assert result["error_threshold"] == pixels
    off = np.abs(np.load(tmp_path / "map.npy") - np.squeeze(read_disparity(DATA / "layers-truth.png", 16)))
    centres = off[pixels // 2 :: pixels, pixels // 2 :: pixels]
    assert result["refined_error_percent"] == pytest.approx(100 * np.mean(centres[np.isfinite(centres)] > pixels))
    assert main(words) == 0
    assert len(re.findall(rf"% off by over {pixels} px", capsys.readouterr().out)) == 2


def test_the_figure_of_a_saved_run_states_the_threshold(tmp_path):
    record(example("layers", scale=0.25)).save(tmp_path / "a.lpdg")
    open_run(tmp_path / "a.lpdg").save(tmp_path / "a.svg", panels=["labelling"])
    assert "% off by over 4 px at full size" in (tmp_path / "a.svg").read_text()


def test_the_layer_of_errors_states_the_threshold():
    scene = Tab("example=layers&scale=0.5").block("scene")
    assert "over 2 px" in next(layer["help"] for layer in scene["layers"] if layer["key"] == "errors")
    assert Tab("example=deconv-rings").block("scene")["errorWords"] == "wrong"


def test_the_explorer_states_the_threshold(app):
    app.open("Motorcycle (stereo)").finish()
    assert "% off by over 4 px at full size" in app.page.locator(".labelling .caption").inner_text()

"""The viewer and Python make the same colours and draw lists. The viewer's code runs in Node."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from oracles import random_grid

from lpdg_viz import MRF, Problem, Solver
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.figures.payloads import frame_payload
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.view import View
from lpdg_viz.history.packing import encode_gaps, pack
from lpdg_viz.viewer import VIEWER

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
PRELUDE = f"""
import {{ readFileSync }} from "node:fs";
import {{ unpack }} from "{VIEWER.as_uri()}/packing.js";
import {{ drawList }} from "{VIEWER.as_uri()}/draw_list.js";
import {{ Store }} from "{VIEWER.as_uri()}/store.js";
const store = new Store();
store.receive({{ scene: await unpack(readFileSync("scene")), frame: await unpack(readFileSync("frame")) }});
const answer = (value) => console.log(JSON.stringify(value));
"""


@pytest.fixture
def canvas(tmp_path):
    def run(scene, frame, script):
        for name, planes in (("scene", scene), ("frame", frame)):
            (tmp_path / name).write_bytes(pack(*planes))
        command = ["node", "--input-type=module", "--eval", PRELUDE + script]
        return json.loads(subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, check=True).stdout)

    return run


def planes_of(mrf, against="best"):
    problem = Problem("Model", mrf)
    return scene_payload(problem, against), frame_payload(problem, Solver(mrf).step())


@pytest.mark.parametrize("gap_range", [(0.01, 100), (2, 5), (1e-9, 1e6)])
def test_the_colour_tables_agree(gap_range, canvas):
    scene, frame = planes_of(random_grid(0, 5, 6).mrf())
    scales = sorted({mark.scale for layer in LAYERS.values() for mark in layer.marks if mark.scale})
    script = f"""store.setRange({list(gap_range)});
    answer({scales}.map((scale) => [...store.palette.table(scale)]));"""
    for scale, pixels in zip(scales, canvas(scene, frame, script), strict=True):
        theirs = np.array(pixels, "<u4").view(np.uint8).reshape(-1, 4).astype(int)
        ours = np.rint(255 * DrawLists(scene, View(gap_range=gap_range)).table(scale))
        is_seen = (ours[:, 3] > 0) | (theirs[:, 3] > 0)
        assert np.abs(theirs - ours)[is_seen].max() <= 1, scale


@pytest.mark.parametrize(("key", "cap"), [("edge", "edges"), ("candidates", "candidates"), ("clusters", "clusters")])
def test_as_many_shapes_are_drawn_where_there_are_too_many(key, cap, canvas):
    scene, frame = planes_of(random_grid(0, 30, 30).mrf())
    count, arrays = 9000, frame[1]
    for name in ("clusters", "candidates"):
        arrays[f"{name}.starts"] = 3 * np.arange(count + 1, dtype=np.int32)
        arrays[f"{name}.nodes"] = np.tile(np.array([0, 1, 30], np.int32), count)
        arrays[f"{name}.cycle"] = np.ones(count, np.uint8)
    arrays["clusters.frozen"] = (np.arange(count) % 2).astype(np.uint8)
    for name, size in (("candidates.lpdg", count), ("best.edge", len(arrays["best.edge"]))):
        arrays[name] = encode_gaps(np.full(size, scene[0]["gapRange"][1]))
    script = f"""const layers = store.scene.layers.filter(({{ key }}) => key === "{key}");
    answer(drawList(store, layers).map(({{ indices }}) => indices));"""
    lists = DrawLists(scene, View(layers={key: 1}))
    chosen = [item.indices.tolist() for item in lists.items(frame, lists.layers, None)]
    assert canvas(scene, frame, script) == chosen and sum(map(len, chosen)) == scene[0]["most"][cap]


@pytest.mark.parametrize(("status", "shown"), [(None, "decoded"), ("stalled", "decoded"), ("optimal", "best")])
def test_only_a_certified_frame_overrules_the_labelling_asked_for(status, shown, canvas):
    scene, frame = planes_of(MRF.from_factors([2, 2], [((0, 1), np.eye(2))]), "decoded")
    frame[0]["status"] = status
    frame[1].update({"best.labels": np.array([0, 1], np.uint8), "decoded.labels": np.array([1, 0], np.uint8)})
    is_light = DrawLists(scene, View()).of(frame, scene[0]["layers"][0]).shapes[-1].colours[:, 0] > 0.5
    labels = canvas(scene, frame, 'answer([...store.plane("{}.labels")]);')
    assert labels == is_light.tolist() == frame[1][f"{shown}.labels"].tolist()

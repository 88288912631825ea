"""A layer is defined once: a new one shows everywhere, and the canvas, matplotlib and Plotly paint each alike."""

import base64
import io
import re
import runpy
import zlib

import numpy as np
import plotly.graph_objects as go
import pytest
from driving import ROOT, App, new_context, running
from headless import Tab
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from lpdg_viz import Options, example, plot, record
from lpdg_viz.exports import plotly_painter
from lpdg_viz.exports.painter import paint
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.view import View
from lpdg_viz.history.packing import unpack
from lpdg_viz.scripting.recorded import RecordedRun

PLUGIN, GREEN = ROOT / "tests" / "extensions" / "ones.py", [0x12, 0xAB, 0x34]
CANVAS = """(() => {
  const [[x, y], ratio] = [panel.toScreen([0, 0]), panel.canvas.width / panel.width];
  const part = Object.assign(document.createElement("canvas"), {
    width: store.scene.width * panel.scale * ratio, height: store.scene.height * panel.scale * ratio });
  part.getContext("2d").drawImage(panel.canvas, -x * ratio, -y * ratio);
  return part.toDataURL();
})()"""


def picture(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")


def has_green(image):
    return (np.asarray(image) == GREEN).all(axis=2).mean() > 0.02


@pytest.fixture
def offline(browser):
    with new_context(browser, offline=True) as context:
        yield lambda path: App(browser, path.as_uri(), None, context)


def test_a_layer_from_one_file_is_in_the_app_a_link_a_pdf_a_plot_and_a_page(visit, offline, monkeypatch, tmp_path):
    with running(extra=["--plugin", PLUGIN]) as server:
        app = visit("?example=deconv-rings&step=3&layers=ones", server.url).settle("store.frame.step === 3")
        app.tab("Layers")
        expect(app.page.get_by_role("checkbox", name="Label 1")).to_be_checked()
        expect(app.page.locator(".main .legend")).to_have_text("Has label 1")
        app.page.mouse.move(*app.screen_point(5.5, 5.5))
        expect(app.page.locator(".main .tooltip")).to_contain_text(re.compile("Has label 1(yes|no)"))
        assert has_green(picture(app.read(CANVAS)))

    monkeypatch.setitem(LAYERS, "ones", None)  # so that it is removed again
    runpy.run_path(PLUGIN)
    run = record(example("deconv-rings"), Options(first_sweeps=3, tighten=False))
    for name in ("a.pdf", "a.html"):
        run.save(tmp_path / name, layers="ones")
    streams = re.findall(rb"stream\n(.*?)\nendstream", (tmp_path / "a.pdf").read_bytes(), re.DOTALL)
    assert any(b"0.0705882353 0.6705882353 0.2039215686 rg" in zlib.decompress(stream) for stream in streams)
    assert has_green(picture([*plot(run, layers="ones").select_traces({"type": "image"}, col=1)][-1].source))
    assert has_green(picture(offline(tmp_path / "a.html").settle().read(CANVAS)))


def blurred():
    """At its second scoring it has clusters, candidates and changes, and a labelling of the user's."""
    problem = example("deconv-text", crop_width=24)
    options = Options.paper(first_sweeps=30, sweeps_per_round=3, batch=14, score_against="best", decoder="repair")
    return record(problem, options, against=np.zeros(problem.mrf.shape), time_limit=0.5), "score", 1


def stereo():
    problem = example("motorcycle", scale=0.06, smoothness=3)
    return record(problem, Options(elimination="eager", first_sweeps=2, round_bound=False)), "eliminate", 0


def edited():
    """A stroke on a certified run, after which the labels round it change."""
    tab = Tab("example=motorcycle&scale=0.06&smoothness=30").send("end")
    tab.send("pin", nodes=[44 * row + column for row in range(8, 16) for column in range(5, 30)], label=12)
    return RecordedRun(tab.page.playback.problem, tab.page.playback.run, View()), "relax", -1


def relabelled():
    options = Options.paper(first_sweeps=5, sweeps_per_round=9, batch=300, score_against="best")
    return record(example("deconv-text", crop_width=24), options, time_limit=0.5), "score", 1


OWN_FIXTURES = {stereo: {"occluded", "core"}, edited: {"pins", "edited"}, relabelled: {"relabelled"}}


@pytest.mark.parametrize(
    ("make", "keys"),
    [(blurred, LAYERS.keys() - set().union(*OWN_FIXTURES.values())), *OWN_FIXTURES.items(), (stereo, {"edge"})],
)
def test_the_three_painters_agree_on_every_layer(make, keys, offline, tmp_path):
    run, phase, turn = make()
    step = int(run.record.trace.steps_of(phase)[turn])
    run.save(tmp_path / "run.html", against="best", step=step)
    app = offline(tmp_path / "run.html").settle()
    app.read(f"store.send({{do: 'seek', step: {step}}})")
    app.settle(f"store.frame.step === {step}")
    go.Figure().write_html(tmp_path / "plotly.html")
    plotly, scene, frame = (
        offline(tmp_path / "plotly.html").page,
        scene_payload(run.problem),
        unpack(run.record.frames[step]),
    )
    width, height = size = scene[0]["width"], scene[0]["height"]

    def painted(layers):
        app.read(f"store.setLayers({layers})")
        lists = DrawLists(scene, View(layers={key: LAYERS[key].opacity for key in layers}))
        shapes, figure = lists.of(frame).shapes, Figure((6.25, 6.25 * height / width))
        paint(axes := figure.add_axes((0, 0, 1, 1), frameon=False), shapes, size, 450)
        axes.set(xlim=(0, width), ylim=(height, 0), aspect="auto")
        figure.savefig(stream := io.BytesIO(), format="png")
        traces = [trace for shape in shapes for trace in plotly_painter.traces_of(shape, lists.drawing)]
        layout = {"xaxis_range": [0, width], "yaxis_range": [height, 0], "margin": dict.fromkeys("lrtb", 0)}
        layout |= {"xaxis_visible": False, "yaxis_visible": False}
        text = go.Figure(traces).update_layout(layout).to_json(), {"width": 450, "height": 450 * height / width}
        url = plotly.evaluate("([figure, size]) => Plotly.toImage(JSON.parse(figure), size)", text)
        images = picture(app.read(CANVAS)), Image.open(stream).convert("RGB"), picture(url)
        small = np.array([image.resize((2 * width, 2 * height), Image.Resampling.BOX) for image in images], float)
        return ndimage.gaussian_filter(small, (0, 0.7, 0.7, 0))

    plain = painted([])
    for key in keys:
        changes = (painted([key]) - plain).reshape(3, -1)
        assert np.abs(changes).max(axis=1).min() > 10, key
        assert np.corrcoef(changes).min() > 0.8, key

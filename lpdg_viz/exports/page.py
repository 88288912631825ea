"""One HTML file that replays a run with the app's own viewer. It needs no Python and no network."""

import base64
import html
import json
import zlib
from dataclasses import asdict

import numpy as np

from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.figures.payloads import timeline_payload
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.packing import pack
from lpdg_viz.history.recording import key_steps
from lpdg_viz.history.trace import spread
from lpdg_viz.slices import breathe
from lpdg_viz.viewer import BUNDLE, PLOTLY, VIEWER

_FRAME_BYTES = 5_000_000  # with Plotly and base64, the page then stays under 10 MB
_MOST_FRAMES, _FEWEST_FRAMES = 240, 4
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>
:root {{ color-scheme: light dark; --lpdg-height: calc(100vh - 24px); }}
body {{ margin: 12px 18px; background: light-dark(#fff, #0e1117); }}
</style>
<script type="application/json" id="run">{run}</script>
<script type="module">
import {{ replay }} from "data:text/javascript;base64,{bundle}";
replay(document.body, JSON.parse(document.getElementById("run").textContent));
</script>
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
"""


def page_of(request: ExportRequest) -> bytes:
    run = request.run
    steps = key_steps(run, _MOST_FRAMES)
    frames = {}
    for step in steps:
        frames[step] = zlib.compress(zlib.decompress(run.frames[step]), 6)
        breathe()
    landmarks = {*run.trace.stops[:1]} & frames.keys()
    for count in range(len(steps), _FEWEST_FRAMES - 1, -1):
        kept = sorted({*spread(np.array(steps), count).tolist(), *landmarks})
        if sum(len(frames[step]) for step in kept) <= _FRAME_BYTES or count == _FEWEST_FRAMES:
            steps = kept
            break
    content = {
        "scene": _text(pack(*request.scene, level=6)),
        "timeline": _text(pack(*timeline_payload(run), level=6)),
        "view": asdict(request.view) | {"against": request.against},
        "steps": steps,
        "times": start_times(run.trace.rows)[steps].tolist(),
        "frames": [_text(frames[step]) for step in steps],
        "plotly": _text(zlib.compress(PLOTLY.read_bytes())),
    }
    return _PAGE.format(
        title=html.escape(request.problem.title),
        icon=_text((VIEWER / "icon.svg").read_bytes()),
        bundle=_text(BUNDLE.read_bytes()),
        run=json.dumps(content),
    ).encode()


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()

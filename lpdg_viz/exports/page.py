"""One HTML file, which needs no network: the app's own viewer with a run, the lesson, a race or the playground."""

import base64
import html
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

from lpdg_viz.arrays import Floats
from lpdg_viz.exports.page_frames import explanations, frames_within_budget, inspections
from lpdg_viz.exports.playground import looks
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.text import printable
from lpdg_viz.figures.lesson_tables import lesson_tables
from lpdg_viz.figures.payloads import packed_frame_of, rounds_payload, timeline_payload, without_unseen
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.packing import pack, unpack
from lpdg_viz.history.recording import key_steps
from lpdg_viz.history.run import Run
from lpdg_viz.problems.examples import EXAMPLES, lesson_options
from lpdg_viz.problems.problem import Problem
from lpdg_viz.slices import stage
from lpdg_viz.viewer import BUNDLE, VIEWER

_REPLAY_BYTES = 2_700_000  # with the viewer and in base64, a page of one run then stays under 4 MB
_INSPECTED_PART = 0.2  # the largest fraction of those bytes that the inspector's tables may take
_MOST_FRAMES, _MOST_IN_LESSON, _MOST_IN_RACE = 240, 600, 100
_EXPLAINED_SPOTS = 5
_LESSON_EXAMPLES = ("deconv-text", "motorcycle")  # as viewer/src/scenes.js names them
_lesson_looks = cache(looks)
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data: blob:">
<title>{title}</title>
<link rel="icon" href="data:image/svg+xml;base64,{icon}">
<style>
:root {{ color-scheme: light dark; --lpdg-height: calc(100dvh - 24px); }}
body {{ margin: 12px min(18px, 2.5vw); background: light-dark(#fff, #0e1117); }}
</style>
<script type="application/json" id="run">{run}</script>
<script type="module">
import {{ replay }} from "data:text/javascript;base64,{bundle}";
replay(document.querySelector("main"), JSON.parse(document.getElementById("run").textContent));
</script>
<body><main><noscript>This page needs JavaScript.</noscript></main></body>
</html>
"""


def page_of(request: ExportRequest) -> bytes:
    replay = _replay_data(request, _MOST_FRAMES, is_whole=True)
    view = asdict(request.view) | {"against": request.against}
    return _page(request.problem.title, {"page": "explore", "reels": {"": replay}, "view": view})


def lesson_page() -> bytes:
    runs: dict[str, ExportRequest] = {}
    for name in _LESSON_EXAMPLES:
        problem, options = EXAMPLES[name].pose({}), lesson_options(name)
        run = Run(problem.mrf, options, partial(packed_frame_of, problem))
        with stage("solving the examples", lambda: len(runs) / len(_LESSON_EXAMPLES)):
            while not run.has_ended:
                run.seek(run.head + 1)
        runs[name] = ExportRequest(problem, run)
    replays = {name: _replay_data(request, _MOST_IN_LESSON, is_whole=False) for name, request in runs.items()}
    content = {"page": "lesson", "reels": replays, "lesson": pack(lesson_block(), {}, level=6)}
    return _page("Where is the relaxation loose? A lesson", content)


def lesson_block() -> dict[str, Any]:
    """Return what the lesson needs besides its runs: the tables of its small models, and its playground."""
    return {"tables": lesson_tables(), "playground": _lesson_looks()}


def playground_page(problem: Problem | None = None) -> bytes:
    """Return the playground, which opens on this problem if one is given."""
    return _page(
        "Playground: where is the relaxation loose?", {"page": "playground", "looks": pack(looks(problem), {}, level=9)}
    )


def race_page(
    scene: bytes, frames: Mapping[int, Sequence[bytes]], states: Mapping[int, Any], curves: Mapping[str, Floats]
) -> bytes:
    """Return a page that replays a race. For each step it takes every lane's frame and the Compare page's state."""
    header, arrays = unpack(scene)

    def frames_at(step: int) -> list[bytes]:
        return [without_unseen(frame, (), header["against"]) for frame in frames[step]]

    scene, every = pack(header, arrays, level=6), sorted(frames)
    some = sorted({*every[:: 1 + len(every) // _MOST_IN_RACE], every[-1]})
    steps, lanes = frames_within_budget(frames_at, some, (), _REPLAY_BYTES - len(scene))
    standings = pack({"states": [states[step] for step in steps]}, curves, level=6)
    content = {"page": "compare", "scene": scene, "steps": steps, "lanes": lanes, "standings": standings}
    return _page(f"A race on {header['title']}", content)


def _replay_data(request: ExportRequest, most: int, is_whole: bool) -> dict[str, Any]:
    """Return the data with which a page replays one run, in at most `most` frames.

    Unless `is_whole`, it holds only the visible layers, and nothing for the inspector.
    """
    run, scene, against = request.run, pack(*request.scene, level=6), request.against

    def frames_at(step: int) -> list[bytes]:
        return [run.frames[step] if is_whole else without_unseen(run.frames[step], request.view.opacities, against)]

    budget = (1 - is_whole * _INSPECTED_PART) * _REPLAY_BYTES - len(scene)
    landmarks = sorted({run.trace.first_stop, request.shown_step})
    run.fill_in(landmarks)
    steps = sorted({*key_steps(run, most), *(step for step in landmarks if step in run.frames)})
    steps, (frames,) = frames_within_budget(frames_at, steps, landmarks, budget)
    return {
        "scene": scene,
        "timeline": pack(*timeline_payload(run), level=6),
        "steps": steps,
        "times": start_times(run.trace.rows)[steps].tolist(),
        "firstStop": run.trace.first_stop,
        "frames": frames,
        "rounds": pack(*rounds_payload(run), level=6),
        "whys": explanations(request, _EXPLAINED_SPOTS if is_whole else 1),
        "spots": inspections(run, steps, against, _INSPECTED_PART * _REPLAY_BYTES) if is_whole else [],
    }


def _page(title: str, content: Mapping[str, Any]) -> bytes:
    """Fill in the HTML template. Users' text in `content` is inside base64 blocks, so it cannot end the script tag."""
    return _PAGE.format(
        title=html.escape(printable(title)),
        icon=_text((VIEWER / "icon.svg").read_bytes()),
        bundle=_text(BUNDLE.read_bytes()),
        run=json.dumps(content, default=_text),
    ).encode()


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()

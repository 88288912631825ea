"""Figures for a paper and movies for a talk, drawn by matplotlib so that no browser is needed."""

import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from lpdg_viz.errors import InputError, warn
from lpdg_viz.exports.composition import Cell, Composition, styled
from lpdg_viz.exports.design import PICTURES, Design
from lpdg_viz.exports.picture_panel import Caption, labelling_caption
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.stored_frames import kept_step
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import tightness
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.recording import key_steps, replaying
from lpdg_viz.history.run import Run
from lpdg_viz.slices import allow_stop, tracked

NEUTRAL_PHASE = "tighten"  # a phase whose style emphasises no layer
_MOVIE_FRAMES, _MOVIE_DPI, _FEWEST_PIXELS = 70, 96, 640
_LONGEST_MOVIE, _LAST_FRAME_SECONDS = 14, 2.5
_MP4_RATE = 20
_MOVIE_MARGIN = 0.6  # ems; a figure needs less, since a paper has margins of its own


def _captions(
    lists: DrawLists, panels: Sequence[str], gaps: Payload, labelling: Payload, tight: str = ""
) -> dict[str, Caption]:
    """Return the caption of each picture. The first carries the problem's title."""
    names = [name for name in panels if name in PICTURES]
    steps = [f", step {header['step']:,}" for header, _ in (gaps, labelling)]
    captions = {
        "input": Caption("Input"),
        "gaps": Caption(
            "Explanation" if "why" in gaps[0] else "Local gaps",
            "" if tight else steps[0],
            (tight,) if tight else (*lists.totals(gaps),),
        ),
        "labelling": labelling_caption(lists, labelling[0], steps[1] * (steps[0] != steps[1] or "gaps" not in names)),
    }
    for name in names[:1]:
        ending = ": input" if name == "input" else captions[name].ending
        captions[name] = captions[name]._replace(title=lists.scene["title"], ending=ending)
    return {name: captions.get(name, Caption()) for name in panels}


def frames_at(run: Run, steps: list[int]) -> list[Payload]:
    """Return the frames of these steps or, with a warning, the nearest that a saved run holds."""
    with replaying(run, max(steps)):
        run.fill_in(sorted({*steps}))
    if (kept := [kept_step(run, step) for step in steps])[-1] != steps[-1]:
        warn(
            f"this solver does not retrace step {steps[-1]} of the saved run, "
            f"so the figure shows the nearest stored frame, that of step {kept[-1]}"
        )
    return [unpack(run.frames[step]) for step in kept]


def gaps_to_show(request: ExportRequest) -> tuple[Payload, View, str]:
    """Return the frame whose gaps a figure shows, the view of it, and any sentence that stands in for the gaps.

    Unless a step is asked for, they are the first relaxation's. Those against the user's labelling are of the last
    step, where the relaxation's looseness adds least to them.
    """
    view, trace, is_first = request.view, request.run.trace, request.step is None and request.against != "given"
    if is_first and trace.is_tight and view.layers is None and view.why is None:
        # Clusters that closed next to nothing would suggest a looseness that is not there.
        return frames_at(request.run, [request.shown_step])[0], replace(view, layers={}), tightness(trace)
    step = trace.first_stop if is_first and trace.first_stop else request.shown_step
    return *request.explained(step, frames_at(request.run, [step])[0]), ""


def figure(request: ExportRequest, suffix: str) -> bytes:
    """Return a figure of the requested step. By default it shows the first relaxation's gaps and the last labelling."""
    if request.design.steps:
        return _figure_of_steps(request, suffix)
    design, trace = request.design, request.run.trace
    gaps, view, tight = gaps_to_show(request)
    (labelling,) = frames_at(request.run, [request.shown_step])
    if tight:
        design = replace(design, inset=None if design.inset == "auto" else design.inset)
    phase = NEUTRAL_PHASE if request.step is None or labelling[0]["status"] else labelling[0]["phase"]
    with styled(design.width):
        made = Composition(request.scene, view, design, phase, gaps)
        captions = _captions(made.lists, design.panels, gaps, labelling, tight)
        cells = [Cell(name, [gaps if name == "gaps" else labelling], [captions[name]]) for name in design.panels]
        made.arrange(made.rows_of(cells), trace, "", labelling[0].get("beyond", ""))
        for chart in made.charts if made.pictures or request.step is not None else ():
            chart.mark([(gaps if "gaps" in captions else labelling)[0]["step"]] * (not tight))
        return made.saved(suffix)


def _figure_of_steps(request: ExportRequest, suffix: str) -> bytes:
    """Return a figure with a column for each of the design's steps, and a row for each kind of picture."""
    run, design = request.run, request.design
    if request.step is not None:
        raise InputError("give a step or several steps, not both")
    request = replace(request, view=replace(request.view, why=None))
    frames = [frames_at(run, [step])[0] for step in [*map(run.checked_step, design.steps)]]
    with styled(design.width):
        made = Composition(request.scene, request.view, design, NEUTRAL_PHASE, frames[0])
        names = [name for name in design.panels if name in ("gaps", "labelling")]

        def cell(name: str, frame: Payload) -> Cell:
            header = frame[0]
            caption = labelling_caption(made.lists, header)
            if name == "gaps":
                caption = Caption(lines=(*made.lists.totals(frame),))
            stage = f"round {header['rounds']:,}" if header["rounds"] else "the first relaxation"
            title = f"Step {header['step']:,}: {'optimal' if header['status'] == 'optimal' else stage}"
            return Cell(name, [frame], [caption._replace(title=title if name == names[0] else "")])

        rest = [Cell(name, frames[:1], [Caption("Input")]) for name in design.panels if name not in names]
        rows = [[cell(name, frame) for frame in frames] for name in names] + made.rows_of(rest)
        made.arrange(rows, run.trace, made.lists.scene["title"], frames[-1][0].get("beyond", ""))
        for chart in made.charts:
            chart.mark(frame[0]["step"] for frame in frames)
        return made.saved(suffix)


def still(scene: Payload, view: View, frame: Payload, tight: str = "") -> bytes:
    """Return a PNG of one frame's gaps and labelling."""
    design = Design(("gaps", "labelling"))
    with styled(design.width):
        made = Composition(scene, view, design, NEUTRAL_PHASE, frame)
        captions = _captions(made.lists, design.panels, frame, frame, tight)
        made.arrange([[Cell(name, [frame], [caption]) for name, caption in captions.items()]], None, "", "")
        return made.saved("png")


def movie(request: ExportRequest, suffix: str) -> bytes:
    """Return a movie of the whole run, at the pace of the app or quicker."""
    if request.design.steps:
        raise InputError("a movie shows every step; several steps side by side make a PNG, SVG or PDF")
    request = replace(request, view=replace(request.view, why=None))
    steps, stream = key_steps(request.run, _MOVIE_FRAMES), io.BytesIO()
    seconds = np.diff(start_times(request.run.trace.rows)[steps])
    seconds *= _LONGEST_MOVIE / max(seconds.sum(), _LONGEST_MOVIE)
    seconds = np.append(seconds, _LAST_FRAME_SECONDS).clip(min=0.05)
    with styled(request.design.width):
        image_at = _movie_renderer(request, steps)
        images = map(image_at, tracked("drawing frames", steps))
        if suffix == "gif":
            _write_gif(stream, images, seconds, [*map(image_at, [*steps[:: max(len(steps) // 5, 1)], steps[-1]])])
        else:
            _write_mp4(stream, images, seconds)
    return stream.getvalue()


def _movie_renderer(request: ExportRequest, steps: list[int]) -> Callable[[int], np.ndarray]:
    """Lay out a movie, and return a function that renders any of its steps as an RGB image."""
    run, design = request.run, request.design
    loose = unpack(run.frames[run.trace.first_stop if run.trace.first_stop in steps else steps[0]])
    made = Composition(request.scene, request.view, design, NEUTRAL_PHASE, loose)
    captions = {}
    for step in tracked("writing captions", steps):
        captions[step] = _captions(made.lists, design.panels, frame := unpack(run.frames[step]), frame)
    # The legend is built from a sample of steps. Eliminations are rare, so one is always included.
    rare = [step for step in steps if step in run.trace.steps_of("eliminate")][:1]
    sampled = dict.fromkeys([*steps[:: max(len(steps) // 6, 1)], *rare, steps[-1]])
    samples = [unpack(run.frames[step]) for step in sampled]
    cells = [Cell(name, samples, [*{each[name] for each in captions.values()}]) for name in design.panels]
    made.arrange(made.rows_of(cells), run.trace, "", samples[-1][0].get("beyond", ""), _MOVIE_MARGIN)
    made.figure.set_dpi(max(_MOVIE_DPI, _FEWEST_PIXELS / design.width))
    # Ticks and labels take most of the time, so they are drawn once.
    canvas, moving = made.canvas, [panel.axes for panel, _ in made.pictures] + [each.cursor for each in made.charts]
    for artist in moving:
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(made.figure.bbox)

    def image_at(step: int) -> np.ndarray:
        made.show(
            [unpack(run.frames[step])] * len(made.pictures), [captions[step][cell.name] for _, cell in made.pictures]
        )
        for chart in made.charts:
            chart.mark([step])
        canvas.restore_region(background)
        for artist in moving:
            made.figure.draw_artist(artist)
        allow_stop()
        return np.asarray(canvas.buffer_rgba())[..., :3].copy()

    return image_at


def _write_gif(stream: io.BytesIO, images: Iterable[np.ndarray], seconds: np.ndarray, some: list[np.ndarray]) -> None:
    """Write a GIF with one palette, made from the sample images `some`, so that the colour bars do not flicker."""
    palette = Image.fromarray(np.vstack(some)).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    indexed = (Image.fromarray(image).quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    next(indexed).save(stream, "gif", save_all=True, append_images=indexed, duration=(1000 * seconds).tolist(), loop=0)


def _write_mp4(stream: io.BytesIO, images: Iterable[np.ndarray], seconds: np.ndarray) -> None:
    import av

    with av.open(stream, "w", "mp4") as container:
        video = container.add_stream("h264", _MP4_RATE, {"crf": "18"})
        for place, (image, repeats) in enumerate(zip(images, np.rint(_MP4_RATE * seconds).astype(int), strict=True)):
            if not place:
                video.height, video.width = (side // 2 * 2 for side in image.shape[:2])
            for _ in range(repeats):
                container.mux(video.encode(av.VideoFrame.from_ndarray(image[: video.height, : video.width].copy())))
                allow_stop()
        container.mux(video.encode())

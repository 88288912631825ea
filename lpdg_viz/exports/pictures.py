"""Figures for a paper and movies for a talk, drawn by matplotlib so that no browser is needed."""

import io
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from matplotlib import rcParams, style
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from lpdg_viz.errors import warn
from lpdg_viz.exports.charts import Chart
from lpdg_viz.exports.design import PICTURES
from lpdg_viz.exports.lettering import Lettering
from lpdg_viz.exports.painter import Painter
from lpdg_viz.exports.picture_panel import Caption, PicturePanel, inset_on_largest_gap
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.sheet import Panel, Sheet, type_size
from lpdg_viz.exports.stored_frames import kept_step
from lpdg_viz.figures.scene import Payload
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.recording import key_steps, replaying
from lpdg_viz.slices import allow_stop, tracked

_NEUTRAL_PHASE = "tighten"  # a phase whose style emphasises no layer
_MOVIE_FRAMES, _MOVIE_DPI, _FEWEST_PIXELS = 70, 96, 640
_LONGEST_MOVIE, _LAST_FRAME_SECONDS = 14, 2.5
_MP4_RATE = 20
_FIGURE_MARGIN, _MOVIE_MARGIN = 0.2, 0.8  # ems; a paper has margins of its own
_LOCK = threading.Lock()  # matplotlib's settings are global


@contextmanager
def _styled(size: float) -> Iterator[None]:
    """Apply our matplotlib settings: text is never read as mathematics, and fonts are embedded as publishers ask.

    The user's matplotlibrc is set aside, since it could crop the page or change the type.
    """
    ticks = {"major.size": 0.3 * size, "major.pad": 0.25 * size, "major.width": 0.07 * size}
    settings = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": size, "axes.labelpad": 0.25 * size}
    settings |= {f"{axis}tick.{name}": value for axis in "xy" for name, value in ticks.items()}
    settings |= {"axes.linewidth": 0.07 * size, "grid.linewidth": 0.07 * size, "lines.linewidth": 0.15 * size}
    with _LOCK, style.context(["default", settings | {"text.hinting": "no_hinting"}]):
        yield


class _Composition:
    """A figure whose panels are laid out once, and can then show any of `pairs`.

    A pair holds the step whose gaps are shown and the step whose labelling is shown.
    """

    def __init__(self, request: ExportRequest, pairs: Sequence[tuple[int, int]], phase: str, margin: float) -> None:
        self._frames, design, (header, arrays) = request.run.frames, request.design, request.scene
        names = header["labelNames"] or ()
        lettering = Lettering(type_size(design.width), [header["title"], header["labelName"], *names])
        rcParams["font.family"] = lettering.families
        texts = {name: lettering.legible(header[name]) for name in ("title", "labelName")}
        scene = header | texts | {"labelNames": [*map(lettering.legible, names)]}, arrays
        sheet = Sheet(design.width, lettering, margin * lettering.size)
        self.figure, steps = sheet.figure, [step for step, _ in pairs]
        inset = design.inset
        if inset == "auto":
            inset_step = request.run.trace.first_stop if request.run.trace.first_stop in steps else steps[0]
            inset = inset_on_largest_gap(Painter(scene, request.view), unpack(self._frames[inset_step]))
        pictures = [name for name in design.panels if name in PICTURES]
        self._pictures = {name: PicturePanel(sheet, name, Painter(scene, request.view), inset) for name in pictures}
        self._charts = {
            name: Chart(sheet, name, request.run.trace, design.x) for name in design.panels if name not in PICTURES
        }
        self._captions = {pair: self._captions_of(pair) for pair in pairs}
        # The legend is built from a sample of steps. Eliminations are rare, so one is always included.
        rare = [pair for pair in pairs if pair[0] in request.run.trace.steps_of("eliminate")][:1]
        samples = [*map(self._shown, dict.fromkeys([*pairs[:: max(len(pairs) // 6, 1)], *rare, pairs[-1]]))]
        for name, panel in tracked("laying out panels", [*self._pictures.items()]):
            captions = (each[name] for each in self._captions.values())
            panel.prepare(captions, (frames[name] for frames in samples), phase)
        if {"gaps", "labelling"} <= self._pictures.keys():  # one legend serves both
            gaps, labelling = self._pictures["gaps"].painter, self._pictures["labelling"].painter
            gaps.bars, gaps.names = {name: bar for name, bar in gaps.bars.items() if name not in labelling.bars}, []
        panels: dict[str, Panel] = {**self._pictures, **self._charts}
        sheet.arrange([panels[name] for name in design.panels], samples[-1]["labelling"][0].get("beyond", ""))

    @property
    def moving(self) -> list[Artist]:
        pictures = [artist for panel in self._pictures.values() for artist in panel.moving]
        return [*pictures, *(chart.cursor for chart in self._charts.values())]

    def show(self, pair: tuple[int, int], is_marked: bool = True) -> None:
        frames = self._shown(pair)
        for name, panel in self._pictures.items():
            panel.show(frames[name], self._captions[pair][name])
        for chart in self._charts.values() if is_marked else ():
            chart.mark(pair[0] if "gaps" in self._pictures else pair[1])

    def _shown(self, pair: tuple[int, int]) -> dict[str, Payload]:
        frames = {step: unpack(self._frames[step]) for step in {*pair}}
        return {name: frames[pair[name != "gaps"]] for name in PICTURES}

    def _captions_of(self, pair: tuple[int, int]) -> dict[str, Caption]:
        frames, names_step = self._shown(pair), pair[0] != pair[1] or "gaps" not in self._pictures
        allow_stop()
        return {
            name: panel.caption(frames[name], place == 0, names_step)
            for place, (name, panel) in enumerate(self._pictures.items())
        }


def figure(request: ExportRequest, suffix: str) -> bytes:
    """Return a figure of the requested step. By default it shows the first relaxation's gaps and the last labelling."""
    run, design, last = request.run, request.design, request.shown_step
    # Gaps against the user's labelling are shown at the last step, where the relaxation's looseness adds least to them.
    is_paired = request.step is None and request.against != "given"
    with replaying(run, last):
        first = run.trace.first_stop if is_paired and (run.trace.stops or request.is_certified) else last
        run.fill_in(sorted({first, last}))
    first, last = kept_step(run, first), kept_step(run, last)
    if last != request.shown_step:
        warn(
            f"this solver does not retrace step {request.shown_step} of the saved run, "
            f"so the figure shows the nearest stored frame, that of step {last}"
        )
    header = unpack(run.frames[last])[0]
    phase = _NEUTRAL_PHASE if request.step is None or header["status"] else header["phase"]
    with _styled(type_size(design.width)):
        made = _Composition(request, [(first, last)], phase, _FIGURE_MARGIN)
        made.show((first, last), request.step is not None or bool(PICTURES.keys() & design.panels))
        dpi = np.clip(2000 / design.width, 200, 600)
        made.figure.savefig(stream := io.BytesIO(), format=suffix, dpi=dpi)
    return stream.getvalue()


def movie(request: ExportRequest, suffix: str) -> bytes:
    """Return a movie of the whole run, at the pace of the app or quicker."""
    steps, stream = key_steps(request.run, _MOVIE_FRAMES), io.BytesIO()
    seconds = np.diff(start_times(request.run.trace.rows)[steps])
    seconds = np.append(seconds * _LONGEST_MOVIE / max(seconds.sum(), _LONGEST_MOVIE), _LAST_FRAME_SECONDS).clip(
        min=0.05
    )
    with _styled(type_size(request.design.width)):
        image_at = _movie_renderer(request, steps)
        images = map(image_at, tracked("drawing frames", steps))
        if suffix == "gif":
            _write_gif(stream, images, seconds, [*map(image_at, [*steps[:: max(len(steps) // 5, 1)], steps[-1]])])
        else:
            _write_mp4(stream, images, seconds)
    return stream.getvalue()


def _movie_renderer(request: ExportRequest, steps: list[int]) -> Callable[[int], np.ndarray]:
    """Lay out a movie, and return a function that renders any of its steps as an RGB image."""
    made = _Composition(request, [(step, step) for step in steps], _NEUTRAL_PHASE, _MOVIE_MARGIN)
    made.figure.set_dpi(max(_MOVIE_DPI, _FEWEST_PIXELS / request.design.width))
    canvas = FigureCanvasAgg(made.figure)
    made.show((steps[0], steps[0]))
    canvas.draw()
    allow_stop()
    # Ticks and labels take most of the time, so they are drawn once.
    for artist in made.moving:
        artist.set_animated(True)
    canvas.draw()
    still = canvas.copy_from_bbox(made.figure.bbox)

    def image_at(step: int) -> np.ndarray:
        made.show((step, step))
        canvas.restore_region(still)
        for artist in made.moving:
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

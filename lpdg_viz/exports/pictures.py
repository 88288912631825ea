"""Figures for a paper and movies for a talk, drawn by matplotlib so that no browser is needed."""

import io
import textwrap
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, StrMethodFormatter
from PIL import Image

from lpdg_viz.exports.painter import Painter
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.figures.layers import COLOURS, LAYERS, REFINED
from lpdg_viz.figures.scene import Payload
from lpdg_viz.figures.style import KEYS
from lpdg_viz.figures.words import labelling_on_show
from lpdg_viz.history.pacing import start_times
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.recording import key_steps
from lpdg_viz.slices import breathe

# Text is never read as mathematics, and fonts are embedded in the form that publishers ask for.
_STYLE: Any = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 10, "axes.titlesize": 10.5}
_WIDTH, _KEY_HEIGHT, _LINE_HEIGHT = 10, 0.3, 0.2  # inches
_MOVIE_FRAMES, _MOVIE_DPI = 70, 96
_LONGEST_MOVIE, _LAST_FRAME_SECONDS = 14, 2.5
_MP4_RATE = 20
_LOCK = threading.Lock()  # matplotlib's settings are global


class _Sheet:
    """The gaps, the labelling and the bounds, with a colour bar for each scale."""

    def __init__(self, request: ExportRequest, samples: list[Payload], last: Payload) -> None:
        """The layout is fixed by painting `samples`, so that it holds still in a movie."""
        self._painter, self._title = Painter(request.scene, request.view), request.problem.title
        aspect = np.clip(self._painter.scene["width"] / self._painter.scene["height"], 0.9, 4)
        height = 0.47 * _WIDTH / aspect + _LINE_HEIGHT * len(self._painter.totals(samples[0]))
        self.figure = Figure((_WIDTH, height + 3.2), layout="constrained")
        upper, lower = self.figure.subfigures(2, 1, squeeze=False, height_ratios=[height + 1.2, 2.1]).flat
        self._gaps, self._labels = upper.subplots(1, 2)
        charts = _chart(request, *lower.subplots(1, 2))
        charts[0].set_title(last[0].get("beyond", ""), loc="left")
        self._cursors = [axes.axvline(0, color=COLOURS["branch"], linewidth=1) for axes in charts]
        self.moving = [self._gaps, self._labels, *self._cursors]
        for sample in samples:
            self.show(sample, sample)
        label_bar = self._painter.scene["labelName"].capitalize()
        for title, bar in self._painter.bars.items():
            axes = self._labels if title == label_bar else self._gaps
            made = upper.colorbar(bar, ax=axes, location="bottom", label=title, shrink=0.7, aspect=35, pad=0.03)
            if title == KEYS["change"]:
                made.set_ticks([bar.norm.vmin or 0, 0, bar.norm.vmax or 0])
            elif title == label_bar:
                made.locator = MaxNLocator(6, integer=True, min_n_ticks=1)
            made.formatter = StrMethodFormatter("{x:g}")
        if self._painter.names:
            names = [_cut(name, 16) for name in self._painter.scene["labelNames"]]
            tight = {"handlelength": 1, "handletextpad": 0.4, "columnspacing": 1, "frameon": False}
            place = {
                "loc": "upper center",
                "bbox_to_anchor": (0.5, 0),
                "ncols": min(len(names), 4 if max(map(len, names)) > 7 else 6),
            }
            key = self._labels.legend(self._painter.names, names, **place, **tight)
            # Two rows fit beside a colour bar, and the panels then stay level.
            key.set_in_layout(not self._painter.bars or len(names) > 8)
        if swatches := self._painter.swatches:
            self.figure.legend(swatches.values(), swatches, loc="upper right", ncols=6, frameon=False, borderaxespad=0)
            self.figure.set_figheight(tall := self.figure.get_figheight() + _KEY_HEIGHT)
            self.figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - _KEY_HEIGHT / tall))

    def show(self, gaps: Payload, labels: Payload) -> None:
        header = labels[0]
        reference, name = labelling_on_show(header["status"], self._painter.scene["against"], header)
        refined = header.get("refined") if reference == "best" else None
        for axes, frame, only in ((self._gaps, gaps, None), (self._labels, labels, REFINED if refined else LAYERS[0])):
            for artist in [*axes.images, *axes.collections, *axes.texts]:
                artist.remove()
            self._painter.paint(axes, frame, only)
            breathe()
        error = (refined or header[reference])["errorPercent"]
        step = "" if gaps is labels else f", step {header['step']:,}"
        wrong = "" if error is None else f": {error:.1f}% wrong"
        self._labels.set_title((REFINED.title if refined else name) + step + wrong, loc="left")
        if refined:  # within the picture, since a movie's layout is fixed before its last frame
            box = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 2}
            words = textwrap.fill(refined["caveat"], 48)
            self._labels.text(0.015, 0.02, words, transform=self._labels.transAxes, va="bottom", size=8, bbox=box)
        lines = [f"{_cut(self._title, 27)}, step {gaps[0]['step']:,}", *self._painter.totals(gaps)]
        self._gaps.set_title("\n".join(lines), loc="left")
        for cursor in self._cursors:
            cursor.set_xdata([gaps[0]["step"]] * 2)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _chart(request: ExportRequest, bounds: Axes, gaps: Axes) -> tuple[Axes, Axes]:
    steps, bound, energy = request.run.trace.curve(2000)
    bounds.plot(steps, energy, color=COLOURS["energy"], label="Best energy")
    bounds.plot(steps, bound, color=COLOURS["bound"], label="Lower bound")
    bounds.legend(frameon=False, loc="lower right", ncols=2, borderaxespad=0.1)
    # The first sweeps start far away and would flatten all that follows.
    later = np.concatenate([bound[len(steps) // 3 :], energy[len(steps) // 3 :]])
    if len(later := later[np.isfinite(later)]) and (margin := 0.15 * np.ptp(later)):
        bounds.set_ylim(later.min() - 2.5 * margin, later.max() + margin)
    bounds.ticklabel_format(useOffset=False)
    gap = np.subtract(energy, bound, where=np.isfinite(energy), out=np.full(len(steps), np.nan)).clip(min=1e-5)
    gaps.plot(steps, gap, color=COLOURS["gap"])
    if np.isfinite(gap).any():
        gaps.set_yscale("log")
        gaps.yaxis.set(major_locator=LogLocator(numticks=6), major_formatter=StrMethodFormatter("{x:g}"))
        gaps.minorticks_off()
    for axes, name in ((bounds, "Energy"), (gaps, "Best gap")):
        axes.set(xlabel="Step", ylabel=name)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return bounds, gaps


def figure(request: ExportRequest, suffix: str) -> bytes:
    """One step or, if none is named, the gaps that the first relaxation leaves beside the last labelling."""
    run, last = request.run, request.shown_step
    # A given labelling's gaps are most its own at the end, when least of them is the relaxation's.
    is_paired = request.step is None and request.against != "given"
    steps = sorted({last, *(run.trace.stops[:1] if is_paired else ())})
    run.fill_in(steps)
    frames = [unpack(run.frames[run.frames.at_or_before(step) or run.frames.steps[0]]) for step in steps]
    with _LOCK, rc_context(_STYLE):
        sheet = _Sheet(request, frames[:1], frames[-1])
        sheet.show(frames[0], frames[-1])
        sheet.figure.savefig(stream := io.BytesIO(), format=suffix, dpi=200)
    return stream.getvalue()


def movie(request: ExportRequest, suffix: str) -> bytes:
    """The whole run, at the pace of the app or quicker."""
    steps, stream = key_steps(request.run, _MOVIE_FRAMES), io.BytesIO()
    seconds = np.diff(start_times(request.run.trace.rows)[steps])
    seconds = np.append(seconds * _LONGEST_MOVIE / max(seconds.sum(), _LONGEST_MOVIE), _LAST_FRAME_SECONDS).clip(
        min=0.05
    )
    with _LOCK, rc_context(_STYLE):
        images = list(_images(request, steps))
    if suffix == "gif":
        # One palette for all frames, or the colour bars would flicker.
        palette = Image.fromarray(np.vstack(images[:: max(len(images) // 6, 1)])).quantize(
            255, Image.Quantize.MAXCOVERAGE, kmeans=2
        )
        indexed = []
        for image in images:
            indexed.append(Image.fromarray(image).quantize(palette=palette, dither=Image.Dither.NONE))
            breathe()
        first, *rest = indexed
        first.save(stream, "gif", save_all=True, append_images=rest, duration=(1000 * seconds).tolist(), loop=0)
    else:
        _write_mp4(stream, images, seconds)
    return stream.getvalue()


def _images(request: ExportRequest, steps: list[int]) -> Iterator[np.ndarray]:
    frames = request.run.frames
    # Eliminations are few, and the key must not miss them.
    rare = sorted({*request.run.trace.steps_of("eliminate").tolist()} & {*steps})[:1]
    samples = [unpack(frames[step]) for step in [*steps[:: max(len(steps) // 6, 1)], *rare]]
    sheet = _Sheet(request, samples, unpack(frames[steps[-1]]))
    sheet.figure.set_dpi(_MOVIE_DPI)
    canvas = FigureCanvasAgg(sheet.figure)
    canvas.draw()
    breathe()
    sheet.figure.set_layout_engine("none")
    # Ticks and labels take most of the time, so they are drawn once.
    for artist in sheet.moving:
        artist.set_animated(True)
    canvas.draw()
    still = canvas.copy_from_bbox(sheet.figure.bbox)
    for step in steps:
        sheet.show(*[unpack(frames[step])] * 2)
        canvas.restore_region(still)
        for artist in sheet.moving:
            sheet.figure.draw_artist(artist)
        yield np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _write_mp4(stream: io.BytesIO, images: list[np.ndarray], seconds: np.ndarray) -> None:
    import av

    with av.open(stream, "w", "mp4") as container:
        video = container.add_stream("h264", _MP4_RATE, {"crf": "18"})
        video.height, video.width = (side // 2 * 2 for side in images[0].shape[:2])
        for image, repeats in zip(images, np.rint(_MP4_RATE * seconds).astype(int), strict=True):
            for _ in range(repeats):
                container.mux(video.encode(av.VideoFrame.from_ndarray(image[: video.height, : video.width].copy())))
                breathe()
        container.mux(video.encode())

"""The kinds of problem that are built from a user's files."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lpdg_viz.errors import collecting_warnings, warn
from lpdg_viz.formats.files import File
from lpdg_viz.formats.images import read_disparity, read_image, read_images, read_mask, read_positions, read_segments
from lpdg_viz.formats.model_files import read_model
from lpdg_viz.problems.deconvolution import (
    AUTO,
    Deconvolution,
    binarise,
    deconvolution_problem,
    grey_levels,
    most_pixels,
    smoothness_of,
)
from lpdg_viz.problems.disparity_range import Advice, advise, quick_settings
from lpdg_viz.problems.kind import Kind, Preview, keywords
from lpdg_viz.problems.pictures import Framing, shrink, size_of, to_bytes
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.scribbles import read_probabilities, read_scribbles
from lpdg_viz.problems.segmentation import Segmentation, segmentation_problem
from lpdg_viz.problems.stereo import Stereo, stereo_problem
from lpdg_viz.settings import Settings, setting

_PREVIEW_WIDTH = 280
_WORKABLE_PIXELS = 100_000  # the size to which a large picture to deconvolve is shrunk or cropped


class _Decoded:
    """An uploaded picture or pair, decoded once, with a cache of results that are slow to compute."""

    def __init__(self, *files: File) -> None:
        with collecting_warnings() as self.warnings:
            self.pictures = read_images(*files)
        self.shape = self.pictures[0].shape
        self.thumbnail_scale = float(np.clip(_PREVIEW_WIDTH / max(self.shape), 0.001, 1))
        self.smoothness: dict[Deconvolution, float] = {}  # the smoothness of each build, for the preview's caption

    @cached_property
    def advice(self) -> Advice:
        return advise(*self.pictures)

    @cached_property
    def thumbnail(self) -> np.ndarray:
        return shrink(self.pictures[0], self.thumbnail_scale)

    def caption(self, settings: Framing) -> str:
        return f"{size_of(self.shape)}, solved at {size_of(settings.solved_shape(self.shape))}."


# Decoded uploads, by first file, last file and number of files. The keys are weak, so an entry goes with either file.
_DECODED: WeakKeyDictionary[File, WeakKeyDictionary[File, dict[int, _Decoded]]] = WeakKeyDictionary()


def _decoded(*files: File) -> _Decoded:
    by_count = _DECODED.setdefault(files[0], WeakKeyDictionary()).setdefault(files[-1], {})
    if len(files) not in by_count:
        by_count[len(files)] = _Decoded(*files)
    for sentence in by_count[len(files)].warnings:
        warn(sentence)
    return by_count[len(files)]


@dataclass(frozen=True, kw_only=True)
class StereoFiles(Stereo):
    main = (*Stereo.main, "truth_scale")
    truth_scale: float = setting(
        1.0,
        "Truth scale",
        "the value in the truth's file that stands for a disparity of one pixel",
        low=1e-9,
        high=10**9,
    )


def _stereo(
    settings: StereoFiles, left: File, right: File, truth: File | None = None, mask: File | None = None
) -> Problem:
    pair = _decoded(left, right)
    known = read_disparity(truth, settings.truth_scale, signed=settings.min_disparity < 0) if truth else None
    counted = read_mask(mask) if mask else None
    problem = stereo_problem(pair.pictures[0], pair.pictures[1], settings, truth=known, mask=counted, title=left.name)
    for note in pair.advice.notes(settings):
        warn(note)
    return problem


def _without(values: Mapping[str, Any], names: Container[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}


def _suggest_stereo(chosen: Mapping[str, Any], left: File, right: File) -> StereoFiles:
    """Choose settings for a new pair.

    The scale, the crop, the range of disparities and the truth's scale are set afresh. The user's energy is kept.
    """
    pair = _decoded(left, right)
    suggested = StereoFiles(**vars(quick_settings(pair.shape, pair.advice.disparity, pair.advice.least)))
    kept = _without(chosen, {*Framing.specs(), "labels", "min_disparity", "truth_scale"})
    return suggested.with_values({"preset": "accurate", **kept})


def _preview_stereo(settings: Stereo, left: File, right: File) -> Preview:
    pair = _decoded(left, right)
    shown, window = pair.thumbnail * 0.3, replace(settings, scale=pair.thumbnail_scale).window(pair.shape)
    shown[window] = pair.thumbnail[window]
    labels, least = pair.advice.labels_at(settings.scale), pair.advice.least_at(settings.scale)
    caption = pair.caption(settings) + (f" About {labels} disparities are needed, from {least}." if labels else "")
    return to_bytes(shown[..., 0] if shown.shape[2] == 1 else shown), caption


def _stereo_in_python(changes: dict[str, Any], left: str, right: str, **_: str) -> str:
    energy = keywords({name: value for name, value in changes.items() if name in Stereo.specs()})
    return f"stereo_problem(read_image({left!r}), read_image({right!r}), Stereo({energy})).mrf"


def _picture(settings: Deconvolution, picture: File) -> Problem:
    [pixels] = _decoded(picture).pictures
    if settings.blurred and settings.scale < 1:
        warn("the blurred picture is shrunk but the kernel is not, so give the kernel for the smaller size, or crop it")
    elif settings.blurred and (solved := settings.solved_shape(pixels.shape)) != pixels.shape[:2]:
        is_too_large = math.prod(pixels.shape[:2]) > most_pixels(settings.kernel)
        reason = ": all of it would not fit in memory, and shrinking it would change its blur" if is_too_large else ""
        warn(f"only a crop of {size_of(solved)} of this {size_of(pixels.shape)} picture is restored{reason}")
    problem = deconvolution_problem(pixels, settings, title=picture.name)
    _decoded(picture).smoothness[settings] = smoothness_of(problem)
    return problem


def _workable_framing(shape: tuple[int, ...], settings: Deconvolution) -> dict[str, Any]:
    """Choose the default scale and crop of a picture to deconvolve.

    A large sharp picture is shrunk. A blurred one must keep its scale, on which its kernel depends, so it is solved
    whole. Only if that would not fit in memory is its centre cut out.
    """
    (rows, columns), most = shape[:2], most_pixels(settings.kernel)
    pixels = min(_WORKABLE_PIXELS, most)
    if not settings.blurred:
        divisor = math.ceil(math.sqrt(rows * columns / pixels))
        return vars(Framing(scale=max(math.floor(1000 / divisor) / 1000, 0.001)))
    if rows * columns <= most:
        return vars(Framing())
    height = min(rows, max(round(math.sqrt(pixels * rows / columns)), pixels // columns, 15))
    width = min(columns, pixels // height)
    crop = {"crop_top": (rows - height) // 2, "crop_left": (columns - width) // 2}
    return vars(Framing(**crop, crop_height=height, crop_width=width))


def _suggest_picture(chosen: Mapping[str, Any], picture: File) -> Deconvolution:
    """Choose settings for a new picture. The scale and crop are set afresh; the user's other choices are kept."""
    [pixels], kept = _decoded(picture).pictures, _without(chosen, Framing.specs())
    settings = Deconvolution(**kept)
    framing = _workable_framing(pixels.shape, settings)
    is_mostly_bright = bool(binarise(pixels, Deconvolution(**framing))[0].mean() > 0.5)
    suggested = {"invert": is_mostly_bright, "levels": "auto" if settings.blurred else "full"}
    return settings.with_values(framing | suggested | kept)


def _adapt_picture(before: Deconvolution, after: Deconvolution, picture: File) -> Deconvolution:
    """Update the suggested scale, crop and levels when the kernel or "Already blurred" changes.

    Values that the user has set are kept.
    """
    if before.blurred != after.blurred and after.levels == ("auto" if before.blurred else "full"):
        after = replace(after, levels="auto" if after.blurred else "full")
    shape = _decoded(picture).shape
    suggested = _workable_framing(shape, before)
    if suggested.items() <= vars(after).items():
        return replace(after, **_workable_framing(shape, after))
    if after.blurred and not before.blurred and after.scale == suggested["scale"]:
        return replace(after, scale=1.0)
    return after


def _preview_picture(settings: Deconvolution, picture: File) -> Preview:
    decoded = _decoded(picture)
    shown, caption = grey_levels(decoded.pictures[0], settings), decoded.caption(settings)
    if not settings.blurred:
        ink, is_dark = binarise(decoded.pictures[0], settings)
        shown, caption = 255.0 * (ink != is_dark), f"Ink is {'black' if is_dark else 'white'}. {caption}"
    if settings.smoothness == AUTO and settings in decoded.smoothness:
        reason = ", from the noise in the picture" if settings.blurred else ""
        caption += f" The smoothness is {decoded.smoothness[settings]:g}{reason}."
    zoom = max(_PREVIEW_WIDTH // max(shown.shape), 1)
    return to_bytes(shown).repeat(zoom, 0).repeat(zoom, 1), caption


@dataclass(frozen=True, kw_only=True)
class ModelFiles(Settings):
    label_names: str = setting("", "Label names", "a name for each label, with commas between", high=10_000)


def _suggest_model(chosen: Mapping[str, Any], model: File) -> ModelFiles:
    """Choose settings for a new model. The label names are kept only if it has as many labels."""
    names = chosen.get("label_names", "").strip()
    fits = names and len(names.split(",")) == read_model(model).label_counts.max()
    return ModelFiles(**chosen) if fits else ModelFiles()


def _model(settings: ModelFiles, model: File, evidence: File | None = None, **files: File) -> Problem:
    readers = {"image": read_image, "segments": read_segments, "positions": read_positions}
    placing: dict[str, Any] = {role: readers[role](file) for role, file in files.items()}
    mrf, names = read_model(model, evidence), settings.label_names.strip()
    if placing.keys() == {"image"} and not mrf.shape:
        if (shape := placing["image"].shape)[0] * shape[1] == mrf.node_count:
            mrf = replace(mrf, shape=shape[:2])
        else:  # a form takes one file at a time, so the segments may be yet to come
            warn(f"{files['image'].name} is not shown: the model is not a grid, so give its segments or positions too")
            placing = {}
    label_names = [name.strip() for name in names.split(",")] if names else None
    return Problem(model.name, mrf, label_names=label_names, **placing)


def _segmentation(
    settings: Segmentation, photo: File, scribbles: File | None = None, probabilities: File | None = None
) -> Problem:
    [pixels], likely = _decoded(photo).pictures, read_probabilities(probabilities) if probabilities else None
    marks = read_scribbles(scribbles, pixels) if scribbles else None
    return segmentation_problem(pixels, settings, scribbles=marks, probabilities=likely, title=photo.name)


def _segmentation_in_python(changes: dict[str, Any], photo: str, **files: str) -> str:
    calls = {"scribbles": f"read_scribbles({{!r}}, read_image({photo!r}))", "probabilities": "numpy.load({!r})"}
    given = "".join(f", {role}=" + calls[role].replace("{!r}", repr(name), 1) for role, name in files.items())
    return f"segmentation_problem(read_image({photo!r}), Segmentation({keywords(changes)}){given}).mrf"


UPLOADS = (
    Kind(
        "stereo",
        "Your stereo pair…",
        "A rectified pair, in any ordinary image format.",
        StereoFiles(),
        _stereo,
        needed={"left": "Left image", "right": "Right image"},
        optional={"truth": "Ground truth (PNG, PGM, PFM, NPY)", "mask": "Mask (white counts)"},
        command="stereo",
        summary="match a rectified pair",
        suggest=_suggest_stereo,
        preview=_preview_stereo,
        python=_stereo_in_python,
    ),
    Kind(
        "picture",
        "Your picture to deconvolve…",
        "A sharp picture to binarise, blur and restore, or one that is already blurred.",
        Deconvolution(),
        _picture,
        needed={"picture": "Picture"},
        main=(*Deconvolution.main, "invert", "blurred", "levels"),
        command="deconvolve",
        summary="blur a binary picture and restore it",
        suggest=_suggest_picture,
        adapt=_adapt_picture,
        preview=_preview_picture,
        python=lambda changes, picture: (
            f"deconvolution_problem(read_image({picture!r}), Deconvolution({keywords(changes)})).mrf"
        ),
    ),
    Kind(
        "segmentation",
        "Your photograph to segment…",
        "Scribble on a photograph with the brush, or give a file of scribbles or of a network's class probabilities.",
        Segmentation(),
        _segmentation,
        needed={"photo": "Photograph"},
        optional={"scribbles": "Scribbles (PNG, NPY)", "probabilities": "Class probabilities (NPY)"},
        command="segment",
        summary="segment a photograph, from scribbles or class probabilities",
        python=_segmentation_in_python,
    ),
    Kind(
        "model",
        "Your UAI model or NumPy arrays…",
        "A UAI file (.LG for logarithms; .gz or .xz), or an .npz file with the arrays unary, edges and tables.",
        ModelFiles(),
        _model,
        needed={"model": "Model"},
        optional={
            "evidence": "Evidence",
            "image": "Image to draw it over",
            "segments": "Segments: each pixel's node (NPY, PNG)",
            "positions": "Positions: each node's x and y (NPY, CSV)",
        },
        command="solve",
        summary="solve a UAI or .npz model",
        suggest=_suggest_model,
        python=lambda _, model, evidence=None, **__: f"read_model({model!r}{f', {evidence!r}' if evidence else ''})",
    ),
)

"""Everything that can be saved from a run, for the app's downloads and the command line alike."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lpdg_viz.errors import InputError, as_sentence
from lpdg_viz.exports import data
from lpdg_viz.exports.design import NARROWEST, PANELS, WIDEST, Design
from lpdg_viz.exports.page import page_of
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved import SUFFIX, saved_run
from lpdg_viz.formats.files import MAX_UNPACKED_BYTES, format_of
from lpdg_viz.formats.uai_writing import check_potentials, entry_count
from lpdg_viz.problems.problem import NO_DISPARITIES, Problem

_BYTES_PER_POTENTIAL = 22  # 17 digits, a point, an exponent and a space
_USUAL = "Figures and movies use the present layers and zoom. A movie takes some seconds."
_MASK = "The best labelling, at the size of the photograph."
_REFINED = "At the size and in the pixels of the original, after any filling and refinement, which are not certified."


class Export(NamedTuple):
    """One kind of file that can be saved: its menu entry, and the function that makes its content."""

    title: str
    make: Callable[[ExportRequest], bytes]
    note: str = _USUAL
    encode: data.Encoder | None = None  # set if the file can be made from a labelling alone, without a recorded run


def _of_labelling(title: str, encode: data.Encoder, note: str = _USUAL) -> Export:
    return Export(
        title, lambda request: data.labelling_file(encode, request.shown_problem, request.frame()), note, encode
    )


def _drawn(suffix: str, request: ExportRequest) -> bytes:
    from lpdg_viz.exports import pictures  # matplotlib takes half a second to import

    return (pictures.movie if suffix in ("gif", "mp4") else pictures.figure)(request, suffix)


# By file name: the stem is the kind, as in --save-figure.
EXPORTS = {
    **{
        f"figure.{suffix}": Export(f"Figure of this step ({suffix.upper()})", partial(_drawn, suffix))
        for suffix in ("png", "svg", "pdf")
    },
    **{
        f"figure.{suffix}": Export(f"Movie of the run ({suffix.upper()})", partial(_drawn, suffix))
        for suffix in ("gif", "mp4")
    },
    "figure.html": Export("Page that replays it (HTML)", page_of),
    f"run{SUFFIX}": Export("Saved run, to open again", saved_run),
    "labelling.png": _of_labelling("Best labelling (PNG)", data.labelling_png),
    "labelling.npy": _of_labelling("Best labelling (NPY)", data.labelling_npy),
    "result.MPE": _of_labelling("Best labelling (MPE)", data.labelling_mpe),
    **{
        f"disparity.{suffix}": _of_labelling(
            f"Disparity map ({name})", partial(data.disparity, suffix=suffix), _REFINED
        )
        for suffix, name in (("pfm", "PFM"), ("png", "KITTI's 16-bit PNG"), ("npy", "NPY"))
    },
    **{
        f"mask.{suffix}": _of_labelling(
            f"Segmentation mask ({suffix.upper()})", partial(data.mask, suffix=suffix), _MASK
        )
        for suffix in ("png", "npy")
    },
    "gaps.npz": Export("Gaps (NPZ)", data.gaps_npz),
    "trace.csv": Export("Trace (CSV)", data.trace_csv),
    "model.uai": Export(
        "Model, plain (UAI)",
        partial(data.model_uai, logarithmic=False),
        "Potentials with every table spelled out, for toulbar2 and other solvers.",
    ),
    "model.uai.LG": Export(
        "Model, short (UAI.LG)",
        partial(data.model_uai, logarithmic=True),
        "Logarithms with the Potts shorthand, which toulbar2 cannot read.",
    ),
}


def is_drawn(name: str) -> bool:
    """Whether an export is a figure or a movie, and so has a `Design`."""
    return name.startswith("figure.") and name != "figure.html"


def export_for(path: Path, kind: str | None = None) -> str:
    """Return the name of the first export that fits a file's suffix. A kind with one format accepts any suffix."""
    names = [name for name in EXPORTS if kind in (None, name.partition(".")[0])]
    if not names:
        kinds = dict.fromkeys(name.partition(".")[0] for name in EXPORTS)
        raise InputError(f"kind must be one of {', '.join(kinds)}, not {kind!r}")
    for name in names:
        suffix = format_of(path) if name.startswith("model.") else path.suffix.lower()
        if len(names) == 1 or name.lower().endswith(suffix or "/"):
            return name
    suffixes = dict.fromkeys(name[name.index(".") :] for name in names)
    raise InputError(f"{path}: {f'a {kind}' if kind else 'a run'} is saved as {', '.join(suffixes)}")


def offers(problem: Problem) -> list[dict[str, Any]]:
    """List the exports for the download menu, each with a file name, a note and any reason why it cannot be made."""
    listed: list[dict[str, Any]] = []
    panels = {name: title for name, title in PANELS.items() if name != "input" or problem.image is not None}
    design = {"titles": panels, "widths": [NARROWEST, WIDEST], **asdict(Design())}
    for name, export in EXPORTS.items():
        file = name.replace("figure", "run") if name.endswith(("gif", "mp4", "html")) else name
        listed.append({"name": name, "title": export.title, "file": file, "note": export.note})
        if is_drawn(name):
            listed[-1]["design"] = design
        if name.startswith(("labelling.", "result.", "mask.")):
            listed[-1]["ifInfeasible"] = as_sentence(data.NO_LABELLING)
        try:
            check_available(name, problem)
        except InputError as error:
            listed[-1]["refusal"] = as_sentence(str(error))
    return listed


def check_available(name: str, problem: Problem) -> None:
    """Refuse an export that cannot be made here."""
    if name == "figure.mp4" and not find_spec("av"):
        raise InputError('MP4 needs the video extra: run pip install ".[video]" in the clone, or save a GIF')
    if name == "labelling.png" and not problem.mrf.shape and problem.segments is None:
        raise InputError("this model is no grid, so its labelling is no picture; save it as NPY")
    if name.startswith("mask.") and not problem.original_shape:
        raise InputError("only a segmentation has a mask; save the labelling instead")
    if name.startswith("disparity.") and not problem.disparities:
        raise InputError(NO_DISPARITIES)
    if name == "disparity.png" and (mapped := problem.disparities):
        low, high = (mapped.min_disparity + np.array([0, problem.mrf.label_counts[0] - 1])) / mapped.scale
        if low < 0 or high * data.KITTI_UNIT >= 2**16:
            raise InputError(
                f"KITTI's PNG holds disparities from 0 to under 256, not {low:g} to {high:g}; use PFM or NPY"
            )
    if name == "model.uai":
        check_potentials(problem.mrf)
        if (size := _BYTES_PER_POTENTIAL * entry_count(problem.mrf)) > MAX_UNPACKED_BYTES:
            raise InputError(f"plain tables would take about {size >> 20:,} MB; write them with --save-model")

"""A run's numbers, in the formats that other programs read."""

import csv
import io
from collections.abc import Callable

import numpy as np
from PIL import Image

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.formats.labelling_png import encode_labelling
from lpdg_viz.formats.uai_writing import model_lines, result_text
from lpdg_viz.history.trace import METHODS, PHASES
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.segmentation import cells_of, resampled
from lpdg_viz.solver.frame import Frame
from lpdg_viz.solver.result import Result

Encoder = Callable[[Problem, Ints], bytes]
KITTI_UNIT = 256
NO_LABELLING = "every labelling of this model is forbidden, so there is none to save"


def labelling_file(encode: Encoder, problem: Problem, standing: Frame | Result) -> bytes:
    if standing.status == "infeasible":
        raise InputError(NO_LABELLING)
    return encode(problem, standing.labelling.reshape(problem.mrf.shape or -1))


def labelling_png(problem: Problem, labels: Ints) -> bytes:
    if problem.segments is not None:
        labels = np.append(labels, 0)[problem.segments]
    return encode_labelling(labels, int(problem.mrf.label_counts.max()), problem.label_ramp)


def mask(problem: Problem, labels: Ints, suffix: str) -> bytes:
    """A segmentation at its photograph's size. A PNG of two labels is black and white."""
    assert problem.original_shape is not None
    count = int(problem.mrf.label_counts.max())
    pixels = resampled(labels.ravel().astype(np.uint8)[cells_of(problem)], problem.original_shape)
    if suffix == "npy":
        return labelling_npy(problem, pixels)
    if count > 2:
        return encode_labelling(pixels, count, problem.label_ramp)
    Image.fromarray(255 * pixels).save(stream := io.BytesIO(), "png")
    return stream.getvalue()


def labelling_npy(_problem: Problem, labels: Ints) -> bytes:
    np.save(stream := io.BytesIO(), labels)
    return stream.getvalue()


def labelling_mpe(_problem: Problem, labels: Ints) -> bytes:
    return result_text(labels.ravel()).encode()


def disparity(problem: Problem, labels: Ints, suffix: str) -> bytes:
    values, stream = problem.disparity_map(labels).astype(np.float32), io.BytesIO()
    if suffix == "npy":
        np.save(stream, values)
    elif suffix == "pfm":
        Image.fromarray(values).save(stream, "ppm")
    else:  # KITTI keeps 0 for unknown pixels
        Image.fromarray(np.rint(KITTI_UNIT * values).clip(1, 2**16 - 1).astype(np.uint16)).save(stream, "png")
    return stream.getvalue()


def gaps_npz(request: ExportRequest) -> bytes:
    frame, stream = request.frame(), io.BytesIO()
    arrays = {
        name: getattr(frame, name)
        for name in ("step", "lower_bound", "energy", "labelling", "decoded", "edges", "method", "core")
    }
    arrays |= vars(frame.gaps) | {f"decoded_{name}": gaps for name, gaps in vars(frame.decoded_gaps).items()}
    arrays |= {"cluster_starts": frame.clusters.nodes.starts, "cluster_nodes": frame.clusters.nodes.nodes}
    if (given := request.run.given) is not None:
        arrays |= {"given": given, "given_energy": request.shown_problem.mrf.energy(given)}
    if given_gaps := request.given_gaps():
        arrays |= {f"given_{name}": gaps for name, gaps in vars(given_gaps).items()}
    arrays["is_exact"] = request.run.can_reach(request.shown_step)
    np.savez_compressed(stream, **arrays)
    return stream.getvalue()


def trace_csv(request: ExportRequest) -> bytes:
    rows, text = request.run.trace.rows, io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["step", *(rows.dtype.names or ())])
    writer.writerows(
        [step, PHASES[phase], *rest, METHODS[method]] for step, (phase, *rest, method) in enumerate(rows.tolist())
    )
    return text.getvalue().encode()


def model_uai(request: ExportRequest, logarithmic: bool) -> bytes:
    stream = io.BytesIO()
    stream.writelines(map(str.encode, model_lines(request.shown_problem.mrf, logarithmic)))
    return stream.getvalue()

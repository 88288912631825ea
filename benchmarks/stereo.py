"""The accurate preset beside OpenCV's SGBM, and beside alpha-expansion on the same energy. Needs `.[benchmarks]`."""

import argparse
import os
import time
from pathlib import Path
from unittest import mock

import cv2
import maxflow
import numpy as np
import skimage

from benchmarks.measure import DATA, one_thread, print_table
from lpdg_viz import MRF, Options, Problem, Solver, Stereo, read_disparity, read_image, solve, stereo_problem
from lpdg_viz.formats.images import read_mask
from lpdg_viz.problems.pictures import shrink, to_bytes
from lpdg_viz.solver.warmup import warm_up

# The scale, the labels, and the folder, pair, truth, mask and truth scale.
_SCENES = {
    "motorcycle-quarter": (0.25, 16, None),
    "motorcycle-half": (0.5, 32, None),
    "tsukuba": (1, 16, ("tsukuba", "imL.png", "imR.png", "truedisp.pgm", "nonocc.png", 16)),
    "venus": (1, 20, ("venus", "im2.ppm", "im6.ppm", "disp2.pgm", "nonocc.png", 8)),
    "teddy": (1, 64, ("teddy-2014", "im0.png", "im1.png", "disp0GT.pfm", "mask0nocc.png", 1)),
}


def _read(files: tuple | None, data: Path) -> tuple:
    if files is None:
        return *skimage.data.stereo_motorcycle(), None
    left, right, truth, mask = (data / "stereo" / files[0] / name for name in files[1:5])
    return read_image(left), read_image(right), read_disparity(truth, files[5]), read_mask(mask)


def _sgbm(left: np.ndarray, right: np.ndarray, labels: int) -> np.ndarray:
    """Eight paths, and the penalties that OpenCV's manual gives. Every pixel gets a value, as ours do."""
    count, area = -(-labels // 16) * 16, 3 * 3 * 3
    matcher = cv2.StereoSGBM.create(0, count, 3, 8 * area, 32 * area, 1, 63, 10, 100, 2, cv2.STEREO_SGBM_MODE_HH)
    # SGBM leaves out the first `count` columns, so they are padding.
    padded = [np.pad(picture, ((0, 0), (count, 0), (0, 0)), mode="edge") for picture in (left, right)]
    values = matcher.compute(*padded)[:, count:] / 16
    for row in values:
        if len(known := np.flatnonzero(row >= 0)):
            holes = np.flatnonzero(row < 0)
            after = np.searchsorted(known, holes)
            row[holes] = np.minimum(row[known[(after - 1).clip(0)]], row[known[after.clip(max=len(known) - 1)]])
    return values.ravel()


def _expansion(mrf: MRF) -> tuple[float, float, float]:
    """The final energy, the seconds until it was reached, and those of them within the max-flow code.

    PyMaxflow's own expansion has one weight for all edges, so each move's graph is built here.
    """
    start, cutting, unary = time.perf_counter(), 0.0, mrf.unary.reshape(mrf.node_count, -1)
    (first, second), nodes, count = mrf.edges.ends.T.copy(), np.arange(mrf.node_count), unary.shape[1]

    def cost(a: np.ndarray | int, b: np.ndarray | int) -> np.ndarray:
        return mrf.edges.weights * np.minimum(np.abs(a - b), mrf.edges.caps)

    labels, reached, alpha, failures = unary.argmin(axis=1), (0.0, 0.0), 0, 0
    graph = maxflow.GraphFloat(len(nodes), len(first))
    while failures < count:
        a, b = labels[first], labels[second]
        both_stay, second_moves, first_moves = cost(a, b), cost(a, alpha), cost(alpha, b)
        stay = unary[nodes, labels]
        # Half of an edge's capacity goes each way, which leaves the terminals little flow to pass along chains.
        half = (second_moves + first_moves - both_stay) / 2
        move = unary[:, alpha] - stay + np.bincount(first, first_moves - both_stay - half, len(nodes))
        move += np.bincount(second, second_moves - both_stay - half, len(nodes))
        graph.reset()
        graph.add_nodes(len(nodes))
        graph.add_edges(first, second, half, half)
        graph.add_grid_tedges(nodes, move.clip(min=0), (-move).clip(min=0))
        began = time.perf_counter()
        gain = -(graph.maxflow() + move.clip(max=0).sum())
        cutting += time.perf_counter() - began
        failures += 1
        if gain > 1e-6:
            labels = np.where(graph.get_grid_segments(nodes), alpha, labels)
            failures, reached = 1, (time.perf_counter() - start, cutting)
        alpha = (alpha + 1) % count
    return mrf.energy(labels), *reached


def _seconds_to(energy: float, problem: Problem) -> float:
    """From the model, as for alpha-expansion, to the end of the first step that reaches the energy."""
    start, solver = time.perf_counter(), Solver(problem)
    while solver.energy > energy and solver.status is None:
        solver.advance()
    return time.perf_counter() - start if solver.energy <= energy else np.inf


def _errors(problem: Problem, labellings: dict[str, np.ndarray]) -> dict[str, str]:
    return {name: f"{problem.error_percent(labels):.1f}%" for name, labels in labellings.items()}


def _scene(name: str, data: Path, with_expansion: bool) -> tuple[dict[str, str], dict[str, str]]:
    scale, labels, files = _SCENES[name]
    left, right, truth, mask = _read(files, data)
    settings = Stereo.accurate(scale=scale, labels=labels, fill_occlusions=True, subpixel=True)
    start = time.perf_counter()
    problem = stereo_problem(left, right, settings, truth=truth, mask=mask)
    building = time.perf_counter() - start
    pair = [to_bytes(shrink(picture, scale)) for picture in (left, right)]
    start = time.perf_counter()
    theirs = _sgbm(*pair, labels)
    matching = time.perf_counter() - start
    result = solve(problem, Options(tolerance=1e-3 * problem.mrf.node_count), time_limit=120)
    maps = {"SGBM": theirs, "Ours": result.labelling, "Filled and refined": problem.refined(result.labelling)}
    errors = {"Scene": name, **_errors(problem, maps), "SGBM's time": f"{matching:.2f} s"}
    errors |= {"Our time": f"{building + result.seconds:.1f} s", "Relative gap": f"{result.gap / result.energy:.0e}"}
    if not with_expansion:
        return errors, {}
    energy, seconds, cutting = _expansion(problem.mrf)
    alone = _seconds_to(energy, problem)
    with mock.patch.dict(os.environ, LPDG_THREADS=""):
        shared = _seconds_to(energy, problem)
    return errors, {
        "Scene": name,
        "Its energy above our bound": f"{energy / result.lower_bound - 1:.2%}",
        "Its time": f"{seconds:.1f} s",
        "Of that, max-flow": f"{cutting:.1f} s",
        "Our time to its energy": f"{alone:.2f} s, {seconds / alone:.1f}×",
        "On all cores": f"{shared:.2f} s, {seconds / shared:.1f}×",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder that holds stereo/")
    parser.add_argument("--scenes", nargs="+", choices=_SCENES, default=list(_SCENES))
    parser.add_argument("--expansion", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    warm_up()
    with one_thread():
        errors, races = zip(
            *(_scene(name, arguments.data, arguments.expansion) for name in arguments.scenes), strict=True
        )
    print_table("Off by more than 1", errors)
    if arguments.expansion:
        print_table("Alpha-expansion", races)


if __name__ == "__main__":
    main()

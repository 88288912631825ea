"""What a stereo run holds for each pixel and label, as it is and with the savings for large grids switched off."""

import contextlib
import json
import math
import sys
from unittest import mock

import skimage.data

from benchmarks.measure import DATA, measure, print_table
from lpdg_viz import Solver, Stereo, example, read_image, solve, stereo_problem

_SCENES = {
    "Tsukuba": ("tsukuba/imL.png", "tsukuba/imR.png", 16),
    "Venus": ("venus/im2.ppm", "venus/im6.ppm", 20),
    "Teddy": ("teddy-2014/im0.png", "teddy-2014/im1.png", 64),
    "motorcycle": ("", "", 64),
}
_MOTORCYCLE_GAP = 1e-4  # relative; the other scenes run to their certificates


def _is_close(solver: Solver) -> bool:
    return solver.energy - solver.lower_bound <= _MOTORCYCLE_GAP * solver.energy


def _run(scene: str) -> list[object]:
    *names, labels = _SCENES[scene]
    pair = [read_image(DATA / "stereo" / str(name)) for name in names if name] or skimage.data.stereo_motorcycle()
    mrf = stereo_problem(pair[0], pair[1], Stereo(labels=labels)).mrf
    result = solve(mrf, time_limit=600, callback=None if names[0] else _is_close)
    return [len(mrf.unary), result.status, result.clusters, result.seconds]


def main() -> None:
    command, rows = [sys.executable, "-m", __spec__.name], []
    measure([*command, "idle"])  # compiles
    idle = measure([*command, "idle"]).megabytes
    for scene in _SCENES:
        row = {"Scene": scene}
        for kind in ("lean", "whole"):
            run = measure([*command, kind, scene])
            entries, status, clusters, seconds = json.loads(run.output)
            row[f"{kind}: memory"] = f"{run.megabytes:,.0f} MB, {(run.megabytes - idle) * 2**20 / entries:.0f} bytes"
            row[f"{kind}: time"] = f"{seconds:.1f} s, {clusters} clusters, {status}"
        rows.append(row)
    print_table(f"Beyond an idle process of {idle:.0f} MB", rows)


if __name__ == "__main__":
    if not sys.argv[1:]:
        main()
    elif solve(example("triangle").mrf) and sys.argv[1] != "idle":
        never_lean = mock.patch("lpdg_viz.solver.dual.momentum._LEAN_LABELS", math.inf)
        with never_lean if sys.argv[1] == "whole" else contextlib.nullcontext():
            print(json.dumps(_run(sys.argv[2])))

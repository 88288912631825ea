"""What `lpdg stereo` holds for each pixel and label, as it is and with the savings for large grids switched off."""

import json
import math
import sys
import tempfile
from pathlib import Path

import skimage
from PIL import Image

from benchmarks.measure import DATA, lpdg, measure, print_table
from lpdg_viz import cli
from lpdg_viz.solver.dual import momentum

_TEDDY = [DATA / "stereo/teddy-2014" / name for name in ("im0.png", "im1.png")]
_MOTORCYCLE = [Path(skimage.data_dir) / f"motorcycle_{side}.png" for side in ("left", "right")]
_SCENES = {
    "Tsukuba": ([DATA / "stereo/tsukuba" / name for name in ("imL.png", "imR.png")], 16, []),
    "Venus": ([DATA / "stereo/venus" / name for name in ("im2.ppm", "im6.ppm")], 20, []),
    "Teddy": (_TEDDY, 64, []),
    "Teddy, accurate": (_TEDDY, 64, ["--preset", "accurate"]),
    # These stop at a relative gap of 1e-4.
    "motorcycle": (_MOTORCYCLE, 64, ["--tolerance", 190]),
    "motorcycle, accurate": (_MOTORCYCLE, 64, ["--preset", "accurate", "--tolerance", 500]),
}


def _row(scene: str, idle: float, folder: str) -> dict[str, str]:
    pair, labels, flags = _SCENES[scene]
    entries, row = math.prod(Image.open(pair[0]).size) * labels, {"Scene": f"{scene}, {labels} labels"}
    words = ["stereo", *pair, "--labels", labels, *flags, "--time-limit", 600, "--save-disparity", f"{folder}/map.pfm"]
    for kind, module in (("As it is", "lpdg_viz"), ("Without the savings", __spec__.name)):
        run = measure([sys.executable, "-m", module, *words, "--json"])
        result, each = json.loads(run.output), (run.megabytes - idle) * 2**20 / entries
        end = "certified" if result["status"] == "optimal" else f"gap {result['gap'] / result['energy']:.1e}"
        row[kind] = f"{run.megabytes:,.0f} MB, {each:.1f} bytes, {end} in {result['seconds']:.1f} s"
    return row


def main() -> None:
    idle = min(lpdg("example", "triangle")["megabytes"] for _ in range(2))  # the first may compile
    with tempfile.TemporaryDirectory() as folder:
        print_table(f"Beyond an idle process of {idle:.0f} MB", [_row(scene, idle, folder) for scene in _SCENES])


if __name__ == "__main__":
    if sys.argv[1:]:
        momentum._LEAN_LABELS = sys.maxsize  # noqa: SLF001
        sys.exit(cli.main())
    main()

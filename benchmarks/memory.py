"""What `lpdg stereo` holds for each pixel and label, and its time against that of another checkout."""

import argparse
import math
from pathlib import Path

import skimage
from PIL import Image

from benchmarks.measure import DATA, lpdg, print_table

_TSUKUBA = [DATA / "stereo/tsukuba" / name for name in ("imL.png", "imR.png")]
_VENUS = [DATA / "stereo/venus" / name for name in ("im2.ppm", "im6.ppm")]
_TEDDY = [DATA / "stereo/teddy-2014" / name for name in ("im0.png", "im1.png")]
_MOTORCYCLE = [Path(skimage.data_dir) / f"motorcycle_{side}.png" for side in ("left", "right")]
_ACCURATE = ["--preset", "accurate"]
_SCENES = {
    "Tsukuba": (_TSUKUBA, 16, []),
    "Tsukuba, accurate": (_TSUKUBA, 16, _ACCURATE),
    "Venus": (_VENUS, 20, []),
    "Venus, accurate": (_VENUS, 20, _ACCURATE),
    "Teddy": (_TEDDY, 64, []),
    "Teddy, accurate": (_TEDDY, 64, _ACCURATE),
    # These stop at a relative gap of 1e-4.
    "motorcycle": (_MOTORCYCLE, 64, ["--tolerance", 190]),
    "motorcycle, accurate": (_MOTORCYCLE, 64, [*_ACCURATE, "--tolerance", 500]),
}


def _row(scene: str, idle: dict[Path | None, float]) -> dict[str, str]:
    pair, labels, flags = _SCENES[scene]
    entries, row = math.prod(Image.open(pair[0]).size) * labels, {"Scene": f"{scene}, {labels} labels"}
    for checkout in idle:
        result = lpdg("stereo", *pair, "--labels", labels, *flags, "--time-limit", 600, checkout=checkout)
        megabytes = result["megabytes"]
        each, cell = (megabytes - idle[checkout]) * 2**20 / entries, "refused"
        if "status" in result:
            end = "certified" if result["status"] == "optimal" else f"gap {result['gap'] / result['energy']:.1e}"
            cell = f"{megabytes:,.0f} MB, {each:.1f} bytes, {end} in {result['seconds']:.1f} s"
        row["The other checkout" if checkout else "Here"] = cell
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, metavar="FOLDER", help="another checkout, such as the latest release")
    checkouts = dict.fromkeys([None, parser.parse_args().against])
    # The first run of each may compile.
    idle = {each: min(lpdg("example", "triangle", checkout=each)["megabytes"] for _ in range(2)) for each in checkouts}
    print_table(f"Beyond an idle process of {idle[None]:.0f} MB", [_row(scene, idle) for scene in _SCENES])


if __name__ == "__main__":
    main()

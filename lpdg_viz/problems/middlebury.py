"""Folders of Middlebury stereo scenes, as further examples."""

import math
import re
from functools import partial
from pathlib import Path

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import load, naming
from lpdg_viz.formats.images import read_disparity, read_image, read_mask
from lpdg_viz.problems.advice import advise, workable
from lpdg_viz.problems.examples import EXAMPLES, Example
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.stereo import Stereo, stereo_problem

# File names without their suffix, as the 2014, 2001 and 2003 sets and their evaluation kits have them.
_PAIRS = (("im2", "im6"), ("im0", "im1"), ("iml", "imr"), ("scene1.row3.col3", "scene1.row3.col4"))
_TRUTHS = ("disp0gt", "disp0", "disp2", "truedisp", "truedisp.row3.col3", "groundtruth")
_RESERVED = ("stereo", "picture", "model")  # the app's kinds of upload
_MASKS = ("mask0nocc", "nonocc", "occl")
# Truth in integers does not state its scale, but a set is known by its width: Tsukuba, then the three sizes of 2003.
_SCALE_BY_WIDTH, _SCALE_OF_2001 = {384: 16, 450: 4, 900: 2, 1800: 1}, 8


def catalogue(data: Path | None) -> dict[str, Example]:
    """The built-in examples, then each scene in `data` or its subfolders, named after its folder."""
    if data is None:
        return dict(EXAMPLES)
    if not data.is_dir():
        raise InputError(f"{data} is not a folder")
    scenes: dict[str, Example] = {}
    for folder in (data, *sorted(data.glob("*/")), *sorted(data.glob("*/*/"))):
        with naming(folder):
            scene = _scene(folder)
        if scene:
            name = folder.resolve().name
            is_taken = name in (*scenes, *EXAMPLES, *_RESERVED)
            scenes[f"{folder.resolve().parent.name}/{name}" if is_taken else name] = scene
    if not scenes:
        raise InputError(f"{data} holds no Middlebury scene: look for im0 and im1, im2 and im6, or imL and imR")
    return EXAMPLES | scenes


def _scene(folder: Path) -> Example | None:
    files = {path.stem.lower(): path for path in sorted(folder.glob("*.p[nbgpf][gm]"))}
    pair = next(([files[name] for name in names] for names in _PAIRS if set(names) <= files.keys()), None)
    if pair is None:
        return None
    truth, mask = (next((files[name] for name in names if name in files), None) for names in (_TRUTHS, _MASKS))
    left = read_image(pair[0])
    scale = 1 if truth and truth.suffix == ".pfm" else _SCALE_BY_WIDTH.get(left.shape[1], _SCALE_OF_2001)
    calibration = folder / "calib.txt"
    if stated := calibration.is_file() and re.search(r"ndisp\s*=\s*(\d+)", load(calibration).text()):
        disparity: float | None = int(stated[1]) - 1
    elif truth:
        disparity = 4 * math.ceil(np.nanmax(read_disparity(truth, scale), initial=1) / 4) - 1
    else:
        disparity = advise(left, read_image(pair[1])).disparity
    builder = partial(_problem, pair, truth, scale, mask if truth else None)
    description = "A Middlebury scene, by Scharstein, Szeliski and their colleagues."
    return Example(f"{folder.resolve().name} (stereo)", description, workable(left.shape, disparity), builder)


def _problem(pair: list[Path], truth: Path | None, scale: int, mask: Path | None, settings: Stereo) -> Problem:
    return stereo_problem(
        read_image(pair[0]),
        read_image(pair[1]),
        settings,
        truth=read_disparity(truth, scale) if truth else None,
        mask=read_mask(mask) if mask else None,
    )

"""Offer the Middlebury stereo scenes in a user's folder as further examples."""

import math
import re
from collections.abc import Container
from functools import partial
from pathlib import Path

import numpy as np

from lpdg_viz.errors import InputError, collecting_warnings
from lpdg_viz.formats.files import load, naming, without_comments
from lpdg_viz.formats.images import read_disparity, read_image, read_images, read_mask
from lpdg_viz.problems.disparity_range import advise, quick_settings
from lpdg_viz.problems.kind import Kind
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.stereo import Stereo, stereo_problem

# File names without their suffix, as the sets of 2001 to 2014 and their evaluation kits have them.
_VIEWS = ("view1", "view5")
_PAIRS = (("im2", "im6"), ("im0", "im1"), ("iml", "imr"), ("scene1.row3.col3", "scene1.row3.col4"), _VIEWS)
_TRUTHS = ("disp0gt", "disp0", "disp2", "truedisp", "truedisp.row3.col3", "groundtruth")
_SUFFIXES = (".bmp", ".tif", ".tiff", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".pfm")  # the later is preferred
_MASKS = ("mask0nocc", "nonocc", "occl")
# Truth in integers does not state its scale, but a set is known by its width: Tsukuba, then the three sizes of 2003.
_SCALE_BY_WIDTH, _SCALE_OF_2001 = {384: 16, 450: 4, 900: 2, 1800: 1}, 8
# The sets of 2005 and 2006 store the disparities of their full size, about this wide, at a half and a third too.
_FULL_WIDTH_OF_2005 = 1320


def catalogue(data: Path, taken: Container[str] = ()) -> dict[str, Kind]:
    """Find the scenes in `data` and its subfolders. Each is named "folder", or "parent/folder" if that is taken."""
    scenes: dict[str, Kind] = {}
    for folder in (data, *sorted(data.glob("*/")), *sorted(data.glob("*/*/"))):
        name = folder.resolve().name
        name = f"{folder.resolve().parent.name}/{name}" if name in scenes or name in taken else name
        # A scene's warnings are told when it is built.
        with naming(folder), collecting_warnings():
            if scene := _scene(name, folder):
                scenes[name] = scene
    return scenes


def _pictures(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.glob("*.*"))
    return {path.stem.lower(): path for suffix in _SUFFIXES for path in paths if path.suffix.lower() == suffix}


def _scene(name: str, folder: Path) -> Kind | None:
    """Describe the scene in a folder, with settings that suit it, or return None if the folder holds no pair."""
    files = _pictures(folder)
    if "disp1" in files:
        # The full downloads of 2005 and 2006 keep the views in a folder for each lighting and exposure.
        files = _pictures(folder / "Illum1" / "Exp1") | files
    names = next((names for names in _PAIRS if set(names) <= files.keys()), None)
    if names is None:
        return None
    # In 2014, disp1 belongs to the right view.
    pair, truths = [files[name] for name in names], ("disp1",) if names == _VIEWS else _TRUTHS
    truth, mask = (next((files[name] for name in kind if name in files), None) for kind in (truths, _MASKS))
    left = read_image(pair[0])
    if truth and truth.suffix.lower() == ".pfm":
        scale = 1
    elif names == _VIEWS:
        scale = max(round(_FULL_WIDTH_OF_2005 / left.shape[1]), 1)
    else:
        scale = _SCALE_BY_WIDTH.get(left.shape[1], _SCALE_OF_2001)
    if stated := _stated_labels(folder):
        disparity: float | None = stated - 1
    elif truth:
        disparity = 4 * math.ceil(np.nanmax(read_disparity(truth, scale), initial=1) / 4) - 1
    else:
        disparity = advise(*read_images(*pair)).disparity
    builder = partial(_problem, pair, truth, scale, mask if truth else None)
    description = "A Middlebury scene, by Scharstein, Szeliski and their colleagues."
    title = f"{folder.resolve().name} (stereo)"
    return Kind(name, title, description, quick_settings(left.shape, disparity), builder, is_from_data=True)


def _stated_labels(folder: Path) -> int | None:
    """Return the number of disparities, `ndisp`, from the folder's calib.txt if it states one."""
    for path in folder.glob("[cC][aA][lL][iI][bB].[tT][xX][tT]"):
        file = load(path)
        with naming(file.name):
            if stated := re.search(r"""(?i)\bndisp\b[ \t"'=:,;]*([^\s"',;]*)""", without_comments(file.text())):
                if not re.fullmatch(r"\+?\d{1,9}(\.\d*)?([eE]\+?0*\d)?", stated[1]):
                    raise InputError(f"ndisp is {stated[1][:20]!r}, not a number of disparities")
                return math.ceil(float(stated[1]))
    return None


def _problem(pair: list[Path], truth: Path | None, scale: int, mask: Path | None, settings: Stereo) -> Problem:
    left, right = read_images(*pair)
    return stereo_problem(
        left,
        right,
        settings,
        truth=read_disparity(truth, scale) if truth else None,
        mask=read_mask(mask) if mask else None,
    )

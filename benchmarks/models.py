"""The models that the solver is timed on: the examples, and the public ones if their folder is there."""

import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import skimage

from benchmarks.competition import evidence_of, models_in
from lpdg_viz import MRF, Stereo, example, read_image, read_uai, stereo_problem

_EXAMPLES = ("deconv-text", "deconv-maze", "deconv-qr", "deconv-rings", "deconv-blobs", "deconv-wide", "motorcycle")
_EXAMPLES += ("motorcycle-accurate", "layers", "coffee", "junction", "k30", "potts-grid", "spin-glass")
_PAIRS = {"venus": ("venus/im2.ppm", "venus/im6.ppm", 20), "teddy": ("teddy-2014/im0.png", "teddy-2014/im1.png", 64)}
FIELD_GRIDS = ("tsukuba", "venus", "teddy", "penguin", "house", "family", "pano")
FIELD_GRAPHS = ("cvpr3", "cvpr5", "chinese9", "chinese5")


def field_arrays(name: str, data: Path) -> Any:
    """Return a model of the folder `field` as that folder's own script defines it."""
    return runpy.run_path(str(data / "field" / "models.py"))["grid" if name in FIELD_GRIDS else "graph"](name)


def from_arrays(arrays: Any) -> MRF:
    if hasattr(arrays, "edges"):
        return MRF.from_edges(arrays.unary, arrays.edges, tables=arrays.tables)
    return MRF.from_cost_volume(*arrays[:3], label_costs=arrays.label_costs)


def _stereo(left: Path, right: Path, settings: Stereo) -> MRF:
    return stereo_problem(read_image(left), read_image(right), settings).mrf


def _denoising(photo: np.ndarray, labels: int, weight: float, cap: float) -> MRF:
    """Restore a noisy photograph with a hole, under a quadratic cost between neighbours."""
    greys, noise = np.arange(labels), np.random.default_rng(0).normal(0, labels / 14, photo.shape)
    costs = (np.rint(photo / 256 * labels + noise)[..., None] - greys) ** 2
    costs[30:50, 40:70] = 0
    return MRF.from_cost_volume(costs, weight, weight, label_costs=np.minimum((greys[:, None] - greys) ** 2, cap))


def _montage(photo: np.ndarray, count: int) -> MRF:
    """Stitch shifted copies of a photograph along seams that hardly show. Each must supply one patch."""
    random = np.random.default_rng(0)
    copies = np.stack([np.roll(1.0 * photo, random.integers(-4, 5, 2), (0, 1)) for _ in range(count)], axis=2)
    apart = np.rint(np.linalg.norm(copies[:, :, :, None] - copies[:, :, None], axis=4)) + 1 - np.eye(count)
    costs = np.zeros(copies.shape[:3])
    for copy, (row, column) in enumerate(random.integers(np.subtract(photo.shape[:2], 40), size=(count, 2))):
        costs[row : row + 40, column : column + 40] = 1e5 * (np.arange(count) != copy)
    return MRF.from_cost_volume(costs, apart[:, :-1] + apart[:, 1:], apart[:-1] + apart[1:])


def _glass(spins: int) -> MRF:
    """Couple every pair of spins, with Gaussian weights."""
    pairs = np.transpose(np.triu_indices(spins, 1))
    weights = np.random.default_rng(10).normal(size=len(pairs))
    return MRF.from_edges(np.zeros((spins, 2)), pairs, weights, np.array([[1, -1], [-1, 1]]))


# No constant was tuned on these. The first are like the field's models, from other pictures and weights.
_UNTUNED = {
    "camera, quadratic": lambda: _denoising(skimage.data.camera()[60:260:2, 160:360:2], 128, 2, np.inf),
    "coins, truncated quadratic": lambda: _denoising(skimage.data.coins()[::3, ::3], 128, 10, 120),
    "rocket montage": lambda: _montage(skimage.data.rocket(), 5),
    "chelsea montage": lambda: _montage(skimage.data.chelsea(), 7),
    "deconv-maze, box5": lambda: example("deconv-maze", kernel="box5").mrf,
    "glass of 70 spins": lambda: _glass(70),
}


def model_named(name: str, data: Path) -> MRF:
    """Build one of the models below, or read the UAI file at this path."""
    return builders(data).get(name, lambda: read_uai(name, evidence_of(Path(name))))()


def builders(data: Path) -> dict[str, Callable[[], MRF]]:
    """Return a function that builds each model, by the model's name."""
    found = {name: lambda name=name: example(name).mrf for name in _EXAMPLES}
    found["deconv-text, box5"] = lambda: example("deconv-text", kernel="box5").mrf
    found["astronaut montage"] = lambda: _montage(skimage.data.astronaut(), 4)
    found["coffee montage"] = lambda: _montage(skimage.data.coffee(), 6)
    found |= _UNTUNED
    if not data.is_dir():
        return found
    for path in [*sorted((data / "models").glob("*.xz")), *models_in([data / "uai"])]:
        found[path.name.split(".")[0]] = partial(read_uai, path, evidence_of(path))
    for name, (left, right, labels) in _PAIRS.items():
        for preset, settings in ((name, Stereo), (f"{name}, accurate", Stereo.accurate)):
            found[preset] = partial(_stereo, data / "stereo" / left, data / "stereo" / right, settings(labels=labels))
    for name in (*FIELD_GRIDS, *FIELD_GRAPHS):
        found[f"field {name}"] = lambda name=name: from_arrays(field_arrays(name, data))
    return found

"""The models that the solver is timed on: the examples, and the public ones if their folder is there."""

import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.competition import evidence_of, models_in
from lpdg_viz import MRF, Stereo, example, read_image, read_uai, stereo_problem

_EXAMPLES = ("deconv-text", "deconv-maze", "deconv-qr", "deconv-rings", "deconv-blobs", "deconv-wide", "motorcycle")
_EXAMPLES += ("motorcycle-accurate", "layers", "coffee", "junction", "k30", "potts-grid", "spin-glass")
_PAIRS = {"venus": ("venus/im2.ppm", "venus/im6.ppm", 20), "teddy": ("teddy-2014/im0.png", "teddy-2014/im1.png", 64)}
# Rows and columns. Whole, these take most of a minute to build, or to sweep a hundred times.
_CROPS = {"penguin": np.s_[60:100, 40:80], "house": np.s_[100:132, 100:132]}
_CROPS |= {"family": np.s_[200:320, 300:460], "pano": np.s_[180:280, 400:560]}


def _field_grid(build: Callable[[str], tuple], name: str) -> MRF:
    (unary, horizontal, vertical, label_costs), crop = build(name), _CROPS.get(name, np.s_[:, :])
    rows, columns, labels = (unary := unary[crop]).shape
    horizontal, vertical = horizontal[crop][:, : columns - 1], vertical[crop][: rows - 1]
    if label_costs is not None:
        return MRF.from_cost_volume(unary, horizontal, vertical, label_costs=label_costs)
    nodes = np.arange(rows * columns).reshape(rows, columns)
    edges = np.c_[np.append(nodes[:, :-1], nodes[:-1]), np.append(nodes[:, 1:], nodes[1:])]
    return _from_tables(unary, edges, np.append(horizontal, vertical).reshape(-1, labels, labels))


def _stereo(left: Path, right: Path, settings: Stereo) -> MRF:
    return stereo_problem(read_image(left), read_image(right), settings).mrf


def _from_tables(unary: np.ndarray, edges: np.ndarray, tables: np.ndarray) -> MRF:
    costs = unary.reshape(-1, unary.shape[-1])
    factors = [*(((node,), row) for node, row in enumerate(costs)), *zip(edges, tables, strict=True)]
    return MRF.from_factors([costs.shape[1]] * len(costs), factors)


def model_named(name: str, data: Path) -> MRF:
    """Build one of the models below, or read the UAI file at this path."""
    return builders(data).get(name, lambda: read_uai(name, evidence_of(Path(name))))()


def builders(data: Path) -> dict[str, Callable[[], MRF]]:
    """Return a function that builds each model, by the model's name."""
    found = {name: lambda name=name: example(name).mrf for name in _EXAMPLES}
    found["deconv-text, box5"] = lambda: example("deconv-text", kernel="box5").mrf
    if not data.is_dir():
        return found
    for path in [*sorted((data / "models").glob("*.xz")), *models_in([data / "uai"])]:
        found[path.name.split(".")[0]] = partial(read_uai, path, evidence_of(path))
    for name, (left, right, labels) in _PAIRS.items():
        for preset, settings in ((name, Stereo), (f"{name}, accurate", Stereo.accurate)):
            found[preset] = partial(_stereo, data / "stereo" / left, data / "stereo" / right, settings(labels=labels))
    field = runpy.run_path(str(data / "field" / "models.py"))
    for name in ("tsukuba", "venus", "teddy", *_CROPS):
        found[f"field {name}"] = partial(_field_grid, field["grid"], name)
    for name in ("cvpr3", "cvpr5", "chinese9"):
        found[f"field {name}"] = lambda name=name: _from_tables(*field["graph"](name))
    return found

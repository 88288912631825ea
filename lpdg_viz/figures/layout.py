"""How a problem is laid out: as pixels, segments, a graph or a matrix. In each, nodes lie about one unit apart."""

import math
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats, Ints, starts_of
from lpdg_viz.figures.positions import graph_positions, is_dense
from lpdg_viz.problems.pictures import LONGEST_SIDE, for_painters, sample
from lpdg_viz.problems.problem import Problem

_FEWEST_IN_MATRIX = 12
_FEWEST_CELLS = 150  # a picture is divided among at least this many nodes, so that a few are not drawn huge


def layout_of(problem: Problem) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Choose a problem's layout, and return the entries of the scene's header and arrays that describe it."""
    mrf, image, count = problem.mrf, problem.image, problem.mrf.node_count
    arrays: dict[str, np.ndarray] = {}
    if problem.segments is not None:
        layout, shrinkage = "segments", min(LONGEST_SIDE / max(problem.segments.shape), 1)
        unit = _unit(problem.segments.shape, count)
        height, width = (side / unit for side in problem.segments.shape)
        arrays["positions"] = _centres(problem.segments, count) / unit
        arrays["segments"] = segments = sample(problem.segments, shrinkage)
        arrays["borders.starts"], arrays["borders.lines"] = _borders(segments, mrf.edges.ends, count)
    elif problem.positions is not None and image is not None:
        layout, unit = "graph", _unit(image.shape, count)
        height, width = (side / unit for side in image.shape[:2])
        arrays["positions"] = (problem.positions + 0.5) / unit
    elif mrf.shape and problem.positions is None:
        layout, (height, width) = "pixels", mrf.shape
    else:
        layout = "graph"
        if problem.positions is not None:
            spans = np.ptp(problem.positions, axis=0)
            unit = max(math.sqrt(spans.prod() / count), spans.max() / count) or 1
            arrays["positions"] = (problem.positions - problem.positions.min(axis=0)) / unit + 0.5
        elif count >= _FEWEST_IN_MATRIX and not mrf.factors and is_dense(count, len(mrf.edges)):
            layout, arrays["positions"] = "matrix", np.arange(count).repeat(2).reshape(-1, 2) + 0.5
        else:
            arrays["positions"] = graph_positions(mrf)
        width, height = (arrays["positions"].max(axis=0) + 0.5).tolist()
    if "positions" in arrays:
        arrays["positions"] = arrays["positions"].astype(np.float32)
    if image is not None:
        arrays["image"] = for_painters(image, mrf.shape)
    sizes: dict[str, Any] = {name: arrays[name].shape[1::-1] for name in ("image", "segments") if name in arrays}
    sizes |= {"picture": problem.pictures.size} if problem.pictures else {}
    return {"layout": layout, "isGrid": layout == "pixels", "width": width, "height": height, "sizes": sizes}, arrays


def _unit(shape: tuple[int, ...], count: int) -> float:
    """Return the typical distance between nodes, in pixels of a picture of this shape."""
    return math.sqrt(shape[0] * shape[1] / max(count, _FEWEST_CELLS))


def _centres(segments: np.ndarray, count: int) -> Floats:
    """Return, for each segment, its pixel nearest to its centroid. A node without pixels is put at the corner."""
    rows, columns = np.nonzero(segments >= 0)
    nodes = segments[rows, columns]
    sizes = np.bincount(nodes, minlength=count)
    centres = np.stack([np.bincount(nodes, axis, count) for axis in (columns, rows)], 1) / sizes.clip(min=1)[:, None]
    x, y = np.rint(centres).astype(int).T
    strays = np.flatnonzero((segments[y, x] != np.arange(count))[nodes])
    points, owners = np.stack([columns[strays], rows[strays]], 1), nodes[strays]
    order = np.lexsort((np.hypot(*(points - centres[owners]).T), owners))
    moved, nearest = np.unique(owners[order], return_index=True)
    centres[moved] = points[order[nearest]]
    return centres + 0.5


def _borders(segments: np.ndarray, ends: Ints, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the border between the two segments of each edge, as `starts` and `lines`.

    Edge e has the rows `lines[starts[e] : starts[e + 1]]`, each a straight line (x0, y0, x1, y1) in pixels.
    """
    lines, pairs = [], []
    for is_upright, nodes in ((False, segments), (True, segments.T)):
        low, high = np.minimum(nodes[:-1], nodes[1:]).astype(np.int64), np.maximum(nodes[:-1], nodes[1:])
        pair = np.pad(np.where((low >= 0) & (low != high), low * count + high, 0), ((1, 0), (1, 1)))
        across, along = np.nonzero(np.diff(pair))
        runs = np.flatnonzero(keys := pair[across, along + 1])
        corners = np.stack([along[runs], across[runs], along[runs + 1], across[runs]], axis=1)
        lines.append(corners[:, [1, 0, 3, 2]] if is_upright else corners)
        pairs.append(keys[runs])
    order = np.argsort(found := np.concatenate(pairs), kind="stable")
    first, last = (np.searchsorted(found[order], ends @ [count, 1], side) for side in ("left", "right"))
    starts = starts_of(last - first)
    chosen = order[np.arange(starts[-1]) + np.repeat(first - starts[:-1], last - first)]
    return starts.astype(np.int32), np.concatenate(lines)[chosen].astype(np.uint16)

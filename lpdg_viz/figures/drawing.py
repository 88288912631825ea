"""The geometry that turns a scene's nodes, edges and clusters into pixels, lines and outlines.

viewer/src/geometry.js computes the same geometry for the browser.
"""

import itertools
from collections.abc import Iterable

import numpy as np
from skimage import measure

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.figures.positions import outline
from lpdg_viz.figures.scene import Payload


class Drawing:
    """Where everything in one scene is drawn.

    `points` holds each node's (x, y). If nodes are drawn as areas, `cells` holds each pixel's node, or -1.
    """

    def __init__(self, scene: Payload) -> None:
        self._scene, self._arrays = header, arrays = scene
        self.layout, self.size, self.cells = (
            header["layout"],
            (header["width"], header["height"]),
            arrays.get("segments"),
        )
        if self.layout == "pixels":
            self.cells = np.arange(header["nodeCount"]).reshape(self.size[::-1])
            self.points = np.stack(np.divmod(self.cells.ravel(), header["width"])[::-1], axis=1) + 0.5
        else:
            self.points = arrays["positions"]

    def spread(self, values: np.ndarray, blank: float = 0) -> np.ndarray:
        """Return an image in which each pixel has its node's value, or `blank` if it has no node."""
        return np.concatenate([values, np.full_like(values[:1], blank)])[self.cells]

    def photograph(self) -> Floats | None:
        """Return the problem's picture as RGB from 0 to 1, muted so that the layers stand out."""
        if (image := self._arrays.get("image")) is None:
            return None
        return np.broadcast_to(12 + 0.5 * image.mean(2, keepdims=True) + 0.25 * image, (*image.shape[:2], 3)) / 255

    def seams(self) -> np.ndarray:
        """Return a mask of the pixels whose segment differs from the one to the left or above."""
        cells = self._arrays["segments"]
        return (np.diff(cells, axis=0, prepend=cells[:1]) != 0) | (np.diff(cells, axis=1, prepend=cells[:, :1]) != 0)

    def covered(self, clusters: Iterable[Ints]) -> np.ndarray:
        """Flag the nodes of these clusters. On a grid a small one covers its bounding box, or it would leave holes."""
        flags = np.zeros(len(self.points), bool)
        for nodes in clusters:
            flags[nodes], (low, high) = True, np.sort(self.points[nodes].astype(int), axis=0)[[0, -1]]
            if self.layout == "pixels" and self.cells is not None and (high - low).max() < self._scene["widestBox"]:
                flags[self.cells[low[1] : high[1] + 1, low[0] : high[0] + 1]] = True
        return flags

    def rim(self, is_inside: np.ndarray) -> list[Floats]:
        """Return the closed paths round the marked nodes, in a layout whose nodes are areas."""
        inside = np.pad(self.spread(is_inside) != 0, 1).repeat(2, axis=0).repeat(2, axis=1)
        pixel = np.divide(self.size, np.subtract(inside.shape[::-1], 4) / 2)
        # At twice the size, each point of a contour is nearest to a corner of the pixels.
        paths = (np.rint((path[:, ::-1] - 1.5) / 2 + 1e-3) for path in measure.find_contours(inside, 0.5))
        return [path[np.diff(path, axis=0, prepend=np.nan).any(axis=1)] * pixel for path in paths]

    def lines(self, edges: Ints, ends: Ints) -> list[Floats]:
        """Return a path for each of `edges`, which are row numbers of `ends`.

        A path is the border between the edge's two nodes, or a line that joins them. NaN separates its pieces.
        """
        lines = self.points[ends[edges]]
        if self._scene["isFourConnected"]:
            middles = lines.mean(axis=1, keepdims=True)
            is_side = np.abs(np.diff(lines, axis=1)).sum(axis=2, keepdims=True) <= 1
            lines = np.where(is_side, middles + (lines - middles)[..., ::-1], lines)
        if self.layout != "segments":
            return list(lines)
        starts, pixel = self._arrays["borders.starts"], np.divide(self.size, self._scene["sizes"]["segments"])
        borders = self._arrays["borders.lines"].reshape(-1, 2, 2) * pixel
        borders = np.pad(borders, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        starts = np.pad(starts, (0, len(ends) + 1 - len(starts)), "edge")
        paths = (borders[starts[edge] : starts[edge + 1]].reshape(-1, 2) for edge in edges)
        return [path if len(path) else line for path, line in zip(paths, lines, strict=True)]

    def matrix(self, ends: Ints, values: np.ndarray, blank: float = 0) -> np.ndarray:
        """Return an adjacency matrix with the edges' values below the diagonal. The upper half is kept for clusters."""
        cells = np.full((len(self.points), len(self.points), *values.shape[1:]), blank, values.dtype)
        cells[ends[:, 1], ends[:, 0]] = values
        return cells

    def outline(self, nodes: Ints, is_cycle: bool) -> Floats:
        """Return a cluster's polygon: round its nodes or, in a matrix, round its edges' cells above the diagonal."""
        if self.layout != "matrix":
            return outline(self.points[nodes], is_cycle)
        pairs = zip(nodes, np.roll(nodes, -1), strict=True) if is_cycle else itertools.combinations(nodes, 2)
        return outline(np.sort(list(pairs))[:, ::-1] + 0.5, is_cycle)

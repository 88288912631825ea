"""Grids: their edges, and how to tell that a bare graph is one."""

import numpy as np

from lpdg_viz.arrays import Ints

# A 5x5 blur couples pixels up to four apart.
_MAX_REACH = 4


def neighbour_pairs(shape: tuple[int, int], down: int, right: int) -> Ints:
    """All pairs (pixel, pixel + offset) inside the grid, in row-major order of the first. `down` >= 0."""
    rows, columns = shape
    left_margin, right_margin = max(0, -right), max(0, right)
    pixels = np.arange(rows * columns).reshape(shape)
    first = pixels[: max(0, rows - down), left_margin : max(0, columns - right_margin)].ravel()
    return np.stack([first, first + down * columns + right], axis=1)


def find_grid(node_count: int, ends: Ints) -> tuple[int, int] | None:
    """The (rows, columns) of the row-major grid whose short-range pairs these edges are, if any."""
    steps = ends[:, 1] - ends[:, 0]
    if len(ends) < node_count or steps.max() > node_count // 2 + _MAX_REACH:
        return None
    counts = np.bincount(steps)
    if np.count_nonzero(counts) > 2 * _MAX_REACH * (_MAX_REACH + 1):
        return None
    best, best_reach = None, _MAX_REACH + 1
    for columns in np.flatnonzero(counts).tolist():
        rows = node_count // columns
        # Most vertical neighbours must be joined, or any sparse graph would pass.
        if columns < 2 or rows * columns != node_count or 2 * counts[columns] < node_count - columns:
            continue
        row, column = np.divmod(ends, columns)
        reach = max(np.abs(np.diff(row)).max(), np.abs(np.diff(column)).max())
        if reach < min(best_reach, max(2, min(rows, columns) - 1)):
            best, best_reach = (rows, columns), reach
    return best

"""List the edges of a pixel grid, and recognise a grid from its edges alone."""

import numpy as np

from lpdg_viz.arrays import Ints

# The longest edge of a grid, in pixels. A blur 15 pixels wide couples pixels up to 14 apart.
MAX_REACH = 14
_NEAR = 4  # edges up to this long are accepted in any grid


def neighbour_pairs(shape: tuple[int, int], down: int, right: int) -> Ints:
    """All pairs (pixel, pixel + offset) inside the grid, in row-major order of the first. `down` >= 0."""
    rows, columns = shape
    left_margin, right_margin = max(0, -right), max(0, right)
    pixels = np.arange(rows * columns).reshape(shape)
    first = pixels[: max(0, rows - down), left_margin : max(0, columns - right_margin)].ravel()
    return np.stack([first, first + down * columns + right], axis=1)


def find_grid(node_count: int, ends: Ints) -> tuple[int, int] | None:
    """Return (rows, columns) if the edges join only nearby pixels of a grid numbered row by row, and else None."""
    steps = ends[:, 1] - ends[:, 0]
    if len(ends) < node_count:
        return None
    counts = np.bincount(steps)
    if (kinds := np.count_nonzero(counts)) > 2 * MAX_REACH * (MAX_REACH + 1):
        return None
    # A long blur joins pixels at many distances. A few long steps are more likely a lattice in three dimensions.
    best, best_reach = None, min(max(_NEAR, int(kinds)), MAX_REACH) + 1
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

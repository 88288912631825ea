"""Checking what ties a model to a picture: the photograph, its segments, the nodes' positions and the labels' names."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.levels import as_plane, stretched
from lpdg_viz.model import MRF
from lpdg_viz.model.conversion import as_integers, as_numbers
from lpdg_viz.problems.pictures import NEARLY_BLACK, as_picture, in_byte_range, size_of, to_bytes

_UNDERSHOOT = 0.05  # how far below black interpolation may carry a picture, as a part of its brightest value


def as_photograph(values: ArrayLike) -> np.ndarray:
    """Return a picture to draw, as bytes of the shape (rows, columns, 1 or 3). An alpha channel is dropped.

    Values that would be drawn black, such as those of a normalised image, are stretched from black to white.
    """
    array = as_numbers(values, "the image")
    image = as_picture(array[..., :-1] if array.shape[2:] in ((2,), (4,)) else array, "the image")
    low, high = float(image.min()), float(image.max())
    if image.dtype == np.uint8 and high != 1:
        return image
    if low < high and low < -_UNDERSHOOT * high:
        return to_bytes(stretched(image, low, high))
    levels = in_byte_range(image, high, "the image")
    return to_bytes(stretched(image, low, high) if low < high and levels.max() <= NEARLY_BLACK else levels)


def check_covers(image: np.ndarray, cells: tuple[int, ...], what: str, name: str = "the image") -> None:
    """Refuse an image unless it has the shape `cells`, or is an enlargement of that shape up to rounding."""
    sides, counts = np.array(image.shape[:2]), np.array(cells)
    if (sides < counts).any() or ((counts - 1) / sides).max() >= ((counts + 1) / sides).min():
        raise InputError(f"{name} is {size_of(image.shape)}, but {what}; it must be that size, or an enlargement")


def as_segments(values: ArrayLike, node_count: int) -> np.ndarray:
    """Check a map of segments, and return each pixel's node, counted from 0, or -1 for none."""
    segments = as_plane(as_numbers(values, "the segments", masked=-1))
    if segments.ndim != 2 or not segments.size:
        raise InputError(f"the segments must be a 2-D array of each pixel's node, not of the shape {segments.shape}")
    used = np.unique(segments).astype(np.float64)
    if not (np.isfinite(used).all() and (used == np.rint(used)).all() and used[0] >= -1 and used[-1] >= 0):
        raise InputError("the segments must be whole numbers: each pixel's node, or -1 for none")
    used = used[used >= 0]
    first, last = int(used[0]), int(used[-1])
    # Numbers from 1 often come with a model of `segments.max() + 1` nodes, whose node 0 has no pixel.
    if len(used) != last - first + 1 or (first, last - node_count) not in ((0, -1), (1, 0), (1, -1)):
        raise InputError(
            f"there are {len(used):,} segments, numbered from {first:,} to {last:,}, but the model has {node_count:,} "
            "nodes; number them in a row from 0 or 1, with -1 for a pixel of no node"
        )
    return (segments.astype(np.int32, order="C") - (last == node_count)).clip(min=-1)


def by_segment(pixels: np.ndarray, segments: Ints, mrf: MRF) -> Ints:
    """Return each node's commonest label, given a label for each pixel. Pixels of no node may hold anything."""
    is_used, most = segments.ravel() >= 0, int(mrf.label_counts.max())
    labels = as_integers(pixels.ravel()[is_used], "labels")
    if len(wrong := labels[(labels < 0) | (labels >= most)]):
        raise InputError(f"the labelling holds {wrong[0]}, but the model's labels go from 0 to {most - 1}")
    pairs, counts = np.unique(segments.ravel()[is_used].astype(np.int64) * most + labels, return_counts=True)
    nodes, votes = np.divmod(pairs[np.argsort(-counts, kind="stable")], most)
    covered, firsts, kinds = np.unique(nodes, return_index=True, return_counts=True)
    if mixed := np.count_nonzero(kinds > 1):
        warn(f"the labelling varies within {mixed:,} of the segments; each takes its commonest label")
    labelling = np.zeros(mrf.node_count, np.int64)
    labelling[covered] = votes[firsts]
    if covered[0] > 0:  # segments that are numbered from 1 may leave node 0 without a pixel
        labelling[0] = mrf.unary[: mrf.label_counts[0]].argmin()
        if (mrf.edges.ends[:, 0] == 0).any() or any(factor.scope[0] == 0 for factor in mrf.factors):
            warn(f"node 0 has no pixel, so it takes its cheapest label, {labelling[0]}")
    return labelling


def as_positions(values: ArrayLike, node_count: int, picture: np.ndarray | None) -> Floats:
    """Check that there is an (x, y) for each node, inside the picture if there is one."""
    positions = as_numbers(values, "the positions").astype(np.float64)
    if positions.shape != (node_count, 2):
        raise InputError(f"the positions have the shape {positions.shape}, but the model needs {(node_count, 2)}")
    if not (np.abs(positions) < 1e100).all():
        raise InputError("the positions hold values that are not finite")
    if picture is not None and (is_outside := (positions < -0.5) | (positions > picture.shape[1::-1])).any():
        x, y = positions[node := int(is_outside.any(axis=1).argmax())]
        raise InputError(
            f"node {node} at ({x:g}, {y:g}) lies outside the image, which is {size_of(picture.shape)}; "
            "a position is (x, y): the column, then the row"
        )
    return positions


def as_names(names: Iterable[object], label_count: int) -> tuple[str, ...]:
    """Check that there is one name for each label, and return the names as text."""
    if isinstance(names, str | bytes | dict | set) or not isinstance(names, Iterable):
        raise InputError(f"the label names must be a list with a name for each label, not {names!r}")
    texts = tuple(map(as_text, names))
    if len(texts) != label_count:
        raise InputError(f"the model has {label_count} labels, and needs as many label names, not {len(texts)}")
    return texts


def as_text(value: object) -> str:
    """Convert to text that any page or export can encode. A file's name may hold bytes that are not valid UTF-8."""
    return str(value).encode(errors="replace").decode()

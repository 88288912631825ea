"""How a user wants a labelling to look: a colour for each label, or a picture that their own function draws."""

import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError, as_sentence, warn
from lpdg_viz.formats.levels import white_level
from lpdg_viz.model import MRF
from lpdg_viz.model.conversion import as_numbers
from lpdg_viz.problems.pictures import as_picture, for_painters, size_of, to_bytes
from lpdg_viz.problems.placing import as_text, check_covers
from lpdg_viz.solver.strategies.own import describe_error

Render = Callable[[Ints], ArrayLike]
_WHAT = "the picture from render"
_FALLBACK = "so its labels are drawn as colours"
_RECENT = 4  # a frame has up to three labellings, and seldom more than one of them is new


def as_label_colors(values: ArrayLike, label_count: int) -> np.ndarray:
    """Check that there is a grey level or an RGB colour for each label, and return bytes of the shape (labels, 3)."""
    colours = as_numbers(values, "label_colors")
    if colours.shape not in ((label_count,), (label_count, 3)):
        raise InputError(
            f"label_colors has the shape {colours.shape}, but the model's labels need "
            f"{(label_count,)} for grey levels or {(label_count, 3)} for red, green and blue"
        )
    if len(stray := colours[~((colours >= 0) & (colours <= 255))]):
        raise InputError(f"label_colors must go from 0 to 255, but it holds {stray[0]:g}")
    if 0 < colours.max() <= 1:
        raise InputError("label_colors goes from 0 to 255, so values up to 1 are all black; multiply them by 255")
    return to_bytes(np.broadcast_to(colours.reshape(label_count, -1).astype(float), (label_count, 3)))


def key_of(labelling: np.ndarray) -> bytes:
    """Return a digest of a labelling, which is the same for any type of integer."""
    return hashlib.sha256(labelling.astype(np.int32).tobytes()).digest()


class Rendered(NamedTuple):
    """A labelling's picture, or a sentence on why it has none."""

    pixels: np.ndarray | None  # RGB bytes, row by row
    note: str = ""


class Pictures:
    """The pictures of a problem's labellings, all of one size. This class has only those that a saved run holds."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = size  # width and height, as painters get them
        self.stored: dict[bytes, Callable[[], np.ndarray]] = {}  # what unpacks each picture, by its labelling's key
        self._recent: dict[bytes, Rendered] = {}

    def of(self, labelling: Ints) -> Rendered:
        """Return a labelling's picture, which is not made again if it was asked for recently."""
        key, recent = key_of(labelling), self._recent  # never changed in place, since threads share a problem
        found = recent.get(key) or (Rendered(self.stored[key]()) if key in self.stored else self._draw(labelling))
        self._recent = dict([*(item for item in recent.items() if item[0] != key), (key, found)][-_RECENT:])
        return found

    def _draw(self, _labelling: Ints) -> Rendered:
        return Rendered(None, f"The saved run has no picture of this labelling, {_FALLBACK}.")


class RenderedPictures(Pictures):
    """The pictures that a user's function draws. It is tried at once, so that most mistakes show before a run."""

    def __init__(self, render: Render, mrf: MRF, cells: tuple[int, ...] | None) -> None:
        if not callable(render):
            raise InputError(f"render must be a function from a labelling to a picture, not a {type(render).__name__}")
        if cells is None:
            raise InputError("render needs a place for its picture: a grid, segments, or positions over an image")
        self.render, self.mrf, self.cells, self._has_warned = render, mrf, cells, False
        first = self._call(np.arange(mrf.node_count) % mrf.label_counts)
        check_covers(first, cells, f"the problem is {size_of(cells)}", _WHAT)
        # White is chosen once, or a dark picture would be drawn on another scale than the rest.
        self._shape, self._white = first.shape[:2], white_level(float(first.max()), first.dtype != np.uint16, _WHAT)
        height, width = self._as_bytes(first).shape[:2]
        super().__init__((width, height))

    def _call(self, labelling: Ints) -> np.ndarray:
        try:
            drawn = self.render(labelling.astype(np.int64).reshape(self.mrf.shape or -1))
        except (Exception, SystemExit) as error:
            raise InputError(f"render raised {as_text(describe_error(error))}") from error
        if drawn is None:
            raise InputError("render returned None, not a picture")
        array = as_numbers(drawn, _WHAT)
        return as_picture(array[..., :-1] if array.shape[2:] in ((2,), (4,)) else array, _WHAT)

    def _as_bytes(self, picture: np.ndarray) -> np.ndarray:
        if picture.shape[:2] != self._shape:
            raise InputError(f"{_WHAT} is {size_of(picture.shape)}, but its first was {size_of(self._shape)}")
        if picture.dtype != np.uint8 or self._white != 255:
            picture = to_bytes(picture * np.float32(255 / self._white))
        small = for_painters(picture, self.mrf.shape)
        return small.repeat(3 // small.shape[2], axis=2)  # a copy, since the function may reuse its array

    def _draw(self, labelling: Ints) -> Rendered:
        try:
            return Rendered(self._as_bytes(self._call(labelling)).ravel())
        except InputError as error:
            if not self._has_warned:
                self._has_warned = True
                warn(f"a labelling has no picture, {_FALLBACK}: {error}")
            return Rendered(None, as_sentence(f"this labelling has no picture, {_FALLBACK}: {error}"))

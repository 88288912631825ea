"""Keeps the pictures of a run's labellings in its packed frames, so that a saved run needs no `render` function."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.history.packing import pack, unpack
from lpdg_viz.history.run import Run
from lpdg_viz.problems.appearance import Pictures, key_of
from lpdg_viz.solver.frame import STOPPED, Status


def landmark_pictures(run: Run, status: Status | None) -> Iterator[bytes]:
    """Yield packed blocks with the labellings and pictures that a default figure may show.

    The stored frames do not suffice: a large run's are thinned, and a stopped run improves its labelling on opening.
    """
    run, frames = run.fork(), []
    for step in (run.trace.first_stop, run.head):
        run.fill_in([step])
        frames += [run.frames[step]] if step in run.frames else []
    if status in STOPPED:
        run.stop(status)
        frames.append(run.packed_frame())
    for _, arrays in map(unpack, frames):
        yield pack({}, {name: array for name, array in arrays.items() if name.endswith((".labels", ".picture"))})


def offer_pictures(pictures: Pictures | None, block: bytes, arrays: Mapping[str, np.ndarray]) -> None:
    """Let `pictures` find those in a packed block from a file. `arrays` is the block's content."""
    for name in (name for name in arrays if name.endswith(".picture")):
        if pictures is None or arrays[name].dtype != np.uint8 or len(arrays[name]) != 3 * np.prod(pictures.size):
            raise InputError("a picture does not belong to the run")
        pictures.stored[key_of(arrays[name.replace(".picture", ".labels")])] = partial(_array_in, block, name)


def _array_in(block: bytes, name: str) -> np.ndarray:
    return unpack(block)[1][name]

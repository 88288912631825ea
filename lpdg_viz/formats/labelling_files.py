"""Read a labelling that the user supplies: a NumPy array, an image, or a UAI result file."""

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import File, naming, without_comments
from lpdg_viz.formats.images import read_indices, read_numbers
from lpdg_viz.formats.numbers import parse_numbers

PICTURE_SUFFIXES = (".png", ".tif", ".tiff", ".pgm", ".pbm", ".bmp", ".gif")
SUFFIXES = (".npy", ".mpe", *PICTURE_SUFFIXES)


def read_labels(file: File) -> np.ndarray:
    """Return the labels in a file, in the shape that the file gives them. They are not yet checked."""
    if file.format in PICTURE_SUFFIXES:
        return read_indices(file)
    with naming(file.name):
        if file.format not in SUFFIXES:
            raise InputError("a labelling must be an NPY, PNG or MPE file, or a TIFF, PGM, PBM, BMP or GIF")
        return read_numbers(file) if file.format == ".npy" else _parse_result(file.text())


def _parse_result(text: str) -> np.ndarray:
    """Read UAI's result format. Solvers append better labellings after -BEGIN-, and some write a 1 first."""
    words = without_comments(text).rpartition("-BEGIN-")[2].split()
    numbers = parse_numbers(" ".join(word for word in words if word not in ("MPE", "MAP")))
    for start in (0, 1):
        if len(numbers) > start + 1 and numbers[start] == len(numbers) - start - 1 and (numbers[:start] == 1).all():
            return numbers[start + 1 :]
    raise InputError("after the word MPE must come the number of variables, and then that many labels")

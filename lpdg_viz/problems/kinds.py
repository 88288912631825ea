"""The registry of every kind of problem (built-in examples, then the user's files), in the order of the app's menu."""

from pathlib import Path
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.formats.files import FilePath
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.problems.kind import Kind as Kind
from lpdg_viz.problems.middlebury import catalogue
from lpdg_viz.problems.problem import Problem, keeping_warnings
from lpdg_viz.problems.published import published
from lpdg_viz.problems.uploads import UPLOADS

KINDS: dict[str, Kind] = EXAMPLES | {kind.name: kind for kind in UPLOADS}


def register(kind: Kind) -> None:
    """Add a kind to the registry, replacing any of the same name. Examples stay ahead of kinds that take files."""
    KINDS[kind.name] = kind
    for name in [name for name, other in KINDS.items() if not other.is_example]:
        KINDS[name] = KINDS.pop(name)


def examples(folder: Path | None = None) -> dict[str, Kind]:
    """The kinds that take no file, and those found in a folder."""
    return {name: kind for name, kind in KINDS.items() if kind.is_example} | found_in(folder)


def found_in(folder: Path | None) -> dict[str, Kind]:
    """Return the published models and the Middlebury scenes in a folder, which must hold at least one."""
    if folder is None:
        return {}
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    models, taken = published(folder), {name for name, kind in KINDS.items() if not kind.is_from_data}
    if not (found := models | catalogue(folder, taken | models.keys())):
        pairs = "im0 and im1, im2 and im6, view1 and view5, or imL and imR"
        raise InputError(f"{folder} holds no Middlebury scene ({pairs}) and no published model, such as cvpr3.npz")
    return found


def add_scenes(folder: Path | None) -> None:
    for kind in examples(folder).values():
        register(kind)


def find_example(name: str, folder: Path | None = None) -> Kind:
    """The example of this name, or an error that lists them."""
    if name not in (known := examples(folder)):
        raise InputError(f"there is no example {name!r}; choose from {', '.join(known)}")
    return known[name]


@keeping_warnings
def example(name: str, *, data: FilePath | None = None, **settings: Any) -> Problem:
    """Build one of the built-in problems, which need no download, or one from a folder of data.

    The solver options that the app uses for an example are not applied; pass your own `Options`.

    Parameters
    ----------
    name : str
        For example "triangle", "deconv-text", "motorcycle", "coffee", "potts-grid" or "spin-glass". The error for an
        unknown name lists them all.
    data : str or path, optional
        A folder whose Middlebury scenes and published models, such as "cvpr3", become examples too.
    **settings
        Any of the example's settings to change, such as `seed` or the fields of `Stereo` or `Deconvolution`.

    Returns
    -------
    Problem

    Examples
    --------
    >>> from lpdg_viz import example
    >>> example("triangle").mrf
    MRF(3 nodes, 3 edges, 0 larger factors)
    >>> example("deconv-text", text="Hi", noise=0.05).label_name
    'ink'
    """
    return find_example(name, None if data is None else Path(data)).pose(settings)

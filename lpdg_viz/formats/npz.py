"""Models stored as NumPy arrays in an .npz file. docs/formats.md gives the rules."""

import io
import zipfile
import zlib
from collections.abc import Callable, Collection
from lzma import LZMAError
from typing import NamedTuple

import numpy as np

from lpdg_viz.errors import InputError, warn
from lpdg_viz.formats.files import File, check_size, naming
from lpdg_viz.formats.images import read_numbers
from lpdg_viz.model import MRF

_MOST_NAMES = 8  # that a message lists


class _Form(NamedTuple):
    """One set of arrays that makes a model. The optional ones are passed to `build` by name."""

    build: Callable[..., MRF]
    needed: tuple[str, ...]
    optional: tuple[str, ...]


_FORMS = (
    _Form(MRF.from_edges, ("unary", "edges"), ("tables", "weights", "label_costs")),
    _Form(MRF.from_cost_volume, ("unary", "horizontal", "vertical"), ("cap", "label_costs")),
    _Form(MRF.from_cost_volume, ("costs", "horizontal", "vertical"), ("cap", "label_costs")),
)


def read_npz(file: File) -> MRF:
    """Build the model whose arrays `np.savez` or `np.savez_compressed` wrote. Pickled code is never run."""
    with naming(file.name):
        if not file.content.startswith(b"PK"):
            raise InputError("not an .npz file; write one with np.savez")
        try:
            with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
                members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
                form = _form_of(members)
                used = [name for name in (*form.needed, *form.optional) if name in members]
                check_size(sum(members[name].file_size for name in used))
                arrays = {name: _array(archive, members[name]) for name in used}
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, OSError, RuntimeError, ValueError):
            raise InputError("cut short or damaged; copy or save it again") from None
        mrf = form.build(*[arrays.pop(name) for name in form.needed], **arrays)
    if unused := [name for name in members if name not in used]:
        warn(f"{file.name}: these arrays are no part of the model, and are ignored: {_listed(unused)}")
    return mrf


def _form_of(names: Collection[str]) -> _Form:
    if "run.json" in names:
        raise InputError("this is a saved run, not a model; open it with `lpdg replay` or as “Your saved run”")
    for form in _FORMS:
        if set(form.needed) <= set(names) and ("edges" not in form.needed or {"tables", "weights"} & set(names)):
            return form
    raise InputError(
        "a model needs the arrays unary, edges and tables (or, for a grid, unary, horizontal and vertical), "
        f"but this file holds {_listed(names) or 'none'}"
    )


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as stream:
        content = stream.read(member.file_size)  # no more than the size that was checked
    with naming(member.filename.removesuffix(".npy")):
        return read_numbers(File(member.filename, content))[()]  # an array of no axes becomes a number


def _listed(names: Collection[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in list(names)[:_MOST_NAMES])
    return shown + (f" and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else "")

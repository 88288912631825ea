"""Read a model in any of the formats that are accepted."""

from lpdg_viz.formats.files import File, FilePath, format_of, load
from lpdg_viz.formats.npz import read_npz
from lpdg_viz.formats.uai import read_uai, with_evidence_from
from lpdg_viz.model import MRF


def read_model(model: File | FilePath, evidence: File | FilePath | None = None) -> MRF:
    """Read a model from NumPy arrays in an .npz file, or from a UAI file.

    Parameters
    ----------
    model : str or path
        An .npz file holds the arguments of `MRF.from_edges`, such as `unary`, `edges` and `tables`, or those of
        `MRF.from_cost_volume`. A file with another suffix is read as `read_uai` reads it.
    evidence : str or path, optional
        An evidence file in the UAI format, whose variables are fixed to their observed labels.

    Returns
    -------
    MRF
        The model, on a grid if `unary` has the shape (rows, columns, labels).

    Examples
    --------
    >>> import numpy as np
    >>> from lpdg_viz import read_model
    >>> np.savez("pair.npz", unary=[[0, 1], [0, 0]], edges=[(0, 1)], tables=[[[0, 5], [7, 0]]])
    >>> read_model("pair.npz").energy([1, 0])
    8.0
    """
    # A saved run is a zip file too, and `read_npz` says so.
    if format_of(model.name if isinstance(model, File) else model) not in (".npz", ".lpdg"):
        return read_uai(model, evidence)
    mrf = read_npz(load(model))
    return mrf if evidence is None else with_evidence_from(evidence, mrf)

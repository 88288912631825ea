"""The members of a saved run that hold its pins, its typed costs, and the models that its edits made.

Each edit has a folder, with only the arrays that differ from those of the edit before it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from lpdg_viz.arrays import read_only, starts_of
from lpdg_viz.exports.saved_model import Reader, model_members, read_model
from lpdg_viz.model import MRF
from lpdg_viz.model.changes import has_same_graph, is_equal, sharing
from lpdg_viz.problems.edits import FREE, Edits
from lpdg_viz.solver.snapshot import require

START = -1  # stands for a step, for the edits that the run began with
_NONE = np.zeros(0, np.int16)


def edit_members(mrf: MRF, by_step: Mapping[int, Edits]) -> dict[str, np.ndarray]:
    """Return the arrays for the edits that follow these steps, in a run whose first model is `mrf`."""
    members, before = dict[str, np.ndarray](), _arrays(Edits.none_of(mrf))
    for step, edits in sorted(by_step.items()):
        arrays = _arrays(edits)
        members |= {
            f"edits/{step}/{name}": array for name, array in arrays.items() if not is_equal(array, before[name])
        }
        before = arrays
    return members


def _arrays(edits: Edits) -> dict[str, np.ndarray]:
    return model_members(edits.built, is_whole=True) | {
        "pins": edits.pins,
        "learnt_from": _NONE if edits.learnt_from is None else edits.learnt_from,
        "typed_nodes": np.array([(nodes[0], nodes[-1]) for nodes in edits.typed], np.int64),
        "typed_costs": np.concatenate([np.zeros(0), *(table.ravel() for table in edits.typed.values())]),
    }


def read_edits(read: Reader, names: list[str], mrf: MRF, steps: Iterable[int]) -> dict[int, Edits]:
    """Read and validate the edits that follow these ascending steps."""
    found, edits = {}, Edits.none_of(mrf)
    arrays = _arrays(edits)

    def latest(name: str, kind: type = np.float64, shape: tuple[int, ...] = (-1,)) -> np.ndarray:
        return arrays[name].astype(kind, "C", "same_kind", copy=False).reshape(shape)

    for step in steps:
        own = [name for name in arrays if f"edits/{step}/{name}.npy" in names]
        arrays |= {name: read(f"edits/{step}/{name}", arrays[name].dtype.type) for name in own}
        if any(name.startswith("model/") for name in own):
            built = read_model(latest, [f"{name}.npy" for name in arrays], mrf.shape)
            require(has_same_graph(built, mrf), "an edit")
            edits = replace(edits, built=sharing(built, edits.built))
        if any(name.startswith("typed_") for name in own):
            edits, scopes = (
                replace(edits, typed={}),
                [sorted({*pair}) for pair in latest("typed_nodes", np.int64, (-1, 2)).tolist()],
            )
            starts = starts_of(np.array([mrf.label_counts[scope].prod() for scope in scopes], np.int64))
            for scope, costs in zip(scopes, np.split(arrays["typed_costs"], starts[1:]), strict=False):
                edits = edits.with_costs(scope, costs)
        pins, learnt_from = (read_only(arrays[name]) for name in ("pins", "learnt_from"))
        for labels in (pins, learnt_from) if len(learnt_from) else (pins,):
            require(
                labels.shape == (mrf.node_count,) and ((labels >= FREE) & (labels < mrf.label_counts)).all(), "a pin"
            )
        found[step] = edits = replace(edits, pins=pins, learnt_from=learnt_from if len(learnt_from) else None)
    return found

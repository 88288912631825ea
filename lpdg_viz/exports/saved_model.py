"""The members of a saved run that hold its model."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lpdg_viz.arrays import starts_of
from lpdg_viz.model import MRF
from lpdg_viz.model.parts import Edges, Factor
from lpdg_viz.model.validate import validate

Reader = Callable[..., np.ndarray]
_OPTIONAL = {"matrix": np.float64, "on_matrix": np.int64, "is_turned": np.bool_}


def model_members(mrf: MRF, is_whole: bool = False) -> dict[str, np.ndarray]:
    """Return the arrays that store a model, by name. Unless `is_whole`, empty optional ones are left out."""
    return {
        "model/constant": np.array([mrf.constant]),
        "model/label_counts": mrf.label_counts,
        "model/unary": mrf.unary,
        **{
            f"model/edge_{name}": array
            for name, array in vars(mrf.edges).items()
            if is_whole or array.size or name not in _OPTIONAL
        },
        "model/factor_sizes": np.array([len(factor.scope) for factor in mrf.factors], np.int64),
        "model/factor_nodes": np.array([node for factor in mrf.factors for node in factor.scope], np.int64),
        "model/factor_tables": np.concatenate([np.empty(0), *(factor.table.ravel() for factor in mrf.factors)]),
    }


def read_model(read: Reader, names: list[str], shape: Sequence[int] | None) -> MRF:
    """Read and validate a saved run's model. `names` lists the archive's members."""
    counts = read("model/label_counts", np.int64)
    shared = {
        name: read(f"model/edge_{name}", kind) for name, kind in _OPTIONAL.items() if f"model/edge_{name}.npy" in names
    }
    if "matrix" in shared:
        shared["matrix"] = shared["matrix"].reshape(2 * (math.isqrt(shared["matrix"].size),))
    edges = Edges(
        read("model/edge_ends", np.int64, (-1, 2)),
        read("model/edge_weights"),
        read("model/edge_caps"),
        read("model/edge_table_starts", np.int64),
        read("model/edge_tables"),
        **shared,
    )
    scopes = np.split(read("model/factor_nodes", np.int64), read("model/factor_sizes", np.int64).cumsum())[:-1]
    shapes, tables = [counts[scope].tolist() for scope in scopes], read("model/factor_tables")
    pieces = np.split(tables, starts_of(np.array(list(map(math.prod, shapes)), np.int64))[1:])[:-1]
    factors = tuple(
        Factor(tuple(scope.tolist()), piece.reshape(axes))
        for scope, piece, axes in zip(scopes, pieces, shapes, strict=True)
    )
    grid = (int(shape[0]), int(shape[1])) if shape else None
    mrf = MRF(counts, read("model/unary"), edges, factors, read("model/constant").item(), grid)
    validate(mrf)
    return mrf

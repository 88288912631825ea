"""Why it is loose here, under the semidefinite relaxation: squares, vectors and inequalities."""

from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.inspect import Inspector

_SHOWN = 12


def inspect_spins(view: Inspector, scope: list[int], labelling: Ints) -> dict[str, Any]:
    """The part of an inspection's header that tells of these ascending nodes."""
    parts, count = view.spins_at(scope, labelling), view.mrf.node_count
    gaps = parts.multipliers * parts.slacks
    rows = [
        {
            # The constant spin is no node.
            "members": [[abs(spin) - 1 if abs(spin) <= count else None, spin > 0] for spin in spins if spin],
            "multiplier": parts.multipliers[index],
            "slack": parts.slacks[index],
            "gap": gaps[index],
        }
        for index in np.lexsort((-parts.multipliers, -gaps))[:_SHOWN]
        for spins in [parts.sets[index].tolist()]
    ]
    ends = view.mrf.edges.ends
    edges = ends[np.isin(ends, scope).all(axis=1)].tolist()
    nodes = [
        {"node": node, "square": square, "lean": lean, "sides": sides}
        for node, square, lean, sides in zip(scope, parts.squares, parts.leans, parts.sides.tolist(), strict=True)
    ]
    spins = {"nodes": nodes[:_SHOWN], "product": parts.product, "edges": edges, "inequalities": rows}
    kind = "node" if len(scope) == 1 else "edge" if len(scope) == 2 and edges else "set"
    return {"kind": kind, "spins": spins | {"count": len(gaps), "gap": gaps.sum()}}

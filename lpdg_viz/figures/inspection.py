"""The exact tables and gaps of one node, edge or cluster, as the inspector shows them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.figures.scene import Payload
from lpdg_viz.solver.inspect import Inspector
from lpdg_viz.solver.solver import Solver

_MOST_STATES = 2**20  # a larger cluster's table is not spelled out
_SHOWN_STATES = 10


class Inspection:
    """Supplies the inspector's data from a solver's current state.

    Gaps are measured against the labelling that `against` names, "best" or "decoded", or against `given` if one is
    passed.
    """

    def __init__(self, solver: Solver, against: str, given: Ints | None = None) -> None:
        self._view, self._against = (view := solver.inspect()), against
        self._labelling = view.labelling(against) if given is None else given.copy()
        self._gaps, self._shrinkage = view.shown_gaps(self._labelling), view.shrinkage(self._labelling)

    def of(self, nodes: Sequence[int]) -> Payload:
        """Describe the region on these nodes or, if there is none, the cluster that could be added on them.

        Raises `InputError` with the reason if no cluster could be added.
        """
        view, labelling = self._view, self._labelling
        tables, scope = view.tables(), view.checked_nodes(nodes)
        header: dict[str, Any] = {
            "step": view.step,
            "against": self._against,
            "nodes": scope,
            "shrinkage": self._shrinkage,
        }
        header |= {"labels": labelling[scope].tolist(), "shape": view.mrf.label_counts[scope].tolist()}
        if (own := view.details(scope, labelling)) is not None:
            return header | own, {}
        region, gaps = tables.region_on(scope), self._gaps
        if region is not None:
            least = tables.minimum(region)
            header["equation"] = {"value": least + gaps[region], "least": least, "gap": gaps[region]}
        if region is not None and len(scope) <= 2:
            table = tables.reparameterised(region)
            original = tables.original(region)
            header["kind"] = "node" if len(scope) == 1 else "edge"
            header["minimiser"] = list(map(int, np.unravel_index(table.argmin(), table.shape)))
            header["isForbidden"] = bool(original[tuple(labelling[scope])] == np.inf)
            return header, {"original": original, "reparameterised": np.where(original == np.inf, np.inf, table)}
        details, arrays = _cluster(view, region, scope, labelling, gaps)
        return header | details, arrays


def _cluster(view: Inspector, region: int | None, scope: list[int], labelling: Ints, gaps: Floats) -> Payload:
    tables, (kind, ring, children, terms, sontag, added_at) = view.tables(), view.cluster_on(scope)
    header: dict[str, Any] = {"kind": kind, "ring": ring, "lpdg": float(gaps[terms].sum()), "sontag": sontag}
    header["terms"] = [{"nodes": tables.nodes(term), "gap": gaps[term]} for term in terms]
    if added_at is not None:
        header["addedAt"] = added_at
    costs = {child: tables.reparameterised(child) for child in children}
    if math.prod(view.mrf.label_counts[scope].tolist()) > _MOST_STATES:
        return header, {}
    joint = tables.summed(costs, scope) if region is None else tables.reparameterised(region)
    originals = {child: tables.original(child) for child in children}
    is_factor = header["kind"] == "factor"
    original = tables.original(region) if region is not None and is_factor else tables.summed(originals, scope)
    decoded = int(np.ravel_multi_index(tuple(labelling[scope]), joint.shape))
    lowest = np.argpartition(joint, min(_SHOWN_STATES, joint.size - 1), axis=None)[:_SHOWN_STATES]
    shown = sorted({decoded, *lowest.tolist()}, key=lambda state: (joint.flat[state], state))
    header["states"] = np.transpose(np.unravel_index(shown, joint.shape)).tolist()
    header["decodedState"] = shown.index(decoded)
    header["isForbidden"] = is_factor and bool(original.flat[decoded] == np.inf)
    return header, {"original": original.ravel()[shown], "reparameterised": joint.ravel()[shown]}


def refusal(solver: Solver, nodes: Sequence[int], error: InputError) -> Payload:
    """Return the inspector's message for nodes that cannot be inspected."""
    return {"kind": "refused", "step": solver.inspect().step, "nodes": list(nodes), "reason": str(error)}, {}

"""A relaxation's tables and minima to the last bit, which a snapshot holds beside the messages."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lpdg_viz.arrays import Floats, Ints, ranges
from lpdg_viz.model import MRF
from lpdg_viz.solver.dual.costs import narrowed_costs
from lpdg_viz.solver.dual.edges import describe_edges
from lpdg_viz.solver.dual.kernels import sweeps
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.snapshot import finite, require

_DRIFT = 2.0**-32  # the most that rounding moves a table's entry, as a fraction of the largest cost


def saved(relaxation: Relaxation) -> dict[str, Any]:
    """Return what `restored` needs besides the messages. Recomputed tables and minima would round differently."""
    return {
        "is_folded": relaxation.is_folded,
        "narrowed_to": relaxation.costs.narrowed_to,
        "added": Scopes.joined(relaxation.batches),
        "tables": relaxation.graph.pool[_table_places(relaxation)],
        "minima": relaxation.graph.minima[: relaxation.region_count],
        "kept": relaxation.nodes["kept"],
        "best_labels": relaxation.nodes["best_label"],
    }


def restored(mrf: MRF, messages: Floats, saved: Mapping[str, Any]) -> Relaxation:
    """Rebuild a relaxation from `messages()` and `saved()`. Refuses data that would prove a false bound."""
    relaxation = Relaxation(mrf, bool(saved["is_folded"]))
    relaxation.add_checked(Scopes(**saved["added"]))
    if saved["narrowed_to"] is not None:
        require(0 < saved["narrowed_to"] < np.inf, "the scale of the costs")
        relaxation.replace_costs(narrowed_costs(mrf, saved["narrowed_to"]))
    relaxation.put_messages(messages)
    relaxation.graph.pool[_table_places(relaxation)] = finite(saved["tables"])
    relaxation.refresh(np.arange(relaxation.region_count))
    minima = relaxation.graph.minima[: relaxation.region_count]
    require(np.abs(saved["minima"] - minima).max() <= require_sound(relaxation), "the bound")
    minima[:], relaxation.nodes["kept"] = saved["minima"], finite(saved["kept"])
    relaxation.nodes["best_label"] = mrf.check_labelling(saved["best_labels"])
    return relaxation


def require_sound(relaxation: Relaxation) -> float:
    """Refuse tables that differ from the costs less the messages by more than rounding. Returns that tolerance."""
    pool, costs = relaxation.graph.pool[: relaxation.pool_size], relaxation.costs
    rebuilt = relaxation.graph._replace(pool=pool.copy())
    rebuilt.pool[relaxation.shared] = describe_edges(relaxation.mrf, costs)[1]
    sweeps.rebuild_tables(rebuilt, relaxation.region_count)
    slack = _DRIFT * max(costs.largest, costs.penalty if costs.penalty < np.inf else 0)
    require(np.abs(rebuilt.pool - pool).max() <= slack, "a table")
    return slack


def _table_places(relaxation: Relaxation) -> Ints:
    regions = relaxation.graph.regions[: relaxation.region_count]
    regions = regions[regions["table"] >= 0]
    return ranges(regions["table"], regions["size"])

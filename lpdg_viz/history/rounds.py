"""What each round of clusters did: the clusters' scores when they were chosen, and what followed."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats, starts_of
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.snapshot import require

_COUNTS = ("step", "last_step", "best_changed", "decoded_changed")


class Round(NamedTuple):
    """One addition of clusters, and the sweeps after it."""

    step: int  # that added the clusters
    clusters: Scopes
    lpdg: Floats  # of each, just before that step
    sontag: Floats
    bound: float  # of the messages at that step
    # The rest is known once the round has ended.
    last_step: int = -1
    gain: float = 0.0
    best_changed: int = 0  # nodes whose label in the best labelling the round changed
    decoded_changed: int = 0  # the same for the relaxation's own decoding

    @property
    def has_ended(self) -> bool:
        return self.last_step >= 0


def latest_round(rounds: Mapping[int, Round], step: int) -> Round | None:
    """Return the last round that has begun by a step."""
    return rounds.get(max((at for at in rounds if at <= step), default=-1))


def rounds_until(rounds: Mapping[int, Round], step: int) -> dict[int, Round]:
    """Return the rounds, by their steps, as they were known at a step."""
    return {at: each if each.last_step <= step else Round(*each[:5]) for at, each in rounds.items() if at <= step}


def round_members(rounds: Mapping[int, Round]) -> dict[str, np.ndarray]:
    """Return the arrays that a saved run holds of its rounds."""
    every = [*rounds.values()]
    columns = {name: np.array([getattr(each, name) for each in every]) for name in (*_COUNTS, "bound", "gain")}
    columns |= {name: np.concatenate([[], *(getattr(each, name) for each in every)]) for name in ("lpdg", "sontag")}
    columns |= {
        f"cluster_{name}": array for name, array in vars(Scopes.joined([each.clusters for each in every])).items()
    }
    columns["size"] = np.array([len(each.clusters) for each in every])
    return {f"rounds/{name}": column for name, column in columns.items()} if every else {}


def read_rounds(read: Callable[..., np.ndarray], node_count: int) -> dict[int, Round]:
    """Return the rounds from the arrays of `round_members`, which `read` gives by name and type."""
    firsts, starts = starts_of(read("rounds/size", np.int64)), read("rounds/cluster_starts", np.int64)
    nodes, is_cycle = read("rounds/cluster_nodes", np.int64), read("rounds/cluster_is_cycle", np.bool_)
    lpdg, sontag, bounds, gains = (read(f"rounds/{name}") for name in ("lpdg", "sontag", "bound", "gain"))
    require(len(lpdg) == len(sontag) == firsts[-1] and ((nodes >= 0) & (nodes < node_count)).all(), "a round")
    rounds = {}
    for place, counts in enumerate(np.transpose([read(f"rounds/{name}", np.int64) for name in _COUNTS]).tolist()):
        part, (step, last_step, *changed) = slice(*firsts[place : place + 2]), counts
        own = starts[part.start : part.stop + 1]
        clusters = Scopes(own - own[0], nodes[own[0] : own[-1]], is_cycle[part])
        rounds[step] = Round(step, clusters, lpdg[part], sontag[part], bounds[place], last_step, gains[place], *changed)
    return rounds

"""Rebuilds a step from a saved run's packed frames, for when the solver cannot reproduce that step.

Labellings, energies and bounds are stored exactly, and local gaps and scores to three digits.
"""

from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.errors import InputError, warn
from lpdg_viz.history.packing import decode_gaps, unpack
from lpdg_viz.history.run import Run
from lpdg_viz.solver.frame import Clusters, Frame, Gaps, Ranking, Scopes

_Arrays = dict[str, np.ndarray]


def stored_frame(run: Run, step: int) -> Frame:
    """Return the frame that the file holds for a step, or else the one before it, with a warning that says which."""
    kept = kept_step(run, step)
    which = "its stored frame" if kept == step else f"the nearest stored frame, that of step {kept}"
    warn(
        f"this solver does not retrace step {step} of the saved run, so this is {which}: "
        "labellings, energies and bounds are exact, but local gaps and scores have three digits"
    )
    header, arrays = unpack(run.frames[kept])
    energies = [np.inf if (energy := header[name]["energy"]) is None else energy for name in ("best", "decoded")]
    clusters = _scopes(arrays, "clusters")
    scores = decode_gaps(arrays["candidates.lpdg"]), decode_gaps(arrays["candidates.sontag"])
    return Frame(
        **{name: header[name] for name in ("step", "phase", "status", "sweeps", "rounds")},
        lower_bound=float(run.trace.rows["lower_bound"][kept]),
        energy=energies[0],
        labelling=arrays["best.labels"].astype(np.int64),
        gaps=_gaps(arrays, "best"),
        decoded_energy=energies[1],
        decoded=arrays["decoded.labels"].astype(np.int64),
        decoded_gaps=_gaps(arrays, "decoded"),
        edges=np.concatenate([run.mrf.edges.ends, arrays["chords"].reshape(-1, 2)]),
        clusters=Clusters(clusters, arrays["clusters.frozen"] > 0, _added_at(run, clusters, kept)),
        candidates=Ranking(_scopes(arrays, "candidates"), *scores, header["openCount"], header["looseCount"]),
        chosen=_scopes(arrays, "chosen"),
        method=header.get("method", "clusters"),
        beyond=beyond_in(header),
        core=np.flatnonzero(arrays.get("core", ())),
        proof=header.get("proof"),
    )


def beyond_in(header: dict[str, Any]) -> tuple[str, ...]:
    """Return the methods and searches beyond the paper that a stored frame's header names."""
    return tuple(filter(None, str(header.get("beyond", "")).partition(": ")[2].split(", ")))


def stored_given_gaps(run: Run, step: int) -> Gaps | None:
    """Return a stored frame's gaps against the user's labelling, or None with a warning if it lacks them."""
    kept = kept_step(run, step)
    if run.has_packed_frame(kept):
        return _gaps(unpack(run.frames[kept])[1], "given")
    warn(f"the stored frame of step {kept} was made without your labelling, so the gaps against it are left out")
    return None


def kept_step(run: Run, step: int) -> int:
    """Return the step whose stored frame stands in for this one."""
    if not run.frames.steps:
        raise InputError(f"this solver does not retrace step {step} of the saved run, and the file holds no frame")
    kept = run.frames.at_or_before(step)
    return run.frames.steps[0] if kept is None else kept


def _gaps(arrays: _Arrays, against: str) -> Gaps:
    return Gaps(*(decode_gaps(arrays[f"{against}.{kind}"]) for kind in ("node", "edge", "factor", "cluster", "share")))


def _scopes(arrays: _Arrays, name: str) -> Scopes:
    starts, nodes = (arrays[f"{name}.{part}"].astype(np.int64) for part in ("starts", "nodes"))
    return Scopes(starts, nodes, arrays[f"{name}.cycle"] > 0)


def _added_at(run: Run, clusters: Scopes, step: int) -> Ints:
    """Return the step at which each cluster was added.

    The file records this only for clusters that were still there at the end, so the others get -1.
    """
    assert run.saved is not None
    known = dict(zip(run.saved.clusters, run.saved.added_at.tolist(), strict=True))
    steps = np.array([known.get(nodes, -1) for nodes in clusters], np.int64)
    return np.where(steps <= step, steps, -1)

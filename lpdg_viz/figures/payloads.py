"""Turns the steps of a run into payloads, which renderers draw from.

A payload is a JSON header and a dictionary of arrays. A packed frame is one step's payload, as bytes.
"""

import zlib
from collections.abc import Collection, Container, Iterable
from operator import itemgetter
from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.figures.layers import LAYERS, PARTS_OF_A_LABEL, REFINED
from lpdg_viz.figures.narration import narrate, narrate_edit
from lpdg_viz.figures.outlook import CONTROLS, TOO_LARGE, Standing, is_core_too_large, outlook
from lpdg_viz.figures.scene import Payload, gap_range, scope_arrays
from lpdg_viz.figures.style import encode_residual
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import REFERENCES, VERDICTS, beyond_the_paper, caveat, labelling_on_show, tightness, verdict
from lpdg_viz.history.cursor import Baseline
from lpdg_viz.history.packing import encode_changes, encode_gaps, pack, unpack
from lpdg_viz.history.rounds import Round, latest_round
from lpdg_viz.history.run import Run
from lpdg_viz.history.trace import spread, with_inequalities
from lpdg_viz.problems.given import standing_of
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import PROOFS, Frame, Gaps
from lpdg_viz.solver.inspect import GapCache
from lpdg_viz.solver.result import finite_or_none
from lpdg_viz.solver.solver import Solver

_LISTED_ROUNDS, _LISTED_CLUSTERS = 200, 10


def frame_payload(
    problem: Problem,
    frame: Frame,
    against: Iterable[str] = ("decoded", "best"),
    layers: Container[str] = LAYERS,
) -> Payload:
    """Return one step's payload, with gaps against the best labelling, the relaxation's own decoding, or both."""
    arrays: dict[str, np.ndarray] = {}
    header: dict[str, Any] = {
        "step": frame.step,
        "phase": frame.phase,
        "status": frame.status,
        "method": frame.method,
        "proof": frame.proof,
        "beyond": beyond_the_paper(frame.beyond),
        "verdict": frame.status and verdict(problem, frame.status),
        "bound": finite_or_none(frame.lower_bound),
        "gap": finite_or_none(frame.gap),
        "sweeps": frame.sweeps,
        "rounds": frame.rounds,
        "openCount": frame.candidates.open_count,
        "looseCount": frame.candidates.loose_count,
    }
    references = {
        "best": (frame.labelling, frame.energy, frame.gaps),
        "decoded": (frame.decoded, frame.decoded_energy, frame.decoded_gaps),
    }
    for name in against:
        header[name], planes = _reference(problem, name, *references[name], layers)
        arrays |= planes
    if frame.status and (refined := problem.refined(frame.labelling)) is not None:
        header["refined"] = {"errorPercent": problem.error_percent(refined), "caveat": caveat(problem, frame.status)}
        arrays[REFINED.marks[0].values] = np.rint(PARTS_OF_A_LABEL * refined).astype(np.uint16)
    if problem.edits and problem.edits.pin_count:
        arrays["pins"] = (problem.edits.pins + 1).astype(np.min_scalar_type(problem.mrf.label_counts.max()))
    arrays["chords"] = frame.edges[len(problem.mrf.edges) :].astype(np.int32)
    if len(frame.core):
        arrays["core"] = np.bincount(frame.core, minlength=problem.mrf.node_count).astype(np.uint8)
    arrays["clusters.frozen"] = frame.clusters.is_frozen.view(np.uint8)
    arrays["candidates.lpdg"] = encode_gaps(frame.candidates.lpdg)
    arrays["candidates.sontag"] = encode_gaps(frame.candidates.sontag)
    for name, scopes in (
        ("clusters", frame.clusters.nodes),
        ("candidates", frame.candidates.nodes),
        ("chosen", frame.chosen),
    ):
        arrays |= scope_arrays(name, scopes)
    return header, arrays


def _reference(
    problem: Problem, name: str, labelling: Ints, energy: float, gaps: Gaps, layers: Container[str] = LAYERS
) -> Payload:
    arrays = {f"{name}.labels": labelling.astype(np.min_scalar_type(problem.mrf.label_counts.max() - 1))}
    for layer in LAYERS.values():
        if layer.compute and layer.key in layers and layer.applies(problem):
            values, mark = np.ravel(layer.compute(problem, labelling, gaps)), layer.marks[0]
            encode = encode_residual if mark.scale == "residual" else encode_gaps
            arrays[mark.values.format(name)] = values.view(np.uint8) if values.dtype == bool else encode(values)
    for kind in ("node", "edge", "factor", "cluster"):
        arrays[f"{name}.{kind}"] = encode_gaps(getattr(gaps, f"per_{kind}"))
    arrays[f"{name}.share"] = encode_gaps(gaps.per_pixel)
    picture, note = problem.pictures.of(labelling) if problem.pictures else (None, "")
    about = {"energy": finite_or_none(energy), "errorPercent": problem.error_percent(labelling), "caveat": note}
    return about, arrays | ({} if picture is None else {f"{name}.picture": picture})


def given_payload(problem: Problem, frame: Frame, labelling: Ints, gaps: Gaps) -> Payload:
    """Return the entries that the user's own labelling, with these gaps, adds to a frame's payload."""
    standing = standing_of(problem, labelling, frame)
    about, arrays = _reference(problem, "given", labelling, standing.energy, gaps)
    about |= {"aboveBest": finite_or_none(standing.above_best), "differing": standing.differing}
    return {"given": about}, arrays | {"given.differs": (labelling != frame.labelling).view(np.uint8)}


def given_stamp(labelling: Ints | None) -> dict[str, int | None]:
    """Return a checksum of the user's labelling, or None, by which a viewer notices that it has changed."""
    return {"given": None if labelling is None else 1 + zlib.crc32(labelling.tobytes())}


def solver_payload(problem: Problem, solver: Solver, given: Ints | None, baseline: Baseline) -> tuple[Frame, Payload]:
    """Return a solver's frame, and its payload with the layers that need more than a `Frame`.

    Changes are measured from the `baseline`, unless that is empty.
    """
    frame, margin, truth = solver.inspect().frame_and_more(problem.truth_labelling)
    header, arrays = frame_payload(problem, frame)
    shown = {"best": (frame.labelling, frame.gaps), "decoded": (frame.decoded, frame.decoded_gaps)}
    arrays["undecided"] = (margin <= gap_range(problem.mrf)[0]).view(np.uint8)
    for name, (labelling, gaps) in shown.items() if baseline else ():
        arrays[f"{name}.relabelled"] = (labelling != baseline[f"{name}_labels"]).view(np.uint8)
        with np.errstate(invalid="ignore"):
            change = gaps.per_pixel - baseline[name]
        arrays[f"{name}.change"] = encode_changes(np.where(np.isnan(change), 0, change))
    if given is not None:
        about, planes = given_payload(problem, frame, given, solver.gaps(given))
        header, arrays = header | about, arrays | planes
    more = {"margin": margin} | ({} if truth is None else {"truth.share": truth})
    return frame, (header, arrays | {name: encode_gaps(values) for name, values in more.items()})


def packed_frame_of(problem: Problem, run: Run) -> bytes:
    """Return the packed frame at a run's cursor, with all layers."""
    problem = problem.with_edits(run.cursor.edits)
    frame, payload = solver_payload(problem, run.solver, run.given, run.cursor.baseline)
    return pack(*_with_history(problem, run, frame, payload))


def _with_history(problem: Problem, run: Run, frame: Frame, payload: Payload) -> Payload:
    """Add what depends on earlier steps: the sentence, and the effects of an edit."""
    (header, arrays), baseline = payload, run.cursor.baseline
    header["sentence"] = _sentence(problem, run, frame)
    if (before := baseline.get("labels_before_edit")) is not None:
        arrays["edited"] = (frame.labelling != before).view(np.uint8)
    if "pins" in arrays and "unpinned_optimum" in baseline and frame.energy < np.inf:
        header["pinsCost"] = max(frame.energy - baseline["unpinned_optimum"].item(), 0.0)
    return header, arrays


def _sentence(problem: Problem, run: Run, frame: Frame) -> str:
    if frame.phase == "edit":
        return narrate_edit(frame, problem, run.events[run.step - 1].edit or ())
    if frame.status and frame.status not in PROOFS:
        return f"{VERDICTS[frame.status]}. {outlook_of(problem, run, frame)}"
    is_too_large = not frame.status and frame.phase == "score" and is_core_too_large(run.solver.options, frame)
    latest = latest_round(run.rounds, run.step)
    earlier = run.trace.rows[run.trace.model_began(run.step) : run.step]
    told = narrate(frame, problem, earlier, run.solver.options.first_sweeps, latest)
    return f"{TOO_LARGE} " * is_too_large + told


def outlook_of(problem: Problem, run: Run, frame: Frame) -> str:
    """Return the advice for an uncertified run, given the frame at its cursor."""
    bounds = run.trace.rows["lower_bound"][run.trace.model_began(run.step) : run.step + 1]
    standing = Standing(frame.status, frame.energy, frame.lower_bound, bounds, frame)
    return str(outlook(problem, run.solver.options, standing, CONTROLS))


def partial_frame_of(problem: Problem, run: Run, view: View, gap_cache: GapCache | None = None) -> bytes | None:
    """Return a packed frame with only what the view shows, at a third of the work of `packed_frame_of`.

    The result is like that of `without_unseen`. It is None if the view shows something that a `Frame` lacks.
    """
    problem, solver, layers = problem.with_edits(run.cursor.edits), run.solver, {*view.opacities}
    if view.against not in ("best", "decoded") or any(LAYERS[key].needs for key in layers):
        return None
    # Unless the user has chosen the layers, candidates are shown only in the phase "score".
    shows_candidates = any(mark.shape == "candidates" for key in layers for mark in LAYERS[key].marks)
    rank = solver.inspect().phase == "score" or (view.layers is not None and shows_candidates)
    decode = view.against == "decoded" or (rank and solver.options.score_against != "best")
    frame = solver.inspect().frame(decode, rank, gap_cache)
    header, arrays = _with_history(problem, run, frame, frame_payload(problem, frame, {"best", view.against}, layers))
    return _pack_seen(header | {"isUnranked": not rank}, arrays, layers, view.against)


def without_unseen(packed_frame: bytes, layers: Collection[str], against: str | None) -> bytes:
    """Drop the large arrays that these layers do not need from a packed frame. The best labelling's gaps stay."""
    return _pack_seen(*unpack(packed_frame), layers, against)


def _pack_seen(header: dict[str, Any], arrays: dict[str, Any], layers: Collection[str], against: str | None) -> bytes:
    hidden = {layer.marks[0].values for key, layer in LAYERS.items() if key not in layers and layer.is_optional}
    others = tuple(f"{name}." for name in REFERENCES if against and name not in ("best", against))
    unseen = {name for name in arrays if name.startswith(others) and name != "given.differs"}
    unseen |= {plane.format(name) for plane in hidden for name in REFERENCES}
    unseen |= {"best.picture"} if labelling_on_show(header["status"], against or "best", header)[0] != "best" else set()
    return pack(header, {name: array for name, array in arrays.items() if name not in unseen}, level=0)


def rounds_payload(run: Run) -> Payload:
    """Return what each of the latest rounds did, with its best clusters."""
    listed = []
    for each in [*run.rounds.values()][-_LISTED_ROUNDS:]:
        clusters = [
            {"nodes": each.clusters[index], "lpdg": each.lpdg[index], "sontag": each.sontag[index]}
            for index in range(min(len(each.clusters), _LISTED_CLUSTERS))
        ]
        about = {"number": int(run.trace.rows["rounds"][each.step]), "step": each.step, "count": len(each.clusters)}
        listed.append(about | {"clusters": clusters, "outcome": outcome_of(each)})
    return {"rounds": sorted(listed, key=itemgetter("step"))}, {}


def outcome_of(ended: Round) -> dict[str, Any] | None:
    """Return what a round did, or None if it has not ended."""
    changed = {"best": ended.best_changed, "decoded": ended.decoded_changed}
    return {"lastStep": ended.last_step, "gain": float(ended.gain), "changed": changed} if ended.has_ended else None


def with_choice(run: Run, inspection: dict[str, Any]) -> dict[str, Any]:
    """Add to the inspector's data on a cluster its scores when it was chosen, and what its round did."""
    if added := run.rounds.get(inspection.get("addedAt", -1)):
        for index, nodes in enumerate(added.clusters):
            if sorted(nodes) == inspection["nodes"]:
                scores = {"lpdg": added.lpdg[index], "sontag": added.sontag[index], "count": len(added.clusters)}
                return inspection | {"choice": scores | {"outcome": outcome_of(added)}}
    return inspection


def timeline_payload(run: Run) -> Payload:
    """Return the curves and the marked steps that the chart and the timeline show."""
    rounds, clusters = run.trace.steps_of("add"), run.trace.rows["clusters"]
    has_vectors = with_inequalities(run.trace.rows)
    additions = rounds[(clusters[rounds] > clusters[rounds - 1]) | has_vectors[rounds]]
    marks = {"rounds": rounds, "additions": additions, "eliminations": run.trace.steps_of("eliminate")}
    arrays: dict[str, np.ndarray] = {name: spread(steps, 200).astype(np.int32) for name, steps in marks.items()}
    arrays["edits"] = run.trace.steps_of("edit").astype(np.int32)
    # For each stretch of steps on the semidefinite relaxation: the step before it, and its last step.
    arrays["semidefinite"] = np.flatnonzero(np.diff(has_vectors, append=False)).astype(np.int32)
    arrays |= {"curve": run.trace.curve()} | {f"branch.{index}": curve for index, curve in enumerate(run.branches)}
    tight = tightness(run.trace) if run.trace.is_tight else ""
    return {"head": run.head, "changes": sorted(run.events), "tightness": tight} | given_stamp(run.given), arrays

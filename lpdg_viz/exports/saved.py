"""Saved runs: a ZIP of JSON, NumPy arrays and packed frames. docs/saved-runs.md defines the format."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.exports.saved_edits import START, edit_members, read_edits
from lpdg_viz.exports.saved_model import Reader, model_members, read_model
from lpdg_viz.exports.stored_frames import beyond_in
from lpdg_viz.formats.files import File, FilePath, naming
from lpdg_viz.history.cursor import BASELINE_NAMES
from lpdg_viz.history.events import Event
from lpdg_viz.history.kept_pictures import landmark_pictures, offer_pictures
from lpdg_viz.history.packing import unpack
from lpdg_viz.history.record import RunRecord
from lpdg_viz.history.recording import key_steps
from lpdg_viz.history.rounds import read_rounds, round_members
from lpdg_viz.history.trace import METHODS, PHASES, ROW, Trace
from lpdg_viz.model import MRF, limits
from lpdg_viz.model.changes import changed_nodes
from lpdg_viz.problems.appearance import Pictures
from lpdg_viz.problems.blurs import Observation
from lpdg_viz.problems.disparities import Disparities
from lpdg_viz.problems.given import labellings_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.auditing import Audit
from lpdg_viz.solver.certificate import Proofs
from lpdg_viz.solver.certificate.spins import LARGEST_SET, SumOfSquares
from lpdg_viz.solver.frame import PROOFS, Scopes, Status
from lpdg_viz.solver.options import Options, options_from_file, own_choices
from lpdg_viz.solver.saving import Progress, SavedSolver, restore, save
from lpdg_viz.solver.snapshot import is_of_this_build, require
from lpdg_viz.solver.strategies.own import registered

SUFFIX, FORMAT, VERSION = ".lpdg", "lpdg-viz run", 3
_FEWEST_FRAMES = 200
_MOST_STEPS = 2**30
_ARRAYS = ("image", "segments", "positions", "label_colors", "mask")
_OBSERVATION = ("values", "kernel", "border", "is_ink_dark")
_AUDITED = "labellings/audited.npy"
_ABSENT = "is not loaded, so this run is shown from its stored frames; --plugin or registering it gives exact steps"


class SavedRun(NamedTuple):
    problem: Problem
    record: RunRecord


def saved_run(request: ExportRequest) -> bytes:
    """Return the content of the .lpdg file for a run."""
    problem, run, mrf = request.problem, request.run.before_stop(), request.problem.mrf
    key_steps(run, _FEWEST_FRAMES)
    run.seek(run.head)
    is_as_read = run.saved and run.saved.step == run.head and run.solver.status not in PROOFS
    final = run.audit.relaxation if run.audit else run.saved if run.saved and is_as_read else save(run.solver)
    final = final.with_status(final.status or run.stopped_for)
    edited = {START: problem.edits} | {step: event.edits for step, event in run.events.items()}
    header = {
        "format": FORMAT,
        "version": VERSION,
        "problem": {
            name: getattr(problem, name)
            for name in ("title", "error_threshold", "label_name", "warnings", "label_names", "original_shape")
        },
        "shape": mrf.shape,
        "picture_size": problem.pictures and problem.pictures.size,
        "disparities": problem.disparities and vars(problem.disparities),
        "options": vars(run.first_options),
        "events": [
            {"step": step, "options": event.options and vars(event.options)}
            | {name: getattr(event, name) for name in ("cluster", "labels", "edit")}
            for step, event in sorted(run.events.items())
        ],
        "final": vars(final.progress),
    }
    arrays = {
        **model_members(mrf),
        **edit_members(mrf, {step: edits for step, edits in edited.items() if edits}),
        **{name: getattr(problem, name) for name in _ARRAYS},
        "truth": problem.truth,
        **{f"observation/{name}": getattr(problem.observation, name, None) for name in _OBSERVATION},
        **{f"trace/{name}": run.trace.rows[name] for name in ROW.names or ()},
        **{f"branches/{index}": curve for index, curve in enumerate(run.branches)},
        **{f"final/cluster_{name}": array for name, array in vars(final.clusters).items()},
        "labellings/initial": run.initial,
        "labellings/given": run.given,
        "labellings/audited": run.audit and run.audit.labellings,
        **round_members(run.rounds),
        "final/cluster_added_at": final.added_at,
        "final/labelling": final.labelling,
        "final/messages": final.messages,
        "final/core": final.proofs.core,
        "final/squares_branched": np.ones(1, bool) if final.proofs.is_branched else None,
        **{f"final/squares_{name}": getattr(final.proofs.squares, name, None) for name in SumOfSquares._fields},
        **{f"snapshot/{name}": array for name, array in (final.snapshot or {}).items()},
        **{f"baseline/{name}": shares for name, shares in run.cursor.baseline.items()},
    }
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("run.json", json.dumps(header, indent=1, allow_nan=False))
        for name, array in arrays.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        for step in run.frames.steps:
            archive.writestr(f"frames/{step}", run.frames[step])
        for index, block in enumerate(landmark_pictures(run, final.status) if problem.pictures else ()):
            archive.writestr(f"pictures/{index}", block)
    return stream.getvalue()


def read_run(source: File | FilePath) -> SavedRun:
    """Read and validate a saved run. A path is read in place, so the file may be larger than other inputs."""
    name, stream = (source.name, io.BytesIO(source.content)) if isinstance(source, File) else (source, None)
    with naming(name), stream or Path(name).open("rb") as opened:
        if opened.read(2) != b"PK":
            raise InputError("not a saved run of lpdg-viz")
        try:
            with zipfile.ZipFile(opened) as archive:
                return _read(archive, _header(archive))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
            raise InputError("cut short or damaged; copy or save it again") from None
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, MemoryError) as error:
            raise InputError(f"a damaged saved run ({error})") from None


def steering_in(file: File) -> tuple[RunRecord, int]:
    """Return the options and the user's changes, and the last step, of a file that `read_run` has accepted."""
    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        header = _header(archive)
    return _steering(header), int(header["final"]["step"])


def _steering(header: dict[str, Any]) -> RunRecord:
    record = RunRecord(options_from_file(header["options"]))
    for event in header["events"]:
        cluster = event["cluster"] and tuple(map(int, event["cluster"]))
        labels = tuple((int(node), int(label)) for node, label in event.get("labels") or ()) or None
        options = event["options"] and options_from_file(event["options"])
        edit = tuple((str(name), str(text)) for name, text in event.get("edit") or ()) or None
        record.events[int(event["step"])] = Event(options, cluster, labels, edit)
    return record


def _header(archive: zipfile.ZipFile) -> dict[str, Any]:
    if sum(member.file_size for member in archive.infolist()) > limits.MAX_MEMORY:
        raise InputError(f"larger than the limit of {limits.MAX_MEMORY >> 30} GB unpacked")
    header = json.loads(archive.read("run.json")) if "run.json" in archive.namelist() else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InputError("not a saved run of lpdg-viz")
    if header["version"] > VERSION:
        raise InputError(f"saved by a newer lpdg-viz, in format {header['version']}; upgrade to open it")
    return header


def _read(archive: zipfile.ZipFile, header: dict[str, Any]) -> SavedRun:
    def read(name: str, kind: type = np.float64, shape: tuple[int, ...] = (-1,)) -> np.ndarray:
        return _array(archive, f"{name}.npy").astype(kind, "C", "same_kind", copy=False).reshape(shape)

    names, mrf, about = archive.namelist(), read_model(read, archive.namelist(), header["shape"]), header["problem"]
    optional: dict[str, Any] = {name: _array(archive, f"{name}.npy") for name in _ARRAYS if f"{name}.npy" in names}
    record = _steering(header)
    edited = read_edits(read, names, mrf, [START, *sorted(step for step, event in record.events.items() if event.edit)])
    first, whole = edited.pop(START), about.get("original_shape")
    require(not changed_nodes(mrf, pinned := first.mrf).any(), "a pin")
    mrf = pinned
    record.events |= {step: replace(record.events[step], edits=edits) for step, edits in edited.items()}
    problem = Problem(
        str(about["title"]),
        mrf,
        optional.pop("image", None),
        read("truth", shape=(mrf.node_count,)) if "truth.npy" in names else None,
        float(about["error_threshold"]),
        str(about["label_name"]),
        tuple(map(str, about["warnings"])),
        label_names=about.get("label_names"),
        pictures=Pictures((int(size[0]), int(size[1]))) if (size := header.get("picture_size")) else None,
        disparities=_disparities(header.get("disparities")),
        observation=_observation(archive, read, mrf) if "observation/values.npy" in names else None,
        edits=first,
        original_shape=whole and (int(whole[0]), int(whole[1])),
        **optional,
    )
    final = _final(read, names, header["final"])
    audited = labellings_for(problem, _array(archive, _AUDITED)) if _AUDITED in names else None
    head = final.step if audited is None else len(audited) - 1
    kept = [name for name in ROW.names or () if name != "method" or "trace/method.npy" in names]
    columns = [read(f"trace/{name}", ROW[name].type, (head + 1,)) for name in kept]
    columns += [] if "method" in kept else [np.zeros_like(columns[0])]
    record.trace = Trace(np.rec.fromarrays(columns, ROW).view(ROW, np.ndarray))
    if record.trace.rows["phase"].max() >= len(PHASES) or record.trace.rows["method"].max() >= len(METHODS):
        raise InputError("the trace has an unknown phase or method")
    require({*record.trace.steps_of("edit") - 1} == {step for step in edited if step < head}, "an edit")
    record.branches = [read(name[:-4], shape=(3, -1)) for name in names if name.startswith("branches/")]
    record.initial, record.given = (
        mrf.check_labelling(read(name, np.int64)) if f"{name}.npy" in names else None
        for name in ("labellings/initial", "labellings/given")
    )
    held = (name for name in BASELINE_NAMES if f"baseline/{name}.npy" in names)
    record.saved_baseline = {
        name: read(f"baseline/{name}", shape=(1 if name == "unpinned_optimum" else mrf.node_count,)) for name in held
    }
    record.rounds = read_rounds(read, mrf.node_count) if "rounds/size.npy" in names else {}
    require(all(0 < step <= head for step in record.rounds), "a round")
    exact = {
        Path(name).stem: _array(archive, name) for name in names if name.startswith("snapshot/") and name[-1] != "/"
    }
    final = replace(
        final, method=METHODS[record.trace.rows["method"][-1]], snapshot=exact if is_of_this_build(exact) else None
    )
    if "beyond" not in header["final"] and f"frames/{final.step}" in names:  # before version 3, only frames say so
        final.progress.beyond = beyond_in(unpack(archive.read(f"frames/{final.step}"))[0])
    options = record.options_after(final.step - 1)
    final, proven, doubts = _verified(problem.with_edits(record.edits_at(final.step)).mrf, options, final)
    if audited is None:
        record.saved = final
    else:
        record.audit, proven = Audit(final, audited), Audit(final, audited[-1:]).solver(mrf, options).status
    used = own_choices([record.first_options, *(event.options for event in record.events.values())])
    doubts += [f"the {role} {name!r} {_ABSENT}" for role, name in used if (role, name) not in registered()]
    stored = (sentence for sentence in problem.warnings if not sentence.endswith(_ABSENT))
    problem, record.frames.budget = replace(problem, warnings=(*stored, *doubts)), limits.MAX_MEMORY
    for name in (name for name in names if name.startswith(("frames/", "pictures/")) and name[-1] != "/"):
        about, planes = unpack(frame := archive.read(name))
        offer_pictures(problem.pictures, frame, planes)
        if name.startswith("pictures/"):
            continue
        if not 0 <= about["step"] <= head or len(planes["best.labels"]) != mrf.node_count:
            raise InputError("a frame does not belong to the run")
        if record.given is not None and "given" not in about:
            record.outdated |= {about["step"]}
        # A stored frame is no evidence: drop one that claims a proof which the saved messages do not give.
        if about["status"] not in PROOFS or (about["status"], about["step"]) == (proven, head):
            record.frames.put(about["step"], frame, len(frame))
    return SavedRun(problem, record)


def _disparities(values: dict[str, Any] | None) -> Disparities | None:
    return Disparities(**{name: values[name] for name in Disparities.specs()}) if values else None


def _observation(archive: zipfile.ZipFile, read: Reader, mrf: MRF) -> Observation:
    kernel, border, is_ink_dark = (_array(archive, f"observation/{name}.npy") for name in _OBSERVATION[1:])
    values = read("observation/values", shape=mrf.shape or (1, mrf.node_count))
    return Observation(values, kernel.astype(np.float64), str(border), bool(is_ink_dark))


def _array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as member:
        return np.lib.format.read_array(member)


def _verified(mrf: MRF, options: Options, final: SavedSolver) -> tuple[SavedSolver, Status | None, list[str]]:
    """Check a saved solver by restoring it.

    Return the part of its state that holds, the status that this proves, and a warning for each part that failed.
    """
    doubts = []
    if final.snapshot:
        try:
            return final, restore(mrf, options, final).status, []
        except InputError as error:
            doubts.append(f"this run goes on from its messages alone, so its path may differ: {error}")
            final = replace(final, snapshot=None)
    proven = restore(mrf, options, final).status
    if final.status in PROOFS and proven != final.status:
        doubts.append("this run was saved as optimal, but its messages prove that only to within rounding or 0.0001")
        final = final.with_status(proven)
    return final, proven, doubts


def _proofs(read: Reader, names: list[str]) -> Proofs:
    core = read("final/core", np.int64) if "final/core.npy" in names else None
    if "final/squares_sets.npy" not in names:
        return Proofs(core)
    sets, order = read("final/squares_sets", np.int64, (-1, LARGEST_SET)), read("final/squares_order", np.int64)
    squares = SumOfSquares(sets, read("final/squares_multipliers"), read("final/squares_diagonal"), order)
    return Proofs(core, squares, "final/squares_branched.npy" in names or None)


def _final(read: Reader, names: list[str], about: dict[str, Any]) -> SavedSolver:
    starts, bound = read("final/cluster_starts", np.int64), about["pairwise_bound"]
    count, beyond = (len(starts) - 1,), tuple(map(str, about.get("beyond", ())))
    step, sweeps, rounds = (int(about[name]) for name in ("step", "sweeps", "rounds"))
    require(all(0 <= number < _MOST_STEPS for number in (step, sweeps, rounds)), "the count of steps")
    return SavedSolver(
        Progress(
            step, sweeps, rounds, about["phase"], about["status"], None if bound is None else float(bound), beyond
        ),
        METHODS[0],
        read("final/labelling", np.int64),
        Scopes(starts, read("final/cluster_nodes", np.int64), read("final/cluster_is_cycle", np.bool_, count)),
        read("final/cluster_added_at", np.int64, count),
        read("final/messages"),
        _proofs(read, names),
    )

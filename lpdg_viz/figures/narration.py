"""The sentence under the picture: what a step did, what that means, and the numbers."""

import math
from urllib.parse import unquote

import numpy as np

from lpdg_viz.figures.words import PROOF_NAMES, counted, number, verdict
from lpdg_viz.history.edits import brushings, typed_tables
from lpdg_viz.history.events import SETTING, Edit
from lpdg_viz.history.rounds import Round
from lpdg_viz.history.trace import with_inequalities
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Frame
from lpdg_viz.solver.methods import uses_inequalities


def narrate(frame: Frame, problem: Problem, earlier: np.ndarray, first_sweeps: int, latest: Round | None = None) -> str:
    """Describe a step that ends in a proof or does not end the run. `earlier` holds its model's rows before it.

    `latest` is the last round that has begun.
    """
    bounds, below = earlier["lower_bound"], f"{number(frame.gap, 3)} below the best energy"
    bound = f"{number(frame.lower_bound, 3)}, which is {below}"
    if frame.gap == math.inf:
        bound = below = f"{number(frame.lower_bound, 3)}, with no allowed labelling yet"
    if frame.status == "optimal":
        rounded = ", rounded up to the next possible energy," if "rounding" in frame.beyond else ""
        meets = f"the bound{rounded} has met the energy, {number(frame.energy, 3)}"
        rivals = "labelling that obeys them" if problem.edits and problem.edits.pin_count else "labelling"
        return f"{verdict(problem, 'optimal')}: {meets}, so no {rivals} is better. The proof is by {_proof(frame)}."
    if frame.status == "infeasible":
        return f"{verdict(problem, 'infeasible')}, as proved by {PROOF_NAMES[frame.proof or 'messages']}."
    if frame.phase == "audit":
        return _audited(frame, earlier)
    if frame.phase == "accept":
        gain = earlier["energy"][-1] - frame.energy
        taken = f"lowers the best energy by {number(gain, 3)}" if gain > 1e-9 else "is no better than the best"
        return f"The labelling that you accepted {taken}. The bound is {below}."
    if frame.phase == "start":
        return f"The solver has not begun. The lower bound starts at {bound}. Press Play."
    if frame.phase == "eliminate":
        core = f"The loose part, {_core(frame)}, was solved exactly, but that is no proof yet"
        return f"{core}. The bound is {below}."
    has_vectors, standing = uses_inequalities(frame.method), f"The bound is {below}."
    if frame.phase == "score":
        if latest and latest.last_step == frame.step - 1 and not has_vectors:
            standing = f"Round {frame.rounds:,} raised the bound by {number(latest.gain, 3)}, to {below}."
            standing = standing if latest.gain > 1e-9 and frame.gap < math.inf else f"The bound is {below}."
        if not (has_vectors or frame.rounds or frame.sweeps >= first_sweeps):
            nearly = "" if np.ptp(bounds[-3:]) < 5e-4 else "almost "  # as far as three decimals show
            standing = f"The bound has {nearly}stopped rising, and is {below}."
        return f"{standing} {_violated(frame) if has_vectors else _choice(frame)}"
    if frame.phase == "add":
        return f"Round {frame.rounds:,} added {_addition(frame, earlier)}."
    gain = frame.lower_bound - bounds[-1]
    effect = f"raised the bound by {number(gain, 3)} to" if gain > 1e-9 else "left the bound at"
    if has_vectors:
        return f"Moving the vectors of the semidefinite relaxation {effect} {bound}."
    helped = f", with {counted(len(frame.clusters), 'cluster')}," if len(frame.clusters) else ""
    return f"Sweep {frame.sweeps:,} of message passing{helped} {effect} {bound}."


def narrate_edit(frame: Frame, problem: Problem, edit: Edit) -> str:
    """Describe the step at which the model changed."""
    done = [f"set {name.removeprefix(SETTING)} to {unquote(text)}" for name, text in edit if name.startswith(SETTING)]
    done += ["typed new costs"] * bool(typed_tables(edit))
    for spans, label in brushings(edit, problem.mrf.node_count)[:3]:
        nodes = counted(sum(map(len, spans)), problem.node_word)
        done.append(f"freed {nodes}" if label is None else f"pinned {nodes} to {problem.name_of_label(label)}")
    gap = f"the gap is now {number(frame.gap, 3)}" if frame.gap < math.inf else "no allowed labelling is known yet"
    return f"You {' and '.join(done)}. The solver goes on from its old messages, and {gap}."


def _audited(frame: Frame, earlier: np.ndarray) -> str:
    if frame.energy == math.inf:
        return f"Labelling {frame.step:,} of the audited solver takes a forbidden state."
    change = frame.energy - earlier["energy"][-1] if len(earlier) else 0.0
    since = f", which is {number(abs(change), 3)} {'more' if change > 0 else 'less'} than the last" * bool(
        1e-9 < abs(change) < math.inf
    )
    energy = f"Labelling {frame.step:,} of the audited solver has the energy {number(frame.energy, 3)}{since}"
    return f"{energy}. It is {number(frame.gap, 3)} above our lower bound."


def _core(frame: Frame) -> str:
    return f"{len(frame.core):,} of {counted(len(frame.labelling), 'node')}"


def _proof(frame: Frame) -> str:
    name = PROOF_NAMES[frame.proof or "messages"]
    if frame.proof == "elimination" and len(frame.core):
        return f"{name}, which solved {_core(frame)} exactly"
    if frame.proof != "messages" or uses_inequalities(frame.method):
        return f"{name}, after {counted(frame.rounds, 'round')}" if frame.rounds else name
    clusters = counted(len(frame.clusters), "cluster") if len(frame.clusters) else "no cluster"
    return f"{name}, after {counted(frame.sweeps, 'sweep')} and {clusters}"


def _choice(frame: Frame) -> str:
    listed, loose, chosen = frame.candidates.open_count, frame.candidates.loose_count, len(frame.chosen)
    if not chosen:
        return "No cluster was chosen this time, so message passing goes on."
    if listed == 1:
        return f"The only candidate cluster holds {'some' if loose else 'none'} of the gap, and is added next."
    holders = f"{loose:,} hold" if loose > 1 else "one holds" if loose else "none holds"
    return f"Of {listed:,} candidate clusters, {holders} part of the gap. The next step adds {chosen:,}."


def _violated(frame: Frame) -> str:
    if not (found := frame.candidates.open_count):
        return "No new inequality was found that the vectors violate."
    return f"The vectors violate {counted(found, 'inequality')} that every labelling obeys, to be added next."


def _addition(frame: Frame, earlier: np.ndarray) -> str:
    if uses_inequalities(frame.method):
        found = frame.candidates.open_count
        return f"{counted(found, 'inequality') if found else 'no inequality'}, and dropped any that no longer help"
    added, total = len(frame.chosen), len(frame.clusters)
    if not added:
        return "no cluster, so message passing goes on as before"
    before = int(earlier["clusters"][~with_inequalities(earlier)][-1:].sum())
    tightened = f"{counted(added, 'cluster')} to tighten the relaxation"
    if (absorbed := before + added - total) > 0:
        return f"{tightened}. Larger clusters absorbed {absorbed:,} of the {before + added:,}, which leaves {total:,}"
    return f"{tightened}, which now has {total:,}" if before else tightened

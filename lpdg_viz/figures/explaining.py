"""An `Explanation` in words, and as the arrays that the explanation's layer draws."""

import string
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.scene import Payload, scope_arrays
from lpdg_viz.figures.words import counted, number
from lpdg_viz.problems.problem import Problem
from lpdg_viz.slices import allow_stop
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.solver import Solver
from lpdg_viz.solver.why.explanation import Explanation, Statement
from lpdg_viz.solver.why.search import Explainer

_ALL_OF_IT = 0.995  # a saving that is this part of a gap accounts for it
_LONGEST_WALK = 8  # statements that a sentence spells out


def explanations_at(
    problem: Problem, solver: Solver, node: int | None, labelling: Ints | None = None
) -> Iterator[Explanation | None]:
    """Yield ever fuller explanations at a node, by default the hottest, and None in between."""
    explainer = Explainer(solver, labelling)
    for found in explainer.at(int(explainer.shares.argmax()) if node is None else node):
        yield found and with_words(problem, found, explainer.gap)


def with_words(problem: Problem, found: Explanation, whole_gap: float) -> Explanation:
    """Return the explanation with its sentences: the answer on one line, and any walk round a cycle on a second."""
    lines = [" ".join(_answer(problem, found, whole_gap)), _walk(problem, found)]
    return replace(found, words="\n".join(filter(None, lines)))


def _amount(value: float) -> str:
    return number(float(f"{value:.4g}") if value < 1000 else round(value), 3)


def _answer(problem: Problem, found: Explanation, whole_gap: float) -> Iterator[str]:
    noun, labels = problem.node_word, "disparities" if problem.disparities else "labels"
    if not whole_gap:
        yield "No gap is left to explain."
    elif not (found.gap or found.saving):
        yield f"No part of the gap lies at this {noun}, and nothing cheaper was found for it."
    elif not len(found.window):
        yield f"This gap is not explained, since even the LP of a few {noun}s here is too large to solve."
    elif not found.saving:
        yield f"The gap of {_amount(found.gap)} here is not explained: the relaxation finds nothing cheaper"
        yield f"among the {counted(len(found.window), noun)} round it. {_reasons(problem, found)}"
    if not found.saving:
        return
    if found.better:
        changed = counted(len(found.better), noun)
        yield f"The labelling is wrong here: changing {changed} lowers its energy by {_amount(found.improvement)}."
    if split := [weights for weights in found.fractions.values() if len(weights) > 1]:
        is_halves = all(len(weights) == 2 and abs(max(weights.values()) - 0.5) < 1e-6 for weights in split)
        mix = f"half of each of two {labels}" if is_halves else f"a mix of {labels}"
        how, rest = f"by giving {counted(len(split), noun)} {mix}", found.saving - found.improvement
        if found.looseness >= _ALL_OF_IT * rest:
            yield f"The relaxation pays {_amount(rest)} less here than any real labelling can, {how}."
        else:
            yield f"The relaxation pays {_amount(rest)} less here than the best labelling found, {how}."
            proved = f"No real labelling can make up the last {_amount(found.looseness)} of that."
            yield proved if found.looseness else "It is not proved that no real labelling can do as well."
    if found.saving < _ALL_OF_IT * found.gap:
        yield f"The other {_amount(found.gap - found.saving)} of the gap here is not explained."
        yield _reasons(problem, found)
    elif found.saving >= _ALL_OF_IT * whole_gap:
        yield "That accounts for the whole gap, so the relaxation is solved."
    else:
        yield "That accounts for all the gap at this hot spot."


def _reasons(problem: Problem, found: Explanation) -> str:
    further = ", or the cause may lie further away" * (len(found.window) < problem.mrf.node_count)
    return f"The bound may not have finished rising{further}."


def letters(count: int) -> list[str]:
    """Return the names of a cycle's nodes, in order round it."""
    return [string.ascii_uppercase[place % 26] + "′" * (place // 26) for place in range(count)]


def _walk(problem: Problem, found: Explanation) -> str:
    """Return the sentence that walks round the contradictory cycle."""
    if not (found.contradiction and found.cycle):
        is_split = any(len(weights) > 1 for weights in found.fractions.values())
        return "No single cycle was found to contradict itself, so the cause is a larger set." * is_split
    (chain, weight, exceptions), names = (
        found.contradiction,
        dict(zip(found.cycle, letters(len(found.cycle)), strict=True)),
    )

    def said(statement: Statement, is_last: bool = False) -> str:
        node, label, is_so = statement
        if not (is_so or is_last) and len(others := found.fractions[node].keys() - {label}) == 1:
            label, is_so = others.pop(), True
        return f"{names[node]} is {'not ' * (not is_so)}{problem.name_of_label(label)}"

    steps = [*map(said, chain[1:-1])]
    steps = steps if len(steps) <= _LONGEST_WALK else [*steps[:3], f"and so on until {steps[-1]}"]
    walk = f"if {said(chain[0])} then {', then '.join(steps)}, and then {said(chain[-1], True)}".replace(
        "then and", "and"
    )
    if exceptions < 1e-6:
        return f"In this mix, {walk}. No real labelling can do that."
    rare = f"The exceptions weigh {exceptions:.2g} in all, where real labellings would need {weight:.2g}"
    return f"In most of this mix, {walk}. {rare}."


def explanation_payload(found: Explanation, node_count: int) -> Payload:
    """Return what the viewer and the figures show of an explanation."""
    parts = np.array([(node, *part) for node, weights in found.fractions.items() for part in weights.items()]).reshape(
        -1, 3
    )
    cycle = found.cycle or ()
    arrays: dict[str, np.ndarray] = {
        "why.window": np.isin(np.arange(node_count), found.window).view(np.uint8),
        "why.nodes": parts[:, 0].astype(np.int32),
        "why.labels": parts[:, 1].astype(np.int32),
        "why.weights": parts[:, 2].astype(np.float32),
    }
    ring = Scopes(
        np.array([0, len(cycle)][: 1 + bool(cycle)]), np.array(cycle, np.int64), np.ones(bool(cycle) * 1, bool)
    )
    header: dict[str, Any] = {
        name: getattr(found, name) for name in ("node", "cause", "gap", "saving", "improvement", "looseness")
    }
    header |= {"sentences": found.words.splitlines(), "windowSize": len(found.window), "letters": letters(len(cycle))}
    header["cycle"] = [
        {"node": node, "weights": [*found.fractions[node].items()], "pairs": _pairs(found, node, following)}
        for node, following in zip(cycle, cycle[1:] + cycle[:1], strict=True)
    ]
    if len(found.window) in (0, node_count):
        del arrays["why.window"]
    return header, arrays | scope_arrays("cycle", ring)


def explained(problem: Problem, solver: Solver, frame: Payload, labelling: Ints | None, why: int | str) -> Payload:
    """Return a solver's frame with the fullest explanation at a node, or at the hottest if `why` is "auto"."""
    node = None if isinstance(why, str) else solver.inspect().checked_nodes([why])[0]
    found: Any = None
    for fuller in explanations_at(problem, solver, node, labelling):
        found = fuller or found
        allow_stop()
    header, arrays = explanation_payload(found, problem.mrf.node_count)
    return frame[0] | {"why": header}, frame[1] | arrays


def camera_on(scene: Payload, frame: Payload) -> tuple[float, ...]:
    """Return the zoom and the centre at which an explained frame shows all its split nodes."""
    drawing, nodes = Drawing(scene), np.append(frame[1]["why.nodes"], frame[0]["why"]["node"])
    size, low, high = np.array(drawing.size), drawing.points[nodes].min(axis=0), drawing.points[nodes].max(axis=0)
    zoom = max(float((size / np.maximum(high - low + 5, 9)).min()), 1) if drawing.layout != "matrix" else 1
    return zoom, *np.clip((low + high) / 2, size / zoom / 2, size - size / zoom / 2).tolist()


def _pairs(found: Explanation, node: int, following: int) -> list[tuple[int, int, float]]:
    """Return the labels of a node and the next one round a cycle, with the weight of each pair."""
    if node < following:
        return [(a, b, weight) for (a, b), weight in found.pairs[node, following].items()]
    return [(b, a, weight) for (a, b), weight in found.pairs[following, node].items()]

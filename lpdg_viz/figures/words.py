"""Numbers and outcomes in words, the same on the command line and in the app."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from lpdg_viz.history.trace import Trace
from lpdg_viz.problems.problem import Problem

VERDICTS = {
    "optimal": "Certified optimal",
    "within_tolerance": "Within the tolerance, not certified",
    "stalled": "Not certified: the bound has stalled",
    "exhausted": "Not certified: no more clusters can be added",
    "time_limit": "Not certified: out of time",
    "interrupted": "Not certified: interrupted",
    "infeasible": "Infeasible: every labelling is forbidden",
    "relaxed": "Not certified: a gap is left after the first relaxation",
    "audited": "Not certified: the last labelling of the audit has a gap",
}

_WITH_PINS = {
    "optimal": "Certified optimal with the pins",
    "infeasible": "Infeasible: every labelling that obeys the pins is forbidden",
}

PROOF_NAMES = {
    "messages": "the messages",
    "elimination": "elimination of the core",
    "semidefinite": "the semidefinite relaxation",
    "branching": "branch and bound on the semidefinite relaxation",
    "search": "toulbar2's search",
}

REFERENCES = {"decoded": "Relaxation's own decoding", "best": "Best labelling", "given": "Your labelling"}
AUDITED = "Audited labelling"  # in place of the best
# A frame of this status shows this labelling under this name, unless the given one was asked for.
SETTLED = {"optimal": ("best", "Optimal labelling")}


def verdict(problem: Problem, status: str) -> str:
    """Say how a run ended. If nodes are pinned, a proof is for the pinned model."""
    is_pinned = problem.edits is not None and problem.edits.pin_count > 0
    return (is_pinned and _WITH_PINS.get(status)) or VERDICTS[status]


def labelling_on_show(status: str | None, against: str, held: Mapping[str, Any] = REFERENCES) -> tuple[str, str]:
    """Return the key and the name of the labelling that a frame shows and measures its gaps against.

    `held` is the frame's header. A frame made before the user gave a labelling shows the best one in its place.
    """
    asked = against if against in held else "best"
    name = AUDITED if asked == "best" and held.get("phase") == "audit" else REFERENCES[asked]
    return (asked != "given" and SETTLED.get(status or "")) or (asked, name)


def number(value: float, decimals: int = 4) -> str:
    """A number with separators and no trailing zeros; a small one keeps two significant digits."""
    if math.isinf(value):
        return "infinite" if value > 0 else "-infinite"
    if 1e-9 < abs(value) < 10 ** (1 - decimals) or abs(value) >= 1e12:
        return f"{value:.2g}"
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".rstrip("0").rstrip(".")


def tightness(trace: Trace) -> str:
    """Return the sentence that stands in for the gaps of a run whose first relaxation is tight."""
    extent = f"to within {number(trace.looseness)}" if trace.looseness > 1e-6 else "enough for a proof"
    return f"The first relaxation is tight {extent}, so there is no gap to show."


def gap_against(name: str, gap: float) -> str:
    """Return a caption that states the total gap and the labelling that it is measured against."""
    article = "" if name == REFERENCES["given"] else "the "
    return f"Gap {number(gap, 3 if gap < 1000 else 1)} against {article}{name.lower()}"


def error_threshold(problem: Problem) -> float:
    """How far from the truth a label may be and still count as right. For stereo it is in pixels of the original."""
    return problem.error_threshold / (problem.disparities.scale if problem.disparities else 1)


def error_words(problem: Problem) -> str:
    """Return the words that follow a percentage of errors: "wrong", or the threshold where there is one."""
    if not problem.error_threshold:
        return "wrong"
    words = f"off by over {error_threshold(problem):.3g}"
    if not problem.disparities:
        return words
    return f"{words} px" if problem.disparities.scale == 1 else f"{words} px at full size"


def caveat(problem: Problem, status: str) -> str:
    """Return the note for a refined disparity map, which says that the bound or certificate does not cover it."""
    claim = "certificate" if status == "optimal" else "bound"
    return f"The {claim} is for the labelling before {problem.disparities and problem.disparities.refinements}."


def counted(count: int, noun: str) -> str:
    """'1 cluster', '2 clusters', '3 inequalities'."""
    plural = f"{noun[:-1]}ies" if noun.endswith("ty") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def beyond_the_paper(methods: Sequence[str]) -> str:
    """Return a note that names the methods used which the paper lacks, or "" if there are none."""
    return f"Beyond the paper: {', '.join(methods)}" if methods else ""

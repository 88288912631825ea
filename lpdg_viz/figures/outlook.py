"""Advice for a run that ends without a certificate: how good it is, where the gap lies, and what to try next.

The command line, the Python functions and the app all use it.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.figures.words import counted, number
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.running.toulbar2.rounding import refusal_of
from lpdg_viz.solver.frame import Frame, gap_between
from lpdg_viz.solver.methods import allowed_methods
from lpdg_viz.solver.options import CLUSTERS_ONLY, Options

# The wording of each remedy on the command line (FLAGS), in Python (ARGUMENTS) and in the app (CONTROLS).
FLAGS = {
    "tolerance": "a lower --tolerance",
    "tighten": "leaving out --no-tighten",
    "time": "a longer --time-limit",
    "defaults": "the default for {flags}",
    "prove": "--prove",
    "states": "a larger --max-states",
}
ARGUMENTS = {
    "tolerance": "a lower tolerance",
    "tighten": "tighten=True",
    "time": "a longer time_limit",
    "defaults": "the default for {names}",
    "prove": "prove=True",
    "states": "a larger max_states",
}
CONTROLS = {
    "tolerance": "a lower Tolerance",
    "tighten": "switching on Add clusters",
    "time": "more time",
    "defaults": "the default for {labels}",
    "prove": "a proof by toulbar2",
    "states": "raising Largest cluster",
}
TOO_LARGE = "The loose part of the model is too large to solve exactly."
_MOST_OF_GAP = 0.9  # the advice says where this fraction of the gap lies
_WIDE = 0.25  # a gap that takes more than this fraction of the nodes is "spread widely"
_RISING_FAST, _RISING = (
    0.25,
    0.01,
)  # the bound's gain over the last third of the steps, as parts of the gap that is left
_FEWEST_STEPS = 6  # a shorter run says too little about how fast the bound rises


class Standing(NamedTuple):
    """The state of a run, as far as the advice depends on it."""

    status: str | None  # None if the run is only paused
    energy: float
    lower_bound: float
    bounds: Sequence[float] | Floats  # at each step
    frame: Frame | None  # None if the run was abandoned in the middle of a step
    was_searched: bool = False


class Outlook(NamedTuple):
    """The three parts of the advice. Each is a sentence or two, or empty."""

    known: str
    where: str
    advice: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def outlook(problem: Problem, options: Options, standing: Standing, remedies: Mapping[str, str]) -> Outlook:
    """Say how good the labelling is known to be, where the gap lies, and which one thing is most worth trying."""
    if standing.status == "audited":
        known = _known(standing.energy, standing.lower_bound).replace("The best", "The last")
        return Outlook(known, _where(problem, standing.frame.gaps.per_pixel) if standing.frame else "", "")
    frame, (remedy, reason) = standing.frame, _remedy(problem.mrf, options, standing)
    names = _restricting(options)
    flags = ", ".join(f"--{name.replace('_', '-')}" for name in names)
    labels = ", ".join(options.specs()[name].label for name in names)
    advice = f"Try {remedies[remedy].format(flags=flags, labels=labels, names=', '.join(names))}{reason}."
    return Outlook(
        _known(standing.energy, standing.lower_bound),
        _where(problem, frame.gaps.per_pixel) if frame else "",
        f"{TOO_LARGE} {advice}" if frame and is_core_too_large(options, frame) else advice,
    )


def is_core_too_large(options: Options, frame: Frame) -> bool:
    """Return whether the user asked for elimination, but the core was too large for it.

    There is no other reason for eager elimination to give way to clusters, or to stall short of the whole model.
    """
    if frame.method == "elimination":
        has_given_way = frame.status in ("stalled", "relaxed") and len(frame.core) < len(frame.labelling)
    else:
        has_given_way = frame.phase not in ("start", "relax") or frame.status == "relaxed"
    return options.elimination == "eager" and "elimination" in allowed_methods(options) and has_given_way


def _known(energy: float, bound: float) -> str:
    if energy == math.inf:
        return "No allowed labelling has been found."
    gap = gap_between(energy, bound)
    if gap == math.inf:
        return "No bound is known yet."
    # The optimum lies between the bound and the energy, so its magnitude is at least `least`.
    # If the two differ in sign, no percentage can be given.
    least = max(bound, -energy)
    percent = f" ({_rounded_up(max(100 * gap / least, 0.001), 2)}%)" if gap < least else ""
    return f"The best labelling is at most {_rounded_up(gap, 4)}{percent} above the optimum."


def _rounded_up(value: float, digits: int) -> str:
    """Format a value rounded up, so that rounding never strengthens a claim. Digits past the seventh are noise."""
    rounded = Context(digits, ROUND_CEILING).create_decimal(f"{value:.7g}").normalize()
    return f"{rounded:,f}" if 1e-6 <= value < 1e12 else f"{rounded:g}"


def _where(problem: Problem, shares: Floats) -> str:
    noun, worst = problem.node_word, int(shares.argmax())
    shape = problem.mrf.shape if noun == "pixel" else None
    place = f"pixel ({worst % shape[1]}, {worst // shape[1]})" if shape else f"{noun} {worst}"
    if shares[worst] == math.inf:
        return f"The labelling has an infinite cost at {counted(int(np.isinf(shares).sum()), noun)}, first at {place}."
    if not shares[worst] > 0:
        return ""
    sums = np.sort(shares)[::-1].cumsum()
    count = int(sums.searchsorted(_MOST_OF_GAP * sums[-1])) + 1
    among = f"{count:,} of {counted(len(shares), noun)}"
    if count > _WIDE * len(shares):
        return f"The gap is spread widely: it takes {among} to hold {_MOST_OF_GAP:.0%} of it."
    return f"{_MOST_OF_GAP:.0%} of the gap lies at {among}, and the largest share is at {place}."


def _restricting(options: Options) -> list[str]:
    """Return the names of the options whose values keep the solver from choosing its own methods."""
    return [name for name in (*CLUSTERS_ONLY, "family", "stopping") if getattr(options, name) != getattr(Options, name)]


def _remedy(mrf: MRF, options: Options, standing: Standing) -> tuple[str, str]:
    """Choose the remedy to suggest. Return its key in `FLAGS`, and the reason for it as the end of a sentence."""
    if standing.status in ("within_tolerance", "relaxed"):
        return "tighten" if standing.status == "relaxed" else "tolerance", ""
    bounds, gap = standing.bounds, gap_between(standing.energy, standing.lower_bound)
    is_stopped = standing.status in ("time_limit", "interrupted") and not standing.was_searched
    if is_stopped and len(bounds) < _FEWEST_STEPS:
        return "time", ": the run has hardly begun"
    gain = float(bounds[-1]) - float(bounds[2 * len(bounds) // 3]) if is_stopped else 0.0
    rising = "time", f": the bound is still rising, and gained {number(gain, 3)} in the last third of the steps"
    if gain > _RISING_FAST * gap:
        return rising
    if not options.tighten:
        return "tighten", ""
    if _restricting(options):
        return "defaults", ""
    if gain > _RISING * gap:
        return rising
    if not (standing.was_searched or refusal_of(mrf)):
        return "prove", ""
    return "states" if standing.status in ("stalled", "exhausted") and not standing.was_searched else "time", ""

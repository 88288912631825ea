"""Searching with toulbar2 from a run's best labelling, and judging what the search has proved."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from lpdg_viz.arrays import Ints, read_only
from lpdg_viz.errors import InputError, warn
from lpdg_viz.model import MRF
from lpdg_viz.running.toulbar2.process import check_installed, searching
from lpdg_viz.running.toulbar2.rounding import SPARE_BITS, Rounding, refusal_of
from lpdg_viz.slices import Stopped, between_slices
from lpdg_viz.solver.frame import PROOFS, STOPPED
from lpdg_viz.solver.result import Result

Outcome = Literal["optimal", "infeasible", "time_limit", "interrupted", "coarse", "failed", "refused"]

_SENTENCES = {
    "optimal": "toulbar2 {proved} optimal. Our check cannot repeat this proof.",
    "infeasible": "toulbar2 proved that every labelling is forbidden. Our check cannot repeat this proof.",
    "time_limit": "toulbar2 ran out of time, with {found}.",
    "interrupted": "toulbar2 was stopped, with {found}.",
    "coarse": "toulbar2 finished with {found}: these costs span more digits than its whole numbers hold.",
    "failed": "toulbar2 failed, perhaps for lack of memory, with {found}.",
}


@dataclass
class Finding:
    """What a search by toulbar2 found: its best labelling, how it ended, and the gap that it left."""

    labelling: Ints
    energy: float  # on the original model, not the rounded one
    outcome: Outcome = "failed"
    is_better: bool = False  # whether it beats the labelling that the search started from
    gap: float = math.inf
    seconds: float = 0.0
    refusal: str | None = None

    @property
    def sentence(self) -> str:
        return self.refusal or _SENTENCES[self.outcome].format(
            proved="found a better labelling and proved it" if self.is_better else "proved the best labelling",
            found="a better labelling but no proof" if self.is_better else "no proof and no better labelling",
        )

    def applied_to(self, result: Result) -> Result:
        """Return `result` with this finding merged in.

        The lower bound changes only if toulbar2 has a proof. A certificate of our own takes precedence over that proof.
        """
        best = self if self.energy <= result.energy else result
        bound, status, proof = min(result.lower_bound, best.energy), result.status, result.proof
        if status not in PROOFS and self.outcome in (*PROOFS, *STOPPED):
            status = self.outcome
            if status in PROOFS:
                proof, bound = "search", min(max(bound, self.energy - self.gap), best.energy)
        seconds = result.seconds + self.seconds
        return replace(
            result,
            status=status,
            proof=proof,
            search=self.sentence,
            energy=best.energy,
            labelling=read_only(best.labelling),
            lower_bound=bound,
            seconds=seconds,
            trace=(*result.trace, (seconds, bound, best.energy)),
            frame=vars(result)["frame"],  # read without making it, since it is made lazily
        )


def warn_if_refused(mrf: MRF) -> None:
    """Warn if toulbar2 is not installed or the model is too large for it, so that our solver will run alone."""
    if refusal := _refusal(mrf):
        warn(refusal)


def _refusal(mrf: MRF) -> str | None:
    try:
        check_installed()
    except InputError as error:
        return str(error)
    return refusal_of(mrf)


def search(mrf: MRF, labelling: Ints, seconds: float, watch: Callable[[float], bool]) -> Finding:
    """Search for at most `seconds` for a labelling better than `labelling`, or a proof that there is none.

    `watch` is given the best energy many times a second, and returns True to stop.
    """
    start, finding = time.perf_counter(), Finding(labelling, mrf.energy(labelling), refusal=_refusal(mrf))

    def check_time() -> None:
        if (is_told := watch(finding.energy)) or time.perf_counter() - start >= seconds:
            finding.outcome = "interrupted" if is_told else "time_limit"
            raise Stopped

    try:
        with between_slices(check_time):
            rounding: Rounding | None = None if finding.refusal else Rounding.below(mrf, labelling)
            while rounding:
                check_time()
                rounding = _search_once(rounding, finding)
    except (Stopped, OSError):
        pass
    outcome = "refused" if finding.refusal else finding.outcome
    return replace(finding, outcome=outcome, seconds=time.perf_counter() - start)


def _search_once(rounding: Rounding, finding: Finding) -> Rounding | None:
    """Search one rounded model and update `finding`. Return a finer rounding if another search is needed."""
    mrf, least = rounding.mrf, float(rounding.top)
    with searching(rounding) as output:
        for new in output:
            if isinstance(new, int):
                # Where toulbar2's cost is not that of its labelling, it has not solved this model.
                return _conclude(rounding, finding, least) if new == least else None
            least = min(least, rounding.cost(new))
            # With a huge constant term, a better labelling may round to the same energy.
            if (energy := mrf.energy(new)) <= finding.energy and energy < math.inf:
                finding.is_better |= energy < finding.energy
                finding.labelling, finding.energy = new, energy
                if (finer := Rounding.below(mrf, new)).exponent > rounding.exponent + SPARE_BITS:
                    return finer
    return None


def _conclude(rounding: Rounding, finding: Finding, least: float) -> Rounding | None:
    """Set the outcome of a finished search, in which nothing cost less than `least`, or return a finer rounding."""
    if finding.energy == math.inf:
        if least == rounding.top:
            finding.outcome, finding.gap = "infeasible", 0.0
        return None
    finding.gap, is_proven = rounding.gap(finding.labelling, least)
    if not is_proven and (finer := Rounding.below(rounding.mrf, finding.labelling)).exponent > rounding.exponent:
        return finer
    finding.outcome = "optimal" if is_proven else "coarse"
    return None

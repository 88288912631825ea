"""Stopping rules: when rounds of clusters have stalled, and whether a run ends by itself."""

from lpdg_viz.solver import tuning
from lpdg_viz.solver.state import State


def least_gain(state: State) -> float:
    """Return the paper's threshold for a sweep or a round, in the unit of this model's costs."""
    return max(tuning.LEAST_GAIN * state.precision.unit, state.relaxation.graph.tiny)


class PaperRules:
    """Stop at the first round that gains too little or empties the dictionary. Equal scores go by their index."""

    breaks_ties_by_lpdg = False
    ends_runs = True

    def has_stalled(self, state: State, is_exhausted: bool) -> bool:
        """Judge the round that has just been reviewed."""
        return is_exhausted or state.reviewed_bounds[-1] - state.reviewed_bounds[-2] <= least_gain(state)


class PatientRules(PaperRules):
    """Add up the gains of many rounds, since Sontag's score is often 0 for clusters that pay off later."""

    breaks_ties_by_lpdg = True

    def has_stalled(self, state: State, is_exhausted: bool) -> bool:
        least = min(least_gain(state), max(state.gap / 50, state.relaxation.graph.tiny))
        return len(state.reviewed_bounds) > tuning.PATIENCE and state.bound - state.reviewed_bounds[0] <= least


class NeverStop(PatientRules):
    """Go on until the caller stops the run, even once the gap is closed."""

    ends_runs = False


RULES: dict[str, PaperRules] = {"patient": PatientRules(), "paper": PaperRules(), "never": NeverStop()}

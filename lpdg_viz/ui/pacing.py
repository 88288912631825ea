"""How long the eye is given for each step. The solver is faster, so playback waits for it."""

from lpdg_viz.solver.solver import Solver

_SWEEPS_PER_SECOND = 28
_FIRST_SCORING, _DWELL = 1.0, 0.3


def seconds_for(solver: Solver) -> float:
    """The time to show the latest step at normal speed. Long runs quicken, so that they stay a story."""
    if solver._phase in ("start", "relax"):
        return 1 / max(_SWEEPS_PER_SECOND, solver._sweeps**2 / 300)
    if not solver._rounds:
        return _FIRST_SCORING
    haste = max(solver._rounds**0.5, solver._rounds**2 / 100)
    return (1 / _SWEEPS_PER_SECOND if solver._phase == "tighten" else _DWELL) / haste

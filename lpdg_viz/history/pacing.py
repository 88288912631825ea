"""How long playback shows each step. The solver is faster than a person can follow, so playback waits."""

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.history.trace import PHASES, with_inequalities

SWEEPS_PER_SECOND = 60  # one for each refresh of a common display: any other rate looks jerky
_FIRST_SCORING, _DWELL = 0.7, 0.3  # seconds for the first scoring, and for later steps that score or add clusters
_ELIMINATION, _DESCENT = 0.8, 0.6  # seconds; each changes the picture as much as a whole round of sweeps does


def seconds_for(rows: np.ndarray) -> Floats:
    """Return the seconds to show each row of a trace at normal speed. Later rounds go faster, to keep play short."""
    phase, sweeps, rounds = rows["phase"], rows["sweeps"].astype(float), rows["rounds"].astype(float)
    speedup = np.maximum(rounds**0.5, rounds**2 / 100).clip(min=1)
    sweep, dwell = 1 / SWEEPS_PER_SECOND / (rounds**2 / 300).clip(min=1), _DWELL / np.maximum(speedup, rounds)
    later = np.where(phase == PHASES.index("tighten"), sweep, dwell)
    first = 1 / np.maximum(SWEEPS_PER_SECOND, sweeps**2 / 600)
    seconds = np.where(phase <= PHASES.index("relax"), first, np.where(rounds == 0, _FIRST_SCORING, later))
    is_sweep = (phase == PHASES.index("relax")) | (phase == PHASES.index("tighten"))
    descent = _DESCENT / np.maximum(speedup, np.where(rounds == 0, sweeps**2 / 25, 1))
    seconds = np.where(is_sweep & with_inequalities(rows), descent, seconds)
    seconds = np.where(np.isin(phase, [PHASES.index("audit"), PHASES.index("edit")]), _DWELL, seconds)
    return np.where(np.isin(phase, [PHASES.index("eliminate"), PHASES.index("accept")]), _ELIMINATION, seconds)


def start_times(rows: np.ndarray) -> Floats:
    """Return the time, in seconds from the start, at which playback reaches each row of a trace."""
    return np.concatenate([[0], seconds_for(rows[:-1]).cumsum()])

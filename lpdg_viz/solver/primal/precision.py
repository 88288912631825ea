"""Deciding which gaps count as zero. That depends on the costs that good labellings pay, so it follows the best one."""

import math
from dataclasses import dataclass

import numpy as np

from lpdg_viz.solver.certificate import CERTIFICATE_GAP, unit_of
from lpdg_viz.solver.dual.costs import narrowed_costs
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.primal.best import BestLabelling

_TINY = 1e-9
_SWAMPING = 2.0**20  # costs this many times the best labelling's whole excess leave too few digits for it
# Rounding error, as fractions of the largest cost: in one region's value, and built up in its table over the sweeps.
_ROUNDING, _DRIFT = 2.0**-48, 2.0**-44


@dataclass
class Precision:
    """The unit in which small gaps are judged, and the labelling's excess and energy that it was taken from."""

    unit: float = 1.0
    excess: float = np.inf  # what that labelling pays over the tables' minima
    energy: float = np.inf  # of the labelling that was last looked at

    def follow(self, relaxation: Relaxation, best: BestLabelling) -> bool:
        """Adapt the unit to the best labelling. Returns whether huge costs were lowered, which resets the messages."""
        mrf, costs = relaxation.mrf, relaxation.costs
        scale = max(costs.largest, costs.penalty if costs.penalty < np.inf else 0)
        estimate, is_new = best.energy - costs.floor, best.energy != self.energy
        self.energy = best.energy
        if not is_new or estimate > max(self.excess / 2, scale / _SWAMPING):
            return False
        excesses = mrf.costs(best.labelling)
        excesses -= mrf.least_costs
        self.excess = min(float(excesses.sum()), estimate + scale / _SWAMPING)
        is_swamped = 0 < excesses.sum() < scale / _SWAMPING
        if is_swamped:
            relaxation.replace_costs(narrowed_costs(mrf, float(excesses.sum())))
            best.rescore(relaxation)
        self.set_unit(relaxation, unit_of(excesses))
        return is_swamped

    def set_unit(self, relaxation: Relaxation, unit: float) -> None:
        """Set the unit, and with it the size below which kernels take a gap or a score for rounding error."""
        self.unit = unit
        relaxation.set_tiny(max(_TINY * unit, _ROUNDING * relaxation.costs.largest))

    def target(self, tolerance: float) -> float:
        """Return the gap at which to stop. A tolerance above `CERTIFICATE_GAP` is used as it is, whatever the unit."""
        return tolerance if tolerance > CERTIFICATE_GAP else min(tolerance, CERTIFICATE_GAP * self.unit)

    def drift(self, relaxation: Relaxation) -> float:
        """Return how much to lower the kernels' bound for rounding, beyond 1% of the gap that a certificate allows."""
        drift = _DRIFT * relaxation.costs.largest * math.sqrt(relaxation.region_count)
        return max(drift - CERTIFICATE_GAP * self.unit / 100, 0.0)

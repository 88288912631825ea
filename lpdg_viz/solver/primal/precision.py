"""What counts as small. That depends on the costs that good labellings pay, so it follows the best one."""

import math

import numpy as np

from lpdg_viz.arrays import Ints
from lpdg_viz.solver.certificate import CERTIFICATE_GAP, unit_of
from lpdg_viz.solver.dual.costs import narrowed_costs
from lpdg_viz.solver.dual.relaxation import Relaxation
from lpdg_viz.solver.notes import Noted, Notes, require
from lpdg_viz.solver.primal.decoding import Primal

_TINY = 1e-9
_SWAMPING = 2.0**20  # costs this many times the best labelling's whole excess leave too few digits for it
# Rounding, as parts of the largest cost: in one region's value, and built up in its table over the sweeps.
_ROUNDING, _DRIFT = 2.0**-48, 2.0**-44


class Precision:
    def __init__(self) -> None:
        self.unit = 1.0
        self._excess = np.inf  # of the labelling that the unit was taken from
        self._energy = np.nan
        self._narrowed_to: float | None = None

    def notes(self) -> Noted:
        followed = {"followed_excess": self._excess, "followed_energy": self._energy}
        return {"unit": self.unit, "narrowed_to": self._narrowed_to, **followed}

    def recall(self, relaxation: Relaxation, notes: Notes, labelling: Ints) -> None:
        """Before the messages are in place. The costs may not be narrowed so far as to flatter the labelling."""
        mrf, unit = relaxation.mrf, notes.number("unit")
        if "narrowed_to" in notes:
            excess = notes.number("narrowed_to")
            require(0 < excess < np.inf and (mrf.costs(labelling) - mrf.least_costs).sum() <= 2 * excess, "narrowed_to")
            self._narrow(relaxation, excess)
        require(0 <= unit <= 1, "unit")
        self.set_unit(relaxation, unit)
        self._excess, self._energy = notes.number("followed_excess"), notes.number("followed_energy")

    def _narrow(self, relaxation: Relaxation, excess: float) -> None:
        self._narrowed_to = excess
        relaxation.replace_costs(narrowed_costs(relaxation.mrf, excess))

    def follow(self, relaxation: Relaxation, best: Primal) -> bool:
        """Adapt to the best labelling. Returns whether the costs were narrowed, which starts the messages afresh."""
        mrf, costs = relaxation.mrf, relaxation.costs
        scale = max(costs.largest, costs.penalty if costs.penalty < np.inf else 0)
        estimate, is_new = best.energy - costs.floor, best.energy != self._energy
        self._energy = best.energy
        if not is_new or estimate > max(self._excess / 2, scale / _SWAMPING):
            return False
        excesses = mrf.costs(best.labelling)
        excesses -= mrf.least_costs
        self._excess = min(float(excesses.sum()), estimate + scale / _SWAMPING)
        is_swamped = 0 < excesses.sum() < scale / _SWAMPING
        if is_swamped:
            self._narrow(relaxation, float(excesses.sum()))
            best.rescore(relaxation)
        self.set_unit(relaxation, unit_of(excesses))
        return is_swamped

    def set_unit(self, relaxation: Relaxation, unit: float) -> None:
        self.unit = unit
        relaxation.set_tiny(max(_TINY * unit, _ROUNDING * relaxation.costs.largest))

    def target(self, tolerance: float) -> float:
        """The gap at which to stop. Only a tolerance above that of a certificate is taken as it stands."""
        return tolerance if tolerance > CERTIFICATE_GAP else min(tolerance, CERTIFICATE_GAP * self.unit)

    def drift(self, relaxation: Relaxation) -> float:
        """What to take off the kernels' bound for rounding, where that is more than 1% of a certificate's gap."""
        drift = _DRIFT * relaxation.costs.largest * math.sqrt(relaxation.region_count)
        return max(drift - CERTIFICATE_GAP * self.unit / 100, 0.0)

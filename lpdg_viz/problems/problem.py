"""A model together with what it means."""

from dataclasses import dataclass, field

import numpy as np

from lpdg_viz.arrays import Bools, Floats, Ints
from lpdg_viz.model import MRF


@dataclass(frozen=True, eq=False)
class Problem:
    """A model, the picture that it came from, and the right answer where that is known."""

    title: str
    mrf: MRF
    image: np.ndarray | None = field(default=None, repr=False)  # uint8 (rows, columns, 1 or 3)
    truth: Floats | None = field(default=None, repr=False)  # per node, in labels; NaN where unknown or masked
    error_threshold: float = 0.0  # a label further than this from the truth is wrong
    label_name: str = "label"
    warnings: tuple[str, ...] = ()

    def errors(self, labelling: Ints) -> Bools | None:
        """Which nodes are wrong, or None without a truth."""
        return None if self.truth is None else np.abs(labelling - self.truth) > self.error_threshold

    def error_percent(self, labelling: Ints) -> float | None:
        """The percentage of wrong nodes among those whose truth is known."""
        errors = self.errors(labelling)
        if errors is None or self.truth is None:
            return None
        return 100 * float(errors.sum() / np.isfinite(self.truth).sum())

    def truth_labelling(self, fallback: Ints) -> Ints | None:
        """The truth rounded and clipped to labels, with unknown nodes taken from `fallback`."""
        if self.truth is None:
            return None
        labels = np.where(np.isnan(self.truth), fallback, np.rint(self.truth))
        return labels.clip(0, self.mrf.label_counts - 1).astype(np.int64)

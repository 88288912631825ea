"""The panels of a figure that chart the whole run."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lpdg_viz.arrays import Floats
from lpdg_viz.exports import ticks
from lpdg_viz.exports.lettering import Lettering
from lpdg_viz.figures.style import COLOURS
from lpdg_viz.history.trace import Trace

_ROUNDING = 1e-12  # a difference below this fraction of the energy is rounding error


class Chart:
    """Axes that plot the bound and the energy, or the gap between them. `mark` puts lines at steps."""

    def __init__(self, axes: Axes, lettering: Lettering, name: str, trace: Trace, x: str) -> None:
        self._axes, self._lettering, self._is_gap, self._is_timed = (
            axes,
            lettering,
            name == "gap",
            x == "seconds" and not trace.is_audit,
        )
        self._along = trace.rows["seconds"] if self._is_timed else np.arange(len(trace))
        self._gap_name = f"Gap of the {'audited' if trace.is_audit else 'best'} labelling"
        steps, bound, energy = trace.curve(2000)
        if self._is_gap:
            is_known = np.isfinite(energy) & np.isfinite(bound)
            gap = np.subtract(energy, bound, where=is_known, out=np.full(len(steps), np.nan))
            self._limits = _gap_limits(gap, energy)
            curves = {"Gap": (gap.clip(min=self._limits[0] / 10 if self._limits else None), "gap")}
        else:
            self._limits = _energy_limits(bound, energy)
            curves = {
                "Energy" if trace.is_audit else "Best energy": (energy, "energy"),
                "Lower bound": (bound, "bound"),
            }
        self._end = float(self._along[-1]) or 1
        axes.set(yscale="log" if self._is_gap and self._limits else "linear")
        axes.set(xlim=(-0.02 * self._end, 1.02 * self._end), ylim=self._limits or (0, 1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        for label, (values, colour) in curves.items():
            marker, shown = "o" * int(np.isfinite(values).sum() == 1), values if self._limits else np.nan * values
            axes.plot(self._along[steps.astype(int)], shown, color=COLOURS[colour], label=label, marker=marker)
        if not self._limits:
            words = "Zero throughout" if self._is_gap and np.isfinite(gap).any() else "Infinite throughout"
            axes.text(0.5, 0.5, words, transform=axes.transAxes, ha="center", va="center", color="0.35")
        self.cursor = axes.vlines(
            [], 0, 1, COLOURS["branch"], lw=0.1 * lettering.size, transform=axes.get_xaxis_transform()
        )
        self.cursor.set_in_layout(False)

    def fit(self, width: float, height: float) -> float:
        """Choose the ticks and the heading for axes of this size in points, and return the height that they want."""
        axes, lettering, em = self._axes, self._lettering, self._lettering.size
        height = float(np.clip(0.3 * width, 7 * em, 15 * em))
        make = ticks.logarithmic if self._is_gap else ticks.linear
        upright = make(*self._limits, min(int(height / (1.7 * em)), 6)) if self._limits else ticks.Ticks([], [])
        for most in range(7, 1, -1):
            along = ticks.linear(0, self._end, most, is_whole=not self._is_timed)
            if (
                np.diff(along.places).min(initial=np.inf) * width / self._end
                > max(map(lettering.width, along.labels)) + 2 * em
            ):
                break
        axes.set_xticks(along.places, along.labels)
        axes.set_yticks(upright.places, upright.labels)
        axes.set_xlabel(("Seconds" if self._is_timed else "Step") + along.unit)
        axes.minorticks_off()
        name = self._gap_name if self._is_gap else "Energy" if upright.unit else ""
        heading = "\n".join(lettering.wrap(name + upright.unit, width))
        if self._is_gap:
            axes.set_title(heading)
        else:
            place: Any = {"loc": "lower left", "bbox_to_anchor": (0, 1.02), "alignment": "left"}
            axes.legend(title=heading or None, ncols=1 + (width > 18 * em), **place)
        return height

    def mark(self, steps: Iterable[int]) -> None:
        places = (self._along[min(step, len(self._along) - 1)] for step in steps if self._limits)
        self.cursor.set_segments([[(x, 0), (x, 1)] for x in places])


def _energy_limits(bound: Floats, energy: Floats) -> tuple[float, float] | None:
    """Choose the range of the energy axis, ignoring the first steps, whose distant values would flatten the rest."""
    for start in (len(bound) // 3 if len(bound) > 12 else 0, 0):
        values = np.concatenate([bound[start:], energy[start:]])
        values = values[np.isfinite(values)]
        if len(values) and np.ptp(values) > _ROUNDING * np.abs(values).max():
            return values.min() - 0.2 * np.ptp(values), values.max() + 0.15 * np.ptp(values)
    if not len(values):
        return None
    margin = 0.1 * abs(values[0]) or 1
    return values[0] - margin, values[0] + margin


def _gap_limits(gap: Floats, energy: Floats) -> tuple[float, float] | None:
    """Choose the range of the gap axis, in powers of ten. A gap that closes leaves the chart at the bottom."""
    is_open = gap > _ROUNDING * np.abs(energy)
    if is_open[:-1].any():  # a certified run ends with a tiny gap, its allowance for rounding, which is not plotted
        is_open[-1] &= gap[-1] > 1e3 * _ROUNDING * abs(energy[-1])
    open_gaps = gap[is_open]
    if not len(open_gaps):
        return None
    low, high = open_gaps.min(), open_gaps.max()
    return 10.0 ** math.floor(math.log10(max(low, high * 1e-16)) - 0.05), 10.0 ** math.ceil(math.log10(high) + 0.05)

"""The panels of a figure that chart the whole run."""

import math

import numpy as np

from lpdg_viz.arrays import Floats
from lpdg_viz.exports import ticks
from lpdg_viz.exports.sheet import Sheet
from lpdg_viz.figures.layers import COLOURS
from lpdg_viz.history.trace import Trace

_ROUNDING = 1e-12  # a difference below this fraction of the energy is rounding error


class Chart:
    """A panel that plots the bound and the energy, or the gap between them. `mark` puts a line at a step."""

    is_picture = False

    def __init__(self, sheet: Sheet, name: str, trace: Trace, x: str) -> None:
        self._sheet, self._is_gap, self.least_width = sheet, name == "gap", 15 * sheet.em
        self._is_timed = x == "seconds"
        self._along = trace.rows["seconds"] if self._is_timed else np.arange(len(trace))
        steps, bound, energy = trace.curve(2000)
        self._x = self._along[steps.astype(int)]
        if self._is_gap:
            is_known = np.isfinite(energy) & np.isfinite(bound)
            gap = np.subtract(energy, bound, where=is_known, out=np.full(len(steps), np.nan))
            self._limits = _gap_limits(gap, energy)
            self._curves = {"Best gap": (gap.clip(min=self._limits[0] / 10 if self._limits else None), "gap")}
        else:
            self._limits = _energy_limits(bound, energy)
            self._curves = {"Best energy": (energy, "energy"), "Lower bound": (bound, "bound")}

    def measure(self, width: float) -> tuple[float, float]:
        em, lettering = self._sheet.em, self._sheet.lettering
        self._width, height = width, float(np.clip(0.3 * width, 8 * em, 15 * em))
        most = min(int(height / (1.7 * em)), 6)
        make = ticks.logarithmic if self._is_gap else ticks.linear
        self._ticks = make(*self._limits, most) if self._limits else ticks.Ticks([], [])
        # The bounds' legend serves as their heading.
        self._rows = 0 if self._is_gap else self._sheet.legend_rows([*self._curves], width)
        name = "Best gap" if self._is_gap else "Energy" if self._ticks.unit else ""
        self._heading = lettering.wrap(name + self._ticks.unit, width)
        return (len(self._heading) + self._rows) * lettering.line + 0.4 * em, height

    def place(self, left: float, top: float, height: float) -> float:
        sheet, em, lettering = self._sheet, self._sheet.em, self._sheet.lettering
        sheet.write(sheet.lines(left, top - 0.4 * em - self._rows * lettering.line, len(self._heading)), self._heading)
        indent = max(map(lettering.width, self._ticks.labels), default=0) + 0.7 * em
        end = float(self._x[-1]) or 1
        for most in range(7, 1, -1):
            along = ticks.linear(0, end, most, is_whole=not self._is_timed)
            widest = max(map(lettering.width, along.labels))
            room = self._width - indent
            room = min(room, (room - widest / 2) * 1.04 * end / (along.places[-1] + 0.02 * end))
            if len(along.places) < 2 or room * (along.places[1] - along.places[0]) / end > widest + 0.9 * em:
                break
        axes = sheet.axes(left + indent, top, room, height)
        if self._is_gap and self._limits:
            axes.set(yscale="log")
        axes.set(xlim=(-0.02 * end, 1.02 * end), ylim=self._limits or (0, 1))
        axes.set_xlabel(("Seconds" if self._is_timed else "Step") + along.unit)
        axes.set_xticks(along.places, along.labels)
        axes.set_yticks(self._ticks.places, self._ticks.labels)
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        for name, (values, colour) in self._curves.items():
            marker = "o" if np.isfinite(values).sum() == 1 else ""
            shown = values if self._limits else np.full_like(values, np.nan)
            axes.plot(self._x, shown, color=COLOURS[colour], label=name, marker=marker)
        if not self._limits:
            is_closed = self._is_gap and np.isfinite(self._curves["Best gap"][0]).any()
            words = "Zero throughout" if is_closed else "Infinite throughout"
            axes.text(0.5, 0.5, words, transform=axes.transAxes, ha="center", va="center", color="0.35")
        if self._rows:
            sheet.legend(
                *axes.get_legend_handles_labels(), left, top - self._rows * lettering.line - 0.8 * em, self._width
            )
        self.cursor = axes.axvline(0, color=COLOURS["branch"], linewidth=0.1 * em, visible=False)
        return top + height + 3 * em

    def mark(self, step: int) -> None:
        self.cursor.set(xdata=[self._along[min(step, len(self._along) - 1)]] * 2, visible=bool(self._limits))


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

"""Ticks for an axis of a figure, all in one notation."""

import math
import re
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from lpdg_viz.figures.shapes import Bar

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MOST_DIGITS = 7


class Ticks(NamedTuple):
    places: list[float]
    labels: list[str]
    unit: str = ""  # what follows the axis's name, where the labels are shifted or scaled


def power(exponent: int) -> str:
    return f"10{str(exponent).translate(_RAISED)}"


def typeset(text: str) -> str:
    """Rewrite exponents such as e+14 in a text as powers of ten."""
    return re.sub(r"(?<=\d)e([+-]\d+)", lambda found: f"×{power(int(found[1]))}", text)


def linear(low: float, high: float, most: int, is_whole: bool = False) -> Ticks:
    """Return ticks at round numbers. If labels would be long, their common offset or factor moves to `unit`."""
    span = 10.0 ** math.floor(math.log10(high - low))
    origin = math.floor(low / span / 100) * 100 * span  # the locator takes a narrow range far from 0 for an empty one
    locator = MaxNLocator(max(most - 1, 2), steps=[1, 2, 5, 10], integer=is_whole and span == 1, min_n_ticks=2)
    found = np.asarray(locator.tick_values((low - origin) / span, (high - origin) / span)) * span
    exponent = math.floor(math.log10(found[1] - found[0]) + 1e-6)
    places = [place for place in origin + found if low - 1e-9 * span <= place <= high + 1e-9 * span]
    counts = [round(place / 10.0**exponent) for place in places]
    if is_whole and exponent < 0:
        whole = range(math.ceil(low), math.floor(high) + 1)
        return Ticks([*whole], [_plain(count, 0) for count in whole])
    shift, unit = 0, ""
    if max(len(str(abs(count))) for count in counts) > _MOST_DIGITS:
        shift = int(counts[0] / 100) * 100
        unit = f" {'−' if shift > 0 else '+'} {_long(abs(shift), exponent)}"
    counts = [count - shift for count in counts]
    if max(sum(map(str.isdigit, _plain(count, exponent))) for count in counts) > _MOST_DIGITS or exponent < -4:
        return Ticks(places, [_plain(count, 0) for count in counts], f"{unit}, in units of {power(exponent)}")
    return Ticks(places, [_plain(count, exponent) for count in counts], unit)


def of_bar(bar: Bar, most: int) -> Ticks:
    """Return the ticks of a colour bar."""
    if bar.axis == "log":
        return logarithmic(bar.low, bar.high, most)
    if bar.axis == "whole":
        return linear(bar.low, bar.high, most + 1, is_whole=True)
    return Ticks([-bar.high, 0, bar.high], ends(-bar.high, 0, bar.high))


def logarithmic(low: float, high: float, most: int) -> Ticks:
    """Return ticks at powers of ten or, if the range holds fewer than two, at its ends."""
    first, last = math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)
    if last <= first:
        return Ticks([low, high], ends(low, high))
    stride = math.ceil((last - first + 1) / max(most, 2))
    exponents = [exponent for exponent in range(first, last + 1) if exponent % stride == 0]
    exponents = exponents if len(exponents) > 1 else [first, last]
    is_plain = exponents[0] >= -3 and exponents[-1] <= 3
    labels = [_plain(1, exponent) if is_plain else power(exponent) for exponent in exponents]
    return Ticks([10.0**exponent for exponent in exponents], labels)


def ends(*values: float) -> list[str]:
    """Format the values at the ends of a scale, to three significant digits."""
    if all(not value or 1e-3 <= abs(value) < 1e4 for value in values):
        return [f"{float(f'{value:.3g}'):,g}".replace("-", "−") for value in values]
    parts = [f"{value:.2e}".split("e") for value in values]
    texts = [f"{float(digits):g}×{power(int(exponent))}" if float(digits) else "0" for digits, exponent in parts]
    return [text.replace("-1×", "-").removeprefix("1×").replace("-", "−") for text in texts]


def _plain(count: int, exponent: int) -> str:
    text = f"{count * 10**exponent:,}" if exponent >= 0 else f"{count / 10**-exponent:,.{-exponent}f}"
    return text.replace("-", "−")


def _long(count: int, exponent: int) -> str:
    digits = str(count).rstrip("0")
    size = len(str(count)) - 1 + exponent
    if -4 <= size < 12:
        return _plain(int(digits), size + 1 - len(digits))
    leading = f"{digits[0]}.{digits[1:]}".removesuffix(".")
    return f"{leading}×{power(size)}".removeprefix("1×")

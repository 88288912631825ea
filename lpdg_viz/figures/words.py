"""Numbers and outcomes in words, the same on the command line and in the app."""

import math

VERDICTS = {
    "optimal": "Certified optimal",
    "within_tolerance": "Within the tolerance, not certified",
    "stalled": "Not certified: the bound has stalled",
    "exhausted": "Not certified: no cluster is left to add",
    "time_limit": "Not certified: out of time",
    "interrupted": "Not certified: interrupted",
    "infeasible": "Infeasible: every labelling is forbidden",
    "relaxed": "Not certified: the relaxation leaves a gap",
}


def number(value: float, decimals: int = 4) -> str:
    """A number with separators and no trailing zeros; a small one keeps two significant digits."""
    if math.isinf(value):
        return "infinite" if value > 0 else "-infinite"
    if 1e-9 < abs(value) < 10 ** (1 - decimals) or abs(value) >= 1e12:
        return f"{value:.2g}"
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".rstrip("0").rstrip(".")


def counted(count: int, noun: str) -> str:
    """'1 cluster', '2 clusters'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

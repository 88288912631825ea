"""Drawing settings that the Python renderers and the browser share. They reach the browser in the scene's header."""

from typing import Any

import numpy as np
from plotly.colors import convert_colors_to_same_type

from lpdg_viz.history.packing import decode_gaps

# The words beside each colour bar and swatch.
KEYS = {
    "gap": "Local gap",
    "doubt": "Lead of the best label",
    "change": "Change of the share",
    "residual": "Residual, of the contrast",
    "error": "Wrong",
    "differs": "Differs from the best",
    "occluded": "Occluded",
    "infinite": "Forbidden",
    "cluster": "Cluster",
    "frozen": "Frozen",
    "chosen": "Just chosen",
    "candidates": "Candidate",
    "sontag": "Sontag's score",
    "core": "Core, solved exactly",
}
_SPIN_KEYS = KEYS | {"cluster": "Loose inequality", "chosen": "Just added", "candidates": "Most violated"}

RESIDUAL_RANGE = 0.3  # the residual's colour scale runs to plus and minus this fraction of the contrast
FAINTEST = 1 / 3  # a gap up to this fraction of the colour scale's low end is not drawn

# Positions on the logarithmic colour scale, from 0 to 1, and the opacity at each. Opacity is linear between them.
_FADE_IN = ([-0.1375, 0, 0.45], [0, 0.55, 1])
_FADES = {"gap": _FADE_IN, "change": _FADE_IN, "doubt": ([0.52, 0.85], [1, 0])}

# How many of each are drawn: the strongest gaps, the newest clusters, the first of a graph's links, and names.
MOST = {"edges": 1500, "factors": 500, "candidates": 100, "clusters": 4000, "links": 20000, "halos": 240, "names": 24}
MOST["inequalities"] = 12  # only the loosest and the most violated are drawn, out of thousands
_MOST_CROSSING_EDGES = 120
_MOST_IN_MATRIX = {"edges": MOST["links"], "candidates": 20, "inequalities": 8}

# Until the user sets the layers, each phase dims the less relevant ones. These factors scale opacity, and are 1 if not
# given. "chosen" is the part of `clusters` that the latest round picked.
_WHILE_PASSING = {"clusters": 0.35, "chosen": 0.4, "candidates": 0}
PHASE_OPACITIES = dict.fromkeys(("start", "relax", "tighten", "eliminate"), _WHILE_PASSING) | {
    "score": {"share": 0.55, "edge": 0.55, "clusters": 0.2, "chosen": 0},
    "add": {"share": 0.55, "edge": 0.55, "clusters": 0.4, "candidates": 0},
}


def style_of(node_count: int, layout: str, has_crossing_edges: bool) -> dict[str, Any]:
    """Return the entries of a scene's header that say how it is drawn."""
    is_tiny = node_count < 20 and layout in ("pixels", "graph")
    most = _MOST_IN_MATRIX if layout == "matrix" else {"edges": _MOST_CROSSING_EDGES} if has_crossing_edges else {}
    return {
        "keys": KEYS,
        "spinKeys": _SPIN_KEYS,
        "faintest": FAINTEST,
        "residualRange": RESIDUAL_RANGE,
        "fades": _FADES,
        "most": MOST | most,
        "story": PHASE_OPACITIES,
        "faintLabels": 0.22,  # the opacity of the labelling that stands in for a picture
        "seams": 0.3,  # the opacity of the black lines between segments
        "isTiny": is_tiny,
        "inset": 0.72 if is_tiny else 1,  # shrinks a cluster's outline, so that it does not cover its edges
        # Thousands of outlines would hide the picture, so past this many they fade, down to this opacity.
        "crowd": [0.25 * node_count + 10, 0.3],
    }


def encode_residual(residual: np.ndarray) -> np.ndarray:
    """Quantise a residual to bytes, evenly from -RESIDUAL_RANGE to RESIDUAL_RANGE."""
    return np.rint(127.5 * (1 + (residual / RESIDUAL_RANGE).clip(-1, 1))).astype(np.uint8)


def colour_table(scene: dict[str, Any], scale: str, low: float, high: float) -> np.ndarray:
    """Return RGBA bytes for each value that an array on this scale can hold. viewer/src/colours.js does the same."""
    if scale in ("label", "refined"):
        parts = scene["labelParts"] if scale == "refined" else 1
        return _along(scene["ramps"]["label"], np.linspace(0, 1, parts * (scene["labelCount"] - 1) + 1))
    if scale == "residual":
        return _along(scene["ramps"][scale], np.linspace(0, 1, 256))
    if scale not in scene["ramps"]:
        return np.vstack([np.zeros(4, np.uint8), _along([scene["colours"][scale]], np.zeros(1))])
    codes = np.arange(2**16, dtype=np.uint16)
    gaps = decode_gaps(codes).astype(float)
    with np.errstate(divide="ignore"):
        places = np.log(gaps / low) / np.log(high / low)
    shades = places.clip(0, 1)
    if scale == "change":
        shades = 0.5 + np.where(codes % 2, 0.5, -0.5) * shades
    table = _along(scene["ramps"][scale], shades)
    table[:, 3] = np.rint(255 * np.interp(places, *scene["fades"][scale]))
    if scale != "doubt":
        table[gaps <= low * scene["faintest"], 3] = 0
    if scale == "gap":
        table[-1] = _along([scene["colours"]["infinite"]], np.zeros(1))
    return table


def _along(ramp: list[str], shades: np.ndarray) -> np.ndarray:
    """Return the opaque RGBA colours at positions from 0 to 1 along a colour ramp."""
    stops = np.array(convert_colors_to_same_type(list(ramp), "tuple")[0])
    channels = [np.interp(shades, np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return np.rint(255 * np.stack([*channels, np.ones(len(shades))], axis=1)).astype(np.uint8)

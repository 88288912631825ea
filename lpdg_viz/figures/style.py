"""Drawing settings that the Python renderers and the browser share. They reach the browser in the scene's header."""

from typing import Any, get_args

import numpy as np
from plotly.colors import convert_colors_to_same_type, diverging, sequential

from lpdg_viz.history.packing import decode_gaps
from lpdg_viz.solver.frame import Phase

COLOURS = {
    "infinite": "#ffffff",
    "error": "#ff5a1f",
    "differs": "#5ee35e",
    "occluded": "#19c2a0",
    "cluster": "#35c4f0",
    "frozen": "#9aa5b1",
    "chosen": "#3dffb0",
    "candidates": "#ffffff",
    "core": "#f4f7fb",
    "undecided": "#ffd23f",
    "relabelled": "#3dffb0",
    "edited": "#3dffb0",
    "pinned": "#ffffff",
    "window": "#c9d3e0",
    "cycle": "#ff4f8b",
    "elimination": "#9a6bf0",
    "semidefinite": "#e0b020",
    "bound": "#2f81e0",
    "energy": "#e0701f",
    "gap": "#b8489a",
    "branch": "#8b949e",
    # A model without a picture is drawn as a graph.
    "backdrop": "#151a22",
    "link": "#465063",
    "node": "#8894a8",
}

# Okabe and Ito's colours, for the runs of a race.
LANE_COLOURS = ("#0072b2", "#56b4e9", "#e69f00", "#d55e00", "#999999", "#009e73", "#cc79a7", "#7a52c7")

# Perceptually uniform, and safe for the common kinds of colour blindness.
RAMPS = {
    "gap": sequential.Plasma[1:],
    "sontag": sequential.Plasma[1:],
    "doubt": sequential.Cividis[::-1],
    "change": diverging.RdBu[::-1],
    "residual": diverging.RdBu[::-1],
}


# The words beside each colour bar.
KEYS = {
    "gap": "Local gap",
    "sontag": "Sontag's score",
    "doubt": "Margin to the next label",
    "change": "Change in the gap",
    "residual": "Residual / contrast",
    "infinite": "Forbidden",
}

RESIDUAL_RANGE = 0.3  # the residual's colour scale runs to plus and minus this fraction of the contrast
FAINTEST = 1 / 3  # a gap up to this fraction of the colour scale's low end is not drawn

# Positions on the logarithmic colour scale, from 0 to 1, and the opacity at each. Opacity is linear between them.
_FADE_IN = ([-0.1375, 0], [0, 1])
_FADES = {"gap": _FADE_IN, "sontag": _FADE_IN, "change": _FADE_IN, "doubt": ([0.52, 0.85], [1, 0])}

# How many of each are drawn: the strongest gaps, the newest clusters, the first of a graph's links, and names.
MOST = {"edges": 1500, "factors": 500, "candidates": 100, "clusters": 4000, "links": 20000, "halos": 240, "names": 24}
MOST["inequalities"] = 12  # only the loosest and the most violated are drawn, out of thousands
_MOST_CROSSING_EDGES = 120
_MOST_IN_MATRIX = {"edges": MOST["links"], "candidates": 20, "inequalities": 8}

# Until the user sets the layers, each phase dims the outlines that matter less in it, which are named by their colours.
# A heatmap is never dimmed, since it would no longer match its colour bar.
_WHILE_PASSING = {"cluster": 0.8, "frozen": 0.8, "chosen": 0.9, "candidates": 0}
PHASE_OPACITIES = dict.fromkeys(get_args(Phase), _WHILE_PASSING) | {
    "score": {"cluster": 0.35, "frozen": 0.35, "chosen": 0},
    "add": {"cluster": 0.5, "frozen": 0.5, "candidates": 0},
}


def style_of(node_count: int, layout: str, has_crossing_edges: bool) -> dict[str, Any]:
    """Return the entries of a scene's header that say how it is drawn."""
    is_tiny = node_count < 20 and layout in ("pixels", "graph")
    most = _MOST_IN_MATRIX if layout == "matrix" else {"edges": _MOST_CROSSING_EDGES} if has_crossing_edges else {}
    return {
        "keys": KEYS,
        "faintest": FAINTEST,
        "residualRange": RESIDUAL_RANGE,
        "fades": _FADES,
        "most": MOST | most,
        "story": PHASE_OPACITIES,
        "faintLabels": 0.22,  # the opacity of the labelling that stands in for a picture
        "seams": 0.3,  # the opacity of the black lines between segments
        "pie": 0.44 if layout == "pixels" else 0.36,  # the radius of a split pixel or segment
        "isTiny": is_tiny,
        "inset": 0.72 if is_tiny else 1,  # shrinks a cluster's outline, so that it does not cover its edges
        # Over this many outlines on a picture become that of their union, until this many nodes fill the panel's width.
        "union": [12, 20],
        "widestBox": 6,  # pixels; a cluster within so many counts in that union with its whole bounding box
        "farWidth": 90,  # with more pixels across a panel, one is too small to be seen, and gets a halo
        "haloSpacing": 1 / 25,  # of the panel's width
        # Thousands of outlines would hide a graph, so past this many they fade, down to this opacity.
        "crowd": [0.25 * node_count + 10, 0.3],
    }


def encode_residual(residual: np.ndarray) -> np.ndarray:
    """Quantise a residual to bytes, evenly from -RESIDUAL_RANGE to RESIDUAL_RANGE."""
    return np.rint(127.5 * (1 + (residual / RESIDUAL_RANGE).clip(-1, 1))).astype(np.uint8)


def colour_table(scene: dict[str, Any], scale: str, low: float, high: float) -> np.ndarray:
    """Return RGBA bytes for each value that an array on this scale can hold. viewer/src/colours.js does the same."""
    if scale in ("label", "refined"):
        parts = scene["labelParts"] if scale == "refined" else 1
        return colours_along(scene["ramps"]["label"], np.linspace(0, 1, parts * (scene["labelCount"] - 1) + 1))
    if scale == "pin":  # 0 for a free node, and else 1 + its label
        return np.vstack([np.zeros(4, np.uint8), colour_table(scene, "label", low, high)])
    if scale == "residual":
        return colours_along(scene["ramps"][scale], np.linspace(0, 1, 256))
    if scale not in scene["ramps"]:
        return np.vstack([np.zeros(4, np.uint8), colours_along([scene["colours"].get(scale, scale)], np.zeros(1))])
    codes = np.arange(2**16, dtype=np.uint16)
    gaps = decode_gaps(codes).astype(float)
    with np.errstate(divide="ignore"):
        places = np.log(gaps / low) / np.log(high / low)
    shades = places.clip(0, 1)
    if scale == "change":
        shades = 0.5 + np.where(codes % 2, 0.5, -0.5) * shades
    table = colours_along(scene["ramps"][scale], shades)
    table[:, 3] = np.rint(255 * np.interp(places, *scene["fades"][scale]))
    if scale != "doubt":
        table[gaps <= low * scene["faintest"], 3] = 0
    if scale == "gap":
        table[-1] = colours_along([scene["colours"]["infinite"]], np.zeros(1))
    return table


def colours_along(ramp: list[str], shades: np.ndarray) -> np.ndarray:
    """Return the opaque RGBA colours at positions from 0 to 1 along a colour ramp."""
    stops = np.array(convert_colors_to_same_type(list(ramp), "tuple")[0])
    channels = [np.interp(shades, np.linspace(0, 1, len(stops)), channel) for channel in stops.T]
    return np.rint(255 * np.stack([*channels, np.ones(len(shades))], axis=1)).astype(np.uint8)

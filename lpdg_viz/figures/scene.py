"""The scene: all that renderers need of a problem and that stays fixed during a run, such as its layout and colours."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from lpdg_viz.arrays import starts_of
from lpdg_viz.figures.layers import EXPLANATION, LAYERS, PARTS_OF_A_LABEL, REFINED
from lpdg_viz.figures.layout import layout_of
from lpdg_viz.figures.style import COLOURS, RAMPS, style_of
from lpdg_viz.figures.words import AUDITED, REFERENCES, SETTLED, error_words
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Scopes
from lpdg_viz.solver.options import Options

Payload = tuple[dict[str, Any], dict[str, np.ndarray]]
_DECADES = 4
_RANGES: WeakKeyDictionary[MRF, list[float]] = WeakKeyDictionary()


def first_reference(options: Options) -> str:
    """Name the labelling to show first. The paper's method scores against its own decoding, so it shows that."""
    return "decoded" if options.score_against == "current" or options.schedule == "mplp" else "best"


def scene_payload(problem: Problem, against: str = "best") -> Payload:
    """Return a problem's scene as a header and arrays. `against` is the labelling to show first: best or decoded."""
    mrf = problem.mrf
    layout, arrays = layout_of(problem)
    arrays["ends"] = mrf.edges.ends.astype(np.int32)
    scopes = [factor.scope for factor in mrf.factors]
    sizes = np.array([len(scope) for scope in scopes], np.int64)
    arrays |= scope_arrays(
        "factors", Scopes(starts_of(sizes), np.array([node for scope in scopes for node in scope]), sizes < 0)
    )
    if problem.truth is not None:
        arrays["truth"] = problem.truth.astype(np.float32)
    steps = np.diff(mrf.edges.ends).ravel()
    is_four_connected = layout["isGrid"] and not scopes and bool(((steps == 1) | (steps == layout["width"])).all())
    has_crossing_edges = layout["isGrid"] and not is_four_connected
    node_word = {"pixels": "pixel", "segments": "segment"}.get(layout["layout"], "node")
    layers = [layer.described(node_word, error_words(problem)) for layer in LAYERS.values() if layer.applies(problem)]
    for layer in layers:  # edges that cross the pixels would hide their shares
        layer["visible"] &= not (has_crossing_edges and layer["marks"][0]["shape"] == "edges")
    header = {
        "title": problem.title,
        "nodeCount": mrf.node_count,
        **layout,
        "isFourConnected": is_four_connected,
        "labelCount": int(mrf.label_counts.max()),
        "labelName": problem.label_name,
        "labelNames": problem.label_names,
        "firstLabel": problem.disparities.min_disparity if problem.disparities else 0,  # what label 0 is shown as
        "errorWords": error_words(problem),
        "labelParts": PARTS_OF_A_LABEL,
        "refinedLayer": REFINED.described(),
        "whyLayer": EXPLANATION.described(),
        "audited": AUDITED,
        "against": against,
        "wantsScribbles": problem.edits is not None
        and problem.edits.learnt_from is not None
        and not problem.edits.pin_count,
        "gapRange": gap_range(mrf),
        "layers": layers,
        "colours": COLOURS,
        "ramps": RAMPS | {"label": problem.label_ramp},
        "references": REFERENCES,
        "settled": SETTLED,
        **style_of(mrf.node_count, layout["layout"], has_crossing_edges),
    }
    return header, arrays


def scope_arrays(name: str, scopes: Scopes) -> dict[str, np.ndarray]:
    return {
        f"{name}.starts": scopes.starts.astype(np.int32),
        f"{name}.nodes": scopes.nodes.astype(np.int32),
        f"{name}.cycle": scopes.is_cycle.view(np.uint8),
    }


def gap_range(mrf: MRF) -> list[float]:
    """Return the ends of the gaps' colour scale: powers of ten, the upper just above the model's larger interactions.

    The scale is fixed for a run, so that colours can be compared between steps.
    """
    if mrf in _RANGES:
        return _RANGES[mrf]
    weights = np.abs(mrf.edges.weights)
    weights[mrf.edges.on_matrix] = np.abs(mrf.edges.matrix_range()).max(axis=0)
    tables = [mrf.edges.tables, weights, *(factor.table.ravel() for factor in mrf.factors)]
    costs = np.abs(np.concatenate(tables))
    costs = costs[(costs > 0) & (costs < 1e9)]
    top = int(np.ceil(np.log10(2 * np.quantile(costs, 0.95)))) if len(costs) else 1
    return _RANGES.setdefault(mrf, [10.0 ** (top - _DECADES), 10.0**top])

"""What the playground needs from Python: how to draw, and a lecturer's model. viewer/src/playground holds the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from lpdg_viz.errors import InputError
from lpdg_viz.figures.layers import LAYERS, Layer, Mark
from lpdg_viz.figures.positions import graph_positions
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.style import style_of
from lpdg_viz.figures.words import VERDICTS
from lpdg_viz.formats.labelling_png import label_ramp
from lpdg_viz.model import MRF
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.synthetic import frustrated_triangle
from lpdg_viz.reference import SCORES
from lpdg_viz.solver.strategies.scores import SCORE_LABELS

# As in viewer/src/playground/model.js.
MOST_NODES, MOST_LABELS, MOST_EDGES, LARGEST_COST, _LONGEST_TITLE = 400, 8, 2000, 1e6, 200
_COUPLINGS = Layer(
    "couplings",
    "Attracting and repelling edges",
    "Whether an edge's different labels cost more than its equal ones, or less.",
    (
        Mark("edges", "attracts", "#c9d3e0", "Attracts", "links"),
        Mark("edges", "repels", "#5ee3c8", "Repels", "links", is_dashed=True),
    ),
    visible=True,
)


def looks(problem: Problem | None = None) -> dict[str, Any]:
    """Return what the playground is started with. The labelling lies over the shares, which show as rings round it."""
    labelling = replace(LAYERS["labelling"], visible=True, opacity=1.0)
    layers = [LAYERS["share"], labelling, LAYERS["edge"], _COUPLINGS]
    layers += [LAYERS[key] for key in ("clusters", "candidates", "sontag", "relabelled")]
    scene = scene_payload(frustrated_triangle())[0] | {"layers": [layer.described("node") for layer in layers]}
    return {
        "scene": scene,
        "larger": style_of(MOST_NODES, "graph", has_crossing_edges=False) | {"inset": 0.6},
        "labelColours": [label_ramp(count, is_named=count > 2) for count in range(2, MOST_LABELS + 1)],
        "verdicts": VERDICTS,
        "scores": [(name, SCORE_LABELS[name]) for name in SCORES],
        "model": problem and _model_of(problem),
    }


def _model_of(problem: Problem) -> dict[str, Any]:
    _check(mrf := problem.mrf)
    counts, ends = mrf.label_counts.tolist(), mrf.edges.ends.tolist()
    nodes = np.split(mrf.unary, mrf.unary_starts[1:-1])
    nodes[0] = nodes[0] + mrf.constant
    edges = [mrf.edges.table(edge, counts[first], counts[second]).ravel() for edge, (first, second) in enumerate(ends)]
    if (largest := np.abs(np.concatenate([*nodes, *edges])).max()) > LARGEST_COST:
        found = "forbids some states" if largest == np.inf else f"has a cost of {largest:.3g}"
        raise InputError(f"the playground takes finite costs of up to {LARGEST_COST:,.0f}, but this model {found}")
    places = np.stack(np.divmod(np.arange(len(nodes)), mrf.shape[1])[::-1], 1) if mrf.shape else graph_positions(mrf)
    places = (places - places.min(axis=0) + 1).round(2)
    return {
        "title": problem.title[:_LONGEST_TITLE],
        "size": np.ceil(places.max(axis=0) + 1).astype(int).tolist(),
        "nodes": [{"at": at, "costs": costs.tolist()} for at, costs in zip(places.tolist(), nodes, strict=True)],
        "edges": [{"ends": pair, "costs": costs.tolist()} for pair, costs in zip(ends, edges, strict=True)],
    }


def _check(mrf: MRF) -> None:
    if mrf.factors:
        raise InputError("the playground takes only pairwise models, and this one has factors on three nodes or more")
    sizes = {"nodes": mrf.node_count, "labels": int(mrf.label_counts.max()), "edges": len(mrf.edges)}
    for (what, size), most in zip(sizes.items(), (MOST_NODES, MOST_LABELS, MOST_EDGES), strict=True):
        if size > most:
            raise InputError(
                f"the playground takes at most {most:,} {what}, not {size:,}; lpdg app opens larger models"
            )

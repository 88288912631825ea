"""A frame as a Plotly figure, for notebooks."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from plotly.colors import sample_colorscale

from lpdg_viz.arrays import Floats, Ints
from lpdg_viz.errors import InputError
from lpdg_viz.figures.drawing import Drawing
from lpdg_viz.figures.layers import COLOURS, LAYERS, RAMPS
from lpdg_viz.figures.scene import scene_payload
from lpdg_viz.figures.style import FAINTEST, KEYS, RESIDUAL_RANGE, colour_table
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import VERDICTS, beyond_the_paper, gap_against, labelling_on_show, number
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem
from lpdg_viz.solver.frame import Frame, Gaps, Scopes, gap_between
from lpdg_viz.solver.methods import uses_inequalities
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.solver import Solver

_SHADES = 12  # a line has one colour, so lines are drawn in this many groups
_MOST_HEATMAP_SIDE = 700


def plot(
    model: Problem | MRF,
    frame: Frame | Result | Solver,
    layers: Iterable[str] | str | None = None,
    against: ArrayLike | None = None,
) -> Any:
    """Draw where the relaxation is loose: the local gaps, beside the labelling that they are measured against.

    Parameters
    ----------
    model : Problem or MRF
        The model that was solved. A `Problem` supplies the picture under the gaps.
    frame : Frame, Result or Solver
        The step to draw. A result or a solver stands for its latest step.
    layers : list of str, optional
        The layers to draw, such as "share", "edge", "clusters" and "candidates". The default is "share" (each node's
        share of the gap) and "clusters", and also "edge" if the model is drawn as a matrix.
    against : "best", "decoded" or array_like, optional
        The labelling that gaps are measured against, by default the best. A labelling of your own, like the layer
        "truth", needs a `Solver` as `frame`, since only a solver holds the messages.

    Returns
    -------
    plotly.graph_objects.Figure
        The figure. End a notebook cell with it, or call its `show()`.

    Examples
    --------
    >>> from lpdg_viz import Options, example, plot, solve
    >>> problem = example("triangle")
    >>> figure = plot(problem, solve(problem, Options(tighten=False)), layers=["edge"])
    >>> figure.write_html("gaps.html")
    """
    problem = model if isinstance(model, Problem) else Problem("Model", model)
    solver = frame if isinstance(frame, Solver) else None
    frame = frame.frame() if isinstance(frame, Solver) else frame.frame if isinstance(frame, Result) else frame
    if not isinstance(frame, Frame) or len(frame.labelling) != problem.mrf.node_count:
        raise InputError("plot needs a Frame, a Result or a Solver of this model")
    name, labelling, gaps, gap = _reference(problem, frame, solver, "best" if against is None else against)
    words = "share,clusters" if layers is None else layers if isinstance(layers, str) else ",".join(map(str, layers))
    opacities = View().with_text("layers", words).opacities
    sheet = _PanelPair(problem, [gap_against(name, gap), name], labelling)
    for layer in (layer for layer in LAYERS if layer.key in opacities):
        opacity = opacities[layer.key]
        match layer.key:
            case "labelling":
                sheet.labels(labelling, 1, opacity)
            case "share" | "node":
                sheet.gaps(gaps.per_pixel if layer.key == "share" else gaps.per_node, opacity)
            case "errors" | "truth" if problem.truth is None:
                raise InputError(f"the layer {layer.key} needs a problem with a truth")
            case "errors" | "differs":
                marked = problem.errors(labelling) if layer.key == "errors" else labelling != frame.labelling
                sheet.flat(np.asarray(marked), COLOURS[layer.scale], opacity)
            case "occluded":
                if not problem.disparities:
                    raise InputError("the layer occluded needs a stereo problem")
                sheet.flat(problem.disparities.occluded(problem.mrf, labelling), COLOURS["occluded"], opacity)
            case "truth" if solver:
                sheet.gaps(solver.gaps(np.asarray(problem.truth_labelling(frame.labelling))).per_pixel, opacity)
            case "residual":
                if not problem.observation:
                    raise InputError("the layer residual needs a deconvolution")
                sheet.residual(problem.observation.residual(labelling), opacity)
            case "edge":
                sheet.edges(frame.edges, gaps.per_edge, opacity)
            case "core":
                sheet.flat(np.isin(np.arange(len(labelling)), frame.core), COLOURS["core"], opacity / 2)
            case "clusters" | "candidates" | "sontag" if uses_inequalities(frame.method):
                sheet.inequalities(layer.key, frame, gaps, opacity)
            case "clusters":
                sheet.clusters(frame.clusters.nodes, opacity)
            case "candidates" | "sontag":
                scores = frame.candidates.sontag if layer.key == "sontag" else frame.candidates.lpdg
                sheet.candidates(frame.candidates.nodes, scores, opacity)
            case _:
                need = "a Solver" if layer.key == "truth" else "a recorded run; use record(problem)"
                raise InputError(f"the layer {layer.key} needs {need}")
    if layers is None and sheet.drawing.layout == "matrix":
        sheet.edges(frame.edges, gaps.per_edge, 1)
    sheet.labels(labelling, 2, 1)
    state = VERDICTS[frame.status] if frame.status else f"step {frame.step}"
    title = f"{html.escape(problem.title)}. {state}; energy {number(frame.energy)}, gap {number(frame.gap)}"
    return sheet.figure.update_layout(title=". ".join(filter(None, [title, beyond_the_paper(frame.beyond)])))


def _reference(problem: Problem, frame: Frame, solver: Solver | None, against: Any) -> tuple[str, Ints, Gaps, float]:
    """Return the name, labels, local gaps and total gap of the labelling that `against` stands for."""
    if isinstance(against, str):
        if against not in ("best", "decoded"):
            raise InputError(f"against must be best, decoded or a labelling, not {against!r}")
        key, name = labelling_on_show(frame.status, against)
        if key == "best":
            return name, frame.labelling, frame.gaps, frame.gap
        return name, frame.decoded, frame.decoded_gaps, gap_between(frame.decoded_energy, frame.lower_bound)
    labelling = labelling_for(problem, against)
    gap = gap_between(problem.mrf.energy(labelling), frame.lower_bound)
    if solver:
        return "Given labelling", labelling, solver.gaps(labelling), gap
    for known, gaps in ((frame.labelling, frame.gaps), (frame.decoded, frame.decoded_gaps)):
        if np.array_equal(known, labelling):
            return "Given labelling", labelling, gaps, gap
    raise InputError("gaps against your own labelling need the messages, so pass plot a Solver, not a Frame or Result")


class _PanelPair:
    """Builds a figure of two panels that zoom together. The first has the picture, or a faint labelling, behind it."""

    def __init__(self, problem: Problem, titles: list[str], labelling: Ints) -> None:
        from plotly.subplots import make_subplots  # slow to import, and only notebooks need it

        from lpdg_viz.figures.still import Figure

        scene = scene_payload(problem)
        self._scene, self.drawing = scene[0], Drawing(scene)
        self._low, self._high = np.log10(self._scene["gapRange"])
        self.figure = figure = make_subplots(1, 2, horizontal_spacing=0.12, subplot_titles=titles, figure=Figure())
        width, height = self.drawing.size
        figure.update_xaxes(visible=False, range=[0, width], constrain="domain")
        figure.update_yaxes(visible=False, range=[height, 0], constrain="domain", constraintoward="top")
        decades = np.arange(self._low, self._high + 1)
        self._bar = {"thickness": 12, "len": (shown := min(height / width, 1)), "y": 1 - shown / 2}
        ticks = {"tickvals": decades, "ticktext": [f"{10**decade:g}" for decade in decades], "x": 0.445}
        figure.update_layout(
            showlegend=False,
            plot_bgcolor=COLOURS["backdrop"],
            xaxis2_matches="x",
            yaxis={"scaleanchor": "x"},
            yaxis2={"matches": "y"},
            margin={"l": 20, "r": 20, "t": 90, "b": 20},
            coloraxis={
                "colorscale": RAMPS["gap"],
                "cmin": self._low,
                "cmax": self._high,
                "colorbar": self._bar | ticks,
            },
        )
        self._backdrop(scene[1]["ends"], labelling)

    def _backdrop(self, ends: Ints, labelling: Ints) -> None:
        drawing, pixels, faint = self.drawing, self.drawing.photograph(), self._scene["faintLabels"]
        colours = colour_table(self._scene, "label", 1, 1)[labelling] * [1, 1, 1, faint] / 255
        if pixels is None and drawing.cells is not None:
            pixels = drawing.spread(colours)
        if pixels is not None:
            picture = Image.fromarray(np.rint(255 * pixels).astype(np.uint8))
            # A browser would blur a small picture.
            zoom = max(_MOST_HEATMAP_SIDE // max(picture.size), 1)
            picture = picture.resize((zoom * picture.width, zoom * picture.height), Image.Resampling.NEAREST)
            place = {"x": 0, "y": 0, "sizex": drawing.size[0], "sizey": drawing.size[1], "sizing": "stretch"}
            self.figure.add_layout_image(source=picture, xref="x", yref="y", layer="below", **place)
        if drawing.layout == "graph":
            for column in (1, 2):
                self._paths(list(drawing.points[ends[: self._scene["most"]["links"]]]), COLOURS["link"], column=column)
        if drawing.cells is None:
            self._discs(1, {"color": COLOURS["node"]}, hoverinfo="skip", opacity=0.6)

    def labels(self, labelling: Ints, column: int, opacity: float) -> None:
        count, names, ramp = self._scene["labelCount"], self._scene["labelNames"], self._scene["ramps"]["label"]
        bar: dict[str, Any] = self._bar | {"title": html.escape(self._scene["labelName"].capitalize())}
        first = self._scene["firstLabel"]
        values, shown = range(first, first + count), labelling.astype(np.int64) + first
        if names or count <= 2:
            ramp = [((label + side) / count, ramp[label]) for label in range(count) for side in (0, 1)]
            bar |= {"tickvals": list(values), "ticktext": [html.escape(str(x)) for x in names or values]}
        scale = {"colorscale": ramp, "cmin": first - 0.5, "cmax": first + count - 0.5, "colorbar": bar}
        self.figure.update_layout(coloraxis2=scale)
        self._nodes(shown, shown, {"coloraxis": "coloraxis2"}, opacity, column)

    def gaps(self, values: Floats, opacity: float) -> None:
        self._nodes(self._decades(values), values, {"coloraxis": "coloraxis"}, opacity)

    def residual(self, values: Floats, opacity: float) -> None:
        scale = {"colorscale": RAMPS["residual"], "zmin": -RESIDUAL_RANGE, "zmax": RESIDUAL_RANGE}
        self._nodes(values, values, scale | {"colorbar": self._bar | {"x": -0.1, "title": "Residual"}}, opacity)

    def flat(self, marked: np.ndarray, colour: str, opacity: float) -> None:
        scale = {"colorscale": [colour, colour], "showscale": False}
        self._nodes(np.where(marked, 1, np.nan), marked.astype(int), scale, opacity)

    def edges(self, ends: Ints, values: Floats, opacity: float) -> None:
        if self.drawing.layout == "matrix":
            grids = (self.drawing.matrix(ends, each, np.nan) for each in (self._decades(values), values))
            return self._heatmap(*grids, coloraxis="coloraxis", opacity=opacity, col=1)
        shown = self._strongest(values, "edges")
        self._shaded(self.drawing.lines(shown, ends), values[shown], opacity, width=2)

    def clusters(self, scopes: Scopes, opacity: float) -> None:
        room, faintest = self._scene["crowd"]
        rings = self._rings(scopes, range(len(scopes))[-self._scene["most"]["clusters"] :])
        self._paths(rings, COLOURS["cluster"], opacity * np.clip(room / (len(scopes) + 1), faintest, 1))

    def inequalities(self, key: str, frame: Frame, gaps: Gaps, opacity: float) -> None:
        """Draw the loosest or the most violated few of the thousands of inequalities. They have no Sontag score."""
        if key == "clusters":
            loosest = self._strongest(gaps.per_cluster, "inequalities")
            self._paths(self._rings(frame.clusters.nodes, loosest), COLOURS["cluster"], opacity)
        elif key == "candidates":
            first = range(len(frame.chosen))[: self._scene["most"]["inequalities"]]
            self._paths(self._rings(frame.chosen, first), COLOURS["chosen"], opacity, dash="dot")

    def candidates(self, scopes: Scopes, scores: Floats, opacity: float) -> None:
        shown = self._strongest(scores, "candidates")
        self._shaded(self._rings(scopes, shown), scores[shown], opacity, dash="dot")

    def _decades(self, gaps: Floats) -> Floats:
        """Return log10 of the gaps, clipped to the colour scale, with NaN for those too small to draw."""
        return np.where(gaps > 10**self._low * FAINTEST, np.log10(gaps.clip(10**self._low, 10**self._high)), np.nan)

    def _strongest(self, gaps: Floats, kind: str) -> Ints:
        shown = np.argsort(gaps)[-self._scene["most"][kind] :]
        return shown[np.isfinite(self._decades(gaps[shown]))]

    def _rings(self, scopes: Scopes, which: Iterable[int]) -> list[Floats]:
        rings = (self.drawing.outline(np.array(scopes[index]), scopes.is_cycle[index]) for index in which)
        return [np.vstack([ring, ring[:1]]) for ring in rings]

    def _nodes(
        self, colours: np.ndarray, values: np.ndarray, scale: dict[str, Any], opacity: float, col: int = 1
    ) -> None:
        if self.drawing.cells is None:
            sizes = np.where(np.isnan(colours), 0, self._disc_size)
            hover = {"customdata": values, "hovertemplate": "%{customdata:.4g}<extra></extra>"}
            return self._discs(col, {"color": colours, "size": sizes, **scale}, opacity=opacity, **hover)
        grids = [self.drawing.spread(each.astype(float), np.nan) for each in (colours, values)]
        if self.drawing.layout == "segments":
            stride = -(-max(grids[0].shape) // _MOST_HEATMAP_SIDE)
            grids = [grid[::stride, ::stride].astype(np.float32) for grid in grids]
        self._heatmap(*grids, opacity=opacity, col=col, **scale)

    def _heatmap(self, colours: Floats, values: Floats, **style: Any) -> None:
        dx, dy = np.divide(self.drawing.size, colours.shape[::-1])
        hover = {"customdata": values, "hovertemplate": "%{customdata:.4g}<extra></extra>"}
        self.figure.add_heatmap(z=colours, x0=dx / 2, dx=dx, y0=dy / 2, dy=dy, row=1, **hover, **style)

    @property
    def _disc_size(self) -> float:
        return float(np.clip((350 if self.drawing.layout == "matrix" else 220) / max(self.drawing.size), 4, 30))

    def _discs(self, column: int, marker: dict[str, Any], **style: Any) -> None:
        (x, y), plain = self.drawing.points.T, {"size": self._disc_size, "opacity": 1, "line": {"width": 0}}
        self.figure.add_scatter(x=x, y=y, mode="markers", marker=plain | marker, row=1, col=column, **style)

    def _shaded(self, paths: list[Floats], gaps: Floats, opacity: float, **line: Any) -> None:
        shades = np.rint((_SHADES - 1) * (self._decades(gaps) - self._low) / (self._high - self._low))
        for shade, colour in enumerate(sample_colorscale(RAMPS["gap"], _SHADES)):
            self._paths([paths[index] for index in np.flatnonzero(shades == shade)], colour, opacity, **line)
        # Only markers can bring up the colour bar.
        marker = {"color": [self._low], "coloraxis": "coloraxis"}
        self.figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=KEYS["gap"], row=1, col=1)

    def _paths(self, paths: list[Floats], colour: str, opacity: float = 1, column: int = 1, **line: Any) -> None:
        if paths:
            x, y = np.vstack([part for path in paths for part in (path, [np.nan] * 2)]).T
            style = {"mode": "lines", "line": {"color": colour, "width": 1} | line, "hoverinfo": "skip"}
            self.figure.add_scatter(x=x, y=y, opacity=opacity, row=1, col=column, **style)

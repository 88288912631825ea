"""`plot`: one step as a Plotly figure, for notebooks."""

import html
import textwrap
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lpdg_viz.errors import InputError
from lpdg_viz.exports.design import window
from lpdg_viz.exports.request import ExportRequest
from lpdg_viz.figures.draw_list import DrawLists
from lpdg_viz.figures.explaining import camera_on, explained
from lpdg_viz.figures.layers import LAYERS
from lpdg_viz.figures.payloads import frame_payload, given_payload, packed_frame_of, solver_payload
from lpdg_viz.figures.scene import Payload, scene_payload
from lpdg_viz.figures.view import View
from lpdg_viz.figures.words import number
from lpdg_viz.history.run import Run
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.problem import Problem, as_problem
from lpdg_viz.scripting.recorded import RecordedRun
from lpdg_viz.solver.frame import Frame
from lpdg_viz.solver.result import Result
from lpdg_viz.solver.solver import Solver

_LINE_LENGTH = 110


def plot(
    model: Problem | MRF | RecordedRun,
    frame: Frame | Result | Solver | int | None = None,
    layers: Iterable[str] | str | None = None,
    against: ArrayLike | None = None,
    why: int | bool | None = None,
) -> Any:
    """Draw where the relaxation is loose: the local gaps, beside the labelling that they are measured against.

    Parameters
    ----------
    model : Problem, MRF or RecordedRun
        The model that was solved, or a run from `record` or `open_run`. A `Problem` supplies the picture.
    frame : Frame, Result, Solver or int, optional
        The step to draw. A result or a solver stands for its latest step. For a run, give the step's number; the
        default is the step at which the first relaxation ends.
    layers : list of str, optional
        The layers to draw, such as "share", "edge", "clusters" and "candidates". The default is that of the explorer.
    against : "best", "decoded" or array_like, optional
        The labelling that gaps are measured against, by default the best. A labelling of your own needs a `Solver` or
        a run, since only those hold the messages.
    why : int or True, optional
        Draw the explanation (see `explain`) at this node, or at the hottest, in place of the layers. This too needs a
        `Solver` or a run.

    Returns
    -------
    plotly.graph_objects.Figure
        The figure. End a notebook cell with it, or call its `show()`.

    Examples
    --------
    >>> from lpdg_viz import example, plot, record
    >>> figure = plot(record(example("triangle")), layers=["edge"])
    >>> figure.write_html("gaps.html")
    """
    # Both libraries are slow to import.
    from lpdg_viz.exports import pictures, plotly_painter
    from lpdg_viz.exports.notebook_figure import Figure
    from lpdg_viz.exports.picture_panel import draw_list, labelling_caption

    problem = model.problem if isinstance(model, RecordedRun) else as_problem(model)
    if isinstance(against, str) and against not in ("best", "decoded"):
        raise InputError(f"against must be best, decoded or a labelling, not {against!r}")
    given = None if against is None or isinstance(against, str) else labelling_for(problem, against)
    view, tight = View(), ""
    if layers is not None:
        view = view.with_text("layers", layers if isinstance(layers, str) else ",".join(map(str, layers)))
    view = view if why is None or why is False else view.with_text("why", "auto" if why is True else str(why))
    name = "given" if given is not None else str(against or "best")
    scene = scene_payload(problem, name)
    if isinstance(model, RecordedRun):
        run = Run(problem.mrf, model.record, partial(packed_frame_of, problem))
        if given is not None:
            run.give(given)
        step: Any = frame
        request = ExportRequest(
            problem, run, replace(view, against=name), None if step is None else run.checked_step(step)
        )
        payload, view, tight = pictures.gaps_to_show(request)
    else:
        payload = _payload_of(problem, frame, given)
        if view.why is not None:
            if not isinstance(frame, Solver):
                raise InputError("an explanation needs the messages, so pass plot a Solver or a recorded run")
            payload = explained(
                problem, frame, payload, frame.inspect().labelling(name) if given is None else given, view.why
            )
            view = replace(view, camera=camera_on(scene, payload))
    for layer in (LAYERS[key] for key in view.layers or ()):
        if not layer.applies(problem):
            raise InputError(f"the layer {layer.key} needs {layer.lacks}")
        if layer.needs and layer.marks[0].values.format("best") not in payload[1]:
            raise InputError(f"the layer {layer.key} needs {layer.needs}")
    lists, header = DrawLists(scene, view), payload[0]
    totals = "Explanation" if "why" in header else "; ".join(lists.totals(payload))
    titles = {"gaps": tight or totals, "labelling": labelling_caption(lists, header).lines[0]}
    panels = {title: draw_list(name, lists, payload, pictures.NEUTRAL_PHASE) for name, title in titles.items()}
    figure = plotly_painter.paint(
        Figure().with_still(partial(pictures.still, scene, view, payload, tight)), panels, lists.drawing
    )
    state = header["verdict"] or f"Step {header['step']:,}"
    energy = number(np.inf if header["best"]["energy"] is None else header["best"]["energy"])
    title = [
        html.escape(problem.title),
        f"{state}; {'energy' if header['phase'] == 'audit' else 'best energy'} {energy}",
        header.get("beyond"),
    ]
    if "why" in header:
        left, right, top, bottom = window(*lists.drawing.size, view)
        lines = [line for sentence in lists.totals(payload) for line in textwrap.wrap(sentence, _LINE_LENGTH)]
        figure.update_xaxes(range=[left, right]).update_yaxes(range=[bottom, top])
        figure.update_layout(height=figure.layout.height + 20 * len(lines), margin_t=90 + 20 * len(lines))
        figure.update_layout(title={"subtitle_text": "<br>".join(map(html.escape, lines)), "y": 0.96, "yanchor": "top"})
    return figure.update_layout(title_text=". ".join(filter(None, title)))


def _payload_of(problem: Problem, source: Any, given: np.ndarray | None) -> Payload:
    if isinstance(source, Solver) and len(source.inspect().labelling()) == problem.mrf.node_count:
        return solver_payload(problem, source, given, {})[1]
    frame = source.frame if isinstance(source, Result) else source
    if not isinstance(frame, Frame) or len(frame.labelling) != problem.mrf.node_count:
        raise InputError("plot needs a recorded run, or a model with a Frame, a Result or a Solver of that model")
    header, arrays = frame_payload(problem, frame)
    if given is None:
        return header, arrays
    for known, gaps in ((frame.labelling, frame.gaps), (frame.decoded, frame.decoded_gaps)):
        if np.array_equal(known, given):
            about, planes = given_payload(problem, frame, given, gaps)
            return header | about, arrays | planes
    raise InputError("gaps against your own labelling need the messages, so pass plot a Solver or a recorded run")

"""`explore`, which opens the viewer on a user's own problem: as a widget in a notebook, or else as a web app."""

import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lpdg_viz.errors import InputError
from lpdg_viz.history.record import RunRecord
from lpdg_viz.model import MRF
from lpdg_viz.problems.given import labelling_for
from lpdg_viz.problems.parameters import recipe_from
from lpdg_viz.problems.problem import Problem
from lpdg_viz.problems.recipe import Recipe
from lpdg_viz.solver.options import Options
from lpdg_viz.solver.strategies.own import describe_error
from lpdg_viz.solver.warmup import compiling_note, warm_up


def explore(
    problem: Any,
    options: Options | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    initial: Any = None,
    against: Any = None,
    height: int = 600,
    port: int | None = None,
    open_browser: bool = True,
) -> Any:
    """Open the interactive explorer, to watch a model being solved step by step.

    A notebook gets the live viewer. A script serves the whole app until Ctrl-C, and then goes on. Under `%run` in a
    notebook the viewer is shown at once. In Spyder, or under `%run` with a `port`, the app is served in the background
    and the console stays free.

    Parameters
    ----------
    problem : Problem, MRF, RecordedRun or callable
        The model to explore, a run from `record` or `open_run`, or a function that builds a model from `parameters`.
    options : Options, optional
        How to solve. Not allowed with a recorded run, which has its own.
    parameters : dict, optional
        A control for each keyword of that function, as for `ipywidgets.interact`: `(low, high)` or `(low, high, step)`
        makes a slider, a list or a dict a menu, a bool a switch, and a text a field. The function's own defaults are
        the first values. When a control moves, the model is built again and the run goes on with it.
    initial : array_like or path, optional
        A labelling to start from. Not allowed with a recorded run.
    against : array_like or path, optional
        A labelling to measure the local gaps against.
    height : int, default 600
        The height of the viewer in a notebook, in pixels.
    port : int, optional
        The port on which to serve the app. By default a free one is chosen.
    open_browser : bool, default True
        Whether to open the served app in a browser.

    Returns
    -------
    Viewer or None
        In a notebook, the viewer. Read or assign its `step` and `options`; read its `frame`, its `problem` with any
        edits, and its `selection` (the nodes in the inspector).

    Examples
    --------
    >>> from lpdg_viz import example, explore
    >>> problem = example("triangle")
    >>> explore(problem)  # doctest: +SKIP
    >>> def build(smoothness):
    ...     return example("motorcycle", smoothness=smoothness)
    >>> explore(build, parameters={"smoothness": (0.0, 50.0)})  # doctest: +SKIP
    """
    from lpdg_viz.workspace.explore import Explorer, opening_of

    if parameters is not None and not callable(problem):
        raise InputError("parameters go with a function that builds the model, given in place of the problem")
    recipe, problem = recipe_from(problem, parameters, describe_error) if callable(problem) else (None, problem)
    record = getattr(problem, "record", None)
    problem = problem.problem if record else Problem("Model", problem) if isinstance(problem, MRF) else problem
    if not isinstance(problem, Problem) or not isinstance(options, Options | None):
        raise InputError("explore takes a Problem, an MRF, a recorded run or a function, and then Options")
    if record and (options or initial is not None):
        raise InputError("a recorded run has its own options and start; change them in the viewer")
    record = record or RunRecord(
        options or Options(), initial=None if initial is None else labelling_for(problem, initial)
    )
    record = record if against is None else record.with_given(labelling_for(problem, against))
    opening = opening_of(recipe or Recipe.holding(problem), problem, record)
    is_in_script = _is_in_kernel() and _is_called_by_script()
    # Spyder's console is a Jupyter kernel too, but it cannot show widgets.
    if _is_in_kernel() and ("spyder_kernels" in sys.modules or (is_in_script and port)):
        from lpdg_viz.hosts.streamlit.server import serve_in_background

        return serve_in_background(port, open_browser, opening)
    if not (_is_in_kernel() or _is_in_marimo()):
        with suppress(KeyboardInterrupt):
            from lpdg_viz.hosts.streamlit.server import serve

            serve("127.0.0.1", port, open_browser, opening=opening)
        return None
    from lpdg_viz.hosts.notebook import Viewer

    warm_up(lambda done, what: print(f"Preparing {what}, {done:.0%} ({compiling_note()})", flush=True))
    page = Explorer(opening)
    page.handle({"do": "arrive", "query": "", "isLink": False}, None)
    viewer = Viewer(page, height)
    if is_in_script:  # a notebook shows the last value of a cell, but none of a script
        sys.modules["IPython"].display.display(viewer)
    return viewer


def _is_in_kernel() -> bool:
    """Whether this is a Jupyter kernel. IPython is not imported here, since a kernel has done that already."""
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


def _is_in_marimo() -> bool:
    marimo = sys.modules.get("marimo")
    return bool(marimo and marimo.running_in_notebook())


def _is_called_by_script() -> bool:
    """Whether the nearest top-level code among the callers is a file's, and not a cell's."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame is not None and Path(frame.f_globals.get("__file__") or "").name == Path(frame.f_code.co_filename).name

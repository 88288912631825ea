"""The sidebar's Problem and Pursuit forms."""

from dataclasses import replace

import numpy as np
import streamlit as st

from lpdg_viz.problems.deconvolution import KERNELS, Deconvolution
from lpdg_viz.problems.examples import EXAMPLES
from lpdg_viz.problems.pictures import Framing
from lpdg_viz.solver.options import Options
from lpdg_viz.ui.recipe import Kernel, Recipe
from lpdg_viz.ui.widgets import controls

_MAIN_SETTINGS = ("text", "kernel", "noise", "smoothness", "labels", "seed", "data_term", "smoothness_term")
_MAIN_OPTIONS = ("score", "batch", "top_k", "sweeps_per_round", "tolerance", "family", "score_against")


def choose_source(start: Recipe, key: str) -> Recipe:
    """The recipe that the other widgets start from: `start`, or the defaults of another problem."""
    names = list(EXAMPLES)
    name = st.selectbox("Problem", names, names.index(start.source), lambda name: EXAMPLES[name].title, key=key)
    st.caption(EXAMPLES[name].description)
    return start if name == start.source else Recipe.of_example(name)


def problem_form(start: Recipe, key: str) -> Recipe:
    specs = start.settings.specs()
    values = controls(start.settings, [name for name in _MAIN_SETTINGS if name in specs], key)
    kernel = _kernel_table(start, values["kernel"], key) if isinstance(start.settings, Deconvolution) else None
    if rest := [name for name in specs if name not in values and name not in Framing.specs()]:
        with st.expander("More settings"):
            values |= controls(start.settings, rest, key)
    if isinstance(start.settings, Framing):
        with st.expander("Crop and scale"):
            values |= controls(start.settings, [*list(Framing.specs())[1:], "scale"], key)
    return replace(start, settings=replace(start.settings, **values), kernel=kernel)


def options_form(start: Options, key: str) -> Options:
    values = controls(start, _MAIN_OPTIONS, key)
    with st.expander("More options"):
        values |= controls(start, [name for name in Options.specs() if name not in values], key)
    return Options(**values)


def _kernel_table(start: Recipe, named: str, key: str) -> Kernel | None:
    if not st.toggle("Edit the kernel", start.kernel is not None, key=f"{key}-custom"):
        return None
    weights = np.array(start.kernel) if start.kernel else (KERNELS[named] / KERNELS[named].max()).round(3)
    columns = {str(place): st.column_config.NumberColumn("", width=44) for place in range(weights.shape[1])}
    table = st.data_editor(
        dict(zip(columns, weights.T.tolist(), strict=True)),
        column_config=columns,
        hide_index=True,
        key=f"{key}-{named}-table",
    )
    st.caption("The weights are scaled to sum to 1.")
    return tuple(map(tuple, np.array(list(table.values()), float).T.tolist()))

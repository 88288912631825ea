"""The explorer's page: the sidebar builds a recipe, and the visitor's player follows it."""

from dataclasses import replace

import streamlit as st

from lpdg_viz.errors import InputError
from lpdg_viz.formats.uai import result_text
from lpdg_viz.history.packing import unpack
from lpdg_viz.ui import forms
from lpdg_viz.ui.component import mount
from lpdg_viz.ui.recipe import Recipe
from lpdg_viz.ui.visitors import Visitor
from lpdg_viz.ui.widgets import sentence

_MOST_UNDOS = 5


def page(visitor: Visitor) -> None:
    mount("explorer", token=visitor.token)
    generation, start = st.session_state.setdefault("form", (0, Recipe.of("deconv-text")))
    with st.sidebar:
        problem_tab, pursuit_tab, layers_tab = st.tabs(["Problem", "Pursuit", "Layers"])
    with problem_tab:
        start = forms.choose_source(start, f"source-{generation}")
        messages = st.container()
    key = f"{start.source}-{generation}"
    with pursuit_tab:
        options = forms.options_form(start.options, f"options-{key}")
    with layers_tab:
        mount("layers")
    try:
        with problem_tab:
            recipe = forms.problem_form(start, f"problem-{key}")
        with messages:
            # Until the files are there, the run on show goes on as it is.
            if wanted := recipe or visitor.recipe:
                _follow(visitor, replace(wanted, options=options) if recipe else wanted)
            for warning in visitor.problem.warnings if recipe and visitor.problem else ():
                st.warning(sentence(warning))
    except InputError as error:
        messages.error(f"{sentence(str(error))} The run on show is unchanged.")
    problem_tab.download_button("Best labelling (MPE)", lambda: _result(visitor), "result.MPE", on_click="ignore")
    if visitor.earlier:
        problem_tab.button("Undo the change of model", icon=":material/undo:", on_click=_undo, args=(visitor,))


def _result(visitor: Visitor) -> str:
    return result_text(unpack(visitor.player.messages["frame"])[1]["best.labels"])


def restart_form(recipe: Recipe) -> None:
    """Set every widget to a recipe, by giving them all new keys."""
    st.session_state["form"] = st.session_state.get("form", (0,))[0] + 1, recipe


def _follow(visitor: Visitor, recipe: Recipe) -> None:
    player, before = visitor.player, visitor.recipe
    if before is None or recipe != before:
        with st.spinner("Building the model"):
            problem = recipe.build()
        if before and visitor.problem:
            visitor.earlier = [*visitor.earlier[1 - _MOST_UNDOS :], (before, visitor.problem)]
        visitor.problem = problem
        player.send(player.load, problem, recipe.options)
    elif recipe.options != before.options:
        player.send(player.retune, recipe.options)
    visitor.recipe = recipe


def _undo(visitor: Visitor) -> None:
    if visitor.earlier:
        visitor.recipe, visitor.problem = visitor.earlier.pop()
        visitor.player.send(visitor.player.undo, visitor.problem, visitor.recipe.options)
        restart_form(visitor.recipe)

"""The explorer's page: the sidebar builds a recipe, and the visitor's player follows it."""

from dataclasses import replace
from functools import lru_cache

import streamlit as st

from lpdg_viz.errors import InputError
from lpdg_viz.ui import forms
from lpdg_viz.ui.component import mount
from lpdg_viz.ui.recipe import Recipe
from lpdg_viz.ui.visitors import Visitor
from lpdg_viz.ui.widgets import sentence

# Problems are immutable, so visitors who ask for the same one share it.
_build = lru_cache(maxsize=4)(Recipe.build)


def page(visitor: Visitor) -> None:
    mount("explorer", token=visitor.token)
    with st.sidebar:
        problem_tab, pursuit_tab, layers_tab = st.tabs(["Problem", "Pursuit", "Layers"])
    with problem_tab:
        start = forms.choose_source(Recipe.of_example("deconv-text"), "source")
        messages = st.container()
    with pursuit_tab:
        options = forms.options_form(start.options, f"options-{start.source}")
    with layers_tab:
        mount("layers")
    try:
        with problem_tab:
            recipe = forms.problem_form(start, f"problem-{start.source}")
        with messages:
            _follow(visitor, replace(recipe, options=options))
    except InputError as error:
        messages.error(f"{sentence(str(error))} The run on show is unchanged.")


def _follow(visitor: Visitor, recipe: Recipe) -> None:
    player, before = visitor.player, visitor.recipe
    if before is None or recipe != before:
        with st.spinner("Building the model"):
            problem = _build(recipe)
        player.send(player.load, problem, recipe.options)
    elif recipe.options != before.options:
        player.send(player.retune, recipe.options)
    visitor.recipe = recipe

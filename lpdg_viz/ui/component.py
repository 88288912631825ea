"""Mounting the viewer's modules in a Streamlit page."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

# Streamlit calls this again whenever the data changes; the module decides what that means.
_LOADER = """
export default function (component) {
  import(`${location.origin}/_lpdg/viewer/streamlit.js`).then((module) => module.render(component));
}
"""


@cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component("lpdg_viewer", js=_LOADER, isolate_styles=False)


def mount(part: str, **data: Any) -> Any:
    """Show one part of the viewer. Its key is fixed, so reruns never remount it."""
    return _component()(key=f"lpdg-{part}", data={"part": part, **data}, on_expired_change=lambda: None)

"""The script that Streamlit runs. It holds no state, and only mounts the viewer in the page and the sidebar."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from lpdg_viz.viewer import VIEWER

_TITLES = ("Explore", "Lesson", "Compare")
# Pages lie directly under the app's root, wherever a proxy has put that.
_LOADER = """
export default function (component) {
  import(new URL("_lpdg/viewer/bundle.js", location.href).href).then((viewer) => viewer.renderInStreamlit(component));
}
"""


def main() -> None:
    st.set_page_config("lpdg-viz", str(VIEWER / "icon.svg"), layout="wide", initial_sidebar_state=310)
    st.logo(str(VIEWER / "logo.svg"), icon_image=str(VIEWER / "icon.svg"), size="large")
    st.html(VIEWER / "streamlit.css")
    pages = [st.Page(partial(_show, title.lower()), title=title, url_path=title.lower()) for title in _TITLES]
    st.navigation(pages, position="top").run()


@cache
def viewer_component() -> Callable[..., Any]:
    """Register the viewer with the running server, once."""
    return st.components.v2.component("lpdg_viewer", js=_LOADER, isolate_styles=False)


def _show(page: str) -> None:
    viewer_component()(key=f"lpdg-{page}", data={"page": page, "part": "main"})
    if page != "lesson":
        with st.sidebar:
            viewer_component()(key=f"lpdg-{page}-sidebar", data={"page": page, "part": "sidebar"})

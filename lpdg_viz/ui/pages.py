"""The script that Streamlit reruns."""

from functools import partial

import streamlit as st

from lpdg_viz.ui import compare, explore
from lpdg_viz.ui.routes import VIEWER
from lpdg_viz.ui.visitors import VISITORS


def main() -> None:
    st.set_page_config("lpdg-viz", str(VIEWER / "icon.svg"), layout="wide", initial_sidebar_state=310)
    st.logo(str(VIEWER / "logo.svg"), icon_image=str(VIEWER / "icon.svg"), size="large")
    st.html(VIEWER / "streamlit.css")
    visitor = VISITORS.find(st.session_state.get("token")) or VISITORS.admit()
    st.session_state["token"] = visitor.token
    pages = [
        st.Page(partial(explore.page, visitor), title="Explore", url_path="explore", default=True),
        st.Page(partial(compare.page, visitor), title="Compare", url_path="compare"),
    ]
    page = st.navigation(pages, position="top")
    if page is not pages[0] and visitor.recipe:
        # Streamlit forgets the widgets of a page that is left.
        explore.restart_form(visitor.recipe)
        visitor.player.send(visitor.player.handle, {"do": "pause"})
    page.run()

"""The script that Streamlit reruns."""

import streamlit as st

from lpdg_viz.ui import explore
from lpdg_viz.ui.routes import VIEWER
from lpdg_viz.ui.visitors import VISITORS


def main() -> None:
    st.set_page_config("lpdg-viz", str(VIEWER / "icon.svg"), layout="wide", initial_sidebar_state=310)
    st.logo(str(VIEWER / "logo.svg"), icon_image=str(VIEWER / "icon.svg"), size="large")
    st.html(VIEWER / "streamlit.css")
    visitor = VISITORS.find(st.session_state.get("token")) or VISITORS.admit()
    st.session_state["token"] = visitor.token
    explore.page(visitor)

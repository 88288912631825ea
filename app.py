"""The explorer, for `streamlit run app.py`."""

import streamlit as st

from lpdg_viz.hosts.streamlit.addresses import MIDDLEWARE
from lpdg_viz.hosts.streamlit.pages import main
from lpdg_viz.hosts.streamlit.routes import ROUTES, lifespan

app = st.App(main, routes=ROUTES, middleware=MIDDLEWARE, lifespan=lifespan)

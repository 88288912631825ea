"""The places where the viewer runs: a Streamlit app and a notebook. Each links it to the pages in `workspace`."""

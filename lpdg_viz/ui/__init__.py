"""The Streamlit app and its viewer."""

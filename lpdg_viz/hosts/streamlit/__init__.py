"""The web app. Streamlit provides the pages, and a WebSocket links the viewer to each visitor's workspace."""

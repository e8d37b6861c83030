"""The Streamlit page. It knows Prosa only through the HTTP API."""

"""The analyst and the writer. The only package that imports crewai, and not from this module."""

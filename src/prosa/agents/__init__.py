"""The analyst and the writer, on CrewAI, which this module does not import."""

"""How tables join: by declared keys, by the notes, and where names and data agree."""

from prosa.catalog.joins.graph import JoinGraph, JoinPath

__all__ = ["JoinGraph", "JoinPath"]

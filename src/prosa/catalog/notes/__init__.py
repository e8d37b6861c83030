"""The notes file, `schema_<database>.yaml`: what the catalog cannot say about a database."""

from prosa.catalog.notes.files import NotesFile, check_notes

__all__ = ["NotesFile", "check_notes"]

"""The text stored in a database, found however it is typed."""

from prosa.catalog.values.index import ValueIndex
from prosa.catalog.values.phrasebook import StoredValue

__all__ = ["StoredValue", "ValueIndex"]

"""How columns are really stored: deletion flags, dates as text or numbers, keys inside JSON, and the like."""

from prosa.catalog.forms.index import StoredForms
from prosa.catalog.forms.model import Deletion, Document, Elements, Form, Polymorphic, StoredDate, ZeroPadded

__all__ = [
    "Deletion",
    "Document",
    "Elements",
    "Form",
    "Polymorphic",
    "StoredDate",
    "StoredForms",
    "ZeroPadded",
]

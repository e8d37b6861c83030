"""What becomes of a question."""

from dataclasses import dataclass

from prosa.core.messages import Language
from prosa.semantic.logic import LogicalQuery
from prosa.semantic.schema import Schema


@dataclass(frozen=True, slots=True)
class Reading:
    """The one meaning that a question has."""

    database: str
    sql: str
    paraphrase: str
    """The same query in plain words, a phrase with no full stop: "número de pedidos, por cidade"."""
    language: Language
    query: LogicalQuery
    schema: Schema


@dataclass(frozen=True, slots=True)
class Declined:
    text: str
    """Why there is no answer, the suggestions, and how to configure a model. Plain text."""
    suggestions: list[str]
    """Questions that do have a reading."""
    language: Language

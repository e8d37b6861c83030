"""What the analyst is given, whom it reports to, and what it comes back with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from prosa.core.errors import ErrorKind
from prosa.core.results import Result
from prosa.query.sharing import Sharing


@dataclass(frozen=True, slots=True)
class Assignment:
    said_by_user: str
    """The questions of this conversation and the user's memory."""
    reference: str
    """What is the same from one question to the next: the schemas that fit whole."""
    request: str
    short_request: str
    """For a model that writes its SQL as text."""
    databases: Sequence[str]
    choose_database: Callable[[str, str], str]
    """From the name that the model gave, which may be empty, and its SQL."""
    schema_is_complete: bool
    sharing: Sharing
    remembers: bool
    asks_why: bool


class Observer(Protocol):
    def querying(self) -> None: ...

    def show(self, database: str, result: Result) -> None: ...

    def ran_unseen(self, database: str, sql: str, row_count: int | None, outcome: str) -> None: ...

    def tool_failed(self, kind: ErrorKind, reference: str | None) -> None: ...

    def remembered(self, field: str, value: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Findings:
    """The results themselves have gone to the observer."""

    text: str = ""
    """The analyst's own words, if there is no result and they are safe to show. A memory write needs none."""
    partial: bool = False
    """There are results, but a query failed and was never made good."""
    memory_failed: bool = False


class NoAnswerError(Exception):
    """The analyst ended with neither a result nor words that may be shown."""

    def __init__(self, reason: str, kind: ErrorKind = ErrorKind.NO_ANSWER) -> None:
        super().__init__(reason)
        self.kind = kind

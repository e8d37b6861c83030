"""What a model may learn of the stored values. All that could hold one passes here on its way out."""

from collections.abc import Iterable
from typing import Any, TypeVar

from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.core.settings import Settings
from prosa.query.digest import digest, outline
from prosa.sql.masking import without_stored_values

T = TypeVar("T")

_FIXED_DETAIL = (ErrorKind.TIMEOUT, ErrorKind.TOO_LARGE, ErrorKind.PERMISSION, ErrorKind.UNAVAILABLE)


class Sharing:
    """Everything."""

    shares_rows = True

    def stored(self, values: Iterable[T]) -> list[T]:
        """Values from rows, or what quotes them."""
        return list(values)

    def result(self, result: Result, budget_tokens: int) -> dict[str, Any]:
        return digest(result, budget_tokens)

    def error(self, error: ToolError) -> str:
        return error.detail

    def sql(self, sql: str, question: str) -> str:
        """An earlier query, with the question that it answered."""
        return sql


class Withholding(Sharing):
    """Nothing."""

    shares_rows = False

    def stored(self, values: Iterable[T]) -> list[T]:
        return []

    def result(self, result: Result, budget_tokens: int) -> dict[str, Any]:
        return outline(result) | {"rows": "Shown to the user only."}

    def error(self, error: ToolError) -> str:
        # With no place in the text, the server failed while reading rows, and may be quoting one.
        if error.position is None and error.__cause__ and error.kind not in _FIXED_DETAIL:
            return f"{type(error.__cause__).__name__} (SQLSTATE {error.sqlstate})"
        return error.detail

    def sql(self, sql: str, question: str) -> str:
        return without_stored_values(sql, question)


def sharing_of(settings: Settings) -> Sharing:
    return Sharing() if settings.prosa_share_rows else Withholding()

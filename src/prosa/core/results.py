"""The rows of one query, as every interface returns them."""

from typing import Any

from pydantic import BaseModel, Field

Row = list[Any]
"""Values are JSON as they stand: see `prosa.postgres.values`."""


class ResultColumn(BaseModel):
    name: str
    type: str
    """As PostgreSQL names it, without modifiers: `integer`, `numeric`, `timestamp with time zone`."""


class QueryWarning(BaseModel):
    """A reason to doubt a result."""

    kind: str
    message: str
    """In plain words, for the user."""
    detail: str | None = Field(default=None, exclude_if=lambda detail: detail is None)
    """What to change, for the author of the SQL. The chat leaves it out."""


class Result(BaseModel):
    sql: str
    """What ran, after repairs."""
    columns: list[ResultColumn]
    rows: list[Row]
    truncated: bool = False
    warnings: list[QueryWarning] = Field(default_factory=list)

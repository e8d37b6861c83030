"""The rows of one query, as every interface returns them."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from prosa.core.frames import to_frame, to_html

Row = list[Any]
"""Values are JSON as they stand: see `prosa.postgres.values`."""


class ResultColumn(BaseModel):
    name: str
    type: str
    """As PostgreSQL names it, without modifiers: `integer`, `numeric`, `timestamp with time zone`."""
    format: str | None = Field(default=None, exclude_if=lambda format: format is None)
    """From the notes: an ISO currency such as `BRL`, `percent` (of a fraction) or `integer`."""


class QueryWarning(BaseModel):
    """A reason to doubt a result."""

    kind: str
    message: str
    """In plain words, for the user."""
    detail: str | None = Field(default=None, exclude_if=lambda detail: detail is None)
    """What to change, for the author of the SQL. The chat leaves it out."""


class UsedDefinition(BaseModel):
    """A part of the notes that a query relied on."""

    kind: Literal["metric", "filter", "column"]
    name: str
    """Of the metric, of the filter's table, or `table.column`."""
    sql: str
    description: str = ""


class Result(BaseModel):
    sql: str
    """The author's query, after repairs."""
    columns: list[ResultColumn]
    rows: list[Row]
    truncated: bool = False
    warnings: list[QueryWarning] = Field(default_factory=list)
    metrics: list[str] = Field(default_factory=list)
    """The names of the notes' metrics that it used."""
    expanded_sql: str | None = Field(default=None, exclude_if=lambda sql: sql is None)
    """What PostgreSQL ran, when the notes changed the query."""
    definitions: list[UsedDefinition] = Field(default_factory=list, exclude_if=lambda used: not used)
    names_hidden: bool = Field(default=False, exclude_if=lambda named: not named)
    """`expanded_sql` and `definitions` name a hidden column or table, so they are not for a model."""

    def for_a_model(self) -> "Result":
        without: dict[str, Any] = {"expanded_sql": None, "definitions": [], "names_hidden": False}
        return self.model_copy(update=without) if self.names_hidden else self

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Numerics are floats, or decimals where a float would lose cents."""
        return to_frame([(column.name, column.type) for column in self.columns], self.rows)

    def _repr_html_(self) -> str:
        notes = [warning.message for warning in self.warnings] + ["There are more rows."] * self.truncated
        return to_html([column.name for column in self.columns], self.rows, notes)

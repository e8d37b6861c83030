"""Putting a result's rows in the order of one column."""

from decimal import Decimal
from typing import Any, NamedTuple

from prosa.core.results import ResultColumn, Row
from prosa.language.folding import fold
from prosa.presentation.formats import interval_parts, money_amount
from prosa.semantic.roles import NUMBER_TYPES

# As PostgreSQL compares intervals: a month is 30 days.
_SECONDS = {"year": 31_104_000, "month": 2_592_000, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


class Order(NamedTuple):
    column: int
    """From 0."""
    descending: bool

    def of_sql(self, sql: str) -> str:
        """For a result that was cut, whose other rows only the database has."""
        way = "DESC" if self.descending else "ASC"
        return f"SELECT * FROM (\n{sql}\n) AS sorted ORDER BY {self.column + 1} {way} NULLS LAST"

    def of_rows(self, rows: list[Row], columns: list[ResultColumn]) -> list[Row]:
        known = (row for row in rows if row[self.column] is not None)
        ordered = sorted(
            known, key=lambda row: sort_key(row[self.column], columns[self.column]), reverse=self.descending
        )
        return ordered + [row for row in rows if row[self.column] is None]


def sort_key(value: Any, column: ResultColumn) -> tuple[Any, ...]:
    text = str(value)
    if column.type in NUMBER_TYPES:
        # As in PostgreSQL, NaN comes after every number.
        return (1, 0) if text == "NaN" else (0, Decimal(text))
    if column.type == "interval":
        seconds = sum(amount * _SECONDS[unit] for unit, amount in interval_parts(text).items())
        return (Decimal(text) if text.endswith("infinity") else seconds,)
    if column.type == "money":
        return (money_amount(text),)
    return (fold(text), text)

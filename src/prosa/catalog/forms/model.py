"""The forms, each with the SQL that reads it. `column` is always SQL: a quoted, maybe qualified, name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from prosa.catalog.model import Column
from prosa.postgres.quoting import quote_text

EPOCH_UNITS = {"epoch seconds": 1, "epoch milliseconds": 1000, "epoch microseconds": 1_000_000}


@dataclass(frozen=True, slots=True)
class Deletion:
    """A mark on rows that the application takes for gone."""

    live: tuple[str, ...]
    """The literals that rows which count hold. None of them: such rows hold NULL."""
    has_nulls: bool = True

    def kept(self, column: str) -> str:
        """True or false for every row, whatever the sample missed."""
        return self._among(f"coalesce({column}, {self.live[0]})") if self.live else f"{column} IS NULL"

    def plainly_kept(self, column: str) -> str:
        """As people write it, and as an index serves it."""
        return self.kept(column) if self.has_nulls or not self.live else self._among(column)

    def _among(self, value: str) -> str:
        return f"{value} = {self.live[0]}" if len(self.live) == 1 else f"{value} IN ({', '.join(self.live)})"


@dataclass(frozen=True, slots=True)
class StoredDate:
    pattern: str
    """As `to_date` takes it, or one of `EPOCH_UNITS`."""
    is_text: bool
    blanks: tuple[str, ...] = ()
    """What the sample holds for "no date", trimmed: nothing, or zeros."""
    is_dirty: bool = False
    """Whether some values are no date at all."""
    is_certain: bool = True
    """False while no value tells the day from the month, or only the name says that it is a date."""

    @property
    def kind(self) -> Literal["date", "timestamp"]:
        return "timestamp" if self.pattern in EPOCH_UNITS or "HH" in self.pattern else "date"

    @property
    def sorts(self) -> bool:
        return self.pattern.startswith("YYYY") or self.pattern in EPOCH_UNITS

    def decoded(self, column: str) -> str:
        """NULL for a blank, of which `to_date` would make a day before Christ."""
        if unit := EPOCH_UNITS.get(self.pattern):
            return f"to_timestamp(nullif({column}, 0){f' / {unit}.0' * (unit > 1)})"
        text = f"nullif(trim({column}), '')" if self.is_text else f"nullif({column}, 0)::text"
        for zeros in filter(None, self.blanks if self.is_text else ()):
            text = f"nullif({text}, {quote_text(zeros)})"
        if self.kind == "date":
            sql = f"to_date({text}, '{self.pattern}')"
        else:
            sql = f"{text}::timestamptz" if "-" in self.pattern else f"to_timestamp({text}, '{self.pattern}')"
        if self.is_dirty:
            return f"CASE WHEN trim({column}::text) ~ '^{shape_of(self.pattern)}$' THEN {sql} END"
        return sql


@dataclass(frozen=True, slots=True)
class ZeroPadded:
    width: int


@dataclass(frozen=True, slots=True)
class Member:
    type: str
    """As `jsonb_typeof` names it."""
    labels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Document:
    members: Mapping[tuple[str, ...], Member]
    """By path, the commonest first."""
    is_list: bool = False
    """Whether they are the members of an array's elements."""


@dataclass(frozen=True, slots=True)
class Elements:
    labels: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Polymorphic:
    """An id of whichever table another column names."""

    type_column: str


Form = Deletion | StoredDate | ZeroPadded | Document | Elements | Polymorphic

_PARTS = {
    "YYYY": "(?:19|20|21|99)[0-9][0-9]",
    "MM": "(?:0[1-9]|1[0-2])",
    "DD": "(?:0[1-9]|[12][0-9]|3[01])",
    " HH24:MI:SS": "[ T][0-9][0-9]:[0-9][0-9][0-9:.+Z-]*",
    "HH24MISS": "(?:[01][0-9]|2[0-3])[0-5][0-9][0-5][0-9]",
}


def shape_of(pattern: str) -> str:
    """A regular expression that Python and PostgreSQL read alike."""
    shape = pattern.replace(".", "[.]")
    for part, digits in _PARTS.items():
        shape = shape.replace(part, digits)
    return shape


def exact_value(column: Column, sql: str) -> str:
    """The value as people mean it, where the declaration alone says that it is stored otherwise."""
    if column.base_type == "real":
        # A direct cast keeps six digits, and 12345.67 has seven.
        return f"{sql}::text::numeric"
    if column.base_type == "money":
        return f"{sql}::numeric"
    return f"({sql} AT TIME ZONE 'UTC')" if column.in_utc else sql

"""Rows for a Python session: as a pandas frame, or as a table in a notebook."""

import re
from collections.abc import Sequence
from decimal import Decimal
from html import escape
from typing import Any

_ROWS_IN_A_NOTEBOOK = 50
# Below this, a float still holds every cent.
_EXACT_AS_FLOAT = 10**13
_OF_FIXED_LENGTH = re.compile(r"P(\d+D)?(T[\d.HMS]+)?")


def to_frame(columns: Sequence[tuple[str, str]], rows: Sequence[Sequence[Any]]) -> Any:
    """`columns` are names with their types."""
    import pandas

    series = [
        _series([row[place] for row in rows], type_name) for place, (_, type_name) in enumerate(columns)
    ]
    return pandas.DataFrame(dict(enumerate(series))).set_axis([name for name, _ in columns], axis=1)


def to_html(names: Sequence[str], rows: Sequence[Sequence[Any]], notes: Sequence[str]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return (
            "<tr>" + "".join(f"<{tag}>{escape('' if c is None else str(c))}</{tag}>" for c in cells) + "</tr>"
        )

    body = "".join(line("td", row) for row in rows[:_ROWS_IN_A_NOTEBOOK])
    notes = [*notes, *([f"{_ROWS_IN_A_NOTEBOOK} of {len(rows)} rows."] * (len(rows) > _ROWS_IN_A_NOTEBOOK))]
    return f"<table><thead>{line('th', names)}</thead><tbody>{body}</tbody></table>" + "".join(
        f"<p>{escape(note)}</p>" for note in notes
    )


def _series(values: list[Any], type_name: str) -> Any:
    import pandas

    def of(convert: Any, dtype: str) -> Any:
        return pandas.Series([None if value is None else convert(value) for value in values], dtype=dtype)

    known = [value for value in values if value is not None]
    try:
        match type_name:
            case "smallint" | "integer" | "bigint":
                return of(int, "Int64")
            case "numeric" if any(_EXACT_AS_FLOAT <= abs(float(value)) < float("inf") for value in known):
                return of(Decimal, "object")
            case "numeric" | "real" | "double precision":
                return of(float, "float64")
            case "boolean":
                return of(bool, "boolean")
            case "date" | "timestamp without time zone" | "timestamp with time zone":
                is_zoned = type_name == "timestamp with time zone"
                return pandas.to_datetime(of(str, "object"), format="ISO8601", utc=is_zoned)
            case "interval" if all(map(_OF_FIXED_LENGTH.fullmatch, known)):
                return pandas.to_timedelta(of(str, "object"))
    except ValueError:
        pass  # infinity, or a date that pandas cannot hold, stays as text
    return pandas.Series(values, dtype=None if known else "object")

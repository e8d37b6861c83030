"""Some values of each column of a table, from its first rows."""

import time
from collections.abc import Mapping, Sequence

from prosa.catalog.model import Column, Table
from prosa.catalog.sampler import Sampler

Counts = Mapping[str | None, int]
"""How many rows hold each value, as text; the commonest first."""

SAMPLE_ROWS = 1000
MAX_VALUES = 60
_MAX_CHARACTERS = 60
_MAX_DOCUMENT_CHARACTERS = 4000
_COLUMNS_PER_QUERY = 100


def is_document(column: Column) -> bool:
    return column.base_type in ("json", "jsonb")


def is_text_array(column: Column) -> bool:
    return column.base_type.endswith("[]") and column.base_type.startswith(("text", "char"))


def read_sample(
    table: Table, columns: Sequence[Column], sampler: Sampler, seconds: float, rows: int = SAMPLE_ROWS
) -> dict[str, Counts] | None:
    """None when the table fails or is slow. Documents and arrays come as JSON."""
    deadline = time.monotonic() + seconds
    sample: dict[str, dict[str | None, int]] = {column.name: {} for column in columns}
    for start in range(0, len(columns), _COLUMNS_PER_QUERY):
        group = columns[start : start + _COLUMNS_PER_QUERY]
        found = sampler.rows(
            _query(table, group, rows), max_rows=MAX_VALUES * len(group), seconds=seconds, deadline=deadline
        )
        if found is None:
            return None
        for place, value, count in found:
            sample[group[place].name][value] = count
    return dict(sample)


def _query(table: Table, columns: Sequence[Column], rows: int) -> str:
    # Ties go by hash, so that the values kept come from all over the sample.
    cells = f"SELECT ARRAY[{', '.join(map(_text, columns))}] AS cells FROM {table.sql_name} LIMIT {rows}"
    return f"""
        SELECT place, value, n FROM (
            SELECT place::int - 1 AS place, value, count(*) AS n,
                   row_number() OVER (PARTITION BY place ORDER BY count(*) DESC, hashtext(value)) AS rank
            FROM ({cells}) AS sample, unnest(cells) WITH ORDINALITY AS cell(value, place)
            GROUP BY cell.place, value
        ) AS counted WHERE rank <= {MAX_VALUES} ORDER BY place, rank"""


def _text(column: Column) -> str:
    if is_document(column) or is_text_array(column):
        return f'left(to_json({column.sql_name})::text, {_MAX_DOCUMENT_CHARACTERS}) COLLATE "C"'
    return f'left({column.sql_name}::text, {_MAX_CHARACTERS}) COLLATE "C"'

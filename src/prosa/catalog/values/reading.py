"""Filling a phrasebook from the database, within limits of time and size."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from prosa.catalog.model import Catalog, Column, Table
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.phrasebook import ColumnFacts, Phrasebook, phrase_of
from prosa.catalog.values.privacy import are_labels, is_personal, is_secret_column, is_secret_value

MAX_VALUE_CHARACTERS = 120
MAX_VALUES = 150_000
# There may be many roles, each with an index.
MAX_VALUES_FOR_A_ROLE = 50_000
MAX_COLUMN_VALUES = 10_000
SAMPLE_ROWS = 50_000

# Once half the room is taken, the rest goes to each column's commonest values.
_FEW_VALUES = 500
_COLUMNS_PER_QUERY = 8
_TOTAL_SECONDS = 30
_QUERY_SECONDS = 2
_MAX_EMPTY_TABLES = 100_000

_EMPTY_TABLES = f"""
SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid >= 16384 AND CASE WHEN relkind = 'r' AND relpages = 0 AND NOT relhassubclass
                              THEN pg_relation_size(c.oid) = 0 END
LIMIT {_MAX_EMPTY_TABLES}
"""


@dataclass
class _Reading:
    more_rows: bool
    counts: dict[str, int] = field(default_factory=dict)
    """The commonest first."""
    more_values: bool = False
    long_texts: bool = False
    secrets: int = 0


def searchable_columns(catalog: Catalog) -> Iterator[tuple[Table, list[Column]]]:
    """Small tables first, as they cost least and hold most labels; views, which may cost anything, last."""
    for table in sorted(catalog.tables.values(), key=lambda t: (t.kind == "view", t.estimated_rows or 0)):
        if table.kind != "foreign table" and not (catalog.restricted and table.bypasses_row_security):
            columns = [c for c in table.columns.values() if c.kind == "text" and not is_secret_column(c)]
            if columns:
                yield table, columns


def fill(phrasebook: Phrasebook, catalog: Catalog, sampler: Sampler) -> None:
    deadline = time.monotonic() + _TOTAL_SECONDS
    room = MAX_VALUES_FOR_A_ROLE if catalog.restricted else MAX_VALUES
    _add_enums(phrasebook, catalog, room // 2)
    sampled: list[tuple[Table, Column, _Reading]] = []
    listed = sampler.rows(
        _EMPTY_TABLES, max_rows=_MAX_EMPTY_TABLES, seconds=_QUERY_SECONDS, deadline=deadline
    )
    empty = set(map(tuple, listed or ()))
    for table, columns in searchable_columns(catalog):
        # A huge catalog is mostly empty tables, which are not worth a query each.
        if table.key in empty:
            for column in columns:
                _add(phrasebook, table, column, _Reading(more_rows=False))
            continue
        for start in range(0, len(columns), _COLUMNS_PER_QUERY):
            if phrasebook.size >= room or time.monotonic() > deadline:
                return
            group = columns[start : start + _COLUMNS_PER_QUERY]
            limit = MAX_COLUMN_VALUES if phrasebook.size < room / 2 else _FEW_VALUES
            if not (readings := _read(table, group, sampler, deadline, limit, SAMPLE_ROWS)):
                break
            for column, reading in readings:
                _add(phrasebook, table, column, reading)
                if reading.more_rows and not reading.more_values and not reading.long_texts:
                    sampled.append((table, column, reading))
    # The first rows of a big table miss its rarer labels. Such a column is worth one full scan.
    for table, column, sample in sampled:
        if phrasebook.size < room:
            for _, reading in _read(table, [column], sampler, deadline, MAX_COLUMN_VALUES, None):
                _add(phrasebook, table, column, reading, known=sample)


def _add_enums(phrasebook: Phrasebook, catalog: Catalog, room: int) -> None:
    for table in catalog.tables.values():
        for column in table.columns.values():
            if column.kind == "enum" and phrasebook.size < room:
                phrasebook.columns[table.key, column.name] = ColumnFacts(cut=False, labels=column.enum_labels)
                phrasebook.add(table.key, column.name, column.enum_labels)


def _add(
    phrasebook: Phrasebook, table: Table, column: Column, reading: _Reading, known: _Reading | None = None
) -> None:
    counts = reading.counts
    if reading.secrets > len(counts):
        # The few that look harmless are secrets too.
        phrasebook.columns[table.key, column.name] = ColumnFacts(cut=False, personal=True, secret=True)
        return
    cut = reading.more_rows or reading.more_values
    plain = not (reading.long_texts or reading.secrets)
    personal = is_personal(table, column, counts)
    shown = plain and not personal and are_labels(table, column, counts)
    labels = tuple(sorted(value for value in counts if value.strip())) if shown else ()
    phrasebook.columns[table.key, column.name] = ColumnFacts(cut, personal, labels)
    phrasebook.add(
        table.key, column.name, (value for value in counts if not known or value not in known.counts)
    )
    if not cut:
        phrasebook.add(table.key, column.name, _unused_labels(column, reading))


def _unused_labels(column: Column, reading: _Reading) -> list[str]:
    """Those in the notes that no row holds yet, unless the notes spell the others unlike the rows."""
    if not column.noted_labels or not set(column.noted_labels).issuperset(reading.counts):
        return []
    stored = set(map(phrase_of, reading.counts))
    return [label for label in column.noted_labels if phrase_of(label) not in stored]


def _read(
    table: Table,
    columns: Sequence[Column],
    sampler: Sampler,
    deadline: float,
    limit: int,
    max_rows: int | None,
) -> list[tuple[Column, _Reading]]:
    sql = _values_query(table, columns, limit, max_rows)
    rows = sampler.rows(
        sql, max_rows=(limit + 1) * len(columns) + 1, seconds=_QUERY_SECONDS, deadline=deadline
    )
    if rows is None:
        return []
    more_rows = any(place is None for place, _, _ in rows)
    readings = [_Reading(more_rows) for _ in columns]
    rows_by_place = Counter(place for place, _, _ in rows)
    for place, value, count in rows:
        if place is None:
            continue
        reading = readings[place]
        reading.more_values = rows_by_place[place] > limit
        if value is None:
            reading.long_texts = True
        elif is_secret_value(value):
            reading.secrets += 1
        else:
            reading.counts[value] = count
    return list(zip(columns, readings, strict=True))


def _values_query(table: Table, columns: Sequence[Column], limit: int, max_rows: int | None) -> str:
    """Rows of (column's place, value, count). A NULL value is the long texts; a NULL place, more rows."""
    cut = ", ".join(
        f'left({column.sql_name}::text, {MAX_VALUE_CHARACTERS + 1}) COLLATE "C" AS c{place}'
        for place, column in enumerate(columns)
    )
    parts = [
        f"(SELECT {place}, CASE WHEN length(c{place}) <= {MAX_VALUE_CHARACTERS} THEN c{place} END, "
        f"sum(n)::int8 FROM (SELECT c{place}, count(*) AS n FROM sample WHERE c{place} IS NOT NULL "
        f"GROUP BY 1) AS counted GROUP BY 2 ORDER BY 3 DESC, 2 LIMIT {limit + 1})"
        for place in range(len(columns))
    ]
    if max_rows:
        parts.append(f"(SELECT NULL, NULL, NULL FROM sample OFFSET {max_rows})")
    sample = f"SELECT {cut} FROM {table.sql_name}" + (f" LIMIT {max_rows + 1}" if max_rows else "")
    return f"WITH sample AS ({sample}) {' UNION ALL '.join(parts)}"

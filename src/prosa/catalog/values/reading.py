"""Reading one table's stored values, within limits of time and size. A big table is only sampled."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from prosa.catalog.model import Catalog, Column, Table
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.library import ColumnFacts
from prosa.catalog.values.phrasebook import phrase_of
from prosa.catalog.values.privacy import are_labels, is_personal, is_secret_column, is_secret_value
from prosa.postgres.quoting import quote_text

MAX_VALUE_CHARACTERS = 120
SAMPLE_ROWS = 50_000
# Up to here, a column of few values is read to its end, for the sake of its rarer labels.
MAX_ROWS_READ = 200_000

_QUERY_SECONDS = 2
_MAX_EMPTY_TABLES = 100_000
_MAX_COMMON_VALUES = 100

# Asking for a table's size waits for any lock on it.
_EMPTY_TABLES = f"""
SELECT oid FROM pg_class
WHERE oid >= 16384 AND CASE WHEN relkind = 'r' AND relpages = 0 AND NOT relhassubclass AND oid NOT IN (
    SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation > 0
) THEN pg_relation_size(oid) = 0 END
LIMIT {_MAX_EMPTY_TABLES}
"""
_COMMON_VALUES = f"""
SELECT attname, value, frequency
FROM pg_stats, unnest((most_common_vals::text::text[])[:{_MAX_COMMON_VALUES}],
                      most_common_freqs[:{_MAX_COMMON_VALUES}]) AS common(value, frequency)
WHERE (schemaname, tablename) = ({{}}, {{}}) AND attname IN ({{}}) AND length(value) <= {MAX_VALUE_CHARACTERS}
"""

Found = tuple[ColumnFacts, list[str]]
_NO_VALUES = ColumnFacts(cut=False, personal=True)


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
        if not table.remote:
            columns = [c for c in table.columns.values() if c.kind == "text" and not is_secret_column(c)]
            if columns:
                yield table, columns


def empty_tables(sampler: Sampler) -> set[int]:
    """A huge catalog is mostly empty tables, which are not worth a query each."""
    rows = sampler.database.fetch(_EMPTY_TABLES)
    return {oid for [oid] in rows}


def found_in_no_rows(table: Table, column: Column) -> Found:
    has_labels = column.checked_labels or column.noted_labels
    return _judge(table, column, _Reading(more_rows=False)) if has_labels else (_NO_VALUES, [])


def read_values(
    table: Table, columns: Sequence[Column], rows: int, limit: int, sampler: Sampler
) -> dict[str, Found]:
    """By column; empty if it cannot be read. `rows` is about how many lie beneath the table."""
    is_big = rows > MAX_ROWS_READ
    source = _bounded_source(table, columns, rows, sampler) if is_big else table.sql_name
    if not source or not (readings := _read(source, columns, sampler, limit, SAMPLE_ROWS)):
        return {}
    if source != table.sql_name:
        for _, reading in readings:
            reading.more_rows = True
        _add_common_values(table, readings, limit, sampler)
    found = {}
    for column, reading in readings:
        has_few_values = reading.more_rows and not (is_big or reading.more_values or reading.long_texts)
        whole = _read(source, [column], sampler, limit, MAX_ROWS_READ) if has_few_values else []
        found[column.name] = _judge(table, column, whole[0][1] if whole else reading)
    return found


def _bounded_source(table: Table, columns: Sequence[Column], rows: int, sampler: Sampler) -> str:
    """What to read in place of a big table; empty if no part of it can be had cheaply."""
    if table.kind == "view" or table.row_secured:
        listed = ", ".join(column.sql_name for column in columns)
        if sampler.is_cheap(f"SELECT {listed} FROM {table.sql_name} LIMIT {SAMPLE_ROWS}"):
            return table.sql_name
    percent = 90 * SAMPLE_ROWS / rows
    return "" if table.kind == "view" else f"{table.sql_name} TABLESAMPLE SYSTEM ({percent:f}) REPEATABLE (0)"


def _add_common_values(
    table: Table, readings: Sequence[tuple[Column, _Reading]], limit: int, sampler: Sampler
) -> None:
    """Whole pages miss a value whose rows lie together. The statistics come from rows all over."""
    by_name = {column.name: (column, reading) for column, reading in readings if not column.sql}
    if table.filter or not by_name:
        return
    sql = _COMMON_VALUES.format(*map(quote_text, table.stored.key), ", ".join(map(quote_text, by_name)))
    for name, stored, frequency in sampler.database.fetch(sql, sampler.role):
        column, reading = by_name[name]
        value = stored.rstrip(" ") if column.base_type.startswith("character(") else stored
        if len(reading.counts) < limit and not is_secret_value(value):
            reading.counts.setdefault(value, math.ceil(frequency * SAMPLE_ROWS))


def _judge(table: Table, column: Column, reading: _Reading) -> Found:
    counts = reading.counts
    if reading.secrets > len(counts):
        # The few that look harmless are secrets too.
        return ColumnFacts(cut=False, personal=True, secret=True), []
    cut = reading.more_rows or reading.more_values
    plain = not (reading.long_texts or reading.secrets)
    personal = is_personal(table, column, counts)
    shown = plain and not personal and are_labels(table, column, counts)
    labels = tuple(sorted(value for value in counts if value.strip())) if shown else ()
    return ColumnFacts(cut, personal, labels), [*counts, *_unused_labels(column, reading, cut)]


def _unused_labels(column: Column, reading: _Reading, cut: bool) -> list[str]:
    """Those of a CHECK or the notes that no row read holds, unless the notes spell others unlike the rows."""
    labels = column.checked_labels or (() if cut else column.noted_labels)
    if not labels or not set(labels).issuperset(reading.counts):
        return []
    stored = set(map(phrase_of, reading.counts))
    return [label for label in labels if phrase_of(label) not in stored]


def _read(
    source: str, columns: Sequence[Column], sampler: Sampler, limit: int, max_rows: int
) -> list[tuple[Column, _Reading]]:
    sql = _values_query(source, columns, limit, max_rows)
    rows = sampler.rows(
        sql, max_rows=(limit + 1) * len(columns) + 1, seconds=_QUERY_SECONDS, deadline=math.inf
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


def _values_query(source: str, columns: Sequence[Column], limit: int, max_rows: int) -> str:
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
    parts.append(f"(SELECT NULL, NULL, NULL FROM sample OFFSET {max_rows})")
    sample = f"SELECT {cut} FROM {source} LIMIT {max_rows + 1}"
    return f"WITH sample AS ({sample}) {' UNION ALL '.join(parts)}"

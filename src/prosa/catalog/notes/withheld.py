"""The names that a role must not learn from the notes."""

import re
from collections.abc import Mapping, Sequence

from prosa.catalog.model import Catalog, TableKey
from prosa.catalog.notes.document import TableNote
from prosa.catalog.notes.names import plain, spellings
from prosa.language.folding import fold
from prosa.postgres.database import Database

_UNREADABLE = """
SELECT n.nspname, c.relname, array_agg(a.attname::text)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT'))
  AND a.attnum > 0 AND NOT a.attisdropped
  AND NOT (has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT'))
GROUP BY 1, 2
"""
_MAX_NAME_WORDS = 6

Unreadable = Mapping[TableKey, list[str]]
"""The columns that a role may not read, by table."""


def read_unreadable(database: Database, role: str | None) -> Unreadable:
    return {(schema, name): columns for schema, name, columns in database.fetch(_UNREADABLE, role)}


def _parts(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", fold(text)))


def _business_names(catalog: Catalog, unreadable: Unreadable, notes: Sequence[TableNote]) -> set[str]:
    """Those that only closed tables and columns go by."""
    tables = {spelling: key for key in catalog.tables for spelling in spellings(key)}
    closed: set[str] = set()
    shown: set[str] = set()
    for note in notes:
        key = tables.get(plain(note.name.text))
        if note.business_name:
            (shown if key else closed).add(note.business_name.text)
        out_of_reach = set(map(plain, unreadable.get(key, ()))) if key else ()
        for column in note.columns if key else ():
            if column.business_name:
                is_closed = column.hidden or plain(column.name.text) in out_of_reach
                (closed if is_closed else shown).add(column.business_name.text)
    return closed - shown


class Withheld:
    def __init__(self, catalog: Catalog, unreadable: Unreadable, notes: Sequence[TableNote]) -> None:
        self._names: set[tuple[str, ...]] = set()
        self._columns_of_tables: set[tuple[tuple[str, ...], tuple[str, ...]]] = set()
        hidden = catalog.hidden_columns
        names = {
            name
            for key, table in catalog.tables.items()
            for name in (table.name, *table.columns.keys() - hidden.get(key, frozenset()))
        }
        known = set(map(_parts, names))
        self._names |= set(map(_parts, _business_names(catalog, unreadable, notes))) - known
        for key in {*unreadable, *catalog.hidden, *hidden}:
            columns = set(map(_parts, (*unreadable.get(key, ()), *hidden.get(key, ()))))
            if key in catalog.tables:
                self._names |= columns - known
                self._columns_of_tables |= {(_parts(key[1]), column) for column in columns & known}
            else:
                # A plain word such as "data" says nothing of the closed table that has a column so named.
                compound = {column for column in columns if "_" in " ".join(column)}
                self._names |= {_parts(".".join(key)), _parts(key[1]), *compound} - known

    def named_in(self, text: str) -> bool:
        if not self._names and not self._columns_of_tables:
            return False
        parts = _parts(text)
        runs = {parts[i : i + length] for i in range(len(parts)) for length in range(1, _MAX_NAME_WORDS + 1)}
        return not self._names.isdisjoint(runs) or any(
            table in runs and column in runs for table, column in self._columns_of_tables
        )

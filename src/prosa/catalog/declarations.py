"""What defaults and CHECK constraints say of a column's values."""

import re
from dataclasses import replace

from prosa.catalog.model import Column
from prosa.postgres.database import Database

# Printing an expression about a table waits for any lock on it.
_DECLARATIONS = """
SELECT adrelid, attname, true, '' FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
WHERE CASE WHEN atttypid = 'timestamp'::regtype
           THEN pg_get_expr(adbin, 0) ~* $$(timezone\\(|at time zone )'(etc/)?(utc|gmt)'$$ END
UNION ALL
SELECT attrelid, attname, false, pg_get_constraintdef(c.oid)
FROM pg_constraint c JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
WHERE contype = 'c' AND convalidated AND cardinality(conkey) = 1 AND conbin::text LIKE '{SCALARARRAYOPEXPR%'
  AND conrelid NOT IN (SELECT relation FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND relation > 0)
"""
_TEXT = r"'((?:[^']|'')*)'"
_CAST = r"(?:::[a-z ]+(?:\[\])?)?"
# As the server prints `column IN ('a', 'b')`.
_LIST = re.compile(
    rf"""CHECK \(+(?:\w+|"[^"]+")\)?{_CAST} = ANY """
    rf"""\(+ARRAY\[(?:\(?{_TEXT}{_CAST}\)?{_CAST}(?:, )?)+\][\w:\[\])]+"""
)


def add_declarations(columns: dict[int, dict[str, Column]], database: Database, role: str | None) -> None:
    """`columns` is by the table's oid."""
    for oid, name, in_utc, check in database.fetch(_DECLARATIONS, role):
        if not (column := columns.get(oid, {}).get(name)):
            continue
        if in_utc:
            columns[oid][name] = replace(column, in_utc=True)
        elif column.kind == "text" and _LIST.fullmatch(check):
            labels = tuple(text.replace("''", "'") for text in re.findall(_TEXT, check))
            columns[oid][name] = replace(column, checked_labels=labels)

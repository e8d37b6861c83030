"""Keeping the guessed keys that the data agrees with."""

import time

from prosa.catalog.forms import Polymorphic, StoredForms
from prosa.catalog.forms.marks import type_column_of
from prosa.catalog.joins.guesses import Evidence, Guess, guess_keys
from prosa.catalog.model import Catalog, ForeignKey
from prosa.catalog.sampler import Sampler
from prosa.postgres.quoting import quote_name

_TOTAL_SECONDS = 30
_QUERY_SECONDS = 1
_SAMPLE_ROWS = 1000
# Where nothing enforces a key, a few rows outlive the ones they refer to.
_SHARE_FOUND = 0.9
_WIDE_VALUES = 12

_AGREEMENT = """
WITH own AS (
    SELECT value, count(*) AS uses
    FROM (SELECT {column} AS value FROM {table} WHERE {column} IS NOT NULL LIMIT {sample}) AS sample
    GROUP BY 1
), found AS (
    SELECT {target_column} AS value, count(*) AS copies FROM {target}
    WHERE {target_column} IN (SELECT value FROM own) GROUP BY 1
)
SELECT count(copies), count(*) - count(copies), coalesce(max(copies), 1),
       coalesce(sum(uses * (copies IS NOT NULL)::int) / sum(uses), 1)::float8,
       (SELECT count(*) FROM (SELECT FROM {target} LIMIT {wide} * 2) AS first_rows)
FROM own LEFT JOIN found USING (value)
"""


def infer_keys(catalog: Catalog, sampler: Sampler) -> list[ForeignKey]:
    deadline = time.monotonic() + _TOTAL_SECONDS
    confirmed: list[Guess] = []
    forms = StoredForms(catalog, sampler)
    for rivals in guess_keys(catalog):
        table, [name] = catalog.tables[rivals[0].key.table], rivals[0].key.columns
        if type_column_of(table, table.columns[name]) and isinstance(forms.of(table).get(name), Polymorphic):
            continue
        agreed = [guess for guess in rivals if _data_agrees(guess, catalog, sampler, deadline)]
        confirmed += agreed if len(agreed) == 1 else []
    joined = {frozenset({key.table, key.target}) for t in catalog.tables.values() for key in t.foreign_keys}
    keys = []
    for guess in sorted(confirmed, key=lambda guess: guess.by_shared_name):
        pair = frozenset({guess.key.table, guess.key.target})
        if not (guess.by_shared_name and pair in joined):
            keys.append(guess.key)
            joined.add(pair)
    return keys


def _data_agrees(guess: Guess, catalog: Catalog, sampler: Sampler, deadline: float) -> bool:
    key = guess.key
    sql = _AGREEMENT.format(
        table=catalog.tables[key.table].sql_name,
        column=quote_name(key.columns[0]),
        target=catalog.tables[key.target].sql_name,
        target_column=quote_name(key.target_columns[0]),
        sample=_SAMPLE_ROWS,
        wide=_WIDE_VALUES,
    )
    if not (rows := sampler.rows(sql, max_rows=1, seconds=_QUERY_SECONDS, deadline=deadline)):
        return False
    [[found, missing, copies, share_of_rows, target_rows]] = rows
    needed = {Evidence.NONE: 0, Evidence.SOME: 1, Evidence.WIDE: max(target_rows / 2, 2)}[guess.evidence]
    # One stray value is often a placeholder for "none", such as 0.
    mostly_found = share_of_rows >= _SHARE_FOUND or (missing == 1 and found >= 3)
    return bool(found >= needed and copies == 1 and mostly_found)

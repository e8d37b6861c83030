"""Keeping the guessed keys that the data agrees with."""

import math
import time
from dataclasses import dataclass

from prosa.catalog.activity import Activity, Stamp
from prosa.catalog.background import Pace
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
_BIG_ROWS = 200_000
_MAX_VERDICTS = 20_000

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


@dataclass(frozen=True, slots=True)
class _Verdict:
    agrees: bool
    stamp: Stamp


Verdicts = dict[tuple[ForeignKey, Evidence, object], _Verdict]


class Inference:
    """Each guess is checked once for all roles that see the same rows, and again when those change."""

    def __init__(self, catalog: Catalog, sampler: Sampler, pace: Pace, shared: Verdicts) -> None:
        self._catalog = catalog
        self._sampler = sampler
        self._pace = pace
        self._shared = shared
        self._own: Verdicts = {}
        self._forms = StoredForms(catalog, sampler)
        self._is_whole = True

    def run(self, again: bool) -> tuple[list[ForeignKey], bool]:
        """The keys, and whether every guess that was due has been checked."""
        deadline = time.monotonic() + _TOTAL_SECONDS
        with self._pace.spending(again):
            guesses = [rivals for rivals in guess_keys(self._catalog) if self._may_be_a_key(rivals[0].key)]
            if not guesses:
                return [], True
            activity = Activity(self._sampler.database)
        if len(self._shared) > _MAX_VERDICTS:
            self._shared.clear()
        self._is_whole = True
        confirmed: list[Guess] = []
        for rivals in guesses:
            agreed = [guess for guess in rivals if self._agrees(guess, activity, again, deadline)]
            confirmed += agreed if len(agreed) == 1 else []
        return _without_doubles(confirmed, self._catalog), self._is_whole

    def _may_be_a_key(self, key: ForeignKey) -> bool:
        table, [name] = self._catalog.tables[key.table], key.columns
        is_paired = type_column_of(table, table.columns[name])
        return not (is_paired and isinstance(self._forms.of(table).get(name), Polymorphic))

    def _agrees(self, guess: Guess, activity: Activity, again: bool, deadline: float) -> bool:
        tables = [self._catalog.tables[key] for key in (guess.key.table, guess.key.target)]
        if any(table.remote for table in tables):
            return False
        verdicts = self._shared if all(map(self._catalog.is_the_same_for_all, tables)) else self._own
        ends = zip(tables, (*guess.key.columns, *guess.key.target_columns), strict=True)
        meaning = tuple((table.filter, table.columns[name].sql) for table, name in ends)
        subject, stamp = (guess.key, guess.evidence, meaning), activity.stamp(*tables)
        known = verdicts.get(subject)
        if known and not stamp.outdates(known.stamp):
            self._is_whole &= not known.stamp.failures
            return known.agrees
        is_paced = again or known is not None
        if time.monotonic() > deadline or (is_paced and not self._pace.has_room):
            self._is_whole = False
            return bool(known and known.agrees)
        with self._pace.slots:
            # Another role may have checked it meanwhile.
            if verdicts.get(subject) is known:
                with self._pace.spending(is_paced):
                    agrees = _data_agrees(guess, self._catalog, self._sampler, stamp.rows)
                if agrees is None:
                    agrees, stamp = (
                        bool(known and known.agrees),
                        stamp.failed_after(known.stamp if known else None),
                    )
                    self._is_whole = False
                verdicts[subject] = _Verdict(agrees, stamp)
        return bool((verdict := verdicts.get(subject)) and verdict.agrees)


def _without_doubles(confirmed: list[Guess], catalog: Catalog) -> list[ForeignKey]:
    joined = {frozenset({key.table, key.target}) for t in catalog.tables.values() for key in t.foreign_keys}
    keys = []
    for guess in sorted(confirmed, key=lambda guess: guess.by_shared_name):
        pair = frozenset({guess.key.table, guess.key.target})
        if not (guess.by_shared_name and pair in joined):
            keys.append(guess.key)
            joined.add(pair)
    return keys


def _data_agrees(guess: Guess, catalog: Catalog, sampler: Sampler, rows_beneath: int) -> bool | None:
    key = guess.key
    sql = _AGREEMENT.format(
        table=catalog.tables[key.table].sql_name,
        column=quote_name(key.columns[0]),
        target=catalog.tables[key.target].sql_name,
        target_column=quote_name(key.target_columns[0]),
        sample=_SAMPLE_ROWS,
        wide=_WIDE_VALUES,
    )
    if rows_beneath > _BIG_ROWS and not sampler.is_cheap(sql):
        return False
    if not (rows := sampler.rows(sql, max_rows=1, seconds=_QUERY_SECONDS, deadline=math.inf)):
        return None
    [[found, missing, copies, share_of_rows, target_rows]] = rows
    needed = {Evidence.NONE: 0, Evidence.SOME: 1, Evidence.WIDE: max(target_rows / 2, 2)}[guess.evidence]
    # One stray value is often a placeholder for "none", such as 0.
    mostly_found = share_of_rows >= _SHARE_FOUND or (missing == 1 and found >= 3)
    return bool(found >= needed and copies == 1 and mostly_found)

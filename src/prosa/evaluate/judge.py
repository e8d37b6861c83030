"""Judging results against a question's gold queries."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cache, lru_cache
from itertools import groupby
from typing import Literal

from prosa.core.caller import OWNER
from prosa.core.cancellation import Cancellation
from prosa.core.errors import ErrorKind, ToolError
from prosa.core.results import Result
from prosa.evaluate.comparison import Expected
from prosa.evaluate.pack import Question
from prosa.evaluate.ties import with_sort_keys
from prosa.query.source import Source

MAX_COMPARED_ROWS = 200_000

Verdict = Literal["exact", "extra columns", "wrong", "unjudged"]
RIGHT = ("exact", "extra columns")


class Judge:
    """For one database. With no rows in it, or no gold that runs, a result is unjudged."""

    def __init__(self, source: Source, cancellation: Cancellation) -> None:
        self._source = source
        self._cancellation = cancellation
        self._gold = lru_cache(maxsize=32)(self._try_all_rows)
        self._has_rows = cache(self._look_for_rows)

    def verdict(self, question: Question, results: Sequence[Result]) -> Verdict:
        """The best that any of the results earns."""
        if not question.gold:
            return "wrong"
        golds = [gold for gold in map(self._gold, question.gold) if gold]
        if not golds or not self._has_rows():
            return "unjudged"
        # A result at the row cap may differ from the gold only past it.
        whole = [self._try_all_rows(result.sql) if result.truncated else result for result in results]
        verdict: Verdict = "wrong"
        for expected in self._expectations(golds, question.ordered):
            for result in whole:
                if result and expected.is_met_by(result):
                    if len(result.columns) == len(expected.result.columns):
                        return "exact"
                    verdict = "extra columns"
        return verdict

    def _expectations(self, golds: Sequence[Result], ordered: bool) -> Iterator[Expected]:
        yield from (Expected(gold, ordered) for gold in golds)
        # The gold's own way of breaking a tie is an accident.
        for gold in golds:
            keyed = with_sort_keys(gold.sql, [column.name for column in gold.columns])
            if keyed and (tied := self._try_all_rows(keyed.sql)):
                keys = ([row[place] for place in keyed.key_places] for row in tied.rows)
                ties = [len(list(run)) for _, run in groupby(keys)]
                tied.columns = gold.columns
                yield Expected(tied, ordered, ties, cut_at=len(gold.rows))

    def _try_all_rows(self, sql: str) -> Result | None:
        try:
            with closing(self._source.export(sql, OWNER, self._cancellation)) as batches:
                whole = next(batches)
                for batch in batches:
                    whole.rows += batch.rows
                    if len(whole.rows) > MAX_COMPARED_ROWS:
                        return None
        except ToolError as error:
            if error.kind is ErrorKind.UNAVAILABLE:
                raise
            return None
        return whole

    def _look_for_rows(self) -> bool:
        tables = self._source.knowledge(OWNER).catalog.tables.values()
        firsts = (self._try_all_rows(f"SELECT 1 FROM {table.sql_name} LIMIT 1") for table in tables)
        return any(first and first.rows for first in firsts)

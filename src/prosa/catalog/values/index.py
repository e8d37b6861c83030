"""One role's stored values."""

from collections.abc import Callable
from functools import cached_property

from rapidfuzz import fuzz, process

from prosa.catalog.background import BackgroundJob
from prosa.catalog.model import Catalog, TableKey
from prosa.catalog.probe import Probe
from prosa.catalog.values.lexicon import ColumnFacts, Lexicon, StoredValue, phrase_of, terms
from prosa.catalog.values.live import search_live
from prosa.catalog.values.mentions import Mentions
from prosa.catalog.values.reading import MAX_VALUE_CHARACTERS, fill, searchable_columns
from prosa.text import words

_SEARCH_WAIT_SECONDS = 5
_SIMILAR = 80


class ValueIndex:
    """Empty until `wait` or `search` is first called. The other methods never touch the database."""

    def __init__(self, catalog: Catalog, probe: Probe, data_version: Callable[[], str]) -> None:
        self._catalog = catalog
        self._probe = probe
        self._job = BackgroundJob("indexing stored values", self._build, data_version)
        self._lexicon = Lexicon()

    def wait(self, seconds: float) -> bool:
        """Build or refresh the index in the background. False: only a part of it is there yet."""
        return self._job.wait(seconds)

    def exact(self, text: str) -> list[StoredValue]:
        """Equal but for case, accents and punctuation."""
        return self._lexicon.values(phrase_of(text))

    def search(self, text: str, limit: int) -> list[StoredValue]:
        """The most alike first. Asks the database about columns that the index does not hold whole."""
        wanted = terms(text[:MAX_VALUE_CHARACTERS])
        if not wanted:
            return []
        self.wait(_SEARCH_WAIT_SECONDS)
        phrase, lexicon = " ".join(wanted), self._lexicon
        alike = process.extract(
            phrase, lexicon.phrases(), scorer=fuzz.ratio, score_cutoff=_SIMILAR, limit=limit
        )
        phrases = [
            *(match for match, _, _ in alike),
            *lexicon.phrases_with([lexicon.near_words(word) for word in wanted]),
            *[known for known in lexicon.phrases() if len(phrase) > 2 and phrase in known][: 10 * limit],
        ]
        found = [value for known in dict.fromkeys(phrases) for value in lexicon.values(known)]
        if not lexicon.values(phrase):
            unsure = [
                (table, column)
                for table, columns in searchable_columns(self._catalog)
                for column in columns
                if not (self._job.is_current and self.is_complete(table.key, column.name))
            ]
            found += search_live(wanted, unsure, self._probe)
        return sorted(dict.fromkeys(found), key=lambda value: _distance(phrase, value))[:limit]

    def mentioned_in(self, question: str) -> list[StoredValue]:
        return Mentions(question, self._lexicon, self._schema_words).find()

    def labels(self, table: TableKey, column: str) -> tuple[str, ...]:
        """Sorted, and only for a category. There may be others unless the column `is_complete`."""
        return self._facts(table, column).labels

    def is_complete(self, table: TableKey, column: str) -> bool:
        """Whether the index holds all that the column held when it was last read."""
        return self._facts(table, column).complete

    def _facts(self, table: TableKey, column: str) -> ColumnFacts:
        return self._lexicon.columns.get((table, column)) or ColumnFacts()

    @cached_property
    def _schema_words(self) -> frozenset[str]:
        names = {name for table in self._catalog.tables.values() for name in (table.name, *table.columns)}
        return frozenset(word for name in names for word in words(name))

    def _build(self) -> None:
        lexicon = Lexicon()
        # A part is better than nothing, but not better than the last whole.
        if not self._lexicon.columns:
            self._lexicon = lexicon
        fill(lexicon, self._catalog, self._probe)
        self._lexicon = lexicon


def _distance(phrase: str, value: StoredValue) -> tuple[bool, float]:
    """Values that hold the words as typed come before those that only look like them."""
    stored = phrase_of(value.value)
    return f" {phrase} " not in f" {stored} ", -fuzz.ratio(phrase, stored)

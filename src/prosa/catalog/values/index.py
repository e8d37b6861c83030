"""One role's stored values."""

from dataclasses import replace
from functools import cached_property

from rapidfuzz import fuzz

from prosa.catalog.background import Background, BackgroundJob
from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.live import search_live
from prosa.catalog.values.mentions import Mentions
from prosa.catalog.values.phrasebook import ColumnFacts, Phrasebook, StoredValue, phrase_of, terms
from prosa.catalog.values.reading import MAX_VALUE_CHARACTERS, fill, searchable_columns
from prosa.core.cancellation import Cancellation
from prosa.language.folding import words

_SEARCH_WAIT_SECONDS = 5


class ValueIndex:
    """Empty until `wait` or `search` is first called. The other methods never touch the database."""

    def __init__(self, catalog: Catalog, sampler: Sampler, background: Background) -> None:
        self._catalog = catalog
        self._sampler = sampler
        self._job = BackgroundJob("indexing stored values", self._build, background)
        self._phrasebook = Phrasebook()

    def wait(self, seconds: float) -> bool:
        """Build or refresh the index in the background. False: only a part of it is there yet."""
        return self._job.wait(seconds)

    def exact(self, text: str) -> list[StoredValue]:
        """Equal but for case, accents and punctuation."""
        return self._phrasebook.values(phrase_of(text))

    def containing(self, text: str) -> list[StoredValue]:
        """Those that hold all of these words, whole and as typed."""
        spellings, phrasebook = [[word] for word in terms(text)], self._phrasebook
        phrases = phrasebook.phrases_with(spellings) if spellings else ()
        return [value for phrase in phrases for value in phrasebook.values(phrase)]

    def search(self, text: str, limit: int, cancellation: Cancellation | None = None) -> list[StoredValue]:
        """The most alike first. Asks the database about what the index may lack."""
        if not (wanted := terms(text[:MAX_VALUE_CHARACTERS])):
            return []
        cancellation = cancellation or Cancellation()
        for seconds in range(1, _SEARCH_WAIT_SECONDS + 1):
            cancellation.check()
            if self.wait(seconds):
                break
        phrase = " ".join(wanted)
        found = self._phrasebook.alike(wanted, limit)
        if not self._phrasebook.values(phrase):
            sampler = replace(self._sampler, cancellation=cancellation)
            found += search_live(wanted, self._unsure_columns(), sampler)
        return sorted(dict.fromkeys(found), key=lambda value: _distance(phrase, value))[:limit]

    def mentioned_in(self, question: str) -> list[StoredValue]:
        return Mentions(question, self._phrasebook, self._schema_words).find()

    def labels(self, table: TableKey, column: str) -> tuple[str, ...]:
        """Sorted, and only for a category. A huge table may hold others."""
        return self._facts(table, column).labels

    def _facts(self, table: TableKey, column: str) -> ColumnFacts:
        return self._phrasebook.columns.get((table, column)) or ColumnFacts()

    def _unsure_columns(self) -> list[tuple[Table, Column]]:
        """Those too big for the index, then, if rows have changed since it was built, all the others."""
        columns = [(table, column) for table, own in searchable_columns(self._catalog) for column in own]
        facts = [self._facts(table.key, column.name) for table, column in columns]
        cut = [pair for pair, known in zip(columns, facts, strict=True) if known.cut]
        others = [
            pair for pair, known in zip(columns, facts, strict=True) if not known.cut and not known.secret
        ]
        return cut if self._job.is_current else cut + others

    @cached_property
    def _schema_words(self) -> frozenset[str]:
        names = {name for table in self._catalog.tables.values() for name in (table.name, *table.columns)}
        return frozenset(word for name in names for word in words(name))

    def _build(self) -> None:
        phrasebook = Phrasebook()
        # A part is better than nothing, but not better than the last whole.
        if not self._phrasebook.columns:
            self._phrasebook = phrasebook
        fill(phrasebook, self._catalog, self._sampler)
        self._phrasebook = phrasebook


def _distance(phrase: str, value: StoredValue) -> tuple[bool, float]:
    """Values that hold the words as typed come before those that only look like them."""
    stored = phrase_of(value.value)
    return f" {phrase} " not in f" {stored} ", -fuzz.ratio(phrase, stored)

"""One role's stored values."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from rapidfuzz import fuzz

from prosa.catalog.background import Background, BackgroundJob
from prosa.catalog.model import Catalog, Column, Table, TableKey
from prosa.catalog.sampler import Sampler
from prosa.catalog.values.library import Library
from prosa.catalog.values.live import search_live
from prosa.catalog.values.mentions import Mentions
from prosa.catalog.values.phrasebook import Phrasebook, StoredValue, phrase_of, terms
from prosa.catalog.values.reading import MAX_VALUE_CHARACTERS, searchable_columns
from prosa.catalog.values.stock import Stock
from prosa.core.cancellation import Cancellation
from prosa.language.folding import words

_SEARCH_WAIT_SECONDS = 5


class ValueIndex:
    """Only `wait`, `need` and `search` touch the database. Until then it has what other roles have read."""

    def __init__(self, catalog: Catalog, sampler: Sampler, background: Background, shared: Library) -> None:
        self._catalog = catalog
        self._sampler = sampler
        self._data_version = background.data_version
        self._stock = Stock(catalog, sampler, background, shared)
        self._job = BackgroundJob("indexing stored values", self._stock.renew, background)
        self._phrasebook = Phrasebook(self._stock.libraries, self._stock.shelf_at)

    def wait(self, seconds: float) -> bool:
        """Build or refresh the index in the background. False: only a part of it is there yet."""
        return self._job.wait(seconds)

    def need(self, tables: Iterable[Table]) -> None:
        """Read these now, on this thread, if the background has not got to them."""
        self._stock.need(tables)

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
        return self._phrasebook.facts(table, column).labels

    def _unsure_columns(self) -> list[tuple[Table, Column]]:
        """Those too big for the index, then those whose rows may have changed since they were read."""
        cut, others = [], []
        for table, columns in searchable_columns(self._catalog):
            for column in columns:
                shelf = self._stock.shelf_at((table.key, column.name))
                if not shelf or shelf.facts.cut:
                    cut.append((table, column))
                elif not shelf.facts.secret and shelf.receipt.data_version != self._data_version():
                    others.append((table, column))
        return cut if self._job.is_current else cut + others

    @cached_property
    def _schema_words(self) -> frozenset[str]:
        names = {name for table in self._catalog.tables.values() for name in (table.name, *table.columns)}
        return frozenset(word for name in names for word in words(name))


def _distance(phrase: str, value: StoredValue) -> tuple[bool, float]:
    """Values that hold the words as typed come before those that only look like them."""
    stored = phrase_of(value.value)
    return f" {phrase} " not in f" {stored} ", -fuzz.ratio(phrase, stored)

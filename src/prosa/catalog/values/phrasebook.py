"""The stored values that one role may see, by their words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from prosa.catalog.model import TableKey
from prosa.catalog.values.library import ColumnFacts, Library, Place, Shelf
from prosa.language.folding import fold

# Punctuation only separates words, except where it tells values apart: A+ and A-, C and C#, <18 and >18.
TERM = re.compile(r"[<>]?[^\W_]+(?:[+#]+(?!\w)|-(?!\w))?")

_SIMILAR = 80
_MAX_NEAR_WORDS = 5
_MAX_SCANNED_PHRASES = 5000


@dataclass(frozen=True, slots=True)
class StoredValue:
    table: TableKey
    column: str
    value: str


def terms(text: str) -> list[str]:
    return TERM.findall(fold(text))


def phrase_of(text: str) -> str:
    """What is left of a text without case, accents and punctuation."""
    return " ".join(terms(text))


def _typos_allowed(word: str) -> int:
    # One digit off is another number, not a typo.
    if len(word) < 4 or not word.isalpha():
        return 0
    return 1 if len(word) < 9 else 2


class Phrasebook:
    """Nothing on a shelf that the role may not see has any effect on an answer."""

    def __init__(self, libraries: Sequence[Library], shelf_at: Callable[[Place], Shelf | None]) -> None:
        self._libraries = libraries
        self._shelf_at = shelf_at

    def facts(self, table: TableKey, column: str) -> ColumnFacts:
        return shelf.facts if (shelf := self._shelf_at((table, column))) else ColumnFacts()

    def values(self, phrase: str) -> list[StoredValue]:
        return list(self._holders(phrase))

    def alike(self, words: Sequence[str], limit: int) -> list[StoredValue]:
        """Some that resemble the whole text, hold its words, or hold it within a word."""
        text = " ".join(words)
        phrases = [phrase for library in self._libraries for phrase in list(library.words.holders)]
        similar = process.extract(text, phrases, scorer=fuzz.ratio, score_cutoff=_SIMILAR, limit=None)
        found = [
            *islice(filter(self._has, (phrase for phrase, _, _ in similar)), limit),
            *self.phrases_with([[word, *self.near_words(word)] for word in words]),
            *islice(
                filter(self._has, (phrase for phrase in phrases if len(text) > 2 and text in phrase)), limit
            ),
        ]
        return [value for phrase in dict.fromkeys(found) for value in self._holders(phrase)]

    def is_personal(self, value: StoredValue) -> bool:
        return self.facts(value.table, value.column).personal

    def near_words(self, word: str) -> list[str]:
        """The stored words that this one may be a misspelling of, nearest first."""
        if not (typos := _typos_allowed(word)):
            return []
        choices = [
            known
            for length in range(len(word) - typos, len(word) + typos + 1)
            for library in self._libraries
            for known in library.words.words_by_length.get(length, ())
        ]
        found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=typos, limit=None)
        return self.known(dict.fromkeys(known for known, _, _ in found))[:_MAX_NEAR_WORDS]

    def known(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if any(map(self._has, chain(*self._phrases_by(word))))]

    def phrases_with(self, spellings: Sequence[Sequence[str]]) -> Iterator[str]:
        """Those that hold every word, in any order. Each word is given as its possible spellings."""
        holders = [[found for word in options for found in self._phrases_by(word)] for options in spellings]
        rarest = min(holders, key=lambda lists: sum(map(len, lists)))
        wanted = [frozenset(options) for options in spellings]
        for phrase in dict.fromkeys(islice(chain(*rarest), _MAX_SCANNED_PHRASES)):
            if not any(map(set(phrase.split()).isdisjoint, wanted)) and self._has(phrase):
                yield phrase

    def _phrases_by(self, word: str) -> list[Sequence[str]]:
        return [library.words.phrases_by_word.get(word, ()) for library in self._libraries]

    def _has(self, phrase: str) -> bool:
        return any(self._holders(phrase))

    def _holders(self, phrase: str) -> Iterator[StoredValue]:
        for library in self._libraries:
            for shelf, value in library.words.holders.get(phrase, ()):
                if self._shelf_at(shelf.place) is shelf:
                    yield StoredValue(*shelf.place, value)

"""Stored values in memory, by their words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from prosa.catalog.model import TableKey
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


@dataclass(frozen=True, slots=True)
class ColumnFacts:
    cut: bool = True
    """Whether short values are missing from the index, besides long texts and secrets."""
    personal: bool = False
    labels: tuple[str, ...] = ()
    secret: bool = False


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
    """It only grows, so other threads may read it while it is filled."""

    def __init__(self) -> None:
        self.size = 0
        self.columns: dict[tuple[TableKey, str], ColumnFacts] = {}
        self._values: dict[str, list[StoredValue]] = {}
        self._phrases_by_word: dict[str, list[str]] = {}
        self._words_by_length: dict[int, list[str]] = defaultdict(list)

    def add(self, table: TableKey, column: str, values: Iterable[str]) -> None:
        for value in values:
            if not (parts := terms(value)):
                continue
            phrase = " ".join(parts)
            self.size += 1
            if phrase not in self._values:
                for word in set(parts):
                    if word not in self._phrases_by_word and word.isalpha():
                        self._words_by_length[len(word)].append(word)
                    self._phrases_by_word.setdefault(word, []).append(phrase)
            self._values.setdefault(phrase, []).append(StoredValue(table, column, value))

    def values(self, phrase: str) -> list[StoredValue]:
        return list(self._values.get(phrase, ()))

    def alike(self, words: Sequence[str], limit: int) -> list[StoredValue]:
        """Some that resemble the whole text, hold its words, or hold it within a word."""
        text, phrases = " ".join(words), list(self._values)
        similar = process.extract(text, phrases, scorer=fuzz.ratio, score_cutoff=_SIMILAR, limit=limit)
        found = [
            *(phrase for phrase, _, _ in similar),
            *self.phrases_with([[word, *self.near_words(word)] for word in words]),
            *islice((phrase for phrase in phrases if len(text) > 2 and text in phrase), limit),
        ]
        return [value for phrase in dict.fromkeys(found) for value in self._values.get(phrase, ())]

    def is_personal(self, value: StoredValue) -> bool:
        return self.columns[value.table, value.column].personal

    def near_words(self, word: str) -> list[str]:
        """The stored words that this one may be a misspelling of, nearest first."""
        if not (typos := _typos_allowed(word)):
            return []
        lengths = range(len(word) - typos, len(word) + typos + 1)
        choices = [known for length in lengths for known in self._words_by_length.get(length, ())]
        found = process.extract(word, choices, scorer=OSA.distance, score_cutoff=typos, limit=_MAX_NEAR_WORDS)
        return [known for known, _, _ in found]

    def known(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word in self._phrases_by_word]

    def phrases_with(self, spellings: Sequence[Sequence[str]]) -> Iterator[str]:
        """Those that hold every word, in any order. Each word is given as its possible spellings."""
        holders = [[self._phrases_by_word.get(word, ()) for word in options] for options in spellings]
        rarest = min(holders, key=lambda lists: sum(map(len, lists)))
        wanted = [frozenset(options) for options in spellings]
        for phrase in dict.fromkeys(islice(chain(*rarest), _MAX_SCANNED_PHRASES)):
            if not any(map(set(phrase.split()).isdisjoint, wanted)):
                yield phrase

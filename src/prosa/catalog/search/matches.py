"""Which of the catalog's words a question's words stand for."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from prosa.catalog.model import Column, Table
from prosa.catalog.search.terms import name_words, text_words

Matches = dict[str, float]
"""For one word of a question: the catalog's words like it, from 0 to 1."""


def merge(alternatives: Iterable[Mapping[str, float]]) -> Matches:
    merged: Matches = {}
    for matches in alternatives:
        for word, likeness in matches.items():
            if likeness > merged.get(word, 0):
                merged[word] = likeness
    return merged


def scaled(matches: Matches, factor: float) -> Matches:
    return {word: likeness * factor for word, likeness in matches.items()}


def column_words(column: Column) -> tuple[str, ...]:
    name = name_words(column.name)
    if not (column.comment or column.synonyms or column.enum_labels):
        return name
    texts = (*column.synonyms, column.comment, *column.enum_labels)
    return (*name, *(word for text in texts for word in text_words(text)))


@dataclass(frozen=True)
class Relevance:
    """Judges the parts of a schema by a question, when not all of them fit."""

    words: Matches

    def of(self, text: str) -> float:
        return sum(self.words.get(word, 0) for word in set(text_words(text)))

    def of_columns(self, table: Table) -> dict[str, float]:
        """Only those that match. A word that many columns share says little about any of them."""
        columns_with = _columns_by_word(table)
        scores: dict[str, float] = defaultdict(float)
        for word in sorted(self.words.keys() & columns_with.keys()):
            for name in columns_with[word]:
                scores[name] += self.words[word] / len(columns_with[word]) ** 0.5
        return scores


@lru_cache(maxsize=256)
def _columns_by_word(table: Table) -> dict[str, list[str]]:
    columns_with = defaultdict(list)
    for column in table.columns.values():
        for word in set(column_words(column)):
            columns_with[word].append(column.name)
    return columns_with

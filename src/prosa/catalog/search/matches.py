"""Which of the catalog's words a question's words stand for."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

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
    """Its name's words, the name run together, and what is said about it."""
    name = name_words(column.name)
    found = (*name, "".join(name)) if len(name) > 1 else name
    if texts := [*column.synonyms, *filter(None, [column.comment]), *column.enum_labels]:
        return (*found, *(word for text in texts for word in text_words(text)))
    return found


@dataclass(frozen=True)
class Relevance:
    """Judges the parts of a schema by a question, when not all of them fit."""

    words: Matches

    def of(self, text: str) -> float:
        return sum(self.words.get(word, 0) for word in set(text_words(text)))

    def of_columns(self, table: Table) -> dict[str, float]:
        """Only those that match. A word that many columns share says little about any of them."""
        matched = {
            column.name: hits
            for column in table.columns.values()
            if (hits := self.words.keys() & column_words(column))
        }
        uses = Counter(word for hits in matched.values() for word in hits)
        return {name: sum(self.words[w] / uses[w] ** 0.5 for w in hits) for name, hits in matched.items()}

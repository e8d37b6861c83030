"""Where each of the catalog's words occurs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from prosa.catalog.model import Catalog, Table, TableKey
from prosa.catalog.search.matches import Matches, column_words
from prosa.catalog.search.terms import name_words, text_words

Scores = NDArray[np.float32]
"""The last axis has one entry for each table."""

_IN_SCHEMA_NAME = 0.2
_IN_COLUMN = 0.45
_IN_COMMENT = 0.6


class Occurrences(NamedTuple):
    positions: NDArray[np.intp]
    weights: Scores


class WordIndex:
    def __init__(self, catalog: Catalog) -> None:
        self.tables = list(catalog.tables.values())
        self.positions = {table.key: position for position, table in enumerate(self.tables)}
        metrics: dict[TableKey, list[str]] = defaultdict(list)
        for metric in catalog.metrics:
            metrics[metric.table] += [metric.name, *metric.synonyms]
        places: dict[str, dict[int, float]] = defaultdict(dict)
        for position, table in enumerate(self.tables):
            weighted = _weighted_words(table, metrics.get(table.key, ()))
            for weight, group in sorted(weighted, key=lambda pair: pair[0]):
                for word in group:
                    places[word][position] = weight
        self.vocabulary = {
            word: Occurrences(np.fromiter(weights, np.intp), np.fromiter(weights.values(), np.float32))
            for word, weights in places.items()
        }

    def evidence(self, matches: Matches) -> Scores:
        """How strongly each table holds one word of a question, from 0 to 1."""
        row = np.zeros(len(self.tables), np.float32)
        for word, likeness in matches.items():
            positions, weights = self.vocabulary[word]
            row[positions] = np.maximum(row[positions], likeness * weights)
        return row

    def evidence_of_value(self, holders: Iterable[TableKey]) -> Scores:
        row = np.zeros(len(self.tables), np.float32)
        row[[self.positions[key] for key in holders]] = _IN_COLUMN
        return row


def _weighted_words(table: Table, metrics: Iterable[str]) -> Iterator[tuple[float, Iterable[str]]]:
    yield _IN_SCHEMA_NAME, name_words(table.schema)
    yield _IN_COMMENT, text_words(table.comment)
    yield _IN_COLUMN, {word for column in table.columns.values() for word in column_words(column)}
    for name in (table.name, *table.synonyms, *metrics):
        if parts := name_words(name):
            # "artist" says more about `artist` than about `artist_alias_type`.
            yield max(_IN_COMMENT, len(parts) ** -0.5), parts
            yield 1.0, ["".join(parts)]

"""Where each of the catalog's words occurs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from prosa.catalog.model import Catalog, Table
from prosa.catalog.search.matches import Matches, column_words
from prosa.catalog.search.terms import name_words, text_words

Scores = NDArray[np.float32]

P = dict(name=1.0, namelen=0.25, schema=0.3, comment=0.6, column=0.45, colpart=0.0)


class WordIndex:
    def __init__(self, catalog: Catalog) -> None:
        self.tables = list(catalog.tables.values())
        self.positions = {table.key: position for position, table in enumerate(self.tables)}
        metrics = defaultdict(list)
        for metric in catalog.metrics:
            metrics[metric.table] += [metric.name, *metric.synonyms]
        self.weights: dict[str, dict[int, float]] = defaultdict(dict)
        for position, table in enumerate(self.tables):
            for weight, group in sorted(
                _weighted_words(table, metrics.get(table.key, ())), key=lambda x: x[0]
            ):
                for word in group:
                    self.weights[word][position] = weight
        self._arrays: dict[str, tuple[NDArray[np.intp], Scores]] = {}

    def evidence(self, matches: Matches) -> Scores:
        """For each table, how strongly it holds one word of a question, from 0 to 1."""
        row = np.zeros(len(self.tables), np.float32)
        for word, likeness in matches.items():
            if word not in self._arrays:
                weights = self.weights[word]
                self._arrays[word] = np.fromiter(weights, np.intp), np.fromiter(weights.values(), np.float32)
            positions, strengths = self._arrays[word]
            row[positions] = np.maximum(row[positions], likeness * strengths)
        return row


def _weighted_words(table: Table, metrics: Iterable[str]) -> Iterator[tuple[float, Iterable[str]]]:
    yield P["schema"], name_words(table.schema)
    yield P["comment"], text_words(table.comment)
    yield P["column"], [word for column in table.columns.values() for word in column_words(column)]
    for name in (table.name, *table.synonyms, *metrics):
        parts = name_words(name)
        yield max(P["comment"], P["name"] / max(len(parts), 1) ** P["namelen"]), parts
        yield P["name"], ["".join(parts)]

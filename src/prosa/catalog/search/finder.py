"""From a question to the tables that answer it."""

import threading
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.model import Table
from prosa.catalog.search.index import WordIndex
from prosa.catalog.search.matches import Relevance, merge
from prosa.catalog.search.spelling import Spelling
from prosa.catalog.search.terms import text_words
from prosa.settings import Settings


@dataclass(frozen=True)
class Found:
    tables: list[Table]
    relevance: Relevance


_lock = threading.Lock()
_indexes: WeakKeyDictionary[Knowledge, tuple[WordIndex, Spelling]] = WeakKeyDictionary()


def find_tables(
    knowledge: Knowledge, question: str | None, count: int, settings: Settings | None = None
) -> Found:
    with _lock:
        if knowledge not in _indexes:
            index = WordIndex(knowledge.catalog)
            _indexes[knowledge] = index, Spelling(index.weights)
        index, spelling = _indexes[knowledge]
    matches = [spelling.matches(word) for word in list(dict.fromkeys(text_words(question or "")))[:32]]
    scores = np.zeros(len(index.tables), np.float32)
    for row in map(index.evidence, matches):
        scores += row * np.log1p(len(row) / (1 + row.sum()))
    best = np.argsort(-scores, kind="stable")[:count]
    return Found([index.tables[position] for position in best], Relevance(merge(matches)))

"""Matching by meaning, across languages."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from prosa.catalog.model import Table
from prosa.catalog.search.encoder import Encoder, Vectors
from prosa.catalog.search.index import Scores
from prosa.catalog.search.matches import Matches
from prosa.catalog.search.model_files import fingerprint
from prosa.catalog.search.terms import STOP_WORDS, name_words, text_words
from prosa.catalog.search.vector_cache import VectorCache
from prosa.core.errors import SetupError

_BATCH = 32
_NEAREST_WORDS = 4
_UNRELATED, _SAME = 0.55, 0.95
_DESCRIBED_COLUMNS = 30
_DESCRIBED_COMMENT_CHARS = 120
# Encoding is most of a search's time.
_MAX_NEW_TERMS = 8
_MAX_REMEMBERED_TERMS = 5000

_loading = threading.Lock()


class Meanings:
    """The vectors of one catalog's tables and words."""

    def __init__(
        self, encoder: Encoder, words: list[str], texts: list[str], vectors: Mapping[str, Vectors]
    ) -> None:
        self._encoder = encoder
        self._words = words
        self._word_vectors = np.array([vectors[word] for word in words]).reshape(-1, encoder.width)
        self._table_vectors = np.array([vectors[text] for text in texts])
        self._catalog_terms = dict(zip(words, self._word_vectors, strict=True))
        self._asked_terms: dict[str, Vectors] = {}

    def compare(self, question: str, terms: Sequence[str]) -> tuple[Scores, dict[str, Matches]]:
        """Each table's closeness to the question, and the catalog's words nearest to each term."""
        if len(self._asked_terms) > _MAX_REMEMBERED_TERMS:
            self._asked_terms = {}
        asked = self._asked_terms
        # Chosen without regard to what is remembered, so that a question always gets the same tables.
        foreign = [term for term in terms if term not in self._catalog_terms][:_MAX_NEW_TERMS]
        new = [term for term in foreign if term not in asked]
        whole, *encoded = self._encoder.encode([question, *new])
        asked.update(zip(new, encoded, strict=True))
        vectors = {term: self._catalog_terms[term] for term in terms if term in self._catalog_terms}
        vectors |= {term: asked[term] for term in foreign}
        similarities = (
            np.array(list(vectors.values()), np.float32).reshape(-1, len(whole)) @ self._word_vectors.T
        )
        return self._table_vectors @ whole, dict(zip(vectors, map(self._nearest, similarities), strict=True))

    def _nearest(self, similarities: Vectors) -> Matches:
        related = np.flatnonzero(similarities > _UNRELATED)
        return {
            self._words[at]: min(1, (float(similarities[at]) - _UNRELATED) / (_SAME - _UNRELATED))
            for at in related[np.argsort(-similarities[related])[:_NEAREST_WORDS]]
        }


class MeaningsBuild:
    """Encodes what the cache lacks. Each batch is saved, so an interrupted build is not lost."""

    def __init__(self, tables: Sequence[Table], model: Path, home: Path) -> None:
        self._model = model
        self._cache = VectorCache(home, fingerprint(model))
        self._words = sorted(
            {word for table in tables for word in _words(table) if len(word) > 2 and word.isalpha()}
            - STOP_WORDS
        )
        self._texts = [_description(table) for table in tables]
        wanted = list(dict.fromkeys(self._words + self._texts))
        self._vectors = self._cache.read(wanted)
        self.missing = [text for text in wanted if text not in self._vectors]

    def steps(self) -> Iterator[int]:
        """Yields how many texts each step has done."""
        for start in range(0, len(self.missing), _BATCH):
            batch = self.missing[start : start + _BATCH]
            # Another process or role may have got there first.
            self._vectors |= self._cache.read(batch)
            if new := [text for text in batch if text not in self._vectors]:
                encoded = dict(zip(new, self._encoder().encode(new), strict=True))
                self._cache.write(encoded)
                self._vectors |= encoded
            yield len(batch)

    def result(self) -> Meanings:
        return Meanings(self._encoder(), self._words, self._texts, self._vectors)

    def _encoder(self) -> Encoder:
        with _loading:
            return _load(self._model)


@cache
def _load(model: Path) -> Encoder:
    try:
        return Encoder(model)
    except Exception as error:
        raise SetupError(f"The model in {model} cannot be read ({error!r}). Replace its files.") from error


def _words(table: Table) -> Iterator[str]:
    for name in (table.schema, table.name, *table.synonyms, *table.columns):
        yield from name_words(name)
    yield from text_words(table.comment)
    for column in table.columns.values():
        if column.comment or column.synonyms:
            yield from text_words(" ".join((*column.synonyms, column.comment)))


def _description(table: Table) -> str:
    """Without numbers, which mean nothing to the encoder: a thousand numbered copies are encoded once."""
    title = (
        _spoken(table.name) if table.schema == "public" else f"{_spoken(table.schema)} {_spoken(table.name)}"
    )
    columns = list(dict.fromkeys(map(_spoken, table.columns)))[:_DESCRIBED_COLUMNS]
    parts = [*table.synonyms, table.comment[:_DESCRIBED_COMMENT_CHARS], *columns]
    return f"{title}: {', '.join(filter(None, parts))}"


def _spoken(name: str) -> str:
    return " ".join(word for word in name_words(name) if not word.isdigit())

"""Matching words by how they are written."""

from collections import defaultdict
from collections.abc import Collection

from rapidfuzz import process
from rapidfuzz.distance import Indel

from prosa.catalog.search.matches import Matches, merge
from prosa.catalog.search.terms import stems

_SAME_STEM = 0.9
_PART_OF_COMPOUND = 0.7
_ABBREVIATION = 0.4
_MIN_LIKENESS = 0.75


class Spelling:
    def __init__(self, vocabulary: Collection[str]) -> None:
        self._known = vocabulary
        self._words = [word for word in vocabulary if word.isalpha()]
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for word in self._words:
            for stem in stems(word):
                self._by_stem[stem].append(word)

    def matches(self, word: str) -> Matches:
        return merge(
            [self.inflections(word), self._compounds(word), self._abbreviations(word), self._near(word)]
        )

    def inflections(self, word: str) -> Matches:
        found = {other: _SAME_STEM for stem in stems(word) for other in self._by_stem.get(stem, ())}
        for other in (word, word + "s", word.removesuffix("s")):
            if other in self._known:
                found[other] = 1.0
        return found

    def _compounds(self, word: str) -> Matches:
        """`notafiscal`, for "notas"."""
        root = word.removesuffix("s")
        if len(root) < 4:
            return {}
        return {
            other: _PART_OF_COMPOUND
            for other in self._words
            if root in other
            and len(other) > len(root) + 1
            and (other.startswith(root) or other.endswith((root, root + "s")))
        }

    def _abbreviations(self, word: str) -> Matches:
        """`cli` and `depart`, for "clientes" and "departamento"."""
        return {word[:end]: _ABBREVIATION for end in range(3, len(word) - 1) if word[:end] in self._known}

    def _near(self, word: str) -> Matches:
        """Typos, and words that the two languages share: "orquestra", `orchestra`."""
        if len(word) < 5:
            return {}
        near = process.extract(
            word, self._words, scorer=Indel.normalized_similarity, score_cutoff=_MIN_LIKENESS
        )
        return {other: 2.5 * (likeness - 0.65) for other, likeness, _ in near}

"""Matching words by how they are written."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from rapidfuzz import process
from rapidfuzz.distance import Indel

from prosa.catalog.search.glossary import translations
from prosa.catalog.search.matches import Matches, merge, scaled
from prosa.language.inflection import stems

_SAME_STEM = 0.9
_TRANSLATION = 0.9
_PART_OF_COMPOUND = 0.7
_ABBREVIATION = 0.4
_MIN_LIKENESS = 0.75


class Spelling:
    def __init__(self, vocabulary: Collection[str]) -> None:
        self._known = vocabulary
        self._words = [word for word in vocabulary if word.isalpha()]
        self._lines = "".join(f"\n{word}\n" for word in self._words)
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        for word in self._words:
            for stem in stems(word):
                self._by_stem[stem].append(word)

    def forms(self, word: str) -> Matches:
        """The word itself: inflected, or as one end of a name that runs words together."""
        root = word.removesuffix("s")
        found = dict.fromkeys(self._compounds(root), _PART_OF_COMPOUND)
        found |= {other: _SAME_STEM for stem in stems(word) for other in self._by_stem.get(stem, ())}
        return found | {other: 1.0 for other in (word, root, word + "s") if other in self._known}

    def guesses(self, word: str) -> Matches:
        """Its translations, abbreviations and near misses."""
        translated = (scaled(self.forms(other), _TRANSLATION) for other in translations(word))
        shortened = {
            word[:end]: _ABBREVIATION for end in range(3, len(word) - 1) if word[:end] in self._known
        }
        return merge([*translated, shortened, self._near(word)])

    def is_translated(self, word: str) -> bool:
        return any(other in self._known or other + "s" in self._known for other in translations(word))

    def _compounds(self, root: str) -> Iterator[str]:
        """`notafiscal`, for "nota" or "fiscal"."""
        if len(root) < 4:
            return
        for affix in (f"\n{root}", f"{root}\n", f"{root}s\n"):
            at = self._lines.find(affix)
            while at >= 0:
                end = self._lines.index("\n", at + 1)
                other = self._lines[self._lines.rindex("\n", 0, at + 1) + 1 : end]
                if len(other) > len(root) + 1:
                    yield other
                at = self._lines.find(affix, end)

    def _near(self, word: str) -> Matches:
        """Typos, and words that the two languages share: "orquestra", `orchestra`."""
        if len(word) < 5:
            return {}
        near = process.extract(
            word, self._words, scorer=Indel.normalized_similarity, score_cutoff=_MIN_LIKENESS
        )
        return {other: 2 * likeness - 1.3 for other, likeness, _ in near}

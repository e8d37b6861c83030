"""What the words in names mean, in both languages."""

from functools import lru_cache

from prosa.language.folding import Phrase, fold, phrases
from prosa.language.inflection import noun_key
from prosa.language.word_lists import read_words


class Concepts:
    def __init__(self) -> None:
        data = read_words("concepts")
        groups = [group.split() for line in data["synonyms"].splitlines() for group in line.split(",")]
        self._concepts = {noun_key(fold(word)): fold(group[0]) for group in groups for word in group}
        self.of = lru_cache(maxsize=100_000)(self._of)
        self.spellings: dict[str, str] = {fold(word): word for group in groups for word in group}
        """Folded words, with their accents back."""
        self.abbreviations = {short: fold(word) for short, word in data["abbreviations"].items()}
        self.kinds = {
            kind: {self.of(w) for w in fold(listed).split()} for kind, listed in data["kinds"].items()
        }
        self.akin = {self.of(fold(word)): fold(others).split() for word, others in data["akin"].items()}
        self.compounds = set(phrases(data["names"]["compounds"]))
        self.names = {name: set(fold(listed).split()) for name, listed in data["names"].items()}
        self.scales = {scale: fold(listed).split() for scale, listed in data["scales"].items()}
        self.conversions = {
            tuple(fold(units).split()): factor for units, factor in data["conversions"].items()
        }
        self.codes: dict[Phrase, tuple[str, list[str]]] = {
            phrase: (concept, codes.split())
            for concept, entries in data["codes"].items()
            for codes, spelled in entries.items()
            for phrase in phrases(spelled)
        }

    def _of(self, word: str) -> str:
        """The concept of a folded word. One that has no synonyms is its own."""
        key = noun_key(word)
        return self._concepts.get(key, key)

    def synonyms(self, word: str) -> list[str]:
        return [other for other in self.spellings if self.of(other) == self.of(word)]


CONCEPTS = Concepts()

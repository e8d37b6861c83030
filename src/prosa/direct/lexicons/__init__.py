"""The words of each language, and the concepts that both share, read from the files beside this one."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from prosa.messages import Language
from prosa.text import fold

Phrase = tuple[str, ...]
"""Folded words."""

_SINGULAR_ENDINGS = {"ao": "o", "al": "ai", "el": "ei", "ol": "oi", "il": "i", "m": "n", "y": "i"}


@lru_cache(maxsize=100_000)
def noun_key(word: str) -> str:
    """The same for a folded noun and its plural, in either language. It need not be a word."""
    if word.endswith("aes"):
        word = word[:-3] + "ao"
    while len(word) > 3 and word[-1] in "se":
        word = word[:-1]
    for ending, neutral in _SINGULAR_ENDINGS.items():
        if len(word) > 3 and word.endswith(ending):
            return word.removesuffix(ending) + neutral
    return word


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def _phrases(entries: str) -> list[Phrase]:
    return [phrase for entry in fold(entries).split(",") if (phrase := tuple(entry.split()))]


class Keyword(NamedTuple):
    tag: str
    meaning: Any = None
    definite: bool = False
    """Whether it ends in an article, as "do" does."""


class Lexicon:
    def __init__(self, language: Language) -> None:
        data = _read(language[:2])
        self.language = language
        self.decimal_mark: str = data["decimal_mark"]
        self.head_first: bool = data["head_first"]
        """Whether a noun comes before the words that narrow it."""
        self._contractions = {word: _phrases(forms) for word, forms in data["contractions"].items()}
        self.keywords: dict[Phrase, list[Keyword]] = defaultdict(list)
        for phrase, keyword in self._keywords(data):
            self.keywords[phrase].append(keyword)
        self.keywords = dict(self.keywords)
        self.words = {name: {p[0] for p in _phrases(entries)} for name, entries in data["words"].items()}
        self.plain_verbs = self.words["empty_verbs"] | self.words["linking_verbs"]
        self.endings: Mapping[str, Any] = data["endings"]
        self.verb_nouns = {verb: [p[0] for p in _phrases(nouns)] for verb, nouns in data["verbs"].items()}
        self.spellings: Mapping[str, str] = data["spellings"]
        self.other_names = {
            phrase: (name,) for name, phrases in data["other_names"].items() for phrase in _phrases(phrases)
        }
        self.participles: dict[str, str] = {}
        self.finite_forms: dict[str, str] = {}
        """Like `participles`: each irregular form, with its infinitive."""
        for verb, forms in data["irregular"].items():
            participles, others = forms.split("|")
            self.participles |= {p[0]: verb for p in _phrases(participles)}
            self.finite_forms |= {p[0]: verb for p in _phrases(others)}

    def _keywords(self, data: dict[str, Any]) -> Iterator[tuple[Phrase, Keyword]]:
        listed = {**data["keywords"], "NOISE": data["words"]["noise"]}
        listed |= {f"SCALE {scale}": adjectives for scale, adjectives in data["scales"].items()}
        for heading, entries in listed.items():
            tag, _, meaning = heading.partition(" ")
            for phrase in _phrases(entries):
                yield phrase, Keyword(tag, meaning)
                if phrase != ("a",):
                    for contraction in self._contractions.get(phrase[-1], ()):
                        yield phrase[:-1] + contraction, Keyword(tag, meaning, definite=True)
        for tag, entries in data["series"].items():
            for number, spellings in enumerate(entries.split(","), 1):
                yield from (((word,), Keyword(tag, Decimal(number))) for word in spellings.split())
        yield from (((word,), Keyword("NUMBER", Decimal(number))) for word, number in data["numbers"].items())


class Concepts:
    def __init__(self) -> None:
        data = _read("concepts")
        groups = [group.split() for line in data["synonyms"].splitlines() for group in line.split(",")]
        self._concepts = {noun_key(fold(word)): fold(group[0]) for group in groups for word in group}
        self.spellings: dict[str, str] = {fold(word): word for group in groups for word in group}
        """Folded words, with their accents back."""
        self.abbreviations = {short: fold(word) for short, word in data["abbreviations"].items()}
        self.kinds = {
            kind: {self.of(w) for w in fold(listed).split()} for kind, listed in data["kinds"].items()
        }
        self.endings: Mapping[str, Mapping[str, str]] = data["endings"]
        self.compounds = set(_phrases(data["names"].pop("compounds")))
        self.names = {name: set(fold(listed).split()) for name, listed in data["names"].items()}
        self.scales = {scale: fold(listed).split() for scale, listed in data["scales"].items()}
        self.conversions = {
            tuple(fold(units).split()): factor for units, factor in data["conversions"].items()
        }
        self.codes: dict[Phrase, tuple[str, list[str]]] = {
            phrase: (concept, codes.split())
            for concept, entries in data["codes"].items()
            for codes, phrases in entries.items()
            for phrase in _phrases(phrases)
        }

    def of(self, word: str) -> str:
        """The concept of a folded word. One that has no synonyms is its own."""
        key = noun_key(word)
        return self._concepts.get(key, key)

    def synonyms(self, word: str) -> list[str]:
        return [other for other in self.spellings if self.of(other) == self.of(word)]


lexicon_of = cache(Lexicon)
CONCEPTS = Concepts()

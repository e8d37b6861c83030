"""The words that searching compares."""

from functools import lru_cache
from importlib.resources import files

import snowballstemmer

from prosa.text import undo_irregular_plural, words


def read_word_groups(name: str) -> list[list[str]]:
    lines = files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()
    return [group.split() for line in lines if not line.startswith("#") for group in line.split(",")]


STOP_WORDS = frozenset(word for group in read_word_groups("stop_words.txt") for word in group)

_MAX_WORD_CHARS = 40
_MAX_TEXT_CHARS = 2000


@lru_cache(maxsize=200_000)
def name_words(name: str) -> tuple[str, ...]:
    return tuple(word for word in words(name) if len(word) <= _MAX_WORD_CHARS)


def meaningful(folded_words: list[str]) -> list[str]:
    return [word for word in folded_words if word not in STOP_WORDS and len(word) <= _MAX_WORD_CHARS]


def text_words(text: str) -> list[str]:
    """Of a comment, a label or a rule."""
    return meaningful(words(text[:_MAX_TEXT_CHARS]))


@lru_cache(maxsize=200_000)
def stems(word: str) -> frozenset[str]:
    """In both languages, since a name does not say which it is in. Words are alike if they share one."""
    if len(word) < 3 or word.isdigit():
        return frozenset({word})
    # The Portuguese stemmer misses these plurals, or knows them only with their accents.
    singular = undo_irregular_plural(word)
    # A stemmer keeps state while it works, so threads cannot share one.
    english = snowballstemmer.stemmer("english").stemWord(word)
    portuguese = snowballstemmer.stemmer("portuguese").stemWord(singular)
    return frozenset({english, f"{portuguese}-"})

"""The words that searching compares."""

from functools import lru_cache

from prosa.language.folding import words
from prosa.language.word_lists import listed

STOP_WORDS = listed("stop", "never_names")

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

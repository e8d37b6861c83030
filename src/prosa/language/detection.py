"""Telling Portuguese from English in a short question."""

from functools import cache

from prosa.core.messages import Language
from prosa.language.folding import words
from prosa.language.inflection import plurals
from prosa.language.word_lists import listed, read_words

_LETTERS_READ = 2_000


def detect_language(text: str, default: Language) -> Language:
    """The language with more of its common words in the text; `default` when they tie."""
    found = words(text[:_LETTERS_READ])
    # Nouns only break a tie: a question in Portuguese may well name a table in English.
    signs = [map(listed, ("portuguese", "english")), map(_nouns, ("pt", "en"))]
    for portuguese, english in signs:
        if lead := sum((word in portuguese) - (word in english) for word in found):
            return "pt-BR" if lead > 0 else "en"
    return default


@cache
def _nouns(language: str) -> frozenset[str]:
    nouns = read_words(language)["words"]["common_nouns"].replace(",", " ").split()
    return frozenset(nouns).union(*map(plurals, nouns))

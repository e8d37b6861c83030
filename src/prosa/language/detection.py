"""Telling Portuguese from English in a short question."""

from prosa.core.messages import Language
from prosa.language.folding import words
from prosa.language.word_lists import listed

_LETTERS_READ = 2_000


def detect_language(text: str, default: Language) -> Language:
    """The language with more of its common words in the text; `default` when they tie."""
    found = words(text[:_LETTERS_READ])
    lead = sum((word in listed("portuguese")) - (word in listed("english")) for word in found)
    if lead == 0:
        return default
    return "pt-BR" if lead > 0 else "en"

"""Comparing text the way people type it."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from prosa.core.text import encodable

Phrase = tuple[str, ...]
"""Folded words."""

_COMBINING_MARKS = re.compile("[\u0300-\u036f]")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-ZÀ-Þ])(?=[A-ZÀ-Þ][a-zà-ÿ]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LATIN_LETTERS = [chr(code) for code in range(0x180) if chr(code).isalpha()]


def normalised(text: str) -> str:
    """A user's text as all the rest takes it: composed, encodable and trimmed."""
    return unicodedata.normalize("NFC", encodable(text)).strip()


def fold(text: str) -> str:
    """Drop case and accents: "São Paulo" becomes "sao paulo"."""
    if text.isascii():
        return text.lower()
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def fold_in_place(text: str) -> str:
    """A character for each, so that a place in it is a place in the text."""
    return "".join(fold(character)[:1] or " " for character in text)


def words(text: str) -> list[str]:
    """The folded words of a sentence or an identifier: "NotaFiscal_2" gives nota, fiscal, 2."""
    return _WORD.findall(fold(text if text.islower() else _CAMEL_BOUNDARY.sub(" ", text)))


def name_meant(written: str, names: Collection[str]) -> str | None:
    """The name as written, or else the only one that is so but for case and accents."""
    alike = [name for name in names if fold(name) == fold(written.strip())]
    return written if written in names else alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=1024)
def forms_of(character: str) -> str:
    """Itself, and every Latin letter that differs from it only by case or an accent."""
    alike = [letter for letter in _LATIN_LETTERS if fold(letter) == fold(character)]
    return "".join(dict.fromkeys([character, character.swapcase()[:1], *alike]))


def any_form_of(character: str) -> str:
    """A regular expression for PostgreSQL, where `unaccent` may not be installed."""
    # Escaped, because the server refuses a query with a letter that its encoding lacks.
    escaped = (
        f"\\u{ord(form):04x}" if form != character else re.escape(form) for form in forms_of(character)
    )
    return f"[{''.join(escaped)}]"


def phrases(entries: str) -> list[Phrase]:
    """Of a list with commas between them."""
    return [phrase for entry in fold(entries).split(",") if (phrase := tuple(entry.split()))]

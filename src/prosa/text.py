"""Comparing words the way people type them, and fitting text where it has to go."""

import re
import unicodedata
from collections.abc import Mapping

_COMBINING_MARKS = re.compile("[\u0300-\u036f]")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-ZÀ-Þ])(?=[A-ZÀ-Þ][a-zà-ÿ]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_PORTUGUESE_PLURALS = {"oes": "ao", "aes": "ao", "ais": "al", "eis": "el", "ns": "m"}


def fold(text: str) -> str:
    """Drop case and accents: "São Paulo" becomes "sao paulo"."""
    if text.isascii():
        return text.lower()
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> list[str]:
    """The folded words of a sentence or an identifier: "NotaFiscal_2" gives nota, fiscal, 2."""
    return _WORD.findall(fold(_CAMEL_BOUNDARY.sub(" ", text)))


def undo_irregular_plural(word: str, more_endings: Mapping[str, str] | None = None) -> str:
    """Of a folded word: "regioes" becomes "regiao". A plural that only adds an s stays as it is."""
    for plural, singular in (*_PORTUGUESE_PLURALS.items(), *(more_endings or {}).items()):
        if word.endswith(plural):
            return word.removesuffix(plural) + singular
    return word


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[:max_chars] + "…"


def encodable(text: str) -> str:
    """JSON and the command line can carry half of a surrogate pair, which UTF-8 cannot: it becomes "?"."""
    return text.encode(errors="replace").decode()

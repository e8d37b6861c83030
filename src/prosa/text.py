"""Comparing words the way people type them."""

import re
import unicodedata

_COMBINING_MARKS = re.compile("[\u0300-\u036f]")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ])|(?<=[A-ZÀ-Þ])(?=[A-ZÀ-Þ][a-zà-ÿ]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")


def fold(text: str) -> str:
    """Drop case and accents: "São Paulo" becomes "sao paulo"."""
    if text.isascii():
        return text.lower()
    return _COMBINING_MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def words(text: str) -> list[str]:
    """The folded words of a sentence or an identifier: "NotaFiscal_2" gives nota, fiscal, 2."""
    return _WORD.findall(fold(_CAMEL_BOUNDARY.sub(" ", text)))

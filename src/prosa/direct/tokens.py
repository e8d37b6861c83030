"""A question as words, numbers, dates and quoted text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from prosa.direct.grammar.calendar import period_of
from prosa.direct.lexicons import Lexicon
from prosa.direct.schema.names import PHRASAL, glued
from prosa.text import fold

_TOKEN = re.compile(
    rf"(?P<phrasal>(?i:{PHRASAL})\b)|"
    r"""(?<!\w)(?:"(?P<quoted>[^"]+)"|“(?P<curly>[^”]+)”|['‘`](?P<single>[^'’`]+)['’`](?!\w))
    | (?P<iso>\d{4}-\d\d?-\d\d?)(?![\w-])
    | (?P<slashed>\d\d?/(?:\d\d?/)?\d{4})(?![\w/])
    | (?P<ordinal>\d{1,2})(?:[ºª°]|st|nd|rd|th|[oa])(?!\w)
    | (?P<number>(?:(?<![\w])-)?\d+(?:[.,]\d+)*)(?=(?:k|kg|km|cm|mil)?(?!\w))
    | (?P<word>(?i:e-mails?|r\$|us\$)|[^\W_]+(?:[+\#]+(?!\w)|(?<=\b[ABO])-(?!\w)|(?<=\bAB)-(?!\w))?)
    | (?P<comma>[,;:()]|\s[-–—]\s) | (?P<stop>[.?!]+) | (?P<joiner>['’_/\-"“”]) | (?P<symbol>[<>]=?|\S)""",
    re.VERBOSE,
)
_YEARS = range(1900, 2101)
_MAX_DIGITS = 24


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int
    word: str
    """Folded."""
    tag: str = ""
    """Empty for a word, whose meaning has to be looked up."""
    meaning: Any = None


def tokenize(question: str, lexicon: Lexicon) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(question):
        kind = match.lastgroup or ""
        if kind != "joiner":
            text = match[kind]
            word = glued(fold(text)).replace("e-mail", "email")
            tokens.append(Token(match[0], *match.span(), word, *_classify(kind, text, lexicon)))
    return tokens


def _classify(kind: str, text: str, lexicon: Lexicon) -> tuple[str, Any]:
    if kind in ("quoted", "curly", "single"):
        return "QUOTED", text
    if kind in ("comma", "stop"):
        return kind.upper(), None
    if kind == "ordinal":
        return "ORDINAL", Decimal(text)
    if kind == "number" and (number := _number(text, lexicon.decimal_mark)) is not None:
        return "YEAR" if text.isdigit() and int(text) in _YEARS else "NUMBER", number
    if kind in ("iso", "slashed"):
        with suppress(ValueError, OverflowError):
            return "PERIOD", _date(text, day_first=lexicon.decimal_mark == ",")
    return "", None


def _number(text: str, decimal_mark: str) -> Decimal | None:
    if len(text) > _MAX_DIGITS or not text.isascii():
        return None
    group_mark = "." if decimal_mark == "," else ","
    # The other language's marks are taken only where they cannot be this one's: "2.5", "1,500.50".
    for group, point in ((group_mark, decimal_mark), (decimal_mark, group_mark)):
        if re.fullmatch(rf"-?(\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d+)?", text):
            return Decimal(text.replace(group, "").replace(point, "."))
    return None


def _date(text: str, day_first: bool) -> Any:
    parts = [int(part) for part in re.split("[-/]", text)]
    if len(parts) == 2:
        return period_of(date(parts[1], parts[0], 1), "month")
    if "-" in text:
        return period_of(date(*parts), "day")
    day, month, year = parts
    if not day_first and day != month:
        if max(day, month) <= 12:
            raise ValueError("English speakers disagree on which is the month")
        day, month = max(day, month), min(day, month)
    return period_of(date(year, month, day), "day")

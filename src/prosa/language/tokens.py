"""A question as words, numbers, dates and quoted text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from unicodedata import category

from prosa.language.calendar import Period, period_of
from prosa.language.folding import fold
from prosa.language.identifiers import PHRASAL, glued
from prosa.language.lexicon import Lexicon
from prosa.language.terms import TAGS, Tag, Term

_TOKEN = re.compile(
    rf"(?P<phrasal>(?i:{PHRASAL})\b)|"
    r"""(?<!\w)(?:"(?P<quoted>[^"]+)"|“(?P<curly>[^”]+)”|['‘`](?P<single>[^'’`]+)['’`](?!\w))
    | (?P<iso>\d{4}-\d\d?-\d\d?)(?![\w-])
    | (?P<slashed>\d\d?/(?:\d\d?/)?\d{4})(?![\w/])
    | (?<=[^\W\d]{3}/)(?P<short_year>\d\d)(?![\w/])
    | (?P<ordinal>\d{1,2})(?:[ºª°]|st|nd|rd|th|[oa])(?!\w)
    | (?P<number>(?:(?<![\w])-)?\d+(?:[.,]\d+)*)(?=(?:k|kg|km|cm|mil)?(?!\w))
    | (?P<word>(?i:e-mails?|r\$|us\$)|[^\W_]+(?:[+\#]+(?!\w)|(?<=\b[ABO])-(?!\w)|(?<=\bAB)-(?!\w))?)
    | (?P<comma>[,;:()]|\s[-–—]\s) | (?P<stop>[.?!]+) | (?P<joiner>['’_/\-"“”]) | (?P<symbol>[<>]=?|\S)""",
    re.VERBOSE,
)
_YEARS = range(1900, 2101)
_MAX_DIGITS = 24
_LONGEST_KEYWORD = 6
_IN_PERIODS = ("THIS", "ORDINAL", "UNIT")


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    start: int
    end: int
    word: str
    """Folded."""
    tag: Tag | None = None
    """None for a word, whose meaning has to be looked up."""
    meaning: str | Decimal | Period | None = None


def tokenize(question: str, lexicon: Lexicon) -> list[Token]:
    tokens = []
    for match in _TOKEN.finditer(question):
        kind = match.lastgroup or ""
        if kind != "joiner" and not (kind == "symbol" and _is_ornament(match[0])):
            text = match[kind]
            word = glued(fold(text)).replace("e-mail", "email")
            tokens.append(Token(match[0], *match.span(), word, *_classify(kind, text, lexicon)))
    return tokens


def keyword_terms(text: str, lexicon: Lexicon) -> list[Term]:
    """With no database to give them other senses: each keyword in one, and any other word as TEXT."""
    tokens, terms = tokenize(text, lexicon), list[Term]()
    while tokens:
        spans = (tuple(token.word for token in tokens[:size]) for size in range(_LONGEST_KEYWORD, 0, -1))
        phrase = next((span for span in spans if span in lexicon.keywords), ())
        if tokens[0].tag or not phrase:
            terms.append(Term(tokens[0].tag or "TEXT", tokens[0].meaning))
        elif phrase == ("a",) and terms and terms[-1].tag in ("NUMBER", "YEAR", "MONTH", "PERIOD"):
            terms.append(Term("TO"))
        else:
            sense = max(lexicon.keywords[phrase], key=lambda keyword: keyword.tag in _IN_PERIODS)
            terms += [Term(sense.tag, sense.meaning)] if sense.tag != "THE" else []
        del tokens[: 1 if tokens[0].tag else len(phrase) or 1]
    return terms


def _is_ornament(symbol: str) -> bool:
    """An emoji, or one of the marks that they are built with."""
    return category(symbol[0]) in ("So", "Sk", "Mn", "Cf")


def _classify(kind: str, text: str, lexicon: Lexicon) -> tuple[Tag | None, str | Decimal | Period | None]:
    if kind in ("quoted", "curly", "single"):
        return "QUOTED", text
    if kind in ("comma", "stop"):
        return TAGS[kind.upper()], None
    if kind == "short_year":
        return "YEAR", 2000 + Decimal(text)
    if kind == "ordinal":
        return "ORDINAL", Decimal(text)
    if kind == "number" and (number := _number(text, lexicon.decimal_mark)) is not None:
        return "YEAR" if text.isdigit() and int(text) in _YEARS else "NUMBER", number
    if kind in ("iso", "slashed"):
        with suppress(ValueError, OverflowError):
            return "PERIOD", _date(text, day_first=lexicon.decimal_mark == ",")
    return None, None


def _number(text: str, decimal_mark: str) -> Decimal | None:
    if len(text) > _MAX_DIGITS or not text.isascii():
        return None
    group_mark = "." if decimal_mark == "," else ","
    # The other language's marks are taken only where they cannot be this one's: "2.5", "1,500.50".
    for group, point in ((group_mark, decimal_mark), (decimal_mark, group_mark)):
        if re.fullmatch(rf"-?(\d+|[1-9]\d{{0,2}}(\{group}\d{{3}})+)(\{point}\d+)?", text):
            return Decimal(text.replace(group, "").replace(point, "."))
    return None


def _date(text: str, day_first: bool) -> Period:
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

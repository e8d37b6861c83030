"""Noticing the figures that a model made up."""

import re
from collections.abc import Iterable
from decimal import Decimal

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ENGLISH = re.compile(r"\d+(,\d{3})*(\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_LIST_MARKER = re.compile(r"^[ \t*]*+\d{1,2}[.)](?=[\s*]++\w)|(?<!\w)\(?\d\)(?= \w)", re.MULTILINE)
_DATE_OR_TIME = re.compile(
    r"(?<![\d.,])\d+(?:[-/:]\d++)+|\b\d\d?º? de (?=\w+ de \d{4})|\b\d\d?(?=[a-z]*+, \d{4})"
)
_SENTENCE = re.compile(r"(?:[^.?!\n]|\.(?=\d))*[.?!\n]?")
_CLAUSE_END = re.compile(r"[,;:–—]\s")
_CHOICE = re.compile(r"\d\W*(?:\w+\W+){0,3}(?:ou|or)\b")
_STATING = re.compile(r"(?i)\W*(?:são|há|temos|foram|existem|there|we have|o total|the total)\b")
# The options that follow a question: a period, or how many to list.
_OFFERED = re.compile(
    r"(?i)\b(?:[úu]ltim[oa]s|pr[óo]xim[oa]s|last|past|next|top)\s+\d+(?:(?:,| ou| or)\s+\d+)*"
    r"|(?m:^)\W*\d+\s+(?:dias|semanas|meses|anos|days|weeks|months|years)\W*?(?m:$)"
)
_YEAR = re.compile(r"\d{4}")
_TYPE_SIZE = re.compile(r"(?<=[a-z])\(\d+(?:,\d+)?\)")


def invented_figures(reply: str, prompt: Iterable[str]) -> list[str]:
    """The figures in the reply that are nowhere in the prompt, however each is punctuated.

    The 2 of numeric(8,2) vouches for nothing, and the 42 of 11:42 only for a part of a date or time.
    """
    reply = _LIST_MARKER.sub("", reply)
    if "?" in reply:
        reply = _OFFERED.sub("", "".join(map(_without_proposals, _SENTENCE.findall(reply))))
    if not _FIGURE.search(reply):
        return []
    told = _TYPE_SIZE.sub("", "\n".join(prompt))
    return list(dict.fromkeys(_unknown(reply, told) + _unknown(_only_years(reply), _only_years(told))))


def _without_proposals(sentence: str) -> str:
    """A question proposes its figures. "Temos 42, quer vê-los?" states one first."""
    if not sentence.endswith("?"):
        return sentence
    *before, _ = _CLAUSE_END.split(sentence)
    return " " if _CHOICE.search(sentence) and not _STATING.match(sentence) else f" {' '.join(before)} "


def _only_years(text: str) -> str:
    return _DATE_OR_TIME.sub(lambda moment: f" {' '.join(_YEAR.findall(moment[0]))} ", text)


def _unknown(reply: str, told: str) -> list[str]:
    known: set[Decimal] = set()
    for figure in set(_FIGURE.findall(told)):
        # In JSON, a comma separates two figures.
        known.update(_readings(figure), *map(_readings, figure.split(",")))
    return [figure for figure in _FIGURE.findall(reply) if known.isdisjoint(_readings(figure))]


def _readings(figure: str) -> set[Decimal]:
    """As English and as Portuguese write numbers, or else as a date or a version."""
    spellings = (figure, figure.translate(_SWAP_MARKS))
    numbers = {Decimal(spelling.replace(",", "")) for spelling in spellings if _ENGLISH.fullmatch(spelling)}
    return numbers or {Decimal(part) for part in re.split("[.,]", figure)}

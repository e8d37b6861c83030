"""Noticing the figures that a model made up."""

import re
from collections.abc import Iterable
from decimal import Decimal

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_ENGLISH = re.compile(r"\d+(,\d{3})*(\.\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_LIST_MARKER = re.compile(r"^[ \t*]*+\d{1,2}[.)](?=[\s*]++\w)|(?<!\w)\(?\d\)(?= \w)", re.MULTILINE)


def invented_figures(reply: str, prompt: Iterable[str]) -> list[str]:
    """The figures in the reply that are nowhere in the prompt, however each is punctuated."""
    if not (stated := _FIGURE.findall(_LIST_MARKER.sub("", reply))):
        return []
    known: set[Decimal] = set()
    for figure in {figure for text in prompt for figure in _FIGURE.findall(text)}:
        # In JSON, a comma separates two figures.
        known.update(_readings(figure), *map(_readings, figure.split(",")))
    return [figure for figure in stated if known.isdisjoint(_readings(figure))]


def _readings(figure: str) -> set[Decimal]:
    """As English and as Portuguese write numbers, or else as a date or a version."""
    spellings = (figure, figure.translate(_SWAP_MARKS))
    numbers = {Decimal(spelling.replace(",", "")) for spelling in spellings if _ENGLISH.fullmatch(spelling)}
    return numbers or {Decimal(part) for part in re.split("[.,]", figure)}

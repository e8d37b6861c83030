"""Other dialects' date formats, in the codes of `to_char`."""

import re
from collections.abc import Mapping

from prosa.postgres.quoting import quote_text

_SHARED = {
    "%Y": "YYYY",
    "%m": "MM",
    "%d": "DD",
    "%H": "HH24",
    "%S": "SS",
    "%j": "DDD",
    "%T": "HH24:MI:SS",
}
SQLITE = _SHARED | {"%M": "MI", "%F": "YYYY-MM-DD", "%V": "IW", "%G": "IYYY", "%u": "ID"}
MYSQL = _SHARED | {
    "%y": "YY",
    "%c": "FMMM",
    "%e": "FMDD",
    "%i": "MI",
    "%s": "SS",
    "%h": "HH12",
    "%p": "AM",
    "%M": "FMMonth",
    "%b": "Mon",
    "%W": "FMDay",
    "%a": "Dy",
    "%v": "IW",
    "%x": "IYYY",
}
SQL_SERVER = {
    "yyyy": "YYYY",
    "yy": "YY",
    "MM": "MM",
    "dd": "DD",
    "HH": "HH24",
    "mm": "MI",
    "ss": "SS",
}
BIGQUERY = SQLITE | {"%y": "YY", "%B": "FMMonth", "%b": "Mon", "%A": "FMDay", "%a": "Dy", "%Q": "Q"}


def formatted(function: str, value: str, pattern: str, codes: Mapping[str, str]) -> str | None:
    """A call of `to_char` or `to_date`; None unless the pattern is a literal with known codes only."""
    pieces = [piece[0] for piece in re.finditer(r"%.|(\w)\1*|.", pattern[1:-1])]
    if not re.fullmatch(r"'[^']+'", pattern) or any(p not in codes and p not in "-/:., " for p in pieces):
        return None
    return f"{function}({value}, {quote_text(''.join(codes.get(piece, piece) for piece in pieces))})"

"""The constants in a query, held against what the question says."""

import re
from datetime import date, timedelta
from typing import Any, get_args

from prosa.core.messages import Language
from prosa.language.calendar import Period
from prosa.language.folding import words
from prosa.language.lexicon import lexicon_of
from prosa.language.periods import periods_in
from prosa.postgres.parsing import index_nodes, parse_statement

_YEAR = r"(?<!\d)(?:19|20|21)\d\d"
DATE = re.compile(rf"({_YEAR})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/.](?:(\d\d?)[-/.])?({_YEAR})")
# "This month" as `extract(month FROM day) = 1`.
_PART_OF_DATE = re.compile(r"(?i)\b(extract|date_part|to_char)\s*\(")
_CLOCK = re.compile(r"(?i)\b(current_date|current_timestamp|localtimestamp|now|today)\b")
# A period that differs between these moves with the calendar.
_TWO_DAYS = (date(2000, 12, 31), date(2004, 12, 31))


def states_its_dates(question: str, sql: str) -> bool:
    """False when the SQL fixes a date that the question does not: it held only on the day it was written."""
    periods, in_another_year = (_periods(question, today) for today in _TWO_DAYS)
    is_relative = any(
        p != q and not p.year_is_guessed for p, q in zip(periods, in_another_year, strict=False)
    )
    if is_relative and _PART_OF_DATE.search(sql) and not _CLOCK.search(sql):
        return False
    for constant in _constants(parse_statement(sql).tree):
        if not is_relative and constant in words(question):
            continue
        spelled = _YEAR_LAST.sub(lambda m: "-".join(filter(None, (m[3], m[2], m[1]))), constant)
        for year, month, day in DATE.findall(spelled):
            if is_relative or not _is_stated(int(year), month, day, periods):
                return False
    return True


def _constants(tree: Any) -> list[str]:
    constants = index_nodes(tree)["A_Const"]
    return [node.sval.sval or node.fval.fval or str(node.ival.ival) for node in constants]


def _periods(question: str, today: date) -> list[Period]:
    return [p for language in get_args(Language) for p in periods_in(question, lexicon_of(language), today)]


def _is_stated(year: int, month: str, day: str, periods: list[Period]) -> bool:
    # A range ends on its last day, or stops short of the day after.
    edges = [
        (p, end - timedelta(back)) for p in periods for end in (p.start, p.end) if end for back in (0, 1)
    ]
    years = {edge.year for p, edge in edges if not p.year_is_guessed}
    if not month or int(month) > 12:
        return year in years
    return any(
        (edge.month, edge.day) == (int(month), int(day or 1))
        and (year in years if p.year_is_guessed else year == edge.year)
        for p, edge in edges
    )

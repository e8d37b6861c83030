"""The constants in a query, held against what the question says."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import Any

from prosa.chat.keywords import keywords
from prosa.postgres.parsing import index_nodes, parse_statement
from prosa.text import words

_YEAR = r"(?<!\d)(?:19|20|21)\d\d"
DATE = re.compile(rf"({_YEAR})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?)[-/.](?:(\d\d?)[-/.])?({_YEAR})")
# "This month" as `extract(month FROM day) = 1`.
_PART_OF_DATE = re.compile(r"(?i)\b(extract|date_part|to_char)\s*\(")
_CLOCK = re.compile(r"(?i)\b(current_date|current_timestamp|localtimestamp|now|today)\b")
_PARTS_OF_YEAR = frozenset({"trimestre", "semestre", "quarter", "half", "q", "h"})
_ARITHMETIC = ("0", "1", "100", "1.0", "100.0")


def states_its_dates(question: str, sql: str) -> bool:
    """False when the SQL fixes a date that the question does not: it held only on the day it was written."""
    said = set(words(question))
    is_relative = not said.isdisjoint(keywords("THIS", "SHIFT", "DAY", "NEXT", "PAST"))
    numbers = {int(word) for word in said if word.isdecimal() and len(word) <= 4}
    if is_relative and _PART_OF_DATE.search(sql) and not _CLOCK.search(sql):
        return False
    for constant in _constants(parse_statement(sql).tree):
        spelled = _YEAR_LAST.sub(lambda m: "-".join(filter(None, (m[3], m[2], m[1]))), constant)
        for year, month, day in DATE.findall(spelled):
            if is_relative or not _is_stated(int(year), month, day, said, numbers):
                return False
    return True


def states_its_filters(question: str, sql: str) -> bool:
    """False when the SQL compares with, or stops at, what only an earlier question can have said."""
    said = {*words(question)}
    nodes = parse_statement(sql).nodes
    limits = [select.limit_count for select in nodes["SelectStmt"]]
    constants = {constant for node in nodes["A_Expr"] + limits for constant in _constants(node)}
    return all(text in _ARITHMETIC or DATE.match(text) or said.issuperset(words(text)) for text in constants)


def _constants(tree: Any) -> list[str]:
    constants = index_nodes(tree)["A_Const"]
    return [node.sval.sval or node.fval.fval or str(node.ival.ival) for node in constants]


def _is_stated(year: int, month: str, day: str, said: set[str], numbers: set[int]) -> bool:
    months = numbers | {int(number) for name, number in keywords("MONTH").items() if name in said}
    try:
        bound = date(year, int(month or 1), int(day or 1))
    except ValueError:
        return year in numbers
    if not month:
        return year in numbers
    # A range ends on its last day, or stops short of the day after.
    for moment in (bound, bound - timedelta(days=1)):
        last_day = monthrange(moment.year, moment.month)[1]
        opens, closes = moment is bound and moment.day == 1, moment.day == last_day
        if moment.year in numbers and (
            (moment.month in months and (opens or closes or moment.day in numbers))
            or (opens and moment.month == 1)
            or (closes and moment.month == 12)
            or (not said.isdisjoint(_PARTS_OF_YEAR) and (moment.month % 3 == 1 if opens else closes))
        ):
            return True
    return False

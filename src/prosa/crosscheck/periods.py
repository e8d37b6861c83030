"""Periods: those that the question names, and the dates that the query compares with."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from prosa.crosscheck.case import Case, Doubt, Test
from prosa.crosscheck.wording import Wording, cues
from prosa.language.calendar import Period
from prosa.language.folding import words
from prosa.language.inflection import root
from prosa.language.terms import Tag, tagged
from prosa.language.word_lists import listed
from prosa.postgres.expressions import call_name, number_literal, operator, text_literal, uncast, walk
from prosa.sql.checks.review import quoted
from prosa.sql.literals import DATE

_DAY = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[ T][\d:.]+)?")
_ROLLING = re.compile(r"\b(the last|ultim[oa]s?|past)\b")
_OF_TIME: tuple[Tag, ...] = (
    "PERIOD",
    "YEAR",
    "MONTH",
    "DAY",
    "QUARTER",
    "NEXT",
    "PAST",
    "SHIFT",
    "AGO",
    "SINCE",
)
_ONE_DAY = timedelta(days=1)


def unasked_periods(case: Case) -> Iterator[Doubt]:
    """Such as today's date, taken from the prompt."""
    tests = [test for test in case.filters if _is_moment(test.value) and _is_dated(case, test)]
    if not tests or case.has_word("timely"):
        return
    telling = {root(word) for word in case.asked.words if word not in listed("stop")}
    notes = [note for note in case.notes if not telling.isdisjoint(map(root, words(note)))]
    said = Wording("\n".join([case.said, *notes]), case.asked.lexicon.language, case.inquiry.today)
    units = [m for m in said.marks("UNIT") if not said.before(m.start, "BY", "EACH")]
    if not (units or said.marks(*_OF_TIME) or DATE.search(said.text) or "current_date" in said.text.lower()):
        yield Doubt("unasked_period", f"The question names no period. Remove {quoted(tests[0].node)}.")


def wrong_periods(case: Case) -> Iterator[Doubt]:
    """The period is not there, lacks an end, or has other ends."""
    periods = [term.means(Period) for term in tagged(case.asked.terms, "PERIOD")]
    today = case.inquiry.today
    # "Hoje" often means only "now"; "dez" and "may" are seldom months.
    is_doubtful = not cues("not_only_months").isdisjoint(case.asked.words)
    periods = [p for p in periods if p.start != today and not (p.year_is_guessed and is_doubtful)]
    if len(periods) > 1:
        yield from _missing_years(case)
    if len(periods) != 1:
        return
    [period] = periods
    ends = [f"{sign} '{edge}'" for sign, edge in ((">=", period.start), ("<", period.end)) if edge]
    wanted = f"The question's period is {' and '.join(ends)}."
    if not _speaks_of_time(case, period):
        if not DATE.search(case.about_columns) and not _shows_each_year(case):
            yield Doubt("wrong_period", f"The query has no period. {wanted}")
        return
    tests = [test for test in case.tests if _is_moment(test.value)]
    is_plain = all(test in case.filters for test in tests) and not case.all_nodes("WindowDef")
    if case.others or not tests or not is_plain or _ROLLING.search(" ".join(case.asked.words)):
        return
    # With two columns, the query may ask what overlaps the period.
    if len({quoted(test.subject) for test in tests}) > 1 or any(test.sign[0] not in "<>" for test in tests):
        return
    for side, edge in ((">", period.start), ("<", period.end)):
        bounds = [test for test in tests if test.sign[0] == side]
        if edge and not bounds and edge <= today and not case.has_word("as_of"):
            yield Doubt("wrong_period", f"The period lacks its {'start' if side == '>' else 'end'}. {wanted}")
        elif edge and bounds and not any(_may_end_at(test, edge, period, today) for test in bounds):
            yield Doubt("wrong_period", f"{quoted(bounds[0].node)} is another period. {wanted}")


def _missing_years(case: Case) -> Iterator[Doubt]:
    """Dates that reach only one of "2025 e 2026"."""
    asked = case.asked
    years = {int(year) for text in case.constants for year, _, _ in DATE.findall(text)}
    tests = [test for test in case.tests if DATE.search(quoted(test.value))]
    is_closed = all(any(test.sign[0] in (side, "=") for test in tests) for side in "<>")
    is_computed = any(operator(node) in ("+", "-") for node in case.nodes("A_Expr"))
    if case.others or not years or not is_closed or is_computed:
        return
    last = max(years) - any(t.sign == "<" and _day_of(t.value) == date(max(years), 1, 1) for t in tests)
    for mark in asked.marks("YEAR"):
        # A season is one period: 2025/2026.
        is_alone = not asked.before(mark.start, "YEAR") and not asked.after(mark.end, "YEAR", "NUMBER")
        if is_alone and not min(years) <= asked.number_at(mark) <= last:
            yield Doubt("wrong_period", f"The question also asks about {mark.meaning}.")


def _shows_each_year(case: Case) -> bool:
    """Years that are compared may stand among others."""
    years = {str(mark.meaning) for mark in case.asked.marks("YEAR")}
    rows = case.result.rows
    return len(years) > 1 and (len(rows) == len(years) or years <= {str(c)[:4] for row in rows for c in row})


def _speaks_of_time(case: Case, period: Period) -> bool:
    if case.all_nodes("SQLValueFunction") or case.calls & {"now", "age", "extract", "date_part", "to_char"}:
        return True
    years = {str(edge.year % 100) for edge in (period.start, period.end) if edge}
    years |= {str(period.start.month)} if period.start and period.year_is_guessed else set()
    # The period may be a part of a name: 'Copa de março'.
    named = {case.asked.words[mark.start] for mark in case.asked.marks("MONTH", "YEAR", "QUARTER", "DAY")}
    return any(
        DATE.search(text) or text.lstrip("0") in years or not named.isdisjoint(words(text))
        for text in case.constants
    )


def _is_moment(value: Any) -> bool:
    return any(
        type(part).__name__ == "SQLValueFunction" or call_name(part) == "now" or _day_of(part)
        for part in walk(value)
    )


def _is_dated(case: Case, test: Test) -> bool:
    origin = case.column_of(test.subject)
    return bool(origin and origin[1].kind in ("date", "timestamp"))


def _day_of(node: Any) -> date | None:
    if found := _DAY.fullmatch(text_literal(node) or number_literal(uncast(node)) or ""):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


def _may_end_at(test: Test, edge: date, period: Period, today: date) -> bool:
    if not (day := _day_of(test.value)) or (test.sign[0] == "<" and min(day, edge) >= today):
        return True
    days = {">=": [day], "<": [day], "<=": [day + _ONE_DAY], ">": [day, day + _ONE_DAY]}.get(
        test.sign, [edge]
    )
    # "Depois de 1º de março" may or may not take that day in.
    if not (period.start and period.end):
        days = [day - _ONE_DAY, day, day + _ONE_DAY]
    return any(
        (d.month, d.day) == (edge.month, edge.day) if period.year_is_guessed else d == edge for d in days
    )

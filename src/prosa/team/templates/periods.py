"""A period of the question, tied to the constants that bound it in the SQL."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from prosa.core.messages import Language, team
from prosa.language.calendar import Period, period_of
from prosa.language.periods import periods_in
from prosa.postgres.expressions import arguments, call_name, text_literal, uncast
from prosa.postgres.quoting import quote_text
from prosa.presentation.formats import format_value
from prosa.team.templates.slots import Asking, Constant, Filling, Slot, Span, Wording

DATE = re.compile(
    r"(?P<year>(?:19|20|21)\d\d)(?:(?P<mark>[-/]?)(?P<month>\d\d)(?:(?P=mark)(?P<day>\d\d))?)?"
    r"(?P<time>[ T](?:00:00(?::00)?|23:59:59(?:\.9+)?))?"
)
_UNITS = ("day", "week", "month", "quarter", "half", "year")
_DAY = timedelta(days=1)
# Any other factor may count the period's days or months.
_SCALES = ("0", "1", "100", "1000", "1000000")

Rewrite = Callable[[Period, date], list[str] | None]
"""The SQL of each constant for another period, as of a day."""


@dataclass(frozen=True, slots=True)
class PeriodSlot(Slot):
    period: Period
    rewrite: Rewrite

    def fill(self, span: Span, asking: Asking) -> Filling | None:
        wording, today = asking.wording, asking.today
        named = periods_in(wording.written(*span), wording.lexicon, today)
        if len(named) != 1 or _narrowed(wording, span, named[0], today) != span:
            return None
        if named[0] not in periods_in(wording.text, wording.lexicon, today):
            return None
        if not (literals := self.rewrite(named[0], today)):
            return None
        if (named[0].start, named[0].end) == (self.period.start, self.period.end):
            return Filling({})
        changed = {constant.location: sql for constant, sql in zip(self.constants, literals, strict=True)}
        return Filling(changed, "" if self._has_no_year else _in_words(named[0], asking.language))

    @property
    def _has_no_year(self) -> bool:
        return not any(DATE.fullmatch(constant.text) for constant in self.constants)


def period_spans(wording: Wording, day: date) -> list[tuple[Period, Span]]:
    whole = (0, len(wording.words))
    named = periods_in(wording.text, wording.lexicon, day)
    return [(period, _narrowed(wording, whole, period, day)) for period in named if named.count(period) == 1]


def period_slot(period: Period, span: Span, constants: Sequence[Constant], day: date) -> PeriodSlot | None:
    if any(c.use == "arithmetic" and c.text.removesuffix(".0") not in _SCALES for c in constants):
        return None
    compared = [constant for constant in constants if constant.subject is not None]
    ways = [*_as_bounds(period, compared, day), *_as_equality(period, compared), *_as_parts(period, compared)]
    return PeriodSlot(span, ways[0][0], period, ways[0][1]) if len(ways) == 1 else None


def moves_with_calendar(wording: Wording, span: Span) -> bool:
    first, second = (
        periods_in(wording.written(*span), wording.lexicon, date(year, 12, 31)) for year in (2000, 2004)
    )
    return first != second


def _narrowed(wording: Wording, span: Span, period: Period, day: date) -> Span:
    """The fewest words that still name the period."""
    start, end = span
    while period in periods_in(wording.written(start + 1, end), wording.lexicon, day):
        start += 1
    while period in periods_in(wording.written(start, end - 1), wording.lexicon, day):
        end -= 1
    return start, end


def _as_bounds(
    period: Period, constants: Sequence[Constant], day: date
) -> Iterator[tuple[tuple[Constant, ...], Rewrite]]:
    """`d >= '2026-03-01' AND d < '2026-04-01'`, BETWEEN, and the like."""
    lower = [c for c in constants if c.use in (">=", ">") and period.start and _edge(c) == period.start]
    upper = [c for c in constants if c.use in ("<", "<=") and period.end and _edge(c) == period.end]
    pairs: list[tuple[Constant, ...]] = [(a, b) for a in lower for b in upper if a.condition == b.condition]
    if not (period.start and period.end) or (not upper and _is_under_way(period, day)):
        pairs = [(only,) for only in lower + upper]

    for bounds in pairs:

        def rewrite(new: Period, today: date, bounds: tuple[Constant, ...] = bounds) -> list[str] | None:
            edges = [new.start if c.use in (">=", ">") else new.end for c in bounds]
            if (bool(new.start), bool(new.end)) != (bool(period.start), bool(period.end)):
                return None
            unbounded = len(bounds) == 1 and new.start and new.end and not _is_under_way(new, today)
            # Whole months may be all that the column tells apart.
            if unbounded or (_in_whole_months(period) and not _in_whole_months(new)):
                return None
            moved = [edge and _moved_edge(c, edge) for c, edge in zip(bounds, edges, strict=True)]
            return [sql for sql in moved if sql] if all(moved) else None

        yield bounds, rewrite


def _as_equality(
    period: Period, constants: Sequence[Constant]
) -> Iterator[tuple[tuple[Constant, ...], Rewrite]]:
    """`d = '2026-03-05'`, `date_trunc('month', d) = '2026-03-01'`, `ano = 2026`."""
    unit = _unit_of(period)
    for constant in constants:
        if constant.use != "=" or not unit or not (stands_for := _denoted(constant)):
            continue
        if stands_for.start == period.start and _precision(constant) in (unit, "day"):

            def rewrite(new: Period, _: date, constant: Constant = constant) -> list[str] | None:
                return [_written_like(constant, new.start)] if new.start and _unit_of(new) == unit else None

            yield (constant,), rewrite


def _as_parts(
    period: Period, constants: Sequence[Constant]
) -> Iterator[tuple[tuple[Constant, ...], Rewrite]]:
    """`extract(month FROM d) = 3`, with `extract(year FROM d) = 2026` unless it is of any year."""
    if not period.start or _unit_of(period) != "month":
        return
    equal = [constant for constant in constants if constant.use == "=" and constant.text.isdecimal()]
    years = [constant for constant in equal if _part(constant) == "year"]
    for month in (c for c in equal if _part(c) == "month" and int(c.text) == period.start.month):
        its_year = [c for c in years if c.condition == month.condition and int(c.text) == period.start.year]
        if years != its_year or not (years or period.year_is_guessed):
            continue

        def rewrite(new: Period, _: date) -> list[str] | None:
            if not new.start or _unit_of(new) != "month" or not (years or new.year_is_guessed):
                return None
            return [str(new.start.month), *[str(new.start.year)] * len(years)]

        yield (month, *years), rewrite


def _is_under_way(period: Period, today: date) -> bool:
    """For such a period, SQL often gives no end."""
    return bool(period.start and period.end and period.start <= today < period.end)


def _in_whole_months(period: Period) -> bool:
    return all(edge.day == 1 for edge in (period.start, period.end) if edge)


def _unit_of(period: Period) -> str | None:
    whole = Period(period.start, period.end)
    return next((unit for unit in _UNITS if period.start and period_of(period.start, unit) == whole), None)


def _part(constant: Constant) -> str | None:
    subject = uncast(constant.subject)
    is_part = call_name(subject) in ("extract", "date_part") and subject.args
    return (text_literal(arguments(subject)[0]) or "").lower() if is_part else None


def _precision(constant: Constant) -> str:
    parts = DATE.fullmatch(constant.text)
    return "day" if parts and parts["day"] else "month" if parts and parts["month"] else "year"


def _denoted(constant: Constant) -> Period | None:
    if not (parts := DATE.fullmatch(constant.text)):
        return None
    try:
        first_day = date(int(parts["year"]), int(parts["month"] or 1), int(parts["day"] or 1))
    except ValueError:
        return None
    return period_of(first_day, _precision(constant))


def _edge(constant: Constant) -> date | None:
    """Where the rows that a bound lets through begin, or the first day after them."""
    if not (stands_for := _denoted(constant)) or call_name(uncast(constant.subject)) == "date_trunc":
        return None
    return stands_for.start if constant.use in (">=", "<") else stands_for.end


def _moved_edge(constant: Constant, edge: date) -> str | None:
    if period_of(edge, _precision(constant)).start != edge:
        return None
    return _written_like(constant, edge if constant.use in (">=", "<") else edge - _DAY)


def _written_like(constant: Constant, day: date) -> str:
    parts = DATE.fullmatch(constant.text)
    assert parts
    numbers = [f"{day.year}", f"{day.month:02}", f"{day.day:02}"]
    kept = [number for number, name in zip(numbers, ("year", "month", "day"), strict=True) if parts[name]]
    text = (parts["mark"] or "").join(kept) + (parts["time"] or "")
    return quote_text(text) if constant.is_string else text


def _in_words(period: Period, language: Language) -> str:
    first, last = (
        day and format_value(day.isoformat(), "date", language)
        for day in (period.start, period.end and period.end - _DAY)
    )
    if first and first == last:
        return first
    sentence = team.BETWEEN if first and last else team.SINCE if first else team.UNTIL
    return sentence.say(language, first=first, last=last)

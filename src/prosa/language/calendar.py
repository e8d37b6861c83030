"""Calendar arithmetic."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}


@dataclass(frozen=True, slots=True)
class Period:
    start: date | None
    end: date | None
    """The first day after it."""
    year_is_guessed: bool = False


def shifted(day: date, unit: str, count: int) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(days=_DAYS_IN[unit] * count)
    year, month = divmod(day.year * 12 + day.month - 1 + MONTHS_IN[unit] * count, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def moved(period: Period, unit: str, count: int) -> Period:
    start, end = (day and shifted(day, unit, count) for day in (period.start, period.end))
    return Period(start, end)


def period_of(day: date, unit: str, shift: int = 0) -> Period:
    """The day, week, month or year that holds `day`, or the one `shift` after it. Weeks start on Monday."""
    if unit in _DAYS_IN:
        start = day - timedelta(days=day.weekday() if unit == "week" else 0)
    else:
        start = date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
    start = shifted(start, unit, shift)
    return Period(start, shifted(start, unit, 1))


def is_whole_years(period: Period) -> bool:
    return all((end.month, end.day) == (1, 1) for end in (period.start, period.end) if end)


def period_before(period: Period) -> Period:
    """Of the same length: in months where it is whole months, and else in days."""
    start, end = period.start, period.end
    assert start
    assert end
    if start.day == end.day == 1:
        return Period(shifted(start, "month", -_months_between(start, end)), start)
    return Period(start - (end - start), start)


def same_stretch(before: Period, after: Period, today: date) -> tuple[Period, Period]:
    """Both cut to as much as has passed of `after`, today included."""
    tomorrow = today + timedelta(days=1)
    if not (before.start and before.end and after.start and after.end and after.start < tomorrow < after.end):
        return before, after
    if before.start.day == after.start.day == 1:
        end = shifted(today, "month", -_months_between(before.start, after.start)) + timedelta(days=1)
    else:
        end = before.start + (tomorrow - after.start)
    return Period(before.start, min(end, before.end)), Period(after.start, tomorrow)


def _months_between(start: date, end: date) -> int:
    return (end.year - start.year) * 12 + end.month - start.month

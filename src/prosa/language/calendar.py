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

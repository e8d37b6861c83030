"""Placing a chart's rows in time."""

import re
from datetime import UTC, date, datetime
from itertools import takewhile
from typing import Any

from prosa.core.messages import Language
from prosa.core.results import Row
from prosa.language.calendar import period_of, shifted
from prosa.presentation.formats import period_order
from prosa.semantic.roles import MOMENT_TYPES

_MAX_TICKS = 60
_MAX_PERIODS = 1000
_MAX_MISSING_FOR_EACH = 4
_FIRST_YEAR_AND_MONTH = 10_000
_UNITS = ("year", "quarter", "month", "week", "day")
_DAY_OR_MONTH = re.compile(r"\d{4}-\d\d(-\d\d(T00:00:00.*)?)?")
_DAY = 86_400_000
_YEAR_MONTH = re.compile(r"\d{4}-\d\d")


def along_time(rows: list[Row], x: int, series: int | None = None) -> list[Row]:
    """In order, where `x` holds periods, with an empty row for each that is missing: no line may cross it."""
    dated = [row for row in rows if row[x] is not None]
    if not dated or not all(str(row[x])[:1].isdigit() for row in dated):
        return rows
    known = {(tuple(period_order(row[x])[:3]), None if series is None else row[series]) for row in dated}
    periods = sorted({row[x] for row in dated}, key=period_order)
    for period in [*periods, *_between(periods)]:
        for name in dict.fromkeys(name for _, name in known) if len(dated) <= _MAX_PERIODS else ():
            if (tuple(period_order(period)[:3]), name) not in known:
                filled = {x: period, series: name}
                dated.append([filled.get(place) for place in range(len(rows[0]))])
    return sorted(dated, key=lambda row: period_order(row[x]))


def _between(periods: list[Any]) -> list[Any]:
    """Those from the first to the last that are not among them, in the same spelling."""
    texts = list(map(str, periods))
    if all(map(str.isdecimal, texts)) and int(texts[-1]) < _FIRST_YEAR_AND_MONTH:
        every: list[Any] = [type(periods[0])(number) for number in range(int(texts[0]), int(texts[-1]))]
        return [period for period in every[:_MAX_PERIODS] if period not in periods]
    if not all(map(_DAY_OR_MONTH.fullmatch, texts)):
        return []
    try:
        days = [date.fromisoformat(f"{text}-01"[:10]) for text in texts]
    except ValueError:
        return []
    unit = next(u for u in _UNITS if all(period_of(day, u).start == day for day in days))
    starts = takewhile(days[-1].__gt__, (shifted(days[0], unit, count) for count in range(_MAX_PERIODS)))
    # Far apart, they are moments at which something was measured, and no series of periods.
    missing = [day.isoformat()[: len(texts[0])] + texts[0][10:] for day in starts if day not in days]
    return missing if len(missing) <= _MAX_MISSING_FOR_EACH * len(days) else []


def instants(values: list[Any], column_type: str) -> list[float] | None:
    """Milliseconds that show, read as UTC, the clock time of each value. None unless all are moments."""
    if column_type not in MOMENT_TYPES:
        if not all(isinstance(value, str) and _YEAR_MONTH.fullmatch(value) for value in values):
            return None
        values = [f"{value}-01" for value in values]
    try:
        return [datetime.fromisoformat(value).replace(tzinfo=UTC).timestamp() * 1000 for value in values]
    except (TypeError, ValueError):
        return None


def time_axis(times: list[float], language: Language) -> dict[str, Any]:
    moments = [datetime.fromtimestamp(time / 1000, UTC) for time in times]
    day = "%d/%m/%y" if language == "pt-BR" else "%b %-d, %y"
    if any(time % _DAY for time in times):
        pattern = f"{day} %H:%M"
    elif any(moment.day != 1 for moment in moments):
        pattern = day
    else:
        pattern = "%b %Y" if any(moment.month != 1 for moment in moments) else "%Y"
    # Ticks stand at the rows' own moments, which a temporal axis would shift into the browser's zone.
    ticks = sorted(set(times))
    axis = {
        "values": ticks[:: 1 + len(ticks) // _MAX_TICKS],
        "labelExpr": f"utcFormat(datum.value, '{pattern}')",
        "labelOverlap": "parity",
        "labelSeparation": 12,
        "grid": False,
    }
    scale = {"zero": False, "nice": False, "padding": 16}
    return {"field": "time", "type": "quantitative", "scale": scale, "title": None, "axis": axis}

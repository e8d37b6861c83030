"""Placing a chart's rows in time."""

import re
from datetime import UTC, datetime
from typing import Any

from prosa.core.messages import Language
from prosa.presentation.formats import period_order
from prosa.semantic.roles import MOMENT_TYPES

_MAX_TICKS = 60
_DAY = 86_400_000
_YEAR_MONTH = re.compile(r"\d{4}-\d\d")


def along_time(rows: list[Any], x: int) -> list[Any]:
    """In order, where `x` holds periods. A row with none has no place on the line."""
    dated = [row for row in rows if row[x] is not None]
    if dated and all(str(row[x])[:1].isdigit() for row in dated):
        return sorted(dated, key=lambda row: period_order(row[x]))
    return rows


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

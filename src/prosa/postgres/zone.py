"""The time zone of "today" and of every query."""

from datetime import datetime
from zoneinfo import ZoneInfo

import tzlocal

from prosa.core.settings import Settings


def chosen_zone(settings: Settings) -> ZoneInfo | None:
    """None leaves it to the database: a machine on UTC is usually a server that nobody gave a zone."""
    if settings.prosa_timezone:
        return settings.prosa_timezone
    try:
        machine = ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError):
        return None
    on_utc = not any(datetime(2025, month, 1, tzinfo=machine).utcoffset() for month in (1, 7))
    return None if on_utc else machine

"""What both file formats need to know about a value."""

import json
from typing import Any

from prosa.core.messages import Language
from prosa.presentation.formats import MOMENT

DECIMAL_MARKS: dict[Language, str] = {"pt-BR": ",", "en": "."}


class ExportTooLargeError(Exception):
    """The rows do not fit the format. No file is better than a cut one."""


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def is_finite(number: int | float | str) -> bool:
    """NaN and the infinities come as words."""
    return not isinstance(number, str) or number[-1].isdigit()


def local_moment(value: str) -> str | None:
    """`2026-01-31 22:00:00`, as the clocks of the query's zone read: a spreadsheet knows no offsets."""
    if not (parts := MOMENT.fullmatch(value)):
        return None
    return f"{parts[1]} {parts[2]}" if parts[2] else parts[1]

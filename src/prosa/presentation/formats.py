"""Values as people in each language write them, with every digit kept."""

import json
import re
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Any

from babel import Locale
from babel.dates import format_date
from babel.numbers import get_decimal_symbol, get_group_symbol
from babel.units import format_unit

from prosa.core.messages import Language
from prosa.core.results import ResultColumn
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES, is_key, is_period

_LOCAL_TYPES = NUMBER_TYPES | MOMENT_TYPES | {"boolean", "interval"}

LOCALES: dict[Language, Locale] = {"pt-BR": Locale("pt", "BR"), "en": Locale("en", "US")}
# English spells the month: 03/04 is a different day on each side of the Atlantic.
_DATE_PATTERNS: dict[Language, str] = {"pt-BR": "dd/MM/yyyy", "en": "MMM d, yyyy"}
_MONTH_PATTERNS: dict[Language, str] = {"pt-BR": "MM/yyyy", "en": "MMM yyyy"}
_BOOLEANS: dict[Language, tuple[str, str]] = {"pt-BR": ("não", "sim"), "en": ("no", "yes")}
MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:T([\d:.]+)(?:[+-][\d:]+)?)?")
_MONTH_START = re.compile(r"\d{4}-\d\d-01(T00:00:00([+-].*)?)?")
_INTERVAL = re.compile(
    r"P(?:(?P<year>-?\d+)Y)?(?:(?P<month>-?\d+)M)?(?:(?P<day>-?\d+)D)?"
    r"(?:T(?:(?P<hour>-?\d+)H)?(?:(?P<minute>-?\d+)M)?(?:(?P<second>-?[\d.]+)S)?)?"
)
_MAX_PLAIN_EXPONENT = 20

_MONTH_NAME = re.compile(r"(?i)m[eê]s|month")


def period_order(period: object) -> list[int]:
    """A key that puts in order of time periods written as 9, "2026-03", "2026-Q1" or "03/2026"."""
    text = str(period)
    numbers = [int(digits) for digits in re.findall("[0-9]{1,9}", text)]
    return numbers[::-1] if text[2:3] == "/" else numbers


def interval_parts(text: str) -> dict[str, Decimal]:
    """The amount of each unit in an ISO 8601 duration. Empty for infinity."""
    parts = _INTERVAL.fullmatch(text)
    return {unit: Decimal(amount) for unit, amount in parts.groupdict().items() if amount} if parts else {}


def format_value(value: Any, column_type: str, language: Language) -> str:
    """One value of a result, as text. NULL is empty."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return _BOOLEANS[language][value]
    if isinstance(value, list) and (element_type := column_type.removesuffix("[]")) in _LOCAL_TYPES:
        # A comma would be taken for part of a number or a date.
        return f"[{'; '.join(format_value(item, element_type, language) or '—' for item in value)}]"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    if column_type in NUMBER_TYPES:
        return _format_number(value, language)
    if column_type in MOMENT_TYPES:
        return _format_moment(value, language)
    if column_type == "interval" and (parts := interval_parts(value)):
        return " ".join(
            format_unit(amount, f"duration-{unit}", format="#,##0.######", locale=LOCALES[language])
            for unit, amount in parts.items()
        )
    return str(value)


def format_cell(value: Any, column: ResultColumn, language: Language) -> str:
    """Like `format_value`, guided by the name too: a year is 2026, not 2.026, and a month has no day."""
    if column.type in NUMBER_TYPES and (is_key(column) or is_period(column)):
        digits = str(value).removesuffix(".0")
        if digits.isdigit():
            return digits
    if (
        column.type in MOMENT_TYPES
        and _MONTH_NAME.fullmatch(column.name)
        and _MONTH_START.fullmatch(str(value))
    ):
        return format_date(date.fromisoformat(value[:10]), _MONTH_PATTERNS[language], LOCALES[language])
    return format_value(value, column.type, language)


def split_long_decimals(number: str, language: Language) -> tuple[str, str]:
    """A formatted number in two: what matters at a glance, and the long tail of an average."""
    point = re.escape(get_decimal_symbol(LOCALES[language]))
    glance = re.fullmatch(rf"(-?0{point}0*\d\d|.*{point}\d\d)(\d*)", number)
    return (glance[1], glance[2]) if glance else (number, "")


def at_a_glance(number: str, language: Language) -> str:
    glance, tail = split_long_decimals(number, language)
    return f"{glance}…" if tail else glance


@cache
def _separators(language: Language) -> dict[int, str]:
    locale = LOCALES[language]
    return str.maketrans({",": get_group_symbol(locale), ".": get_decimal_symbol(locale)})


def _format_number(value: int | float | str, language: Language) -> str:
    # Babel's own formatting rounds to the decimal context's 28 digits.
    number = Decimal(str(value))
    if isinstance(value, float) and abs(number.adjusted()) > _MAX_PLAIN_EXPONENT:
        return repr(value).translate(_separators(language))
    whole, _, fraction = f"{number:,f}".partition(".")
    # Zeros that only pad a quotient are dropped; those of a price stay.
    fraction = fraction.rstrip("0").ljust(0 if isinstance(value, float) else min(len(fraction), 2), "0")
    return (f"{whole}.{fraction}" if fraction else whole).translate(_separators(language))


def _format_moment(text: str, language: Language) -> str:
    if not (parts := MOMENT.fullmatch(text)):
        return text
    day, time = parts.groups()
    day = format_date(date.fromisoformat(day), _DATE_PATTERNS[language], LOCALES[language])
    # Every value comes in the one time zone of the query, and midnight is how date_trunc writes a day.
    return day if time in (None, "00:00:00") else f"{day} {time.removesuffix(':00')}"

"""Values and names as people in each language write them."""

import json
import re
from datetime import date
from decimal import MAX_PREC, ROUND_HALF_UP, Decimal, localcontext
from functools import cache
from typing import Any

from babel import Locale
from babel.dates import format_date, get_day_names
from babel.numbers import get_currency_symbol, get_decimal_symbol, get_group_symbol
from babel.units import format_unit

from prosa.core.messages import Language
from prosa.core.messages.results import QUARTER
from prosa.core.results import ResultColumn
from prosa.language.identifiers import spoken
from prosa.language.word_lists import listed
from prosa.semantic.roles import MOMENT_TYPES, NUMBER_TYPES, is_key, is_money, is_period, is_quantity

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

_NAME_BREAK = re.compile(r"_+|(?<=[a-zà-ÿ])(?=[A-ZÀ-Þ][a-zà-ÿ])")
_QUARTER_NAME = re.compile(r"(?i)trimestre|quarter")
_WEEKDAY_NAME = re.compile(r"(?i)dia\W?_?(da\W?_?)?semana|week_?day|day\W?_?of\W?_?(the\W?_?)?week|(iso)?dow")
_DAY_OF_WEEK = re.compile(r"(?i)\b(iso)?dow\b'?(\s+from|\s*,)([^()]|\([^()]*\))*+\)(::\w+)?+(?!\s*[-+%])")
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


def money_amount(text: str) -> Decimal:
    """Of PostgreSQL's `money`, which is written as the server's locale has it."""
    decimals = re.search(r"[.,](\d{1,2})\D*$", text)
    amount = Decimal(re.sub(r"\D", "", text)).scaleb(-len(decimals[1]) if decimals else 0)
    return -amount if "-" in text or "(" in text else amount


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


def format_cell(value: Any, column: ResultColumn, language: Language, sql: str = "") -> str:
    """Like `format_value`, guided by format and name too: a year is 2026, not 2.026."""
    if value is None:
        return ""
    if name := _period_name(str(value), column, language, sql):
        return name
    if column.type in NUMBER_TYPES and (number := Decimal(str(value))).is_finite():
        if column.format:
            return _as_noted(number, column.format, language)
        if (is_key(column) or is_period(column)) and str(value).removesuffix(".0").isdigit():
            return str(value).removesuffix(".0")
        # A float's last digits are noise, which adding up prices makes visible.
        if (isinstance(value, float) and is_money(column)) or column.name.endswith("_pct"):
            return _rounded(number, language)
    return format_value(value, column.type, language)


def format_figure(value: Any, column: ResultColumn, language: Language, sql: str = "") -> str:
    """For a sentence or a chart: an average is rounded, never cut. The table has its every digit."""
    if value is not None and is_quantity(column) and not column.format:
        number = Decimal(str(value))
        if number.is_finite() and number != round_for_reading(number):
            return _rounded(number, language)
    return format_cell(value, column, language, sql)


def round_for_reading(number: Decimal, places: int = 2) -> Decimal:
    """What is too small for that many places keeps two digits."""
    if number and number.adjusted() < -places + 1 and places > 1:
        places = -number.adjusted() + 1
    with localcontext(prec=MAX_PREC):
        return number.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


def heading(column: ResultColumn) -> str:
    """`unidades_vendidas` as "Unidades vendidas"."""
    parts = _NAME_BREAK.sub(" ", column.name).split()
    spelled = [part.upper() if part.lower() in listed("initialisms") else _word(part) for part in parts]
    text = " ".join(spelled) or column.name
    return text[0].upper() + text[1:] if text else text


def _word(part: str) -> str:
    if part == "pct":
        return "%"
    return spoken((part.lower(),)) if part.isascii() and not part.isupper() else part


def _period_name(text: str, column: ResultColumn, language: Language, sql: str) -> str:
    locale, start = LOCALES[language], _MONTH_START.fullmatch(text) if column.type in MOMENT_TYPES else None
    if start and _MONTH_NAME.fullmatch(column.name):
        return format_date(date.fromisoformat(text[:10]), _MONTH_PATTERNS[language], locale)
    if _QUARTER_NAME.fullmatch(column.name):
        if start and int(text[5:7]) % 3 == 1:
            return f"{QUARTER.say(language, number=int(text[5:7]) // 3 + 1)} {text[:4]}"
        if re.fullmatch(r"[1-4](\.0)?", text):
            return QUARTER.say(language, number=text[0])
    # Only these two numberings are known to have Monday as 1.
    if (
        _WEEKDAY_NAME.fullmatch(column.name)
        and re.fullmatch(r"[0-7](\.0)?", text)
        and _DAY_OF_WEEK.search(sql)
    ):
        return str(get_day_names("wide", locale=locale)[(int(text[0]) - 1) % 7])
    return ""


def _as_noted(number: Decimal, noted: str, language: Language) -> str:
    if noted == "percent":
        return f"{_format_number(str(round_for_reading(number.scaleb(2), 1)), language)}%"
    if noted == "integer":
        return _format_number(f"{round_for_reading(number, 0):f}", language)
    symbol = get_currency_symbol(noted, LOCALES[language])
    gap = " " if language == "pt-BR" or symbol.isalpha() else ""
    return f"{'-' * (number < 0)}{symbol}{gap}{_rounded(number.copy_abs(), language)}"


def _rounded(number: Decimal, language: Language) -> str:
    return _format_number(f"{round_for_reading(number):f}", language)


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

"""Other dialects' date functions. A translator gives None where it cannot keep the meaning."""

import re
from collections.abc import Callable, Mapping
from functools import partial

from prosa.sql.repairs.dialect_formats import BIGQUERY, MYSQL, SQL_SERVER, SQLITE, formatted
from prosa.sql.repairs.text import atom

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_ABBREVIATIONS = {
    "yy": "year",
    "yyyy": "year",
    "qq": "quarter",
    "q": "quarter",
    "mm": "month",
    "mon": "month",
    "dd": "day",
    "d": "day",
    "hh": "hour",
}


def _unit(word: str) -> str | None:
    word = word.strip("'").lower().removesuffix("s")
    return _ABBREVIATIONS.get(word) or (word if word in _SECONDS or word in _MONTHS else None)


def _moment(argument: str) -> str:
    """A bare literal has no type yet, and most date functions cannot choose one."""
    if argument.lower() == "'now'":
        return "LOCALTIMESTAMP"
    return f"TIMESTAMP {argument}" if re.fullmatch(r"'[^']*'", argument) else argument


def _to_char(codes: Mapping[str, str], arguments: list[str]) -> str | None:
    return formatted("to_char", _moment(arguments[0]), arguments[1], codes) if len(arguments) == 2 else None


def _str_to_date(arguments: list[str]) -> str | None:
    if len(arguments) != 2:
        return None
    function = "to_timestamp" if re.search("%[HhT]", arguments[1]) else "to_date"
    return formatted(function, arguments[0], arguments[1], MYSQL)


def _sqlite_moment(arguments: list[str]) -> str | None:
    """A time value, then modifiers such as '-7 days' and 'start of month'."""
    moment = _moment(arguments[0])
    for modifier in (argument.lower() for argument in arguments[1:]):
        if start := re.fullmatch(r"'start of (day|month|year)'", modifier):
            moment = f"date_trunc('{start[1]}', {moment})"
        elif re.fullmatch(r"'[+-]?\d+ (second|minute|hour|day|month|year)s?'", modifier):
            moment = f"{moment} + INTERVAL {modifier}"
        elif modifier != "'localtime'":
            return None
    return moment


def _sqlite(template: str, arguments: list[str]) -> str | None:
    moment = _sqlite_moment(arguments)
    return moment and template.format(moment)


def _strftime(arguments: list[str]) -> str | None:
    pattern, *rest = arguments
    if not (moment := _sqlite_moment(rest or ["'now'"])):
        return None
    if part := {"'%w'": "DOW", "'%s'": "EPOCH"}.get(pattern):
        return f"floor(EXTRACT({part} FROM {moment}))::bigint"
    return formatted("to_char", moment, pattern, SQLITE)


def _shifted(moment: str, sign: str, count: str, unit: str | None) -> str | None:
    if not unit:
        return None
    step = "3 month" if unit == "quarter" else f"1 {unit}"
    is_plain = re.fullmatch(r"-?\d+", count) and unit != "quarter"
    interval = f"INTERVAL '{count} {unit}'" if is_plain else f"{atom(count)} * INTERVAL '{step}'"
    return f"({_moment(moment)} {sign} {interval})"


def _dateadd(arguments: list[str]) -> str | None:
    return _shifted(arguments[2], "+", arguments[1], _unit(arguments[0])) if len(arguments) == 3 else None


def _add_months(arguments: list[str]) -> str | None:
    """From the last day of a month, Oracle goes to the last day of the other."""
    if len(arguments) != 2:
        return None
    moment, months = _moment(arguments[0]), f"{atom(arguments[1])} * INTERVAL '1 month'"
    next_day = f"{moment} + INTERVAL '1 day'"
    from_last_day = f"{next_day} + {months} - INTERVAL '1 day'"
    return f"CASE EXTRACT(DAY FROM {next_day}) WHEN 1 THEN {from_last_day} ELSE {moment} + {months} END"


def _mysql_shift(sign: str, arguments: list[str]) -> str | None:
    if len(arguments) != 2:
        return None
    moment, step = arguments
    if step.isdigit():
        return _shifted(moment, sign, step, "day")
    if re.fullmatch(r"interval\s+'[^']+'(\s+\w+)?", step, re.IGNORECASE):
        return f"({_moment(moment)} {sign} {step})"
    interval = re.fullmatch(r"interval\s(.+)\s(\w+)", step, re.IGNORECASE)
    return _shifted(moment, sign, interval[1].strip(), _unit(interval[2])) if interval else None


def _datepart(arguments: list[str]) -> str | None:
    unit = _unit(arguments[0])
    # SQL Server's weeks are not ISO's, and its seconds have no fraction.
    if len(arguments) != 2 or not unit or unit in ("week", "second"):
        return None
    return f"EXTRACT({unit.upper()} FROM {_moment(arguments[1])})::int"


def _datediff(arguments: list[str]) -> str | None:
    """SQL Server counts the boundaries crossed: 31 December to 1 January is one year."""
    if len(arguments) != 3 or (unit := _unit(arguments[0])) in (None, "week"):
        return None
    start, end = (_moment(moment) for moment in arguments[1:])
    if unit == "day":
        return f"({atom(end)}::date - {atom(start)}::date)"
    return _timestampdiff([f"{unit}", f"date_trunc('{unit}', {start})", f"date_trunc('{unit}', {end})"])


def _timestampdiff(arguments: list[str]) -> str | None:
    """MySQL counts the whole units that have passed."""
    if len(arguments) != 3 or not (unit := _unit(arguments[0])):
        return None
    start, end = (f"{atom(moment)}::timestamp" for moment in arguments[1:])
    if unit in _SECONDS:
        return f"trunc(EXTRACT(EPOCH FROM {end} - {start}) / {_SECONDS[unit]})::bigint"
    years, months = (f"EXTRACT({part} FROM age({end}, {start}))" for part in ("YEAR", "MONTH"))
    return f"{years}::int" if unit == "year" else f"trunc(({years} * 12 + {months}) / {_MONTHS[unit]})::int"


def _reversed(translate: Callable[[list[str]], str | None], arguments: list[str]) -> str | None:
    """BigQuery, and Oracle's TRUNC, take their arguments the other way round."""
    return translate(arguments[::-1])


def _date_trunc(arguments: list[str]) -> str | None:
    """Weeks start on other days elsewhere."""
    if len(arguments) != 2 or (unit := _unit(arguments[0])) in (None, "week"):
        return None
    return f"date_trunc('{unit}', {_moment(arguments[1])})"


def _either_date_trunc(arguments: list[str]) -> str | None:
    """PostgreSQL's own has the unit first, in quotes."""
    return None if arguments[0].startswith("'") else _date_trunc(arguments) or _date_trunc(arguments[::-1])


def _datename(arguments: list[str]) -> str | None:
    code = {"month": "FMMonth", "weekday": "FMDay", "year": "YYYY"}.get(arguments[0].lower())
    return f"to_char({_moment(arguments[1])}, '{code}')" if code and len(arguments) == 2 else None


def _parse_date(arguments: list[str]) -> str | None:
    return formatted("to_date", arguments[1], arguments[0], BIGQUERY) if len(arguments) == 2 else None


TRANSLATORS: dict[str, Callable[[list[str]], str | None]] = {
    "strftime": _strftime,
    "date": partial(_sqlite, "({})::date"),
    "datetime": partial(_sqlite, "({})::timestamp"),
    "julianday": partial(_sqlite, "(EXTRACT(EPOCH FROM {}) / 86400 + 2440587.5)"),
    "date_format": partial(_to_char, MYSQL),
    "format": partial(_to_char, SQL_SERVER),
    "str_to_date": _str_to_date,
    **dict.fromkeys(("date_add", "adddate", "timestamp_add", "datetime_add"), partial(_mysql_shift, "+")),
    **dict.fromkeys(("date_sub", "subdate", "timestamp_sub", "datetime_sub"), partial(_mysql_shift, "-")),
    **dict.fromkeys(("trunc", "timestamp_trunc", "datetime_trunc"), partial(_reversed, _date_trunc)),
    **dict.fromkeys(("format_date", "format_timestamp"), partial(_reversed, partial(_to_char, BIGQUERY))),
    "date_diff": partial(_reversed, _datediff),
    "timestamp_diff": partial(_reversed, _timestampdiff),
    "date_trunc": _either_date_trunc,
    "datetrunc": _date_trunc,
    "datename": _datename,
    "parse_date": _parse_date,
    "dateadd": _dateadd,
    "timestampadd": _dateadd,
    "add_months": _add_months,
    "datepart": _datepart,
    "datediff": _datediff,
    "timestampdiff": _timestampdiff,
}

"""Functions of other dialects, each written with the meaning that it has there."""

import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from prosa.sql.repairs import dialect_dates as dates
from prosa.sql.repairs.dialect_syntax import TYPE_NAMES
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import MAX_PLACES, Edit, atom, find, mask, own_level

_DATE_PARTS = {part: part for part in ("year", "quarter", "month", "day", "hour", "minute")} | {
    "dayofmonth": "day",
    "dayofyear": "doy",
    "weekofyear": "week",
}
_DATE_STYLES = {"23": "YYYY-MM-DD", "103": "DD/MM/YYYY", "112": "YYYYMMDD", "120": "YYYY-MM-DD HH24:MI:SS"}

# By names and number of arguments. {0} is the first argument, and {a0} the same in brackets if need be.
_TEMPLATES = {
    ("ifnull nvl isnull", 2): "COALESCE({0}, {1})",
    ("isnull", 1): "({a0} IS NULL)",
    ("nvl2", 3): "CASE WHEN {a0} IS NOT NULL THEN {1} ELSE {2} END",
    ("if iif iff", 3): "CASE WHEN {0} THEN {1} ELSE {2} END",
    ("count_if countif", 1): "count(*) FILTER (WHERE {0})",
    ("zeroifnull", 1): "COALESCE({0}, 0)",
    ("nullifzero", 1): "NULLIF({0}, 0)",
    ("div0", 2): "CASE WHEN {a1} = 0 THEN 0 ELSE {a0}::numeric / {a1} END",
    ("max", 2): "GREATEST({0}, {1})",
    ("min", 2): "LEAST({0}, {1})",
    ("approx_count_distinct", 1): "count(DISTINCT {0})",
    ("logical_or boolor_agg", 1): "bool_or({0})",
    ("logical_and booland_agg", 1): "bool_and({0})",
    ("count_big", 1): "count({0})",
    ("total", 1): "COALESCE(sum({0}), 0.0)",
    ("median", 1): "percentile_cont(0.5) WITHIN GROUP (ORDER BY {0})",
    ("stdev", 1): "stddev_samp({0})",
    ("stdevp std", 1): "stddev_pop({0})",
    ("divide", 2): "({a0}::numeric / {a1})",
    ("safe_divide", 2): "({a0}::numeric / NULLIF({1}, 0))",
    ("multiply", 2): "({a0} * {a1})",
    ("subtract", 2): "({a0} - {a1})",
    ("truncate", 2): "trunc({a0}::numeric, {1})",
    ("square", 1): "power({0}, 2)",
    ("rand", 0): "random()",
    ("newid", 0): "gen_random_uuid()",
    ("len", 1): "length(rtrim({0}))",
    ("lcase", 1): "lower({0})",
    ("ucase", 1): "upper({0})",
    ("instr", 2): "strpos({0}, {1})",
    ("locate charindex", 2): "strpos(lower({1}), lower({0}))",
    ("replicate", 2): "repeat({0}, {1})",
    ("mid", 3): "substr({0}, {1}, {2})",
    ("startswith", 2): "starts_with({0}, {1})",
    ("ends_with endswith", 2): "starts_with(reverse({0}), reverse({1}))",
    ("to_varchar", 2): "to_char({0}, {1})",
    ("to_char to_varchar", 1): "{a0}::text",
    ("to_number", 1): "{a0}::numeric",
    ("listagg", 2): "string_agg({a0}::text, {1})",
    ("getdate sysdate sysdatetime", 0): "LOCALTIMESTAMP",
    ("getutcdate utc_timestamp", 0): "(now() AT TIME ZONE 'UTC')",
    ("curdate current_date", 0): "CURRENT_DATE",
    ("current_timestamp", 0): "CURRENT_TIMESTAMP",
    ("second", 1): "floor(EXTRACT(SECOND FROM {0}))::int",
    ("dayofweek", 1): "(EXTRACT(DOW FROM {0})::int + 1)",
    ("weekday", 1): "(EXTRACT(ISODOW FROM {0})::int - 1)",
    ("monthname", 1): "to_char({0}, 'FMMonth')",
    ("dayname", 1): "to_char({0}, 'FMDay')",
    ("last_day eomonth", 1): "(date_trunc('month', {0}) + INTERVAL '1 month - 1 day')::date",
    ("eomonth", 2): "((date_trunc('month', {0}) + ({1} + 1) * INTERVAL '1 month')::date - 1)",
    ("datefromparts date_from_parts", 3): "make_date({0}, {1}, {2})",
    ("datediff", 2): "({a0}::date - {a1}::date)",
    ("unix_timestamp unixepoch", 1): "floor(EXTRACT(EPOCH FROM {0}))::bigint",
    ("from_unixtime", 1): "to_timestamp({0})",
    **{(name, 1): f"EXTRACT({part.upper()} FROM {{0}})::int" for name, part in _DATE_PARTS.items()},
}
_BY_SIGNATURE = {(name, count): text for (names, count), text in _TEMPLATES.items() for name in names.split()}


def _group_concat(arguments: list[str]) -> str | None:
    text, *separators = arguments
    parts = re.fullmatch(
        r"(distinct\s)?(.+?)(\sorder\s+by\s.+?)?(?:\sseparator\s(.+))?", mask(text), re.I | re.S
    )
    if not parts or any(not mask(separator).startswith("'") for separator in separators) or separators[1:]:
        return None
    distinct, value, order, separator = (text[slice(*parts.span(group))] for group in range(1, 5))
    between = separator.strip() or next(iter(separators), "','")
    # With DISTINCT, the order must name the very same expression, so it cannot be cast.
    value = value.strip() if distinct and order else f"{atom(value.strip())}::text"
    return f"string_agg({distinct}{value}, {between}{order})"


def _decode(arguments: list[str]) -> str | None:
    if len(arguments) < 3:
        return None
    subject, *rest = arguments
    branches = [
        f"WHEN {atom(subject)} IS NOT DISTINCT FROM {atom(value)} THEN {result}"
        for value, result in zip(rest[::2], rest[1::2], strict=False)
    ]
    otherwise = [f"ELSE {rest[-1]}"] if len(rest) % 2 else []
    return " ".join(["CASE", *branches, *otherwise, "END"])


def _convert(arguments: list[str]) -> str | None:
    """SQL Server puts the type first, MySQL last. A third argument is the style of a date as text."""
    if len(arguments) == 3:
        text_type = re.fullmatch(r"n?(?:var)?char\s*(?:\((\d+)\))?", arguments[0], re.IGNORECASE)
        if not text_type or not (style := _DATE_STYLES.get(arguments[2])):
            return None
        text = f"to_char({arguments[1]}, '{style}')"
        return f"left({text}, {text_type[1]})" if text_type[1] else text
    known = "|".join([*TYPE_NAMES, "int|integer|bigint|date|decimal|numeric|float|real|varchar"])
    is_type = [bool(re.fullmatch(rf"({known})\s*(\([\d,\s]+\))?", one, re.IGNORECASE)) for one in arguments]
    if is_type not in ([True, False], [False, True]):
        return None
    return f"CAST({arguments[is_type.index(False)]} AS {arguments[is_type.index(True)]})"


def _substring_index(arguments: list[str]) -> str | None:
    """Further from either end, it gives several parts."""
    return f"split_part({', '.join(arguments)})" if arguments[2:] in (["1"], ["-1"]) else None


_TRANSLATORS: dict[str, Callable[[list[str]], str | None]] = {
    "group_concat": _group_concat,
    "substring_index": _substring_index,
    "decode": _decode,
    "convert": _convert,
    **dates.TRANSLATORS,
}
_NAMES = "|".join({*_TRANSLATORS, *(name for name, _ in _BY_SIGNATURE)})


def translate_functions(failure: FailedQuery) -> Iterator[Edit]:
    """Every call of the function in which the error lies, the innermost if there are several."""
    calls = list(islice(_calls(failure), MAX_PLACES))
    for name in [name for name, start, end, _ in reversed(calls) if failure.is_within(start, end)]:
        # A function of the user's own by this name is the one meant.
        if all(function.built_in for function in failure.catalog.functions.get(name, ())):
            same = [
                (start, end, _translate(name, given)) for other, start, end, given in calls if other == name
            ]
            if edits := [Edit(start, end, text) for start, end, text in same if text]:
                yield from edits
                return


def _calls(failure: FailedQuery) -> Iterator[tuple[str, int, int, list[str]]]:
    for call in find(rf"(?<![\w.])({_NAMES})\s*+\(", failure.masked):
        inside = own_level(failure.masked, call.end())
        close = call.end() + len(inside)
        commas = [call.end() + comma.start() for comma in find(",", inside)]
        arguments = [failure.sql[a + 1 : b].strip() for a, b in pairwise([call.end() - 1, *commas, close])]
        if failure.masked[close : close + 1] == ")" and "--" not in failure.sql[call.end() : close]:
            yield call[1].lower(), call.start(), close + 1, arguments if any(arguments) else []


def _translate(name: str, arguments: list[str]) -> str | None:
    if template := _BY_SIGNATURE.get((name, len(arguments))):
        return template.format(*arguments, **{f"a{place}": atom(one) for place, one in enumerate(arguments)})
    return _TRANSLATORS[name](arguments) if name in _TRANSLATORS and arguments else None

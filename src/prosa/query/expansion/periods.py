"""A period on a date that is stored as text or a number is asked of the stored column, and its index."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, BoundColumn, Relation, Scope
from prosa.catalog.model import Column
from prosa.postgres.expressions import (
    MIRRORED,
    arguments,
    call_name,
    cast_type,
    conjuncts,
    expression_sql,
    number_literal,
    operands,
    operator,
    text_literal,
    walk,
)
from prosa.postgres.parsing import names, parse_statement, unwrap
from prosa.postgres.quoting import quote_text
from prosa.postgres.splicing import AFTER_GROUP_BY, COMMA, Splice
from prosa.query.expansion.tables import Readings

# The only format whose text sorts as its dates do. Between separators, a month or a day may lack its zero.
_SORTABLE = "YYYYMMDD"
_FORMATS = (_SORTABLE, "YYYY-MM-DD", "YYYY/MM/DD")
# To `to_date`, a month or a day that is zero or missing is the first.
_FIRST_MONTH_AND_DAY = "(01)?01$"
_ISO_DATE = re.compile(r"[1-8]\d{3}-\d\d-\d\d")
_MOMENT_CASTS = ("date", "timestamp", "timestamptz")
_NOW = (pg.SVFOP_CURRENT_DATE, pg.SVFOP_CURRENT_TIMESTAMP, pg.SVFOP_LOCALTIMESTAMP)
_JOINS = {pg.JOIN, pg.LEFT, pg.RIGHT, pg.FULL, pg.INNER_P, pg.CROSS, pg.NATURAL, pg.ON, pg.USING}
_AFTER_A_COMPARISON = AFTER_GROUP_BY | _JOINS | {pg.AND, pg.OR, pg.WHERE, pg.GROUP_P, COMMA}


@dataclass(frozen=True, slots=True)
class _StoredDate:
    column: str
    format: str
    text: str
    """What `to_date` is given, which is NULL for what stands for no date."""
    blanks: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Period:
    """A comparison of a stored date with values."""

    relation: Relation
    stored: _StoredDate
    kept: Column
    unit: str
    sign: str
    values: list[Any]

    def spelled(self, moment: str) -> str:
        type_name = self.kept.base_type.partition("(")[0]
        return f"{moment}::{'bpchar' if type_name == 'character' else type_name}"


def use_stored_dates(binding: Binding, splice: Splice, readings: Readings) -> None:
    dated = (
        column for one in readings.values() for column in one.rows.columns.values() if column.kind == "date"
    )
    if not any(column.name in readings.mentioned and _stored_date(column.sql) for column in dated):
        return
    for scope in map(binding.scope_of, binding.statement.nodes["SelectStmt"]):
        if any(join.is_natural for join, _, _ in scope.joins):
            continue
        _narrow_to_years(scope, readings)
        for condition, settles, implies in _conditions(scope):
            leaves: list[tuple[Any, Relation]] = []
            sql = _translated(condition, scope, leaves)
            relation = leaves[0][1] if sql and len({id(one) for _, one in leaves}) == 1 else None
            if not sql or not relation or relation not in implies:
                continue
            if not (reading := readings[relation.item.location]).added:
                reading.rows.conditions.append(sql)
                for leaf, _ in leaves if relation in settles else ():
                    _drop(leaf, splice)


def _conditions(scope: Scope) -> Iterator[tuple[Any, list[Relation], list[Relation]]]:
    """Each with the relations that may take it over, and those whose rows it rules out at all."""
    required = [relation for relation in scope.relations if not relation.optional]
    yield from ((condition, required, scope.relations) for condition in scope.filters)
    for join, left, right in scope.joins:
        side = {pg.JOIN_INNER: left + right, pg.JOIN_LEFT: right, pg.JOIN_RIGHT: left}.get(join.jointype, [])
        settles = side if len(side) == 1 else [relation for relation in side if relation in required]
        yield from ((condition, settles, settles) for condition in conjuncts(unwrap(join.quals)))


def _narrow_to_years(scope: Scope, readings: Readings) -> None:
    """Of a date with separators only the year sorts rightly, so the query's own conditions stay."""
    found: dict[tuple[Relation, str], list[tuple[str, str]]] = defaultdict(list)
    for condition, _, implies in _conditions(scope):
        period = _period(condition, scope)
        if not period or period.stored.format == _SORTABLE or period.kept.kind != "text":
            continue
        years = [_years(value, period) for value in period.values]
        if period.relation in implies and all(years) and (period.sign != "=" or len(years) == 1):
            known = list(filter(None, years))
            limits = found[period.relation, period.kept.sql_name]
            limits += [(">=", known[0][0])] * (period.sign not in ("<", "<="))
            limits += [("<", known[-1][1])] * (period.sign not in (">", ">="))
    for (relation, name), limits in found.items():
        reading = readings[relation.item.location]
        # With no start, a year of two digits would be in the period, and sort anywhere.
        if not reading.added and any(sign == ">=" for sign, _ in limits):
            within = " AND ".join(f"{name} {sign} {year}" for sign, year in limits)
            reading.rows.conditions.append(f"{within} OR {name} < '1'")


def _years(value: Any, period: _Period) -> tuple[str, str] | None:
    """Its own, and the first that is surely past the period."""
    if days := _days(value, period.unit):
        last = days[0 if period.sign == "<" else 1] - timedelta(days=1)
        return f"'{days[0].year}'", f"'{last.year + 1}'"
    if period.unit != "day" or not _is_moment(value):
        return None
    moment = f"({expression_sql(value)})::timestamp"
    return (
        period.spelled(f"to_char({moment}, 'YYYY')"),
        period.spelled(f"to_char({moment} + interval '1 year', 'YYYY')"),
    )


def _drop(leaf: Any, splice: Splice) -> None:
    """Working the date out for each row would cost more than the index saves."""
    places = [splice.at(part) for part in walk(leaf) if getattr(part, "location", 0) > 0]
    last = splice.last_before(min(places), _AFTER_A_COMPARISON)
    if leaf.kind == pg.AEXPR_BETWEEN and splice.kind(last + 1) == pg.AND:
        last = splice.last_before(last + 2, _AFTER_A_COMPARISON)
    if last >= max(places):
        splice.replace(min(places), last, "true" + " " * (not splice.has_space_after(last)))


def _translated(node: Any, scope: Scope, leaves: list[tuple[Any, Relation]]) -> str | None:
    if type(node) is pg.BoolExpr and node.boolop != pg.NOT_EXPR:
        parts = [_translated(argument, scope, leaves) for argument in arguments(node)]
        word = " AND " if node.boolop == pg.AND_EXPR else " OR "
        return word.join(f"({part})" for part in parts) if all(parts) else None
    if not (period := _period(node, scope)) or period.stored.format != _SORTABLE:
        return None
    found = [_bounds(value, period) for value in period.values]
    if not all(found):
        return None
    leaves.append((node, period.relation))
    name, bounds = period.kept.sql_name, list(filter(None, found))
    sql = _comparison(name, period.stored, period.sign, bounds)
    if period.kept.kind != "text" or period.kept.base_type.endswith("(8)"):
        return sql
    # A wider column has room for spaces before the date, which then sorts before every digit.
    trimmed = _comparison(f"ltrim({name})", period.stored, period.sign, bounds)
    sorted_there = (
        f"{name} < {bounds[0][period.sign == '<=']}" if "<" in period.sign else f"{sql} OR {name} < '1'"
    )
    return f"({sorted_there}) AND ({trimmed})"


def _period(node: Any, scope: Scope) -> _Period | None:
    if type(node) is not pg.A_Expr or node.kind not in (pg.AEXPR_OP, pg.AEXPR_BETWEEN, pg.AEXPR_IN):
        return None
    subject, values = operands(node)
    sign = operator(node)
    if node.kind == pg.AEXPR_OP and sign in MIRRORED and not _subject(subject, scope):
        subject, values, sign = values[0], [subject], MIRRORED[sign]
    if sign not in (*MIRRORED, "BETWEEN") or not (found := _subject(subject, scope)):
        return None
    column, stored, unit = found
    assert column.relation.table
    kept = column.relation.table.stored.columns.get(stored.column)
    if not kept or kept.kind not in ("text", "integer", "number"):
        return None
    return _Period(column.relation, stored, kept, unit, sign, list(values))


def _comparison(name: str, stored: _StoredDate, sign: str, bounds: list[tuple[str, str]]) -> str:
    first, after = bounds[0][0], bounds[-1][1]
    sql = {
        ">=": f"{name} >= {first}",
        ">": f"{name} >= {after}",
        "<": f"{name} < {first}",
        "<=": f"{name} < {after}",
        "BETWEEN": f"{name} >= {first} AND {name} < {after}",
        "=": " OR ".join(f"{name} >= {start} AND {name} < {end}" for start, end in bounds),
    }[sign]
    if any(blank.strip()[:1] not in ("", "0") for blank in stored.blanks):
        return f"({sql}) AND {stored.text} IS NOT NULL"
    if stored.blanks and sign in ("<", "<="):
        return f"{sql} AND ({name} >= '1' OR {stored.text} IS NOT NULL)"
    return sql


def _subject(node: Any, scope: Scope) -> tuple[BoundColumn, _StoredDate, str] | None:
    """A stored date, with what is taken from it: itself, its year, or the start or name of a period."""
    unit, parts = "day", arguments(node) if type(node) is pg.FuncCall else []
    if cast_type(node) == "date":
        return _subject(unwrap(node.arg), scope)
    if len(parts) == 2 and call_name(node) in ("extract", "date_part", "date_trunc"):
        unit, node = (
            f"{(call_name(node) == 'date_trunc' and 'start') or 'number'} {text_literal(parts[0])}",
            parts[1],
        )
    elif len(parts) == 2 and call_name(node) == "to_char" and text_literal(parts[1]) == "YYYY-MM":
        unit, node = "name month", parts[0]
    column = scope.binding.field(node)
    if not column or not column.relation.table or column.name in scope.merged_columns:
        return None
    stored = _stored_date(column.definition.sql)
    return (column, stored, unit.lower()) if stored else None


def _bounds(value: Any, period: _Period) -> tuple[str, str] | None:
    """The first stored value that is not before it, and the first that is after it."""
    is_text = period.kept.kind == "text"

    def of_day(day: date) -> str:
        digits = re.sub(_FIRST_MONTH_AND_DAY, "", f"{day:%Y%m%d}")
        return quote_text(digits if is_text else digits.ljust(8, "0"))

    def of_moment(moment: str) -> str:
        digits = f"regexp_replace(to_char({moment}, '{_SORTABLE}'), '{_FIRST_MONTH_AND_DAY}', '')"
        return period.spelled(digits if is_text else f"rpad({digits}, 8, '0')")

    if days := _days(value, period.unit):
        return of_day(days[0]), of_day(days[1])
    if period.unit != "day" or not _is_moment(value):
        return None
    next_day = f"({expression_sql(value)})::timestamp + interval '1 day'"
    return of_moment(f"{next_day} - interval '1 microsecond'"), of_moment(next_day)


def _days(value: Any, unit: str) -> tuple[date, date] | None:
    text = (text_literal(value) if type(value) is pg.A_Const or _is_plain_date(value) else None) or ""
    if unit == "number year":
        text, unit = f"{number_literal(value) or text}-01-01", "start year"
    elif unit == "name month" and type(value) is pg.A_Const:
        text, unit = f"{text}-01", "start month"
    with suppress(ValueError):
        day = date.fromisoformat(text if _ISO_DATE.fullmatch(text) else "")
        if unit == "day":
            return day, day + timedelta(days=1)
        if unit == "start month" and day.day == 1:
            return day, (day + timedelta(days=31)).replace(day=1)
        if unit == "start year" and (day.month, day.day) == (1, 1):
            return day, day.replace(year=day.year + 1)
    return None


def _is_plain_date(node: Any) -> bool:
    return cast_type(node) == "date" and type(unwrap(node.arg)) is pg.A_Const


def _is_a_day(node: Any) -> bool:
    """Only to these may a number of days be added."""
    return cast_type(node) == "date" or (
        type(node) is pg.SQLValueFunction and node.op == pg.SVFOP_CURRENT_DATE
    )


def _is_moment(node: Any) -> bool:
    """Whether it surely is a finite date or timestamp, the same for every row."""
    if type(node) is pg.SQLValueFunction:
        return node.op in _NOW
    if cast_type(node) in _MOMENT_CASTS:
        inner = unwrap(node.arg)
        return bool(_ISO_DATE.match(inner.sval.sval)) if type(inner) is pg.A_Const else _is_moment(inner)
    if operator(node) in ("+", "-") and node.HasField("lexpr"):
        step = unwrap(node.rexpr)
        start = unwrap(node.lexpr)
        is_days = (number_literal(step) or "").isdigit() and _is_a_day(start)
        return bool(is_days or (cast_type(step) == "interval" and text_literal(step))) and _is_moment(start)
    parts = arguments(node) if type(node) is pg.FuncCall else []
    if call_name(node) == "date_trunc":
        return len(parts) == 2 and text_literal(parts[0]) is not None and _is_moment(parts[1])
    return call_name(node) == "now" or (call_name(node) == "make_date" and all(map(number_literal, parts)))


@lru_cache(maxsize=4096)
def _stored_date(sql: str) -> _StoredDate | None:
    """From `to_date(column, format)`, with any trimming, cast to text and `nullif` around the column."""
    if not sql.startswith("to_date("):
        return None
    call = unwrap(parse_statement(f"SELECT {sql}").tree.target_list[0].res_target.val)
    if call_name(call) != "to_date" or len(call.args) != 2:
        return None
    text, pattern = arguments(call)
    node, blanks = text, []
    while type(node) is not pg.ColumnRef:
        if type(node) is pg.A_Expr and node.kind == pg.AEXPR_NULLIF:
            blank = unwrap(node.rexpr)
            blanks.append(
                next((t for t in (text_literal(blank), number_literal(blank)) if t is not None), "?")
            )
            node = unwrap(node.lexpr)
        elif call_name(node) in ("btrim", "rtrim") and len(node.args) == 1:
            [node] = arguments(node)
        elif cast_type(node) in ("text", "varchar") and not node.type_name.typmods:
            node = unwrap(node.arg)
        else:
            return None
    if (written := (text_literal(pattern) or "").upper()) not in _FORMATS:
        return None
    return _StoredDate(names(node.fields)[-1], written, expression_sql(text), tuple(blanks))

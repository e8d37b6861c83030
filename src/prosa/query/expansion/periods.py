"""A period on a date that is stored as text or a number is asked of the stored column, and its index."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, BoundColumn, Relation, Scope
from prosa.postgres.expressions import (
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
from prosa.postgres.quoting import quote_name, quote_text
from prosa.postgres.splicing import AFTER_GROUP_BY, COMMA, Splice
from prosa.query.expansion.tables import Readings

# Those whose text sorts as the dates do, with the shape of that text.
_FORMATS = {
    "YYYYMMDD": "{:04}{:02}{:02}",
    "YYYY-MM-DD": "{:04}-{:02}-{:02}",
    "YYYY/MM/DD": "{:04}/{:02}/{:02}",
}
_ISO_DATE = re.compile(r"[1-8]\d{3}-\d\d-\d\d")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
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


def use_stored_dates(binding: Binding, splice: Splice, readings: Readings) -> None:
    dated = (
        column for one in readings.values() for column in one.rows.columns.values() if column.kind == "date"
    )
    if not any(column.name in readings.mentioned and _stored_date(column.sql) for column in dated):
        return
    for scope in map(binding.scope_of, binding.statement.nodes["SelectStmt"]):
        if any(join.is_natural for join, _, _ in scope.joins):
            continue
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
    if type(node) is not pg.A_Expr or node.kind not in (pg.AEXPR_OP, pg.AEXPR_BETWEEN, pg.AEXPR_IN):
        return None
    subject, values = operands(node)
    sign = operator(node)
    if node.kind == pg.AEXPR_OP and sign in _MIRRORED and not _subject(subject, scope):
        subject, values, sign = values[0], [subject], _MIRRORED[sign]
    if sign not in (*_MIRRORED, "BETWEEN") or not (found := _subject(subject, scope)):
        return None
    column, stored, unit = found
    assert column.relation.table
    kept = column.relation.table.stored.columns.get(stored.column)
    if not kept or kept.kind not in ("text", "integer", "number"):
        return None
    bounds = [_bounds(value, unit, stored, kept.base_type.partition("(")[0]) for value in values]
    if not all(bounds):
        return None
    leaves.append((node, column.relation))
    return _comparison(stored, sign, list(filter(None, bounds)))


def _comparison(stored: _StoredDate, sign: str, bounds: list[tuple[str, str]]) -> str:
    name = quote_name(stored.column)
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


def _bounds(value: Any, unit: str, stored: _StoredDate, type_name: str) -> tuple[str, str] | None:
    """The first stored value that is not before it, and the first that is after it."""
    if days := _days(value, unit):
        first, after = (quote_text(_FORMATS[stored.format].format(*day.timetuple())) for day in days)
        return first, after
    if unit != "day" or not _is_moment(value):
        return None
    cast = "bpchar" if type_name == "character" else type_name
    moment = f"({expression_sql(value)})::timestamp + interval '1 day'"
    return (
        f"to_char({moment} - interval '1 microsecond', '{stored.format}')::{cast}",
        f"to_char({moment}, '{stored.format}')::{cast}",
    )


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

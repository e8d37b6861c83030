"""Dates that select other days than their author meant."""

import re
from calendar import monthrange
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn
from prosa.postgres.expressions import (
    arguments,
    call_name,
    expression_sql,
    is_comparison,
    operands,
    operator,
    text_literal,
    walk,
)
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import finds_rows, is_ever_true, over_rows
from prosa.sql.value_kinds import TEMPORAL, kind_of

_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?)/\d{4}")
_MIDNIGHT = re.compile(r"(\d{4})-?(0[1-9]|1[0-2])-?(\d\d)(?:[ T]00:00(?::00)?)?")


def last_day_cut_off(review: Review) -> Iterator[Doubt]:
    for operation in review.nodes("A_Expr"):
        symbol = operator(operation)
        if symbol not in ("<", "<=", ">=", "=", "BETWEEN", "NOT BETWEEN") or not is_comparison(operation):
            continue
        moment, bounds = operands(operation)
        moment, bound = (bounds[0], moment) if symbol == ">=" else (moment, bounds[-1])
        if not _ends_at_midnight(symbol, _beneath_names(bound, review), review):
            continue
        kinds = {column.kind for _, column in review.binding.origins(_stored_moment(moment, review))}
        if "timestamp" in kinds and _has_rows_later(operation, moment, bound, review):
            yield Doubt(
                "last_day_cut",
                f"{quoted(moment)} has a time of day, so {quoted(operation)} stops at 00:00 of its last day. "
                "End the range with < the day after.",
            )


def _beneath_names(bound: Any, review: Review) -> Any:
    """The expression that a CTE of parameters gives this name to."""
    found = review.binding.field(bound)
    while isinstance(found, BoundColumn) and found.relation.query:
        found = found.definition
    return bound if found is None or isinstance(found, BoundColumn) else found


def _stored_moment(moment: Any, review: Review) -> Any:
    """Another zone or type of timestamp still has a time of day."""
    if call_name(moment) == "timezone":
        return _stored_moment(arguments(moment)[-1], review)
    if type(moment) is pg.TypeCast and kind_of(moment, review.binding) == "timestamp":
        return _stored_moment(unwrap(moment.arg), review)
    return moment


def _ends_at_midnight(symbol: str, bound: Any, review: Review) -> bool:
    if (text := text_literal(bound)) is None:
        return symbol != "<" and _is_a_day(bound, review)
    if not (parts := _MIDNIGHT.fullmatch(text)):
        return False
    year, month, day = map(int, parts.groups())
    others = (_MIDNIGHT.fullmatch(constant.sval.sval) for constant in review.nodes("A_Const"))
    starts_a_month = any(one and one[3] == "01" and one.groups() < parts.groups() for one in others)
    # Nobody means a month without its last day, and from 1 January to 1 February means January.
    if symbol == "<":
        return starts_a_month and day == monthrange(year, month)[1]
    return symbol == "=" or not (starts_a_month and day == 1)


def _is_a_day(bound: Any, review: Review) -> bool:
    # The usual way to the end of a month: the start of the next, less a day.
    if operator(bound) == "-" and text_literal(unwrap(bound.rexpr)) == "1 day":
        start = unwrap(bound.lexpr)
        return _is_a_day(start, review) or any(call_name(part) == "date_trunc" for part in walk(start))
    return type(bound) is not pg.ColumnRef and kind_of(bound, review.binding) == "date"


def _has_rows_later(operation: Any, moment: Any, bound: Any, review: Review) -> bool:
    scope = review.binding.scope_of(operation)
    day = f"({expression_sql(_beneath_names(bound, review))})::date"

    def later(column: str) -> str:
        return f"{column} > {day} AND {column} < {day} + 1"

    found = None
    if any(condition is operation for condition in scope.filters):
        rows = over_rows(scope, "true", [later(expression_sql(moment))], without=operation)
        found = is_ever_true(review.probe, scope, rows)
    if found is None and (origin := review.binding.origin(_stored_moment(moment, review))):
        table, column = origin
        found = finds_rows(review.probe, f"SELECT FROM {table.sql_name} WHERE {later(column.sql_name)}")
    return found is not False


def ambiguous_dates(review: Review) -> Iterator[Doubt]:
    """Whether 03/04 is in March or April depends on how the server was set up."""
    for literal in review.nodes("A_Const") if "/" in review.result.sql else ():
        parts = _DAY_OR_MONTH_FIRST.match(literal.sval.sval)
        if not parts or int(parts[1]) == int(parts[2]) or max(int(parts[1]), int(parts[2])) > 12:
            continue
        user = next(node for node in review.binding.ancestors(literal) if type(node) is not pg.List)
        typed = operands(user)[0] if is_comparison(user) else user
        if type(user) is not pg.FuncCall and kind_of(typed, review.binding) in TEMPORAL:
            yield Doubt("ambiguous_date", f"{quoted(literal)} may be read month first. Write YYYY-MM-DD.")

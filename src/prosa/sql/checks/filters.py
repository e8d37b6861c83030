"""Conditions that leave out more than their author meant."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.expressions import (
    call_name,
    expression_sql,
    is_comparison,
    is_null_literal,
    number_literal,
    operands,
    operator,
    text_literal,
    walk,
)
from prosa.sql.fields import Field
from prosa.sql.parsing import unwrap
from prosa.sql.probes import finds_rows, is_ever_true, over_rows
from prosa.sql.value_kinds import TEMPORAL, kind_of

_DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)/(\d\d?)/\d{4}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def last_day_cut_off(review: Review) -> Iterator[Doubt]:
    for operation in review.nodes("A_Expr"):
        if (symbol := operator(operation)) not in ("<=", ">=", "=", "BETWEEN") or not is_comparison(
            operation
        ):
            continue
        moment, bounds = operands(operation)
        moment, bound = (bounds[0], moment) if symbol == ">=" else (moment, bounds[-1])
        if not _is_a_day(bound, review) or _are_starts_of_months(bounds):
            continue
        origin = review.binding.origin(moment)
        if origin and origin[1].kind == "timestamp" and _has_rows_later(operation, moment, bound, review):
            yield Doubt(
                "last_day_cut",
                f"{quoted(moment)} has a time of day, so {quoted(operation)} stops at 00:00 of its last day. "
                "End the range with < the day after.",
            )


def _is_a_day(bound: Any, review: Review) -> bool:
    if (text := text_literal(bound)) is not None:
        return bool(_DAY.fullmatch(text))
    # The usual way to the end of a month: the start of the next, less a day.
    if operator(bound) == "-" and text_literal(unwrap(bound.rexpr)) == "1 day":
        start = unwrap(bound.lexpr)
        return _is_a_day(start, review) or any(call_name(part) == "date_trunc" for part in walk(start))
    return type(bound) is not pg.ColumnRef and kind_of(bound, review.binding) == "date"


def _are_starts_of_months(bounds: list[Any]) -> bool:
    """From 1 January to 1 February means January."""
    days = {text_literal(bound) or "" for bound in bounds}
    return len(days) == 2 and all(day.endswith("-01") for day in days)


def _has_rows_later(operation: Any, moment: Any, bound: Any, review: Review) -> bool:
    scope, day = review.binding.scope_of(operation), f"({expression_sql(bound)})::date"

    def later(column: str) -> str:
        return f"{column} > {day} AND {column} < {day} + 1"

    found = None
    if any(condition is operation for condition in scope.filters):
        rows = over_rows(scope, "true", [later(expression_sql(moment))], without=operation)
        found = is_ever_true(review.probe, scope, rows)
    if found is None and (origin := review.binding.origin(moment)):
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


def comparisons_with_null(review: Review) -> Iterator[Doubt]:
    if not any(constant.isnull for constant in review.nodes("A_Const")):
        return
    for operation in filter(is_comparison, review.nodes("A_Expr")):
        if not any(map(is_null_literal, operands(operation)[1])):
            continue
        if operation.kind == pg.AEXPR_IN and operator(operation) == "<>":
            yield Doubt("not_in_null", f"{quoted(operation)} is never true. Take NULL out of the list.")
        elif operation.kind == pg.AEXPR_OP:
            yield Doubt(
                "impossible_filter", f"{quoted(operation)} is never true. Use IS NULL or IS NOT NULL."
            )


def contradictions(review: Review) -> Iterator[Doubt]:
    """`cor = 'azul' AND cor = 'verde'`, for things that have a row of each."""
    if len(review.nodes("A_Expr")) < 2 or not review.found_nothing:
        return
    for select in review.nodes("SelectStmt"):
        demands: dict[Field, list[Any]] = defaultdict(list)
        for condition in review.binding.scope_of(select).filters:
            is_simple = is_comparison(condition) and condition.kind == pg.AEXPR_OP
            if is_simple and (column := review.binding.field(unwrap(condition.lexpr))):
                demands[column].append(condition)
        for conditions in demands.values():
            if _exclude_one_another(conditions):
                yield Doubt(
                    "impossible_filter",
                    f"No row can meet {' AND '.join(map(quoted, conditions))}. "
                    "For either use OR; for a row of each use INTERSECT or two EXISTS.",
                )


def _exclude_one_another(conditions: list[Any]) -> bool:
    texts = {text_literal(unwrap(one.rexpr)) for one in conditions if operator(one) == "="} - {None}
    numbers = [
        (operator(one), Decimal(number))
        for one in conditions
        if (number := number_literal(unwrap(one.rexpr)))
    ]
    floors = [number for symbol, number in numbers if symbol in (">", ">=", "=")]
    ceilings = [number for symbol, number in numbers if symbol in ("<", "<=", "=")]
    return len(texts) > 1 or bool(floors and ceilings and max(floors) > min(ceilings))

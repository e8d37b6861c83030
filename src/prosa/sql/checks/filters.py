"""Conditions that leave out more than their author meant."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn
from prosa.postgres.expressions import (
    is_comparison,
    is_null_literal,
    number_literal,
    operands,
    operator,
    text_literal,
)
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.review import Doubt, Review, quoted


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
        demands: dict[BoundColumn, list[Any]] = defaultdict(list)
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

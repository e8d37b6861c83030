"""Arithmetic and order that a type gets wrong."""

import re
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.language.folding import words
from prosa.postgres.expressions import (
    arguments,
    call_name,
    cast_type,
    expression_sql,
    is_aggregate,
    number_literal,
    operator,
)
from prosa.postgres.parsing import unwrap
from prosa.sql.checks.nulls import shown_at
from prosa.sql.checks.review import Doubt, Review, quoted
from prosa.sql.probes import is_ever_true, over_groups, over_rows, sample_of
from prosa.sql.value_kinds import WHOLE, kind_of

_TEXT_TYPES = ("text", "character varying")
_WHOLE_LABEL = re.compile(r"(?:inteir|complet|chei|fechad)[ao]s?|whole|full|complete|faixa|bucket|band")
_NUMBER = r"-?\d+(\.\d+)?"


def integer_divisions(review: Review) -> Iterator[Doubt]:
    binding = review.binding
    for division in review.nodes("A_Expr"):
        if operator(division) != "/" or kind_of(division, binding) not in WHOLE:
            continue
        if not _is_meant_to_be_whole(division, review) and _leaves_a_remainder(division, review):
            yield Doubt(
                "integer_division",
                f"{quoted(division)} divides integers and drops the fraction. Cast the dividend to numeric, "
                "or write floor() around it if that is meant.",
            )


def _is_meant_to_be_whole(division: Any, review: Review) -> bool:
    """Decades, quarters, ages, bands, a place in a list, or hours beside the minutes that remain."""
    enclosing = [division, *review.binding.ancestors(division)]
    parent = enclosing[1]
    if call_name(parent) in ("floor", "trunc") or cast_type(parent).startswith("int"):
        return True
    dividend, divisor = unwrap(division.lexpr), number_literal(unwrap(division.rexpr))
    if not divisor:
        return False
    is_shifted = operator(dividend) in ("+", "-") and number_literal(unwrap(dividend.rexpr))
    is_age = divisor == "365" and operator(dividend) == "-"
    cuts = [unwrap(cut) for one in review.nodes("SelectStmt") for cut in (one.limit_count, one.limit_offset)]
    labels = (word for node in enclosing if type(node) is pg.ResTarget for word in words(node.name))
    if is_shifted or is_age or any(node is cut for node in enclosing for cut in cuts):
        return True
    if any(map(_WHOLE_LABEL.fullmatch, labels)) or _is_grouped_by(division, review):
        return True
    return _has_remainder_or_is_restored(division, review)


def _is_grouped_by(division: Any, review: Review) -> bool:
    binding, written = review.binding, expression_sql(division)
    for key in (key for select in review.nodes("SelectStmt") for key in binding.scope_of(select).group_keys):
        named = binding.field(key)
        expression = named.definition if named else key
        is_computed = type(expression) in (pg.A_Expr, pg.CaseExpr, pg.FuncCall)
        if is_computed and written in expression_sql(expression):
            return True
    return False


def _has_remainder_or_is_restored(division: Any, review: Review) -> bool:
    """`x / 60` in a query that also has `x % 60` or `x / 60 * 60`."""
    dividend, divisor = (expression_sql(unwrap(side)) for side in (division.lexpr, division.rexpr))
    for operation in review.nodes("A_Expr"):
        if operator(operation) in ("%", "*"):
            sides = {expression_sql(unwrap(side)) for side in (operation.lexpr, operation.rexpr)}
            if sides == {dividend if operator(operation) == "%" else expression_sql(division), divisor}:
                return True
    remainders = (call for call in review.nodes("FuncCall") if call_name(call) == "mod")
    return any(expression_sql(arguments(call)[0]) == dividend for call in remainders)


def _leaves_a_remainder(division: Any, review: Review) -> bool:
    scope = review.binding.scope_of(division)
    dividend, divisor = (expression_sql(unwrap(side)) for side in (division.lexpr, division.rexpr))
    has_remainder = f"({dividend}) % NULLIF({divisor}, 0) <> 0"
    enclosing = [division, *review.binding.ancestors(division)]
    # A condition that holds the division would hide the rows that it wrongly drops.
    having = unwrap(scope.select.having_clause)
    condition = next(
        (one for one in (*scope.filters, having) if any(one is node for node in enclosing)), None
    )
    if (condition is not None and condition is not having) or any(map(is_aggregate, enclosing)):
        rows = over_rows(scope, has_remainder, without=condition)
    else:
        rows = over_groups(scope, has_remainder, without=condition)
    return is_ever_true(review.probe, scope, rows) is not False


def numbers_sorted_as_text(review: Review) -> Iterator[Doubt]:
    """Looked into only when the first row shows digits in a column of text."""
    for value, place in _ranked_outputs(review):
        first = review.result.rows[0][place]
        origin = next(iter(review.binding.origins(value)), None)
        if not (origin and origin[1].kind == "text" and re.fullmatch(_NUMBER, first or "")):
            continue
        # Codes are sorted as text on purpose, and have one width or leading zeros.
        number = f"CASE WHEN value ~ '^{_NUMBER}$' THEN value::numeric END"
        disagree = f"max({number})::text <> max(value) OR min({number})::text <> min(value)"
        are_numbers = f"bool_and(value ~ '^{_NUMBER}$' AND value !~ '^0\\d')"
        if review.probe(f"SELECT {are_numbers} AND ({disagree}) FROM {sample_of(*origin)}") == [[True]]:
            yield Doubt(
                "numbers_as_text", f"{quoted(value)} is text, in which '9' > '10'. Cast it to numeric."
            )


def _ranked_outputs(review: Review) -> Iterator[tuple[Any, int]]:
    if not review.result.rows or not (review.nodes("SortBy") or review.nodes("FuncCall")):
        return
    # Most results show no text made of digits, and need no closer look.
    cells = zip(review.result.columns, review.result.rows[0], strict=True)
    if not any(column.type in _TEXT_TYPES and value and value[-1].isdigit() for column, value in cells):
        return
    for order in review.nodes("SortBy"):
        if (
            review.binding.statement.tree.HasField("limit_count")
            and (place := shown_at(order, review)) is not None
        ):
            yield review.binding.top.output_meant_by(unwrap(order.node)), place
    if review.nodes("FuncCall") and not review.binding.top.has_star:
        for place, value in enumerate(unwrap(target.val) for target in review.binding.top.targets):
            if call_name(value) in ("min", "max"):
                yield arguments(value)[0], place

"""Mismatched types that have one reading."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.postgres.expressions import (
    arguments,
    call_name,
    column_references,
    expression_sql,
    is_comparison,
    is_pattern_match,
    number_literal,
    operands,
    operator,
    text_literal,
)
from prosa.postgres.parsing import unwrap
from prosa.postgres.quoting import quote_text
from prosa.sql.probes import finds_rows, is_stored, sample_of
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.text import Edit
from prosa.sql.value_kinds import NUMERIC, TEMPORAL, kind_of

# To a Brazilian, 1.500 is fifteen hundred, and 03/04 is in April: neither counts as plain.
_PLAIN = {
    "numeric": r"^(?!-?[1-9]\d{0,2}\.\d{3}$)-?\d+(\.\d+)?$",
    "timestamp": r"^\d{4}-\d\d-\d\d([ T][\d:.]+)?$",
}
_PARTS_OF_TEXT = ("left", "right", "substr", "substring", "split_part")
_TEXT_FUNCTIONS = (
    *_PARTS_OF_TEXT,
    "btrim",
    "length",
    "lower",
    "upper",
    "lpad",
    "replace",
    "string_agg",
    "strpos",
)
_DATE_ARGUMENT = {"extract": 1, "date_part": 1, "date_trunc": 1, "to_char": 0, "age": -1}
_ARITHMETIC = ("+", "-", "*", "/", "%")


def cast_arguments(failure: FailedQuery) -> Iterator[Edit]:
    """`round` of a float, `sum` of a condition, `lower` of an enum, the year of a date kept as text."""
    for blamed in failure.blamed("FuncCall"):
        # GROUP BY must go on naming the same expression as SELECT.
        twins = [call for call in failure.nodes("FuncCall") if call_name(call) == call_name(blamed)]
        written = expression_sql(blamed)
        for call in twins:
            if call.args and expression_sql(call) == written:
                yield from _cast_argument(call, failure)


def _cast_argument(call: Any, failure: FailedQuery) -> Iterator[Edit]:
    name, given = call_name(call), arguments(call)
    kind = kind_of(given[0], failure.binding)
    if name in ("sum", "avg") and kind == "boolean":
        yield failure.cast(given[0], "int")
    elif name in ("sum", "avg", "round", "abs") and kind == "text":
        yield from _read_text_as("numeric", given[0], failure)
    elif name in ("round", "trunc") and len(given) == 2 and kind in ("number", ""):
        yield from _cast_once(given[0], "numeric", failure)
    elif name in _TEXT_FUNCTIONS and kind != "text":
        yield from _cast_once(given[0], "text", failure)
    elif name == "trunc" and len(given) == 1 and kind in TEMPORAL:
        yield failure.replace(call, f"date_trunc('day', {failure.text(given[0])})")
    elif name in _DATE_ARGUMENT:
        for moment in given[_DATE_ARGUMENT[name] :][:1]:
            yield from _read_text_as("timestamp", moment, failure)


def _cast_once(node: Any, type_name: str, failure: FailedQuery) -> Iterator[Edit]:
    if not failure.text(node).endswith(f"::{type_name}") or type(node) is not pg.TypeCast:
        yield failure.cast(node, type_name)


def _read_text_as(type_name: str, node: Any, failure: FailedQuery) -> Iterator[Edit]:
    """Only where the stored text has one reading."""
    if type(node) is pg.A_Const and (text_literal(node) or "")[4:5] == "-":
        yield failure.cast(node, type_name)
    elif kind_of(node, failure.binding) != "text":
        return
    elif origin := failure.binding.origin(node):
        odd_values = f"SELECT FROM {sample_of(*origin)} WHERE value !~ {quote_text(_PLAIN[type_name])}"
        if finds_rows(failure.probe, odd_values) is False:
            yield failure.cast(node, type_name)
    elif type_name == "timestamp" and call_name(node) == "to_char":
        if text_literal(arguments(node)[-1]) == "YYYY-MM-DD":
            yield failure.cast(node, "date")
    # The greatest text is not the greatest number, so it is too late to convert the result of `max`.
    elif type_name == "numeric" and call_name(node) in ("to_char", *_PARTS_OF_TEXT):
        yield failure.cast(node, type_name)


def reconcile_operands(failure: FailedQuery) -> Iterator[Edit]:
    for operation in failure.blamed("A_Expr"):
        left, rights = operands(operation)
        if left is None:
            return
        if is_pattern_match(operation):
            if kind_of(left, failure.binding) != "text":
                yield from _cast_once(left, "text", failure)
        elif is_comparison(operation):
            for right in rights:
                yield from _reconcile_compared(operator(operation), left, right, failure)
        elif operator(operation) in _ARITHMETIC:
            yield from _reconcile_arithmetic(operation, [left, *rights], failure)


def _reconcile_compared(symbol: str, left: Any, right: Any, failure: FailedQuery) -> Iterator[Edit]:
    for one, other in ((left, right), (right, left)):
        kind, other_kind = (kind_of(side, failure.binding) for side in (one, other))
        number = number_literal(other)
        if kind == "boolean" and number in ("0", "1"):
            yield failure.replace(other, "true" if number == "1" else "false")
        elif kind in NUMERIC and other_kind == "boolean" and type(other) is pg.A_Const:
            yield failure.replace(other, str(int(other.boolval.boolval)))
        elif kind == "text" and other_kind in TEMPORAL:
            yield from _read_text_as("timestamp", one, failure)
        elif kind == "text" and other_kind in NUMERIC:
            origin = failure.binding.origin(one)
            if number and origin and symbol in ("=", "<>") and is_stored(failure.probe, *origin, number):
                yield failure.replace(other, quote_text(number))
            else:
                yield from _read_text_as("numeric", one, failure)


def _reconcile_arithmetic(operation: Any, sides: list[Any], failure: FailedQuery) -> Iterator[Edit]:
    kinds = [kind_of(side, failure.binding) for side in sides]
    is_text = [
        kind == "text" or text_literal(side) is not None for side, kind in zip(sides, kinds, strict=True)
    ]
    if operator(operation) == "+" and all(is_text) and _has_literal_text(operation):
        start = failure.binding.statement.position_of(operation)
        yield Edit(start, start + 1, "||")
    elif operator(operation) in ("+", "-") and kinds[0] == "timestamp" and number_literal(sides[1]):
        # `SYSDATE - 30` and `GETDATE() - 30` count days. On a column, MySQL would count seconds.
        if not column_references(sides[0]):
            yield failure.replace(sides[1], f"INTERVAL '{number_literal(sides[1])} day'")
    else:
        for side, kind in zip(sides, kinds, strict=True):
            if kind == "boolean":
                yield failure.cast(side, "int")
            elif kind == "number" and operator(operation) == "%":
                yield from _cast_once(side, "numeric", failure)
            else:
                yield from _read_text_as("numeric", side, failure)


def _has_literal_text(node: Any) -> bool:
    """Between two columns, + could be SQLite's sum as well as SQL Server's concatenation."""
    if operator(node) in ("+", "||"):
        return _has_literal_text(unwrap(node.lexpr)) or _has_literal_text(unwrap(node.rexpr))
    return text_literal(node) is not None

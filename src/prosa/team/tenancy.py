"""Whether a query that someone else saved may name rows that this user cannot see."""

import re
from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.knowledge import Knowledge
from prosa.catalog.references import reads_secured_rows
from prosa.postgres.expressions import (
    arguments,
    call_name,
    cast_type,
    is_comparison,
    number_literal,
    operands,
    operator,
    text_literal,
    uncast,
    walk,
)
from prosa.postgres.parsing import Statement, parse_statement, unwrap

# A date, a time, or no word at all.
_NAMES_NOTHING = re.compile(r"\W*|(19|20)\d\d-\d\d(-\d\d([ T][\d:.+-]+)?)?|\d\d:\d\d(:\d\d)?")
_TAKING_UNITS = ("date_trunc", "date_part", "extract", "to_char", "to_date", "to_timestamp", "timezone")


def names_others_rows(sql: str, knowledge: Knowledge) -> bool:
    """Where rows differ by role: any text that this one is not known to see, and any row picked by number."""
    if not reads_secured_rows(sql, knowledge.catalog):
        return False
    statement = parse_statement(sql)
    harmless = {part.location for part in _units(statement) if type(part) is pg.A_Const}
    texts = (text_literal(one) for one in statement.nodes["A_Const"] if one.location not in harmless)
    return any(
        text and not _NAMES_NOTHING.fullmatch(text) and not knowledge.values.exact(text) for text in texts
    ) or any(map(_picks_by_number, statement.nodes["A_Expr"]))


def _units(statement: Statement) -> Iterator[Any]:
    """Intervals, formats, time zones and JSON keys."""
    yield from (unwrap(cast.arg) for cast in statement.nodes["TypeCast"] if cast_type(cast) == "interval")
    for call in statement.nodes["FuncCall"]:
        yield from arguments(call) if call_name(call) in _TAKING_UNITS else ()
    yield from (unwrap(one.rexpr) for one in statement.nodes["A_Expr"] if operator(one) in ("->", "->>"))


def _picks_by_number(operation: Any) -> bool:
    """As `cliente_id = 4321` does, under a question that names that customer."""
    if not is_comparison(operation) and operation.kind not in (pg.AEXPR_OP_ANY, pg.AEXPR_OP_ALL):
        return False
    subject, values = operands(operation)
    sides = [uncast(side) for side in (subject, *values)]
    numbers = (part for side in sides for part in (walk(side) if type(side) is pg.A_ArrayExpr else [side]))
    has_column = any(type(side) is pg.ColumnRef for side in sides)
    return (
        operator(operation) in ("=", "<>")
        and has_column
        and any(number_literal(n) not in (None, "0") for n in numbers)
    )

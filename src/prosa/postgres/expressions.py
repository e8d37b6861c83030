"""Reading the nodes of a parsed statement. Every function takes and gives nodes unwrapped."""

from collections.abc import Iterable, Iterator
from typing import Any

import postgast
from google.protobuf.message import Message
from postgast import pg_query_pb2 as pg

from prosa.postgres.parsing import names, unwrap

MEASURE = "measure"
"""Prosa's own aggregate, which takes the name of a metric."""
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "="}
"""What a sign becomes when its sides change places."""
_AGGREGATES = frozenset(
    """array_agg avg bit_and bit_or bool_and bool_or corr count covar_pop covar_samp every json_agg
    json_object_agg jsonb_agg jsonb_object_agg max min mode percentile_cont percentile_disc stddev
    stddev_pop stddev_samp string_agg sum var_pop var_samp variance any_value measure""".split()  # noqa: SIM905
)
_NODE_FIELDS = {field.message_type.name: field.name for field in pg.Node.DESCRIPTOR.fields}
_LISTS = (pg.AEXPR_IN, pg.AEXPR_BETWEEN, pg.AEXPR_NOT_BETWEEN)
_PATTERNS = (pg.AEXPR_LIKE, pg.AEXPR_ILIKE)
_COMPARISONS = frozenset({"=", "<>", "<", "<=", ">", ">="})


def children(node: Any) -> Iterator[Any]:
    for field, value in node.ListFields():
        if field.message_type is not None:
            for child in [value] if isinstance(value, Message) else value:
                if (held := unwrap(child) if type(child) is pg.Node else child) is not None:
                    yield held


def walk(node: Any, stop_at: tuple[type, ...] = (pg.SelectStmt,)) -> Iterator[Any]:
    """The node and all beneath it; by default, not what is inside a subquery."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending.extend(child for child in children(current) if type(child) not in stop_at)


def column_references(node: Any) -> list[Any]:
    return [part for part in walk(node) if type(part) is pg.ColumnRef]


def call_name(node: Any) -> str:
    """Empty for what is not a call."""
    return str(node.funcname[-1].string.sval) if type(node) is pg.FuncCall else ""


def arguments(node: Any) -> list[Any]:
    return [unwrap(argument) for argument in node.args]


def is_aggregate(node: Any) -> bool:
    """A call that folds a group into one value; over a window it does not."""
    return call_name(node) in _AGGREGATES and not node.HasField("over")


def has_aggregate(node: Any) -> bool:
    return any(is_aggregate(part) for part in walk(node))


def operator(node: Any) -> str:
    """`=`, `/`, `~~` for LIKE, `=` for IN, `BETWEEN`; empty for what is not an operation."""
    return str(node.name[-1].string.sval) if type(node) is pg.A_Expr else ""


def operands(operation: Any) -> tuple[Any, list[Any]]:
    """The left side, and the right one as a list, which IN and BETWEEN need."""
    right = unwrap(operation.rexpr)
    return unwrap(operation.lexpr), [unwrap(n) for n in right.items] if type(right) is pg.List else [right]


def is_pattern_match(node: Any) -> bool:
    return type(node) is pg.A_Expr and node.kind in _PATTERNS


def is_comparison(node: Any) -> bool:
    if type(node) is not pg.A_Expr:
        return False
    return node.kind in _LISTS or (node.kind == pg.AEXPR_OP and operator(node) in _COMPARISONS)


def conjuncts(condition: Any) -> list[Any]:
    """The conditions that AND holds together."""
    if type(condition) is pg.BoolExpr and condition.boolop == pg.AND_EXPR:
        return [part for argument in arguments(condition) for part in conjuncts(argument)]
    return [] if condition is None else [condition]


def cast_type(node: Any) -> str:
    """As pg_type names it: `int4`, `date`. Empty for what is not a cast, and for an array."""
    is_scalar_cast = type(node) is pg.TypeCast and not node.type_name.array_bounds
    return names(node.type_name.names)[-1] if is_scalar_cast else ""


def uncast(node: Any) -> Any:
    return uncast(unwrap(node.arg)) if type(node) is pg.TypeCast else node


def text_literal(node: Any) -> str | None:
    """Also beneath a cast, as in `DATE '2026-01-31'`."""
    node = uncast(node)
    return str(node.sval.sval) if type(node) is pg.A_Const and node.HasField("sval") else None


def number_literal(node: Any) -> str | None:
    if type(node) is not pg.A_Const:
        return None
    return str(node.ival.ival) if node.HasField("ival") else node.fval.fval or None


def is_null_literal(node: Any) -> bool:
    return type(node) is pg.A_Const and bool(node.isnull)


def select_sql(select: Any) -> str:
    # Copied in, here and below: a constructor would decode its argument again, and stop at 100 levels.
    parsed = pg.ParseResult()
    parsed.stmts.add().stmt.select_stmt.CopyFrom(select)
    return postgast.deparse(parsed)


def expression_sql(node: Any) -> str:
    """The same text for the same expression, however it was laid out."""
    select = pg.SelectStmt(op=pg.SETOP_NONE)
    getattr(select.target_list.add().res_target.val, _NODE_FIELDS[type(node).__name__]).CopyFrom(node)
    return select_sql(select).removeprefix("SELECT ")


def from_sql(items: Iterable[Any]) -> str:
    """A FROM clause, keyword included; empty for no items."""
    part = pg.SelectStmt(op=pg.SETOP_NONE)
    for item in items:
        getattr(part.from_clause.add(), _NODE_FIELDS[type(item).__name__]).CopyFrom(item)
    return select_sql(part).removeprefix("SELECT")


def with_sql(select: Any) -> str:
    part = pg.SelectStmt(op=pg.SETOP_NONE)
    part.with_clause.CopyFrom(select.with_clause)
    return select_sql(part).rstrip().removesuffix("SELECT")

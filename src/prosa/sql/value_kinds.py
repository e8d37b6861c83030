"""What an expression gives, as far as the catalog tells without asking the server."""

from collections.abc import Iterable
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, BoundColumn
from prosa.catalog.model import Column
from prosa.postgres.expressions import (
    arguments,
    call_name,
    cast_type,
    is_aggregate,
    is_comparison,
    is_null_literal,
    is_pattern_match,
    operator,
)
from prosa.postgres.parsing import unwrap

# A kind is a column's `ValueKind`, "bigint" (whose sum is no longer whole), or "" when it is not known.
WHOLE = ("integer", "bigint")
NUMERIC = (*WHOLE, "number")
TEMPORAL = ("date", "timestamp")


def _by_name(names_by_kind: dict[str, str]) -> dict[str, str]:
    return {name: kind for kind, names in names_by_kind.items() for name in names.split()}


_TYPES = _by_name(
    {
        "integer": "int2 int4",
        "bigint": "int8",
        "number": "numeric float4 float8",
        "text": "text varchar bpchar",
        "boolean": "bool",
        "date": "date",
        "timestamp": "timestamp timestamptz",
    }
)
_RETURNS = _by_name(
    {
        "integer": "length char_length strpos position cardinality array_length ntile",
        "bigint": "count row_number rank dense_rank",
        "number": "extract date_part round floor ceil ceiling sqrt power",
        "text": "lower upper btrim ltrim rtrim substr substring left right concat replace split_part to_char",
        "date": "to_date make_date date",
        "timestamp": "now date_trunc to_timestamp",
    }
)
_KEEPS_ITS_KIND = frozenset({"min", "max", "abs", "lag", "lead", "first_value", "last_value"})
_CLOCKS = {
    pg.SVFOP_CURRENT_DATE: "date",
    pg.SVFOP_CURRENT_TIMESTAMP: "timestamp",
    pg.SVFOP_LOCALTIMESTAMP: "timestamp",
}
_SUMS = {"integer": "bigint", "bigint": "number", "number": "number"}


def kind_of(node: Any, binding: Binding) -> str:
    if isinstance(node, Column):
        return "bigint" if node.base_type == "bigint" else node.kind
    if found := node if isinstance(node, BoundColumn) else binding.field(node):
        return binding.remember("kind", found.definition, lambda: kind_of(found.definition, binding))
    match type(node):
        case pg.A_Const:
            return {"ival": "integer", "fval": "number", "boolval": "boolean"}.get(node.WhichOneof("val"), "")
        case pg.TypeCast:
            return _TYPES.get(cast_type(node), "")
        case pg.FuncCall:
            return _kind_of_call(node, binding)
        case pg.A_Expr:
            return _kind_of_operation(node, binding)
        case pg.CoalesceExpr | pg.MinMaxExpr:
            return _common_kind(arguments(node), binding)
        case pg.CaseExpr:
            return _common_kind(case_results(node), binding)
        case pg.SubLink if node.sub_link_type == pg.EXPR_SUBLINK:
            return _common_kind(binding.scope_of(unwrap(node.subselect)).outputs.values(), binding)
        case pg.BoolExpr | pg.NullTest | pg.SubLink:
            return "" if getattr(node, "sub_link_type", None) == pg.ARRAY_SUBLINK else "boolean"
        case pg.SQLValueFunction:
            return _CLOCKS.get(node.op, "")
    return ""


def case_results(case: Any) -> list[Any]:
    results = [unwrap(branch.result) for branch in arguments(case)] + [unwrap(case.defresult)]
    return [result for result in results if result is not None and not is_null_literal(result)]


def _kind_of_call(call: Any, binding: Binding) -> str:
    if (name := call_name(call)) in _RETURNS or not call.args:
        return _RETURNS.get(name, "")
    first = kind_of(unwrap(call.args[0]), binding)
    if name == "avg":
        return "number" if first in NUMERIC else ""
    if name == "sum":
        return _SUMS.get(first, "")
    return first if name in _KEEPS_ITS_KIND else ""


def _kind_of_operation(operation: Any, binding: Binding) -> str:
    symbol = operator(operation)
    if operation.kind == pg.AEXPR_NULLIF:
        return kind_of(unwrap(operation.lexpr), binding)
    if is_comparison(operation) or is_pattern_match(operation):
        return "boolean"
    if symbol in ("->>", "#>>"):
        return "text"
    sides = [unwrap(side) for side in (operation.lexpr, operation.rexpr)]
    kinds = [kind_of(side, binding) for side in sides if side is not None]
    if symbol == "||":
        return "text" if "text" in kinds else ""
    if symbol == "-" and kinds == ["date", "date"]:
        return "integer"
    return _widest(kinds) if symbol in ("+", "-", "*", "/", "%") else ""


def _common_kind(nodes: Iterable[Any], binding: Binding) -> str:
    kinds = {kind_of(node, binding) for node in nodes}
    return kinds.pop() if len(kinds) == 1 else _widest(kinds)


def _widest(kinds: Iterable[str]) -> str:
    return max(kinds, key=NUMERIC.index, default="") if set(kinds) <= set(NUMERIC) else ""


def may_be_null(node: Any, binding: Binding) -> bool:
    if isinstance(node, Column):
        return node.nullable
    if found := node if isinstance(node, BoundColumn) else binding.field(node):
        source = found.definition
        return found.relation.optional or binding.remember(
            "null", source, lambda: may_be_null(source, binding)
        )
    match type(node):
        case pg.A_Const:
            return is_null_literal(node)
        case pg.TypeCast:
            return may_be_null(unwrap(node.arg), binding)
        case pg.CoalesceExpr:
            return all(may_be_null(argument, binding) for argument in arguments(node))
        case pg.A_Expr if operator(node) in ("+", "-", "*", "/", "||") and node.HasField("lexpr"):
            return may_be_null(unwrap(node.lexpr), binding) or may_be_null(unwrap(node.rexpr), binding)
        case pg.FuncCall if _RETURNS.get(call_name(node)) == "bigint":
            return False
        case pg.FuncCall if is_aggregate(node) or call_name(node) in _RETURNS:
            return node.HasField("agg_filter") or any(may_be_null(one, binding) for one in arguments(node))
    return True

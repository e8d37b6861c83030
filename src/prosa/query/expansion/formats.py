"""The format of each column of a result, where what it is made of leaves no doubt."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, BoundColumn, Scope
from prosa.catalog.model import Column
from prosa.core.results import ResultColumn
from prosa.postgres.expressions import arguments, call_name, is_null_literal, number_literal, operator
from prosa.postgres.parsing import unwrap
from prosa.semantic.roles import NUMBER_TYPES

_KEEP_ANY = frozenset({"min", "max", "abs", "lag", "lead", "first_value", "last_value", "any_value"})
_NOT_MONEY = ("", "percent", "integer")
# Where the SQL cannot show it, a comment after an output says it, and so goes wherever the query does.
_STATED = re.compile(r'(?:"([^"]{1,63})"|\b(\w{1,63})) /\* format: ([A-Z]{3}|percent|integer) \*/')


def add_formats(binding: Binding, columns: Sequence[ResultColumn]) -> None:
    if binding.catalog.has_formats:
        formats = _of_outputs(binding.top)
        for column, found in zip(columns, formats, strict=True) if len(formats) == len(columns) else ():
            column.format = found if found and column.type in (*NUMBER_TYPES, "money") else None
        stated = {quoted or bare: found for quoted, bare, found in _STATED.findall(binding.statement.text)}
        for column in columns:
            column.format = stated.get(column.name, column.format)


def _of_outputs(scope: Scope) -> list[str]:
    select, binding = scope.select, scope.binding
    if select.HasField("larg"):
        left, right = (_of_outputs(binding.scope_of(side)) for side in (select.larg, select.rarg))
        return [a if a == b else "" for a, b in zip(left, right, strict=False)]
    if scope.has_star:
        return [] if scope.has_unknown_outputs else [_of(made, binding) for made in scope.outputs.values()]
    return [_of(unwrap(target.val), binding) for target in scope.targets]


def _of(node: Any, binding: Binding) -> str:
    if isinstance(node, Column):
        return node.format
    if isinstance(node, BoundColumn):
        return _of(node.definition, binding)
    return "" if node is None else binding.remember("format", node, lambda: _work_out(node, binding))


def _work_out(node: Any, binding: Binding) -> str:
    if type(node) is pg.ColumnRef:
        return _of(binding.field(node), binding)
    if type(node) is pg.TypeCast:
        return _of(unwrap(node.arg), binding)
    if type(node) in (pg.CoalesceExpr, pg.MinMaxExpr):
        return _shared(arguments(node), binding)
    if type(node) is pg.CaseExpr:
        return _shared([*(unwrap(when.result) for when in arguments(node)), unwrap(node.defresult)], binding)
    if type(node) is pg.SubLink and node.sub_link_type == pg.EXPR_SUBLINK:
        return "".join(_of_outputs(binding.scope_of(unwrap(node.subselect)))[:1])
    if type(node) is pg.A_Expr:
        return _of_arithmetic(node, binding)
    if metric := binding.metric(node):
        return metric.format
    name = call_name(node)
    found = _of(unwrap(node.args[0]), binding) if name and node.args else ""
    lost = {"sum": "percent", "avg": "integer", "round": None}
    return found if name in _KEEP_ANY or found != lost.get(name, found) else ""


def _of_arithmetic(node: Any, binding: Binding) -> str:
    left, right = unwrap(node.lexpr), unwrap(node.rexpr)
    if node.kind == pg.AEXPR_NULLIF:
        return _of(left, binding)
    if operator(node) in ("+", "-"):
        return _shared([left, right], binding)
    a, b = _of(left, binding), _of(right, binding)
    # Money times a quantity or a share, or over a count, is money. Over anything else it may be a ratio.
    if operator(node) == "/":
        return a if a not in _NOT_MONEY and (b == "integer" or call_name(right) == "count") else ""
    money = [one for one in (a, b) if one not in _NOT_MONEY]
    return money[0] if operator(node) == "*" and len(money) == 1 and a and b else ""


def _shared(nodes: Iterable[Any], binding: Binding) -> str:
    figures = (n for n in nodes if n is not None and not is_null_literal(n) and number_literal(n) != "0")
    formats = {_of(node, binding) for node in figures}
    return formats.pop() if len(formats) == 1 else ""

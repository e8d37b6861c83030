"""Rules on calls, wherever they stand and however they are spelled."""

from collections.abc import Iterable

from postgast.pg_query_pb2 import COERCE_SQL_SYNTAX

from prosa.catalog.measures import is_measure
from prosa.catalog.model import Catalog, Function
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.parsing import Statement, names
from prosa.sql.guard.verdicts import objection_to

_OPERATOR_FIELDS = {"A_Expr": "name", "SubLink": "oper_name", "SortBy": "use_op"}


def reachable(name: list[str], catalog: Catalog) -> list[Function]:
    schemas = name[-2:-1] or catalog.search_path
    return [function for function in catalog.functions.get(name[-1], ()) if function.schema in schemas]


def taking(count: int, functions: Iterable[Function]) -> list[Function]:
    return [function for function in functions if function.min_arguments <= count <= function.max_arguments]


def refuse_any_unsafe(functions: Iterable[Function], catalog: Catalog) -> None:
    """Only the server knows which overload it will pick, so each must be safe."""
    for function in functions:
        if objection := objection_to(function, catalog):
            raise ToolError(ErrorKind.REFUSED, f"The function {function.name} {objection}.")


def refuse_unsafe_calls(statement: Statement, catalog: Catalog) -> None:
    for call in statement.nodes["FuncCall"]:
        overloads = reachable(names(call.funcname), catalog)
        if call.funcname[-1].string.sval == "pg_typeof":
            _refuse_unless_only_printed(call.location, statement)
            overloads = [function for function in overloads if not function.built_in]
        count = len(call.args) + (len(call.agg_order) if call.agg_within_group else 0)
        refuse_any_unsafe(taking(count, overloads) or overloads, catalog)


def _refuse_unless_only_printed(location: int, statement: Statement) -> None:
    """A number that meets the result of `pg_typeof` becomes a type's name, that of a hidden table too."""
    printed = [target.res_target.val for target in statement.tree.target_list]
    printed += [cast.arg for cast in statement.nodes["TypeCast"] if names(cast.type_name.names) == ["text"]]
    if not any(node.HasField("func_call") and node.func_call.location == location for node in printed):
        raise ToolError(ErrorKind.REFUSED, "Write pg_typeof(...)::text here.")


def refuse_unsafe_operators(statement: Statement, catalog: Catalog) -> None:
    for kind, field in _OPERATOR_FIELDS.items():
        for node in statement.nodes[kind]:
            for symbol in names(getattr(node, field))[-1:]:
                refuse_any_unsafe(catalog.operators.get(symbol, ()), catalog)


def require_known_functions(statement: Statement, catalog: Catalog) -> None:
    for call in statement.nodes["FuncCall"]:
        if is_measure(call, catalog):
            continue
        # The grammar names the function behind EXTRACT and the like, and an older server may use another.
        if call.funcformat != COERCE_SQL_SYNTAX and not reachable(name := names(call.funcname), catalog):
            raise ToolError(
                ErrorKind.UNDEFINED_FUNCTION,
                f"function {'.'.join(name)} does not exist",
                sqlstate="42883",
                position=statement.position_of(call),
            )

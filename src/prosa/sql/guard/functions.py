"""Rules on calls, wherever they stand and however they are spelled."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from prosa.catalog.model import Catalog, Function
from prosa.errors import ErrorKind, ToolError
from prosa.sql.guard.verdicts import objection_to
from prosa.sql.parsing import Statement, names, unwrap
from prosa.sql.scopes import table_references

_OPERATOR_FIELDS = {"A_Expr": "name", "SubLink": "oper_name", "SortBy": "use_op"}


def _reachable(
    known: Mapping[str, tuple[Function, ...]], name: list[str], catalog: Catalog
) -> list[Function]:
    schemas = name[-2:-1] or catalog.search_path
    return [function for function in known.get(name[-1], ()) if function.schema in schemas]


def _taking(count: int, functions: Iterable[Function]) -> list[Function]:
    return [function for function in functions if function.min_arguments <= count <= function.max_arguments]


def _refuse_any_unsafe(functions: Iterable[Function], catalog: Catalog) -> None:
    """Only the server knows which overload it will pick, so each must be safe."""
    for function in functions:
        if objection := objection_to(function, catalog):
            raise ToolError(ErrorKind.REFUSED, f"The function {function.name} {objection}.")


def refuse_unsafe_calls(statement: Statement, catalog: Catalog) -> None:
    for call in statement.nodes["FuncCall"]:
        overloads = _reachable(catalog.functions, names(call.funcname), catalog)
        count = len(call.args) + (len(call.agg_order) if call.agg_within_group else 0)
        _refuse_any_unsafe(_taking(count, overloads) or overloads, catalog)


def refuse_unsafe_field_calls(statement: Statement, catalog: Catalog) -> None:
    """`(x).f` and `alias.f` call `f(x)` unless there is a field of that name."""
    for indirection in statement.nodes["A_Indirection"]:
        for field in names(indirection.indirection):
            _refuse_any_unsafe(_taking(1, _reachable(catalog.functions, [field], catalog)), catalog)
    for reference in statement.nodes["ColumnRef"]:
        *path, field = names(reference.fields)
        if path and field in catalog.functions:
            functions = _taking(1, _reachable(catalog.functions, [field], catalog))
            unsafe = [function for function in functions if objection_to(function, catalog)]
            if unsafe and not _is_surely_a_column(path[-1], field, statement, catalog):
                _refuse_any_unsafe(unsafe, catalog)


def _is_surely_a_column(alias: str, column: str, statement: Statement, catalog: Catalog) -> bool:
    """Whether everything that goes by this alias, in any scope, has the column."""
    offers = list(_columns_under(alias, statement, catalog))
    return bool(offers) and all(column in columns for columns in offers)


def _columns_under(alias: str, statement: Statement, catalog: Catalog) -> Iterator[Iterable[str]]:
    nodes = statement.nodes
    tables = {reference.location for reference in table_references(statement)}
    for reference in nodes["RangeVar"]:
        if (reference.alias.aliasname or reference.relname) != alias:
            continue
        if reference.alias.colnames:
            yield names(reference.alias.colnames)
        elif reference.location in tables:
            table = catalog.resolve(reference.schemaname, reference.relname)
            yield table.columns if table else ()
        else:
            for cte in nodes["CommonTableExpr"]:
                if cte.ctename == reference.relname:
                    yield names(cte.aliascolnames) or _output_names(cte.ctequery)
    for subquery in nodes["RangeSubselect"]:
        if subquery.alias.aliasname == alias:
            yield names(subquery.alias.colnames) or _output_names(subquery.subquery)
    for kind in ("RangeFunction", "RangeTableFunc", "JsonTable", "JoinExpr"):
        for item in nodes[kind]:
            # With no alias, a function in FROM goes by a name that only the server works out.
            if item.alias.aliasname == alias or (kind != "JoinExpr" and not item.alias.aliasname):
                yield names(item.alias.colnames)
    if any(join.join_using_alias.aliasname == alias for join in nodes["JoinExpr"]):
        yield ()


def _output_names(query: Any) -> list[str]:
    select = query.select_stmt
    while select.HasField("larg"):
        select = select.larg
    targets = [unwrap(node) for node in select.target_list]
    return [target.name or "".join(names(target.val.column_ref.fields)[-1:]) for target in targets]


def refuse_unsafe_operators(statement: Statement, catalog: Catalog) -> None:
    for kind, field in _OPERATOR_FIELDS.items():
        for node in statement.nodes[kind]:
            for symbol in names(getattr(node, field))[-1:]:
                _refuse_any_unsafe(catalog.operators.get(symbol, ()), catalog)


def require_known_functions(statement: Statement, catalog: Catalog) -> None:
    for call in statement.nodes["FuncCall"]:
        if not _reachable(catalog.functions, name := names(call.funcname), catalog):
            raise ToolError(
                ErrorKind.UNDEFINED_FUNCTION,
                f"function {'.'.join(name)} does not exist",
                sqlstate="42883",
                position=statement.position_of(call),
            )

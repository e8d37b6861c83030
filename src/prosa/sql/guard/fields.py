"""The rule on `(x).f` and `alias.f`, which mean the call or cast `f(x)` unless there is such a field."""

from collections.abc import Iterable, Iterator
from typing import Any

from postgast.pg_query_pb2 import COERCE_EXPLICIT_CALL

from prosa.catalog.model import Catalog
from prosa.catalog.references import table_references
from prosa.core.errors import ToolError
from prosa.postgres.parsing import Statement, names, unwrap
from prosa.sql.guard.functions import reachable, refuse_any_unsafe, taking
from prosa.sql.guard.relations import refuse_catalog_type


def refuse_unsafe_field_calls(statement: Statement, catalog: Catalog) -> None:
    for indirection in statement.nodes["A_Indirection"]:
        for field in names(indirection.indirection):
            _refuse_as_call(field, catalog, of_row=False)
    # Only a function in FROM can make its alias stand for a plain value. Any other alias is a row.
    of_functions = {_alias_of(item) for item in statement.nodes["RangeFunction"]}
    for *path, field in {tuple(names(reference.fields)) for reference in statement.nodes["ColumnRef"]}:
        try:
            if path:
                _refuse_as_call(field, catalog, of_row=of_functions.isdisjoint((path[-1], None)))
        except ToolError:
            if not _is_surely_a_column(path[-1], field, statement, catalog):
                raise


def _refuse_as_call(name: str, catalog: Catalog, of_row: bool) -> None:
    functions = taking(1, reachable([name], catalog))
    refuse_any_unsafe((function for function in functions if function.takes_row or not of_row), catalog)
    if not of_row:
        refuse_catalog_type([name], catalog)


def _alias_of(function_in_from: Any) -> str | None:
    """None when only the server can work it out."""
    call = unwrap(function_in_from.functions[0]).items[0].func_call
    own_name = names(call.funcname)[-1] if call.funcformat == COERCE_EXPLICIT_CALL else None
    return function_in_from.alias.aliasname or own_name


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
    for function in nodes["RangeFunction"]:
        if _alias_of(function) in (alias, None):
            yield names(function.alias.colnames) or [node.column_def.colname for node in function.coldeflist]
    for kind in ("RangeTableFunc", "JsonTable", "JoinExpr"):
        for item in nodes[kind]:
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

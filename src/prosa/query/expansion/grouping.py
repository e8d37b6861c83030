"""`GROUP BY c.id` lets a query select `c.nome` from a table, but not from a subquery. This restores it."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding, BoundColumn, Relation, Scope
from prosa.postgres.expressions import arguments, children, expression_sql, is_aggregate, walk
from prosa.postgres.parsing import names, unwrap
from prosa.postgres.quoting import quote_name
from prosa.postgres.splicing import AFTER_GROUP_BY, Splice
from prosa.query.expansion.tables import Readings

_WITHOUT_EQUALITY = frozenset({"json", "xml", "point", "line", "lseg", "box", "path", "polygon", "circle"})


def keep_dependent_columns(binding: Binding, splice: Splice, readings: Readings) -> None:
    for select in binding.statement.nodes["SelectStmt"]:
        if not select.group_clause:
            continue
        scope = binding.scope_of(select)
        keys = [part for key in scope.group_keys for part in _flattened(key)]
        grouped = {found for key in keys for found in _meant(key, scope)}
        settled = [
            relation
            for relation in scope.relations
            if relation.table
            and (reading := readings.get(relation.item.location))
            and not reading.added
            and any(all(BoundColumn(relation, name) in grouped for name in key) for key in _keys(relation))
        ]
        if settled:
            _group_by_the_rest(scope, keys, grouped, settled, splice)


def _keys(relation: Relation) -> list[tuple[str, ...]]:
    table = relation.table
    assert table
    filled = [key for key in table.enforced_keys if not any(table.columns[name].nullable for name in key)]
    return [table.primary_key, *filled] if table.primary_key else filled


def _flattened(key: Any) -> list[Any]:
    is_list = type(key) is pg.RowExpr and key.row_format == pg.COERCE_IMPLICIT_CAST
    return [part for argument in arguments(key) for part in _flattened(argument)] if is_list else [key]


def _meant(key: Any, scope: Scope) -> list[BoundColumn]:
    if type(key) is pg.A_Const and scope.has_star:
        key = next(iter(list(scope.outputs.values())[key.ival.ival - 1 :]), None)
    found = key if isinstance(key, BoundColumn) else scope.binding.field(key)
    return [found] if found else []


def _group_by_the_rest(
    scope: Scope, keys: list[Any], grouped: set[BoundColumn], settled: list[Relation], splice: Splice
) -> None:
    # A column of ROLLUP is NULL in the totals, and must stay so.
    for key in keys:
        if type(key) is pg.GroupingSet:
            grouped = grouped.union(*(_meant(scope.output_meant_by(part), scope) for part in walk(key)))
    added: dict[str, None] = {}
    for reference in _ungrouped_references(scope, keys):
        *path, name = names(reference.fields)
        if not name:
            starred = [one for one in settled if not path or one.alias == path[-1]]
            columns = (BoundColumn(one, column) for one in starred for column in one.columns)
            added |= dict.fromkeys(column.sql for column in columns if column not in grouped)
        elif not (column := scope.binding.field(reference)):
            added |= dict.fromkeys(quote_name(name) for one in settled if not path and one.alias == name)
        elif column.relation in settled and column not in grouped:
            if column.definition.base_type in _WITHOUT_EQUALITY:
                _take_any(scope, reference, column, splice)
            else:
                added[column.sql] = None
    if added:
        splice.append(_end_of_group_by(scope, splice), f", {', '.join(added)}")


def _ungrouped_references(scope: Scope, keys: list[Any]) -> Iterator[Any]:
    select = scope.select
    computed = {expression_sql(key) for key in keys if type(key) in (pg.FuncCall, pg.A_Expr, pg.TypeCast)}
    clauses = (*select.target_list, *select.sort_clause, *select.distinct_clause, *select.window_clause)
    pending = [(node, True) for node in map(unwrap, (*clauses, select.having_clause)) if node is not None]
    while pending:
        node, is_own = pending.pop()
        if type(node) is pg.ColumnRef:
            if is_own or names(node.fields) != [""]:
                yield node
        elif not (is_own and is_aggregate(node)) and not (
            computed
            and type(node) in (pg.FuncCall, pg.A_Expr, pg.TypeCast)
            and expression_sql(node) in computed
        ):
            pending += [(child, is_own and type(child) is not pg.SelectStmt) for child in children(node)]


def _take_any(scope: Scope, reference: Any, column: BoundColumn, splice: Splice) -> None:
    is_output = any(not target.name and unwrap(target.val) is reference for target in scope.targets)
    first = splice.at(reference)
    alias = f" AS {quote_name(column.name)}" if is_output else ""
    splice.replace(first, splice.name_end(first), f"(array_agg({column.sql}))[1]{alias}")


def _end_of_group_by(scope: Scope, splice: Splice) -> int:
    parts = walk(unwrap(scope.select.group_clause[0]), stop_at=())
    place = min(splice.at(part) for part in parts if getattr(part, "location", 0) > 0)
    while (splice.kind(place - 2), splice.kind(place - 1)) != (pg.GROUP_P, pg.BY):
        place -= 1
    return splice.last_before(place, AFTER_GROUP_BY)

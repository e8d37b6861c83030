"""A formula over a table that FROM lacks. Its rows are set under those of the table that FROM has.

They then meet the same joins, conditions and groups, and each metric still reads only its own rows. That
holds only for columns that mean the same in both: the date, keys to the same table, and the same codes.
"""

from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.catalog.measures import measure_calls
from prosa.catalog.model import Column, Table
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.expressions import conjuncts, is_aggregate, operator, walk
from prosa.postgres.parsing import names, unwrap
from prosa.query.expansion.tables import Reading, Rows


def rows_beside(reading: Reading, anchor: Relation, table: Table, scope: Scope, written: str) -> Rows:
    if known := next((rows for rows in reading.added if rows.table is table), None):
        return known

    def refusal(cause: str) -> ToolError:
        return ToolError(
            ErrorKind.INVALID_QUERY,
            f"{written} also reads {table.sql_name}, {cause}. "
            "Take MEASURE of each of its metrics in a CTE of its own, and join the two.",
        )

    assert anchor.table
    if _counts_other_rows(anchor, scope):
        raise refusal("so it cannot stand beside figures that are not over the same tables")
    reading.columns = _columns_read(anchor, scope)
    columns = {}
    for name in reading.columns:
        if not (counterpart := _counterpart(anchor.table, name, table)):
            raise refusal(f"which has nothing like {anchor.alias}.{name}")
        columns[name] = counterpart
    reading.added.append(Rows(table, table.stored.key, columns))
    return reading.added[-1]


def refuse_uneven_sides(sides: list[Relation], scope: Scope, written: str) -> None:
    """With both tables in FROM, a group or a condition on only one would meet all the rows of the other."""
    links, narrowing = _links_and_conditions(scope)
    dates = {BoundColumn(side, side.table.date) for side in sides if side.table and side.table.date}
    narrowing |= dates & scope.fields_in(scope.select)
    grouped = {field for key in scope.group_keys for field in scope.fields_in(key)}
    for side in sides:
        reached = _reached(side, sides, links)
        uneven = (grouped - reached) | {
            one for one in narrowing - reached if _alike(one, side) not in narrowing
        }
        if uneven:
            others = ", ".join(other.alias for other in sides[1:])
            raise ToolError(
                ErrorKind.INVALID_QUERY,
                f"{min(field.sql for field in uneven)} narrows only one side of {written}. "
                f"Leave {others} out of FROM: the metric reads it by itself.",
            )


def _links_and_conditions(scope: Scope) -> tuple[list[set[BoundColumn]], set[BoundColumn]]:
    """The columns that each equality between tables ties together, and those that WHERE tests otherwise."""
    links: list[set[BoundColumn]] = []
    joining: list[Any] = []
    for join, left, right in scope.joins:
        joining += conjuncts(unwrap(join.quals))
        for name in names(join.using_clause):
            links.append({BoundColumn(one, name) for one in left + right if name in one.columns})
    tested: set[BoundColumn] = set()
    for place, condition in enumerate([*scope.filters, *joining]):
        fields = scope.fields_in(condition)
        if operator(condition) == "=" and len({field.relation for field in fields}) > 1:
            links.append(fields)
        elif place < len(scope.filters):
            tested |= fields
    return links, tested


def _reached(side: Relation, sides: list[Relation], links: list[set[BoundColumn]]) -> set[BoundColumn]:
    """The columns that say something of this side's rows. Of another side, only those tied to them."""
    reached: set[BoundColumn] = set()
    found = {BoundColumn(side, name) for name in side.columns}
    while found:
        reached |= found
        tied = {field for link in links if link & reached for field in link}
        whole = {field.relation for field in tied}.difference(sides)
        found = (tied | {BoundColumn(one, name) for one in whole for name in one.columns}) - reached
    return reached


def _alike(field: BoundColumn, side: Relation) -> BoundColumn | None:
    if not field.relation.table or not side.table:
        return None
    found = _counterpart(field.relation.table, field.name, side.table)
    return BoundColumn(side, found.name) if found else None


def _counts_other_rows(anchor: Relation, scope: Scope) -> bool:
    """A plain aggregate would count the added rows, and a third table's metric the rows that they reach."""
    binding = scope.binding
    measures = measure_calls(binding.statement, binding.catalog)
    calls = [node for node in walk(scope.select) if type(node) is pg.FuncCall and not node.HasField("over")]
    if any(call not in measures and (is_aggregate(call) or _may_be_aggregate(call, scope)) for call in calls):
        return True
    others = {one.table.stored.key for one in scope.relations if one.table and one is not anchor}
    metrics = filter(None, (binding.metric(call) for call in calls))
    return any(binding.catalog.tables[part.table].stored.key in others for m in metrics for part in m.parts)


def _may_be_aggregate(call: pg.FuncCall, scope: Scope) -> bool:
    overloads = scope.binding.catalog.functions.get(names(call.funcname)[-1], ())
    return not all(function.built_in for function in overloads)


def _columns_read(anchor: Relation, scope: Scope) -> list[str]:
    binding = scope.binding
    keys = [unwrap(unwrap(sort).node) for sort in scope.select.sort_clause]
    outputs = [key for key in keys if scope.output_meant_by(key) is not key]
    references = (one for one in binding.statement.nodes["ColumnRef"] if not any(one is k for k in outputs))
    read = {column.name for column in map(binding.field, references) if column and column.relation is anchor}
    return [name for name in anchor.columns if name in read or name in scope.merged_columns]


def _counterpart(anchor: Table, name: str, other: Table) -> Column | None:
    if name == anchor.date:
        found = other.columns.get(other.date)
        return found if found and found.kind == anchor.columns[name].kind else None
    if targets := _targets(anchor, name):
        alike = [column for column in other.columns.values() if targets & _targets(other, column.name)]
        if len(alike) == 1 and alike[0].values == anchor.columns[name].values:
            return alike[0]
    found = other.columns.get(name)
    return found if found and found.values and found.values == anchor.columns[name].values else None


def _targets(table: Table, name: str) -> set[tuple[object, str]]:
    """What a column refers to, unless its table has two keys to there, as with buyer and seller."""
    targets = [key.target for key in table.foreign_keys]
    return {
        (key.target, key.target_columns[key.columns.index(name)])
        for key in table.foreign_keys
        if name in key.columns and targets.count(key.target) == 1
    }

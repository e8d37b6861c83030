"""Sending back a join that multiplies two big tables, before it fills the server's disk.

The planner is asked only when the tree gives cause, so most queries pay nothing.
"""

from collections.abc import Callable, Iterator
from typing import Any

from prosa.catalog.binding import Binding, BoundColumn, Relation, Scope
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.database import Plan
from prosa.postgres.expressions import conjuncts, operands, operator
from prosa.postgres.parsing import names, unwrap

MAX_JOINED_ROWS = 20_000_000
_GROWTH = 50
# Reading a row costs the planner at least this. A plan that costs less stops early, at a LIMIT.
_COST_OF_A_ROW = 0.01


def refuse_runaway_join(binding: Binding, plan_of: Callable[[], Plan]) -> None:
    nodes = binding.statement.nodes
    if len(nodes["RangeVar"]) < 2:
        return
    if not any(_has_loose_relations(binding.scope_of(select)) for select in nodes["SelectStmt"]):
        return
    plan = plan_of()
    rows = max(_multiplied_rows(plan), default=0)
    if rows > MAX_JOINED_ROWS and plan["Total Cost"] > MAX_JOINED_ROWS * _COST_OF_A_ROW:
        raise ToolError(
            ErrorKind.TOO_LARGE,
            f"Not run: a join would multiply its tables into about {rows:,.0f} rows. "
            "Join every table by its key, or aggregate each one before joining.",
        )


def _multiplied_rows(plan: Plan) -> Iterator[float]:
    children = plan.get("Plans", ())
    if "Join Type" in plan and plan["Plan Rows"] > _GROWTH * max(child["Plan Rows"] for child in children):
        yield plan["Plan Rows"]
    for child in children:
        yield from _multiplied_rows(child)


def _has_loose_relations(scope: Scope) -> bool:
    """Whether the conditions leave the tables and subqueries of a FROM clause in more than one group."""
    groups = [{relation} for relation in scope.relations if relation.table or relation.query]
    if len(groups) < 2:
        return False
    for tied in _ties(scope):
        touched = [group for group in groups if group & tied]
        groups = [group for group in groups if not group & tied] + [tied.union(*touched)]
    return sum(any(relation.table or relation.query for relation in group) for group in groups) > 1


def _ties(scope: Scope) -> Iterator[set[Relation]]:
    conditions = list(scope.filters)
    for join, left, right in scope.joins:
        conditions += conjuncts(unwrap(join.quals))
        if join.is_natural:
            shared = {name for relation in left for name in relation.columns}
            yield {*left, *(relation for relation in right if not shared.isdisjoint(relation.columns))}
        for name in names(join.using_clause):
            columns = [BoundColumn(relation, name) for relation in left + right if name in relation.columns]
            if not _many_to_many(columns):
                yield {column.relation for column in columns}
    for condition in conditions:
        if not _many_to_many(_equated(condition, scope)):
            yield {column.relation for column in scope.fields_in(condition)}


def _equated(condition: Any, scope: Scope) -> list[BoundColumn]:
    if operator(condition) != "=":
        return []
    left, right = operands(condition)
    return [column for side in (left, *right) if (column := scope.binding.field(side))]


def _many_to_many(columns: list[BoundColumn]) -> bool:
    """Two columns, neither a key, of big tables. Only with statistics is the planner's guess worth having."""
    pairs = 1
    for column in columns:
        table = column.relation.table
        if not table or not table.estimated_rows or (column.name,) in table.unique_keys:
            return False
        pairs *= table.estimated_rows
    return len(columns) == 2 and pairs > MAX_JOINED_ROWS

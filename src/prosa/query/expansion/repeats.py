"""Whether a query's joins can repeat a table's rows. Only keys that the server enforces rule that out."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.catalog.model import Table
from prosa.postgres.expressions import call_name, conjuncts, operator, walk
from prosa.postgres.parsing import unwrap

Key = tuple[str, ...]

_TIMES_SMALLER = 50
_MAX_CHECKED_ROWS = 50_000


def may_repeat(relation: Relation, scope: Scope) -> bool:
    return _keys_relied_on(relation, scope, lambda table: table.enforced_keys) is None


def doubtful_keys(relation: Relation, scope: Scope) -> list[tuple[Table, Key]]:
    """The notes' keys that rule repeats out if they hold. Empty unless it is quick to see that they do."""
    rows = relation.table.estimated_rows or 0 if relation.table else 0
    most = min(rows // _TIMES_SMALLER, _MAX_CHECKED_ROWS)

    def keys_of(table: Table) -> Sequence[Key]:
        is_small = table.kind == "table" and 0 < (table.estimated_rows or 0) <= most
        return (*table.enforced_keys, *table.unique_keys) if is_small else table.enforced_keys

    found = _keys_relied_on(relation, scope, keys_of) or ()
    return [(table, key) for table, key in found if key not in table.enforced_keys]


def _keys_relied_on(
    relation: Relation, scope: Scope, keys_of: Callable[[Table], Sequence[Key]]
) -> list[tuple[Table, Key]] | None:
    """One for each other table of FROM, through which a row has at most one partner there."""
    if _groups_by_a_set(scope):
        return None
    links = list(_links(scope))
    settled: dict[Relation, tuple[Table, Key]] = {}
    while rest := [one for one in scope.relations if one is not relation and one not in settled]:
        fixed = {column for column, source in links if source.relation in (relation, *settled)}
        found = {
            one: (one.table, key)
            for one in rest
            if one.table and one.table.stored.key not in scope.binding.catalog.inherited
            for key in reversed(keys_of(one.table))
            if all(BoundColumn(one, name) in fixed for name in key)
        }
        if not found:
            return None
        settled |= found
    return list(settled.values())


def _groups_by_a_set(scope: Scope) -> bool:
    """`GROUP BY unnest(tags)` repeats rows as a join does."""
    select, functions = scope.select, scope.binding.catalog.functions
    clauses = (*select.group_clause, *select.target_list) if select.group_clause else ()
    calls = filter(None, (call_name(part) for clause in clauses for part in walk(unwrap(clause))))
    return any(function.returns_set for name in calls for function in functions.get(name, ()))


def _links(scope: Scope) -> Iterator[tuple[BoundColumn, BoundColumn]]:
    """Each column with one that fixes its value."""
    yield from _equalities(scope.filters, scope)
    for join, left, right in scope.joins:
        for column, source in _equalities(conjuncts(unwrap(join.quals)), scope):
            # An outer join's condition says nothing of the other tables on either side.
            sides = ((left, right), (right, left))
            if join.jointype == pg.JOIN_INNER or any(
                own == [column.relation] and source.relation in other for own, other in sides
            ):
                yield column, source


def _equalities(conditions: list[Any], scope: Scope) -> Iterator[tuple[BoundColumn, BoundColumn]]:
    for condition in conditions:
        if operator(condition) == "=" and condition.kind == pg.AEXPR_OP:
            a, b = (scope.binding.field(unwrap(side)) for side in (condition.lexpr, condition.rexpr))
            if a and b and a.relation.table and b.relation.table and _type(a) == _type(b):
                yield from ((a, b), (b, a))


def _type(column: BoundColumn) -> str:
    """A cast may make two keys equal."""
    stored = column.definition
    return "integer" if stored.kind == "integer" else str(stored.base_type.partition("(")[0])

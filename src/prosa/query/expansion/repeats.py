"""Whether a query's joins can repeat a table's rows. Only keys that the server enforces rule that out."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.postgres.expressions import conjuncts, operator
from prosa.postgres.parsing import unwrap


def may_repeat(relation: Relation, scope: Scope) -> bool:
    links = list(_links(scope))
    settled, rest = [relation], [other for other in scope.relations if other is not relation]
    while rest:
        fixed = {column for column, source in links if source.relation in settled}
        if not (found := [one for one in rest if _is_fixed(one, fixed, scope)]):
            return True
        settled, rest = settled + found, [one for one in rest if one not in found]
    return False


def _is_fixed(relation: Relation, fixed: set[BoundColumn], scope: Scope) -> bool:
    table = relation.table
    if not table or table.stored.key in scope.binding.catalog.inherited:
        return False
    return any(all(BoundColumn(relation, name) in fixed for name in key) for key in table.enforced_keys)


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

"""Columns given the wrong table, or none where one is needed."""

from collections.abc import Iterator
from typing import Any

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.postgres.expressions import column_references, is_comparison
from prosa.postgres.parsing import names, unwrap
from prosa.sql.dependencies import equal_to, fixed_by, grouped_fields
from prosa.sql.repairs.failed_query import FailedQuery
from prosa.sql.repairs.names import fields_of, name_span, relations_called, spelled_like, squeezed
from prosa.sql.repairs.text import Edit


def move_column_to_its_table(failure: FailedQuery) -> Iterator[Edit]:
    """`p.nome`, where only `c` has a `nome`."""
    for reference in failure.blamed("ColumnRef"):
        *path, name = names(reference.fields)
        scope = failure.binding.scope_of(reference)
        if not path or any(relation.opaque for relation in scope.relations):
            return
        named = relations_called(path[-1], scope)
        # `p.nome` may well mean p's own `nome_produto`; `pedidos.id` means a table that FROM lacks.
        if any(squeezed(name) in squeezed(column.name) for column in fields_of(named)):
            return
        elsewhere = [table.name for table in failure.catalog.tables.values()]
        elsewhere += [other.alias.aliasname for other in failure.nodes("RangeVar")]
        if not named and spelled_like(path[-1], elsewhere, str):
            return
        found = spelled_like(name, fields_of(scope.relations), lambda column: column.name)
        if not _are_one_value(found, scope) or _would_repeat(reference, found[0], scope):
            return
        if not any(_plays_two_roles(found[0].relation, relation) for relation in named):
            yield Edit(*name_span(failure, reference), found[0].sql)


def _plays_two_roles(owner: Relation, named: Relation) -> bool:
    """A trip has a city of origin and one of arrival: `trip.name` may mean the one that is not joined."""
    keys = named.table.foreign_keys if named.table else ()
    return sum(owner.table is not None and key.target == owner.table.key for key in keys) > 1


def _would_repeat(reference: Any, column: BoundColumn, scope: Scope) -> bool:
    """Nobody means to join a table to its own row, or to show a column twice."""
    binding = scope.binding
    parent = next(binding.ancestors(reference))
    if is_comparison(parent):
        others = map(binding.field, column_references(parent))
        return any(other and other.relation is column.relation for other in others)
    shown = (binding.field(unwrap(target.val)) for target in scope.targets)
    return type(parent) is pg.ResTarget and column in shown


def qualify_ambiguous_columns(failure: FailedQuery) -> Iterator[Edit]:
    """Where the join makes the namesakes equal, or GROUP BY lets only one of them be shown."""
    for reference in failure.blamed("ColumnRef"):
        scope = failure.binding.scope_of(reference)
        found = scope.candidates(reference)
        is_shown = any(unwrap(target.val) is reference for target in scope.targets)
        if is_shown and not _are_one_value(found, scope) and (grouped := grouped_fields(scope)):
            found = list(filter(fixed_by(scope, grouped).includes, found))
        if _are_one_value(found, scope):
            yield Edit(*name_span(failure, reference), found[0].sql)


def _are_one_value(columns: list[BoundColumn], scope: Scope) -> bool:
    return bool(columns) and set(columns) <= equal_to(columns[0], scope)

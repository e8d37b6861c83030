"""Rows taken without regard to what marks them: as deleted, or as belonging to another table."""

from collections.abc import Iterator

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import BoundColumn, Relation, Scope
from prosa.catalog.forms import Polymorphic
from prosa.catalog.forms.marks import type_column_of
from prosa.catalog.model import Column, Table
from prosa.postgres.quoting import quote_name
from prosa.sql.checks.review import Doubt, Review
from prosa.sql.dependencies import fixed_by
from prosa.sql.probes import finds_rows, is_ever_true, over_rows


def deleted_rows(review: Review) -> Iterator[Doubt]:
    for scope in map(review.binding.scope_of, review.nodes("SelectStmt")):
        if scope is review.binding.top and not review.result.rows:
            continue
        for relation in scope.relations:
            if not (table := relation.table) or not (found := review.knowledge.forms.deletion(table)):
                continue
            column, mark = found
            flag = BoundColumn(relation, column.name)
            if _is_heeded(flag, review) or _is_only_looked_up(relation, scope):
                continue
            gone = is_ever_true(review.probe, scope, over_rows(scope, f"NOT ({mark.kept(flag.sql)})"))
            if gone is None:
                anywhere = f"SELECT FROM {table.sql_name} WHERE NOT ({mark.kept(column.sql_name)})"
                gone = finds_rows(review.probe, anywhere)
            if gone:
                condition = mark.plainly_kept(flag.sql)
                yield Doubt(
                    "deleted_rows", f"Deleted rows of {table.sql_name} are taken too. Add {condition}."
                )


def _is_heeded(flag: BoundColumn, review: Review) -> bool:
    """A query that names the mark has made up its mind, also if it does so above a `SELECT *`."""
    for field in filter(None, map(review.binding.field, review.nodes("ColumnRef"))):
        if field == flag or (field.relation.query and flag.origin in field.origins):
            return True
    return False


def _is_only_looked_up(relation: Relation, scope: Scope) -> bool:
    """A sale stays a sale after its customer is deleted."""
    others = [other for other in scope.relations if other is not relation]
    is_single = relation in fixed_by(scope, rows=others).relations
    return bool(others) and is_single and not fixed_by(scope, rows=[relation]).relations.issuperset(others)


def polymorphic_keys(review: Review) -> Iterator[Doubt]:
    binding = review.binding
    for reference in review.nodes("ColumnRef"):
        for table, column in binding.origins(reference):
            if (named_by := _unheeded_type(table, column, review)) and not _is_only_shown(reference, review):
                yield Doubt(
                    "mixed_kinds",
                    f"{column.sql_name} holds ids of whichever table {quote_name(named_by)} names. "
                    "Filter or group by that too.",
                )


def _unheeded_type(table: Table, column: Column, review: Review) -> str:
    if not (named_by := type_column_of(table, column)):
        return ""
    if any((table, named_by) in review.binding.origins(other) for other in review.nodes("ColumnRef")):
        return ""
    if not isinstance(review.knowledge.forms.of(table).get(column.name), Polymorphic):
        return ""
    name, rows = named_by.sql_name, table.sql_name
    mixed = f"SELECT FROM {rows} WHERE {name} <> (SELECT {name} FROM {rows} WHERE {name} IS NOT NULL LIMIT 1)"
    return named_by.name if finds_rows(review.probe, mixed) is not False else ""


def _is_only_shown(reference: pg.ColumnRef, review: Review) -> bool:
    is_output = type(next(review.binding.ancestors(reference))) is pg.ResTarget
    scope = review.binding.scope_of(reference)
    return (
        is_output and scope is review.binding.top and not (scope.is_grouped or scope.select.distinct_clause)
    )

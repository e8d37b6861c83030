"""A query with its views written out, so that checks see the joins and columns beneath them."""

from dataclasses import replace

from postgast import pg_query_pb2 as pg

from prosa.catalog.binding import Binding
from prosa.catalog.references import table_references
from prosa.core.errors import ToolError
from prosa.postgres.expressions import select_sql
from prosa.postgres.parsing import Statement, parse_statement, unwrap
from prosa.sql.checks.review import Review
from prosa.sql.guard import guard

_MAX_DEPTH = 3


def through_views(review: Review) -> Review | None:
    """None without views. One that reads what the caller may not stays closed."""
    statement = written = review.binding.statement
    for _ in range(_MAX_DEPTH):
        if not (opened := _opened(statement, review)):
            break
        statement = opened
    return (
        None if statement is written else replace(review, binding=Binding(statement, review.binding.catalog))
    )


def _opened(statement: Statement, review: Review) -> Statement | None:
    catalog = review.binding.catalog

    def view_of(reference: pg.RangeVar) -> str:
        table = catalog.resolve(reference.schemaname, reference.relname)
        return review.knowledge.forms.view_sql(table) if table and table.kind == "view" else ""

    if not any(map(view_of, table_references(statement))):
        return None
    try:
        copy = parse_statement(statement.body)
        ctes: list[str] = []
        for reference in table_references(copy):
            if sql := view_of(reference):
                ctes.append(f"view_{len(statement.body)}_{len(ctes)} AS ({sql})")
                reference.alias.aliasname = reference.alias.aliasname or reference.relname
                reference.schemaname, reference.relname = "", ctes[-1].split()[0]
        own = list(copy.tree.with_clause.ctes)
        added = parse_statement(f"WITH {', '.join(ctes)} SELECT").tree.with_clause.ctes
        merged = pg.WithClause(recursive=copy.tree.with_clause.recursive)
        for cte in (*added, *own):
            merged.ctes.add().common_table_expr.CopyFrom(unwrap(cte))
        copy.tree.with_clause.CopyFrom(merged)
        return guard(select_sql(copy.tree), catalog)
    except ToolError:
        return None

"""Checking the names in the notes' SQL. Whether it is safe is for the guard to say, each time it runs."""

from prosa.catalog.binding import Binding
from prosa.catalog.measures import measure_calls, metric_of
from prosa.catalog.model import Catalog
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.names import LackingError, NoteError
from prosa.catalog.references import table_references
from prosa.core.errors import ToolError
from prosa.core.text import one_line
from prosa.postgres.expressions import expression_sql
from prosa.postgres.parsing import names, parse_statement


def check_query(sql: Text, catalog: Catalog) -> None:
    """Raise `NoteError` for a syntax error, or a table or column that is not there."""
    try:
        statement = parse_statement(sql.text)
    except ToolError as error:
        raise NoteError(sql.place, f"The SQL is not valid ({one_line(error.detail).rstrip('.')}).") from None
    for reference in table_references(statement):
        if not catalog.resolve(reference.schemaname, reference.relname):
            raise LackingError(
                Text(reference.relname, sql.place), "table", [name for _, name in catalog.tables]
            )
    for call in measure_calls(statement, catalog):
        if not metric_of(call, catalog):
            raise NoteError(sql.place, f"{expression_sql(call)} names no metric. Correct the name.")
    scopes = list(map(Binding(statement, catalog).scope_of, statement.nodes["SelectStmt"]))
    relations = [relation for scope in scopes for relation in scope.relations]
    if any(relation.opaque for relation in relations):
        return
    columns = [name for relation in relations for name in relation.columns]
    known = {*columns, *(r.alias for r in relations), *(name for scope in scopes for name in scope.outputs)}
    for reference in statement.nodes["ColumnRef"]:
        if (name := names(reference.fields)[-1]) and name not in known and not catalog.metric(name):
            raise LackingError(Text(name, sql.place), "column", columns)

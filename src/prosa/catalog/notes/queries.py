"""Checking the names in the notes' SQL. Whether it is safe is for the guard to say, each time it runs."""

from prosa.catalog.model import Catalog, Table
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.names import LackingError, NoteError
from prosa.errors import ToolError
from prosa.postgres.parsing import names, parse_statement
from prosa.text import one_line

_COLUMN_MAKERS = ("RangeSubselect", "RangeFunction", "RangeTableFunc", "JsonTable")


def check_query(sql: Text, catalog: Catalog) -> None:
    """Raise `NoteError` for a syntax error, or a table or column that is not there."""
    try:
        nodes = parse_statement(sql.text).nodes
    except ToolError as error:
        raise NoteError(sql.place, f"The SQL is not valid ({one_line(error.detail).rstrip('.')}).") from None
    made_here = {cte.ctename for cte in nodes["CommonTableExpr"]}
    tables: list[Table] = []
    for reference in nodes["RangeVar"]:
        if table := catalog.resolve(reference.schemaname, reference.relname):
            tables.append(table)
        elif reference.relname not in made_here:
            real_names = [name for _, name in catalog.tables]
            raise LackingError(Text(reference.relname, sql.place), "table", real_names)
    # Subqueries and functions in FROM make up columns of their own.
    if made_here or any(nodes[kind] for kind in _COLUMN_MAKERS):
        return
    columns = [name for table in tables for name in table.columns]
    known = {*columns, *(table.name for table in tables)}
    known |= {target.name for target in nodes["ResTarget"]}
    known |= {call.funcname[-1].string.sval for call in nodes["FuncCall"]}
    for alias in nodes["Alias"]:
        known |= {alias.aliasname, *names(alias.colnames)}
    for reference in nodes["ColumnRef"]:
        if (name := reference.fields[-1].string.sval) and name not in known:
            raise LackingError(Text(name, sql.place), "column", columns)

"""Checking the names in the notes' SQL. Whether it is safe is for the guard to say, each time it runs."""

from typing import Any

import postgast
from google.protobuf.message import DecodeError
from postgast import pg_query_pb2 as pg

from prosa.catalog.model import Catalog, Table
from prosa.catalog.notes.entries import Text
from prosa.catalog.notes.names import LackingError, NoteError
from prosa.text import one_line

# Well below the 4,000 levels that can crash the parser.
_MAX_TOKENS = 3000
_COLUMN_MAKERS = (pg.RangeSubselect, pg.RangeFunction, pg.RangeTableFunc, pg.JsonTable)


def check_query(sql: Text, catalog: Catalog) -> None:
    """Raise `NoteError` for a syntax error, or a table or column that is not there."""
    tree = _parse(sql)
    made_here = {cte.ctename for cte in postgast.find_nodes(tree, pg.CommonTableExpr)}
    tables: list[Table] = []
    for reference in postgast.find_nodes(tree, pg.RangeVar):
        if table := catalog.resolve(reference.schemaname, reference.relname):
            tables.append(table)
        elif reference.relname not in made_here:
            real_names = [name for _, name in catalog.tables]
            raise LackingError(Text(reference.relname, sql.place), "table", real_names)
    # Subqueries and functions in FROM make up columns of their own.
    if made_here or any(any(postgast.find_nodes(tree, kind)) for kind in _COLUMN_MAKERS):
        return
    columns = [name for table in tables for name in table.columns]
    known = {*columns, *(table.name for table in tables)}
    known |= {target.name for target in postgast.find_nodes(tree, pg.ResTarget)}
    known |= {call.funcname[-1].string.sval for call in postgast.find_nodes(tree, pg.FuncCall)}
    for alias in postgast.find_nodes(tree, pg.Alias):
        known |= {alias.aliasname, *(name.string.sval for name in alias.colnames)}
    for reference in postgast.find_nodes(tree, pg.ColumnRef):
        if (name := reference.fields[-1].string.sval) and name not in known:
            raise LackingError(Text(name, sql.place), "column", columns)


def _parse(sql: Text) -> Any:
    try:
        if len(postgast.scan(sql.text).tokens) <= _MAX_TOKENS:
            return postgast.parse(sql.text)
    except postgast.PgQueryError as error:
        raise NoteError(sql.place, f"The SQL is not valid ({one_line(error.message)}).") from None
    except DecodeError:
        pass
    raise NoteError(sql.place, "The SQL is too long or too deeply nested. Put it in a view.")

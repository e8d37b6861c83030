"""The tables that a statement reads, told from CTEs of the same name as the server does."""

from collections.abc import Iterator
from typing import Any

from prosa.catalog.model import Catalog, Table
from prosa.errors import ToolError
from prosa.postgres.parsing import Statement, index_nodes, parse_statement


def table_references(statement: Statement) -> list[Any]:
    """The `RangeVar` nodes that name a stored relation."""
    # A reference's place in the text identifies it.
    to_ctes = {place for select in statement.nodes["SelectStmt"] for place in _cte_references(select)}
    return [reference for reference in statement.nodes["RangeVar"] if reference.location not in to_ctes]


def tables_read(sql: str, catalog: Catalog) -> list[Table | None]:
    """None stands for a table that the database lacks. SQL that does not parse reads none."""
    try:
        references = table_references(parse_statement(sql))
    except ToolError:
        return []
    return [catalog.resolve(table.schemaname, table.relname) for table in references]


def _cte_references(select: Any) -> Iterator[int]:
    if not select.HasField("with_clause"):
        return
    ctes = [node.common_table_expr for node in select.with_clause.ctes]
    defined = [cte.ctename for cte in ctes]
    # Without RECURSIVE, a CTE sees only those before it: its own name still means the table.
    visible_at: dict[int, list[str]] = {}
    if not select.with_clause.recursive:
        for position, cte in enumerate(ctes):
            for reference in index_nodes(cte.ctequery)["RangeVar"]:
                visible_at[reference.location] = defined[:position]
    for reference in index_nodes(select)["RangeVar"]:
        if not reference.schemaname and reference.relname in visible_at.get(reference.location, defined):
            yield reference.location

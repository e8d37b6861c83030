"""The tables that a statement reads, told from CTEs of the same name as the server does."""

from collections.abc import Iterator
from typing import Any

from prosa.catalog.model import Catalog, Table
from prosa.core.errors import ToolError
from prosa.postgres.parsing import Statement, index_nodes, names, parse_statement


def table_references(statement: Statement) -> list[Any]:
    """The `RangeVar` nodes that name a stored relation."""
    to_ctes = cte_references(statement)
    return [reference for reference in statement.nodes["RangeVar"] if reference.location not in to_ctes]


def tables_read(sql: str, catalog: Catalog) -> list[Table | None]:
    """None stands for a table that the database lacks. SQL that does not parse reads none."""
    try:
        references = table_references(parse_statement(sql))
    except ToolError:
        return []
    return [catalog.resolve(table.schemaname, table.relname) for table in references]


def reads_secured_rows(sql: str, catalog: Catalog) -> bool:
    """Whether this user may see only some of its rows: another's question may name what is not theirs."""
    if not catalog.restricted:
        return False
    try:
        calls = [names(call.funcname)[-1] for call in parse_statement(sql).nodes["FuncCall"]]
    except ToolError:
        return False
    # A function of the database's own may read anything.
    return any(not one.built_in for name in calls for one in catalog.functions.get(name, ())) or not all(
        map(catalog.is_the_same_for_all, filter(None, tables_read(sql, catalog)))
    )


def cte_references(statement: Statement) -> dict[int, Any]:
    """The CTE that each reference to one means, by the reference's place in the text."""
    selects = [select for select in statement.nodes["SelectStmt"] if select.HasField("with_clause")]
    # An inner WITH hides an outer one, and has fewer queries under it.
    scopes = sorted(
        ((select, index_nodes(select)) for select in selects), key=lambda s: -len(s[1]["SelectStmt"])
    )
    return {place: cte for select, nodes in scopes for place, cte in _meant(select, nodes["RangeVar"])}


def _meant(select: Any, references: list[Any]) -> Iterator[tuple[int, Any]]:
    ctes = [node.common_table_expr for node in select.with_clause.ctes]
    # Without RECURSIVE, a CTE sees only those before it: its own name still means the table.
    visible_at: dict[int, list[Any]] = {}
    if not select.with_clause.recursive:
        for position, cte in enumerate(ctes):
            for reference in index_nodes(cte.ctequery)["RangeVar"]:
                visible_at[reference.location] = ctes[:position]
    for reference in references:
        for cte in () if reference.schemaname else visible_at.get(reference.location, ctes):
            if cte.ctename == reference.relname:
                yield reference.location, cte

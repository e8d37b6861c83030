"""The rule on what kind of statement runs."""

from prosa.catalog.model import Catalog
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.parsing import Statement

_WRITING_CLAUSES = {
    "IntoClause": "SELECT INTO creates a table.",
    "LockingClause": "Row locks are not allowed.",
}


def refuse_all_but_reading(statement: Statement, _catalog: Catalog) -> None:
    """SELECT, WITH, VALUES and TABLE all parse as a `SelectStmt`."""
    found = {name for name, nodes in statement.nodes.items() if nodes}
    kinds = {type(statement.tree).__name__} | {name for name in found if name.endswith("Stmt")}
    if kinds != {"SelectStmt"}:
        raise ToolError(ErrorKind.REFUSED, "Only SELECT runs: Prosa cannot change data, schema or settings.")
    for clause in found & _WRITING_CLAUSES.keys():
        raise ToolError(ErrorKind.REFUSED, _WRITING_CLAUSES[clause])

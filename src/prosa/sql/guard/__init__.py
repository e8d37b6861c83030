"""Deciding, before the database sees it, that a statement only reads the user's data."""

from prosa.catalog.model import Catalog
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.parsing import Statement, parse_statement
from prosa.sql.guard import fields, functions, relations, statements

# Refusals come first: a statement with effects must never pass for one with a mere typo, and be repaired.
_RULES = (
    statements.refuse_all_but_reading,
    relations.refuse_off_limits_relations,
    relations.refuse_catalog_types,
    functions.refuse_unsafe_calls,
    fields.refuse_unsafe_field_calls,
    functions.refuse_unsafe_operators,
    relations.require_known_relations,
    functions.require_known_functions,
)


def guard(sql: str, catalog: Catalog) -> Statement:
    """Raise `ToolError` unless `sql` may run."""
    statement = parse_statement(sql)
    for rule in _RULES:
        rule(statement, catalog)
    if statement.nodes["ParamRef"]:
        raise ToolError(ErrorKind.SYNTAX, "Write values in the query, not as $1 parameters.")
    return statement

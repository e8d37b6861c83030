"""Rules on which relations a statement may name."""

import re

from prosa.catalog.model import Catalog
from prosa.catalog.references import table_references
from prosa.core.errors import ErrorKind, ToolError
from prosa.postgres.parsing import Statement, names

# Casting a number to one of these prints the name of any table, role or function.
_CATALOG_TYPES = re.compile(
    r"_?(reg(class|role|namespace|proc|procedure|oper|operator|type|collation)|aclitem)"
)


def _is_off_limits(schema: str | None, name: str, catalog: Catalog) -> bool:
    is_server_schema = bool(schema and (schema.startswith("pg_") or schema == "information_schema"))
    return is_server_schema or catalog.locate(schema, name) in catalog.off_limits


def refuse_off_limits_relations(statement: Statement, catalog: Catalog) -> None:
    for reference in table_references(statement):
        if _is_off_limits(reference.schemaname, reference.relname, catalog):
            raise ToolError(
                ErrorKind.REFUSED,
                f'"{reference.relname}" cannot be read directly. Use the tables that descrever_schema lists.',
            )


def refuse_catalog_types(statement: Statement, catalog: Catalog) -> None:
    for type_name in statement.nodes["TypeName"]:
        refuse_catalog_type(names(type_name.names), catalog)


def refuse_catalog_type(dotted_name: list[str], catalog: Catalog) -> None:
    """A relation is also a type, which gives its columns away. So does its array, `_name`."""
    *path, name = dotted_name
    schema = path[-1] if path else None
    relations = {catalog.locate(schema, name), catalog.locate(schema, name.removeprefix("_"))}
    relations |= {catalog.partitions.get(key) for key in relations if key}
    closed = (catalog.off_limits, catalog.hidden, catalog.hidden_columns)
    if _CATALOG_TYPES.fullmatch(name) or any(key in keys for key in relations if key for keys in closed):
        raise ToolError(ErrorKind.REFUSED, f'The type "{name}" describes the server, not the data.')


def require_known_relations(statement: Statement, catalog: Catalog) -> None:
    for reference in table_references(statement):
        if not (table := catalog.resolve(reference.schemaname, reference.relname)):
            name = ".".join(filter(None, [reference.schemaname, reference.relname]))
            raise ToolError(
                ErrorKind.UNDEFINED_TABLE,
                f'relation "{name}" does not exist',
                sqlstate="42P01",
                position=statement.position_of(reference),
            )
        if table.without_policy:
            raise ToolError(
                ErrorKind.PERMISSION,
                f'Row security shows the login no row of "{table.name}". See prosa doctor.',
            )

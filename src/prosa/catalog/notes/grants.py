"""What a login for Prosa has no need to read."""

import re

from prosa.catalog.model import Catalog, full_name


def limited_grants(catalog: Catalog) -> dict[str, list[str]]:
    """Each table that is hidden or has hidden columns, with the columns to grant. All as SQL.

    What a definition reads stays granted, hidden or not: without it, that table would close.
    """
    tables = catalog.tables.values()
    definitions = [
        *(sql for table in tables for sql in (table.filter, *(one.sql for one in table.columns.values()))),
        *(sql for metric in catalog.metrics for part in metric.parts for sql in (part.sql, part.where)),
    ]
    read = {bare or quoted for quoted, bare in re.findall(r'"([^"]+)"|(\w+)', " ".join(definitions))}
    schemas = {table.schema for table in tables}
    limited: dict[str, list[str]] = {
        full_name(key): [] for key in sorted(catalog.hidden) if key[0] in schemas and key[1] not in read
    }
    for table in tables:
        if unread := catalog.hidden_columns.get(table.stored.key, frozenset()) - read:
            columns = table.stored.columns.values()
            limited[full_name(table.stored.key)] = [one.sql_name for one in columns if one.name not in unread]
            partitions = (key for key, parent in catalog.partitions.items() if parent == table.stored.key)
            limited |= {full_name(key): [] for key in partitions}
    return limited

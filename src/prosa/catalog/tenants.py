"""With a schema for each tenant, the search path says whose questions these are."""

from collections import defaultdict
from dataclasses import replace

from prosa.catalog.model import Catalog

# Tenants may be a migration apart.
_ALIKE = 0.75


def without_other_tenants(catalog: Catalog) -> Catalog:
    """Copies of a schema on the path are not described or indexed. A qualified name still reads them."""
    names: dict[str, set[str]] = defaultdict(set)
    for table in catalog.tables.values():
        names[table.schema].add(table.stored.name)
    # Everyone has `public` on the path, where it is often the empty pattern of the tenants' schemas.
    chosen = [names[schema] for schema in catalog.search_path if schema != "public" and schema in names]
    others = {
        schema
        for schema, own in names.items()
        if schema not in catalog.search_path
        and any(len(own & theirs) >= _ALIKE * len(own | theirs) for theirs in chosen)
    }
    if not others:
        return catalog
    noted = {part.table for metric in catalog.metrics for part in metric.parts}
    noted |= set(catalog.business_names.values())
    unlisted = {key: one for key, one in catalog.tables.items() if key[0] in others and key not in noted}
    tables = {
        key: replace(table, foreign_keys=tuple(k for k in table.foreign_keys if k.target not in unlisted))
        for key, table in catalog.tables.items()
        if key not in unlisted
    }
    return replace(catalog, tables=tables, unlisted=unlisted)

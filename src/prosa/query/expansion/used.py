"""The definitions that a query relied on, for people to read beside its result."""

import re
from collections.abc import Iterator, Sequence

from prosa.catalog.model import Catalog, Metric, full_name
from prosa.core.results import UsedDefinition
from prosa.query.expansion.tables import Readings


def definitions_used(metrics: Sequence[str], readings: Readings, catalog: Catalog) -> list[UsedDefinition]:
    found = [*_metrics(metrics, catalog), *_filters_and_columns(metrics, readings, catalog)]
    return list({(one.kind, one.name): one for one in found}.values())


def names_hidden(part: str, sql: str, catalog: Catalog) -> bool:
    """Whether this part of an expanded query names a hidden table, or a hidden column of one it reads."""
    names = [full_name(key) for key in catalog.hidden if key[1] in part]
    for key, columns in catalog.hidden_columns.items():
        names += [name for name in columns if name in part and key[1] in sql]
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", part) for name in names)


def _metrics(names: Sequence[str], catalog: Catalog) -> Iterator[UsedDefinition]:
    for metric in filter(None, map(catalog.metric, names)):
        parts = filter(None, (catalog.metric(part.name) for part in metric.parts))
        for one in (metric, *parts):
            yield UsedDefinition(kind="metric", name=one.name, sql=_written(one), description=one.description)


def _written(metric: Metric) -> str:
    where = f" WHERE {metric.where}" if metric.where else ""
    return metric.formula or metric.sql + where


def _filters_and_columns(
    metrics: Sequence[str], readings: Readings, catalog: Catalog
) -> Iterator[UsedDefinition]:
    read = [reading.rows.table for reading in readings.values()]
    known = {table.stored.key for table in read}
    parts = (part for metric in filter(None, map(catalog.metric, metrics)) for part in metric.parts)
    measured = (table for part in parts if (table := catalog.tables[part.table]).stored.key not in known)
    for table in (*read, *measured):
        if table.filter:
            yield UsedDefinition(kind="filter", name=table.short_name, sql=table.filter)
    for table in read:
        for name, column in table.columns.items():
            if (
                name in readings.mentioned
                and column.sql
                and not any(map(column.is_stored_as, table.stored.columns))
            ):
                yield UsedDefinition(kind="column", name=f"{table.short_name}.{name}", sql=column.sql)

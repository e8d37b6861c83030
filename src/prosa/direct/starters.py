"""Questions to start with, made from a database's busiest tables."""

from collections.abc import Iterator, Sequence

from prosa.catalog.model import Table
from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.direct.binding.dates import own_dates
from prosa.direct.wording import Wording
from prosa.semantic.logic import Entity, Measure
from prosa.semantic.schema import Schema

_TABLES_TRIED = 3


def typical(schema: Schema, language: Language) -> Iterator[str]:
    def importance(table: Table) -> tuple[bool, int, str]:
        keys = len(schema.routes.parents(table)) + len(schema.routes.children(table))
        return table.kind != "table", -keys * len(str(table.estimated_rows or 0)), table.name

    wording = Wording(schema, language)
    for table in sorted(schema.catalog.tables.values(), key=importance)[:_TABLES_TRIED]:
        yield from _about(Entity(table), schema, wording)


def _about(entity: Entity, schema: Schema, wording: Wording) -> list[str]:
    metrics = [
        Measure("metric", entity, metric=m)
        for m in schema.catalog.metrics
        if m.table == entity.table.key and m.sql.startswith("sum") and not m.where
    ]
    sums = [Measure("sum", entity, field) for field in schema.worth(entity) if schema.is_additive(field)]
    count = wording.measure(Measure("count", entity))
    figure = next((wording.measure(measure) for measure in (*metrics, *sums)), count)
    parents = [Entity(step.target) for step in schema.routes.parents(entity.table)]
    named = [wording.entity(parent, plural=True) for parent in parents if schema.label(parent)]
    categories: Sequence[str] = [
        wording.field(field, entity)
        for field in schema.fields(entity)
        if schema.values.labels(entity.table.key, field.column.name) and field not in schema.label(entity)
    ]
    months = [wording.say(says.UNITS["month"])] if len(own_dates(entity, schema)) == 1 else []
    return [
        *(wording.say(says.PER, figures=figure, groups=month) for month in months),
        *(wording.say(says.TOP, count=5, things=things, key=figure) for things in named[:2]),
        *(wording.say(says.PER, figures=count, groups=category) for category in categories[:2]),
        count,
    ]

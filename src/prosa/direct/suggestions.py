"""Questions that can be answered, each tried before it is offered."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice

from prosa.catalog.model import Table
from prosa.core.messages import Language
from prosa.core.messages import direct as says
from prosa.direct.binding.dates import own_dates
from prosa.direct.interpretation import Interpretation, interpret
from prosa.direct.terms import named_tables
from prosa.direct.wording import Wording
from prosa.semantic.logic import Entity, Measure
from prosa.semantic.schema import Schema

_MAX_TRIES = 12
_TABLES_TRIED = 3


def answerable(
    questions: Iterable[str], schema: Schema, language: Language, today: date, count: int
) -> list[str]:
    tried = dict.fromkeys(islice(questions, _MAX_TRIES))
    return list(
        islice((q[0].upper() + q[1:] for q in tried if interpret(q, schema, language, today).only), count)
    )


def nearby(question: str, found: Interpretation, today: date) -> Iterator[str]:
    """Its own readings, then what is left without the unknown words, then others on the same tables."""
    yield from (candidate.paraphrase for candidate in found.candidates)
    if found.unknown:
        known = " ".join(question[part.start : part.end] for part in found.segments if part.options)
        yield from (c.paraphrase for c in interpret(known, found.schema, found.language, today).candidates)
    tables = named_tables(term for part in found.segments for option in part.options for term in option)
    yield from typical(found.schema, found.language, tables)


def typical(schema: Schema, language: Language, tables: Iterable[Table] = ()) -> Iterator[str]:
    """About these tables or, given none, about the busiest."""

    def importance(table: Table) -> tuple[bool, int, str]:
        keys = len(schema.routes.parents(table)) + len(schema.routes.children(table))
        return table.kind != "table", -keys * len(str(table.estimated_rows or 0)), table.name

    wording = Wording(schema, language)
    for table in sorted(tables or schema.catalog.tables.values(), key=importance)[:_TABLES_TRIED]:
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

"""Which date a question means when it names none."""

from collections.abc import Sequence

from prosa.direct.terms import Context
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import words
from prosa.language.identifiers import concepts_of
from prosa.language.verbs import nouns_of
from prosa.semantic.logic import Entity, Field
from prosa.semantic.schema import Schema

_GENERATIONS = 2
_DATE_WORDS = {"data", "hora", "tempo", "dia"}


def implied_date(
    entities: Sequence[Entity], context: Context, *, by_year: bool, first: Sequence[Entity]
) -> Field:
    """`entities` are the question's, and `first` its metrics'. `by_year` says that a year would do."""
    schema = context.schema

    def usable(fields: list[Field]) -> list[Field]:
        return [field for field in dict.fromkeys(fields) if by_year or not schema.is_year(field)]

    hints = {concept for verb in context.verbs for concept in concepts_of(nouns_of(verb, context.lexicon))}
    dates = usable([field for entity in entities for field in schema.dates(entity)])
    hinted = [f for f in dates if hints & schema.concepts(f) and "previsao" not in schema.concepts(f)]
    if hinted:
        return _choose(hinted, context)
    if measured := usable([field for entity in first for field in own_dates(entity, schema)]):
        return _choose(measured, context)
    own = usable([field for entity in entities for field in own_dates(entity, schema)])
    ancestors = _ancestors(entities, schema)
    inherited = usable([field for entity in ancestors for field in own_dates(entity, schema)])
    events = [field for field in own if not _is_registration(field, schema)]
    found = events or _of_the_youngest(own, schema, entities)
    if not found:
        found = [
            field for field in inherited if not _is_registration(field, schema) and not schema.is_year(field)
        ]
        found = found or _of_the_youngest(
            inherited, schema, [a for a in ancestors if not schema.is_a("people", a)]
        )
    found += [field for field in inherited if schema.is_a("reference_years", field)]
    if not found:
        context.guess("some date for the period")
    return _choose(found or [field for field in dates if not schema.is_a("unrelated_dates", field)], context)


def own_dates(entity: Entity, schema: Schema) -> list[Field]:
    """When its rows happened: one field if a name or a comment tells which, or else all that may be meant."""
    if noted := [field for field in schema.dates(entity) if field.column.name == entity.table.date]:
        return noted
    dates = [field for field in schema.dates(entity) if not schema.is_a("unrelated_dates", field)]
    days = [field for field in dates if not schema.is_year(field)] or dates
    likely = [field for field in days if not schema.is_a("incidental_dates", field)]
    namesakes = [f for f in likely if schema.concepts(f) - _DATE_WORDS <= schema.concepts(entity)]
    declared = [
        f for f in likely if CONCEPTS.kinds["main_date_marks"] & set(concepts_of(words(f.column.comment)))
    ]
    required = [field for field in likely if not field.column.nullable]
    openings = required if len(required) == 1 and schema.is_a("opening_dates", required[0]) else []
    return namesakes or declared or openings or (days if likely else [])


def _choose(fields: list[Field], context: Context) -> Field:
    return context.choose(list(dict.fromkeys(fields)))


def _is_registration(field: Field, schema: Schema) -> bool:
    return "cadastro" in schema.concepts(field)


def _of_the_youngest(fields: list[Field], schema: Schema, entities: Sequence[Entity]) -> list[Field]:
    """When an order was created says more about "orders of clients in March" than when its client was."""
    steps = [step for entity in entities for step in schema.routes.parents(entity.table)]
    parents = {step.target for step in steps if step.target != step.source}
    return [field for field in fields if field.entity in entities and field.entity.table not in parents]


def _ancestors(entities: Sequence[Entity], schema: Schema) -> list[Entity]:
    found = list(entities)
    for _ in range(_GENERATIONS):
        found += [Entity(step.target) for entity in found for step in schema.routes.parents(entity.table)]
    return [entity for entity in dict.fromkeys(found) if entity not in entities]

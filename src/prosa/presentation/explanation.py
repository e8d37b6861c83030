"""Where a figure changed: found as the caller, within one deadline, and set in a table."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from prosa.core.messages import Language
from prosa.core.messages import comparisons as says
from prosa.core.messages.results import NO_VALUE
from prosa.core.results import QueryWarning, Result
from prosa.language.identifiers import spoken
from prosa.language.inflection import in_number
from prosa.presentation.changes import NO_CAUSE, period_name
from prosa.query.execution import Session
from prosa.semantic.change import table
from prosa.semantic.change.dimensions import dimensions_of
from prosa.semantic.change.queries import Part, Queries
from prosa.semantic.change.search import MAX_CAUSES, Found, find_causes
from prosa.semantic.change.terms import signed_terms
from prosa.semantic.comparisons import Change, period_in, without_period
from prosa.semantic.errors import IndefiniteError
from prosa.semantic.logic import Entity, Field, LogicalQuery, Measure
from prosa.semantic.roles import NUMBER_TYPES
from prosa.semantic.schema import Schema


class Cause(NamedTuple):
    dimension: str
    value: str | None
    before: Any
    after: Any


@dataclass(frozen=True, slots=True)
class Explanation:
    before: Any
    after: Any
    causes: list[Cause]
    result: Result


class _Term(NamedTuple):
    query: LogicalQuery
    when: Field
    sign: int = 1
    name: str = ""


def explain(change: Change, schema: Schema, session: Session, language: Language) -> Explanation:
    """Raises `ToolError`, or `IndefiniteError` if the figure cannot be split."""
    before, after, terms = change.before, change.after, _terms(change, schema)
    queries = [Queries(term.query, term.when, before, after, schema, term.sign) for term in terms]
    if len(terms) > 1 and not all(one.adds_up and not one.sums.weight for one in queries):
        raise IndefiniteError("across tables, only sums and counts can be split")
    found, sized = [], []
    for term, one in zip(terms, queries, strict=True):
        dimensions = dimensions_of(term.query.base, schema)
        found.append(find_causes(one, dimensions, before, after, lambda sql: session.read(sql).rows))
        sized += [
            (size, table.Cause(one, part, term.name + _label(part, schema, language)))
            for size, part in found[-1].causes
        ]
    named = [cause for _, cause in sorted(sized, key=lambda pair: -pair[0])[:MAX_CAUSES]]
    part, effect, mix, rate, total, others = (
        word.say(language) for word in (says.PART, says.EFFECT, says.MIX, says.RATE, says.TOTAL, says.OTHERS)
    )
    periods = (period_name(before, language), period_name(after, language))
    words = table.Words(part, effect, mix, rate, total, others, periods)
    result = session.run(table.table_sql(queries, named, words, change.query.measures[0].format))
    first, *rows = result.rows
    old, new = (first[-1], rows[-1][-1]) if result.columns[-1].name == effect else first[1:3]
    causes = [
        Cause(one.part.dimension.name, one.part.label, *row[1:3])
        for one, row in zip(named, rows, strict=False)
    ]
    reason = _reason(found, old, new, language)
    result.warnings = [warning for warning in result.warnings if warning.kind == "filter_skipped"]
    result.warnings += [] if causes else [QueryWarning(kind=NO_CAUSE, message=reason)]
    return Explanation(old, new, causes, result)


def _terms(change: Change, schema: Schema) -> list[_Term]:
    """The figure itself or, for a formula across tables, each of its metrics over its own table."""
    query, measure = without_period(change.query), change.query.measures[0]
    dated = period_in(change.query)
    if not dated or query.groups or dated[0].column.kind not in ("date", "timestamp"):
        raise IndefiniteError("only one figure over a date can be explained")
    spans = sorted((one.start or date.min, one.end or date.max) for one in (change.before, change.after))
    if spans[0][1] > spans[1][0]:
        raise IndefiniteError("the two periods overlap")
    parts = measure.metric.parts if measure.metric else ()
    is_amount = not measure.field or measure.function == "count" or schema.is_amount(measure.field)
    if not is_amount or any(part.type not in NUMBER_TYPES for part in parts):
        raise IndefiniteError("only numbers can be split")
    if not measure.metric or len({part.table for part in parts}) == 1:
        return [_Term(query, dated[0])]
    terms = []
    for sign, metric in signed_terms(measure.metric, schema.catalog):
        base = Entity(schema.catalog.tables[metric.table])
        when = next((field for field in schema.dates(base) if field.column.name == base.table.date), None)
        if not when or query.conditions or (base == query.base and when != dated[0]):
            raise IndefiniteError("a formula across tables is split only whole, by each table's noted date")
        own = replace(query, base=base, measures=(Measure("metric", base, metric=metric),))
        terms.append(_Term(own, when, sign, f"{spoken(tuple(metric.name.split('_'))).capitalize()} · "))
    return terms


def _reason(found: list[Found], old: Any, new: Any, language: Language) -> str:
    if not (float(old or 0) and float(new or 0)):
        return says.NO_ROWS.say(language)
    if not any(one.can_split for one in found):
        return says.NO_DIMENSIONS.say(language)
    return (says.SPREAD if all(one.is_even for one in found) else says.CANNOT_TELL).say(language)


def _label(part: Part, schema: Schema, language: Language) -> str:
    [field, *_] = part.dimension.keys
    thing = [in_number(word, plural=False) for word in schema.naming.table_words[field.entity.table]]
    if part.dimension.route:
        step = part.dimension.route[-1]
        siblings = [other for other in schema.routes.parents(step.source) if other.target == step.target]
        thing = list(schema.role_words(step.key)) if len(siblings) > 1 else thing
    own = spoken(tuple(thing) if part.dimension.is_entity else schema.words(field)).capitalize()
    owner = f" ({spoken(tuple(thing))})" if part.dimension.route and not part.dimension.is_entity else ""
    return f"{own}{owner}: {part.label or NO_VALUE.say(language)}"

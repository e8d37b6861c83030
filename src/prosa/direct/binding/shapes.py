"""The shape of the answer: a list of rows, or figures over groups of rows."""

import re
from dataclasses import replace
from typing import Literal, TypeVar

from prosa.catalog.model import Table
from prosa.direct.binding.figures import speaks_of_rows
from prosa.direct.binding.roles import ASKED
from prosa.direct.binding.sorting import order_of
from prosa.direct.logic import Check, Entity, Field, Measure, Query
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.schema import Schema
from prosa.direct.schema.routes import fans_out
from prosa.direct.terms import Context, Term, meanings, named_tables, tagged

T = TypeVar("T")


def shape(terms: list[Term], context: Context) -> Query:
    """All of the query but its conditions."""
    if any(len(tagged(terms, tag)) > 1 for tag in ("RANK", "LIMIT", "WAY")):
        raise DoubtError("two rankings")
    keys = [ranking.key for ranking in meanings(terms, "RANK", "SORTED")]
    keys += [threshold.subject for threshold in meanings(terms, "THRESHOLD")]
    measures = [*meanings(terms, "MEASURE"), *(key for key in keys if isinstance(key, Measure))]
    query = _figures(terms, _unique(measures), context) if measures else _rows(terms, context)
    ranks = tagged(terms, "RANK")
    is_plural = any(term.plural for term in ranks) or _subject(terms).plural
    limit = next(iter(meanings(terms, "LIMIT")), 1 if ranks and not is_plural else None)
    is_vague = ranks and not limit and not ranks[0].plural and not tagged(terms, "WAY", "SORTED", "RANKING")
    if is_vague and not context.lexicon.head_first:
        raise DoubtError("in English, 'the cities with the most' may be all in order or only the first")
    order = order_of(terms, query, context.schema)
    if tagged(terms, "RANKING") and not order:
        raise DoubtError("top by what?")
    return replace(query, order=order, limit=limit, ranked=bool(ranks or (order and limit)))


def _subject(terms: list[Term]) -> Term:
    """The noun whose number says if one winner is asked for: "os nomes do cliente" is one."""
    ranks = tagged(terms, "RANK")
    before = terms[: terms.index(ranks[0])] if ranks else terms
    nouns = [term for term in tagged(before, "LISTED", "TABLE") if not term.verb]
    return next(iter(nouns or tagged(terms, *ASKED)), terms[0])


def _unique(items: list[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def _names_of(entity: Entity, schema: Schema) -> list[Field]:
    names = schema.label(entity) or schema.identity(entity)
    if not names:
        raise DoubtError("its rows have nothing to be known by")
    return names


def _rows(terms: list[Term], context: Context) -> Query:
    schema, asked = context.schema, tagged(terms, *ASKED, "GROUP")
    ranked: list[Field] = [ranking.key for ranking in meanings(terms, "RANK")]
    if not tagged(terms, *ASKED) and (not ranked or asked):
        raise MisfitError("nothing is asked for")
    if ranked and tagged(terms, "GROUP"):
        raise DoubtError("the first of each group")
    asked = asked or [Term("LISTED", ranked[0].entity)]
    named = named_tables(terms)
    entities = _unique([term.entity for term in asked if term.entity])
    base = _deepest([*entities, *(field.entity for field in ranked)], named, schema)
    fields: list[Field] = []
    for term in sorted(asked, key=lambda term: term.tag != "GROUP"):
        if isinstance(term.meaning, Field):
            if term.meaning.part not in (None, "age") and (
                term.tag == "GROUP" or not tagged(terms, "TEST", "RANK")
            ):
                raise MisfitError("a unit of time with nothing to measure")
            fields.append(term.meaning)
        elif term.meaning == base and (
            term.follows("DETAILS") or _is_bare_list(terms) or not schema.label(base)
        ):
            fields += schema.fields(base)
        else:
            fields += _names_of(term.meaning, schema)
    if tagged(terms, "LISTED") or not tagged(terms, "SHOWN"):
        fields += _grounds(terms, base, named, schema)
    is_categories = all(f.column.kind in ("text", "enum") and f not in schema.label(base) for f in fields)
    is_of_one = any(getattr(test, "subject", None) in schema.label(base) for test in meanings(terms, "TEST"))
    is_values = (
        len(fields) == 1 and is_categories and not is_of_one and not tagged(terms, "RANK", "SORTED", "LIMIT")
    )
    distinct = bool(tagged(terms, "DISTINCT")) or is_values or all(entity.role for entity in entities)
    if not distinct and not ranked and all(schema.is_amount(field) for field in fields):
        fields = [*schema.label(base), *fields]
    if not is_of_one:  # Without its key, DISTINCT would merge namesakes.
        fields += [
            key for entity in meanings(terms, "LISTED") if entity.role for key in schema.identity(entity)
        ]
    return Query(base, _unique(fields), distinct=distinct, named=named)


def _is_bare_list(terms: list[Term]) -> bool:
    return [term.tag for term in terms] in (["LISTED"], ["LIMIT", "LISTED"])


def _grounds(terms: list[Term], base: Entity, named: frozenset[Table], schema: Schema) -> list[Field]:
    """The numbers and dates that a row was picked or placed by."""
    checks = [check for check in meanings(terms, "TEST") if isinstance(check, Check)]
    keys = [
        check.subject for check in checks if check.operator in ("<", "<=", ">", ">=", "between", "during")
    ]
    keys += [ranking.key for ranking in meanings(terms, "RANK", "SORTED")]
    fields = [key for key in keys if isinstance(key, Field)]
    return [field for field in fields if not fans_out(schema.routes.find(base, field.entity, named))]


def _deepest(entities: list[Entity], named: frozenset[Table], schema: Schema) -> Entity:
    """The one whose rows each have a single row of all the others."""
    starts = _unique([Entity(schema.holder(entity.role)) if entity.role else entity for entity in entities])
    for start in starts:
        if not any(fans_out(schema.routes.find(start, other, named)) for other in entities):
            return start
    if len(starts) == 2:
        route = schema.routes.find(starts[0], starts[1], named)
        return Entity([step for step in route if step.to_many][-1].target)
    raise DoubtError("no one table has a row for each line of the answer")


def _figures(terms: list[Term], measures: tuple[Measure, ...], context: Context) -> Query:
    named = named_tables(terms)
    asked, thresholds = tagged(terms, "MEASURE"), _unique(meanings(terms, "THRESHOLD"))
    summary: Literal["count", "avg"] | None = "avg" if any(term.follows("RATE") for term in asked) else None
    groups: list[Field | Entity] = meanings(terms, "GROUP")
    if tagged(terms, "RANK") and (groups or not isinstance(meanings(terms, "RANK")[0].key, Measure)):
        raise DoubtError("a ranking inside a figure or a group")
    if thresholds and not groups and not tagged(terms, *ASKED):
        if len(asked) != 1 or asked[0].meaning.function != "count":
            raise DoubtError("a figure over the groups that pass")
        summary, groups = "count", [asked[0].meaning.field or asked[0].meaning.entity]
        measures = _unique([check.subject for check in thresholds])
    elif thresholds and groups and tagged(terms, "LISTED"):
        raise DoubtError("a threshold in each group")
    base = measures[0].entity
    if base.role or any(measure.entity != base for measure in measures):
        raise DoubtError("figures of different tables")
    groups, fields = _keys(terms, groups, base, context)
    if base in groups:
        if len(groups) > 1 or {measure.function for measure in measures} != {"avg"} or tagged(terms, *ASKED):
            raise DoubtError("a figure for each of its own rows")
        groups, fields = [], []  # "O valor médio por pedido" is just the average.
    if summary == "avg" and (len(groups) != 1 or len(measures) != 1 or not isinstance(groups[0], Entity)):
        raise DoubtError("an average over groups that cannot all be known")
    if not groups and (thresholds or tagged(terms, "RANK", "LIMIT", "SORTED", "WAY")):
        raise MisfitError("one figure has no order")
    query = Query(
        base, _unique(fields), measures, _unique(groups), thresholds=thresholds, summary=summary, named=named
    )
    return replace(query, keeps_empty_groups=_needs_empty_groups(query, terms))


def _keys(
    terms: list[Term], groups: list[Field | Entity], base: Entity, context: Context
) -> tuple[list[Field | Entity], list[Field]]:
    """What the rows are grouped by, and the fields that show it."""
    schema = context.schema
    shown: list[Field] = meanings(terms, "SHOWN")
    is_selective = bool(tagged(terms, "RANK", "THRESHOLD", "SORTED"))

    def whole(key: Field | Entity) -> Field | Entity:
        """Namesakes stay apart, since a name stands for its row."""
        is_name = isinstance(key, Field) and schema.singles_out(key)
        return key.entity if isinstance(key, Field) and is_name and key.entity != base else key

    keys = [*map(whole, groups), *meanings(terms, "LISTED")]
    keys += [
        f.entity
        for f in shown
        if f.entity != base and speaks_of_rows(terms, f.entity, context) and not groups
    ]
    loose = [whole(field) for field in shown if field.entity not in keys and field not in keys]
    extra = [key for key in (*loose, *meanings(terms, "LISTED")) if key not in map(whole, groups)]
    if extra and not is_selective:
        is_beside = all(t.follows("AND", "COMMA", "WITH") or t.verb for t in tagged(terms, "MEASURE"))
        is_label = any(
            isinstance(k, Field) and (schema.is_amount(k) or k in schema.label(base)) for k in extra
        )
        if groups or is_label or not is_beside:
            raise DoubtError("columns beside a figure that is not grouped by them")
    keys = list(dict.fromkeys([*keys, *loose]))
    fields: list[Field] = []
    for key in keys:
        if isinstance(key, Field):
            fields.append(key)
            continue
        own = [field for field in shown if field.entity == key]
        is_known = any(map(schema.singles_out, own))
        needs_name = key in meanings(terms, "LISTED") or not (is_known or (own and is_selective))
        fields += [*(_names_of(key, schema) if needs_name else ()), *own]
    return keys, fields


def _needs_empty_groups(query: Query, terms: list[Term]) -> bool:
    """Whoever has no orders has the fewest, has fewer than three, and lowers the average."""
    if len(query.groups) != 1 or not isinstance(query.groups[0], Entity):
        return False
    wants_least = any(not ranking.descending for ranking in meanings(terms, "RANK"))
    admits_zero = any(
        check.operator in ("<", "<=") or (check.operator != ">" and check.values[0] == 0)
        for check in query.thresholds
    )
    return (wants_least or admits_zero or query.summary == "avg") and all(
        map(_starts_at_zero, query.measures)
    )


def _starts_at_zero(measure: Measure) -> bool:
    if measure.metric:
        return re.fullmatch(r"(?i)\s*(sum|count)\s*\([^()]*\)\s*", measure.metric.sql) is not None
    return measure.function in ("count", "sum")

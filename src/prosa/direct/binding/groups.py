"""An answer that is figures, over all rows or over groups of them."""

from dataclasses import replace
from typing import Literal

from prosa.direct.binding.figures import speaks_of_rows
from prosa.direct.binding.roles import ASKED
from prosa.direct.binding.rows import names_of
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, Ranking, group_keys, meanings, named_tables, unique
from prosa.language.terms import Term, tagged
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery, Measure


def figures_query(terms: list[Term], measures: tuple[Measure, ...], context: Context) -> LogicalQuery:
    named = named_tables(terms)
    asked, thresholds = tagged(terms, "MEASURE"), unique(meanings(terms, Check, "THRESHOLD"))
    summary: Literal["count", "avg"] | None = "avg" if any(term.follows("RATE") for term in asked) else None
    groups = group_keys(terms)
    if tagged(terms, "RANK") and (groups or not isinstance(meanings(terms, Ranking, "RANK")[0].key, Measure)):
        raise DoubtError("a ranking inside a figure or a group")
    if thresholds and not groups and not tagged(terms, *ASKED):
        if len(asked) != 1 or asked[0].means(Measure).function != "count":
            raise DoubtError("a figure over the groups that pass")
        summary, groups = "count", [asked[0].means(Measure).field or asked[0].means(Measure).entity]
        measures = unique(check.subject for check in thresholds if isinstance(check.subject, Measure))
    elif thresholds and groups and tagged(terms, "LISTED"):
        raise DoubtError("a threshold in each group")
    base = measures[0].entity
    if base.role or any(measure.entity != base for measure in measures):
        raise DoubtError("figures of different tables")
    groups, fields = _keys(terms, groups, base, context)
    if any(isinstance(key, Field) and [key] == context.schema.identity(base) for key in groups[1:]):
        raise DoubtError("each row would be a group of its own")
    if base in groups:
        if len(groups) > 1 or {measure.function for measure in measures} != {"avg"} or tagged(terms, *ASKED):
            raise DoubtError("a figure for each of its own rows")
        groups, fields = [], []  # "O valor médio por pedido" is just the average.
    if summary == "avg" and (len(groups) != 1 or len(measures) != 1 or not isinstance(groups[0], Entity)):
        raise DoubtError("an average over groups that cannot all be known")
    if not groups and (thresholds or tagged(terms, "RANK", "LIMIT", "SORTED", "WAY")):
        raise MisfitError("one figure has no order")
    query = LogicalQuery(
        base, unique(fields), measures, unique(groups), thresholds=thresholds, summary=summary, named=named
    )
    return replace(query, keeps_empty_groups=_needs_empty_groups(query, terms))


def _keys(
    terms: list[Term], groups: list[Field | Entity], base: Entity, context: Context
) -> tuple[list[Field | Entity], list[Field]]:
    """What the rows are grouped by, and the fields that show it."""
    schema = context.schema
    shown = meanings(terms, Field, "SHOWN")
    is_selective = bool(tagged(terms, "RANK", "THRESHOLD", "SORTED"))

    def whole(key: Field | Entity) -> Field | Entity:
        """Namesakes stay apart, since a name stands for its row."""
        is_name = isinstance(key, Field) and schema.singles_out(key)
        return key.entity if isinstance(key, Field) and is_name and key.entity != base else key

    keys = [*map(whole, groups), *meanings(terms, Entity, "LISTED")]
    owners = [] if groups else [field.entity for field in shown if field.entity != base]
    keys += [owner for owner in owners if speaks_of_rows(terms, owner, context)]
    loose = [whole(field) for field in shown if field.entity not in keys and field not in keys]
    extra = [key for key in (*loose, *meanings(terms, Entity, "LISTED")) if key not in map(whole, groups)]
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
        own = [field for field in (*groups, *shown) if isinstance(field, Field) and field.entity == key]
        is_known = any(map(schema.singles_out, own))
        needs_name = key in meanings(terms, Entity, "LISTED") or not (is_known or (own and is_selective))
        fields += [*(names_of(key, schema) if needs_name else ()), *own]
    return keys, fields


def _needs_empty_groups(query: LogicalQuery, terms: list[Term]) -> bool:
    """Whoever has no orders has the fewest, has fewer than three, and lowers the average."""
    if len(query.groups) != 1 or not isinstance(query.groups[0], Entity):
        return False
    wants_least = any(not ranking.descending for ranking in meanings(terms, Ranking, "RANK"))
    admits_zero = any(
        check.operator in ("<", "<=") or (check.operator != ">" and check.values[0] == 0)
        for check in query.thresholds
    )
    return (wants_least or admits_zero or query.summary == "avg") and all(
        measure.is_total for measure in query.measures
    )

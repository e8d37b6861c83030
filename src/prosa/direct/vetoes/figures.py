"""Ways in which a figure or an order could mislead."""

import re
from itertools import pairwise

from prosa.direct.terms import Ranking, entity_of, meanings
from prosa.direct.vetoes.draft import Draft, doubt, veto
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import words
from prosa.language.identifiers import concepts_of
from prosa.language.terms import tagged
from prosa.semantic.logic import Entity, Field, Measure
from prosa.semantic.routes import fans_out


@veto
def a_row_would_be_added_twice(draft: Draft) -> bool:
    repeats = any(fans_out(draft.route(field.entity)) for field in draft.query.fields)
    return repeats and any(m.function not in ("count", "min", "max") for m in draft.query.measures)


@veto
def the_whole_is_summed_for_a_part(draft: Draft) -> bool:
    """The sales of one product are its items, not the orders that hold them."""
    if not any(measure.function in ("sum", "avg", "metric") for measure in draft.query.measures):
        return False
    steps = [step for route in draft.routes for step in route[:1] if step.to_many and len(route) > 1]
    base = draft.query.base
    is_worth_something = draft.schema.worth(base) and not draft.schema.is_a("goods", base)
    return bool(is_worth_something) and any(draft.schema.quantity(Entity(step.target)) for step in steps)


@veto
def part_of_a_formula_cannot_be_narrowed(draft: Draft) -> bool:
    """Revenue less returns has no figure for a seller, if returns have none."""
    query, schema, base = draft.query, draft.schema, draft.query.base.table
    parts = {part.table for measure in query.measures if measure.metric for part in measure.metric.parts}
    own = [
        f
        for f in (*query.fields, *(c.subject for c in draft.checks))
        if isinstance(f, Field) and f.entity == query.base
    ]
    for other in (schema.catalog.tables[key] for key in parts - {base.key}):
        shared = {step.target for step in schema.routes.parents(other)}
        if any(route and route[0].target not in shared for route in draft.routes):
            return True
        if not all(other.date if f.column.name == base.date else f.column.name in other.columns for f in own):
            return True
    return False


@doubt
def the_notes_may_leave_rows_out(draft: Draft) -> bool:
    """A metric's `where`, or a rule about "notas canceladas", says that not all of a table's rows count."""
    query, schema, table = draft.query, draft.schema, draft.query.base.table
    is_narrowed = any(check.entity == query.base and check.operator == "in" for check in draft.checks)
    if is_narrowed or all(measure.metric for measure in query.measures):
        return False
    is_sum = any(measure.function == "sum" for measure in query.measures)
    if is_sum and any(
        m.table == table.key and m.where and m.sql.startswith("sum") for m in schema.catalog.metrics
    ):
        return True
    rules = [set(concepts_of(words(rule))) for rule in schema.catalog.rules]
    states = [
        f for f in schema.fields(query.base) if "status" in schema.concepts(f) and f not in query.fields
    ]
    labels = [label for f in states for label in schema.values.labels(table.key, f.column.name) or ()]
    said = [{*schema.concepts(query.base), *concepts_of(words(label))} for label in labels]
    return any(concepts <= rule for concepts in said for rule in rules)


@doubt
def an_amount_may_be_added_or_taken_off(draft: Draft) -> bool:
    """ "Faturamento sem frete" is not that of the sales that had none."""
    fields = [check.subject for check in draft.checks if (check.operator, check.values) == (">", (0,))]
    is_money = any(isinstance(field, Field) and draft.schema.is_a("money", field) for field in fields)
    return is_money and any(measure.function != "count" for measure in draft.query.measures)


@doubt
def units_may_be_meant(draft: Draft) -> bool:
    """ "Quantos produtos foram vendidos?" may count units or kinds."""
    query, schema = draft.query, draft.schema
    counts = any(measure.function == "count" and not measure.field for measure in query.measures)
    is_of_kinds = any(term.totalled for term in tagged(draft.terms, "MEASURE"))
    if not counts or is_of_kinds or not schema.is_a("goods", query.base):
        return False
    tables = [query.base, *(Entity(step.target) for route in draft.routes for step in route if step.to_many)]
    return any(schema.quantity(table) for table in tables[not schema.routes.parents(query.base.table) :])


@doubt
def the_rows_are_counts_themselves(draft: Draft) -> bool:
    base = draft.query.base
    holds_counts = any(draft.schema.words(field) == ("count",) for field in draft.schema.amounts(base))
    return holds_counts and Measure("count", base) in draft.query.measures


@veto
def months_would_be_in_alphabetical_order(draft: Draft) -> bool:
    keys = [sort.key for sort in draft.query.order if isinstance(sort.key, Field)]
    return any(key.column.kind == "text" and draft.schema.own_concepts(key) == {"mes"} for key in keys)


@doubt
def a_parents_column_is_measured_over_children(draft: Draft) -> bool:
    """In "o preço médio dos pedidos", each order would weigh in."""
    pairs = draft.pairs("MEASURE", "TABLE")
    nouns = [b for a, b in pairs if a.means(Measure).function in ("sum", "avg", "median") and b.follows("OF")]
    return any(fans_out(draft.route(noun.means(Entity))) for noun in nouns)


@doubt
def each_value_may_want_its_own_figure(draft: Draft) -> bool:
    """As in "quantas consultas realizadas e canceladas"."""
    query = draft.query
    is_one_figure = any(measure.function != "sum" for measure in query.measures) and not query.ranked
    lists = [term.meaning for term in tagged(draft.terms, "TEST") if term.follows("BOTH")]
    return is_one_figure and any(getattr(test, "subject", None) not in query.fields for test in lists)


@veto
def a_condition_may_be_for_one_figure(draft: Draft) -> bool:
    tags = " ".join(term.tag for term in draft.terms)
    measures = tagged(draft.terms, "MEASURE")
    is_between = re.search(r"MEASURE .*(TEST|ABSENT) .*MEASURE", tags) is not None
    filters = {measure.metric.where if measure.metric else "" for measure in draft.query.measures}
    return is_between or len(filters) > 1 or len(measures) > len(meanings(measures, Measure, "MEASURE"))


@doubt
def one_figure_qualifies_another(draft: Draft) -> bool:
    """As in "the maximum speed for each number of seats"."""
    return any(not term.follows("AND", "COMMA", "STOP") for term in tagged(draft.terms, "MEASURE")[1:])


@veto
def a_line_has_no_one_value_to_sort_by(draft: Draft) -> bool:
    query = draft.query
    is_of_many = not query.measures and any(fans_out(draft.route(sort.key.entity)) for sort in query.order)
    is_shown = query.distinct or query.measures
    hidden = [s.key for s in query.order if isinstance(s.key, Field) and s.key not in query.fields]
    return is_of_many or (bool(is_shown) and any(key.entity not in query.groups for key in hidden))


@doubt
def a_number_is_taken_for_a_limit(draft: Draft) -> bool:
    """As in "alunos matriculados em 2 cursos"."""
    limits = tagged(draft.terms, "LIMIT")
    is_inside = any(term is not draft.terms[0] or term.follows("IN", "VERB", "WITH") for term in limits)
    return is_inside and not tagged(draft.terms, "RANK", "RANKING", "SORTED", "WAY")


@veto
def a_rate_is_taken_for_a_group(draft: Draft) -> bool:
    """As in "o valor médio por km"."""
    schema = draft.schema
    amounts = [f for f in meanings(draft.terms, Field, "GROUP") if schema.is_amount(f)]
    is_rate = any(schema.is_a("units", field) or schema.is_a("money", field) for field in amounts)
    return is_rate and any(measure.function != "count" for measure in draft.query.measures)


@veto
def a_calculation_is_taken_for_a_column(draft: Draft) -> bool:
    """ "O percentual de contratos rescindidos" is in no column, even if one is called so."""
    return any(
        first.tag == "SHOWN"
        and draft.schema.own_concepts(first.means(Field)) <= CONCEPTS.kinds["calculations"]
        and second.follows("OF")
        and not second.definite
        for first, second in pairwise(draft.terms)
    )


@doubt
def the_average_may_be_of_totals(draft: Draft) -> bool:
    """ "O valor médio gasto por cliente" may be one figure: the average of what each spent in all."""
    query = draft.query
    is_per_entity = any(isinstance(key, Entity) for key in query.groups) and not query.ranked
    is_said_with_a_verb = any(term.passive for term in tagged(draft.terms, "TABLE"))
    return is_per_entity and is_said_with_a_verb and any(m.function == "avg" for m in query.measures)


@doubt
def a_superlative_picks_a_row_for_each(draft: Draft) -> bool:
    """In "alunos reprovados na prova mais recente que fizeram", exams are picked and nobody is ranked."""
    for noun, rank in draft.pairs("TABLE", "RANK"):
        if not noun.verb and entity_of(noun) == entity_of(rank):
            is_of_one = not rank.plural and not draft.query.limit
            return is_of_one or (noun.follows("IN") and isinstance(rank.means(Ranking).key, Measure))
    return False

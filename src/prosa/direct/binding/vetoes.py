"""Named reasons to refuse a query that was built: each is a way in which it could mislead."""

import re
from collections.abc import Callable
from decimal import Decimal
from itertools import combinations, pairwise
from typing import NamedTuple

from prosa.direct.lexicons import CONCEPTS
from prosa.direct.logic import Absent, Check, Entity, Field, Measure, Query
from prosa.direct.refusals import DoubtError
from prosa.direct.schema import Schema
from prosa.direct.schema.routes import Route, fans_out
from prosa.direct.terms import Term, meanings, tagged


class Draft(NamedTuple):
    query: Query
    terms: list[Term]
    schema: Schema

    def route(self, entity: Entity) -> Route:
        return self.schema.routes.find(self.query.base, entity, self.query.named)

    @property
    def checks(self) -> list[Check]:
        return [condition for condition in self.query.conditions if isinstance(condition, Check)]

    @property
    def routes(self) -> list[Route]:
        """To all that is shown, and to all that must exist."""
        parts = (*self.query.fields, *self.query.conditions)
        return [self.route(part.entity) for part in parts if not isinstance(part, Absent)]


_vetoes: list[Callable[[Draft], bool]] = []


def apply_vetoes(draft: Draft) -> None:
    for applies in _vetoes:
        if applies(draft):
            raise DoubtError(applies.__name__)


def veto(applies: Callable[[Draft], bool]) -> Callable[[Draft], bool]:
    _vetoes.append(applies)
    return applies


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
    is_worth_something = draft.schema.worth(draft.query.base) and not draft.schema.is_a(
        "goods", draft.query.base
    )
    return bool(is_worth_something) and any(draft.schema.quantity(Entity(step.target)) for step in steps)


@veto
def units_may_be_meant(draft: Draft) -> bool:
    """ "Quantos produtos foram vendidos?" may count units or kinds."""
    query, schema = draft.query, draft.schema
    counts = any(measure.function == "count" and not measure.field for measure in query.measures)
    if (
        not counts
        or not schema.is_a("goods", query.base)
        or any(t.totalled for t in tagged(draft.terms, "MEASURE"))
    ):
        return False
    tables = [query.base, *(Entity(step.target) for route in draft.routes for step in route if step.to_many)]
    return any(schema.quantity(table) for table in tables[not schema.routes.parents(query.base.table) :])


@veto
def a_personal_column_is_borrowed(draft: Draft) -> bool:
    """A pupil's phone is not their guardian's."""
    schema, terms = draft.schema, draft.terms
    fields: list[Field] = [*meanings(terms, "SHOWN"), *(m.field for m in draft.query.measures if m.field)]
    tested = {check.entity.table for check in meanings(terms, "TEST")}
    owners = draft.query.named or tested
    return any(
        owners
        and field.entity.table not in owners
        and schema.own_concepts(field) - {"data", "descricao"} <= CONCEPTS.kinds["personal"]
        for field in fields
        if schema.is_a("personal", field)
    )


@veto
def a_parents_column_is_measured_over_children(draft: Draft) -> bool:
    """In "o preço médio dos pedidos", each order would weigh in."""
    return any(
        first.tag == "MEASURE"
        and first.meaning.function in ("sum", "avg", "median")
        and second.tag == "TABLE"
        and second.follows("OF")
        and fans_out(draft.route(second.meaning))
        for first, second in pairwise(draft.terms)
    )


@veto
def one_column_is_tested_twice(draft: Draft) -> bool:
    def is_range(a: Check, b: Check) -> bool:
        low, high = sorted((a, b), key=lambda check: check.operator, reverse=True)
        numbers = [value for value in (*low.values, *high.values) if isinstance(value, Decimal)]
        return low.operator[0] + high.operator[0] == "><" and len(numbers) == 2 and numbers[0] < numbers[1]

    pairs = ((a, b) for a, b in combinations(draft.checks, 2) if a.subject == b.subject)
    return any(not is_range(a, b) and "missing" not in (a.operator, b.operator) for a, b in pairs)


@veto
def each_value_may_want_its_own_figure(draft: Draft) -> bool:
    """As in "quantas consultas realizadas e canceladas"."""
    query = draft.query
    is_one_figure = any(measure.function != "sum" for measure in query.measures) and not query.ranked
    return is_one_figure and any(
        term.follows("BOTH") and term.meaning.subject not in query.fields
        for term in tagged(draft.terms, "TEST")
    )


@veto
def a_condition_may_be_for_one_figure(draft: Draft) -> bool:
    tags = " ".join(term.tag for term in draft.terms)
    measures = tagged(draft.terms, "MEASURE")
    is_between = re.search(r"MEASURE .*(TEST|ABSENT) .*MEASURE", tags) is not None
    filters = {measure.metric.where if measure.metric else "" for measure in draft.query.measures}
    return is_between or len(filters) > 1 or len(measures) > len(meanings(measures, "MEASURE"))


@veto
def one_figure_qualifies_another(draft: Draft) -> bool:
    """As in "the maximum speed for each number of seats"."""
    return any(not term.follows("AND", "COMMA", "STOP") for term in tagged(draft.terms, "MEASURE")[1:])


@veto
def a_value_may_be_without_it_in_all_its_rows(draft: Draft) -> bool:
    """ "Cidades sem pedidos" are not the cities that have one client without any."""
    is_of_values = draft.query.distinct or any(
        measure.field for measure in draft.query.measures if measure.function == "count"
    )
    owners = [condition.owner for condition in draft.query.conditions if isinstance(condition, Absent)]
    fields = [*draft.query.fields, *(measure.field for measure in draft.query.measures if measure.field)]
    is_row = any(map(draft.schema.singles_out, fields))
    return (
        is_of_values and not is_row and any(owner not in meanings(draft.terms, "TABLE") for owner in owners)
    )


@veto
def a_second_thing_is_asked_for(draft: Draft) -> bool:
    """As in "quantos clientes e produtos"."""
    is_joined = any(
        t.follows("AND", "COMMA") and not t.follows("WITH", "THAT", "IN", "OF")
        for t in tagged(draft.terms, "TABLE")
    )
    asks_again = any(
        t.follows("WHICH", "WHO")
        for t in tagged(draft.terms[1:], "TEST", "RANK", "TABLE", "ABSENT")
        if t.follows("AND")
    )
    return asks_again or (is_joined and bool(draft.query.measures))


@veto
def a_denial_may_cover_more(draft: Draft) -> bool:
    """As in "não foram pagos com pix"."""
    return any(
        first.follows("DENIED")
        and second.tag == "TEST"
        and not second.follows("AND", "COMMA")
        and first.meaning in draft.checks
        and (first.follows("CLAUSE") or second.meaning.operator != "during")
        for first, second in pairwise(draft.terms)
    )


@veto
def what_is_absent_is_also_needed(draft: Draft) -> bool:
    branches = [
        (
            *draft.route(absent.owner),
            *draft.schema.routes.find(absent.owner, absent.entity, draft.query.named)[:1],
        )
        for absent in draft.query.conditions
        if isinstance(absent, Absent)
    ]
    goes_back = any(len(branch) > 1 and branch[-1] == branch[-2].reversed() for branch in branches)
    return goes_back or any(route[: len(branch)] == branch for branch in branches for route in draft.routes)


@veto
def the_average_may_be_of_fewer_rows(draft: Draft) -> bool:
    averaged = [check for check in draft.checks if any(isinstance(value, Measure) for value in check.values)]
    return bool(averaged) and len(draft.query.conditions) > 1


@veto
def the_ranking_is_of_another_noun(draft: Draft) -> bool:
    """In "os pedidos do cliente com mais compras", clients are ranked and orders are listed."""
    ranks = tagged(draft.terms, "RANK", "THRESHOLD")
    if not ranks:
        return False
    before = draft.terms[: draft.terms.index(ranks[0])]
    subjects = {term.entity for term in tagged(before, "LISTED", "SHOWN", "MEASURE", "GROUP")}
    nouns = [term for term in tagged(before, "TABLE") if not term.verb and term.meaning not in subjects]
    return bool(subjects) and any(noun.follows("OF") or noun.entity != ranks[0].entity for noun in nouns)


@veto
def it_compares_with_a_row(draft: Draft) -> bool:
    """As in "mais pedidos que o João"."""
    pairs = pairwise(draft.terms)
    return any(a.tag == "RANK" and b.after == {"THAT"} and not b.verb for a, b in pairs)


@veto
def a_table_is_reached_twice(draft: Draft) -> bool:
    """In "o faturamento dos clientes que compraram X", these are other orders than those summed."""
    base, terms = draft.query.base, draft.terms
    for index, term in enumerate(terms):
        is_again = term.follows("THAT", "WITH") or base in meanings(terms[:index], "LISTED")
        if term.tag == "TABLE" and term.meaning == base and is_again:
            nouns = [t.entity for t in tagged(terms[:index], "TABLE", "MEASURE", "LISTED")]
            if base in nouns and nouns[-1] != base:
                return True
    return False


@veto
def rows_are_said_to_belong_to_one_of_them(draft: Draft) -> bool:
    """ "Os funcionários da Maria" are not Maria."""
    return any(
        first.tag in ("LISTED", "MEASURE", "TABLE")
        and (first.tag != "MEASURE" or (first.meaning.function, first.meaning.field) == ("count", None))
        and second.tag == "TEST"
        and not second.names - {first.entity.table}
        and (second.follows("OF", "POSSESSIVE") or (first.tag == "MEASURE" and second.definite))
        and getattr(second.meaning, "subject", None) in draft.schema.label(first.entity)
        for first, second in pairwise(draft.terms)
        if first.entity
    )


@veto
def a_line_has_no_one_value_to_sort_by(draft: Draft) -> bool:
    query = draft.query
    is_of_many = not query.measures and any(fans_out(draft.route(sort.key.entity)) for sort in query.order)
    is_shown = query.distinct or query.measures
    hidden = [s.key for s in query.order if isinstance(s.key, Field) and s.key not in query.fields]
    return is_of_many or (bool(is_shown) and any(key.entity not in query.groups for key in hidden))


@veto
def a_value_may_be_part_of_a_column_name(draft: Draft) -> bool:
    """As in "name, year of independence and area", where a city is called Independence."""
    terms = draft.terms
    return any(
        (a.tag, b.tag, c.tag) == ("SHOWN", "TEST", "SHOWN")
        and not c.definite
        and not c.follows("WHICH", "STOP")
        for a, b, c in zip(terms, terms[1:], terms[2:], strict=False)
    )


@veto
def one_person_is_described_by_another(draft: Draft) -> bool:
    """ "Os médicos de Campinas" are not those whose patients live there."""
    schema, query = draft.schema, draft.query
    fields = [part for part in (*query.groups, *(c.subject for c in draft.checks)) if isinstance(part, Field)]
    return schema.is_a("people", query.base) and any(
        schema.is_a("people", field.entity)
        and field.entity.table not in query.named
        and not schema.singles_out(field)
        for field in fields
        if field.entity != query.base
    )


@veto
def a_number_is_taken_for_a_limit(draft: Draft) -> bool:
    """As in "alunos matriculados em 2 cursos"."""
    return bool(tagged(draft.terms[1:], "LIMIT")) and not tagged(
        draft.terms, "RANK", "RANKING", "SORTED", "WAY"
    )

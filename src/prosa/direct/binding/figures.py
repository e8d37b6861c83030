"""What is added up or ranked, where the question does not spell it out."""

from itertools import pairwise

from prosa.direct.binding.roles import ASKED, entities_of
from prosa.direct.lexicons import CONCEPTS
from prosa.direct.logic import Check, Entity, Field, Function, Measure
from prosa.direct.morphology import nouns_of
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.schema.names import concepts_of
from prosa.direct.schema.routes import Route, fans_out
from prosa.direct.terms import Context, Ranking, Term, meanings, named_tables, tagged


def with_figures(terms: list[Term], context: Context) -> list[Term]:
    for step in (_keys_after_by, _counts_per_group, _totals, _sums, _ranks):
        terms = step(terms, context)
    return terms


def speaks_of_rows(terms: list[Term], entity: Entity, context: Context) -> bool:
    """Whether single rows of it are asked about, as in "a cidade do cliente" and not in "a cidade"."""
    schema = context.schema
    shown = meanings(terms, "SHOWN")
    if entity in meanings(terms, "LISTED") or any(
        f.entity == entity and schema.singles_out(f) for f in shown
    ):
        return True
    owners = [b.meaning for a, b in pairwise(terms) if a.tag in ("SHOWN", "LIMIT") and b.tag == "TABLE"]
    return entity in owners and any(field.entity == entity for field in shown)


def _route(start: Entity, end: Entity, terms: list[Term], context: Context) -> Route:
    return context.schema.routes.find(Entity(start.table), end, named_tables(terms))


def _keys_after_by(terms: list[Term], context: Context) -> list[Term]:
    """ "Por" brings the key of a ranking after "top", and of a sort after "ordene"."""
    is_top = bool(tagged(terms, "RANKING", "LIMIT")) and not tagged(terms, "RANK")
    is_sorting = bool(tagged(terms, "SORT"))
    has_measure = bool(tagged(terms, "MEASURE", "TOTAL"))
    done = []
    for term in terms:
        is_field = isinstance(term.meaning, Field) and term.tag == "GROUP" and term.follows("BY")
        is_number = is_field and context.schema.is_amount(term.meaning)
        if is_field and not has_measure and (is_sorting or (is_top and is_number)):
            term = term._replace(tag="BYKEY", meaning=Ranking(term.meaning, False, "UNSAID"))
        if term.tag == "BYKEY" and has_measure and isinstance(term.meaning.key, Field):
            term = term._replace(tag="GROUP", meaning=term.meaning.key)
        elif term.tag == "BYKEY" and is_top:
            ways = meanings(terms, "WAY")
            term = term._replace(
                tag="RANK", meaning=Ranking(term.meaning.key, not ways or ways[0].descending), plural=True
            )
        elif term.tag == "BYKEY":
            term = term._replace(tag="SORTED")
        done.append(term)
    return [term for term in done if term.tag != "SORT"]


def _counts_per_group(terms: list[Term], context: Context) -> list[Term]:
    """ "Alunos por bairro" counts them; "liste os alunos por bairro" does not."""
    listed, groups = tagged(terms, "LISTED"), tagged(terms, "GROUP")
    if (
        len(listed) != 1
        or not groups
        or tagged(terms, "SHOWN", "MEASURE", "TOTAL", "RATE", "RANK", "THRESHOLD")
    ):
        return terms
    is_over_time = any(isinstance(group.meaning, Field) and group.meaning.part for group in groups)
    if not is_over_time and (listed[0].follows("LIST", "WHICH", "DETAILS") or not groups[0].follows("BY")):
        return terms
    return [term._replace(tag="TOTAL") if term is listed[0] else term for term in terms]


def _totals(terms: list[Term], context: Context) -> list[Term]:
    """ "Total de vendas" is their value or their number, so it is both."""
    schema, done = context.schema, []
    for term in terms:
        if term.tag in ("TOTAL", "RATE"):
            entity = term.meaning
            is_counted = not term.totalled and any(
                schema.is_a(k, entity) for k in ("counted", "people", "goods")
            )
            worth = (
                [] if is_counted else [f for f in schema.worth(entity) if "preco" not in schema.concepts(f)]
            )
            if worth and term.tag == "RATE":
                raise DoubtError("the average of their value, or of their number?")
            if worth:
                done.append(
                    term._replace(tag="MEASURE", meaning=Measure("sum", entity, context.choose(worth)))
                )
            after = (
                term.after | {"RATE" if term.tag == "RATE" else "AND"}
                if worth or term.tag == "RATE"
                else term.after
            )
            term = term._replace(tag="MEASURE", meaning=Measure("count", entity), after=after)
        done.append(term)
    return done


def _sums(terms: list[Term], context: Context) -> list[Term]:
    """A column that is shown bare and means its sum: "vagas por turno", "o valor total dos pedidos"."""
    schema = context.schema
    shown, groups = tagged(terms, "SHOWN"), meanings(terms, "GROUP")
    amounts = [term for term in shown if schema.is_amount(term.meaning)]
    has_measure = bool(tagged(terms, "MEASURE"))
    if not amounts or amounts[0].meaning.entity in groups or tagged(terms, "RANK", "THRESHOLD"):
        return terms
    entity = amounts[0].meaning.entity
    if groups and not has_measure and not all(schema.is_additive(term.meaning) for term in amounts):
        raise DoubtError("its sum, its average, or each value?")
    if not groups and not has_measure:
        if (
            len(amounts) < len(shown)
            or entity in meanings(terms, "LISTED")
            or tagged(terms, "SORTED", "WAY", "LIMIT")
        ):
            return terms
        if not all(schema.is_additive(term.meaning) for term in amounts) or _picks_one_row(
            terms, entity, context
        ):
            return terms
        if not all(term.totalled for term in amounts) and not context.choose([True, False]):
            return terms
    summed = [term for term in amounts if term.totalled or not has_measure]
    return [
        t._replace(tag="MEASURE", meaning=Measure("sum", t.meaning.entity, t.meaning)) if t in summed else t
        for t in terms
    ]


def _picks_one_row(terms: list[Term], entity: Entity, context: Context) -> bool:
    schema = context.schema
    return any(
        isinstance(check, Check)
        and isinstance(check.subject, Field)
        and schema.singles_out(check.subject)
        and not fans_out(_route(check.entity, entity, terms, context))
        for check in meanings(terms, "TEST")
    )


def _ranks(terms: list[Term], context: Context) -> list[Term]:
    return [_ranked(term, terms, context) if term.tag == "RANK" else term for term in terms]


def _ranked(term: Term, terms: list[Term], context: Context) -> Term:
    ranking: Ranking = term.meaning
    subjects = tagged(terms, *ASKED)
    key = ranking.key
    if not subjects:
        if not isinstance(key, Field) or ranking.how == "MOST":
            raise MisfitError("a ranking of nothing")
        if term.plural or tagged(terms, "LIMIT"):
            return term
        return term._replace(
            tag="MEASURE", meaning=Measure("max" if ranking.descending else "min", key.entity, key)
        )
    subject = entities_of(subjects)[0]
    if key is None:
        key = _frequency(subjects[0], ranking.how == "USE", terms, context)
    elif isinstance(key, Entity):
        key = _done_most(term, subject, terms, context)
    elif isinstance(key, Field):
        key = _ranked_field(term, key, subject, terms, context)
    return term._replace(meaning=ranking._replace(key=key))


def _frequency(subject: Term, is_by_use: bool, terms: list[Term], context: Context) -> Measure:
    entity = entities_of([subject])[0]
    if others := [other for other in meanings(terms, "TABLE") if other != entity]:
        return Measure("count", others[0])
    routes = context.schema.routes
    uses = [Entity(step.target) for step in routes.children(entity.table) if step.to_many]
    # The most used make of lorry is told by trips; the most used way to pay, by the payments themselves.
    is_event = bool(routes.parents(entity.table)) and context.schema.is_a("events", entity)
    if subject.tag == "SHOWN" and (not is_by_use or not uses or is_event):
        return Measure("count", entity)
    return Measure("count", context.choose(uses))


def _done_most(term: Term, subject: Entity, terms: list[Term], context: Context) -> Measure:
    """The most sold sold most units. Who bought most may have bought most often, or spent most."""
    schema, entity = context.schema, term.meaning.key
    tables = [Entity(step.target) for step in _route(subject, entity, terms, context) if step.to_many]
    quantity = next(filter(None, map(schema.quantity, tables)), None)
    is_trade = not CONCEPTS.kinds["trades"].isdisjoint(concepts_of(nouns_of(term.verb, context.lexicon)))
    if quantity and (term.passive or schema.is_a("goods", subject)):
        return Measure("sum", quantity.entity, quantity)
    sums = [Measure("sum", entity, field) for field in schema.worth(entity) if is_trade and not term.passive]
    measure: Measure = context.choose([*sums, Measure("count", entity)])
    return measure


def _ranked_field(
    term: Term, field: Field, subject: Entity, terms: list[Term], context: Context
) -> Field | Measure:
    schema, how = context.schema, term.meaning.how
    is_additive = schema.is_additive(field)
    has_one_value = not fans_out(_route(subject, field.entity, terms, context))
    if has_one_value and (speaks_of_rows(terms, subject, context) or how == "SCALE"):
        return field
    if how == "MOST" and not is_additive:
        raise DoubtError("more of something that does not add up")

    def measure(function: Function) -> Measure:
        return Measure(function, field.entity, field)

    extreme = field if has_one_value else measure("max" if term.meaning.descending else "min")
    if is_additive and (how == "MOST" or term.totalled):
        return measure("sum")
    rivals = [measure("avg")] if how == "BEST" else [measure("sum")] if is_additive and how != "SCALE" else []
    key: Field | Measure = context.choose([*rivals, extreme])
    return key

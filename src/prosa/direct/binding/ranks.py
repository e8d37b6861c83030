"""What a ranking is by, where the question does not spell it out."""

from prosa.direct.binding.figures import route_between, speaks_of_rows
from prosa.direct.binding.roles import ASKED
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, Ranking, entities_of, entity_of, meanings
from prosa.language.concepts import CONCEPTS
from prosa.language.identifiers import concepts_of
from prosa.language.terms import Term, tagged
from prosa.language.verbs import nouns_of
from prosa.semantic.logic import Check, Entity, Field, Measure
from prosa.semantic.routes import fans_out


def with_rank_keys(terms: list[Term], context: Context) -> list[Term]:
    return [_ranked(term, terms, context) if term.tag == "RANK" else term for term in terms]


def _ranked(term: Term, terms: list[Term], context: Context) -> Term:
    ranking = term.means(Ranking)
    subjects = tagged(terms, *ASKED)
    key = ranking.key
    if isinstance(key, Field) and _picks_a_parent(term, terms, context):
        extreme = key.measured("max" if ranking.descending else "min")
        return term._replace(tag="TEST", meaning=Check(key, "in", (extreme,)), after=frozenset())
    if not subjects:
        if not isinstance(key, Field) or ranking.how == "MOST":
            raise MisfitError("a ranking of nothing")
        asks_which = term.follows("WITH", "VERB")
        if asks_which and meanings(terms, Entity, "TABLE")[:1] != [key.entity]:
            context.guess("which of what?")
        if term.plural or asks_which or tagged(terms, "LIMIT"):
            return term
        return term._replace(tag="MEASURE", meaning=key.measured("max" if ranking.descending else "min"))
    subject = entities_of(subjects)[0]
    if key is None:
        key = _frequency(subjects[0], ranking.how == "USE", terms, context)
    elif isinstance(key, Entity):
        key = _done_most(term, key, subject, terms, context)
    elif isinstance(key, Measure) and _is_trade(term, context) and context.schema.is_a("goods", subject):
        key = _sold_most(key, context) if subject != key.entity else key
    elif isinstance(key, Field):
        key = _ranked_field(term, key, subject, terms, context)
    return term._replace(meaning=ranking._replace(key=key))


def _picks_a_parent(rank: Term, terms: list[Term], context: Context) -> bool:
    """In "the rooms of the largest hotel", the superlative is a condition, and rooms are not ranked."""
    if len(terms) < 3 or terms[-1] is not rank or rank.plural or tagged(terms, "LIMIT", "GROUP", "TEST"):
        return False
    noun, others = terms[-2], entities_of(terms[:-2])
    if (
        noun.tag != "TABLE"
        or noun.plural
        or noun.verb
        or not noun.definite
        or noun.meaning != entity_of(rank)
    ):
        return False
    if len(others) != 1 or others[0] == noun.meaning or noun.means(Entity).role:
        return False
    is_many = any(
        term.plural or term.tag == "MEASURE" for term in tagged(terms, "LISTED", "TABLE", "MEASURE")
    )
    return is_many and not fans_out(route_between(others[0], noun.means(Entity), terms, context))


def _frequency(subject: Term, is_by_use: bool, terms: list[Term], context: Context) -> Measure:
    entity = entities_of([subject])[0]
    if others := [other for other in meanings(terms, Entity, "TABLE") if other != entity]:
        return Measure("count", others[0])
    routes = context.schema.routes
    uses = [Entity(step.target) for step in routes.children(entity.table) if step.to_many]
    # The most used make of lorry is told by trips; the most used way to pay, by the payments themselves.
    is_event = bool(routes.parents(entity.table)) and context.schema.is_a("events", entity)
    if subject.tag == "SHOWN" and (not is_by_use or not uses or is_event):
        return Measure("count", entity)
    return Measure("count", context.choose(uses))


def _is_trade(term: Term, context: Context) -> bool:
    return not CONCEPTS.kinds["trades"].isdisjoint(concepts_of(nouns_of(term.verb, context.lexicon)))


def _sold_most(figure: Measure, context: Context) -> Measure:
    """Of goods, "best-selling" speaks of units before it speaks of money."""
    if figure not in context.schema.takings():
        return figure
    units = context.schema.tallies(figure, "sum")
    # A bare quantity would count rows that the metric leaves out.
    is_rough = figure.is_filtered and not any(unit.metric for unit in units)
    return context.choose([figure, *units] if is_rough else [*units, figure])


def _done_most(term: Term, entity: Entity, subject: Entity, terms: list[Term], context: Context) -> Measure:
    """The most sold sold most units. Who bought most may have bought most often, or spent most."""
    schema = context.schema
    tables = [Entity(step.target) for step in route_between(subject, entity, terms, context) if step.to_many]
    quantity = next(filter(None, map(schema.quantity, tables)), None)
    is_trade = _is_trade(term, context)
    if quantity and not schema.is_a("people", subject) and (term.passive or schema.is_a("goods", subject)):
        return quantity.measured("sum")
    sums = [
        figure for figure in schema.takings() if figure.entity in (entity, *tables, *_lines(entity, context))
    ]
    sums = sums[:1] or [field.measured("sum") for field in schema.worth(entity)]
    is_done_to = term.passive and context.lexicon.head_first
    return context.choose([*(sums if is_trade and not is_done_to else ()), Measure("count", entity)])


def _lines(entity: Entity, context: Context) -> list[Entity]:
    return [Entity(step.target) for step in context.schema.routes.children(entity.table)]


def _ranked_field(
    term: Term, field: Field, subject: Entity, terms: list[Term], context: Context
) -> Field | Measure:
    schema, how = context.schema, term.means(Ranking).how
    is_additive = schema.is_additive(field)
    has_one_value = not fans_out(route_between(subject, field.entity, terms, context))
    is_of_a_row = speaks_of_rows(terms, subject, context) or field in meanings(terms, Field, "SHOWN")
    if has_one_value and (is_of_a_row or how == "SCALE"):
        return field
    noun = terms[terms.index(term) - 1]
    if noun.tag == "TABLE" and noun.meaning == field.entity and noun.definite and not noun.plural:
        how = "SCALE"  # "Who owns the plot with most trees" speaks of one plot.
    if how == "MOST" and not is_additive:
        raise DoubtError("more of something that does not add up")

    extreme = field if has_one_value else field.measured("max" if term.means(Ranking).descending else "min")
    if is_additive and (how == "MOST" or term.totalled):
        return field.measured("sum")
    rivals = (
        [field.measured("avg")]
        if how == "BEST"
        else [field.measured("sum")]
        if is_additive and how != "SCALE"
        else []
    )
    key: Field | Measure = context.choose([*rivals, extreme])
    return key

"""What is added up or counted, where the question does not spell it out."""

from itertools import pairwise

from prosa.direct.refusals import MisfitError
from prosa.direct.terms import Context, Ranking, group_keys, meanings, named_tables
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Check, Entity, Field, Function, Measure
from prosa.semantic.routes import Route, fans_out


def with_figures(terms: list[Term], context: Context) -> list[Term]:
    for step in (_keys_after_by, _counts_per_group, _totals, _sums):
        terms = step(terms, context)
    return terms


def speaks_of_rows(terms: list[Term], entity: Entity, context: Context) -> bool:
    """Whether single rows of it are asked about, as in "a cidade do cliente" and not in "a cidade"."""
    schema = context.schema
    shown = meanings(terms, Field, "SHOWN")
    is_singled_out = any(field.entity == entity and schema.singles_out(field) for field in shown)
    if is_singled_out or entity in meanings(terms, Entity, "LISTED"):
        return True
    owners = [b.meaning for a, b in pairwise(terms) if a.tag in ("SHOWN", "LIMIT") and b.tag == "TABLE"]
    return entity in owners and any(field.entity == entity for field in shown)


def route_between(start: Entity, end: Entity, terms: list[Term], context: Context) -> Route:
    return context.schema.routes.find(Entity(start.table), end, named_tables(terms))


def _keys_after_by(terms: list[Term], context: Context) -> list[Term]:
    """ "Por" brings the key of a ranking after "top", and of a sort after "ordene"."""
    is_top = bool(tagged(terms, "RANKING", "LIMIT")) and not tagged(terms, "RANK")
    is_sorting = bool(tagged(terms, "SORT"))
    has_measure = bool(tagged(terms, "MEASURE", "TOTAL"))
    done = []
    for term in terms:
        is_field = isinstance(term.meaning, Field) and term.tag == "GROUP" and term.follows("BY")
        is_of_rows = term.tag == "GROUP" and isinstance(term.meaning, Entity) and term.plural
        is_number = is_field and context.schema.is_amount(term.means(Field))
        if is_field and not has_measure and (is_sorting or (is_top and is_number)):
            term = term._replace(tag="BYKEY", meaning=Ranking(term.means(Field), False, "UNSAID"))
        elif is_top and is_of_rows and not has_measure:
            count = Measure("count", term.means(Entity))
            term = term._replace(tag="BYKEY", meaning=Ranking(count, False, "UNSAID"))
        if term.tag == "BYKEY" and has_measure and isinstance(term.means(Ranking).key, Field):
            term = term._replace(tag="GROUP", meaning=term.means(Ranking).key)
        elif term.tag == "BYKEY" and is_top:
            ways = meanings(terms, Ranking, "WAY")
            term = term._replace(
                tag="RANK",
                meaning=Ranking(term.means(Ranking).key, not ways or ways[0].descending),
                plural=True,
            )
        elif term.tag == "BYKEY":
            term = term._replace(tag="SORTED")
        done.append(term)
    if is_sorting and not tagged(done, "SORTED", "WAY", "RANK", "GROUP"):
        raise MisfitError("in 'products that were ordered' nothing is sorted")
    return [term for term in done if term.tag != "SORT"]


def _counts_per_group(terms: list[Term], context: Context) -> list[Term]:
    """ "Alunos por bairro" counts them; "liste os alunos por bairro" does not."""
    listed, groups = tagged(terms, "LISTED"), tagged(terms, "GROUP")
    figures = tagged(terms, "SHOWN", "MEASURE", "TOTAL", "RATE", "RANK", "THRESHOLD", "LIMIT")
    if len(listed) != 1 or not groups or figures:
        return terms
    is_over_time = any(isinstance(group.meaning, Field) and group.meaning.part for group in groups)
    if not is_over_time and (listed[0].follows("LIST", "WHICH", "DETAILS") or not groups[0].follows("BY")):
        return terms
    return [term._replace(tag="TOTAL") if term is listed[0] else term for term in terms]


def _totals(terms: list[Term], context: Context) -> list[Term]:
    """ "Total de vendas" is their value or their number, so it is both."""
    schema, done = context.schema, []
    for term in terms:
        if term.tag == "TOTAL" and (stock := schema.stock(term.means(Entity))):
            amount = context.choose([stock, *schema.worth(stock.entity)])
            term = term._replace(tag="MEASURE", meaning=amount.measured("sum"))
        elif term.tag in ("TOTAL", "RATE"):
            entity = term.means(Entity)
            is_thing = any(schema.is_a(kind, entity) for kind in ("counted", "people", "goods"))
            worth = [field for field in schema.worth(entity) if "preco" not in schema.concepts(field)]
            if not term.totalled and (is_thing or (len(worth) > 1 and term.tag == "TOTAL")):
                worth = []  # It is only counted, or none of these is what it is worth.
            lines = [step.target for step in schema.routes.children(entity.table)]
            if term.totalled and not worth and any(f.entity.table in lines for f in schema.takings()[:1]):
                context.guess("their number, or what their lines are worth")
                if context.choose([True, False]):
                    done.append(term._replace(tag="MEASURE", meaning=schema.takings()[0]))
                    continue
            if worth and term.tag == "RATE":
                context.guess("the average of their value, or of their number")
                if context.choose([True, False]):
                    done.append(term._replace(tag="MEASURE", meaning=context.worth(entity).measured("avg")))
                    continue
                worth = []
            if worth:
                done.append(term._replace(tag="MEASURE", meaning=context.worth(entity).measured("sum")))
            mark: set[Tag] = {"RATE"} if term.tag == "RATE" else {"AND"} if worth else set()
            term = term._replace(tag="MEASURE", meaning=Measure("count", entity), after=term.after | mark)
        done.append(term)
    return done


def _sums(terms: list[Term], context: Context) -> list[Term]:
    """A column that is shown bare and means its sum: "vagas por turno", "o valor total dos pedidos"."""
    schema = context.schema
    shown, groups = tagged(terms, "SHOWN"), group_keys(terms)
    amounts = [term for term in shown if schema.is_amount(term.means(Field))]
    has_measure = bool(tagged(terms, "MEASURE"))
    if not amounts or amounts[0].means(Field).entity in groups or tagged(terms, "RANK", "THRESHOLD"):
        return terms
    entity = amounts[0].means(Field).entity
    adds_up = all(schema.is_additive(term.means(Field)) for term in amounts)
    function: Function = "sum"
    if groups and not has_measure and not adds_up:
        context.guess("its sum or its average")
        function = "avg" if context.choose([True, False]) else "sum"
    if not groups and not has_measure:
        is_a_list = entity in meanings(terms, Entity, "LISTED") or tagged(
            terms, "SORTED", "WAY", "LIMIT", "DISTINCT"
        )
        if is_a_list or len(amounts) < len(shown):
            return terms
        if not adds_up or _picks_one_row(terms, entity, context):
            return terms
        is_a_total = not tagged(terms, "TABLE") and not any(term.plural for term in amounts)
        is_a_total &= any(check.operator == "during" for check in meanings(terms, Check, "TEST"))
        if not (is_a_total or all(term.totalled for term in amounts) or context.choose([True, False])):
            return terms
    summed = [term for term in amounts if term.totalled or not has_measure]
    return [
        t._replace(tag="MEASURE", meaning=t.means(Field).measured(function)) if t in summed else t
        for t in terms
    ]


def _picks_one_row(terms: list[Term], entity: Entity, context: Context) -> bool:
    schema = context.schema
    return any(
        isinstance(check.subject, Field)
        and schema.singles_out(check.subject)
        and not fans_out(route_between(check.entity, entity, terms, context))
        for check in meanings(terms, Check, "TEST")
    )

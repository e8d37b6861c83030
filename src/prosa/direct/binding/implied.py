"""The columns that a question leaves unsaid: of a period, of a bare number, of an adjective."""

from dataclasses import replace
from typing import cast, get_args

from prosa.core.messages import Language
from prosa.direct.binding.dates import implied_date, own_dates
from prosa.direct.grammar.comparisons import compare, during, threshold, units_of
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Bound, Context, Ranking, entities_of, meanings
from prosa.language.calendar import Period, is_whole_years, period_of
from prosa.language.concepts import CONCEPTS
from prosa.language.folding import words
from prosa.language.lexicon import lexicon_of
from prosa.language.terms import Term, tagged
from prosa.language.verbs import verbs_of
from prosa.semantic.logic import Check, Either, Entity, Field, Measure, Operator, Unit

_OPPOSITE: dict[Operator, Operator] = {">": "<", "<": ">"}


def with_implied_columns(terms: list[Term], context: Context) -> list[Term]:
    done: list[Term] = []
    for term in terms:
        if term.tag == "PERIOD":
            if done and done[-1].tag == "SHOWN" and done[-1].follows("WITH"):
                raise DoubtError("in 'com salário de 2000' the year is an amount")
            field = _date(term, terms, done, context, by_year=is_whole_years(term.means(Period)))
            is_state = (
                bool(done) and _is_lasting_state(done[-1], context) and not context.schema.is_year(field)
            )
            is_standing = is_state or _is_no_event(field, context)
            if is_standing and term.meaning == period_of(context.today, "day"):
                context.guess("'hoje' may only mean 'as things stand'")
                if context.choose([True, False]):
                    continue
            elif is_state:
                context.guess("'ativos em 2025' asks how things stood then, which no column keeps")
            elif is_standing and not context.verbs and not context.schema.is_a("deadlines", field):
                context.guess("'clientes de 2025' may be those who bought then")
            term = term._replace(tag="TEST", meaning=during(field, term.means(Period), context.schema))
        elif term.tag == "SHOWN" and term.meaning == "date" and (ranked := _ranked_dates(terms, context)):
            term = term._replace(meaning=ranked[0])
        elif term.tag in ("GROUP", "SHOWN") and isinstance(term.meaning, str):
            field = _date(term, terms, done, context, by_year=term.meaning == "year")
            is_whole = context.schema.is_year(field) or term.meaning == "date"
            term = term._replace(meaning=field if is_whole else replace(field, part=cast(Unit, term.meaning)))
        elif term.tag == "GROUP" and isinstance(by := term.meaning, Field) and by.column.kind == "timestamp":
            term = term._replace(meaning=replace(by, part=by.part or "day"))
        elif (
            term.tag == "BOUND" and tagged(done, "GROUP") and (figures := meanings(done, Measure, "MEASURE"))
        ):
            context.guess("a bound on each group, or on each row")
            term = term._replace(tag="THRESHOLD", meaning=threshold(figures[0], term.means(Bound)))
        elif term.tag == "BOUND":
            term = term._replace(tag="TEST", meaning=_bounded(term.means(Bound), done, context))
        elif term.tag in ("RANK", "SORTED") and isinstance(scale := term.means(Ranking).key, str):
            field, upward = _on_scale(scale, _last_noun(done or terms), context)
            term = term._replace(
                meaning=term.means(Ranking)._replace(
                    key=field, descending=upward == term.means(Ranking).descending
                )
            )
        done.append(_either(done.pop(), term) if done and term.follows("OR") else term)
    return done


def _either(first: Term, last: Term) -> Term:
    if (first.tag, last.tag) != ("TEST", "TEST") or last.follows("COMMA"):
        raise MisfitError("'or' between other things than conditions")
    checks = first.meaning.checks if isinstance(first.meaning, Either) else (first.means(Check),)
    if first.follows("DENIED", "EXCEPT") or (checks[0].operator == "missing" != last.means(Check).operator):
        raise DoubtError("the denial may cover both")
    return first._replace(meaning=Either((*checks, last.means(Check))), names=first.names | last.names)


def _date(term: Term, terms: list[Term], before: list[Term], context: Context, *, by_year: bool) -> Field:
    # In "clientes sem pedidos em 2025", the year is that of the orders.
    absent = entities_of(tagged(before, "ABSENT"))
    tests = meanings(before[-1:] if term.follows("OR") else terms, Check, "TEST")
    dated = [c.subject for c in tests if c.operator == "during" and isinstance(c.subject, Field)]
    if term.follows("OR") and dated:
        return dated[-1]
    dated += [f for f in meanings(terms, Field, "GROUP") if f.part not in (None, "age")]
    dated = [field for field in dated if not context.schema.is_a("incidental_dates", field)]
    if dated and not absent and (by_year or not context.schema.is_year(dated[0])):
        return dated[0]
    figures = (getattr(t.meaning, "subject", getattr(t.meaning, "key", t.meaning)) for t in terms)
    noted = [figure.entity for figure in figures if isinstance(figure, Measure) and figure.metric]
    return implied_date(absent or entities_of(terms), context, by_year=by_year, first=[] if absent else noted)


def _is_no_event(date: Field, context: Context) -> bool:
    """When a bill falls due, or a client was registered, says little of what there is."""
    schema = context.schema
    return (
        schema.is_a("deadlines", date)
        or schema.is_a("people", date.entity)
        or schema.concepts(date.entity) == {"produto"}
    )


def _is_lasting_state(term: Term, context: Context) -> bool:
    """Unlike "cancelado", which happened on some day."""
    check, schema = term.meaning, context.schema
    if term.tag != "TEST" or not isinstance(check, Check) or not isinstance(check.subject, Field):
        return False
    is_flag = schema.flag(check.subject) is not None
    said = schema.words(check.subject) if is_flag else words(" ".join(map(str, check.values)))
    lexicons = [lexicon_of(language) for language in get_args(Language)]
    is_event = any(verb.passive for word in said for lexicon in lexicons for verb in verbs_of(word, lexicon))
    return (is_flag or "status" in schema.concepts(check.subject)) and not is_event


def _ranked_dates(terms: list[Term], context: Context) -> list[Field]:
    keys = [term.means(Ranking).key for term in tagged(terms, "RANK")]
    return [key for key in keys if isinstance(key, Field) and key in context.schema.dates(key.entity)]


def _last_noun(terms: list[Term]) -> Entity:
    said = tagged(terms, "LISTED", "TABLE", "MEASURE", "TOTAL", "ABSENT", "SHOWN", "THRESHOLD", "RANK")
    nouns = entities_of(said[::-1])
    if not nouns:
        raise MisfitError("of what?")
    return nouns[0]


def _bounded(bound: Bound, before: list[Term], context: Context) -> Check:
    schema, entity = context.schema, _last_noun(before)
    nouns = [term for term in before if term.tag != "TEST"]
    if (
        nouns[-1].verb
        or nouns[-1].tag == "GROUP"
        or (nouns[-1].tag == "MEASURE" and nouns[-1].means(Measure).function != "count")
    ):
        context.guess("the number may bound one row or a total")
    if bound.scale:
        field, upward = _on_scale(bound.scale, entity, context)
        if field.column.kind in ("date", "timestamp") and "nascimento" in schema.concepts(field):
            field, upward = replace(field, part="age"), not upward
        if not schema.is_amount(field):
            raise MisfitError("a date compared with a number")
        return compare(field, bound if upward else bound._replace(operator=_OPPOSITE[bound.operator]), schema)
    births = [f for f in schema.dates(entity) if "nascimento" in schema.concepts(f) and not schema.is_year(f)]
    amounts = schema.amounts(entity)
    last = None if bound.unit else before[-1].meaning
    if isinstance(last, Check) and last.operator[0] in "<>" and isinstance(last.subject, Field):
        fields = [last.subject]  # "Above 30 and under 40".
    elif nouns[-1].tag == "SHOWN" and schema.is_amount(nouns[-1].means(Field)):
        fields = [nouns[-1].means(Field)]
    elif bound.unit in ("", "real", "dolar"):
        ratings = [
            field for field in amounts if schema.is_a("ratings", field) and schema.is_a("ratings", entity)
        ]
        ages = [field for field in amounts if "idade" in schema.concepts(field)]
        is_person = schema.is_a("people", entity) or ages or births
        fields = (
            schema.worth(entity) if bound.unit else ages if is_person else ratings or schema.worth(entity)
        )
        if (stock := schema.stock(entity)) and not bound.unit:
            fields = [stock]
        elif fields == schema.worth(entity):
            fields = [context.worth(entity)]
    else:
        fitting = {bound.unit, *(smaller for larger, smaller in CONCEPTS.conversions if larger == bound.unit)}
        fields = [field for field in amounts if fitting & units_of(field, schema)]
        fields = fields or [replace(field, part="age") for field in births if bound.unit == "ano"]
    return compare(context.choose(fields), bound, schema)


def _on_scale(scale: str, entity: Entity, context: Context) -> tuple[Field, bool]:
    """The field that an adjective measures, and whether more of the adjective is more of the field."""
    schema = context.schema
    numbers = [*schema.amounts(entity), *schema.dates(entity)]
    for entry in CONCEPTS.scales[scale]:
        concept = entry.removeprefix("-")
        if concept == "when":
            fields = own_dates(entity, schema)
        elif concept == "preco":
            fields = [] if schema.is_a("people", entity) else schema.worth(entity)
        else:
            fields = [field for field in numbers if CONCEPTS.of(concept) in schema.concepts(field)]
        if fields:
            return context.choose(fields), not entry.startswith("-")
    raise MisfitError("nothing here has that quality")

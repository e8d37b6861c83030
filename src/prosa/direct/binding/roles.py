"""Which nouns are asked for, and which only narrow the question."""

from dataclasses import replace
from decimal import Decimal
from itertools import zip_longest

from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, Ranking, entities_of, entity_of, meanings
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Check, Entity, Field, Measure

ASKED: tuple[Tag, ...] = ("LISTED", "SHOWN")
_MEASURES: tuple[Tag, ...] = ("MEASURE", "TOTAL", "RATE", "COUNT")
_OPENERS: tuple[Tag, ...] = ("WHICH", "LIST", "DETAILS", "WHO")
_SUBORDINATE: tuple[Tag, ...] = ("OF", "IN", "TO", "WITH", "THAT", "VERB", "BE")


def assign_roles(terms: list[Term], context: Context) -> list[Term]:
    """Retags the tables that are asked for as LISTED, and the columns as SHOWN."""
    done: list[Term] = []
    terms = _demote_verbal_metrics(_without_restatements(_in_their_role(terms)), context)
    for term, following in zip_longest(terms, terms[1:]):
        key = done[0].means(Ranking).key if [t.tag for t in done] == ["RANK"] else None
        if isinstance(key, Field) and term.tag == "TEXT" and term.definite and term.follows("AND"):
            done.insert(0, Term("SHOWN", key))  # "The lowest price and its brand".
        if term.tag in ("TABLE", "TEXT", "AMOUNT", "DATE", "UNIT", "WHEN"):
            term = _with_role(term, done, not following or following.follows("AND", "COMMA", "STOP"))
        done.append(term)
    done = _with_subject(done, context)
    keys = tagged(done, *_MEASURES, "RANK", "SORTED", "BYKEY", "GROUP", "WAY")
    if tagged(done, "RANKING") and not keys and (asked := tagged(done, *ASKED)):  # "Top 5 clientes".
        done.append(Term("RANK", Ranking(context.takings(asked[0].meaning), True), plural=True))
    return done


def _in_their_role(clauses: list[Term]) -> list[Term]:
    """In "inquilinos que são médicos", what is said of a person is said of the tenant."""
    counted = [measure.field.entity for measure in meanings(clauses, Measure, "MEASURE") if measure.field]
    cast = {
        e for e in (*meanings(clauses, Entity, "TABLE"), *counted) if e.role and e.role.table != e.role.target
    }
    if len(cast) != 1:
        return clauses
    role = cast.pop()

    def moved(meaning: object) -> object:
        if isinstance(meaning, Check) and isinstance(meaning.subject, Field):
            return replace(meaning, subject=cast_field(meaning.subject))
        return cast_field(meaning) if isinstance(meaning, Field) else meaning

    def cast_field(field: Field) -> Field:
        return replace(field, entity=role) if field.entity == Entity(role.table) else field

    if any(measure.entity == Entity(role.table) for measure in meanings(clauses, Measure, "MEASURE")):
        raise DoubtError("a figure over those who play a role")
    is_said_apart = Entity(role.table) in meanings(clauses, Entity, "TABLE")
    return clauses if is_said_apart else [term._replace(meaning=moved(term.meaning)) for term in clauses]


def _without_restatements(clauses: list[Term]) -> list[Term]:
    """As in "Which city has most shops? Give the city and the count"."""
    kept: list[Term] = []
    for index, term in enumerate(clauses):
        said = [
            t.means(Ranking).key if t.tag == "RANK" else t.meaning for t in tagged(kept, "MEASURE", "RANK")
        ]
        counts = [measure for measure in said if isinstance(measure, Measure) and measure.function == "count"]
        is_repeated = (term.tag == "COUNT" and (counts or None in said)) or (
            term.tag == "MEASURE" and term.meaning in said
        )
        is_last_word = not tagged(clauses[index + 1 :], "TEST", "PERIOD", "BOUND", "ABSENT", "GROUP")
        if not (is_repeated and is_last_word and term.follows("AND", "COMMA", "STOP")):
            kept.append(term)
    return kept


def _demote_verbal_metrics(clauses: list[Term], context: Context) -> list[Term]:
    """Beside another figure, "vendidos" only says that the things were sold."""
    figures = tagged(clauses, *_MEASURES[:3], "RANK", "THRESHOLD", "AMOUNT")
    schema = context.schema
    if [term.tag for term in figures] == ["MEASURE"] * 2 and figures[1].verb and not figures[0].totalled:
        counted, sold = (term.means(Measure) for term in figures)
        is_of_goods = counted == Measure("count", counted.entity) and schema.is_a("goods", counted.entity)
        if is_of_goods and schema.is_money(sold):
            context.guess("units, or kinds")
            if context.choose([True, False]):
                units = figures[0]._replace(meaning=context.choose(schema.tallies(sold, "sum")))
                return [units if t is figures[0] else t for t in clauses if t is not figures[1]]

    def demoted(term: Term) -> Term:
        if term.tag != "MEASURE" or not term.verb or len(figures) < 2:
            return term
        if term.means(Measure).is_filtered:  # Only the metric knows which rows count.
            return term._replace(tag="THRESHOLD", meaning=Check(term.means(Measure), ">", (Decimal(0),)))
        return term._replace(tag="TABLE", meaning=entity_of(term))

    return [*map(demoted, clauses)]


def _with_role(term: Term, before: list[Term], ends_a_phrase: bool) -> Term:
    asked = tagged(before, *ASKED, *_MEASURES)
    # "Os 3 produtos": the number stands between the noun and the words that open the question.
    lead = before[-1] if before and before[-1].tag in ("LIMIT", "RANKING", "DISTINCT", "SORT") else term
    if before and before[-1].tag == "TEST" and not term.after and not term.definite and term.tag == "TABLE":
        lead = before[-1]  # As in "enrolled in a Bachelor program".
    opens = lead.follows(*_OPENERS) or term.follows(*_OPENERS)
    opens |= not before and lead.after == {"WITH"}  # "Tem cliente de Manaus?"
    is_first = not asked and (opens or not lead.follows(*_SUBORDINATE)) and not tagged(before, "RANK")
    continues = (
        bool(asked) and term.follows("AND", "COMMA", "STOP") and not term.follows("WITH", "THAT", "OF", "IN")
    )
    is_beside = term.after - {"COMMA"} == {"WITH"} and term.definite and bool(asked)
    if term.tag == "TABLE":
        if is_beside and ends_a_phrase and not term.verb:
            return term._replace(tag="LISTED")  # "Products with their category".
        is_next = continues and (
            term.definite or term.follows("STOP") or before[-1].tag in (*ASKED, *_MEASURES)
        )
        is_object = lead.follows("WITH", "VERB") and (bool(before) or lead.follows("WHO"))
        is_asked = is_first or is_next or (opens and term.follows("COMMA", "STOP", "AND"))
        is_listed = is_asked and not term.verb and not is_object
        return term._replace(tag="LISTED", after=term.after | lead.after) if is_listed else term
    is_attached = term.follows("POSSESSIVE") or is_beside
    if term.verb or not (is_first or continues or is_attached):
        raise MisfitError("a column that is neither shown nor tested")
    meaning = term.meaning if term.tag != "WHEN" else "date"
    return term._replace(tag="SHOWN", meaning=meaning, after=term.after | lead.after)


def _with_subject(terms: list[Term], context: Context) -> list[Term]:
    """Supplies what "quem", a bare "quantos" or a bare value leaves unsaid."""
    schema, entities = context.schema, entities_of(terms)
    asked = tagged(terms, *ASKED, *_MEASURES)
    if counts := tagged(terms, "COUNT"):
        return _with_counted(terms, counts[0], context)
    if not entities:
        raise MisfitError("about nothing")
    if terms[0].follows("WHO") and not tagged(terms, *ASKED):
        parents = [Entity(step.target) for step in schema.routes.parents(entities[0].table)]
        people = [entities[0]] if schema.is_a("people", entities[0]) else parents
        person = context.choose([entity for entity in people if schema.is_a("people", entity)])
        return [Term("LISTED", person, plural=not tagged(terms, "RANK")), *terms]
    first = terms[0]
    if not asked and first.tag == "TEST" and (first.follows(*_OPENERS) or not first.follows(*_SUBORDINATE)):
        subject = getattr(first.meaning, "subject", None)
        is_kind = schema.is_a("people", entities[0]) or (isinstance(subject, Field) and schema.flag(subject))
        if len(entities) > 1 and not is_kind and not tagged(terms, "RANK"):
            context.guess("a value, and no word on what to show of it")
        return [Term("LISTED", entities[0], plural=first.plural, after=first.after), *terms]
    return terms


def _with_counted(terms: list[Term], count: Term, context: Context) -> list[Term]:
    others = [term for term in terms if term is not count]
    metrics = [term for term in tagged(others, "MEASURE") if term.verb]
    if metrics and len(tagged(others, *_MEASURES)) == 1:
        figure = metrics[0].means(Measure)  # "Quantos notebooks foram vendidos?"
        if context.schema.is_money(figure):
            context.guess("how many is no sum of money")
            figure = context.choose(context.schema.tallies(figure, "sum"))
        return [term._replace(meaning=figure) if term is metrics[0] else term for term in others]
    if tagged(others, *_MEASURES):
        raise MisfitError("how many of what?")
    listed = tagged(others, "LISTED")
    if listed and not count.follows("AND", "WITH"):
        rest = [term for term in others if term is not listed[0]]
        return [listed[0]._replace(tag="MEASURE", meaning=Measure("count", listed[0].means(Entity))), *rest]
    following = terms[terms.index(count) + 1 :][:1]
    tested = entities_of(tagged(following, "TEST"))
    if not tested or tagged(others, *ASKED):
        raise MisfitError("how many of what?")
    subject = getattr(following[0].meaning, "subject", None)
    if isinstance(subject, Field) and subject in context.schema.label(tested[0]):
        context.guess("counting a name gives one, and units may be meant")
    return [count._replace(tag="MEASURE", meaning=Measure("count", tested[0])), *others]

"""Counting rows and values, and what is absent."""

from dataclasses import replace
from decimal import Decimal

from prosa.direct.grammar.comparisons import as_bound, threshold
from prosa.direct.refusals import MisfitError
from prosa.direct.terms import Bound, Context, entity_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Tag, Term
from prosa.semantic.logic import Check, Entity, Field, Measure
from prosa.semantic.schema import Schema

rule = Rules[Context]()


@rule("(?<=COUNT|MOST|BOUND|WITHOUT|NUMBER|DISTINCT|EACH|RANKING|AGGREGATE) TEST+ (TABLE|TEXT)")
def adjectives_first(match: Match, context: Context) -> list[Term] | None:
    """As in "how many active customers"."""
    return None if context.lexicon.head_first or match[-1].verb else [match[-1], *match[:-1]]


@rule(
    "NOT (BE|WITH|VERB|OF|IN|BY)* NONE? (TABLE|MEASURE)", "(WITHOUT|NONE) (NONE|WITH|VERB)* (TABLE|MEASURE)"
)
def absent(match: Match, context: Context) -> Term | None:
    last = match[-1]
    if last.tag == "MEASURE" and not (last.means(Measure).metric or last.guess):
        return None
    if last.tag == "MEASURE" and last.means(Measure).is_filtered:
        return match.become("THRESHOLD", Check(last.means(Measure), "in", (Decimal(0),)))
    return match.become("ABSENT", entity_of(last))


rule.rewrite("(?<=ABSENT|THRESHOLD) link* NONE")  # "não compraram nenhum produto"


@rule("(NOT|EXCEPT|WITHOUT) (link|BY)* TEST")
def negated(match: Match, context: Context) -> Term | None:
    test = match[-1]
    check = replace(test.means(Check), negated=not test.means(Check).negated)
    said: set[Tag] = {"EXCEPT" if match[0].tag == "EXCEPT" else "DENIED"}
    said |= {"CLAUSE"} if match.all("BE", "VERB", "WITH") else set()
    return match.become("TEST", check, like=test)._replace(after=frozenset(said))


@rule(
    "COUNT (OF|DISTINCT)* (TABLE|TEXT|DATE|AMOUNT) DISTINCT?",
    "COUNT IN AMOUNT",
    "AGGREGATE OF? DISTINCT? (TABLE|TEXT) DISTINCT?",
)
def counted(match: Match, context: Context) -> Term | list[Term] | None:
    noun, schema = match.term("TABLE", "TEXT", "DATE", "AMOUNT"), context.schema
    function = match[0].meaning if match[0].tag == "AGGREGATE" else "count"
    is_serial = match[0].definite and match[0].tag == "COUNT" and noun.definite and not noun.plural
    if noun.verb or (is_serial and noun.tag != "AMOUNT"):
        return None
    if noun.tag == "AMOUNT" and not match.all("DISTINCT"):
        is_tally = schema.counts_things(noun.means(Field))
        return match.become("MEASURE", noun.means(Field).measured("sum")) if is_tally else None
    if noun.tag == "DATE" and not match.all("DISTINCT"):
        return None
    if function == "count" or (function == "sum" and (noun.tag == "TEXT" or match.all("DISTINCT"))):
        return match.become("MEASURE", count_of(noun, context.schema))._replace(
            totalled=bool(match.all("DISTINCT"))
        )
    if noun.tag == "TEXT" or function not in ("sum", "avg"):
        return None
    if any(
        schema.own_concepts(field) == schema.concepts(noun.means(Entity))
        for field in schema.amounts(noun.means(Entity))
    ):
        raise MisfitError("the column that is named like its table is the one to add up")
    return match.become("TOTAL" if function == "sum" else "RATE", noun.meaning)._replace(
        totalled=noun.totalled or match[0].totalled or (noun.definite and context.lexicon.head_first)
    )


@rule("AGGREGATE OF? MEASURE")
def average_count(match: Match, context: Context) -> Term | None:
    """As in "número médio de pedidos"."""
    measure = match[-1].means(Measure)
    is_plain_count = measure.function == "count" and not measure.field
    return match.become("RATE", measure.entity) if match[0].meaning == "avg" and is_plain_count else None


@rule("BOUND (DISTINCT|OF)? (TABLE|TEXT) DISTINCT?", "(?<=WITH|VERB) NUMBER TABLE (?!MOST|TOP)")
def count_compared(match: Match, context: Context) -> Term | None:
    noun = match.term("TABLE", "TEXT")
    operator, values, unit, _ = as_bound(match[0])
    if noun.verb or unit or not values:
        return None
    if noun.tag == "TABLE" and (operator, values) in ((">=", (1,)), (">", (0,))):
        return match.become("TABLE", noun.meaning)
    return match.become("THRESHOLD", Check(count_of(noun, context.schema), operator, values))


@rule("(?<=WITH|THAT|TABLE|TEXT|TEST) MEASURE link* BOUND", "BOUND (OF|IN)? MEASURE")
def measure_compared(match: Match, context: Context) -> Term:
    return match.become("THRESHOLD", threshold(match.value(Measure, "MEASURE"), match.value(Bound, "BOUND")))


def count_of(noun: Term, schema: Schema) -> Measure:
    if noun.tag != "TABLE":
        return Measure("count", noun.means(Field).entity, noun.means(Field))
    entity = noun.means(Entity)
    if role := entity.role:
        # Only those whom the key points at: not every person is a tenant.
        key = Field(entity, entity.table.columns[role.target_columns[0]])
        return Measure("count", Entity(schema.holder(role)), key)
    return Measure("count", entity)

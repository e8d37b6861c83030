"""Counts, sums, averages and extremes."""

from dataclasses import replace
from typing import get_args

from prosa.direct.refusals import MisfitError
from prosa.direct.terms import Context, entity_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Term
from prosa.semantic.logic import Entity, Field, Function, Measure

rule = Rules[Context]()

_FUNCTIONS: dict[str, Function] = {function: function for function in get_args(Function)}


@rule("(?<=WITH) AGGREGATE (?=OF? (AMOUNT|DATE|COUNT) (?!link* (COMPARE|number|BETWEEN|BOUND)))")
def extreme_as_rank(match: Match, context: Context) -> Term | None:
    """As in "with the maximum capacity"."""
    direction = {"max": "desc", "min": "asc"}.get(match[0].means(str))
    return match.become("TOP", direction) if direction else None


@rule(
    "TOP (?=(COMMA? AND|COMMA) (AGGREGATE|TOP))",
    "(?<=AGGREGATE (AND|COMMA)) TOP",
    "(?<=AGGREGATE COMMA AND) TOP",
)
def rank_as_extreme(match: Match, context: Context) -> Term:
    """As in "the average and the highest fee"."""
    return match.become("AGGREGATE", "max" if match[0].meaning == "desc" else "min")


@rule("(?<!COUNT|OF) TABLE AGGREGATE (?=$|STOP|BY|EACH|IN|PERIOD)")
def total_after_noun(match: Match, context: Context) -> list[Term] | None:
    """As in "vendas totais"."""
    return match[::-1] if match[1].meaning == "sum" and context.lexicon.head_first else None


rule.rewrite("AND HOWMUCH (?=$|STOP)")


@rule("WORTH AGGREGATE? MEASURE")
def value_sold(match: Match, context: Context) -> Term | None:
    """As in "valor total vendido"."""
    figure, schema = match[-1], context.schema
    is_value = all(term.meaning == "sum" for term in match.all("AGGREGATE"))
    if not (is_value and figure.passive and schema.is_money(figure.means(Measure))):
        return None
    return match.become("MEASURE", figure.meaning, like=figure._replace(verb=""), bonus=match[0].cost)


@rule("HOWMUCH BE? SPENT (WITH|IN|OF) TABLE")
def spent_on(match: Match, context: Context) -> list[Term] | None:
    table = match[-1]
    if context.schema.is_a("people", table.means(Entity)) or context.schema.is_a(
        "goods", table.means(Entity)
    ):
        return None
    return [Term("AGGREGATE", "sum"), match.term("SPENT")._replace(tag="WORTH", verb=""), Term("OF"), table]


@rule("HOWMUCH .* (AMOUNT|MEASURE|TABLE|TEST|DATE)", "(AMOUNT|MEASURE|TABLE) HOWMUCH")
def how_much(match: Match, context: Context) -> list[Term] | None:
    """The verb tells how much of what: "quanto custa", "quanto vendemos"."""
    candidates = match.all("AMOUNT", "MEASURE", "TABLE")
    if not candidates:  # "Quanto demos de bonificação?"
        candidates = [Term("TABLE", entity_of(match[-1]))]
    asked = next((term for term in candidates if term.verb), candidates[0])
    rest = [term for term in match if term is not asked and term.tag != "HOWMUCH"]
    schema = context.schema
    if asked.tag == "MEASURE":
        figure = asked.means(Measure)
        if asked.verb and figure.metric and schema.worth(figure.entity) and not schema.is_money(figure):
            raise MisfitError("'how much' asks for money, and this metric is none")
    elif asked.tag == "TABLE":
        if not asked.verb:
            context.guess("how much of what")
        asked = asked._replace(tag="AMOUNT", meaning=context.worth(asked.means(Entity)))
    averages = [term for term in rest if term.tag == "AGGREGATE"]
    rest = [term for term in rest if term.tag != "AGGREGATE"]
    is_sum = asked.tag == "AMOUNT" and schema.is_additive(asked.means(Field))
    function = averages or ([Term("AGGREGATE", "sum")] if is_sum else [])
    return [Term("WHICH"), *function, asked._replace(verb=""), *rest]


rule.rewrite("(?<=AGGREGATE) TABLE WORTH", to="1 OF 0")


@rule("WORTH (AGGREGATE|link)* TABLE")
def worth_of_table(match: Match, context: Context) -> list[Term]:
    field = context.worth(match[-1].means(Entity))
    return [match[0]._replace(tag="AMOUNT", meaning=field), *match[1:]]


@rule("AGGREGATE OF? (?=COUNT)", "(?<=COUNT) AGGREGATE OF?")
def total_number(match: Match, context: Context) -> list[Term] | None:
    return [] if match[0].meaning == "sum" else None


@rule(
    "(AGGREGATE (COMMA? AND|COMMA))* AGGREGATE (OF|IN)? (COUNT OF?)? (AMOUNT|DATE)",
    "(AMOUNT|DATE) AGGREGATE ((COMMA? AND|COMMA) AGGREGATE)* (?!OF? (AMOUNT|DATE|COUNT))",
)
def aggregated(match: Match, context: Context) -> list[Term]:
    column, functions = (
        match.term("AMOUNT", "DATE"),
        [_FUNCTIONS[term.means(str)] for term in match.all("AGGREGATE")],
    )
    field = column.means(Field)
    if column.tag == "DATE" and not set(functions) <= {"min", "max"}:
        raise MisfitError("a sum of dates")
    first, *others = (field.measured(function) for function in functions)
    rest = [term for measure in others for term in (Term("AND"), Term("MEASURE", measure))]
    return [match.become("MEASURE", first), *rest]


@rule("MEASURE TIMES AMOUNT")
def product(match: Match, context: Context) -> Term | None:
    total, price = match[0].means(Measure), match[-1].means(Field)
    is_sound = total.function == "sum" and total.entity == price.entity and not total.times
    return match.become("MEASURE", replace(total, times=price)) if is_sound else None


@rule("(?<!AND) MEASURE (COMMA AMOUNT)* COMMA? AND AMOUNT (?=$|STOP|OF|IN|EACH|BY)")
def one_function_for_all(match: Match, context: Context) -> list[Term] | None:
    """As in "the average height and weight"."""
    function, others = match[0].means(Measure).function, match.all("AMOUNT")
    if context.lexicon.head_first or function == "metric" or any(term.definite for term in others):
        return None
    return [
        t._replace(tag="MEASURE", meaning=t.means(Field).measured(function)) if t in others else t
        for t in match
    ]


@rule(
    "AGGREGATE OF? MEASURE",
    "MEASURE AGGREGATE (?!OF? (TABLE|COUNT))",
    "MEASURE AGGREGATE (?=OF)",
    "COUNT OF? MEASURE",
)
def metric_restated(match: Match, context: Context) -> Term | None:
    """A metric is already a total."""
    metric = match.term("MEASURE")
    functions = [term.meaning for term in match.all("AGGREGATE")]
    figure = metric.means(Measure)
    if not (figure.metric or metric.guess == "takings") or functions not in ([], ["sum"]):
        return None
    if match.all("COUNT") and context.schema.is_money(figure):
        context.guess("'quantas vendas' is no sum of money")
        counts = context.schema.tallies(figure, "sum" if metric.verb else "count")
        return match.become("MEASURE", context.choose(counts))
    return match.become("MEASURE", metric.meaning, like=metric._replace(verb=""))

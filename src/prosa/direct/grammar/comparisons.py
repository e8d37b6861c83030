"""Conditions on numbers and dates."""

from dataclasses import replace
from decimal import Decimal

from prosa.direct.grammar.nouns import equal_to_number
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Bound, Context, operator_of
from prosa.language.calendar import Period, is_whole_years
from prosa.language.concepts import CONCEPTS
from prosa.language.identifiers import concepts_of, name_words
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Quantity, Term
from prosa.semantic.logic import Check, Field, Measure, Operator
from prosa.semantic.schema import Schema

rule = Rules[Context]()

_CURRENCIES = ("real", "dolar")
_COMPLEMENTS: dict[Operator, Operator] = {">": "<=", "<": ">=", ">=": "<", "<=": ">"}


def units_of(field: Field, schema: Schema) -> set[str]:
    """Those that its name or its comment states."""
    if field.part == "age" or "idade" in schema.concepts(field):
        return {"ano"}
    stated = schema.concepts(field) & CONCEPTS.kinds["units"]
    return stated or set(concepts_of(name_words(field.column.comment))) & CONCEPTS.kinds["units"]


def compare(field: Field, bound: Bound, schema: Schema) -> Check:
    bound = _as_fraction(bound) if field.column.format == "percent" else bound
    units = units_of(field, schema)
    for unit in units:
        if factor := CONCEPTS.conversions.get((bound.unit, unit)):
            bound = bound._replace(values=tuple(factor * value for value in bound.values), unit=unit)
    is_plain_money = bound.unit in _CURRENCIES and units.isdisjoint(_CURRENCIES)
    largest = max((value for value in bound.values if isinstance(value, Decimal)), default=0)
    if (schema.is_a("multiples", field) and largest >= 1000) or ("m" in units and largest >= 1_000_000):
        raise DoubtError("the column may already be in thousands or millions")
    if "centavo" in units or (bound.unit and bound.unit not in units and not is_plain_money):
        raise DoubtError("the number may be in another unit than the column")
    if not bound.values and bound.operator not in ("<", ">"):
        raise MisfitError("equal to the average")
    return Check(field, bound.operator, bound.values or (field.measured("avg"),))


def threshold(figure: Measure, bound: Bound) -> Check:
    bound = _as_fraction(bound) if figure.metric and figure.metric.format == "percent" else bound
    if not bound.values or bound.scale or bound.unit not in ("", *_CURRENCIES):
        raise MisfitError("no bound for a total")
    return Check(figure, bound.operator, bound.values)


def _as_fraction(bound: Bound) -> Bound:
    numbers = [value for value in bound.values if isinstance(value, Decimal)]
    is_in_hundredths = bound.unit == "percentual" or (not bound.unit and any(abs(n) > 1 for n in numbers))
    return bound._replace(values=tuple(n / 100 for n in numbers), unit="") if is_in_hundredths else bound


def as_bound(term: Term) -> Bound:
    """A bare number asks for exactly that."""
    if isinstance(term.meaning, Quantity):
        return Bound("in", (term.meaning.number,), term.meaning.unit)
    return term.means(Bound)


def during(field: Field, period: Period, schema: Schema) -> Check:
    if schema.is_year(field) and not is_whole_years(period):
        raise MisfitError("a column of years has no months")
    if period.year_is_guessed and (schema.is_a("incidental_dates", field) or schema.is_a("deadlines", field)):
        raise DoubtError("the month may be of any year, or of the next")
    return Check(replace(field, part=None), "during", (period,))


@rule("GREATER (AMOUNT|DATE|TEXT|MEASURE) THAN", "MORE AMOUNT THAN")
def split_comparison(match: Match, context: Context) -> list[Term]:
    """As in "a higher price than 20"."""
    return [match[1], Term("COMPARE", ">" if match[0].meaning == "desc" else "<")]


rule.rewrite("COMPARE AMOUNT number", to="1 0 2")  # "above age 20"


@rule(
    "BETWEEN number AND number",
    "OF? number (TO|UNTIL) number",
    "(COMPARE|SINCE|UNTIL|ONLY) number",
    "number ORMORE",
)
def bound(match: Match, context: Context) -> Term | None:
    quantities = [term.means(Quantity) for term in match.all("NUMBER", "YEAR")]
    numbers = tuple(quantity.number for quantity in quantities)
    if match[0].tag == "ONLY" and match[1].definite:
        return None  # "Só os 3 primeiros".
    if len(numbers) == 2:
        is_sound = numbers[0] <= numbers[1] and quantities[0].unit in ("", quantities[1].unit)
        # In "entre 2 e 3 mil", the first is in thousands too.
        if not is_sound or (numbers[0] and numbers[1] / numbers[0] >= 1000 and numbers[1] % 1000 == 0):
            return None
        return match.become("BOUND", Bound("between", numbers, quantities[1].unit))
    word = match.term("COMPARE", "SINCE", "UNTIL", "ONLY", "ORMORE")
    operator: Operator = "<=" if word.tag == "UNTIL" else "in" if word.tag == "ONLY" else operator_of(word)
    return match.become("BOUND", Bound(operator, numbers, quantities[0].unit))


@rule("NUMBER (TABLE|AMOUNT) ORMORE")
def or_more_after_noun(match: Match, context: Context) -> list[Term]:
    quantity = match[0].means(Quantity)
    return [Term("BOUND", Bound(operator_of(match[2]), (quantity.number,), quantity.unit)), match[1]]


@rule("COMPARE AGGREGATE")
def against_average(match: Match, context: Context) -> Term | None:
    return match.become("BOUND", Bound(operator_of(match[0]), ())) if match[1].meaning == "avg" else None


@rule("COMPARE MEASURE")
def against_named_average(match: Match, context: Context) -> list[Term] | None:
    """As in "acima do preço médio"."""
    measure = match[1].means(Measure)
    if measure.function != "avg":
        return None
    return [Term("BOUND", Bound(operator_of(match[0]), ())), match.become("AMOUNT", measure.field)]


@rule("(MOST|MORE) SCALE (THAN|THAT) (number|AGGREGATE)")
def comparative(match: Match, context: Context) -> Term | None:
    last = match[-1]
    if last.tag == "AGGREGATE" and last.meaning != "avg":
        return None
    values, unit = (
        ((), "") if last.tag == "AGGREGATE" else ((last.means(Quantity).number,), last.means(Quantity).unit)
    )
    return match.become(
        "BOUND", Bound(">" if match[0].meaning == "desc" else "<", values, unit, match[1].means(str))
    )


@rule("(?<=WITH|THAT|AND|OR|TABLE|TEST|WHO|BE|VERB|OF) AMOUNT link* NOT? BE? BOUND (OF? AMOUNT)?")
def amount_compared(match: Match, context: Context) -> Term | list[Term] | None:
    amounts, comparison = match.all("AMOUNT"), match.value(Bound, "BOUND")
    field = amounts[0].means(Field)
    if comparison.scale or (len(amounts) > 1 and amounts[1].meaning != field):
        return None
    check = compare(field, comparison, context.schema)
    if match.all("NOT"):  # An unknown price is neither above 10 nor "not above 10".
        opposite = _COMPLEMENTS.get(check.operator)
        check = replace(check, operator=opposite) if opposite else replace(check, negated=True)
    return match.become("TEST", check, like=amounts[0])


@rule("BOUND OF? AMOUNT", "(?<=WITH|IN|OF|VERB) NUMBER OF? AMOUNT")
def counted_amount(match: Match, context: Context) -> Term | None:
    """As in "mais de 10 faltas". Over several rows that is their sum, which `totalled` tells the binder."""
    amount = match[-1]
    check = compare(amount.means(Field), as_bound(match[0]), context.schema)
    is_sum = context.schema.is_additive(amount.means(Field)) and match[0].tag == "BOUND"
    return match.become("TEST", check)._replace(totalled=is_sum)


@rule("(AMOUNT|TEXT) (OF|BE)* NUMBER (conjunction NUMBER)* (?!TABLE|MOST|TOP|EDGE|BEST)", "ORDINAL AMOUNT")
def amount_equal(match: Match, context: Context) -> Term | None:
    field = match.value(Field, "AMOUNT", "TEXT")
    quantities = [term.means(Quantity) for term in match.all("NUMBER")]
    if match[0].tag == "TEXT":
        check = equal_to_number(field, quantities, context)
    else:
        numbers = tuple(quantity.number for quantity in quantities) or (match[0].means(Decimal),)
        check = compare(
            field, Bound("in", numbers, quantities[-1].unit if quantities else ""), context.schema
        )
    joined = frozenset(term.tag for term in match.all("AND"))
    return match.become("TEST", check)._replace(after=joined) if check else None


@rule("(TEXT|DATE) (OF|BE|THAT)* BOUND (?!TABLE)")
def code_or_year_compared(match: Match, context: Context) -> Term | None:
    field, comparison = match[0].means(Field), match[-1].means(Bound)
    if field.column.kind not in ("integer", "number") or comparison.unit or not comparison.values:
        return None
    return match.become("TEST", Check(field, comparison.operator, comparison.values))


@rule("(?<!BY|EACH|WHICH) DATE (link|COMPARE)* PERIOD")
def date_in_period(match: Match, context: Context) -> Term | None:
    if any(term.meaning != "in" for term in match.all("COMPARE")):
        return None
    return match.become("TEST", during(match[0].means(Field), match[-1].means(Period), context.schema))

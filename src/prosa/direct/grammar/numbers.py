"""Numbers, with their multipliers and units."""

from decimal import Decimal

from prosa.direct.grammar.patterns import Match, Rules
from prosa.direct.refusals import DoubtError
from prosa.direct.terms import Context, Quantity, Term

rule = Rules()


@rule("(?<=COMPARE|ONLY|BETWEEN|RANKING) ONE", "ONE (?=ORMORE|MULTIPLIER)")
def one(match: Match, context: Context) -> Term:
    return match.become("NUMBER", Decimal(1))


@rule("(?<=WITH|IN) ONE AMOUNT (?!link* (COMPARE|BETWEEN|number))")
def one_or_any(match: Match, context: Context) -> None:
    raise DoubtError("'com uma parcela' is exactly one, 'com um desconto' is any")


rule.rewrite("ONE")


@rule("number? MULTIPLIER")
def multiplied(match: Match, context: Context) -> Term:
    factor = match[0].meaning if len(match) > 1 else 1
    return match.become("NUMBER", factor * Decimal(match[-1].meaning))


@rule("number")
def quantity(match: Match, context: Context) -> Term:
    return match.become(match[0].tag, Quantity(match[0].meaning))


@rule("CURRENCY number", "number OF? (CURRENCY|MEASURED)")
def with_unit(match: Match, context: Context) -> Term:
    number = match.value("NUMBER", "YEAR").number
    return match.become("NUMBER", Quantity(number, match.value("CURRENCY", "MEASURED")))

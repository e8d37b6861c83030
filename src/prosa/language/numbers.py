"""Numbers, with their multipliers and units."""

from decimal import Decimal

from prosa.language.patterns import Match, Rules
from prosa.language.terms import Quantity, Term

rule = Rules[object]()


@rule("number? MULTIPLIER")
def multiplied(match: Match, _: object) -> Term:
    factor = match[0].means(Decimal) if len(match) > 1 else 1
    return match.become("NUMBER", factor * Decimal(match[-1].means(str)))


@rule("number")
def quantity(match: Match, _: object) -> Term:
    return match.become(match[0].tag, Quantity(match[0].means(Decimal)))


@rule("CURRENCY number", "number OF? (CURRENCY|MEASURED)")
def with_unit(match: Match, _: object) -> Term:
    number = match.value(Quantity, "NUMBER", "YEAR").number
    return match.become("NUMBER", Quantity(number, match.value(str, "CURRENCY", "MEASURED")))

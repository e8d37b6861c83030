"""Small words whose sense depends on where they stand."""

from decimal import Decimal

from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context
from prosa.language.calendar import period_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Term

ones = Rules[Context]()
"""These come before the numbers."""
rule = Rules[Context]()


@ones("(?<=COMPARE|ONLY|BETWEEN|RANKING) ONE", "ONE (?=ORMORE|MULTIPLIER)")
def one(match: Match, context: Context) -> Term:
    return match.become("NUMBER", Decimal(1))


@ones("(?<=WITH|IN) ONE AMOUNT (?!link* (COMPARE|BETWEEN|number))")
def one_or_any(match: Match, context: Context) -> None:
    raise DoubtError("'com uma parcela' is exactly one, 'com um desconto' is any")


ones.rewrite("ONE")


@rule("^ (IN|OF)? THAT BE?", "(?<=STOP|COMMA|WHICH) THAT (?=TABLE|TEXT)")
def asking(match: Match, context: Context) -> list[Term]:
    """As in "que produtos temos?", and "who is the director?"."""
    if match[-1].meaning == "who":
        raise MisfitError("it asks for a person")
    return [match.become("WHICH", None), *match.all("BE")]


# Anywhere else, "where" asks for a place.
rule.rewrite("(?<=TABLE|TEXT|AMOUNT|DATE|VALUE|VERB|NUMBER|PERIOD|FLAG|BE|OF) WHERE", to="THAT")
rule.rewrite("(?<=AND|OR|COMMA) WHERE (?=column)", "(?<=TABLE) WHEN (?=column)", to="THAT")
rule.rewrite("(^|(?<=STOP|LIST)) PAIR (?=TABLE? column (AND|COMMA))", "(?<=COUNT|DISTINCT) SORTS (?=TEXT)")
rule.rewrite("(?<=AND|COMMA|BY) SERIAL (?=$|STOP|IN|DIRECTION)", to="COUNT")


@rule("TABLE COUNT (?=ALL? TABLE)")
def serial_number(match: Match, context: Context) -> None:
    if not context.lexicon.head_first and not match[0].plural and match[1].plural:
        raise MisfitError("'flight numbers of flights' counts nothing")


@rule("(?<=OF|IN) UNIT (?=$|STOP|BY|EACH)")
def current_unit(match: Match, context: Context) -> Term | None:
    """As in "as vendas do mês"."""
    unit = match[0]
    if unit.plural or not unit.definite or unit.meaning == "weekday":
        return None
    context.guess("the current one")
    return match.become("PERIOD", period_of(context.today, unit.means(str)))


@rule("WITH (AND|OR) WITHOUT")
def both_ways(match: Match, context: Context) -> None:
    raise DoubtError("'com e sem' asks for two figures")


@rule("(OF|IN|TO) BE")
def saint(match: Match, context: Context) -> None:
    if context.lexicon.head_first:
        raise MisfitError("in 'de São Paulo', where no such place is stored, there is no verb and no Paulo")


@rule("(OF|IN) HERE", "HERE (?=WITH|VERB|TABLE|MEASURE|AMOUNT)", "^ HERE COMMA")
def the_database_itself(match: Match, context: Context) -> list[Term] | None:
    """Not in "anos de empresa", nor in "quantas lojas"."""
    here = match.term("HERE")
    is_the = here.definite or match[0].tag == "IN" or match[-1].tag == "COMMA"
    return [match.become("NOISE", None)] if is_the else None

"""Rankings and limits."""

from prosa.direct.grammar.counts import count_of
from prosa.direct.refusals import DoubtError
from prosa.direct.terms import Context, Ranking, key_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Quantity, Term
from prosa.semantic.logic import Entity, Field, Measure
from prosa.semantic.schema import Schema

rule = Rules[Context]()

_MAX_LIMIT = 1_000_000
_LATE = {"recent": True, "early": False}
_LARGE = {"high": True, "low": False, "expensive": True, "cheap": False, "long": True, "short": False}


def _is_descending(match: Match) -> bool:
    return all(term.meaning == "desc" for term in match.all("MOST", "TOP", "BEST", "EDGE")[:1])


@rule("MOST WELL")
def best(match: Match, context: Context) -> Term:
    return match.become("BEST", match[0].meaning)


@rule("VERB BY TABLE")
def doer(match: Match, context: Context) -> list[Term] | None:
    return [match[0], match[1]._replace(tag="OF"), match[2]] if match[2].plural else None


@rule("BY TABLE ((OF|THAT|WITH)? (TEST|TABLE)|THAT)?")
def agent(match: Match, context: Context) -> list[Term] | None:
    """ "Feitos pelos clientes" is no group, nor is "por clientes de Recife"."""
    is_agent = match[1].definite or (match[1].plural and len(match) > 2)
    return [match[0]._replace(tag="OF"), *match[1:]] if is_agent else None


@rule(
    "OF? MOST? SCALE (TO|UNTIL) MOST? SCALE",
    "OF TOP (AMOUNT|MEASURE) (TO|UNTIL) TOP",
    "(BY|WITH)? (MOST SCALE|TOP (AMOUNT|MEASURE)) EDGE (?=$|STOP)",
)
def from_one_end(match: Match, context: Context) -> Term | None:
    """As in "do mais caro para o mais barato", or "longest first"."""
    if match[-1].tag == "EDGE" and match[-1].meaning != "asc":
        return None
    key = key_of(match.term("SCALE", "AMOUNT", "MEASURE"))
    return match.become("SORTED", Ranking(key, _is_descending(match)))


@rule("(AMOUNT|DATE|MEASURE) BE? MOST SCALE", "MOST SCALE (AMOUNT|DATE|MEASURE)")
def column_then_adjective(match: Match, context: Context) -> Term | None:
    """As in "o preço mais alto" or "a data mais recente"."""
    noun = match.term("AMOUNT", "DATE", "MEASURE")
    upward = (_LATE if noun.tag == "DATE" else _LARGE).get(match.value(str, "SCALE"))
    if upward is None or noun.verb:
        return None
    return match.become("RANK", Ranking(key_of(noun), upward == _is_descending(match)), like=noun)


@rule("MOST SCALE")
def adjective(match: Match, context: Context) -> Term:
    return match.become("RANK", Ranking(match[1].means(str), _is_descending(match), "SCALE"), like=match[1])


@rule("MOST COMMON")
def most_common(match: Match, context: Context) -> Term:
    return match.become("RANK", Ranking(None, _is_descending(match), match[1].means(str)), like=match[1])


@rule("(?<=THAT) MOST TABLE")
def noun_or_verb(match: Match, context: Context) -> None:
    if context.lexicon.head_first and not match[1].verb and not match[1].plural:
        context.guess("in 'que mais compra' the noun is a verb")


@rule("MOST (TABLE|MEASURE) TABLE")
def verb_then_object(match: Match, context: Context) -> list[Term] | None:
    """ "Que mais atendeu pacientes" is "que atendeu mais pacientes"."""
    return [match[1], match[0], match[2]] if match[1].verb and context.lexicon.head_first else None


@rule(
    "MOST (VERB|WITH|BE|DISTINCT|OF)* (TABLE|TEXT|AMOUNT|MEASURE) DISTINCT?",
    "(TABLE|MEASURE) MOST (?=$|STOP|COMMA|IN|PERIOD)",
)
def most(match: Match, context: Context) -> Term | None:
    noun = match.term("TABLE", "TEXT", "AMOUNT", "MEASURE")
    if match[0].tag != "MOST" and not noun.verb:
        return None
    if noun.tag == "TEXT" and not (noun.plural or match.all("DISTINCT")):
        raise DoubtError("an amount that is stored as text")
    is_counted = noun.tag == "TEXT" or (noun.tag == "TABLE" and not noun.verb)
    key = count_of(noun, context.schema) if is_counted else key_of(noun)
    ranking = Ranking(key, _is_descending(match), "MOST")
    return match.become("RANK", ranking, like=noun._replace(plural=noun.plural and bool(noun.verb)))


@rule("RANK (link|PERIOD|COMMA)* IN (AMOUNT|WORTH)")
def sold_in(match: Match, context: Context) -> list[Term] | None:
    """As in "os mais vendidos de 2026, em quantidade"."""
    ranking, unit, schema = match[0].means(Ranking), match[-1], context.schema
    if not (match[0].verb and isinstance(key := ranking.key, Measure) and schema.is_money(key)):
        return None
    if unit.tag == "AMOUNT" and unit.meaning != schema.quantity(key.entity):
        return None
    key = key if unit.tag == "WORTH" else context.choose(schema.tallies(key, "sum"))
    return [match[0]._replace(meaning=ranking._replace(key=key), verb=""), *match[1:-2]]


rule.rewrite("(TOP|BEST) NUMBER (TABLE|TEXT) (BY|IN) (AMOUNT|MEASURE)", to="1 2 WITH 0 4")
rule.rewrite("(TOP|BEST) (TABLE|TEXT) (BY|IN) (AMOUNT|MEASURE)", to="1 WITH 0 3")
rule.rewrite("RANKING NUMBER MEASURE (?=TABLE)", to="1 0 2")
rule.rewrite("RANKING NUMBER (TABLE|TEXT) IN (AMOUNT|MEASURE)", to="0 1 2 BY 4")


@rule("(?<=WITH) TOP TABLE")
def largest_in_all(match: Match, context: Context) -> list[Term] | None:
    """The shop with the highest sales is not the one that made the largest sale."""
    return [match[0], match[1]._replace(tag="TOTAL")] if match[1].plural else None


@rule(
    "(TOP|BEST) OF? (AMOUNT|DATE|MEASURE|TOTAL)",
    "EDGE DATE",
    "RANKING MEASURE (?=TABLE|TEXT)",
    "(?<=THAT|WITH) (AMOUNT|DATE|MEASURE) BE? TOP (?=$|STOP|COMMA)",
)
def top(match: Match, context: Context) -> Term | None:
    noun = match.term("AMOUNT", "DATE", "MEASURE", "TOTAL")
    word = match.term("TOP", "BEST", "RANKING", "EDGE")
    key = key_of(noun)
    if isinstance(key, Entity):
        is_counted = context.schema.is_a("counted", key) and not noun.totalled
        sums = [Measure("sum", key, field) for field in context.schema.worth(key) if not is_counted]
        key = context.choose([*sums, Measure("count", key)])
    field = key.field if isinstance(key, Measure) else noun.means(Field)
    is_rating = field and context.schema.is_a("ratings", field)
    if word.tag == "BEST" and not (noun.verb or is_rating or key in context.schema.takings()):
        return None
    ranking = Ranking(key, word.meaning != "asc", word.tag)
    return match.become("RANK", ranking, like=noun._replace(plural=word.plural))


@rule("BEST TABLE")
def best_rated(match: Match, context: Context) -> Term | None:
    """As in "mais bem avaliado"."""
    entity, schema = match[1].means(Entity), context.schema
    scores = [field for field in schema.amounts(entity) if schema.is_a("ratings", field)]
    if len(scores) != 1 or not schema.is_a("ratings", entity):
        return None
    return match.become(
        "RANK", Ranking(Measure("avg", entity, scores[0]), _is_descending(match)), like=match[1]
    )


@rule("(TOP|EDGE|BEST) NUMBER")
def number_first(match: Match, context: Context) -> list[Term]:
    return [match[1], match[0]._replace(definite=False)]


@rule("NUMBER (TOP|BEST) (?=$|STOP)")
def top_of_the_last(match: Match, context: Context) -> list[Term]:
    """As in "só as 3 maiores"."""
    return [Term("RANKING"), match[0], Term("DIRECTION", match[1].meaning)]


@rule("EDGE TABLE", "(TOP|BEST) (TABLE|TEXT|UNIT)")
def extreme_row(match: Match, context: Context) -> list[Term] | None:
    """The largest order is the one worth most, the largest client spent most, and the last is the latest."""
    word, noun, schema = match[0], match[1], context.schema
    entity, descending = noun.meaning, _is_descending(match)
    if noun.verb:
        return None
    if word.tag == "EDGE":
        ranking = Ranking("recent", descending, "SCALE")
    elif word.tag == "TOP" and isinstance(entity, Entity) and _has_its_own_worth(entity, schema):
        ranking = Ranking(context.worth(entity), descending, "SCALE")
    else:
        ranking = Ranking(context.takings(entity if word.tag == "TOP" else None), descending)
    return [noun._replace(definite=True), Term("RANK", ranking, word.cost, noun.plural)]


def _has_its_own_worth(entity: Entity, schema: Schema) -> bool:
    return bool(schema.worth(entity)) and not any(
        schema.is_a(k, entity) for k in ("people", "goods", "ratings")
    )


@rule("RANK TEST* (TABLE|column)")
def noun_last(match: Match, context: Context) -> list[Term] | None:
    """As in "the youngest singer"."""
    rank, noun = match[0], match[-1]
    is_adjective = rank.verb or not rank.means(Ranking).key or isinstance(rank.means(Ranking).key, str)
    is_adjective = is_adjective and (noun.tag in ("TABLE", "TEXT") or not rank.means(Ranking).key)
    if context.lexicon.head_first or not is_adjective or noun.verb:
        return None
    return [noun._replace(definite=True), *match[1:-1], rank._replace(plural=noun.plural)]


@rule("(?<=RANKING) NUMBER", "NUMBER (?=OF? (TABLE|TEXT|UNIT|RANK)|THAT RANK)", "NUMBER EDGE")
def limit(match: Match, context: Context) -> Term | None:
    number, unit = match[0].means(Quantity)
    if unit or number != int(number) or not 1 <= number <= _MAX_LIMIT or match[-1].meaning == "desc":
        return None
    return match.become("LIMIT", int(number))

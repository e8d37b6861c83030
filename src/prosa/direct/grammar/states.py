"""Conditions on text, on emptiness and on flags."""

from decimal import Decimal

from prosa.direct.grammar.nouns import AGREEMENT
from prosa.direct.terms import Context, operator_of
from prosa.language.calendar import Period
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Term
from prosa.semantic.logic import Check, Entity, Field, Operator

rule = Rules[Context]()


@rule("TEXT link* NOT? link* LIKE QUOTED", "WITH? (LIKE|WITH) QUOTED IN TEXT", "TABLE THAT? NOT? LIKE QUOTED")
def text_like(match: Match, context: Context) -> Term | list[Term] | None:
    fields = (
        [match.value(Field, "TEXT")] if match.all("TEXT") else context.schema.label(match[0].means(Entity))
    )
    if len(fields) != 1 or fields[0].column.kind not in ("text", "enum"):
        return None
    operator: Operator = operator_of(match.term("LIKE")) if match.all("LIKE") else "contains"
    check = Check(fields[0], operator, (match.value(str, "QUOTED"),), negated=bool(match.all("NOT")))
    return [match[0], Term("TEST", check)] if match[0].tag == "TABLE" else match.become("TEST", check)


@rule("(WITH|WITHOUT)? column link* NOT? BE? (EMPTY|FILLED)")
def stated_emptiness(match: Match, context: Context) -> Term:
    is_filled = bool(match.all("FILLED")) ^ bool(match.all("NOT", "WITHOUT"))
    return match.become(
        "TEST", Check(match.value(Field, "TEXT", "AMOUNT", "DATE"), "missing", negated=is_filled)
    )


@rule(
    "(WITHOUT|NOT (WITH|VERB)) NONE? column",
    "WITH column (?=$|STOP|COMMA|VERB|IN|BY|EACH|AND|OR)",
    "(?<=BE|WITH|TABLE) IN AMOUNT (?=$|STOP)",
)
def implied_emptiness(match: Match, context: Context) -> Term | None:
    """Without a price is no price at all; without stock is also none left."""
    column, has_it = match[-1], match[0].tag in ("WITH", "IN")
    field, schema = column.means(Field), context.schema
    is_tally = schema.is_additive(field) or "percentual" in schema.concepts(field)
    if match[0].tag == "IN" and "estoque" not in schema.concepts(field):
        return None
    if has_it and (column.definite or not (field.column.nullable or is_tally)):
        return None
    if is_tally and column.tag == "AMOUNT":
        return match.become("TEST", Check(field, ">", (Decimal(0),), negated=not has_it))
    return match.become("TEST", Check(field, "missing", negated=has_it))


@rule("(?<=BY|EACH) FLAG")
def flag_as_column(match: Match, context: Context) -> Term:
    return match.become("TEXT", match[0].means(Check).subject)


@rule("FLAG")
def flag(match: Match, context: Context) -> Term:
    return match.become("TEST", match[0].meaning, bonus=AGREEMENT - 2)


@rule("DATE")
def happened(match: Match, context: Context) -> Term | None:
    """Delivered orders are those with a date of delivery."""
    date = match[0]
    if not date.verb:
        return None
    if context.schema.is_a("deadlines", date.means(Field)):
        context.guess("'vencidas' may leave out those that were paid")
        return match.become("TEST", Check(date.means(Field), "during", (Period(None, context.today),)))
    if date.verb in context.lexicon.words["empty_verbs"] or not date.means(Field).column.nullable:
        return match.become("EVENT", date.meaning, like=date, bonus=-1)
    return match.become("TEST", Check(date.means(Field), "missing", negated=True), like=date, bonus=-1)

"""Tables, columns and stored values that belong together."""

from dataclasses import replace
from typing import cast

from prosa.direct.refusals import DoubtError
from prosa.direct.terms import Context, field_tested
from prosa.language.identifiers import concepts_of
from prosa.language.patterns import Match, Rules
from prosa.language.terms import Quantity, Term
from prosa.semantic.logic import Check, Entity, Field, Unit

rule = Rules[Context]()

_ENDS = ("origem", "destino")
AGREEMENT = 3
"""The bonus of a sense that its neighbour bears out."""


@rule("(WORTH|AMOUNT) AGGREGATE? OF (AMOUNT|MEASURE)")
def value_of(match: Match, context: Context) -> list[Term] | None:
    """In "valor médio do frete", the first word is no column."""
    first, schema = match[0], context.schema
    if first.tag == "AMOUNT" and schema.own_concepts(first.means(Field)) - {"total"} != {"valor"}:
        return None
    aggregates = [Term("AGGREGATE", "sum")] if first.totalled else match.all("AGGREGATE")
    return [*aggregates, match[-1]]


@rule("TABLE OF? TABLE")
def table_in_role(match: Match, context: Context) -> Term | None:
    """As in "aeroporto de origem"."""
    plain, cast = sorted(match.all("TABLE"), key=lambda term: term.means(Entity).role is not None)
    is_one = (
        cast.means(Entity).role
        and plain.meaning == Entity(cast.means(Entity).table)
        and not match[-1].definite
    )
    return match.become("TABLE", cast.meaning, like=match[0]) if is_one else None


@rule("TABLE TABLE")
def noun_as_adjective(match: Match, context: Context) -> Term | None:
    """A "business category" is a category."""
    first, last = match
    is_one = not (context.lexicon.head_first or first.plural or first.verb or last.verb or last.definite)
    if not is_one or first.means(Entity).role or first.meaning == last.meaning:
        return None
    routes, table = context.schema.routes, last.means(Entity).table
    is_linked = any(
        step.target == first.means(Entity).table for step in routes.parents(table) + routes.children(table)
    )
    if not is_linked:
        raise DoubtError("a compound that names no table")
    return match.become("TABLE", last.meaning, like=last)


@rule("OF VALUE (TO|UNTIL) VALUE", "(?<!VALUE) TO VALUE")
def journey(match: Match, context: Context) -> list[Term] | None:
    """As in "de Recife para Natal"."""
    places = match.all("VALUE")
    ends = [_as_end(place, end, context) for place, end in zip(places, _ENDS[-len(places) :], strict=True)]
    found = [end for end in ends if end]
    return [Term("IN"), *found[:-1], Term("TO"), found[-1]] if len(found) == len(places) else None


def _as_end(place: Term, end: str, context: Context) -> Term | None:
    field, schema = field_tested(place), context.schema
    if end not in schema.concepts(field):
        keys = [step.key for step in schema.routes.children(field.entity.table)]
        roles = [key for key in keys if end in concepts_of(schema.role_words(key))]
        if len(roles) != 1 or len([key for key in keys if key.table == roles[0].table]) < 2:
            return None
        field = replace(field, entity=Entity(field.entity.table, roles[0]))
    return place._replace(meaning=replace(place.means(Check), subject=field), cost=place.cost - AGREEMENT)


@rule("TEXT OF TABLE AND OF TABLE")
def name_of_each(match: Match, context: Context) -> list[Term] | None:
    """As in "o nome do animal e do cliente"."""
    is_name = match[0].means(Field) in context.schema.label(match[2].means(Entity))
    return [*match[:4], match[-1]._replace(definite=True)] if is_name else None


@rule(
    "column OF TABLE",
    "TABLE POSSESSIVE column",
    "(?<!COUNT) TABLE column (?!COMPARE|BETWEEN|NUMBER|VALUE|PERIOD)",
)
def compound(match: Match, context: Context) -> Term | None:
    """One name: "tipo de exame". But "tipo do exame" speaks of an exam, and is left as two."""
    table, column = match.term("TABLE"), match.term("TEXT", "AMOUNT", "DATE")
    is_apart = match[-1].tag == "TABLE" and (table.definite or table.plural)
    if column.verb or table.verb or (is_apart and not table.means(Entity).role):
        return None
    return _owned(match, table, column)


@rule("(?<=WITH|THAT|BY|EACH|WITHOUT) column OF TABLE")
def qualified(match: Match, context: Context) -> Term | None:
    return _owned(match, match[-1], match[0])


def _owned(match: Match, table: Term, column: Term) -> Term | None:
    if column.means(Field).entity.table != table.means(Entity).table:
        return None
    field = replace(column.means(Field), entity=table.means(Entity))
    return match.become(column.tag, field, like=column, bonus=AGREEMENT)


@rule("UNIT OF DATE")
def part_of_date(match: Match, context: Context) -> Term | None:
    """As in "por mês de pagamento"."""
    field = match[-1].means(Field)
    if context.schema.is_year(field):
        return match.become("DATE", field) if match[0].meaning == "year" else None
    return match.become("DATE", replace(field, part=cast(Unit, match[0].meaning)), bonus=AGREEMENT)


@rule("VALUE conjunction (OF|IN|WITH|BY|TO)? VALUE")
def value_list(match: Match, context: Context) -> Term | None:
    first, last = match[0], match[-1]
    if first.means(Check).subject != last.means(Check).subject or any(
        t.means(Check).operator != "in" for t in (first, last)
    ):
        return None
    check = replace(
        first.means(Check), values=tuple(dict.fromkeys(first.means(Check).values + last.means(Check).values))
    )
    joined = match.become("VALUE", check, like=first, bonus=AGREEMENT)
    return joined._replace(after=first.after | {term.tag for term in match.all("AND")})


rule.rewrite("(?<=BY|EACH) TEXT (NOT|EXCEPT)", to="0 COMMA 1")  # "Por categoria exceto Casa" still groups.


@rule(
    "(TEXT|KIND) (OF|IN|TO|BE|THAT|AND|COMPARE|NAMED)* (NOT|EXCEPT)? (OF|IN|BE)* VALUE", "VALUE (BE|OF)? TEXT"
)
def column_with_value(match: Match, context: Context) -> Term | None:
    field, value = match.value(Field, "TEXT", "KIND"), match.term("VALUE")
    subject = field_tested(value)
    if (field.entity.table, field.column) != (subject.entity.table, subject.column):
        return None
    if any(term.meaning != "in" for term in match.all("COMPARE")):
        return None
    field = subject if subject.entity.role else field
    check = replace(value.means(Check), subject=field, negated=bool(match.all("NOT", "EXCEPT")))
    return _named(match.become("TEST", check, like=value, bonus=2 * AGREEMENT))


@rule("(TABLE|TITLE) (OF|IN|TO|BE|NAMED|COMPARE)* VALUE")
def row_by_name(match: Match, context: Context) -> Term | None:
    """As in "o médico Paulo" or "com destino a Recife"."""
    table, value = match[0], match[-1]
    entity, field = table.means(Entity), field_tested(value)
    if field.entity not in (entity, Entity(entity.table)) or any(
        term.meaning != "in" for term in match.all("COMPARE")
    ):
        return None
    field = replace(field, entity=entity)
    is_its_name = context.schema.singles_out(field)
    if not entity.role and not is_its_name:
        return None
    if table.plural and not match.all("OF", "IN", "TO") and not entity.role:
        return None
    if match.all("OF") and (table.plural or value.definite) and not entity.role:
        return None
    if match.all("OF") and entity.role and entity.role.table == entity.role.target:
        return None
    return match.become("TEST", replace(value.means(Check), subject=field), like=value, bonus=2 * AGREEMENT)


@rule("TABLE (SERIAL|COUNT)? NUMBER (?!TABLE|AMOUNT|ORMORE|MOST|TOP)")
def row_by_number(match: Match, context: Context) -> Term | None:
    entity, quantity, schema = match[0].means(Entity), match[-1].means(Quantity), context.schema
    numbered = [field for field in schema.fields(entity) if schema.own_concepts(field) == {"numero"}]
    keys: list[Field] = numbered or schema.identity(entity)
    if match[0].plural or match[0].verb or quantity.unit or len(keys) != 1:
        return None
    check = equal_to_number(keys[0], [quantity], context)
    return match.become("TEST", check) if check else None


def equal_to_number(field: Field, quantities: list[Quantity], context: Context) -> Check | None:
    """Digits in a text column count only as they are stored."""
    numbers = tuple(quantity.number for quantity in quantities)
    if field.column.kind in ("integer", "number"):
        return Check(field, "in", numbers)
    place = (field.entity.table.key, field.column.name)
    found = [
        [s.value for s in context.schema.values.exact(str(n)) if (s.table, s.column) == place]
        for n in numbers
    ]
    return Check(field, "in", tuple(value for values in found for value in values)) if all(found) else None


@rule("NAMED? VALUE")
def value_alone(match: Match, context: Context) -> Term:
    test = match.become("TEST", match[-1].meaning, like=match[-1])
    return _named(test) if match.all("NAMED") else test


def _named(test: Term) -> Term:
    """The question itself says which column holds the value."""
    return test._replace(after=test.after | {"NAMED"})

"""An answer that lists rows."""

from prosa.catalog.model import Table
from prosa.direct.binding.roles import ASKED
from prosa.direct.refusals import DoubtError, MisfitError
from prosa.direct.terms import Context, Ranking, entities_of, meanings, named_tables, unique
from prosa.language.terms import Term, tagged
from prosa.semantic.logic import Check, Entity, Field, LogicalQuery
from prosa.semantic.routes import fans_out
from prosa.semantic.schema import Schema


def names_of(entity: Entity, schema: Schema) -> list[Field]:
    names = schema.label(entity) or schema.identity(entity)
    if not names:
        raise DoubtError("its rows have nothing to be known by")
    return names


def rows_query(terms: list[Term], context: Context) -> LogicalQuery:
    schema, asked = context.schema, tagged(terms, *ASKED, "GROUP")
    ranked = [ranking.bound_key for ranking in meanings(terms, Ranking, "RANK")]
    if not tagged(terms, *ASKED) and (not ranked or asked):
        raise MisfitError("nothing is asked for")
    if ranked and tagged(terms, "GROUP"):
        raise DoubtError("the first of each group")
    asked = asked or [Term("LISTED", ranked[0].entity)]
    named = named_tables(terms)
    entities = entities_of(asked)
    base = _deepest([*entities, *(field.entity for field in ranked)], named, schema)
    fields: list[Field] = []
    for term in sorted(asked, key=lambda term: term.tag != "GROUP"):
        if isinstance(term.meaning, Field):
            if term.meaning.part not in (None, "age") and (
                term.tag == "GROUP" or not tagged(terms, "TEST", "RANK")
            ):
                raise MisfitError("a unit of time with nothing to measure")
            fields.append(term.meaning)
        elif term.meaning == base and (
            term.follows("DETAILS") or _is_bare_list(terms) or not schema.label(base)
        ):
            fields += schema.overview(base)
        else:
            fields += names_of(term.means(Entity), schema)
    if tagged(terms, "LISTED") or not tagged(terms, "SHOWN"):
        fields += _grounds(terms, base, named, schema)
    is_categories = all(f.column.kind in ("text", "enum") and f not in schema.label(base) for f in fields)
    is_categories |= schema.is_year(fields[0]) and not asked[0].definite
    is_of_one = any(test.subject in schema.label(base) for test in meanings(terms, Check, "TEST"))
    is_values = (
        len(fields) == 1 and is_categories and not is_of_one and not tagged(terms, "RANK", "SORTED", "LIMIT")
    )
    # English says "different" when it wants no repeats in "the cities of all shops".
    owners = [term for term in tagged(terms, "TABLE") if term.meaning == base and term.follows("OF")]
    if owners and asked[0].definite and not context.lexicon.head_first:
        is_values &= not owners[0].definite and len(terms) == 2
    distinct = bool(tagged(terms, "DISTINCT")) or is_values or all(entity.role for entity in entities)
    # Drivers and their lorries are paired once, however many trips pair them.
    distinct |= (
        base not in entities
        and not ranked
        and bool(schema.dates(base))
        and all(f.entity != base for f in fields)
    )
    if not distinct and not ranked and all(schema.is_amount(field) for field in fields):
        fields = [*schema.label(base), *fields]
    if not is_of_one:  # Without its key, DISTINCT would merge namesakes.
        fields += [
            key
            for entity in meanings(terms, Entity, "LISTED")
            if entity.role
            for key in schema.identity(entity)
        ]
    return LogicalQuery(base, unique(fields), distinct=distinct, named=named)


def _is_bare_list(terms: list[Term]) -> bool:
    return [term.tag for term in terms] in (["LISTED"], ["LIMIT", "LISTED"])


def _grounds(terms: list[Term], base: Entity, named: frozenset[Table], schema: Schema) -> list[Field]:
    """The numbers and dates that a row was picked or placed by."""
    checks = meanings(terms, Check, "TEST")
    keys = [
        check.subject for check in checks if check.operator in ("<", "<=", ">", ">=", "between", "during")
    ]
    keys += [ranking.bound_key for ranking in meanings(terms, Ranking, "RANK", "SORTED")]
    fields = [key for key in keys if isinstance(key, Field)]
    return [field for field in fields if not fans_out(schema.routes.find(base, field.entity, named))]


def _deepest(entities: list[Entity], named: frozenset[Table], schema: Schema) -> Entity:
    """The one whose rows each have a single row of all the others."""
    starts = unique([Entity(schema.holder(entity.role)) if entity.role else entity for entity in entities])
    for start in starts:
        if not any(fans_out(schema.routes.find(start, other, named)) for other in entities):
            return start
    if len(starts) == 2:
        route = schema.routes.find(starts[0], starts[1], named)
        return Entity([step for step in route if step.to_many][-1].target)
    raise DoubtError("no one table has a row for each line of the answer")

"""Which senses of the words are the likely ones."""

from collections.abc import Collection, Sequence

from prosa.catalog.model import Table
from prosa.direct.grammar.nouns import AGREEMENT
from prosa.direct.terms import Option, entities_of, entity_of, field_tested, named_tables, table_of
from prosa.language.terms import Term
from prosa.semantic.logic import Entity
from prosa.semantic.schema import Schema

_UNNAMED_TABLE = 4


def likeliest_options(options: Sequence[Option], named: Collection[Table], schema: Schema) -> list[Option]:
    """Each meaning once and, where a named table has a sense, no other table's of the same sort."""
    cheapest: dict[object, Option] = {}
    for option in sorted(options, key=lambda option: option[0].cost):
        key = tuple((term.tag, term.meaning) for term in option)
        pairs = zip(cheapest.setdefault(key, option), option, strict=True)
        cheapest[key] = tuple(term._replace(guess=other.guess and term.guess) for term, other in pairs)
    options = list(cheapest.values())
    # A row's own name does not shut out others: "os municípios de São Paulo" are the state's.
    rivals = [o[0] for o in options if o[0].tag != "VALUE" or not schema.singles_out(field_tested(o[0]))]
    at_home = {term.tag for term in rivals if table_of(term) in named}
    return [o for o in options if o[0].tag not in at_home or table_of(o[0]) in named]


def cost_of(terms: list[Term]) -> int:
    """A sense is likelier in a table that the question names, most of all in one named beside it."""
    named = named_tables(terms)
    unnamed = {entity.table for entity in entities_of(terms)} - named
    agreeing = sum(
        entity_of(term) == _owner(index, terms) for index, term in enumerate(terms) if _is_ownable(term)
    )
    return sum(term.cost for term in terms) + _UNNAMED_TABLE * len(unnamed) - AGREEMENT * agreeing


def _is_ownable(term: Term) -> bool:
    return entity_of(term) is not None and not term.names and term.tag != "GROUP"


def _owner(index: int, terms: list[Term]) -> Entity | None:
    """A column belongs to the table after its "of", else to the subject; a test, to the table before it."""

    def nouns(stretch: list[Term]) -> list[Term]:
        return [
            term
            for term in stretch
            if term.names and entity_of(term) and not term.verb and term.tag != "TEST"
        ]

    before, after = nouns(terms[:index]), nouns(terms[index + 1 :])
    if terms[index].tag in ("TEXT", "AMOUNT", "DATE", "MEASURE"):
        others = [term for term in after if term.tag not in ("TEXT", "AMOUNT", "DATE")]
        # In "name and category of the product", the category is asked for too.
        owning = [term for term in others if term.follows("OF") or not term.follows("AND", "COMMA")][
            :1
        ] or others[:1]
        owning = [term for term in owning if term.tag in ("TABLE", "GROUP")]
        groups = [term for term in (*before, *after) if term.tag == "GROUP" and terms[index].tag != "MEASURE"]
        likely = [*owning, *groups, *before, *after]
    else:
        described = [
            t for t in after[:1] if t is terms[index + 1] and t.tag == "TABLE" and not (t.after or t.definite)
        ]
        likely = [*described, *before[::-1], *after]  # "UK customers".
    return entity_of(likely[0]) if likely else None

"""A stretch of a question with one meaning. Grammar rules join terms into larger ones."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, NamedTuple, TypeVar, get_args

T = TypeVar("T")

Tag = Literal[
    # Keywords, as the files in words/ list them.
    "AGGREGATE", "AGO", "ALL", "ALPHABETICAL", "AND", "BE", "BEST", "BETWEEN", "BY", "COMMON", "COMPARE",
    "COUNT", "CURRENCY", "DAY", "DETAILS", "DIRECTION", "DISTINCT", "EACH", "EDGE", "EMPTY", "EVERY",
    "EXCEPT", "FILLED", "FOLLOW", "GREATER", "HERE", "HOWMUCH", "IN", "LIKE", "LIST", "MEASURED", "MONTH",
    "MORE", "MOST", "MULTIPLIER", "NAMED", "NEXT", "NOISE", "NONE", "NOT", "NUMBER", "OF", "ONE", "ONLY",
    "OR", "ORDINAL", "ORMORE", "PAIR", "PAST", "POSSESSIVE", "QUARTER", "RANKING", "SCALE", "SERIAL",
    "SHIFT", "SINCE", "SORT", "SORTS", "TABLEWORD", "THAN", "THAT", "THE", "THIS", "TIMES", "TO", "TOP",
    "UNIT", "UNTIL", "VIA", "WELL", "WHEN", "WHERE", "WHICH", "WHO", "WITH", "WITHOUT", "WORTH",
    # Told by their shape.
    "QUOTED", "COMMA", "STOP", "YEAR", "PERIOD",
    # A database's own names and values.
    "TABLE", "TITLE", "TEXT", "AMOUNT", "DATE", "FLAG", "KIND", "VALUE", "MEASURE", "VERB", "SPENT",
    # Clauses.
    "TEST", "BOUND", "THRESHOLD", "ABSENT", "EVENT", "TOTAL", "RATE", "GROUP", "RANK", "LIMIT", "SORTED",
    "BYKEY", "WAY", "LISTED", "SHOWN",
    # Only in `after`.
    "ALSO", "BOTH", "CLAUSE", "DENIED", "IDLE",
]  # fmt: skip
TAGS: dict[str, Tag] = {tag: tag for tag in get_args(Tag)}


class Term(NamedTuple):
    tag: Tag
    meaning: object = None
    """Its type depends on the tag: read it with `means`."""
    cost: int = 0
    """How unlikely this sense is. The cheapest reading of a question wins, if it is alone."""
    plural: bool = False
    definite: bool = False
    verb: str = ""
    """The infinitive, when it was said as a verb: "compraram" for the table of purchases."""
    passive: bool = False
    totalled: bool = False
    """Whether the words hint at a sum, as "valor total" and "vendas" do."""
    partial: bool = False
    """Only the head of a column's name: "prazo" for prazo_entrega."""
    guess: str = ""
    """Why the word may not mean this. A reading that has such a term is offered, never answered."""
    names: frozenset[object] = frozenset()
    """The tables that its words name."""
    after: frozenset[Tag] = frozenset()
    """The tags of the linking words before it, once the grammar is done."""

    def follows(self, *tags: Tag) -> bool:
        return not self.after.isdisjoint(tags)

    def means(self, kind: type[T]) -> T:
        if not isinstance(self.meaning, kind):
            raise TypeError(f"This {self.tag} means no {kind.__name__}.")
        return self.meaning


class Quantity(NamedTuple):
    number: Decimal
    unit: str = ""
    """A concept: quilo, dia, real."""


def tagged(terms: Iterable[Term], *tags: Tag) -> list[Term]:
    return [term for term in terms if term.tag in tags]

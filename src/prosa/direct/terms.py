"""A stretch of a question with one meaning. The grammar joins terms into larger ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple, TypeVar

from prosa.catalog.model import Table
from prosa.direct.lexicons import Lexicon
from prosa.direct.logic import Check, Either, Entity, Field, Measure, Operator, Value
from prosa.direct.schema import Schema

T = TypeVar("T")


class Term(NamedTuple):
    tag: str
    meaning: Any = None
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
    names: frozenset[Table] = frozenset()
    """The tables that its words name."""
    after: frozenset[str] = frozenset()
    """The tags of the linking words before it, once the grammar is done."""

    def follows(self, *tags: str) -> bool:
        return not self.after.isdisjoint(tags)

    @property
    def entity(self) -> Entity | None:
        meaning = self.meaning.key if isinstance(self.meaning, Ranking) else self.meaning
        if isinstance(meaning, Field | Measure | Check | Either):
            return meaning.entity
        return meaning if isinstance(meaning, Entity) else None


Option = tuple[Term, ...]
"""One sense of a phrase."""


class Quantity(NamedTuple):
    number: Value
    unit: str = ""
    """A concept: quilo, dia, real."""


class Bound(NamedTuple):
    """A comparison that has not met its column yet. With no values, it is against the average."""

    operator: Operator
    values: tuple[Value, ...]
    unit: str = ""
    scale: str = ""


class Ranking(NamedTuple):
    key: Field | Measure | Entity | str | None
    """Or the table that a verb speaks of, or an adjective's scale, or None for "most common"."""
    descending: bool
    how: str = "TOP"
    """TOP for "maior", MOST for "mais", BEST for "melhor", SCALE for an adjective, USE for "mais usado"."""


@dataclass(frozen=True, slots=True)
class Context:
    schema: Schema
    lexicon: Lexicon
    today: date
    verbs: Sequence[str]
    """All that the question has, which hint at the date that it means."""
    choose: Callable[[Sequence[Any]], Any]
    """Gives each of the options in turn, on separate tries at the question."""


def tagged(terms: Iterable[Term], *tags: str) -> list[Term]:
    return [term for term in terms if term.tag in tags]


def meanings(terms: Iterable[Term], *tags: str) -> list[Any]:
    return list(dict.fromkeys(term.meaning for term in tagged(terms, *tags)))


def named_tables(terms: Iterable[Term]) -> frozenset[Table]:
    return frozenset(table for term in terms for table in term.names)


def unique(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))

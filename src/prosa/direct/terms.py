"""What terms mean in a database, and what the grammar knows of a question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple, Protocol, TypeVar, get_args

from prosa.catalog.model import Table
from prosa.language.lexicon import Lexicon
from prosa.language.terms import Tag, Term, tagged
from prosa.semantic.logic import Check, Either, Entity, Field, Measure, Operator, Value
from prosa.semantic.schema import Schema

T = TypeVar("T")


Option = tuple[Term, ...]
"""One sense of a phrase."""


Key = Field | Measure | Entity | str
"""What a ranking is by. An entity is the table that a verb speaks of, and a text an adjective's scale."""


class Bound(NamedTuple):
    """A comparison that has not met its column yet. With no values, it is against the average."""

    operator: Operator
    values: tuple[Value, ...]
    unit: str = ""
    scale: str = ""


class Ranking(NamedTuple):
    key: Key | None
    """None for "most common"."""
    descending: bool
    how: str = "TOP"
    """TOP for "maior", MOST for "mais", BEST for "melhor", SCALE for an adjective, USE for "mais usado"."""

    @property
    def bound_key(self) -> Field | Measure:
        """Once all that was implied is spelled out."""
        assert isinstance(self.key, Field | Measure)
        return self.key


class Chooser(Protocol):
    def __call__(self, options: Sequence[T]) -> T:
        """Gives each of the options in turn, on separate tries at the question."""


@dataclass(frozen=True, slots=True)
class Context:
    schema: Schema
    lexicon: Lexicon
    today: date
    verbs: Sequence[str]
    """All that the question has, which hint at the date that it means."""
    choose: Chooser
    guesses: set[str]
    """What this try has taken for granted so far."""

    def guess(self, reason: str) -> None:
        self.guesses.add(reason)

    def takings(self, ranked: object) -> Measure:
        """What makes a client, a shop or a month the largest."""
        figure = self.choose(self.schema.takings())
        if not (figure.metric and isinstance(ranked, Entity) and self.schema.concepts(ranked) == {"cliente"}):
            self.guess("ranked by takings")
        return figure

    def worth(self, entity: Entity) -> Field:
        """What one of its rows is worth, where the question names no column."""
        field = self.choose(self.schema.worth(entity))
        if not self.schema.own_concepts(field) <= {"valor", "total", "preco", "venda", "unitario"}:
            self.guess("some amount for its worth")
        return field


def entity_of(term: Term) -> Entity | None:
    meaning = term.meaning.key if isinstance(term.meaning, Ranking) else term.meaning
    if isinstance(meaning, Field | Measure | Check | Either):
        return meaning.entity
    return meaning if isinstance(meaning, Entity) else None


def entities_of(terms: Iterable[Term]) -> list[Entity]:
    return list(dict.fromkeys(filter(None, map(entity_of, terms))))


def table_of(term: Term) -> Table | None:
    return entity.table if (entity := entity_of(term)) else None


def field_tested(term: Term) -> Field:
    subject = term.means(Check).subject
    assert isinstance(subject, Field)
    return subject


def operator_of(term: Term) -> Operator:
    operators: dict[str, Operator] = {operator: operator for operator in get_args(Operator)}
    return operators[term.means(str)]


def key_of(term: Term) -> Key:
    assert isinstance(term.meaning, Field | Measure | Entity | str)
    return term.meaning


def group_keys(terms: Iterable[Term]) -> list[Field | Entity]:
    keys = (term.meaning for term in tagged(terms, "GROUP"))
    return list(dict.fromkeys(key for key in keys if isinstance(key, Field | Entity)))


def meanings(terms: Iterable[Term], kind: type[T], *tags: Tag) -> list[T]:
    """Those of this kind, each once, of the terms with these tags."""
    return list(dict.fromkeys(t.meaning for t in tagged(terms, *tags) if isinstance(t.meaning, kind)))


def named_tables(terms: Iterable[Term]) -> frozenset[Table]:
    return frozenset(table for term in terms for table in term.names if isinstance(table, Table))


def unique(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))

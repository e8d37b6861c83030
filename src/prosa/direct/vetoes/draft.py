"""What a veto sees: the query, and the clauses that it was built from."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from prosa.language.terms import Term
from prosa.semantic.logic import Absent, Check, Entity, LogicalQuery
from prosa.semantic.routes import Route
from prosa.semantic.schema import Schema


class Draft(NamedTuple):
    query: LogicalQuery
    terms: list[Term]
    schema: Schema

    def route(self, entity: Entity) -> Route:
        return self.schema.route(self.query, entity)

    def pairs(self, first: str, second: str) -> list[tuple[Term, Term]]:
        """The clauses with these tags that stand side by side."""
        return [(a, b) for a, b in pairwise(self.terms) if (a.tag, b.tag) == (first, second)]

    @property
    def checks(self) -> list[Check]:
        return [condition for condition in self.query.conditions if isinstance(condition, Check)]

    @property
    def routes(self) -> list[Route]:
        """To all that is shown, and to all that must exist."""
        parts = (*self.query.fields, *self.query.conditions)
        return [self.route(part.entity) for part in parts if not isinstance(part, Absent)]


VETOES: list[Callable[[Draft], bool]] = []
"""The query would mislead even someone who asked for it in its own words."""
DOUBTS: list[Callable[[Draft], bool]] = []
"""The query is sound, and may not be the one meant."""


def veto(applies: Callable[[Draft], bool]) -> Callable[[Draft], bool]:
    VETOES.append(applies)
    return applies


def doubt(applies: Callable[[Draft], bool]) -> Callable[[Draft], bool]:
    DOUBTS.append(applies)
    return applies

"""What a FROM clause offers: relations, and their columns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from prosa.catalog.model import Column, Table
from prosa.postgres.quoting import quote_name

if TYPE_CHECKING:
    from prosa.sql.binding import Scope


@dataclass(eq=False)
class Relation:
    """One item of a FROM clause: a table, a query, or something that is not looked into."""

    alias: str
    columns: Mapping[str, Any] = field(default_factory=dict)
    """A table's `Column`s, or what a query's outputs are made of."""
    table: Table | None = None
    query: Scope | None = None
    item: Any = None
    """Its node in the FROM clause."""
    optional: bool = False
    """Whether an outer join may fill it with NULLs."""

    @property
    def opaque(self) -> bool:
        """Whether it may have columns that are not listed."""
        return not self.table and (not self.query or self.query.has_unknown_outputs)


class Field(NamedTuple):
    relation: Relation
    name: str

    @property
    def sql(self) -> str:
        prefix = f"{quote_name(self.relation.alias)}." if self.relation.alias else ""
        return prefix + quote_name(self.name)

    @property
    def definition(self) -> Any:
        """A `Column`, or the `Field` or expression that a subquery gives this name to."""
        return self.relation.columns[self.name]

    @property
    def origin(self) -> tuple[Table, Column] | None:
        """The stored column that it shows unchanged, through any CTEs and subqueries."""
        current = self
        while isinstance(current.definition, Field):
            current = current.definition
        return (current.relation.table, current.definition) if current.relation.table else None
